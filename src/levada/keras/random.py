"""Random tensors. A `seed` that is an integer gives the same values every time, and a SeedGenerator new ones."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.tensor import Tensor
from levada.keras.engine.seeds import key_of, unseeded_key
from levada.keras.engine.serialization import Configurable
from levada.keras.engine.settings import settings
from levada.keras.ops._promotion import cast
from levada.nn import dropout as _dropout
from levada.ops.seeds import STEP


class SeedGenerator(ops.random.Generator, Configurable):
    """A stream of seeds, whose first draws what `seed` itself does. Without a seed of its own, it picks one."""

    def __init__(self, seed: int | None = None, name: str | None = None) -> None:
        with eagerly():
            seed = int(unseeded_key(self._dialect) if seed is None else seed) % 2**64
            super().__init__(seed)
            self.state.assign(np.uint64(((STEP ^ seed) + STEP) % 2**64))  # What `key_from(seed)` is the hash of.
        self.name = name


def _scaled(draw: Tensor, scale: Any, offset: Any) -> Tensor:
    return draw * cast(scale, draw.dtype) + cast(offset, draw.dtype)


def normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    return _scaled(ops.random.normal(key_of(seed), shape, dtype or settings.floatx), stddev, mean)


def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    return _scaled(ops.random.truncated_normal(key_of(seed), shape, dtype or settings.floatx), stddev, mean)


def uniform(shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    """Random numbers from `minval` up to `maxval`."""
    draw = ops.random.uniform(key_of(seed), shape, dtype or settings.floatx)
    return _scaled(draw, cast(maxval, draw.dtype) - cast(minval, draw.dtype), minval)


def gamma(shape: Any, alpha: Any, dtype: Any = None, seed: Any = None) -> Tensor:
    return ops.random.sample("standard_gamma", key_of(seed), shape, [alpha], dtype or settings.floatx)


def beta(shape: Any, alpha: Any, beta: Any, dtype: Any = None, seed: Any = None) -> Tensor:
    return ops.random.sample("beta", key_of(seed), shape, [alpha, beta], dtype or settings.floatx)


def binomial(shape: Any, counts: Any, probabilities: Any, dtype: Any = None, seed: Any = None) -> Tensor:
    parameters = [ops.cast(counts, "int64"), probabilities]
    return ops.random.sample("binomial", key_of(seed), shape, parameters, dtype or settings.floatx)


def randint(shape: Any, minval: Any, maxval: Any, dtype: Any = "int32", seed: Any = None) -> Tensor:
    return ops.random.randint(key_of(seed), shape, minval, maxval, dtype)


def categorical(logits: Any, num_samples: Any, dtype: Any = "int32", seed: Any = None) -> Tensor:
    return ops.random.categorical(key_of(seed), logits, num_samples, dtype)


def shuffle(x: Any, axis: int = 0, seed: Any = None) -> Tensor:
    return ops.gather(x, ops.random.permutation(key_of(seed), ops.shape(x)[axis]), axis)


def dropout(inputs: Any, rate: Any, noise_shape: Any = None, seed: Any = None) -> Tensor:
    return _dropout.dropout(key_of(seed), inputs, rate, noise_shape)
