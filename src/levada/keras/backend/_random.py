"""Keras 2's random tensors. A seed starts a stream, as it does for an op of TensorFlow's."""

from collections.abc import Callable
from typing import Any

from levada import keras, ops
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.primitive import Alias
from levada.core.tensor import Tensor
from levada.keras.backend._state import variable
from levada.keras.engine.seeds import Op
from levada.keras.engine.settings import call_state, settings
from levada.keras.engine.symbolic import floating
from levada.keras.ops._promotion import cast


def _each_run(draw: Callable[[Any], Tensor], shape: Any) -> Tensor:
    """`draw(shape)`. In a graph of TensorFlow 1, outside any layer, it is symbolic, so that each run draws anew."""
    if context.graph is None or context.trace is not None or call_state.depth:
        return draw(shape)
    sizes = cast(shape, "int32")
    (hidden,) = floating(Alias(transparent=False), [sizes], [sizes.type])
    return ops.ensure_shape(draw(hidden), ops.integers(sizes))


def random_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    op = Op(seed, "normal", dtype)
    return _each_run(lambda sizes: keras.random.normal(sizes, mean, stddev, dtype, op), shape)


def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    op = Op(seed, "truncated_normal", dtype)
    return _each_run(lambda sizes: keras.random.truncated_normal(sizes, mean, stddev, dtype, op), shape)


def random_uniform(shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: Any = None) -> Tensor:
    """Random numbers from `minval` up to `maxval`."""
    op = Op(seed, "uniform", dtype)
    return _each_run(lambda sizes: keras.random.uniform(sizes, minval, maxval, dtype, op), shape)


def random_bernoulli(shape: Any, p: Any = 0.0, dtype: Any = None, seed: int | None = None) -> Tensor:
    return cast(random_uniform(shape, dtype="float32", seed=seed) < cast(p, "float32"), dtype or settings.floatx)


random_binomial = random_bernoulli


def dropout(x: Any, level: Any, noise_shape: Any = None, seed: int | None = None) -> Tensor:
    x = convert(x)
    return keras.random.dropout(x, level, noise_shape, Op(seed, "uniform", x.dtype))


def random_normal_variable(
    shape: Any, mean: Any, scale: Any, dtype: Any = None, name: Any = None, seed: Any = None
) -> Any:
    return variable(keras.initializers.RandomNormal(mean, scale, seed)(shape, dtype), dtype, name)


def random_uniform_variable(
    shape: Any, low: Any, high: Any, dtype: Any = None, name: Any = None, seed: Any = None
) -> Any:
    return variable(keras.initializers.RandomUniform(low, high, seed)(shape, dtype), dtype, name)
