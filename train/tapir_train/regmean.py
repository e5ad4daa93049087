"""Fits a merged LoRA to act on each domain's examples as that domain's own LoRA does.

In a sum, every LoRA acts on every instruction, and they drown each other. RegMean (Jin et al., 2023) solves each
layer by least squares instead. Here only the first factor is solved for, so the result is still a LoRA: the rows that
came from one domain learn to give that LoRA's values on its examples, and zero on the others'. Layers are solved in
order, each on what the solved ones before it give.
"""

import json
import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import Linear

from . import examples, prefixes
from .problem import Problem
from .settings import Sft
from .training import SETTINGS

EXAMPLES = 64  # of each LoRA's
RIDGE = 0.01  # as a share of each input's own square

Rows = list[list[int]]


def rows_of(folder: str, tokenizer: Any) -> Rows:
    """The tokens of some of the examples that a LoRA was trained on."""
    try:
        said = json.loads((Path(folder) / SETTINGS).read_text(encoding="utf-8"))
        run = Sft(data=Path(said["data"]), app=tuple(said["app"]), level=said["level"], model=folder, out=Path(folder))
    except (OSError, ValueError, KeyError) as error:
        raise Problem(
            f"{folder} doesn't say what it was trained on", "Give --lora the --out of an sft run, or another --method."
        ) from error
    pool = examples.load(run)
    chats = [e["prompt"] + e["completion"] for e in random.Random(0).sample(pool, min(EXAMPLES, len(pool)))]
    return [tokenizer.apply_chat_template(chat, return_dict=False) for chat in chats]


@torch.no_grad()
def fit(model: Any, merged: str, ranks: Sequence[int], domains: Sequence[Rows]) -> None:
    """merged names an adapter that holds the LoRAs side by side, with these ranks."""
    if not prefixes.enable(model):
        raise Problem(f"regmean can't fit a {model.config.model_type} model", "Give another --method.")
    model.set_adapter(merged)
    model.eval()
    factors = [layer for name, layer in model.named_modules() if name.endswith(f"lora_A.{merged}")]
    whole = prefixes.Tree([row for rows in domains for row in rows], model.device)
    wanted = {factor: torch.zeros(len(whole.tokens), sum(ranks)) for factor in factors}
    sharers = torch.zeros(len(whole.tokens), 1)  # how many domains have a token, as all have the system prompt's
    paths = iter(whole.paths)
    for i, rows in enumerate(domains):
        tree = prefixes.Tree(rows, model.device)
        places = torch.zeros(len(tree.tokens), dtype=torch.long)
        for path in tree.paths:
            places[path] = torch.tensor(next(paths))
        sharers[places] += 1
        own = torch.cat([torch.full((rank,), float(j == i)) for j, rank in enumerate(ranks)])
        run(model, tree, factors, partial(record, wanted, places, own))
    run(model, whole, factors, lambda factor, x: solve(factor, x, wanted.pop(factor) / sharers))


def run(model: Any, tree: prefixes.Tree, factors: list[Linear], output: Callable[[Linear, Tensor], Tensor]) -> None:
    """One pass over the tree, in which output stands in for each factor."""
    hooks = [f.register_forward_hook(lambda factor, x, _: output(factor, x[0][0])[None]) for f in factors]
    prefixes.forward(model, tree, tree.tokens, tree.positions, [0], model.device)
    for hook in hooks:
        hook.remove()


def record(wanted: dict[Linear, Tensor], places: Tensor, own: Tensor, factor: Linear, x: Tensor) -> Tensor:
    values = x @ factor.weight.T * own
    wanted[factor][places] += values
    return values


def solve(factor: Linear, x: Tensor, wanted: Tensor) -> Tensor:
    gram = x.T @ x
    gram.diagonal().mul_(1 + RIDGE).add_(1e-6)
    factor.weight.copy_(torch.linalg.solve(gram, x.T @ wanted).T)
    return x @ factor.weight.T
