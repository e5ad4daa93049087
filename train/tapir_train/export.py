"""Writes a model as GGUF with a Modelfile, and imports it into Ollama."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import convert, models, template
from .problem import Problem
from .settings import Export

MODELFILE = "Modelfile"
NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*){0,2}(:\w[\w.-]*)?", re.ASCII)
PARAMETER = re.compile(r'([a-z_]+)[= ]([^"\r\n]+)')


def run(settings: Export) -> None:
    check(settings)
    # A LoRA's small changes need 32 bits to be added. A whole model would only take twice the memory.
    model, processor = models.load(settings.model, "float32" if models.is_adapter(settings.model) else "auto")
    check_model(settings, model, processor)
    model = models.merged(model)
    chat = template.for_ollama(processor)
    settings.out.mkdir(parents=True, exist_ok=True)
    # An export that fails half way leaves the one before it whole.
    with tempfile.TemporaryDirectory(dir=settings.out) as temporary:
        stage = Path(temporary)
        if settings.converter:
            convert_with_llama_cpp(model, processor, stage, settings)
        else:
            convert.write(model, processor, stage, settings.type, settings.one_tile)
        files = [name for name in (convert.TEXT, convert.VISION) if (stage / name).exists()]
        lines = [f"FROM ./{name}" for name in files] + [f'TEMPLATE """{chat}"""'] + parameters(settings)
        (stage / MODELFILE).write_text("\n".join(lines) + "\n", encoding="utf-8")
        for name in [*files, MODELFILE]:
            (stage / name).replace(settings.out / name)
    print(f"Wrote {settings.out / MODELFILE}")
    if settings.name:
        ollama("create", settings.name, "-f", str(settings.out / MODELFILE))
        print(f"Imported it as ollama:{settings.name}")


def check(settings: Export) -> None:
    """Finds what would fail, before the slow part."""
    parameters(settings)
    if settings.converter and not settings.converter.is_file():
        raise Problem(f"there is no file {settings.converter}", "Give --converter llama.cpp's convert_hf_to_gguf.py.")
    if settings.name is not None:
        if not NAME.fullmatch(settings.name):
            raise Problem(f"Ollama can't name a model {settings.name!r}", "Use letters, digits, '-', '_' and '.'.")
        ollama("list")


def check_model(settings: Export, model: Any, processor: Any) -> None:
    if not settings.converter and not convert.handles(model.config, getattr(processor, "tokenizer", processor)):
        raise Problem(
            f"the built-in converter writes only SmolLM2 and SmolVLM, and {settings.model} is neither",
            "Clone github.com/ggml-org/llama.cpp, and add --converter llama.cpp/convert_hf_to_gguf.py.",
        )


def parameters(settings: Export) -> list[str]:
    lines = []
    for given in settings.parameter:
        match = PARAMETER.fullmatch(given)
        if not match:
            raise Problem(f"--parameter can't be {given!r}", "Write NAME=VALUE, such as num_thread=1, without quotes.")
        lines.append(f'PARAMETER {match[1]} "{match[2]}"')
    return lines


def convert_with_llama_cpp(model: Any, processor: Any, stage: Path, settings: Export) -> None:
    whole = stage / "model"
    model.save_pretrained(whole)
    processor.save_pretrained(whole)
    passes: dict[str, list[str]] = {convert.TEXT: []}
    if models.sees(model.config):
        passes[convert.VISION] = ["--mmproj"]
    for name, flags in passes.items():
        command = [str(settings.converter), str(whole), "--outfile", str(stage / name), "--outtype", settings.type]
        call([sys.executable, *command, *flags], "Update llama.cpp, and install what its converter imports.")
        prefixed = stage / f"mmproj-{name}"  # some versions add this to the name that they are given
        if prefixed.exists():
            prefixed.replace(stage / name)
        if not (stage / name).exists():
            raise Problem(f"{settings.converter} wrote no GGUF file", "Give --converter convert_hf_to_gguf.py.")


def ollama(*arguments: str) -> None:
    program = shutil.which("ollama")
    if not program:
        raise Problem("the ollama program is not on PATH", "Install it from ollama.com.")
    call([program, *arguments], "Check that `ollama serve` is running at OLLAMA_HOST, and any --parameter.")


def call(command: list[str], remedy: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        last = (done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"])[-1]
        said = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", last)  # Ollama draws its progress even into a pipe
        raise Problem(f"`{Path(command[0]).name} {command[1]}` failed: {said}", remedy)
