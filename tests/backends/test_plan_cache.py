"""A cached plan gives the bits of a fresh one, and is never taken for another graph's."""

import subprocess
import sys

import numpy as np
import pytest

from levada import ops
from levada.backends.cpu import plan_cache
from levada.compiler import debugging, pipeline
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.errors import InvalidArgumentError
from levada.core.fingerprints import UnnameableError, digest
from levada.core.rewriting import rewrite, trace
from levada.core.variable import Variable
from levada.ops.host import host_call
from levada.runtime import Function
from levada.runtime.profiling import profile
from tests.support import VECTORS, Watched, assert_close, compiled, normal, reference

X, W, V = normal((6, 300), (300, 300), (300, 300))


class Caching(Watched):
    caches_plans = True

    @property
    def hits(self):
        return [executable.assembly.debug_info is None for executable in self.executables]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, verified_passes):
    assert Watched().backend  # The driver is compiled once, outside this folder.
    monkeypatch.setattr(debugging, "observers", [])
    monkeypatch.setenv("LEVADA_CACHE_DIR", str(tmp_path))
    return tmp_path


def is_hit(function, *inputs, **settings):
    """Whether a new device finds the plan. The results are checked either way."""
    device = Caching(**settings)
    assert_close(compiled(function, *inputs, device=device), reference(function, *inputs))
    (hit,) = device.hits
    return hit


def test_a_training_step_is_linked_with_other_variables():
    def trained():
        weights, count, device = Variable(W), Variable(np.int32(0)), Caching()

        def step(x):
            count.assign(count + 1)
            y = ops.while_loop(lambda y: ops.reduce_max(y) > 1, lambda y: y / 2, x @ weights)
            weights.assign(weights - ops.matmul(x, y, transpose_a=True) * 0.1)
            return y

        (y,) = compiled(step, X, device=device)
        return device.hits, y.tobytes(), weights.numpy().tobytes(), int(count)

    first, second = trained(), trained()
    assert (first[0], second[0]) == ([False], [True])
    assert first[1:] == second[1:] and second[-1] == 1


def test_packed_weights_follow_the_variables_of_the_second_graph():
    first, second, device = Variable(W), Variable(V), Caching()
    assert not is_hit(lambda x: ops.matmul(x, first, transpose_b=True), X)
    function = Function(lambda x: ops.matmul(x, second, transpose_b=True))
    for values in V, V * 2:
        second.assign(values)
        with using(device=device):
            assert_close([function(convert(X)).numpy()], [X @ values.T])
    assert device.hits == [True] and device.executables[0].preparation


def test_other_data_in_a_large_constant_shares_the_plan():
    assert [is_hit(lambda x, w=w: x @ convert(w), X) for w in (W, V)] == [False, True]


def with_variables(first, second):
    variables = Variable(W), Variable(V)
    return lambda x: x @ variables[first] - (x + 1) @ variables[second]


def with_constants(first, second):
    constants = convert(W), convert(V)
    return lambda x: x @ constants[first] - (x + 1) @ constants[second]


def branching(step):
    return lambda x: ops.cond(ops.reduce_max(x) > 0, lambda: step(x), lambda: x)


def looking_up(table):
    return branching(lambda x: ops.cast(ops.gather(convert(table), ops.cast(x > 0, "int32")), "float32"))


UNLIKE = {
    "scalar": (lambda x: x * 2, lambda x: x * 3),
    "sign of zero": (lambda x: 1 / (x * 0.0), lambda x: 1 / (x * -0.0)),
    "op": (ops.sin, ops.cos),
    "attribute": (lambda x: x[1:4], lambda x: x[2:5]),
    "order of operands": (lambda x: x - ops.exp(x), lambda x: ops.exp(x) - x),
    "folded constant": (lambda x: x + ops.reduce_max(convert(W)), lambda x: x + ops.reduce_max(convert(V))),
    "shared variable": (with_variables(0, 0), with_variables(0, 1)),
    "shared constant": (with_constants(0, 0), with_constants(0, 1)),
    "branch": (branching(ops.sin), branching(ops.cos)),
    "constant in a branch": (looking_up(np.arange(300)), looking_up(np.arange(300) + 1)),
}


@pytest.mark.parametrize("difference", UNLIKE)
def test_graphs_that_differ_have_their_own_plans(difference):
    assert [is_hit(function, X) for function in UNLIKE[difference] * 2] == [False, False, True, True]


def test_a_plan_is_for_one_machine_and_one_compiler(monkeypatch):
    assert [is_hit(ops.sin, X, threads=threads) for threads in (1, 2, 1)] == [False, False, True]
    assert is_hit(ops.sin, X, vectors=VECTORS[-1]) == (len(VECTORS) == 1)
    monkeypatch.setattr(plan_cache, "_compiler_version", lambda: "another")
    assert not is_hit(ops.sin, X)


def test_a_failed_guard_names_the_line_of_the_graph_that_is_running():
    def first(x, rows):
        return ops.gather(x, rows)

    def second(x, rows):
        return ops.gather(x, rows)

    device = Caching()
    for function in first, second:
        with pytest.raises(InvalidArgumentError, match=r"index 9 is not in \[0, 6\)") as caught:
            compiled(function, X, np.array([1, 9]), device=device)
        assert caught.value.location.line == function.__code__.co_firstlineno + 1
    assert device.hits == [False, True]


def with_free_length(function, *lengths):
    """Whether each plan was found. The first two lengths make the axis free, and the others ask its guards."""
    device, function = Caching(), Function(function)
    for length in lengths:
        x, rows = normal((3, length))[0], np.array([0, 2])
        with using(device=device):
            assert_close([function(x, rows).numpy()], reference(function.python_function, x, rows))
    return device.hits


def mixing(x, rows):
    return ops.gather(ops.transpose(ops.tanh(x)) @ x, rows)


def test_a_plan_for_a_free_size_serves_a_process_with_other_sizes():
    assert with_free_length(mixing, 20, 21, 22, 40) == [False, False]
    assert with_free_length(mixing, 20, 25, 9, 300) == [True, True]


def test_a_guard_of_a_cached_plan_words_its_error_with_the_present_size():
    for _ in range(2):
        device, function = Caching(), Function(mixing)
        with using(device=device), pytest.raises(InvalidArgumentError, match=r"index 8 is not in \[0, 7\)"):
            for length in 20, 21, 7:
                function(np.ones((3, length), "f"), np.array([8]))
    assert device.hits == [True, True]


def test_the_guards_that_compiling_added_come_with_a_plan(monkeypatch):
    def choosing(graph):
        """A pass whose result shows which side of a guard it was made for."""
        wanted = ops.sin if graph.inputs[0].dims[1] < 24 else ops.cos
        return rewrite(graph, lambda node: wanted(*node.inputs) if node.primitive.name == "tan" else None)

    monkeypatch.setattr(pipeline, "fold_constants", choosing)

    def hits(*lengths):
        device, function = Caching(), Function(ops.tan)
        for length in lengths:
            with using(device=device):
                value = float(function(np.ones((3, length), "f"))[0, 0])
            assert value == pytest.approx(np.sin(1) if length < 24 else np.cos(1))
        return device.hits[1:]

    assert hits(10, 11, 12) == [False]
    assert hits(10, 13, 14, 30, 31) == [True, False]
    assert hits(10, 28, 29, 12) == [True, True]


def test_a_damaged_plan_or_a_missing_kernel_is_a_miss(folder):
    is_hit(ops.sin, X)
    plan, kernel = sorted(folder.iterdir(), key=lambda path: b"AssembledGraph" not in path.read_bytes())
    plan.write_bytes(plan.read_bytes().replace(b"[1,", b"[2,"))
    assert [is_hit(ops.sin, X), is_hit(ops.sin, X)] == [False, True]
    kernel.unlink()
    assert [is_hit(ops.sin, X), is_hit(ops.sin, X)] == [False, True]


def test_those_who_watch_the_compiler_see_it_work(monkeypatch, folder):
    is_hit(ops.sin, X)
    with profile() as report:
        Function(ops.sin)(convert(X))
    assert [entry.name for entry in report.entries if entry.is_native] == ["sin 6x300"]
    with monkeypatch.context() as patch:
        patch.setattr(debugging, "observers", [lambda graph: None])
        assert not is_hit(ops.sin, X)
    monkeypatch.setenv("LEVADA_DEBUG", "plan")
    monkeypatch.setenv("LEVADA_DEBUG_DIR", str(folder / "debug"))
    assert not is_hit(ops.sin, X)


def test_a_graph_with_a_python_function_has_no_digest():
    graph = trace(lambda x: host_call(np.sin, [x], [x.type], pure=True), [convert(X).type])
    with pytest.raises(UnnameableError):
        digest(graph)


PROGRAM = """
import sys, numpy as np
from levada import ops
from levada.core.variable import Variable
from levada.runtime import Function
weights = Variable(np.eye(8, dtype="f"))
total = Function(lambda: ops.reduce_sum(ops.tanh(weights @ weights)))()
print(float(total), "levada.compiler.pipeline" in sys.modules)
"""


def test_a_second_process_does_not_even_import_the_passes():
    first, second = (subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split() for _ in range(2))
    assert (first[1], second[1]) == ("True", "False") and first[0] == second[0]
