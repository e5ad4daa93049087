"""Makes one LoRA of several."""

import math
import tempfile
from pathlib import Path

import transformers

from . import models, regmean
from .problem import Problem, gist
from .settings import Merge

MERGED = "merged"
# PEFT's names. Only "cat" is the sum of the LoRAs' changes: the others merge their two factors apart.
METHODS = {"sum": "cat", "linear": "linear", "ties": "ties", "dare": "dare_ties", "regmean": "cat"}


def run(settings: Merge) -> None:
    if len(settings.lora) < 2:
        raise Problem("there is only one LoRA to merge", "Give --lora once for each.")
    fitted = settings.method == "regmean"
    share = 1 if fitted else 1 / len(settings.lora)
    folders, weights = zip(*(weighed(given, share) for given in settings.lora), strict=True)
    bases = {models.base_of(folder) for folder in folders}
    if len(bases) > 1:
        raise Problem(f"the LoRAs are of different models: {', '.join(sorted(bases))}", "Train them from one --model.")
    if settings.out.exists() and any(settings.out.iterdir()):
        raise Problem(f"{settings.out} is not empty", "Give --out a new folder.")
    transformers.set_seed(0)  # DARE drops weights at random
    model, tokenizer = models.load(folders[0])
    names = ["default"] + [f"added{i}" for i in range(1, len(folders))]
    try:
        for folder, name in zip(folders[1:], names[1:], strict=True):
            model.load_adapter(folder, name)
        ranks = [model.peft_config[name].r for name in names]
        if METHODS[settings.method] != "cat" and len(set(ranks)) > 1:
            raise Problem(f"{settings.method} needs LoRAs of one rank, not {ranks}", "Give --method sum or regmean.")
        model.add_weighted_adapter(
            names, list(weights), MERGED, combination_type=METHODS[settings.method], density=settings.density
        )
    except models.UNREADABLE as error:
        raise Problem(f"can't merge the LoRAs: {gist(error)}", "Merge LoRAs that tapir-train made.") from error
    if fitted:
        regmean.fit(model, MERGED, ranks, [regmean.rows_of(folder, tokenizer) for folder in folders])
    settings.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.out) as stage:
        model.save_pretrained(stage, selected_adapters=[MERGED])
        for file in (Path(stage) / MERGED).iterdir():
            file.replace(settings.out / file.name)
    print(f"Saved {settings.out}, of rank {model.peft_config[MERGED].r}")


def weighed(given: str, weight: float) -> tuple[str, float]:
    folder = given
    if "=" in given and not models.is_adapter(given):
        folder, _, number = given.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not math.isfinite(weight):
            raise Problem(f"the weight of {folder} can't be {number!r}", "Write a number, as in --lora mail=0.5.")
    if not models.is_adapter(folder):
        raise Problem(f"{folder} holds no LoRA", "Give --lora the --out of an sft or grpo run without --full.")
    return folder, weight
