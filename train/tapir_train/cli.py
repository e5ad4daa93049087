"""The tapir-train command."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from dataclasses import MISSING, Field, fields
from typing import Any, get_args, get_origin

from . import settings
from .problem import Problem

# Each is carried out by `run` in the module of its name, imported late because PyTorch takes seconds to load.
COMMANDS: dict[str, type[settings.Settings]] = {
    "sft": settings.Sft,
    "grpo": settings.Grpo,
    "joint": settings.Joint,
    "merge": settings.Merge,
    "export": settings.Export,
    "plot": settings.Plot,
}


def add_flag(parser: argparse.ArgumentParser, field: Field[Any]) -> None:
    name, text = settings.spelled(field.name), field.metadata["help"]
    kind: Any = next(iter(get_args(field.type)), field.type)
    required = field.default is MISSING
    if kind is bool:
        parser.add_argument(name, action="store_true", help=text)
    elif get_origin(field.type) is tuple:
        parser.add_argument(name, action="append", type=kind, required=required, help=text + " (may be repeated)")
    else:
        if not required and field.default is not None:
            text += f" (default: {field.default})"
        parser.add_argument(name, type=kind, required=required, help=text)


def parse(argv: Sequence[str] | None) -> tuple[str, settings.Settings]:
    parser = argparse.ArgumentParser(prog="tapir-train", description="Fine-tune Tapir's planner and actor.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, kind in COMMANDS.items():
        command = commands.add_parser(
            name, help=kind.__doc__, description=kind.__doc__, argument_default=argparse.SUPPRESS, allow_abbrev=False
        )
        for field in sorted(fields(kind), key=lambda f: f.default is not MISSING):
            add_flag(command, field)
    given = vars(parser.parse_args(argv))
    name = given.pop("command")
    return name, COMMANDS[name](**{key: tuple(v) if isinstance(v, list) else v for key, v in given.items()})


def main(argv: Sequence[str] | None = None) -> int:
    try:
        name, given = parse(argv)
        importlib.import_module("." + name, __package__).run(given)
    except (Problem, OSError) as error:
        print(f"tapir-train: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tapir-train: interrupted", file=sys.stderr)
        return 130
    return 0
