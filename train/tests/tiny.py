"""Models with random weights and examples small enough to train on in a moment. Nothing is downloaded."""

import http.client
import json
import signal
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
import tokenizers
import torch
import transformers
from tokenizers import pre_tokenizers

from tapir_train import cli, models, training

CHAT = (
    "{% if messages[0].role != 'system' %}<|im_start|>system\nBe \"brief\", {{ '{{' }} always.<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.content is string %}{{ m.content }}{% else %}{{ ' ' if m.content[0].type == 'text' and m.role == 'user' }}"
    "{% for part in m.content %}{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}"
    "{% endif %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SPECIAL = ["<|im_start|>", "<|im_end|>", "<image>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]
ANSWERS = {"mail": "open Mail", "clock": "tap Alarm 7"}
WHAT = [{"role": "system", "content": "You plan for a phone."}, {"role": "user", "content": "mail or clock"}]


def tapir_train(*words: object, **flags: object) -> int:
    """Runs the command. A flag whose value is a list is repeated."""
    argv = [str(word) for word in words]
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        argv += [flag] if value is True else [f"{flag}={v}" for v in (value if isinstance(value, list) else [value])]
    return cli.main(argv)


def other(app: str) -> str:
    return next(name for name in ANSWERS if name != app)


def example(number: int, app: str, **more: Any) -> dict[str, Any]:
    prompt = [{"role": "system", "content": "You plan for a phone."}, {"role": "user", "content": f"{app}  {number}"}]
    completion = [{"role": "assistant", "content": ANSWERS[app]}]
    return {"id": f"{app}{number}", "prompt": prompt, "completion": completion, "split": "train", "app": app} | more


def write_examples(folder: Path, examples: Iterable[dict[str, Any]], level: str = "edge") -> Path:
    folder.mkdir(exist_ok=True)
    (folder / f"{level}.jsonl").write_text("".join(json.dumps(e) + "\n" for e in examples), encoding="utf-8")
    return folder


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def texts(data: Path) -> list[str]:
    examples = [e for path in sorted(data.glob("*.jsonl")) for e in read_lines(path)]
    return [message["content"] for e in examples for message in e.get("prompt", []) + e.get("completion", [])]


def config(kind: Any = transformers.LlamaConfig, **more: Any) -> Any:
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 16, "vocab_size": 50}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 8192}
    return kind(**shape | heads | {"initializer_range": 0.15, "bos_token_id": 0, "eos_token_id": 1} | more)


def tokenizer(corpus: Iterable[str], size: int) -> Any:
    """One of SmolLM's kind, down to the class that its files name."""
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, special_tokens=SPECIAL, initial_alphabet=alphabet)
    bpe.train_from_iterator([*corpus, "a   b", "\n\n"], trainer)  # llama.cpp needs the last as a token, around images
    learned = json.loads(bpe.to_str())["model"]
    made = transformers.GPT2Tokenizer(
        learned["vocab"],
        [tuple(pair) for pair in learned["merges"]],
        bos_token=SPECIAL[0],
        eos_token=SPECIAL[1],
        pad_token=SPECIAL[1],
        unk_token=SPECIAL[1],
        extra_special_tokens=SPECIAL[2:],
        chat_template=CHAT,
    )
    made.backend_tokenizer.pre_tokenizer = bpe.pre_tokenizer
    return made


def save_text_model(folder: Path, corpus: Iterable[str], kind: Any = transformers.LlamaConfig) -> Path:
    words = tokenizer(corpus, 1500)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config(kind, vocab_size=len(words))).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def save_vision_model(folder: Path, corpus: Iterable[str]) -> Path:
    size = {"longest_edge": 64}
    images = transformers.Idefics3ImageProcessor(size=size, max_image_size=size, do_image_splitting=False)
    processor = transformers.Idefics3Processor(images, tokenizer(corpus, 1500), image_seq_len=4, chat_template=CHAT)
    eyes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    whole = transformers.Idefics3Config(
        text_config=config(vocab_size=len(processor.tokenizer)).to_dict(),
        vision_config=eyes | {"image_size": 64, "patch_size": 16, "initializer_range": 0.15},
        image_token_id=SPECIAL.index("<image>"),
        pad_token_id=1,
        scale_factor=2,
        initializer_range=0.15,
    )
    torch.manual_seed(0)
    transformers.Idefics3ForConditionalGeneration(whole).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def weights(folder: Path) -> torch.Tensor:
    """Every weight of a model, with any LoRA added in."""
    model, _ = models.load(str(folder))
    return torch.cat([weight.detach().flatten() for weight in models.merged(model).parameters()])


def answer(folder: Path, prompt: list[dict[str, str]]) -> str:
    model, words = models.load(str(folder))
    inputs = words.apply_chat_template(prompt, add_generation_prompt=True, return_tensors="pt")
    tokens = model.generate(**inputs, max_new_tokens=12, do_sample=False)[0, inputs["input_ids"].shape[1] :]
    return words.decode(tokens, skip_special_tokens=True)


def chance(folder: Path, example: dict[str, Any]) -> float:
    """How likely a model is to give an example's answer."""
    model, words = models.load(str(folder))
    prompt = words.apply_chat_template(example["prompt"], add_generation_prompt=True)["input_ids"]
    tokens = torch.tensor(prompt + words(example["completion"][0]["content"])["input_ids"])
    chances = model(tokens[None]).logits[0, :-1].softmax(-1).gather(1, tokens[1:, None])
    return chances[len(prompt) - 1 :].prod().item()


def interrupt_at(monkeypatch: pytest.MonkeyPatch, step: int, run: str = "") -> None:
    """Sends this process a real SIGINT, once, in the middle of a step."""
    original = training.Progress.on_pre_optimizer_step

    def interrupting(self: Any, args: Any, state: Any, control: Any, **parts: Any) -> None:
        original(self, args, state, control, **parts)
        if state.global_step + 1 == step and args.output_dir.endswith(run):
            monkeypatch.setattr(training.Progress, "on_pre_optimizer_step", original)
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(training.Progress, "on_pre_optimizer_step", interrupting)


def ask_ollama(host: str, model: str, messages: list[dict[str, Any]], **more: Any) -> dict[str, Any]:
    options = {"temperature": 0, "num_predict": 12, "repeat_penalty": 1}
    body = {"model": model, "messages": messages, "stream": False, "options": options} | more
    with closing(http.client.HTTPConnection(host, timeout=300)) as connection:
        connection.request("POST", "/api/chat", json.dumps(body))
        return json.load(connection.getresponse())
