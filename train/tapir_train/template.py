"""Turns a tokenizer's chat template, which is Jinja, into Ollama's, which is Go's.

The Jinja is not translated. It is run on marked messages, and the text around the marks is read off.
"""

import json
import os
from typing import Any

from jinja2 import TemplateError

from .problem import Problem

MARK = "TAPIRMARK"
REMEDY = "Use a model whose chat template takes system, user and assistant messages."


def for_ollama(processor: Any) -> str:
    before_system, _, before_reply = around(processor, "system", "user")
    _, before_answer, _, _ = around(processor, "user", "assistant", "user")
    branches = (
        ('if eq .Role "system"', literal(before_system)),
        ('else if eq .Role "assistant"', literal(before_answer)),
        ('else if eq $last "system"', before_user(processor, "system")),
        ('else if eq $last "assistant"', before_user(processor, "user", "assistant")),
        ("else", before_user(processor)),  # which may hold a default system message
    )
    return (
        '{{ $last := "" }}{{ range .Messages }}'
        + "".join("{{ " + condition + " }}" + text for condition, text in branches)
        + "{{ end }}{{ .Content }}{{ $last = .Role }}{{ end }}"
        + ('{{ if ne $last "assistant" }}' + literal(before_reply) + "{{ end }}")
    )


def before_user(processor: Any, *earlier: str) -> str:
    """What comes between the text of the earlier messages and the user's."""
    plain = around(processor, *earlier, "user")[-2]
    if not hasattr(processor, "image_processor"):
        return literal(plain)
    # Ollama puts the image's own tokens at the start of the content.
    shared = os.path.commonprefix([plain, around(processor, *earlier, "user", image=True)[-2]])
    return literal(shared) + "{{ if not .Images }}" + literal(plain.removeprefix(shared)) + "{{ end }}"


def around(processor: Any, *roles: str, image: bool = False) -> list[str]:
    """The text before, between and after messages from roles. With image, the last of them starts with one."""
    text: Any = [{"type": "text", "text": MARK}] if hasattr(processor, "image_processor") else MARK
    messages: list[dict[str, Any]] = [{"role": role, "content": text} for role in roles]
    if image:
        messages[-1]["content"] = [{"type": "image"}, *text]
    try:
        parts = processor.apply_chat_template(messages, tokenize=False, add_generation_prompt=True).split(MARK)
    except TemplateError as error:
        raise Problem(f"the model's chat template fails: {error}", REMEDY) from error
    if len(parts) != len(roles) + 1:
        raise Problem("the model's chat template drops or repeats messages", REMEDY)
    return parts


def literal(text: str) -> str:
    """A Go string, so that no brace or quote in it means anything to Go or to a Modelfile."""
    escaped = (r"\x22" if c == '"' else json.dumps(c, ensure_ascii=False)[1:-1] for c in text)
    return '{{ "' + "".join(escaped) + '" }}'
