"""What each command takes. A field is a flag; this module imports nothing slow."""

import math
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

from .problem import Problem

LEVELS = ("planner", "actor", "edge")
LOG = "log.jsonl"  # in a run's --out
MODEL = "a hub name, a model's folder or an adapter's folder"

Rule = tuple[Callable[[Any], bool], str]
POSITIVE: Rule = (lambda n: 0 < n < math.inf, "above 0")
NOT_NEGATIVE: Rule = (lambda n: 0 <= n < math.inf, "0 or more")


def one_of(*choices: str) -> Rule:
    return (lambda value: value in choices, "one of " + ", ".join(choices))


def flag(text: str, default: Any = MISSING, rule: Rule | None = None) -> Any:
    return field(default=default, metadata={"help": text, "rule": rule})


def inherit(settings: Any, kind: type) -> dict[str, Any]:
    """The values that settings have for the fields of their base class, kind."""
    return {f.name: getattr(settings, f.name) for f in fields(kind)}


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
    layers: int | None = flag("put a new LoRA on only the last layers, this many, which is faster", None, POSITIVE)
    epochs: float = flag("passes over the examples", 1.0, POSITIVE)
    max_steps: int | None = flag("optimiser steps, in place of --epochs", None, POSITIVE)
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
class Rewarding(Training):
    batch: int = flag("prompts in a batch, each with a group of samples", 2, POSITIVE)
    group: int = flag("samples of each prompt", 8, (lambda n: n >= 2, "2 or more, for samples to be compared"))
    lr: float | None = flag("the peak learning rate (default: 5e-5, or 2e-6 with --full)", None, POSITIVE)
    temperature: float = flag("the temperature of sampling", 1.0, POSITIVE)
    kl: float = flag("the weight of the KL distance from the starting model", 0.0, NOT_NEGATIVE)
    max_tokens: int | None = flag("cut a sample off here (default: 1.5 times the longest answer)", None, POSITIVE)
    weights: str | None = flag("the reward's weights, as format=W,execution=W,feasibility=W", None)
    judge: str | None = flag("Tapir's name for a model that judges feasibility (default: the screen's tree)", None)
    always_ask_actor: bool = flag("ask the frozen actor even when Tapir's rules can ground a subgoal", False)
    distance: float | None = flag("the share of the screen by which a tap may miss the recorded one", None)
    tapir: str = flag("the tapir program, which scores the samples", "tapir")


@dataclass(frozen=True, kw_only=True)
class Grpo(OneLevel, Rewarding):
    """Improve one level by the rewards of `tapir train reward`."""

    actor: str | None = flag("Tapir's name for the frozen actor, such as ollama:my-actor", None)


@dataclass(frozen=True, kw_only=True)
class Converting(Settings):
    type: str = flag("q8_0 or f16", "q8_0", one_of("q8_0", "f16"))
    parameter: tuple[str, ...] = flag("a PARAMETER of the Modelfile, such as num_thread=1", ())
    one_tile: bool = flag("show SmolVLM an image as one tile: far faster, but coarser than in training", False)
    converter: Path | None = flag("llama.cpp's convert_hf_to_gguf.py, for all but SmolLM2 and SmolVLM", None)


@dataclass(frozen=True, kw_only=True)
class Export(Converting):
    """Write a model as GGUF with a Modelfile, and import it into Ollama."""

    model: str = flag(MODEL)
    out: Path = flag("the folder for the GGUF files and the Modelfile")
    name: str | None = flag("import it under this name into the Ollama at OLLAMA_HOST", None)


@dataclass(frozen=True, kw_only=True)
class Joint(Converting, Rewarding):
    """Alternate GRPO of the actor and of the planner. Steps and epochs are those of one turn."""

    planner: str = flag("the planner to start from: " + MODEL)
    actor: str = flag("the actor to start from")
    rounds: int = flag("how many turns each level gets", 2, POSITIVE)
    name: str = flag("Ollama gets the levels as NAME-planner and NAME-actor", "tapir")
    serve: str | None = flag("in place of Ollama, run `SERVE LEVEL FOLDER`, which prints Tapir's name for it", None)


@dataclass(frozen=True, kw_only=True)
class Merge(Settings):
    """Make one LoRA of several."""

    lora: tuple[str, ...] = flag("a LoRA's folder, or FOLDER=WEIGHT; the default weight is 1/count, or 1 for regmean")
    out: Path = flag("a new folder for the merged LoRA")
    method: str = flag("sum, linear, ties, dare or regmean", "sum", one_of("sum", "linear", "ties", "dare", "regmean"))
    density: float = flag("the share of weights that ties and dare keep", 0.5, (lambda n: 0 < n <= 1, "in (0, 1]"))


@dataclass(frozen=True, kw_only=True)
class Plot(Settings):
    """Draw the curves of training runs."""

    run: tuple[Path, ...] = flag("the --out of sft, grpo or joint")
    out: Path = flag("the picture to write: .png, .svg or .pdf")
