"""A missing extra's error gives the command that adds it. scripts/check_install.py runs that command."""

import importlib.util
import re
import shutil
import sys
import tomllib
import typing
from pathlib import Path

import pytest

from levada.backends.cuda import card
from levada.core.errors import LevadaError
from levada.core.extras import Extra, how_to_add
from levada.deploy.library import linking
from levada.distribute import launching
from levada.formats.caffe import database

ROOT = Path(__file__).parents[2]


def imported_again(name):
    exec(Path(importlib.util.find_spec(name).origin).read_bytes(), {})


def surveyed():
    raise LevadaError(card.survey.__wrapped__().remedy)


@pytest.mark.parametrize(
    ("extra", "package", "use"),
    [
        ("cuda", "cupy", surveyed),
        ("export", "ziglang", linking.require_linker),
        ("lmdb", "lmdb", lambda: database.write("unwritten", [])),
        ("mpi", "mpi4py", lambda: launching.launch([(2, ["levada"])])),
        ("onnx", "onnx", lambda: imported_again("levada.deploy.onnx.package")),
        ("serve", "aiohttp", lambda: imported_again("levada.deploy.serving")),
    ],
)
def test_the_error_ends_in_the_command(extra, package, use, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr(shutil, "which", lambda *args, **kwargs: None)
    with pytest.raises((LevadaError, ModuleNotFoundError), match=f"(?m){re.escape(how_to_add(extra))}$"):
        use()


def test_the_command_names_this_python_and_an_extra_that_exists(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my files/python")
    assert how_to_add("onnx").endswith(': "/my files/python" -m pip install "levada[onnx]"')
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert set(typing.get_args(Extra)) == declared.keys() - {"dev", "docs"}
