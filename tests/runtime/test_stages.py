"""Graphs with host steps, and with shapes that are known only when they run."""

import json

import numpy as np
import pytest

import levada
from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.shapes import TensorType
from levada.core.variable import Variable
from levada.runtime import Function, function, program
from tests.support import Watched, assert_close, compiled, normal, reference, with_gradients


@pytest.fixture
def device():
    with using(device=(watched := Watched())):
        yield watched


def test_the_stretches_around_a_host_step_are_compiled(device):
    step, inputs = lambda x: ops.exp(ops.host_call(np.cumsum, [ops.tanh(x)], [x.type], pure=True)[0]), normal(9)
    assert_close(compiled(step, *inputs, device=device), reference(step, *inputs))
    assert [[task.name for task in each.plan.tasks()] for each in device.executables] == [["tanh 9"], ["exp 9"]]


def test_a_host_step_that_gives_inputs_splits_nothing(device):
    def step(x):
        return ops.tanh(x) + ops.host_call(lambda: np.ones(9, "f"), [], [x.type])[0]

    inputs = normal(9)
    assert_close(compiled(step, *inputs, device=device), reference(step, *inputs))
    assert len(device.executables) == 1


def test_a_host_step_sees_assignments_in_their_order():
    value, seen = Variable(1.0), []

    @Function
    def step():
        before = value * 1
        for _ in range(2):
            value.assign(value * 2)
            ops.host_call(lambda: seen.append(float(value)), [], [])
        return before, value + 0

    assert [float(x) for x in step()] + seen == [1, 4, 2, 4]


def test_shapes_that_depend_on_values_are_compiled_up_to_a_limit(device, monkeypatch):
    monkeypatch.setattr(program, "DATA_SPECIALIZATIONS", 3)
    step = with_gradients(lambda x: ops.exp(ops.boolean_mask(x, x > 0)))
    traced, counts = Function(step), []
    for positives in range(7):
        x = np.where(np.arange(6) < positives, 0.5, -0.5).astype("f")
        assert_close([traced(x)[1][0].numpy()], reference(step, x)[1:])
        counts.append(len(device.executables))
    assert counts[0] < counts[2] == counts[-1]


def test_a_fed_integer_can_decide_a_shape():
    ramp = Function(lambda n: ops.reshape(ops.iota(n * 2), [n, -1]))
    assert [ramp(convert(n)).dims for n in (1, 3, 1)] == [(1, 2), (3, 2), (1, 2)]
    assert ramp.trace_count == 1


def test_one_graph_serves_every_rank():
    total = Function(lambda x: ops.reduce_sum(x * x), [TensorType(dtypes.float32, None)])
    assert [float(total(np.full(shape, 2, "f"))) for shape in [(), (3,), (2, 0), (2, 3)]] == [4, 12, 0, 24]
    assert total.trace_count == 1


def test_past_its_limit_of_graphs_a_function_runs_eagerly(monkeypatch):
    monkeypatch.setattr(function, "TRACES", 2)
    scale = Function(lambda x, factor: x * factor)
    with pytest.warns(function.EagerFallbackWarning, match="2 kinds of arguments") as warned:
        assert [float(scale(convert(1.0), factor)) for factor in range(5)] == [0, 1, 2, 3, 4]
    assert (scale.trace_count, len(warned)) == (2, 1)


def test_a_large_eager_product_reads_a_transpose_where_it_lies(device):
    a, b = normal((90, 70), (90, 80))
    np.testing.assert_allclose(ops.matmul(a, b, transpose_a=True), a.T @ b, atol=1e-4)
    assert [task.buffers[0].dims for task in device.executables[0].plan.tasks()] == [(90, 70)]


def test_a_profile_counts_kernels_and_host_ops_by_line(tmp_path):
    step = Function(lambda x: ops.cast(x @ x, "float16"))
    with levada.profile() as profile:
        for _ in range(3):
            step(*normal((100, 100)))
    by_op = {entry.name.split()[0]: entry for entry in profile.entries}
    product, cast = by_op["matmul"], by_op["cast"]
    assert (product.flops, product.is_native, cast.is_native) == (3 * 2 * 100**3, True, False)
    assert "ops.cast(x @ x" in str(product.location) and cast.location == product.location
    assert "test_stages.py" in str(profile) and "On the host" in str(profile)
    profile.save_trace(tmp_path / "trace.json")
    spans = [
        event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"
    ]
    assert {span["name"] for span in spans} == {entry.name for entry in profile.entries}


def test_a_promised_shape_survives_specializing_and_is_checked():
    def pairs(x):
        kept = ops.boolean_mask(x, x > 0)
        kept.set_shape([4])
        return ops.reshape(ops.exp(kept), [2, 2])

    traced = Function(pairs, [TensorType(dtypes.float32, (None,))])
    np.testing.assert_allclose(traced([1, -1, 1, 1, 1]), np.full((2, 2), np.e), rtol=1e-6)
    with pytest.raises(ValueError, match=r"\(1,\) and \(4,\) are incompatible"):
        traced([1, -1, -1, -1, -1])


def test_a_variable_is_read_beside_a_string_that_only_passes_through():
    count = Variable(3.0)
    text, value = Function(lambda text: (text, count.as_tensor()))(convert("a"))
    assert (text.numpy(), value.numpy()) == (b"a", 3)
