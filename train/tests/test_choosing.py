"""GRPO among the choices of a constrained model."""

from collections import Counter
from pathlib import Path

import pytest
import tiny
import torch
import transformers
from test_grpo import export_one_step
from tiny import tapir_train

from tapir_train import choosing, prefixes, sft

CHOICES = [[5, 6, 7, 1], [5, 6, 8, 1], [5, 9, 3, 4, 1], [5, 9, 3, 2, 1], [2, 1]]


def chance_under_a_grammar(model: torch.nn.Module, prompt: list[int], choice: list[int]) -> float:
    logits = model(torch.tensor([prompt + choice])).logits[0, len(prompt) - 1 :]
    chance = 1.0
    for i, token in enumerate(choice):
        allowed = sorted({other[i] for other in CHOICES if other[:i] == choice[:i]})
        chance *= logits[i, allowed].softmax(0)[allowed.index(token)].item()
    return chance


def test_choices_are_distinct_and_drawn_as_a_grammar_would() -> None:
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(tiny.config())
    prompts = [[3, 4, 5], [3, 7]]
    want = [[chance_under_a_grammar(model, prompt, choice) for choice in CHOICES] for prompt in prompts]
    assert prefixes.enable(model)

    groups = choosing.draw(model, prompts * 200, [CHOICES] * 400, 3, 1.0)

    for group in groups:
        assert len({beam.choices[0] for beam in group}) == 3
        for beam in group:
            chance = torch.tensor(beam.log_chance).exp().item()
            assert chance == pytest.approx(want[beam.prompt % 2][beam.choices[0]], rel=1e-3)
    firsts = Counter(group[0].choices[0] for group in groups[::2])
    assert [firsts[i] / 200 for i in range(len(CHOICES))] == pytest.approx(want[0], abs=0.1)


def test_a_group_teaches_until_its_best_reply_is_nearly_sure() -> None:
    rewards = torch.tensor([1.0, 0.4])
    assert choosing.advantages(torch.tensor([0.5, 0.5]), rewards).tolist() == pytest.approx([0.5, -0.5])
    assert not choosing.advantages(torch.tensor([0.9999, 0.0001]), rewards).any()
    assert choosing.advantages(torch.tensor([0.0001, 0.9999]), rewards)[0] > 0


def test_sft_teaches_a_reply_as_far_as_the_grammar_leaves_a_choice(tmp_path: Path) -> None:
    choices = ["tap red now", "tap blue now", "stop"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.save_text_model(tmp_path, choices * 50))
    row = {"prompt": [{"role": "user", "content": "go"}], "completion": [{"content": choices[0]}], "choices": choices}

    def taught(number: int) -> str:
        labels = sft.decision(row, tokenizer, number)["labels"]
        return str(tokenizer.decode([label for label in labels if label != sft.IGNORED]))

    assert taught(1) == "tap red"
    assert taught(sft.WHOLE_EVERY) == "tap red now" + tokenizer.eos_token


@pytest.mark.parametrize("level", ["planner", "actor"])
def test_an_untrained_model_learns_the_rewarded_choice(tapir: str, level: str, tmp_path: Path) -> None:
    data = export_one_step(tapir, tmp_path / "data", "--constrain")
    example = tiny.read_lines(data / f"{level}.jsonl")[0]
    model = tiny.save_text_model(tmp_path / "model", tiny.texts(data) + example["choices"])
    flags = {"tapir": tapir, "data": data, "model": model, "level": level, "lr": 0.01, "layers": 1}

    assert tapir_train("grpo", **flags, out=tmp_path / "out", max_steps=12, group=64, weights="feasibility=0") == 0

    log = tiny.read_lines(tmp_path / "out" / "log.jsonl")
    assert log[0]["format"] == pytest.approx(1) and log[0]["equal_groups"] == 0
    assert log[-1]["execution"] > log[0]["execution"] + 0.3
