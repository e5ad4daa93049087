"""Draws the curves of training runs."""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .problem import Problem
from .settings import LOG, Plot

CURVES = {
    "loss": "Loss",
    "reward": "Reward",
    "format": "Format term",
    "execution": "Execution term",
    "feasibility": "Feasibility term",
    "equal_groups": "Share of groups with equal rewards",
    "distinct": "Distinct samples in a group",
    "kl": "KL from the starting model",
}
COLUMNS = 3
Log = list[dict[str, Any]]


def run(settings: Plot) -> None:
    if settings.out.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise Problem(f"can't write a picture named {settings.out.name}", "End --out in .png, .svg or .pdf.")
    logs = {name: log for folder in settings.run for name, log in logs_in(folder).items()}
    settings.out.parent.mkdir(parents=True, exist_ok=True)
    draw(logs).savefig(settings.out, dpi=120)
    print(f"Wrote {settings.out}")


def logs_in(folder: Path) -> dict[str, Log]:
    """One log for a run of one level. For a joint run, each level's turns joined up."""
    logs = {str(folder): read(folder / LOG)}
    for level in ("actor", "planner"):
        turns = sorted(folder.glob(f"[0-9]*-{level}"), key=lambda turn: (len(turn.name), turn.name))
        logs[f"{folder} ({level})"] = [entry for turn in turns for entry in read(turn / LOG)]
    if not any(logs.values()):
        raise Problem(f"{folder} has no logged step", "Give --run the --out of sft, grpo or joint.")
    return {name: log for name, log in logs.items() if log}


def read(path: Path) -> Log:
    if not path.is_file():
        return []
    lines = path.read_bytes().split(b"\n")[:-1]  # a run in progress may be half way through the last
    try:
        return [{key: float(v) for key, v in json.loads(line).items() if v is not None} for line in lines]
    except (ValueError, TypeError, AttributeError) as error:
        raise Problem(f"{path} is damaged: {error}", "Remove the line that is not an object of numbers.") from error


def points(log: Log, key: str) -> list[tuple[int, float]]:
    if key == "loss" and "reward" in log[0]:  # GRPO's loss hovers at 0 however well it goes
        return []
    return [(step, entry[key]) for step, entry in enumerate(log, 1) if key in entry]


def smoothed(values: tuple[float, ...]) -> list[float]:
    reach = len(values) // 20
    windows = (values[max(0, i - reach) : i + reach + 1] for i in range(len(values)))
    return [sum(window) / len(window) for window in windows]


def draw(logs: dict[str, Log]) -> Figure:
    keys = [key for key in CURVES if any(points(log, key) for log in logs.values())] or ["loss"]
    columns, rows = min(len(keys), COLUMNS), -(-len(keys) // COLUMNS)
    figure = Figure(figsize=(4.5 * columns, 3.2 * rows + 0.5), layout="constrained")
    lines = {}
    for place, key in enumerate(keys, 1):
        axes = figure.add_subplot(rows, columns, place, title=CURVES[key], xlabel="step")
        axes.locator_params(axis="x", integer=True)
        for colour, (name, log) in enumerate(logs.items()):
            if found := points(log, key):
                steps, values = zip(*found, strict=True)
                axes.plot(steps, values, ".", color=f"C{colour}", alpha=0.3)
                (lines[name],) = axes.plot(steps, smoothed(values), color=f"C{colour}")
    labels = [name.replace("$", r"\$") for name in lines]  # Matplotlib reads $...$ as mathematics
    figure.legend(lines.values(), labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure
