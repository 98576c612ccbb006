"""A result that underflows is zero, as in TensorFlow 2.22, whatever computes it."""

import numpy as np
import pytest

from levada import ops
from levada.core.conversion import convert
from tests.support import compiled, reference


def underflowing(x):
    tiny = ops.exp(x / 2)
    return ops.exp(x), -tiny * tiny, ops.log(ops.exp(x)), ops.exp(convert(-100.0))


@pytest.mark.parametrize("run", [reference, compiled])
def test_a_result_that_underflows_is_zero(run):
    power, product, logarithm, folded = run(underflowing, np.float32([-100, 0, np.nan]))
    np.testing.assert_array_equal(
        [power, product, logarithm], [[0, 1, np.nan], [0, -1, np.nan], [-np.inf, 0, np.nan]]
    )
    assert folded == 0


def test_float64_is_flushed_and_float16_is_not():
    assert ops.exp(np.float64(-720)).numpy() == 0
    assert ops.exp(np.float16(-13)).numpy() == np.float16(2.26e-6)
