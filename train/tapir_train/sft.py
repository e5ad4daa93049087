"""Supervised fine-tuning of one level."""

import sys
from typing import Any

import trl
from torch import Tensor

from . import examples, prefixes, training
from .settings import Sft

IGNORED = -100  # the label of a prompt's tokens and of padding
SMALL = 3e9  # parameters
UNCONSTRAINED = (
    "on Ollama, Tapir gives a model this small other prompts than these. "
    "Export with --constrain, or serve it with constrain: false in config.yaml."
)


class SharingTrainer(trl.SFTTrainer):
    """TRL's loss, with each prefix computed once."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Tensor:
        wanted = inputs["labels"] != IGNORED
        log_probs, computed = prefixes.score(model, inputs["input_ids"], inputs["attention_mask"], wanted)
        self._metrics["train"]["tokens"].append(inputs["attention_mask"].sum().item())
        self._metrics["train"]["computed"].append(computed)
        if num_items_in_batch is None:
            return -log_probs.sum() / wanted.sum()
        # The count is that of all processes, whose gradients are then averaged.
        return -log_probs.sum() / num_items_in_batch * self.accelerator.num_processes


def run(settings: Sft) -> None:
    training.check_out(settings)
    model, processor, dataset = training.start(settings, examples.load(settings))
    if settings.level != "edge" and model.num_parameters() < SMALL and not examples.have_choices(settings):
        print(f"tapir-train: {UNCONSTRAINED}", file=sys.stderr)
    config = trl.SFTConfig(
        **training.arguments(settings),
        per_device_train_batch_size=settings.batch,
        learning_rate=settings.lr or (5e-5 if settings.full else 5e-4),
        max_length=None,
        pad_to_multiple_of=None,
    )
    kind = SharingTrainer if prefixes.enable(model) else trl.SFTTrainer
    training.train(kind(model, config, train_dataset=dataset, processing_class=processor), settings)
