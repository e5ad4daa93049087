"""What each command takes. A field is a flag; this module imports nothing slow."""

import math
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

from .problem import Problem

LEVELS = ("planner", "actor", "edge")
MODEL = "a hub name, a model's folder or an adapter's folder"

Rule = tuple[Callable[[Any], bool], str]
POSITIVE: Rule = (lambda n: 0 < n < math.inf, "above 0")
NOT_NEGATIVE: Rule = (lambda n: 0 <= n < math.inf, "0 or more")


def one_of(*choices: str) -> Rule:
    return (lambda value: value in choices, "one of " + ", ".join(choices))


def flag(text: str, default: Any = MISSING, rule: Rule | None = None) -> Any:
    return field(default=default, metadata={"help": text, "rule": rule})


def spelled(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Settings:
    def __post_init__(self) -> None:
        for f in fields(self):
            value, rule = getattr(self, f.name), f.metadata["rule"]
            if rule and value is not None and not rule[0](value):
                raise Problem(f"{spelled(f.name)} can't be {value}", f"It must be {rule[1]}.")


@dataclass(frozen=True, kw_only=True)
class Training(Settings):
    data: Path = flag("the folder that `tapir train export` wrote")
    out: Path = flag("a new folder for the result, its log and its checkpoint")
    app: tuple[str, ...] = flag("train only on this app's examples", ())
    limit: int | None = flag("train on a random sample of this many examples", None, POSITIVE)
    full: bool = flag("train every weight, not a LoRA", False)
    rank: int | None = flag("a new LoRA's rank (default: 16)", None, POSITIVE)
    alpha: int | None = flag("a new LoRA's alpha (default: twice the rank)", None, POSITIVE)
    epochs: float = flag("passes over the examples", 1.0, POSITIVE)
    max_steps: int | None = flag("optimiser steps, in place of --epochs", None, POSITIVE)
    minutes: float | None = flag("end within this time; the learning rate decays to fit it", None, POSITIVE)
    accumulate: int = flag("batches to an optimiser step", 1, POSITIVE)
    seed: int = flag("the seed of all randomness", 0, (lambda n: 0 <= n < 2**32, "from 0 to 4294967295"))
    threads: int | None = flag("CPU threads (default: one a core)", None, POSITIVE)
    save_steps: int = flag("steps between checkpoints", 20, POSITIVE)
    resume: bool = flag("carry on from the checkpoint in --out", False)


@dataclass(frozen=True, kw_only=True)
class OneLevel(Training):
    model: str = flag(MODEL + ", whose LoRA is then trained further")
    level: str = flag("planner, actor or edge", rule=one_of(*LEVELS))


@dataclass(frozen=True, kw_only=True)
class Sft(OneLevel):
    """Teach one level the recorded answers."""

    batch: int = flag("examples in a batch", 8, POSITIVE)
    lr: float | None = flag("the peak learning rate (default: 5e-4, or 5e-5 with --full)", None, POSITIVE)


@dataclass(frozen=True, kw_only=True)
class Export(Settings):
    """Write a model as GGUF with a Modelfile, and import it into Ollama."""

    model: str = flag(MODEL)
    out: Path = flag("the folder for the GGUF files and the Modelfile")
    name: str | None = flag("import it under this name into the Ollama at OLLAMA_HOST", None)
    type: str = flag("q8_0 or f16", "q8_0", one_of("q8_0", "f16"))
    parameter: tuple[str, ...] = flag("a PARAMETER of the Modelfile, such as num_thread=1", ())
    converter: Path | None = flag("llama.cpp's convert_hf_to_gguf.py, for all but SmolLM2 and SmolVLM", None)
