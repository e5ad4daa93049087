from collections import Counter
from typing import Any

import pytest
import tiny
import torch
import transformers

from tapir_train import prefixes

CPU = torch.device("cpu")


def model_of(family: str, **more: Any) -> Any:
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(tiny.config(transformers.CONFIG_MAPPING[family], **more))


def gradients(model: Any, value: torch.Tensor) -> torch.Tensor:
    return torch.cat([g.flatten() for g in torch.autograd.grad(value, list(model.parameters()))])


@pytest.mark.parametrize("family", prefixes.FAMILIES)
@pytest.mark.parametrize("recompute", [False, True])
def test_scores_and_gradients_are_those_of_each_row_alone(family: str, recompute: bool) -> None:
    plain, sharing = (model_of(family, sliding_window=None) for _ in range(2))
    assert prefixes.enable(sharing)
    if recompute:  # as on a GPU
        sharing.activation_checkpointing_enable()
    # With two kinds of token, rows share prefixes of every length; some are equal, and some start others.
    ids, starts, ends = torch.randint(2, 4, (40, 12)), torch.randint(0, 3, (40, 1)), torch.randint(5, 13, (40, 1))
    present = (torch.arange(12) >= starts) & (torch.arange(12) < ends)
    wanted = present & (torch.arange(12) > starts + torch.randint(0, 6, (40, 1)))
    want = torch.zeros(ids.shape)
    for i, row in enumerate(ids):
        row = row[present[i]]
        log_probs = (plain(row[None]).logits[0, :-1] / 0.7).log_softmax(-1)
        want[i, starts[i] + 1 : ends[i]] = log_probs.gather(1, row[1:, None])[:, 0]
    want = want * wanted

    got, _ = prefixes.score(sharing, ids, present, wanted, temperature=0.7)

    torch.testing.assert_close(got, want, atol=1e-4, rtol=1e-4)
    advantages = torch.randn(40, 1)
    torch.testing.assert_close(
        gradients(sharing, (got * advantages).mean()),
        gradients(plain, (want * advantages).mean()),
        atol=1e-4,
        rtol=1e-3,
    )


def test_attention_in_bfloat16_is_that_in_32_bits() -> None:
    torch.manual_seed(0)
    query, keys, values = torch.randn(1, 6, 5, 8), torch.randn(1, 2, 9, 8), torch.randn(1, 2, 9, 8)
    mask = torch.full((5, 9), -torch.inf).triu(5)
    got = prefixes.attend(query.bfloat16(), keys.bfloat16(), values.bfloat16(), mask, 0.3)
    torch.testing.assert_close(got.float(), prefixes.attend(query, keys, values, mask, 0.3), atol=0.03, rtol=0)


def test_each_prefix_is_laid_out_once() -> None:
    rows = [[1, 2, 3, 4], [9], [1, 2, 5], [1, 2, 3, 4], [1, 2], [1, 2, 3, 6]]
    tree = prefixes.Tree(rows, CPU)
    assert sorted(tree.tokens) == [1, 2, 3, 4, 5, 6, 9]
    assert [[tree.tokens[place] for place in path] for path in tree.paths] == rows


def test_cold_sampling_gives_the_greedy_answers() -> None:
    plain, sharing = model_of("llama"), model_of("llama")
    prefixes.enable(sharing)
    prompts, ends = [[5, 6, 7, 8], [5, 6, 9], [5, 6, 7, 8], [5, 6], [20]], list(range(6))
    want = [
        plain.generate(torch.tensor([p]), max_new_tokens=9, do_sample=False, eos_token_id=ends)[0, len(p) :].tolist()
        for p in prompts
    ]
    assert len({len(answer) for answer in want}) > 1, "some answers should end before others"
    assert prefixes.sample(sharing, prompts, ends, 9, temperature=1e-5) == want


def test_samples_that_share_computation_follow_the_models_distribution() -> None:
    model = model_of("llama", vocab_size=3)
    prefixes.enable(model)
    prompt, count = [2, 0, 1], 600
    seen = Counter(map(tuple, prefixes.sample(model, [prompt] * count, [], 3, temperature=1.5)))
    assert len(seen) > 10
    for answer, times in seen.items():
        chances = (model(torch.tensor([[*prompt, *answer]])).logits[0, 2:-1] / 1.5).softmax(-1)
        chance = chances[range(3), list(answer)].prod().item()
        assert abs(times - count * chance) < 5 * (count * chance) ** 0.5 + 3


@pytest.mark.parametrize(
    ("family", "more"),
    [
        ("mistral", {"sliding_window": 4}),
        ("llama", {"attention_dropout": 0.1}),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}),
        ("gemma2", {}),
    ],
)
def test_sharing_is_refused_where_it_would_change_the_result(family: str, more: dict[str, Any]) -> None:
    assert not prefixes.enable(model_of(family, **more))
