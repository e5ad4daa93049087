"""Turns a tokenizer's chat template, which is Jinja, into Ollama's, which is Go's.

The Jinja is not translated. It is run on marked messages, and the text around the marks is read off.
"""

import json
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from .problem import Problem

MARK = "TAPIRMARK"


@dataclass(frozen=True)
class Template:
    """The text around the messages. Each but the first follows a message, and ends it."""

    before_system: str
    after_system: str  # up to the user's text
    before_user: str  # when there is no system message; it may hold a default one
    after_user: str  # up to the answer
    before_answer: str  # as after_user, for an answer already given
    after_answer: str  # up to the user's next text

    def go(self) -> str:
        text = {name: literal(value) for name, value in vars(self).items()}
        return (
            '{{ $last := "" }}{{ range .Messages }}'
            f'{{{{ if eq .Role "system" }}}}{text["before_system"]}'
            f'{{{{ else if eq .Role "assistant" }}}}{text["before_answer"]}'
            f'{{{{ else if eq $last "system" }}}}{text["after_system"]}'
            f'{{{{ else if eq $last "assistant" }}}}{text["after_answer"]}'
            f"{{{{ else }}}}{text['before_user']}{{{{ end }}}}"
            "{{ .Content }}{{ $last = .Role }}{{ end }}"
            f'{{{{ if ne $last "assistant" }}}}{text["after_user"]}{{{{ end }}}}'
        )


def literal(text: str) -> str:
    """A Go string, so that no brace, quote or space at either end means anything to Go or to a Modelfile."""
    return "{{ " + json.dumps(text, ensure_ascii=False).replace('\\"', "\\x22") + " }}"


def derive(processor: Any) -> Template:
    def around(*roles: str) -> list[str]:
        content = [{"type": "text", "text": MARK}] if hasattr(processor, "tokenizer") else MARK
        messages = [{"role": role, "content": content} for role in roles]
        try:
            parts = processor.apply_chat_template(messages, tokenize=False, add_generation_prompt=True).split(MARK)
        except TemplateError as error:
            raise Problem(f"the model's chat template fails: {error}", "Use a model with system messages.") from error
        if len(parts) != len(roles) + 1:
            raise Problem("the model's chat template drops or repeats messages", "Use a model with a plain one.")
        return parts

    before_system, after_system, after_user = around("system", "user")
    before_user, before_answer, after_answer, _ = around("user", "assistant", "user")
    return Template(before_system, after_system, before_user, after_user, before_answer, after_answer)
