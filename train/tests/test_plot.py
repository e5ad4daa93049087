from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tiny import tapir_train

from tapir_train import plot


def test_each_run_has_its_curves(loras: dict[str, Path], tmp_path: Path) -> None:
    (tmp_path / "log.jsonl").write_text('{"loss": 0, "reward": 0.25, "kl": null}\n{"loss": 0, "reward": 1}\n{"lo')
    figure = plot.draw(plot.logs_in(loras["mail"]) | plot.logs_in(tmp_path))
    drawn = {axes.get_title(): [np.size(line.get_xdata()) for line in axes.lines] for axes in figure.axes}
    assert drawn == {"Loss": [40, 40], "Reward": [2, 2]}
    assert tapir_train("plot", run=[*loras.values(), tmp_path], out=tmp_path / "curves.png") == 0
    assert Image.open(tmp_path / "curves.png").format == "PNG"


def test_a_folder_with_no_run_is_named(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert tapir_train("plot", run=tmp_path, out=tmp_path / "curves.png") == 1
    assert f"{tmp_path} has no logged step" in capsys.readouterr().err
