"""Reads the examples that `tapir train export` wrote."""

import codecs
import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from .problem import Problem
from .settings import OneLevel

Example = dict[str, Any]

MAX_LINE = 16 << 20
EXPORT_AGAIN = "Write the folder again with `tapir train export`."


def load(settings: OneLevel) -> list[Example]:
    """The level's training examples. Held-out ones never leave this function."""
    path = settings.data / f"{settings.level}.jsonl"
    if not path.is_file():
        raise Problem(f"there is no {path}", "Give --data the folder that `tapir train export` wrote.")
    examples = [e for e in read(path) if e["split"] == "train"]
    if not examples:
        raise Problem(f'{path} has no example whose split is "train"', "Export more tasks, or hold fewer out.")
    # Sources differ in case: a demo task's app is "clock", and its whole plan's "Clock".
    apps = {e.get("app", "").lower() for e in examples}
    wanted = [app.lower() for app in settings.app]
    for app in wanted:
        if app not in apps:
            known = ", ".join(repr(a) for a in sorted(apps))
            raise Problem(f"{path} has no training example of the app {app!r}", f"Its apps are {known}.")
    if wanted:
        examples = [e for e in examples if e.get("app", "").lower() in wanted]
    if settings.limit and settings.limit < len(examples):
        examples = random.Random(settings.seed).sample(examples, settings.limit)
    kept = [{key: e[key] for key in ("id", "prompt", "completion")} for e in examples]
    if any(e.get("choices") for e in examples):
        for row, example in zip(kept, examples, strict=True):
            row["choices"] = example.get("choices") or []
    if any(e.get("images") for e in examples):
        for row, example in zip(kept, examples, strict=True):
            row["images"] = [image(settings.data, name) for name in example.get("images") or []]
    return kept


def read(path: Path) -> Iterator[Example]:
    with path.open("rb") as start:
        utf16 = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if utf16 else "utf-8-sig", errors="surrogateescape") as file:
        for number in itertools.count(1):
            try:
                line = file.readline(MAX_LINE + 1)
                if not line:
                    return
                if len(line) > MAX_LINE:
                    raise Problem(f"{path}:{number} is longer than {MAX_LINE} characters", EXPORT_AGAIN)
                if not line.strip():
                    continue
                example = json.loads(line)
                json.dumps(example, ensure_ascii=False).encode()  # fails on stray bytes and lone surrogates
            except (ValueError, RecursionError) as error:
                raise Problem(f"{path}:{number} is not JSON in Unicode: {error}", EXPORT_AGAIN) from error
            if fault := fault_of(example):
                raise Problem(f"{path}:{number} {fault}", EXPORT_AGAIN)
            yield example


def fault_of(example: Any) -> str | None:
    if not isinstance(example, dict):
        return "is not an object"
    for key, value in (("id", example.get("id")), ("split", example.get("split")), ("app", example.get("app", ""))):
        if not isinstance(value, str):
            return f'needs a string as "{key}"'
    for key in ("prompt", "completion"):
        messages = example.get(key)
        if not (isinstance(messages, list) and messages and all(map(is_message, messages))):
            return f'needs a list of messages, each with a role and content, as "{key}"'
    if [message["role"] for message in example["completion"]] != ["assistant"]:
        return 'needs one message, the assistant\'s, as "completion"'
    for key, what in (("images", "paths"), ("choices", "replies")):
        texts = example.get(key) or []
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            return f'needs a list of {what} as "{key}"'
    return None


def is_message(message: Any) -> bool:
    return (
        isinstance(message, dict)
        and message.get("role") in ("system", "user", "assistant")
        and isinstance(message.get("content"), str)
    )


def image(folder: Path, name: str) -> str:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise Problem(f"the image {name!r} is not a file inside {folder}", EXPORT_AGAIN)
    try:
        Image.open(path).close()
    except (OSError, Image.DecompressionBombError) as error:
        raise Problem(f"{path} is not a picture that can be read: {error}", EXPORT_AGAIN) from error
    return str(path)
