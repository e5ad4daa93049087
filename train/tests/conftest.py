import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
import tiny
import torch
from PIL import Image

torch.set_num_threads(1)  # threads spin while they wait for each other, which on a busy machine is very slow


def program(name: str, path: str | None) -> str:
    if not path:
        (pytest.fail if os.environ.get("TAPIR_TEST_ALL") else pytest.skip)(f"{name} is missing")
    return str(path)


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="session")
def data(folder: Path) -> Path:
    examples = [tiny.example(i, app) for i in range(4) for app in tiny.ANSWERS]
    return tiny.write_examples(folder / "data", examples)


@pytest.fixture(scope="session")
def model(folder: Path, data: Path) -> Path:
    return tiny.save_text_model(folder / "model", tiny.texts(data))


@pytest.fixture(scope="session")
def loras(folder: Path, data: Path, model: Path) -> dict[str, Path]:
    """One for each app, of different ranks and scales."""
    for app, rank, alpha in (("mail", 8, 32), ("clock", 16, 16)):
        shape = {"app": app.title(), "rank": rank, "alpha": alpha, "lr": 0.02, "max_steps": 40}
        assert tiny.tapir_train("sft", data=data, level="edge", model=model, out=folder / app, **shape) == 0
    return {app: folder / app for app in tiny.ANSWERS}


@pytest.fixture(scope="session")
def pictures(folder: Path) -> Path:
    """Examples that differ only in their image, and one with none."""
    examples = [tiny.example(0, app, images=[f"{app}.png"], prompt=tiny.WHAT) for app in tiny.ANSWERS]
    data = tiny.write_examples(folder / "pictures", [*examples, tiny.example(1, "mail", images=[])])
    for app, colour in zip(tiny.ANSWERS, ("red", "blue"), strict=True):
        Image.new("RGB", (40, 80), colour).save(data / f"{app}.png")
    return data


@pytest.fixture(scope="session")
def vision_model(folder: Path, data: Path) -> Path:
    return tiny.save_vision_model(folder / "vision-model", tiny.texts(data))


@pytest.fixture(scope="session")
def tapir(folder: Path) -> Iterator[str]:
    """The real program, with one run on the virtual phone in its journal."""
    path = program("tapir", shutil.which(os.environ.get("TAPIR_TEST_BINARY", "tapir")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAPIR_HOME", str(folder / "tapir-home"))
        subprocess.run([path, "run", "-d", "demo", "-m", "builtin", "--screenshots", "turn on dark theme"], check=True)
        yield path


@pytest.fixture(scope="session")
def ollama(folder: Path) -> Iterator[str]:
    """A real Ollama of the tests' own, at OLLAMA_HOST."""
    path, log = program("ollama", shutil.which("ollama")), folder / "ollama.log"
    home = {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "ollama-models"), "OLLAMA_NO_CLOUD": "1"}
    for _ in range(10):  # another program may take the port before the server does
        with socket.create_server(("127.0.0.1", 0)) as free:
            host = f"127.0.0.1:{free.getsockname()[1]}"
        with log.open("wb") as file, pytest.MonkeyPatch.context() as patch:
            patch.setenv("OLLAMA_HOST", host)
            server = subprocess.Popen([path, "serve"], env=os.environ | home, stdout=file, stderr=file)
            try:
                if listens(server, log):
                    yield host
                    return
            finally:
                server.terminate()
                server.wait()
    pytest.fail("Ollama didn't start:\n" + log.read_text())


def listens(server: subprocess.Popen[bytes], log: Path) -> bool:
    """Goes by the server's own word, since whatever answers on the port may be another program."""
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        if b"Listening on" in log.read_bytes():
            return True
        time.sleep(0.05)
    return False
