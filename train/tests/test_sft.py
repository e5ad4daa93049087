import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
import tiny
import torch
from PIL import Image
from tiny import tapir_train

from tapir_train import models, prefixes


@pytest.fixture
def flags(data: Path, model: Path) -> dict[str, Any]:
    return {"data": data, "level": "edge", "model": model, "lr": 0.01, "batch": 3}


def test_a_lora_learns_its_own_apps_answers_and_when_to_stop(loras: dict[str, Path]) -> None:
    for app, lora in loras.items():
        assert tiny.chance(lora, tiny.example(0, app)) > 10 * tiny.chance(lora, tiny.example(0, tiny.other(app)))
        assert tiny.answer(lora, tiny.example(0, app)["prompt"]) == tiny.ANSWERS[app]


def test_held_out_examples_are_not_trained_on(flags: dict[str, Any], tmp_path: Path) -> None:
    examples = tiny.read_lines(flags["data"] / "edge.jsonl")
    held_out = [tiny.example(9, "mail", split=split) for split in ("test-task", "test-app")]
    more = tiny.write_examples(tmp_path / "data", held_out + examples)
    assert tapir_train("sft", **flags, out=tmp_path / "a") == 0
    assert tapir_train("sft", **flags | {"data": more}, out=tmp_path / "b") == 0
    torch.testing.assert_close(tiny.weights(tmp_path / "a"), tiny.weights(tmp_path / "b"))


@pytest.mark.parametrize("more", [{"accumulate": 2}, {"full": True}])
def test_sharing_prefixes_leaves_trls_loss_and_gradient_as_they_are(
    flags: dict[str, Any], more: dict[str, Any], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    flags |= more | {"max_steps": 3, "lr": 0.001}
    assert tapir_train("sft", **flags, out=tmp_path / "shared") == 0
    monkeypatch.setattr(prefixes, "enable", lambda _: False)
    assert tapir_train("sft", **flags, out=tmp_path / "plain") == 0
    shared, plain = (tiny.read_lines(tmp_path / name / "log.jsonl") for name in ("shared", "plain"))
    for key in ("loss", "grad_norm"):
        assert [e[key] for e in shared] == pytest.approx([e[key] for e in plain], rel=5e-3)
    assert shared[0]["computed"] < 0.75 * shared[0]["tokens"]


@pytest.mark.parametrize("more", [{}, {"full": True}])
def test_an_interrupted_run_resumes_to_the_same_weights(
    flags: dict[str, Any], more: dict[str, Any], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    flags |= more | {"epochs": 2}
    whole, halves = tmp_path / "whole", tmp_path / "halves"
    assert tapir_train("sft", **flags, out=whole) == 0
    tiny.interrupt_at(monkeypatch, step=2)
    assert tapir_train("sft", **flags, out=halves) == 130
    # What a power cut during the next step's checkpoint leaves.
    (halves / "checkpoint-3").mkdir()
    (halves / "checkpoint-3/trainer_state.json").write_text("{")
    with (halves / "log.jsonl").open("a") as log:
        log.write('{"step": 3, "sec')

    for _ in range(2):  # resuming a finished run changes nothing
        assert tapir_train("sft", **flags, out=halves, resume=True) == 0
        torch.testing.assert_close(tiny.weights(halves), tiny.weights(whole))
        assert [entry["step"] for entry in tiny.read_lines(halves / "log.jsonl")] == [1, 2, 3, 4, 5, 6]


def test_a_run_that_has_made_its_steps_makes_no_more_when_resumed(flags: dict[str, Any], tmp_path: Path) -> None:
    for _ in range(2):
        assert tapir_train("sft", **flags, out=tmp_path, max_steps=1, resume=True) == 0
        assert len(tiny.read_lines(tmp_path / "log.jsonl")) == 1
    assert not torch.equal(tiny.weights(tmp_path), tiny.weights(flags["model"]))


def test_an_earlier_run_is_neither_overwritten_nor_resumed_with_other_settings(
    flags: dict[str, Any], tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    flags["out"] = tmp_path / "out"
    assert tapir_train("sft", **flags) == 0
    before = tiny.weights(flags["out"])
    assert tapir_train("sft", **flags) == 1
    assert "Add --resume" in capsys.readouterr().err
    assert tapir_train("sft", **flags | {"batch": 2}, resume=True) == 1
    assert "had --batch 3, not 2" in capsys.readouterr().err
    assert torch.equal(tiny.weights(flags["out"]), before)


def test_a_vision_model_learns_from_the_image(pictures: Path, vision_model: Path, tmp_path: Path) -> None:
    flags = {"data": pictures, "level": "edge", "model": vision_model, "lr": 0.01}
    assert tapir_train("sft", **flags, out=tmp_path, max_steps=60, save_steps=60) == 0
    model, processor = models.load(str(tmp_path))
    assert not [name for name, _ in model.named_parameters() if "lora" in name and "text_model" not in name]
    for app, answer in tiny.ANSWERS.items():
        content = [{"type": "image"}, {"type": "text", "text": tiny.WHAT[1]["content"]}]
        text = processor.apply_chat_template(
            [tiny.WHAT[0], {"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=text, images=[Image.open(pictures / f"{app}.png")], return_tensors="pt")
        first = model(**inputs).logits[0, -1].argmax().item()
        assert first == processor.tokenizer(answer)["input_ids"][0]


def test_the_tokenizer_splits_digits_as_its_file_says(model: Path) -> None:
    _, words = models.load(str(model))
    assert [piece for piece, _ in words.backend_tokenizer.pre_tokenizer.pre_tokenize_str("a 12")] == [
        "a",
        "Ġ",
        "1",
        "2",
    ]


def test_examples_may_have_a_bom_and_crlf(flags: dict[str, Any], tmp_path: Path) -> None:
    text = (flags["data"] / "edge.jsonl").read_text().replace("\n", "\r\n\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "edge.jsonl").write_bytes(text.encode(encoding))
        assert tapir_train("sft", **flags | {"data": tmp_path}, out=tmp_path / encoding) == 0
        assert len(tiny.read_lines(tmp_path / encoding / "log.jsonl")) == 3


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{", "edge.jsonl:1 is not JSON"),
        ("[" * 100_000, "edge.jsonl:1 is not JSON"),
        ("[]", "is not an object"),
        (tiny.example(0, "mail", completion="open Mail"), 'as "completion"'),
        (tiny.example(0, "mail", completion=tiny.WHAT), 'as "completion"'),
        (tiny.example(0, "mail", prompt=[{"role": "user", "content": "\ud800"}]), "is not JSON"),
        (tiny.example(0, "mail", split="test-app"), 'no example whose split is "train"'),
        (tiny.example(0, "mail", images=["../elsewhere.png"]), "is not a file inside"),
        (tiny.example(0, "mail", images=["edge.jsonl"]), "is not a picture"),
        (tiny.example(0, "mail", prompt=[{"role": "user", "content": "7" * 9000}]), "reads at most 8192"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_example_is_named(
    flags: dict[str, Any], line: Any, said: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    (tmp_path / "edge.jsonl").write_text(line if isinstance(line, str) else json.dumps(line))
    assert tapir_train("sft", **flags | {"data": tmp_path}, out=tmp_path / "out") == 1
    assert said in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_bad_settings_are_explained(
    flags: dict[str, Any], pictures: Path, loras: dict[str, Path], tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    cases: list[tuple[dict[str, Any], str]] = [
        ({"level": "boss"}, "one of planner, actor, edge"),
        ({"level": "actor"}, "there is no"),
        ({"lr": "nan"}, "--lr can't be nan"),
        ({"batch": 0}, "--batch can't be 0"),
        ({"app": "maps"}, "Its apps are 'clock', 'mail'"),
        ({"model": tmp_path / "absent"}, "there is no folder"),
        ({"model": pictures}, "can't load"),
        ({"model": loras["mail"], "rank": 4}, "is one already"),
        ({"data": pictures}, "reads only text"),
        ({"out": pictures}, "is not empty"),
        ({"lr": 1e30, "full": True, "max_steps": 9}, "diverged"),
    ]
    for change, said in cases:
        assert tapir_train("sft", **flags | {"out": tmp_path / "out"} | change) == 1
        assert said in capsys.readouterr().err


def test_telemetry_is_off_whatever_the_environment_says() -> None:
    code = "import tapir_train, huggingface_hub.constants as c; assert c.HF_HUB_DISABLE_TELEMETRY"
    env = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "0", "DO_NOT_TRACK": "0", "DISABLE_TELEMETRY": "0"}
    subprocess.run([sys.executable, "-c", code], env=env, cwd=Path(__file__).parents[1], check=True)
