"""GRPO for a constrained model, whose examples list every reply that it can give.

Independent samples of a tuned model are mostly one reply, so their rewards tie and teach nothing. Here a group is
distinct replies, drawn without replacement. Each is then weighted by its chance, which stands for how often it would
have come up in a large group of independent samples.
"""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from . import prefixes, training
from .examples import Example
from .rewards import TERMS, Scorer
from .settings import Grpo

LEAST_GAIN = 0.02  # a group whose mean is this near its best reward has nothing to teach, and skips the training pass


@dataclass
class Beam:
    """The start of some choices. It ends with the last token that was chosen; the grammar forces the others."""

    prompt: int
    choices: list[int]  # those that start this way
    tokens: list[int] = field(default_factory=list)
    log_chance: float = 0.0
    key: float = 0.0  # log_chance with Gumbel noise: the greatest keys are a sample without replacement
    path: list[int] = field(default_factory=list)  # the places of the prompt and of the tokens computed so far


@torch.no_grad()
def draw(
    model: Any, prompts: list[list[int]], choices: list[list[list[int]]], count: int, temperature: float
) -> list[list[Beam]]:
    """Draws distinct choices for each prompt, by stochastic beam search (Kool et al., 2019).

    As under a server's grammar, a token competes only with those that another choice has in its place.
    """
    tree = prefixes.Tree([prompt[:-1] for prompt in prompts], model.device)  # so that the first shoot isn't empty
    growing = prefixes.GrowingTree(tree)
    prefixes.forward(model, growing, tree.tokens, tree.positions, [0], model.device)
    groups = [[Beam(i, list(range(len(offered))), path=tree.paths[i])] for i, offered in enumerate(choices)]
    while undecided := [beam for group in groups for beam in group if len(beam.choices) > 1]:
        shoots = []
        for beam in undecided:
            rows = [choices[beam.prompt][choice] for choice in beam.choices]
            beam.tokens = rows[0][: prefixes.common_length(min(rows), max(rows))]
            shoots.append((beam.path, (prompts[beam.prompt] + beam.tokens)[len(beam.path) :]))
        paths, logits = growing.grow(model, shoots)
        groups = [[beam for beam in group if len(beam.choices) == 1] for group in groups]
        for beam, path, row in zip(undecided, paths, logits.float().cpu() / temperature, strict=True):
            groups[beam.prompt] += branch(beam, path, row, choices[beam.prompt])
        groups = [sorted(group, key=lambda beam: -beam.key)[:count] for group in groups]
    return groups


def branch(beam: Beam, path: list[int], logits: Tensor, choices: list[list[int]]) -> list[Beam]:
    following = defaultdict(list)
    for choice in beam.choices:
        following[choices[choice][len(beam.tokens)]].append(choice)
    log_chances = beam.log_chance + logits[list(following)].double().log_softmax(-1)
    noisy = log_chances - torch.empty_like(log_chances).exponential_().log()
    # The greatest of the children's keys must be their parent's.
    keys = -((-noisy).exp() - (-noisy.max()).exp() + torch.tensor(-beam.key).exp()).log()
    return [
        Beam(beam.prompt, rest, [*beam.tokens, token], log_chance, key, path)
        for (token, rest), log_chance, key in zip(following.items(), log_chances.tolist(), keys.tolist(), strict=True)
    ]


def advantages(chances: Tensor, rewards: Tensor) -> Tensor:
    """Each reward's distance from the group's mean, in standard deviations, times its reply's chance."""
    distances = rewards - chances @ rewards
    spread = (chances @ distances**2).sqrt().clamp(min=1e-6)
    return chances * distances / spread if distances.max() >= LEAST_GAIN else torch.zeros_like(rewards)


class ChoosingTrainer(transformers.Trainer):
    def __init__(self, model: Any, tokenizer: Any, dataset: Any, scorer: Scorer, settings: Grpo, rate: float) -> None:
        arguments = training.arguments(settings)
        del arguments["activation_checkpointing"]  # TRL's own
        config = transformers.TrainingArguments(
            **arguments, per_device_train_batch_size=settings.batch, learning_rate=rate, remove_unused_columns=False
        )
        super().__init__(model, config, lambda rows: {"rows": rows}, dataset, processing_class=tokenizer)
        self.chat, self.scorer, self.settings = tokenizer, scorer, settings
        self.model_accepts_loss_kwargs = False  # so that the Trainer averages over accumulated batches
        self.figures: dict[str, list[float]] = defaultdict(list)

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Tensor:
        rows: list[Example] = inputs["rows"]
        prompts = [
            self.chat.apply_chat_template(row["prompt"], add_generation_prompt=True, return_dict=False) for row in rows
        ]
        choices = [self.chat(row["choices"], add_special_tokens=False)["input_ids"] for row in rows]
        with self.accelerator.autocast():
            bare = self.accelerator.unwrap_model(model)
            groups = draw(bare, prompts, choices, self.settings.group, self.settings.temperature)
        weights = torch.cat(self.weigh(rows, groups)).to(bare.device)
        beams = [beam for group in groups for beam in group]
        sequences = [torch.tensor(prompts[beam.prompt] + beam.tokens) for beam in beams]
        ids = pad_sequence(sequences, batch_first=True, padding_value=-1).to(bare.device)
        starts = torch.tensor([len(prompts[beam.prompt]) for beam in beams], device=bare.device)
        wanted = (torch.arange(ids.shape[1], device=bare.device) >= starts[:, None]) & (weights != 0)[:, None]
        with self.accelerator.autocast():
            log_probs, _count = prefixes.score(model, ids, ids >= 0, wanted, self.settings.temperature)
        return -(weights @ log_probs.sum(1)) / len(rows)

    def weigh(self, rows: list[Example], groups: list[list[Beam]]) -> list[Tensor]:
        """Scores the replies. A group with one that can't be scored is left out."""
        weights, errors = [], []
        for row, group in zip(rows, groups, strict=True):
            scores = [self.scorer.ask(row["id"], row["choices"][beam.choices[0]]) for beam in group]
            failed = [score["error"] for score in scores if "error" in score]
            errors += failed
            self.figures["unscored"].append(bool(failed))
            if failed:
                weights.append(torch.zeros(len(group)))
                continue
            chances = torch.tensor([beam.log_chance for beam in group]).softmax(0)
            terms = {term: torch.tensor([float(score[term]) for score in scores]) for term in ("reward", *TERMS)}
            weights.append(advantages(chances, terms["reward"]))
            for term, values in terms.items():
                self.figures[term].append(float(chances @ values))
            self.figures["equal_groups"].append(not weights[-1].any())
        self.scorer.note_errors(errors)
        return weights

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        means = {name: statistics.fmean(values) for name, values in self.figures.items()}
        self.figures.clear()
        super().log(logs | means, start_time)
