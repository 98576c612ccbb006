"""The CUDA back end against the references."""

import math

import numpy as np
import pytest

from levada import ops
from tests.compiler.random_graphs import sample
from tests.support import assert_close, compiled, normal, reference, with_gradients


def check(function, inputs, gpu):
    assert_close(compiled(function, *inputs, device=gpu), reference(function, *inputs))


@pytest.mark.parametrize("seed", range(30))
def test_a_random_graph(seed, gpu):
    check(*sample(seed)[:2], gpu)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shapes", [[(7, 3), (3, 17)], [(2, 5, 3), (3, 4)], [(2, 1, 5, 3), (4, 3, 6)]])
def test_matmul_and_its_gradients(shapes, dtype, gpu):
    check(with_gradients(ops.matmul), normal(*shapes, dtype=dtype), gpu)


@pytest.mark.parametrize(
    ("image", "filters", "settings", "dtype"),
    [
        ((2, 9, 8, 3), (3, 2, 3, 5), (1, "valid", (2, 1)), np.float32),
        ((2, 8, 10, 4), (3, 5, 4, 6), (2, "same"), np.float32),
        ((2, 9, 9, 6), (3, 3, 1, 12), ((2, 1), "same"), np.float32),
        ((2, 30, 12), (4, 4, 9), (3, [(2, 0)]), np.float32),
        ((2, 4, 5, 6, 2), (2, 3, 2, 2, 3), (1, "same"), np.float32),
        ((2, 7, 6, 4), (3, 3, 2, 4), (2, "same"), np.float64),
    ],
)
def test_convolution_and_its_gradients(image, filters, settings, dtype, gpu):
    scale = math.sqrt(math.prod(filters[:-1]))
    check(with_gradients(lambda x, w: ops.conv(x, w, *settings) / scale), normal(image, filters, dtype=dtype), gpu)


@pytest.mark.parametrize(("shape", "axes"), [((70001,), 0), ((9, 517), 1), ((40, 7, 50, 3), (0, 2))])
def test_long_reductions_are_split(shape, axes, gpu):
    check(
        lambda x: (ops.reduce_sum(x, axes), ops.reduce_max(x, axes), ops.reduce_min(x > -9, axes)),
        normal(shape),
        gpu,
    )


@pytest.mark.parametrize("kind", ["set", "sum", "max"])
def test_rows_that_are_scattered_twice(kind, gpu):
    check(lambda x, rows: ops.scatter(x, np.array([3, 0, 3, 3]), rows, kind), normal((5, 6), (4, 6)), gpu)


def test_sorts_running_totals_and_integer_products(gpu):
    def function(x):
        order = ops.argsort(x * x, 0)
        return ops.top_k(-x, 3), ops.cumulative("sum", x + 1, 1) * 2, ops.matmul(order, order, transpose_b=True)

    check(function, normal((2, 5, 7)), gpu)


def test_loops_and_branches(gpu):
    def function(xs, w):
        last, states = ops.scan(lambda state, x: (ops.tanh(state @ w + x),) * 2, xs[0], xs)
        chosen = ops.cond(ops.reduce_sum(last) > 0, lambda: last * 2, lambda: last @ w)
        return states, ops.while_loop(lambda x: ops.reduce_sum(x * x) < 900, lambda x: x * 2, chosen)

    for sign in 1, -1:
        check(with_gradients(function), [sign * x for x in normal((5, 3, 4), (4, 4))], gpu)
