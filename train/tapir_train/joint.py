"""Alternates GRPO of the two levels, each frozen while the other trains."""

import gc
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

from accelerate.utils import broadcast_object_list

from . import examples, export, grpo, models, training
from .problem import Problem
from .settings import Converting, Export, Grpo, Joint, Rewarding, inherit

# The planner's reward depends on the actor, so the actor goes first, and the planner ends fitted to the final one.
ORDER = ("actor", "planner")
FINISHED = "finished"


def run(settings: Joint) -> None:
    latest = {"actor": settings.actor, "planner": settings.planner}
    check(settings, latest)
    training.claim_out(settings)
    served: dict[str, str] = {}
    for number in range(1, settings.rounds + 1):
        for level in ORDER:
            this = turn(settings, number, level, latest[level])
            if not (this.out / FINISHED).exists():
                print(f"Round {number} of {settings.rounds}: the {level}", flush=True)
                if level == "planner":
                    served["actor"] = serve(settings, "actor", latest["actor"])
                    this = replace(this, actor=served["actor"])
                grpo.run(this)
                (this.out / FINISHED).touch()
                gc.collect()  # a trainer's cycles hold its model
            latest[level] = str(this.out.resolve())
    for level in ORDER:
        print(f"The {level} is {latest[level]}, served as {served.get(level) or serve(settings, level, latest[level])}")


def check(settings: Joint, starts: dict[str, str]) -> None:
    """Finds now what would otherwise fail hours in, with nobody watching."""
    training.check_out(settings)
    for level, model in starts.items():
        examples.load(turn(settings, 1, level, model))
        if not settings.serve:
            export.check(exporting(settings, level, model))
    for level, model in starts.items():
        loaded = models.load(model)
        if not settings.serve:
            export.check_model(exporting(settings, level, model), *loaded)


def turn(settings: Joint, number: int, level: str, model: str) -> Grpo:
    changes: dict[str, Any] = {
        "out": settings.out / f"{number}-{level}",
        "resume": True,
        "seed": (settings.seed + number - 1) % 2**32,  # or every round would draw the same examples
    }
    if level == "actor":  # whose reward asks no model
        changes |= {"always_ask_actor": False, "judge": None}
    if number > 1 or models.is_adapter(model):
        changes |= {"rank": None, "alpha": None, "layers": None}
    return Grpo(**inherit(settings, Rewarding) | changes, level=level, model=model)


def exporting(settings: Joint, level: str, model: str) -> Export:
    name, colon, tag = settings.name.partition(":")
    out = settings.out / f"{level}-gguf"
    return Export(**inherit(settings, Converting), model=model, out=out, name=f"{name}-{level}{colon}{tag}")


def serve(settings: Joint, level: str, folder: str) -> str:
    """Hands a level to the model server, and returns Tapir's name for it."""
    name = ""
    if training.is_first_process() and settings.serve:
        name = run_hook(settings.serve, level, Path(folder))
    elif training.is_first_process():
        job = exporting(settings, level, folder)
        export.run(job)
        name = f"ollama:{job.name}"
    return broadcast_object_list([name])[0]


def run_hook(program: str, level: str, folder: Path) -> str:
    done = subprocess.run([program, level, str(folder)], stdout=subprocess.PIPE, encoding="utf-8", check=False)
    lines = done.stdout.strip().splitlines()
    if done.returncode or not lines:
        raise Problem(
            f"{program} " + (f"failed with status {done.returncode}" if done.returncode else "printed nothing"),
            "It must serve the folder, and print Tapir's name for that model last. Mend it, then add --resume.",
        )
    return lines[-1]
