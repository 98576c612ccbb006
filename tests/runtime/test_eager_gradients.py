"""Eager gradient rules and groups of ops, whose Python runs once for each set of types."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from levada import ops
from levada.core.composite import as_one_op
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.primitive import Primitive
from levada.core.tape import Tape
from levada.core.variable import Variable
from levada.nn.dense import dense
from levada.ops.activations import Relu
from levada.runtime.device import Cpu
from tests.support import assert_close, normal, reference


def gradients(function, *inputs):
    """The result, and each input's gradient for an upstream gradient that equals it."""
    inputs = [convert(x) for x in inputs]
    with Tape() as tape:
        for x in inputs:
            tape.watch(x)
        result = function(*inputs)
    return [result, *tape.gradients([(result, result)], inputs)]


def network(x, kernel, bias):
    hidden = dense(ops.relu(dense(x, kernel, bias, ops.tanh)), kernel, bias, Relu())
    return ops.reduce_mean(ops.softmax(ops.einsum("ij,kj->ik", hidden, hidden) / 50) * ops.tanh(x[:, :1]), 0)


@pytest.mark.parametrize(("rows", "width"), [(2, 3), (9, 20), (3, 200)])
def test_gradients_are_the_rules_and_have_the_same_bits_each_time(rows, width):
    inputs = normal((rows, width), (width, width), (width,))
    with using(device=Cpu()):
        first, second = ([y.numpy() for y in gradients(network, *inputs)] for _ in range(2))
    assert [y.tobytes() for y in first] == [y.tobytes() for y in second]
    for actual, expected in zip(first, reference(lambda *xs: gradients(network, *xs), *inputs), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-4 * abs(expected).max())


@dataclass(frozen=True)
class Doubled(Primitive):
    calls: list = field(compare=False)

    def infer(self, x):
        return x

    def reference(self, x):
        return 2 * x

    def gradient(self, which, upstream, result, x):
        self.calls.append(x.dims)
        return 2 * upstream


def test_python_does_not_run_again_for_types_that_it_has_seen():
    calls = []

    def halved(x):
        calls.append(x.dims)
        return x / 2

    def step(x):
        return gradients(lambda x: Doubled(calls)(as_one_op(halved, (), [x])), x)[1]

    with using(device=Cpu()):
        step(np.float32([1, 2]))
        calls.clear()
        assert step(np.float32([3, 4])).numpy().tolist() == [3, 4] and not calls
        assert step(np.float32([5])).numpy().tolist() == [5] and set(calls) == {(1,)}


def test_the_gradient_of_a_lookup_stays_sparse():
    table = Variable(np.ones((5, 2), np.float32))
    with Tape() as tape:
        rows = ops.gather(table, [1, 3])
    assert isinstance(tape.gradients([(rows, rows)], [table])[0], ops.Rows)


def test_a_gradient_through_a_group_has_a_gradient_of_its_own():
    def penalty(x, kernel):
        return gradients(lambda x, kernel: dense(x, kernel, None, ops.tanh), x, kernel)[1]

    inputs = normal((3, 4), (4, 2))
    assert_close(
        [y.numpy() for y in gradients(penalty, *inputs)], reference(lambda *xs: gradients(penalty, *xs), *inputs)
    )
