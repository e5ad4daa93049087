"""Computes each distinct prefix of a batch once.

Tapir's prompts share a long system prompt, and the samples of a GRPO group share the whole prompt. A causal model
gives a token the same state in every row that starts the same way, so a batch is laid out as one sequence that holds
each node of its prefix tree once, with no padding. Every layer but attention treats tokens alone. Attention is
replaced by one in which a token sees only its ancestors. Losses and gradients are those of the plain batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from peft.helpers import disable_input_dtype_casting
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "tapir_prefixes"
# Text models in which nothing but plain causal attention mixes tokens.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
SHORT = 1024  # tokens, up to which all of a row's attention scores may be kept for the backward pass


def enable(model: Any) -> bool:
    """Prepares the model for this module's functions, if they are valid for it. Its other uses are unchanged."""
    config = model.config
    if config.model_type not in FAMILIES or getattr(config, "sliding_window", None) or config.attention_dropout:
        return False
    if config.rope_parameters["rope_type"] not in ("default", "llama3"):  # others vary with the batch's length
        return False
    AttentionInterface.register(ATTENTION, attention)
    AttentionMaskInterface.register(ATTENTION, sdpa_mask)
    model.set_attn_implementation(ATTENTION)
    return True


def attention(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **kwargs: Any) -> tuple[Tensor, None]:
    layout = kwargs.pop("layout", None)
    if layout is None:
        return sdpa_attention_forward(module, query, key, value, mask, **kwargs)
    return layout.attend(module.layer_idx, query, key, value, kwargs["scaling"]).transpose(1, 2), None


def common_length(a: Sequence[int], b: Sequence[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


@dataclass
class Branch:
    """The tokens that a row adds after the first `shared` of the row before it."""

    shared: int
    length: int
    mask: Tensor | None


class Tree:
    """Rows of tokens as one sequence. paths[i][j] is the place in it of row i's token j."""

    def __init__(self, rows: Sequence[list[int]], device: torch.device) -> None:
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.paths: list[list[int]] = [[] for _ in rows]
        self.branches: list[Branch] = []
        previous: list[int] = []
        path: list[int] = []
        # In sorted order, no earlier row shares more with a row than the one just before it.
        for i in sorted(range(len(rows)), key=rows.__getitem__):
            row = rows[i]
            shared = common_length(previous, row)
            length = len(row) - shared
            path = path[:shared] + list(range(len(self.tokens), len(self.tokens) + length))
            self.paths[i], previous = path, row
            self.tokens += row[shared:]
            self.positions += range(shared, len(row))
            if length:
                mask = torch.full((length, len(row)), -torch.inf, device=device).triu(shared + 1) if shared else None
                self.branches.append(Branch(shared, length, mask))

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        lengths = [branch.length for branch in self.branches]
        parts = zip(self.branches, *(t.split(lengths, dim=2) for t in (query, key, value)), strict=True)
        keys, values, results = key, value, []
        for branch, q, k, v in parts:
            keys = torch.cat([keys[:, :, : branch.shared], k], dim=2) if branch.shared else k
            values = torch.cat([values[:, :, : branch.shared], v], dim=2) if branch.shared else v
            results.append(attend(q, keys, values, branch.mask, scale))
        return torch.cat(results, dim=2)


def attend(query: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, scale: float) -> Tensor:
    """Attention of one sequence. With no mask it is causal."""
    mask = None if mask is None else mask.to(query.dtype)
    _, groups, length, width = keys.shape
    if mask is None or not query.is_cpu or query.dtype != torch.bfloat16 or length > SHORT:
        return scaled_dot_product_attention(
            query, keys, values, mask, is_causal=mask is None, scale=scale, enable_gqa=True
        )
    # In bfloat16, PyTorch's CPU kernel takes three times as long as these plain products.
    scores = (query * scale).reshape(1, groups, -1, width) @ keys.mT
    chances = (scores.view(1, -1, *mask.shape) + mask).softmax(-1)
    return (chances.view_as(scores) @ values).view(query.shape)


def forward(
    model: Any, layout: Any, tokens: list[int], positions: list[int], keep: list[int], device: torch.device
) -> Tensor:
    """The logits that follow the tokens at the places in keep."""
    return model(
        input_ids=torch.tensor([tokens], device=device),
        position_ids=torch.tensor([positions], device=device),
        # Transformers passes a mask of four dimensions through, where it would otherwise build a square one.
        attention_mask=torch.zeros(1, 1, 1, 1, device=device),
        logits_to_keep=torch.tensor(keep, device=device),
        use_cache=False,
        layout=layout,
    ).logits[0]


def score(model: Any, ids: Tensor, present: Tensor, wanted: Tensor, temperature: float = 1.0) -> tuple[Tensor, int]:
    """The log-probability of each wanted token of a batch, 0 elsewhere, and how many tokens went through the model.

    present is false for padding, which may be on either side. A row's first token can't be wanted.
    """
    present = present.bool()
    wanted = wanted.bool() & present
    targets = [w[p].nonzero().flatten().tolist() for w, p in zip(wanted, present, strict=True)]
    # Nothing from a row's last wanted token onwards is an input.
    rows = [r[p][: max(t, default=1)].tolist() for r, p, t in zip(ids, present, targets, strict=True)]
    tree = Tree(rows, ids.device)
    places = [path[j - 1] for path, js in zip(tree.paths, targets, strict=True) for j in js]
    keep, back = torch.tensor(places, dtype=torch.long, device=ids.device).unique(return_inverse=True)
    with disable_input_dtype_casting(model):  # PEFT would widen each input, only for autocast to narrow it again
        logits = forward(model, tree, tree.tokens, tree.positions, keep.tolist() or [0], ids.device).float()
    log_probs = (logits if temperature == 1 else logits / temperature).log_softmax(-1)
    return log_probs.new_zeros(ids.shape).masked_scatter(wanted, log_probs[back, ids[wanted]]), len(tree.tokens)


class GrowingTree:
    """A tree that keeps its keys and values, for tokens to be added at its ends."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.size = len(tree.tokens)
        self.kept: dict[int, Tensor] = {}
        self.visible: Tensor | None = None  # for each token being added, the places of its ancestors and itself

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        _, heads, count, width = key.shape
        kept = self.kept.get(layer, value.new_empty(2, 1, heads, 0, width))
        if kept.shape[3] < self.size:  # with room to spare, so that it is seldom copied
            self.kept[layer] = torch.cat([kept, value.new_empty(2, 1, heads, self.size + self.size // 4, width)], dim=3)
        keys, values = self.kept[layer][:, :, :, : self.size]
        keys[:, :, -count:], values[:, :, -count:] = key, value
        if self.visible is None:
            return self.tree.attend(layer, query, key, value, scale)
        return scaled_dot_product_attention(query, keys, values, self.visible, scale=scale, enable_gqa=True)

    def grow(self, model: Any, shoots: list[tuple[list[int], list[int]]]) -> tuple[list[list[int]], Tensor]:
        """Adds tokens at the end of each path, and returns the longer paths with the logits that follow them."""
        first, paths, seen = self.size, [], []
        for path, tokens in shoots:
            paths.append(path + list(range(self.size, self.size + len(tokens))))
            seen += [paths[-1][: length + 1] for length in range(len(path), len(paths[-1]))]
            self.size += len(tokens)
        self.visible = torch.zeros(len(seen), self.size, dtype=torch.bool, device=model.device)
        for row, places in zip(self.visible, seen, strict=True):
            row[places] = True
        added, positions = [token for _, tokens in shoots for token in tokens], [len(places) - 1 for places in seen]
        return paths, forward(model, self, added, positions, [path[-1] - first for path in paths], model.device)


@torch.no_grad()
def sample(
    model: Any, prompts: list[list[int]], ends: Sequence[int], limit: int, temperature: float
) -> list[list[int]]:
    """Samples an answer to each prompt, independently. Answers that agree so far share their computation too."""
    device = model.device
    tree = Tree(prompts, device)
    growing = GrowingTree(tree)
    answers: list[list[int]] = [[] for _ in prompts]
    paths = tree.paths
    logits = forward(model, growing, tree.tokens, tree.positions, [path[-1] for path in paths], device)
    tips = {row: row for row in range(len(prompts))}  # an unfinished row's index in logits and paths
    while True:
        chances = (logits[list(tips.values())].float() / temperature).softmax(-1)
        shoots: dict[tuple[int, int], list[int]] = {}
        for (row, tip), token in zip(tips.items(), torch.multinomial(chances, 1).flatten().tolist(), strict=True):
            answers[row].append(token)
            if token not in ends and len(answers[row]) < limit:
                shoots.setdefault((paths[tip][-1], token), []).append(row)
        if not shoots:
            return answers
        paths, logits = growing.grow(model, [(paths[tips[rows[0]]], [token]) for (_, token), rows in shoots.items()])
        tips = {row: tip for tip, rows in enumerate(shoots.values()) for row in rows}
