"""What SFT and GRPO share: the output folder, the schedule, the log, and stopping and resuming."""

import json
import math
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import datasets
import transformers

from . import examples, machine, models
from .problem import Problem
from .settings import LOG, OneLevel, Training, spelled

SETTINGS = "settings.json"
WARM_UP = 0.05
# These leave the order of the examples and the optimiser's state valid.
MAY_CHANGE = ("out", "resume", "threads", "save_steps", "epochs", "max_steps", "rounds", "tapir")
SHOWN = [
    "loss",
    "reward",
    "format",
    "execution",
    "feasibility",
    "equal_groups",
    "distinct",
    "kl",
    "tokens_per_s",
    "computed_per_s",
]

datasets.disable_progress_bars()


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def described(settings: Training) -> dict[str, Any]:
    return json.loads(json.dumps(asdict(settings), default=lambda path: str(path.resolve())))


def check_out(settings: Training) -> None:
    """Refuses an output folder that holds anything but this same run, to be resumed."""
    out = settings.out
    if not is_first_process() or not out.exists() or not any(out.iterdir()):
        return
    if not (out / SETTINGS).is_file():
        raise Problem(f"{out} is not empty", "Give --out a new folder.")
    if not settings.resume:
        raise Problem(f"{out} holds an earlier run", "Add --resume to carry it on, or give --out a new folder.")
    before = json.loads((out / SETTINGS).read_text(encoding="utf-8"))
    for key, value in described(settings).items():
        if key not in MAY_CHANGE and before.get(key) != value:
            raise Problem(
                f"the run in {out} had {spelled(key)} {before.get(key)}, not {value}",
                "Resume it with the same settings, or give --out a new folder.",
            )


def claim_out(settings: Training) -> None:
    if is_first_process():
        settings.out.mkdir(parents=True, exist_ok=True)
        (settings.out / SETTINGS).write_text(json.dumps(described(settings), indent=2) + "\n", encoding="utf-8")


def start(settings: OneLevel, rows: list[examples.Example]) -> tuple[Any, Any, datasets.Dataset]:
    """The model to train, its tokenizer or processor, and its examples."""
    transformers.set_seed(settings.seed)
    model, processor = models.trainable(settings, machine.prepare(settings))
    if "images" in rows[0] and not models.sees(model.config):
        raise Problem(
            f"the examples have images, and {settings.model} reads only text",
            "Train a vision model, or export the examples without images.",
        )
    check_lengths(rows, processor, model.config.get_text_config())
    dataset = datasets.Dataset.from_list(rows)
    if "images" in rows[0]:
        dataset = dataset.cast_column("images", datasets.List(datasets.Image(mode="RGB")))
    return model, processor, dataset


def check_lengths(rows: list[examples.Example], processor: Any, config: Any) -> None:
    """Nothing is ever cut to fit, because a model can't learn an answer from half of its question."""
    context = getattr(config, "max_position_embeddings", math.inf)
    tokenizer = getattr(processor, "tokenizer", processor)
    for row in rows:
        text = "".join(message["content"] for message in row["prompt"] + row["completion"])
        if len(text.encode()) > context and (length := len(tokenizer.tokenize(text))) > context:
            raise Problem(
                f"the example {row['id']!r} has {length} tokens, and the model reads at most {context}",
                "Remove it, or train a model with a longer context.",
            )


def arguments(settings: Training) -> dict[str, Any]:
    return machine.arguments() | {
        "output_dir": str(settings.out),
        "num_train_epochs": settings.epochs,
        "max_steps": settings.max_steps or -1,
        "gradient_accumulation_steps": settings.accumulate,
        "seed": settings.seed,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_steps": settings.save_steps,
        "save_total_limit": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


class Progress(transformers.TrainerCallback):
    """Sets the learning rate by the share of steps made, logs each step, and stops when told to."""

    def __init__(self, settings: Training) -> None:
        self.settings = settings
        self.interrupted = False
        self.seconds = 0.0
        self.tick = 0.0
        self.took = 0.0  # by the last step
        self.rate = 0.0

    def rewind(self, step: int) -> None:
        """Steps after the checkpoint are about to be made again, so they leave the log."""
        path = self.settings.out / LOG
        lines = path.read_bytes().splitlines(keepends=True)[:step] if path.exists() else []
        self.seconds = json.loads(lines[-1])["seconds"] if lines else 0.0
        if is_first_process() and path.exists():
            os.truncate(path, sum(map(len, lines)))

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.tick = time.monotonic()

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        step, steps = state.global_step, state.max_steps
        rise = max((step + 1) / steps, 0.2 * WARM_UP) / WARM_UP
        fall = (1 - step / steps) / (1 - WARM_UP)
        self.rate = args.learning_rate * max(0.0, min(rise, fall, 1.0))
        for group in parts["optimizer"].param_groups:
            group["lr"] = self.rate

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        now = time.monotonic()
        self.took, self.tick = now - self.tick, now
        self.seconds += self.took
        if self.interrupted:
            control.should_training_stop = control.should_save = True

    def on_log(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        logs = parts["logs"]
        if "loss" not in logs:
            return
        if not math.isfinite(logs["loss"] + logs.get("grad_norm", 0)):
            raise Problem(f"training diverged at step {state.global_step}", "Lower --lr, and give a new --out.")
        entry = {"step": state.global_step, "seconds": self.seconds} | logs | {"learning_rate": self.rate}
        for count in ("tokens", "computed"):
            if count in entry:
                entry[count] *= args.gradient_accumulation_steps  # TRL logs the mean of a step's batches
                entry[count + "_per_s"] = round(entry[count] / max(self.took, 1e-6))
        if state.is_world_process_zero:
            with (self.settings.out / LOG).open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
            figures = "  ".join(f"{key} {entry[key]:.4g}" for key in SHOWN if entry.get(key) is not None)
            print(f"step {state.global_step}/{state.max_steps}  {self.seconds:.0f} s  {figures}", flush=True)


@contextmanager
def stopping_gently(progress: Progress) -> Iterator[None]:
    """The first signal ends training after its step, with a checkpoint. The second ends it at once."""

    def stop(*_: object) -> None:
        if progress.interrupted:
            raise KeyboardInterrupt
        progress.interrupted = True
        os.write(2, b"Stopping after this step. Interrupt again to stop now.\n")

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def last_checkpoint(out: Path) -> tuple[int, str | None]:
    """Its step and folder. The Trainer writes its state last, so a checkpoint without a whole one was cut short."""
    last: tuple[int, str | None] = (0, None)
    for state in out.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            last = max(last, (json.loads(state.read_bytes())["global_step"], str(state.parent)))
    return last


def train(trainer: Any, settings: Training) -> None:
    progress = Progress(settings)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.add_callback(progress)
    claim_out(settings)
    step, checkpoint = last_checkpoint(settings.out)
    progress.rewind(step)
    if step >= (settings.max_steps or math.inf):
        trainer._load_from_checkpoint(checkpoint)  # train would make one more step before it noticed
    else:
        with stopping_gently(progress):
            trainer.train(resume_from_checkpoint=checkpoint)
    if progress.interrupted:
        print(f"Carry on with --resume, or use {last_checkpoint(settings.out)[1]} as it is.")
        raise KeyboardInterrupt
    trainer.save_model()
    trainer.accelerator.wait_for_everyone()
    if is_first_process():
        print(f"Saved {settings.out}")
