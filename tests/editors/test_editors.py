"""Type checkers and editors see the public names, with their parameters and docstrings."""

import ast
import csv
import inspect
import keyword
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

from levada import keras, tf
from scripts.declarations import description
from tests.surface.finding import public_names, resolve

PROGRAMS = Path(__file__).with_name("programs")
USAGE = Path(__file__).parents[1] / "api/tables/usage.tsv"
IMPORTS = "import levada\nfrom levada import caffe, keras, mx, tf\n"


def test_mypy_accepts_every_public_name_and_reports_each_mistake(tmp_path, pytestconfig):
    shutil.copytree(PROGRAMS, tmp_path, dirs_exist_ok=True)
    public = public_names()
    names = [path for path in public if inspect.ismodule(public.get(path.rpartition(".")[0]))]
    names = [path for path in names if not keyword.iskeyword(path.rpartition(".")[2])]
    (tmp_path / "names.py").write_text(IMPORTS + "\n".join(names), "utf-8")
    cache = pytestconfig.cache.mkdir("mypy")
    command = [sys.executable, "-m", "mypy", "--check-untyped-defs", "--cache-dir", cache, "."]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout
    reported = {(file, int(line)) for file, line in re.findall(r"^(.+?):(\d+): error", said, re.MULTILINE)}
    statements = ast.parse((PROGRAMS / "wrong.py").read_bytes()).body[1:]
    assert len(names) > 4000
    assert reported == {("wrong.py", x.lineno) for x in statements if isinstance(x, ast.Expr)}, said


@pytest.mark.parametrize(
    ("name", "parameter", "words"),
    [
        ("keras.layers.Dense", None, "inputs @ kernel"),
        ("tf.reduce_mean", "keepdims", "The mean over"),
        ("tf.compat.v1.placeholder", "dtype", "each run is fed"),
        ("mx.nd.sum", "axis", "The sum over"),
        ("caffe.get_solver", None, "solver of the file"),
        ("levada.load", "custom_objects", "Open a model"),
    ],
)
def test_an_editor_completes_and_explains(name, parameter, words, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", tmp_path)

    environment = jedi.InterpreterEnvironment()

    def typed(text):
        return jedi.Script(IMPORTS + text, project=jedi.Project(tmp_path), environment=environment)

    assert name.rpartition(".")[2] in [x.name for x in typed(name[:-1]).complete()]
    assert words in typed(name).infer()[0].docstring()
    assert parameter is None or parameter in [x.name for x in typed(f"{name}(").get_signatures()[0].params]


def test_a_notebook_completes_names_that_are_not_loaded_yet():
    program = IMPORTS + "print(*(x in dir(y) for x, y in [('Model', keras), ('GRU', keras.layers), ('nn', tf)]))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True"] * 3
    for module in keras, keras.layers, keras.utils, tf, tf.compat.v1, tf.compat.v1.train:
        assert all(hasattr(module, name) for name in dir(module) if name[0] != "_")


def test_the_most_used_names_have_docstrings():
    with USAGE.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if int(row["programs"]) >= 20]
    paths = [re.sub("^tf", "tf.compat.v1" if x["family"] == "tf1" else "tf", x["name"]) for x in rows]
    found = {path: resolve(path.replace("mxnet", "mx", 1)) for path in paths}
    callables = {path: x for path, x in found.items() if inspect.isclass(x) or inspect.isroutine(x)}
    assert len(callables) > 100
    assert [path for path, x in callables.items() if not description(x)] == []
