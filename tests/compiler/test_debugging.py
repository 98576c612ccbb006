"""LEVADA_DEBUG."""

import os
import re

import pytest

from levada import ops
from levada.core.errors import LevadaError
from tests.support import compiled, normal


def running_sums(x):
    return ops.scan(lambda total, row: (total + row, total), x[0], ops.transpose(x, (1, 0)))[1]


@pytest.fixture
def written(tmp_path, monkeypatch):
    def run(setting):
        monkeypatch.setenv("LEVADA_DEBUG", setting)
        monkeypatch.setenv("LEVADA_DEBUG_DIR", str(tmp_path))
        compiled(running_sums, *normal((3, 3)))
        folder = tmp_path / str(os.getpid())
        return {path.relative_to(folder).as_posix(): path.read_text() for path in sorted(folder.glob("*/*"))}

    return run


def test_each_pass_writes_its_graph(written, capsys):
    files = written("graph")
    names = [re.fullmatch(r"\d+/\d+-(\w+)\.txt", name)[1] for name in files]
    assert names[:3] == ["input", "pruned", "fold_constants"] and "lower" in names and "plan" not in names
    given = next(iter(files.values()))
    assert "order=(1, 0)  # test_debugging.py:14" in given
    assert re.search(r"scan\(.*\n    graph\(.*\n.* = add\(", given)
    assert capsys.readouterr().err.count("LEVADA_DEBUG writes to") == 1


def test_a_plan_names_the_ir_of_its_kernels_even_if_they_were_cached(written):
    assert written("") == {}
    files = written("plan,ir")
    (plan,) = (text for name, text in files.items() if name.endswith("-plan.txt"))
    kernels = set(re.findall(r"kernels/\w+\.ll", plan))
    assert len(kernels) == len(files) - 1 > 1
    assert all("define " in files[name] for name in kernels)


def test_an_unknown_word_is_refused(written):
    with pytest.raises(LevadaError, match="LEVADA_DEBUG has 'graphs', but must list some of graph, plan, ir"):
        written("plan,graphs")
