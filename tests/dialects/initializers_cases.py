"""The distribution of each random initializer, as far as a sample of 36,000 values tells it."""

import functools

from tests.dialects.backend_cases import RANDOM_INITIALIZERS, array, backend_of

TOLERANCE = 0.03

SHAPES = (36000,), (120, 300), (3, 5, 60, 40), (2, 3, 2, 3, 50, 20)


def distribution(keras, name, shape):
    """The deviation in thousandths, and the kind, which shows in how many deviations the values reach."""
    values = array(backend_of(keras), getattr(keras.initializers, name)(seed=1)(shape))
    reach = abs(values).max() / values.std()
    return [1000 * values.std(), "uniform" if reach < 2 else "truncated" if reach < 2.5 else "unbounded"]


def cases(keras):
    return {
        f"{name} {shape}": functools.partial(distribution, keras, name, shape)
        for name in RANDOM_INITIALIZERS
        for shape in SHAPES
    }
