"""Critic-free GRPO of one level, over single steps."""

import math
import shutil
from typing import Any

import torch
import transformers
import trl
from torch import Tensor

from . import choosing, examples, prefixes, training
from .problem import Problem
from .rewards import Scorer
from .settings import Grpo

NO_ADVANTAGE = 1e-3  # rounding leaves up to this much in a group whose rewards are equal


class SharingTrainer(trl.GRPOTrainer):
    """TRL's GRPO, with each prefix computed once, and no pass over samples that can't teach anything."""

    teaching: Tensor | None = None

    def _generate_single_turn(self, prompt_ids: list[list[int]], *_: Any, **__: Any) -> tuple[Any, None, None]:
        model = self.accelerator.unwrap_model(self.model)
        with self.accelerator.autocast():
            answers = prefixes.sample(
                model, prompt_ids, self.eos_token_ids, self.max_completion_length, self.temperature
            )
        return answers, None, None

    def _compute_loss(self, model: Any, inputs: Any) -> Tensor:
        # With no KL term, a sample's gradient is a multiple of its advantage.
        self.teaching = None if self.beta else inputs["advantages"].abs() > NO_ADVANTAGE
        loss = super()._compute_loss(model, inputs)
        self._metrics["train"].pop("entropy")  # not computed here
        return loss

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Tensor, attention_mask: Tensor, logits_to_keep: int, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor, None]:
        wanted = torch.zeros_like(input_ids, dtype=torch.bool)
        wanted[:, -logits_to_keep:] = True if self.teaching is None else self.teaching[:, None]
        with self.accelerator.autocast():
            log_probs, _count = prefixes.score(model, input_ids, attention_mask, wanted, self.temperature)
        log_probs = log_probs[:, -logits_to_keep:]
        return log_probs, torch.zeros_like(log_probs), None


def run(settings: Grpo) -> None:
    training.check_out(settings)
    rows = examples.load(settings)
    rows = [row for row in rows if row.get("choices")] or rows  # a constrained model composes a few kinds of step
    if len(rows) < settings.batch:
        raise Problem(f"{len(rows)} examples don't fill a batch of {settings.batch}", "Lower --batch.")
    with Scorer(settings) as scorer:
        scorer.try_out(rows[0])
        training.train(make_trainer(settings, rows, scorer), settings)
    shutil.rmtree(settings.out / "ref", ignore_errors=True)  # TRL's copy of the LoRA that training began with


def make_trainer(settings: Grpo, rows: list[examples.Example], scorer: Scorer) -> transformers.Trainer:
    model, processor, dataset = training.start(settings, rows)
    rate = settings.lr or (2e-6 if settings.full else 5e-5)
    shares = prefixes.enable(model)
    if "choices" in rows[0] and shares and not settings.kl:
        return choosing.ChoosingTrainer(model, processor, dataset, scorer, settings, rate)
    config = trl.GRPOConfig(
        **training.arguments(settings),
        per_device_train_batch_size=settings.batch * settings.group,
        num_generations=settings.group,
        steps_per_generation=1,  # otherwise TRL scatters a group over batches, which then share less
        learning_rate=rate,
        temperature=settings.temperature,
        beta=settings.kl,
        max_completion_length=settings.max_tokens or room_for_answers(rows, processor),
        pad_to_multiple_of=None,
    )
    kind = SharingTrainer if shares else trl.GRPOTrainer
    trainer = kind(model, scorer.rewards, config, train_dataset=dataset, processing_class=processor)
    if trainer.ref_model is not None:
        # TRL loads it again by name, which would lose a LoRA that --full has merged in.
        trainer.ref_model.load_state_dict(model.state_dict())
        prefixes.enable(trainer.ref_model)
    return trainer


def room_for_answers(rows: list[examples.Example], processor: Any) -> int:
    tokenizer = getattr(processor, "tokenizer", processor)
    answers = tokenizer([row["completion"][0]["content"] for row in rows])["input_ids"]
    return math.ceil(1.5 * (max(map(len, answers)) + 1))
