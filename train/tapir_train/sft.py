"""Supervised fine-tuning of one level."""

import sys
from typing import Any

import datasets
import trl
from torch import Tensor

from . import examples, prefixes, training
from .settings import Sft

IGNORED = -100  # the label of a prompt's tokens and of padding
WHOLE_EVERY = 6  # of a constrained model's examples, one in this many teaches the whole reply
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


def decision(row: examples.Example, processor: Any, number: int) -> dict[str, list[int]]:
    """An example's tokens, as far as the last that tells its answer from the other choices. A grammar forces the rest."""
    tokenizer = getattr(processor, "tokenizer", processor)
    prompt = tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True, return_dict=False)
    answer, *choices = tokenizer([row["completion"][0]["content"], *row["choices"]], add_special_tokens=False).input_ids
    shared = [prefixes.common_length(answer, other) for other in choices if other != answer]
    taught = answer[: max(shared) + 1] if shared and number % WHOLE_EVERY else [*answer, tokenizer.eos_token_id]
    return {"input_ids": prompt + taught, "labels": [IGNORED] * len(prompt) + taught}


def run(settings: Sft) -> None:
    training.check_out(settings)
    model, processor, dataset = training.start(settings, examples.load(settings))
    if "choices" in dataset.column_names and "images" not in dataset.column_names:
        dataset = datasets.Dataset.from_list([decision(row, processor, i) for i, row in enumerate(dataset)])
    elif settings.level != "edge" and model.num_parameters() < SMALL:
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
