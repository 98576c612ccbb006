"""Long sums, positions past 2^31, and long chains of views."""

import numpy as np
import pytest

from levada import ops
from levada.compiler import indexes
from levada.compiler.passes.inlining import inline
from levada.core.conversion import convert
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.rewriting import specialize, trace
from levada.core.shapes import TensorType
from levada.runtime import Function
from tests.support import Watched, compiled

HUGE = TensorType(convert(0.0).dtype, (2**31 + 4096,))


@pytest.mark.parametrize(
    ("shape", "axis"), [((20_000_000,), 0), ((2, 3_000_001), 1), ((1_000_003, 2), 0), ((1500, 2, 1001), (0, 2))]
)
def test_a_long_float32_mean_keeps_its_digits(shape, axis):
    def mean(x):
        return ops.reduce_mean(ops.broadcast_to(x, shape), axis)

    np.testing.assert_allclose(compiled(mean, np.float32(0.1))[0], 0.1, rtol=4e-6)


def test_an_eager_sum_is_as_exact_on_any_number_of_threads():
    x = np.random.default_rng(0).choice(np.float32([0.1, 0.3]), (3, 500_001))
    alone, together = (compiled(lambda x: ops.reduce_sum(x, 1), x, device=Watched(threads=n))[0] for n in (1, 3))
    assert alone.tobytes() == together.tobytes() == ops.reduce_sum(x, 1).numpy().tobytes()
    np.testing.assert_allclose(alone, x.sum(1, np.float64), rtol=4e-6)


def test_a_long_complex_sum_keeps_its_digits():
    total = ops.reduce_sum(np.full((200_000, 2), 0.1 + 0.1j, np.complex64), 0)
    np.testing.assert_allclose(total, 20_000 + 20_000j, rtol=1e-6)


@pytest.mark.parametrize("length", [HUGE.dims[0], None])
def test_argmax_counts_past_int32(length):
    """The graph is only looked at, since running it takes seconds. The random-graph tester runs such graphs."""
    graph = inline(specialize(trace(lambda x: [ops.argmax(x)], [HUGE.with_shape([length])]), [HUGE]))
    assert {y.dtype.name for node in graph.nodes for y in node.outputs if y.dtype.is_integer} == {"int64"}


def test_a_count_that_int32_cannot_hold_is_refused():
    with pytest.raises(ShapeError, match="do not fit int32"):
        Function(lambda x: ops.argmax(x, 0, "int32")).trace(HUGE)
    square = HUGE.with_shape((2**16, 2**16))
    with pytest.raises(InvalidArgumentError, match="more elements than int32"):
        Function(ops.size).trace(square)
    assert Function(lambda x: ops.size(x, "int64")).trace(square).graph.outputs[0] == 2**32


def test_seven_reshapes_with_transposes_stay_inside_the_tensor():
    def shuffled(x, library=ops):
        for rows in 1000, 37, 1000, 37, 1000, 37, 1000:
            x = library.transpose(library.reshape(x, (rows, -1)))
        return x

    x = np.arange(999_000, dtype="float32")
    np.testing.assert_array_equal(compiled(shuffled, x)[0], shuffled(x, np))


def test_a_chain_of_hundreds_of_views_compiles():
    def shifted(x):
        for _ in range(200):
            x = ops.pad(x[1:], [(0, 1)])
        return x

    np.testing.assert_array_equal(compiled(shifted, np.arange(1000))[0], np.pad(np.arange(200, 1000), (0, 200)))


def test_the_kernels_of_channel_shuffles_stay_small():
    def shuffled(x, library=ops):
        for _ in range(12):
            x = library.reshape(library.transpose(library.reshape(x, (4, 3, 8)), [0, 2, 1]), (4, 24)) + 0.5
        return x

    x, device = np.arange(96, dtype="float32"), Watched()
    np.testing.assert_array_equal(compiled(shuffled, x, device=device)[0], shuffled(x, np))
    assert all(repr(task.kernel).count("Quotient") < 64 for task in device.executables[0].plan.tasks())


def test_nested_dividends_stay_small():
    """However many divisions an index holds, none may outgrow the 64 bits that kernels divide in."""
    position = indexes.of(indexes.Axis(0, 999_000))
    for columns in 1000, 37, 1000, 37, 1000, 37, 1000:
        row, column = indexes.divide(position, columns)
        position = indexes.combine([(column, 999_000 // columns), (row, 1)])
    _, *dividends = position.nested()
    assert max(abs(end) for dividend in dividends for end in dividend.bounds()) < 2**40
