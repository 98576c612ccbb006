"""Kinks, ties and limits, where finite differences and random inputs say nothing."""

import math
import statistics

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.errors import NoGradientError
from levada.core.reverse import gradients_through
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.ops.elementwise import Cast
from levada.runtime import Function


def slopes(op, x):
    (y,) = gradients_through(lambda xs: [ops.reduce_sum(op(*xs))], [x], [True], [convert(1.0)])
    return convert(y)


@pytest.mark.parametrize(
    ("op", "x", "expected"),
    [
        (ops.relu, [-1.0, 0.0, 1.0], [0, 0, 1]),
        (abs, [-1.0, 0.0, 1.0], [-1, 0, 1]),
        (lambda x: ops.maximum(x, 0.0) + 2 * ops.minimum(0.0, x), [0.0], [1]),
        (lambda x: ops.clip(x, 0, 1), [-1.0, 0.0, 1.0, 2.0], [0, 1, 1, 0]),
        (ops.reduce_max, [3.0, 1.0, 3.0], [0.5, 0, 0.5]),
        (lambda x: ops.max_pool(x[None, :, None], 2, 2), [1.0, 1.0, 0.0, 2.0], [1, 0, 0, 1]),
        (lambda x: ops.sigmoid_cross_entropy(1.0, x), [-200.0, 0.0, 200.0], [-1, -0.5, 0]),
        (ops.softplus, [-200.0, 0.0, 200.0], [0, 0.5, 1]),
        (ops.logsumexp, [1000.0, 1000.0, -math.inf], [0.5, 0.5, 0]),
        (lambda x: ops.sparse_softmax_cross_entropy(0, x), [0.0, 1000.0, -math.inf], [-1, 1, 0]),
        (lambda x: ops.cumulative("prod", x), [2.0, 0.0, 3.0], [1, 8, 0]),
        (lambda x: ops.clip_by_norm(x, 1.0), [0.0, 0.0], [1, 1]),
        (lambda x: ops.hypot(x, 0.0), [0.0, -2.0], [0, -1]),
        (ops.erfinv, [0.0], [math.sqrt(math.pi) / 2]),
    ],
)
def test_the_gradient_at_a_kink(op, x, expected):
    assert_allclose(slopes(op, convert(x)), expected, atol=1e-6)
    assert_allclose(Function(lambda x: slopes(op, x))(convert(x)), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "copies", "expected"),
    [
        ("int32", 1, [-(2**31), -(2**31), -(2**31), -1, 300]),
        ("int64", 20, [-(2**63), -(2**63), -(2**63), -1, 300]),
        ("uint32", 1, [0, 0, 0, 2**32 - 1, 300]),
        ("uint64", 20, [2**63, 2**63, 2**63, 2**64 - 1, 300]),
        ("uint8", 1, [0, 0, 0, 255, 44]),
        ("uint8", 32, [0, 0, 0, 0, 255]),
        ("int8", 1, [0, 0, 0, -1, 44]),
        ("int8", 32, [-128, -128, -128, -1, 127]),
    ],
)
def test_a_float_that_an_integer_cannot_hold_gives_what_tensorflow_gives_on_x86(dtype, copies, expected):
    x = convert([math.nan, 1e30, -1e30, -1.9, 300.0] * copies)
    for cast in ops.cast, Function(ops.cast):
        assert cast(x, dtype).numpy().tolist() == expected * copies


def test_the_casts_of_stored_graphs_saturate():
    x = convert([math.nan, 1e30, -1e30, -1.9])
    for cast in Cast(dtypes.int32), Function(lambda x: Cast(dtypes.int32)(x)):
        assert_array_equal(cast(x), [0, 2**31 - 1, -(2**31), -1])


def test_the_second_derivative_of_a_root_survives_a_first_derivative_of_zero():
    def error(x):
        return (ops.sqrt(x) - 2) ** 2 + (ops.rsqrt(x) - 0.5) ** 2 + (ops.reciprocal(x) - 0.25) ** 2

    assert_allclose(slopes(lambda x: slopes(error, x), convert([4.0])), [1 / 8 + 2 / 128], rtol=1e-6)


@pytest.mark.parametrize(("dtype", "least", "tolerance"), [(np.float32, 1e-36, 1e-6), (np.float64, 1e-300, 1e-14)])
def test_erfcinv_is_exact_far_into_the_tail(dtype, least, tolerance):
    tails = np.geomspace(least, 0.9, 60).astype(dtype)
    expected = [-statistics.NormalDist().inv_cdf(float(tail) / 2) / math.sqrt(2) for tail in tails]
    for erfcinv in ops.erfcinv, Function(ops.erfcinv):
        assert_allclose(erfcinv(tails), expected, rtol=tolerance)


def test_compiled_erfc_keeps_its_digits_until_it_vanishes():
    x = np.concatenate([np.linspace(-5, 11, 4000), [np.inf, -np.inf, np.nan]]).astype("f")
    assert_allclose(Function(ops.erfc)(x), list(map(math.erfc, x)), rtol=1e-6, atol=2e-38)


def test_a_decomposition_of_complex_matrices_refuses_a_gradient():
    with pytest.raises(NoGradientError, match="svd has no gradient for complex"):
        slopes(lambda x: ops.linalg.svd(ops.make_complex(x, x))[1], ops.eye(2))


def test_positions_past_int32_are_refused():
    with pytest.raises(ValueError, match="cannot be counted in int32"):
        ops.iota(2**31 + 1)
    with pytest.raises(ValueError, match="too long for positions"):
        trace(ops.argsort, [TensorType(dtypes.int8, (2**31,))])


@pytest.mark.parametrize(("dtype", "bits", "tolerance"), [(np.float32, 24, 1e-6), (np.float64, 53, 1e-14)])
def test_erfinv_is_exact_out_to_the_last_float(dtype, bits, tolerance):
    gaps = 2.0 ** -np.arange(1, bits + 1)
    expected = [statistics.NormalDist().inv_cdf(gap / 2) / math.sqrt(2) for gap in gaps]
    assert_allclose(ops.erfinv((gaps - 1).astype(dtype)), expected, rtol=tolerance)
    assert_array_equal(ops.erfinv(np.array([-1, 1, 2, 0], dtype)), [-math.inf, math.inf, math.nan, 0])


def test_a_range_of_floats_can_be_made_in_a_graph():
    assert_allclose(Function(lambda: ops.arange(0.0, 1.0, 0.25))(), [0, 0.25, 0.5, 0.75])


def test_gathering_from_a_list_by_indices_of_unknown_rank_keeps_the_list_s_type():
    halved = Function(lambda k: ops.gather([1.0, 2.0], k) * 0.5, [TensorType(dtypes.int32, None)])
    assert_array_equal(halved([1, 0]), [1, 0.5])


def test_a_size_may_be_a_numpy_array_of_no_axes():
    assert ops.zeros([np.array(2), np.int8(3)]).dims == (2, 3)


def test_narrow_floats_are_summed_in_wider_ones():
    x = convert(np.full((70000, 2), 0.5, np.float16))
    assert_array_equal(ops.reduce_mean(x, 0), [0.5, 0.5])
    assert ops.normalize(x, 0, 1e-3)[0].dtype is dtypes.float16


def test_hypot_neither_overflows_nor_vanishes():
    x = np.array([3e30, 3e-30, 0, np.inf], "f")
    np.testing.assert_allclose(ops.hypot(x, x / 3 * 4), x / 3 * 5, rtol=1e-6)


def test_rows_without_a_length_have_no_dense_shape():
    rows = ops.Rows(ops.ones((1, 2)), ops.zeros((1,), "int32"), None)
    assert rows.dense_shape is None
    with pytest.raises(ValueError, match="no dense_shape"):
        rows.as_tensor()
