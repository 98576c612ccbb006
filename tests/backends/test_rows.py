"""Sorts, top-k, running totals and integer products as generated code."""

import numpy as np
import pytest

from levada import ops
from levada.compiler.rows import Sort
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.runtime import Function
from tests.compiler.exact_graphs import INTEGERS
from tests.support import VECTORS, Watched, arrays, compiled, plan_of, reference, with_gradients

NUMBERS = [*INTEGERS, "float32", "float64"]


def rows_of(dtype, length):
    """Rows of any bits, of many ties, of one value, of extremes, rising, falling, and of NaN for the most part."""
    rng, dtype = np.random.default_rng(length), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random((3, length)) < [[0.01], [0.5], [1]]
    bits = np.frombuffer(rng.bytes(length * dtype.itemsize), dtype)
    if dtype.kind == "f":
        extremes = [np.inf, -np.inf, np.nan, 0.0, -0.0, np.finfo(dtype).smallest_subnormal]
        sparse = np.where(rng.random(length) < 0.98, np.nan, bits)
    else:
        extremes, sparse = [np.iinfo(dtype).min, np.iinfo(dtype).max], bits & 64
    ordered, picked = np.sort(bits), rng.choice(np.array(extremes, dtype), length)
    ties = rng.integers(0, 5, length).astype(dtype)
    return np.stack([bits, ties, np.full(length, picked[0]), picked, ordered, ordered[::-1], sparse])


def assert_same_in_one_call(function, *inputs, vectors):
    device = Watched(vectors, threads=3)
    with np.errstate(all="ignore"):
        pairs = zip(compiled(function, *inputs, device=device), reference(function, *inputs), strict=True)
    for got, wanted in pairs:
        np.testing.assert_array_equal(got, wanted, strict=True)
    assert len(device.executables) == 1


@pytest.mark.parametrize(("number", "dtype"), list(enumerate([*NUMBERS, "bool", "float32", "float32"])))
def test_sorts_are_stable_and_leave_nan_in_its_place(number, dtype):
    def function(short, long):
        return ops.argsort(short, 0), ops.argsort(long, descending=True), ops.top_k(long, 3), ops.top_k(long, 150)

    inputs = rows_of(dtype, 19).T, rows_of(dtype, 1003)
    assert_same_in_one_call(function, *inputs, vectors=VECTORS[number % len(VECTORS)])


@pytest.mark.parametrize(("number", "dtype"), list(enumerate(["int8", "uint16", "int64", "float32", "float64"])))
def test_running_totals_have_numpy_s_bits(number, dtype):
    def function(x):
        return [ops.cumulative(kind, x, axis) for axis, kind in enumerate(["sum", "prod", "max"])] + [
            ops.cumulative("sum", x, 2, exclusive=True, reverse=True)
        ]

    x = (np.random.default_rng(0).normal(size=(35, 18, 21)) * 20).astype(int if "int" in dtype else dtype)
    assert_same_in_one_call(function, x.astype(dtype), vectors=VECTORS[number % len(VECTORS)])


@pytest.mark.parametrize(("number", "dtype"), list(enumerate(["int8", "int32", "int64", "uint16"])))
def test_integer_products_wrap_around(number, dtype):
    x = rows_of(dtype, 2 * 37 * 19)[0].reshape(2, 37, 19)
    assert_same_in_one_call(lambda x: ops.matmul(x, x, transpose_b=True), x, vectors=VECTORS[number % len(VECTORS)])


def test_one_plan_sorts_and_sums_rows_of_any_length():
    def function(x):
        best = ops.top_k(x, ops.shape(x)[1] // 3)
        return (
            ops.top_k(x, 2),
            best,
            ops.argsort(x, 0),
            [ops.cumulative("sum", ops.cast(x > 1, "int32"), n) for n in (0, 1)],
        )

    step, device = Function(function), Watched(threads=3)
    for rows, length in (3, 7), (5, 12), (4, 9), (7, 2000), (2, 6), (6, 131):
        x, before = rows_of("float32", length)[:rows], len(device.executables)
        with using(device=device):
            found = arrays(step(convert(x)))
        for got, wanted in zip(found, reference(function, x), strict=True):
            np.testing.assert_array_equal(got, wanted, strict=True)
        assert len(device.executables) == before or length < 13


def test_a_sum_runs_backwards_over_rows_of_any_length_that_were_joined():
    step = Function(lambda x: ops.cumulative("sum", ops.reshape(ops.transpose(x), [-1]), reverse=True))
    for length in 3, 5, 6, 7:
        x = np.arange(4 * length).reshape(length, 4)
        np.testing.assert_array_equal(step(convert(x)), x.T.ravel()[::-1].cumsum()[::-1])


def test_top_k_of_long_rows_keeps_few_candidates_and_shares_the_rows():
    plan = plan_of(lambda x: ops.top_k(x, 5), np.random.default_rng(0).random((8, 20_000), np.float32))
    (region,) = plan.regions
    assert isinstance(region.tasks[0].kernel, Sort) and region.threads == 2
    assert plan.arena_size < 16_000


def test_a_loop_that_sorts_stays_in_its_step():
    def function(x):
        def step(total, row):
            best, *gradients = with_gradients(lambda x: ops.cumulative("prod", ops.top_k(x, 3)[0]))(row + total)
            return total + ops.reduce_sum(best), gradients

        return ops.scan(step, x[0, 0], x)

    plan_of(function, np.random.default_rng(0).random((3, 9), np.float32))
