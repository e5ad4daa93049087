"""Asks `tapir train reward` to score samples. Parsing and matching live there, and only there."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from .problem import Problem
from .settings import Grpo, spelled

TERMS = ("format", "execution", "feasibility")
MAX_REPLY = 1 << 20
MAX_FAILING_BATCHES = 3
CHECK_SERVER = "Check that the models of --actor and --judge are being served, and that --data is unchanged."


class Scorer:
    """The running `tapir train reward`."""

    def __init__(self, settings: Grpo) -> None:
        command = [settings.tapir, "train", "reward", f"--data={settings.data}"]
        for name in ("actor", "judge", "weights", "distance"):
            if (value := getattr(settings, name)) is not None:
                command.append(f"{spelled(name)}={value}")
        if settings.always_ask_actor:
            command.append("--always-ask-actor")
        try:
            # In a session of its own it outlives a Ctrl-C, after which the step still has to be finished.
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise Problem(f"can't run {settings.tapir}: {error.strerror}", "Install Tapir, or give --tapir.") from error
        self.group = settings.group
        self.failing = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()  # it holds nothing to save, and may be waiting on a model
        with suppress(OSError):
            self.process.__exit__(None, None, None)

    def ask(self, example: str, text: str) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):  # if it has ended, the read below says so
            self.process.stdin.write(json.dumps({"id": example, "completion": text}).encode() + b"\n")
            self.process.stdin.flush()
        line = self.process.stdout.readline(MAX_REPLY)
        if not line:
            raise Problem("`tapir train reward` has stopped", "Its own message, above, says why.")
        with suppress(ValueError):
            reply = json.loads(line)
            if isinstance(reply, dict) and reply.get("id") == example and ("reward" in reply or "error" in reply):
                return reply
        raise Problem(f"`tapir train reward` answered {line[:80]!r}", "Give --tapir a Tapir as new as this package.")

    def try_out(self, example: dict[str, Any]) -> None:
        """Scores a recorded answer, to find a missing server or model before any training."""
        if error := self.ask(example["id"], example["completion"][0]["content"]).get("error"):
            raise Problem(f"can't score the example {example['id']!r}: {error}", CHECK_SERVER)

    def rewards(
        self, id: list[str], completions: list[Any], log_metric: Callable[[str, float], None], **_: Any
    ) -> list[float | None]:
        """TRL's reward function. A sample that can't be scored gets None, which leaves it out of its group."""
        samples = [(example, messages[0]["content"]) for example, messages in zip(id, completions, strict=True)]
        scored = {sample: self.ask(*sample) for sample in dict.fromkeys(samples)}
        replies = [scored[sample] for sample in samples]
        self.note_errors([reply["error"] for reply in replies if "error" in reply])
        rewards = [reply.get("reward") for reply in replies]
        for reply in replies:
            log_metric("unscored", "error" in reply)
            for term in TERMS:
                if reply.get(term) is not None:
                    log_metric(term, reply[term])
        for start in range(0, len(samples), self.group):
            group = slice(start, start + self.group)
            log_metric("equal_groups", len(set(rewards[group]) - {None}) <= 1)
            log_metric("distinct", len(set(samples[group])))
        return rewards

    def note_errors(self, errors: list[str]) -> None:
        self.failing = self.failing + 1 if errors else 0
        if self.failing >= MAX_FAILING_BATCHES:
            raise Problem(
                f"scoring failed in {self.failing} batches running: {errors[0]}", CHECK_SERVER + " Then add --resume."
            )
        if errors:
            print(f"tapir-train: left {len(errors)} samples unscored: {errors[0]}", file=sys.stderr)
