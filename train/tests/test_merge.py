import itertools
from pathlib import Path

import pytest
import tiny
import torch
from tiny import tapir_train


@pytest.mark.parametrize(("suffixes", "shares"), [(("", ""), (0.5, 0.5)), (("=1.5", "=-0.25"), (1.5, -0.25))])
def test_the_merged_lora_is_the_weighted_sum(
    model: Path, loras: dict[str, Path], suffixes: tuple[str, str], shares: tuple[float, float], tmp_path: Path
) -> None:
    given = [f"{lora}{suffix}" for lora, suffix in zip(loras.values(), suffixes, strict=True)]
    assert tapir_train("merge", lora=given, out=tmp_path) == 0
    base = tiny.weights(model)
    change = sum(share * (tiny.weights(lora) - base) for lora, share in zip(loras.values(), shares, strict=True))
    torch.testing.assert_close(tiny.weights(tmp_path) - base, change, atol=1e-5, rtol=1e-4)


def test_each_method_gives_another_lora(data: Path, model: Path, loras: dict[str, Path], tmp_path: Path) -> None:
    same_rank = [loras["clock"], tmp_path / "mail"]
    assert tapir_train("sft", data=data, level="edge", model=model, lr=0.02, max_steps=4, out=same_rank[1]) == 0
    merged = []
    for method in ("sum", "linear", "ties", "dare"):
        assert tapir_train("merge", lora=same_rank, method=method, out=tmp_path / method) == 0
        merged.append(tiny.weights(tmp_path / method))
    assert not any(torch.allclose(a, b) for a, b in itertools.combinations(merged, 2))


def test_factors_of_different_ranks_are_refused(
    loras: dict[str, Path], tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert tapir_train("merge", lora=list(loras.values()), method="ties", out=tmp_path) == 1
    assert "one rank, not [8, 16]" in capsys.readouterr().err


def test_regmean_answers_each_domain_as_its_own_lora_does(loras: dict[str, Path], tmp_path: Path) -> None:
    assert tapir_train("merge", lora=list(loras.values()), method="regmean", out=tmp_path) == 0
    for app, answer in tiny.ANSWERS.items():
        assert tiny.answer(tmp_path, tiny.example(3, app)["prompt"]) == answer


def test_regmean_needs_to_know_what_a_lora_was_trained_on(
    loras: dict[str, Path], tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert tapir_train("merge", lora=list(loras.values()), out=tmp_path / "sum") == 0
    assert tapir_train("merge", lora=[tmp_path / "sum", loras["mail"]], method="regmean", out=tmp_path / "out") == 1
    assert "doesn't say what it was trained on" in capsys.readouterr().err


def test_what_cannot_be_merged_is_explained(
    data: Path, model: Path, loras: dict[str, Path], tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    another = tiny.save_text_model(tmp_path / "another", tiny.texts(data))
    assert tapir_train("sft", data=data, level="edge", model=another, out=tmp_path / "foreign") == 0
    cases: list[tuple[list[object], str, str]] = [
        ([], "out", "only one"),
        ([model], "out", "holds no LoRA"),
        ([f"{loras['clock']}=half"], "out", "can't be 'half'"),
        ([tmp_path / "foreign"], "out", "of different models"),
        ([loras["clock"]], "foreign", "is not empty"),
    ]
    for others, out, said in cases:
        assert tapir_train("merge", lora=[loras["mail"], *others], out=tmp_path / out) == 1
        assert said in capsys.readouterr().err
