"""Dropout and its relatives. Each takes a key from `ops.random`, and is for training only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core import shapes
from levada.core.composite import Block
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.errors import ShapeError
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Operand, Tensor
from levada.nn.activations import SELU_ALPHA, SELU_SCALE
from levada.ops.elementwise import INEXACT, common_dtype
from levada.ops.sizes import are_known


def _noise_sizes(x: Tensor, noise_shape: Any) -> Any:
    """A size of None stands for that of `x`, counted from the last axis."""
    if noise_shape is None:
        return ops.shape(x)
    if isinstance(noise_shape, Operand):
        return noise_shape
    sizes: Sequence[Any] = list(noise_shape)
    return [ops.dims_of(x)[axis] if size is None else size for axis, size in enumerate(sizes, -len(sizes))]


def _kept(key: Tensor, x: Tensor, rate: Any, noise_shape: Any) -> Tensor:
    return ops.random.uniform(key, _noise_sizes(x, noise_shape)) >= ops.cast(rate, "float32")


@dataclass(frozen=True)
class Dropout(Block):
    """Takes a key and `x`; and then the rate, if `rate` is None."""

    rate: float | None
    noise_shape: Dims | None = None

    def infer(self, key: TensorType, x: TensorType, *rate: TensorType) -> TensorType:
        common_dtype("dropout", INEXACT, x)
        for shape in self.noise_shape, *(part.shape for part in rate):
            if not shapes.compatible(shapes.broadcast("dropout", x.shape, shape), x.shape):
                raise ShapeError(f"dropout: noise of shape {shape} does not fit shape {x.shape}.")
        return x

    def differentiable(self, which: int) -> bool:
        return which > 0

    def body(self, key: Tensor, x: Tensor, rate: Any = None) -> Tensor:
        if self.rate is None:
            scale: Any = ops.divide_no_nan(1, 1 - ops.cast(rate, x.dtype))
        else:
            rate, scale = self.rate, 1 / (1 - self.rate) if self.rate < 1 else 0
        # A rate of unknown rank would otherwise hide what is known of the shape.
        return ops.ensure_shape(ops.where(_kept(key, x, rate, self.noise_shape), x * scale, 0), x.type.shape)


def dropout(key: Tensor, x: Any, rate: Any, noise_shape: Any = None) -> Tensor:
    """Zero each element with probability `rate`, which may be a tensor, and scale the rest to keep the mean.

    Along an axis for which `noise_shape` has 1, elements are dropped together.
    """
    x, sizes = convert(x), None
    if noise_shape is not None:
        wanted = _noise_sizes(x, noise_shape)
        if not are_known(sizes := ops.integers(wanted)):
            return defer(dropout, (key, x, rate, wanted), x.type, deciders=wanted)
    if isinstance(rate, Operand):
        return Dropout(None, sizes)(key, x, rate.as_tensor())
    return Dropout(float(rate), sizes)(key, x)


def alpha_dropout(key: Tensor, x: Any, rate: float, noise_shape: Any = None) -> Tensor:
    """Dropout to SELU's lower limit, which keeps a mean of 0 and a variance of 1."""
    x, limit = convert(x), -SELU_ALPHA * SELU_SCALE
    scale = ((1 - rate) * (1 + rate * limit**2)) ** -0.5
    return scale * (ops.where(_kept(key, x, rate, noise_shape), x, limit) - limit * rate)


def gaussian_noise(key: Tensor, x: Any, deviation: float) -> Tensor:
    x = convert(x)
    return x + deviation * ops.random.normal(key, ops.shape(x), x.dtype)


def gaussian_dropout(key: Tensor, x: Any, rate: float) -> Tensor:
    """Multiply by normal noise that has the mean and variance of dropout's."""
    x = convert(x)
    return x * gaussian_noise(key, ops.ones_like(x), (rate / (1 - rate)) ** 0.5)
