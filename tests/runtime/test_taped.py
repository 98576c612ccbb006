"""A compiled function under a tape: what its forward half keeps for its backward half."""

import pytest

from levada import ops
from levada.core.conversion import convert
from levada.core.rewriting import trace
from levada.core.tape import Tape
from levada.runtime import Function
from levada.runtime.taped import _Passes
from tests.support import arrays, assert_close, normal


def pooled(x):
    y = ops.max_pool(x * 2, 2, 2)
    return y, ops.softmax(y)


def test_pooling_keeps_the_places_of_its_maxima_rather_than_its_input():
    (x,) = map(convert, normal((2, 8, 8, 3)))
    kept = _Passes(trace(pooled, [x.type]), (True,)).residuals
    assert max(y.type.size for y in kept) == x.type.size // 4


@pytest.mark.parametrize("seeded", [[0], [1], [0, 1]])
def test_any_of_the_results_can_be_differentiated(seeded):
    x, upstream = map(convert, normal((2, 8, 8, 3), (2, 4, 4, 3)))

    def gradient(function):
        with Tape() as tape:
            tape.watch(x)
            results = function(x)
        return arrays(tape.gradients([(results[which], upstream) for which in seeded], [x]))

    assert_close(gradient(Function(pooled)), gradient(pooled))
