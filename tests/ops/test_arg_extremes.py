"""NaN's place in argmax and argmin, as TensorFlow 2.22 and MXNet 1.9.1 have it."""

import numpy as np
import pytest

from levada import ops
from tests.support import compiled, reference

nan = np.nan
ROWS = np.float32([[1, nan, 3, 2], [nan, 1, 3, 2], [1, 3, 2, nan], [nan] * 4])


@pytest.mark.parametrize("run", [reference, compiled])
@pytest.mark.parametrize(
    ("nan_wins", "expected"), [(False, [[2, 2, 1, 0], [0, 1, 0, 0]]), (True, [[1, 0, 3, 0], [1, 0, 3, 0]])]
)
def test_nan_is_passed_over_unless_it_wins(run, nan_wins, expected):
    found = run(lambda x: [search(x, 1, nan_wins=nan_wins) for search in (ops.argmax, ops.argmin)], ROWS)
    np.testing.assert_array_equal(found, expected)
