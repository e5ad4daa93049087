"""GRPO and joint training, against the real `tapir train reward`."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest
import tiny
import torch
from tiny import tapir_train

from tapir_train import grpo, machine, prefixes
from tapir_train.problem import Problem
from tapir_train.rewards import Scorer
from tapir_train.settings import Grpo

LEVELS = ("actor", "planner")


def export_one_step(tapir: str, out: Path, *flags: str) -> Path:
    """Keeps one real example a level, twice over. Its prompt is replaced by a short one, as the reward goes by its id."""
    subprocess.run([tapir, "train", "export", "--out", out, "--runs", "--test-share=0", *flags], check=True)
    for level in LEVELS:
        examples = tiny.read_lines(out / f"{level}.jsonl")
        examples = [e for e in examples if "choices" in e] or examples
        example = min(examples, key=lambda e: len(e["completion"][0]["content"]))
        for message in example["prompt"]:
            message["content"] = level
        tiny.write_examples(out, [example, example], level)
    return out


@pytest.fixture(scope="module")
def steps(tapir: str, folder: Path) -> Path:
    return export_one_step(tapir, folder / "steps")


@pytest.fixture(scope="module")
def coin(steps: Path, folder: Path) -> Path:
    """A model that at either level gives the right answer half of the time, so that GRPO has something to choose."""
    right = [tiny.read_lines(steps / f"{level}.jsonl")[0] for level in LEVELS]
    wrong = [e | {"completion": [{"role": "assistant", "content": "no"}]} for e in right]
    data = tiny.write_examples(folder / "coin-data", right + wrong)
    model = tiny.save_text_model(folder / "coin-start", tiny.texts(data))
    flags = {"full": True, "lr": 0.01, "max_steps": 150, "save_steps": 150}
    assert tapir_train("sft", data=data, level="edge", model=model, out=folder / "coin", **flags) == 0
    return folder / "coin"


@pytest.fixture
def flags(tapir: str, steps: Path, coin: Path) -> dict[str, Any]:
    return {"tapir": tapir, "data": steps, "model": coin, "level": "planner", "lr": 0.005}


@pytest.mark.parametrize("level", LEVELS)
def test_grpo_makes_the_rewarded_answer_likelier(flags: dict[str, Any], level: str, tmp_path: Path) -> None:
    assert tapir_train("grpo", **flags | {"level": level}, out=tmp_path, max_steps=6, group=12) == 0

    example = tiny.read_lines(flags["data"] / f"{level}.jsonl")[0]
    assert tiny.chance(tmp_path, example) > tiny.chance(flags["model"], example) + 0.1
    first = tiny.read_lines(tmp_path / "log.jsonl")[0]
    assert 0 < first["reward"] < 1 and first["equal_groups"] < 1 and first["distinct"] > 1
    assert first["execution"] <= first["reward"] + 1e-6 and first["execution"] <= first["format"]


def test_equal_rewards_are_reported_and_teach_nothing(flags: dict[str, Any], tmp_path: Path) -> None:
    assert tapir_train("grpo", **flags, out=tmp_path, max_steps=2, weights="format=0,execution=0,feasibility=0") == 0
    assert [entry["equal_groups"] for entry in tiny.read_lines(tmp_path / "log.jsonl")] == [1, 1]
    assert torch.equal(tiny.weights(tmp_path), tiny.weights(flags["model"]))


@pytest.mark.parametrize("kl", [0, 0.5])
def test_the_shortcuts_leave_trls_gradient_as_it_is(
    flags: dict[str, Any], kl: float, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """One group's samples differ and the other's are equal, and so skipped."""

    def fixed(trainer: Any, *_: Any, **__: Any) -> Any:
        right = trainer.processing_class(trainer.train_dataset[0]["completion"][0]["content"])["input_ids"] + [1]
        return [right, [7, 8, 1], right, [7, 9, 1], [7, 9, 1], [7, 9, 1]], None, None

    monkeypatch.setattr(machine, "has_bf16", lambda: False)  # 16 bits round the two ways differently
    monkeypatch.setattr(grpo.trl.GRPOTrainer, "_generate_single_turn", fixed)
    monkeypatch.setattr(grpo.SharingTrainer, "_generate_single_turn", fixed)
    flags |= {"max_steps": 3, "group": 3, "kl": kl, "temperature": 0.8}
    assert tapir_train("grpo", **flags, out=tmp_path / "shared") == 0
    monkeypatch.setattr(prefixes, "enable", lambda _: False)
    assert tapir_train("grpo", **flags, out=tmp_path / "plain") == 0

    shared, plain = (tiny.read_lines(tmp_path / name / "log.jsonl") for name in ("shared", "plain"))
    assert shared[0]["equal_groups"] == 0.5 and shared[0]["grad_norm"] > 0
    for key in ("loss", "grad_norm", "kl") if kl else ("loss", "grad_norm"):
        assert [e[key] for e in shared] == pytest.approx([e[key] for e in plain], rel=0.02, abs=1e-4)


@pytest.mark.parametrize("full", [False, True])
def test_kl_is_measured_from_the_lora_that_training_began_with(
    flags: dict[str, Any], full: bool, tmp_path: Path
) -> None:
    assert tapir_train("grpo", **flags, out=tmp_path / "first", max_steps=2, group=12) == 0
    flags |= {"model": tmp_path / "first", "temperature": 2} | ({"full": True} if full else {})
    assert tapir_train("grpo", **flags, out=tmp_path / "second", max_steps=2, kl=0.1) == 0
    assert tiny.read_lines(tmp_path / "second/log.jsonl")[0]["kl"] == pytest.approx(0, abs=1e-6)


def test_interrupted_grpo_resumes_to_the_same_weights(
    flags: dict[str, Any], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    flags |= {"max_steps": 4, "kl": 0.1}
    assert tapir_train("grpo", **flags, out=tmp_path / "whole") == 0
    tiny.interrupt_at(monkeypatch, step=2)
    assert tapir_train("grpo", **flags, out=tmp_path / "halves") == 130
    assert tapir_train("grpo", **flags, out=tmp_path / "halves", resume=True) == 0
    torch.testing.assert_close(tiny.weights(tmp_path / "halves"), tiny.weights(tmp_path / "whole"))


def test_grpo_runs_a_vision_model(tapir: str, vision_model: Path, tmp_path: Path) -> None:
    data = export_one_step(tapir, tmp_path / "data", "--images")
    assert tiny.read_lines(data / "actor.jsonl")[0]["images"]
    flags = {"tapir": tapir, "data": data, "model": vision_model, "max_tokens": 4, "group": 2}
    assert tapir_train("grpo", **flags, level="actor", out=tmp_path / "out") == 0
    (entry,) = tiny.read_lines(tmp_path / "out/log.jsonl")
    assert (entry["unscored"], entry["reward"], entry["equal_groups"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"tapir": "no-such-tapir"}, "can't run no-such-tapir"),
        ({"weights": "speed=1"}, "`tapir train reward` has stopped"),
        ({"batch": 3}, "2 examples don't fill a batch of 3"),
    ],
)
def test_grpo_fails_before_it_writes_anything(
    flags: dict[str, Any], change: dict[str, Any], said: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert tapir_train("grpo", **flags | change, out=tmp_path / "out") == 1
    assert said in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_unscored_samples_are_left_out_until_failure_persists(flags: dict[str, Any], tmp_path: Path) -> None:
    example = tiny.read_lines(flags["data"] / "planner.jsonl")[0]
    batch: dict[str, Any] = {"completions": [example["completion"]] * 2, "log_metric": lambda *_: None}
    with Scorer(Grpo(**flags, out=tmp_path)) as scorer:
        for _ in range(2):
            assert scorer.rewards(id=[example["id"], "unknown"], **batch) == [1, None]
        with pytest.raises(Problem, match="3 batches running"):
            scorer.rewards(id=[example["id"], "unknown"], **batch)


def joint_flags(flags: dict[str, Any], out: Path) -> dict[str, Any]:
    model = flags.pop("model")
    del flags["level"]
    return flags | {"planner": model, "actor": model, "out": out, "max_steps": 2, "rank": 4}


def test_joint_training_swaps_levels_through_ollama_and_resumes(
    flags: dict[str, Any],
    ollama: str,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
) -> None:
    flags = joint_flags(flags, tmp_path) | {"name": "pair", "parameter": "num_thread=1", "always_ask_actor": True}
    tiny.interrupt_at(monkeypatch, step=1, run="1-planner")
    assert tapir_train("joint", **flags) == 130
    first_turn = (tmp_path / "1-actor/log.jsonl").read_bytes()
    assert tapir_train("joint", **flags, resume=True) == 0

    assert (tmp_path / "1-actor/log.jsonl").read_bytes() == first_turn
    for level in LEVELS:
        second = json.loads((tmp_path / f"2-{level}/settings.json").read_text())
        assert Path(second["model"]).samefile(tmp_path / f"1-{level}")
        assert [(e["step"], e["unscored"]) for e in tiny.read_lines(tmp_path / f"2-{level}/log.jsonl")] == [
            (1, 0),
            (2, 0),
        ]
        assert tiny.ask_ollama(ollama, f"pair-{level}", tiny.WHAT)["done"]
    assert second["actor"] == "ollama:pair-actor"
    assert tapir_train("plot", run=tmp_path, out=tmp_path / "curves.svg") == 0
    assert all(f"({level})" in (tmp_path / "curves.svg").read_text() for level in LEVELS)


def test_joint_training_hands_levels_to_another_server(flags: dict[str, Any], tmp_path: Path) -> None:
    hook = tmp_path / "serve"
    hook.write_text('#!/bin/sh\necho "$1 ${2##*/}" >>"$0.log"\necho loading\necho builtin\n')
    hook.chmod(0o755)
    assert tapir_train("joint", **joint_flags(flags, tmp_path / "out"), serve=hook, rounds=1) == 0
    assert (tmp_path / "serve.log").read_text() == "actor 1-actor\nplanner 1-planner\n"
    assert json.loads((tmp_path / "out/1-planner/settings.json").read_text())["actor"] == "builtin"
