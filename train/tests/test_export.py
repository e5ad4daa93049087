import base64
import json
from pathlib import Path
from typing import Any

import gguf
import pytest
import tiny
import transformers
from tiny import tapir_train

from tapir_train import models

ONE_THREAD = "num_thread=1"


def rendered(ollama: str, name: str, messages: list[dict[str, Any]]) -> str:
    return tiny.ask_ollama(ollama, name, messages, _debug_render_only=True)["_debug_info"]["rendered_template"]


@pytest.mark.parametrize(("kind", "stored"), [("q8_0", "Q8_0"), ("f16", "F16")])
def test_ollama_gives_the_answers_that_were_trained(
    ollama: str, data: Path, model: Path, kind: str, stored: str, tmp_path: Path
) -> None:
    flags = {"data": data, "level": "edge", "model": model, "lr": 0.01, "max_steps": 80, "save_steps": 80}
    assert tapir_train("sft", **flags, out=tmp_path / "lora") == 0
    assert tapir_train("export", model=tmp_path / "lora", out=tmp_path, name=kind, type=kind, parameter=ONE_THREAD) == 0

    _, words = models.load(str(model))
    for app, answer in tiny.ANSWERS.items():
        prompt = tiny.example(0, app)["prompt"]
        reply = tiny.ask_ollama(ollama, kind, prompt)
        assert (reply["message"]["content"], reply["done_reason"]) == (answer, "stop")
        tokens = words.apply_chat_template(prompt, add_generation_prompt=True)["input_ids"]
        assert reply["prompt_eval_count"] == len(tokens)
    assert {t.tensor_type.name for t in gguf.GGUFReader(tmp_path / "text.gguf").tensors} == {stored, "F32"}


def test_ollama_builds_the_same_prompt_as_the_tokenizer(ollama: str, model: Path, tmp_path: Path) -> None:
    assert tapir_train("export", model=model, out=tmp_path, name="plain", parameter=ONE_THREAD) == 0
    _, words = models.load(str(model))
    for roles in ("user", "system user", "user assistant user", "system user assistant user"):
        messages = [{"role": role, "content": f' {role} """é {{{{ .X }}}}\n'} for role in roles.split()]
        want = words.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        assert rendered(ollama, "plain", messages) == want


def test_a_vision_model_reaches_ollama_with_its_image_encoder(
    ollama: str, vision_model: Path, pictures: Path, tmp_path: Path
) -> None:
    assert tapir_train("export", model=vision_model, out=tmp_path, name="eyes", parameter=ONE_THREAD) == 0
    system, user = tiny.WHAT
    shown: list[Any] = [system, user | {"images": [base64.b64encode((pictures / "mail.png").read_bytes()).decode()]}]
    with_image, without = (tiny.ask_ollama(ollama, "eyes", messages) for messages in (shown, tiny.WHAT))
    assert with_image["prompt_eval_count"] > without["prompt_eval_count"]
    # Like SmolVLM's, this template has a space before text and none before an image.
    assert "user\n[img-0]mail or clock" in rendered(ollama, "eyes", shown)
    assert "user\n mail or clock" in rendered(ollama, "eyes", tiny.WHAT)


def test_other_architectures_go_to_llama_cpps_converter(
    data: Path, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    """A stand-in takes the place of llama.cpp's script, so this checks only what is handed over and back."""
    qwen = tiny.save_text_model(tmp_path / "qwen", tiny.texts(data), transformers.Qwen3Config)
    assert tapir_train("sft", data=data, level="edge", model=qwen, out=tmp_path / "lora") == 0
    flags = {"model": tmp_path / "lora", "out": tmp_path / "out"}
    assert tapir_train("export", **flags) == 1
    assert "add --converter" in capsys.readouterr().err

    script = tmp_path / "convert.py"
    script.write_text(
        "import json, os, sys\n"
        "_, folder, _, out, *rest = sys.argv\n"
        "with open(out, 'w') as file: json.dump(os.listdir(folder) + rest, file)\n"
    )
    assert tapir_train("export", **flags, converter=script) == 0
    handed = (tmp_path / "out/text.gguf").read_text()
    assert {"model.safetensors", "config.json", "tokenizer.json", "--outtype", "q8_0"} <= set(json.loads(handed))

    script.write_text("import sys\nopen(sys.argv[3], 'w').close()\nsys.exit('not supported')")
    assert tapir_train("export", **flags, converter=script) == 1
    assert "not supported" in capsys.readouterr().err
    assert (tmp_path / "out/text.gguf").read_text() == handed


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"parameter": "num_ctx=1\nSYSTEM hello"}, "Write NAME=VALUE"),
        ({"parameter": "no_such=1", "name": "odd"}, "no_such"),
        ({"name": "--help"}, "can't name a model"),
        ({"type": "q4_0"}, "one of q8_0, f16"),
        ({"converter": "absent.py"}, "there is no file absent.py"),
    ],
)
def test_bad_settings_are_explained(
    ollama: str, model: Path, flags: dict[str, str], said: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert tapir_train("export", model=model, out=tmp_path, **flags) == 1
    assert said in capsys.readouterr().err
