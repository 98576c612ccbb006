"""TensorFlow's own random initializers. Unlike Keras 3's, one that has no seed draws anew on each call."""

from typing import Any

from levada.keras import dialects, initializers

_DIALECT = dialects.Dialect.parse("tf2.0")
"""That release's `tf.keras` used these very classes."""


class RandomNormal(initializers.RandomNormal):
    """Draws weights from a normal distribution."""

    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: Any = None) -> None:
        super().__init__(mean, stddev, seed)
        self._dialect = _DIALECT


class RandomUniform(initializers.RandomUniform):
    """Draws weights evenly from an interval."""

    def __init__(self, minval: float = -0.05, maxval: float = 0.05, seed: Any = None) -> None:
        super().__init__(minval, maxval, seed)
        self._dialect = _DIALECT
