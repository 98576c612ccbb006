"""Activations that are a short formula of ops."""

import math
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.composite import Block, Composite
from levada.core.conversion import convert
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor
from levada.ops.activations import LogSoftmax, softsign as softsign

SELU_ALPHA = 1.6732632423543772
SELU_SCALE = 1.0507009873554805


def leaky_relu(x: Any, slope: Any = 0.2) -> Tensor:
    """`slope` may be a tensor that broadcasts against `x`, as in a parametric ReLU."""
    x = convert(x)
    return ops.where(x > 0, x, x * slope)


def relu6(x: Any) -> Tensor:
    x = convert(x)
    return ops.where(x >= 6, 6, ops.relu(x))


def clipped_relu(x: Any, slope: float = 0.0, ceiling: float | None = None, threshold: float = 0.0) -> Tensor:
    """`x` from `threshold` up to `ceiling`, and a line of this slope below. A ceiling brings a floor of 0."""
    x = convert(x)
    if slope and ceiling is None and not threshold:
        return leaky_relu(x, slope)
    if ceiling == 6 and not threshold:
        y = relu6(x)
    else:
        y = ops.where(x > threshold, x, 0) if threshold else ops.relu(x)
        y = y if ceiling is None else ops.clip(y, 0, ceiling)
    return y - slope * ops.relu(threshold - x) if slope else y


def elu(x: Any, alpha: float = 1.0) -> Tensor:
    x = convert(x)
    tail = ops.expm1(ops.minimum(x, 0))  # An overflow in the unused half would make the gradient NaN.
    return ops.where(x > 0, x, tail if alpha == 1 else alpha * tail)


def selu(x: Any) -> Tensor:
    """Unlike `elu`, at 0 it has the slope of its right half."""
    x = convert(x)
    return SELU_SCALE * ops.where(x < 0, SELU_ALPHA * ops.expm1(ops.minimum(x, 0)), x)


def celu(x: Any, alpha: float = 1.0) -> Tensor:
    x = convert(x)
    return ops.maximum(x, 0) + alpha * ops.expm1(ops.minimum(x, 0) / alpha)


def _normal_cdf(x: Tensor) -> Tensor:
    return 0.5 * ops.erfc(x * -math.sqrt(0.5))


@dataclass(frozen=True)
class Gelu(Composite):
    """It and its gradient are named ops, so that in eager code too each is one pass over memory."""

    def body(self, x: Tensor) -> Tensor:
        return x * _normal_cdf(x)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return GeluGradient()(upstream, x)


@dataclass(frozen=True)
class GeluGradient(Composite):
    def body(self, upstream: Tensor, x: Tensor) -> Tensor:
        return upstream * (_normal_cdf(x) + x * ops.exp(-0.5 * x * x) * (2 * math.pi) ** -0.5)


def gelu(x: Any, approximate: bool = False) -> Tensor:
    x = convert(x)
    if approximate:
        return 0.5 * x * (1 + ops.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return Gelu()(x)


def silu(x: Any, beta: Any = 1.0) -> Tensor:
    x = convert(x)
    return x * ops.sigmoid(x if isinstance(beta, int | float) and beta == 1 else x * beta)


def mish(x: Any) -> Tensor:
    x = convert(x)
    return x * ops.tanh(ops.softplus(x))


def log_sigmoid(x: Any) -> Tensor:
    return -ops.softplus(-convert(x))


@dataclass(frozen=True)
class HardSigmoid(Block):
    """`x * slope + offset`, kept within [0, 1].

    At the kinks the gradient is the line's, except with the defaults: that one is defined by `relu6`.
    """

    slope: float = 1 / 6
    offset: float = 0.5

    def body(self, x: Tensor) -> Tensor:
        return relu6(x + 3) / 6 if self == HardSigmoid() else ops.clip(x * self.slope + self.offset, 0, 1)


def hard_sigmoid(x: Any, slope: float = 1 / 6, offset: float = 0.5) -> Tensor:
    """Keras 2 and MXNet have a slope of 0.2."""
    return HardSigmoid(float(slope), float(offset))(convert(x))


def hard_silu(x: Any) -> Tensor:
    x = convert(x)
    return x * hard_sigmoid(x)


def hard_tanh(x: Any) -> Tensor:
    return ops.clip(x, -1, 1)


def tanh_shrink(x: Any) -> Tensor:
    x = convert(x)
    return x - ops.tanh(x)


def hard_shrink(x: Any, threshold: float = 0.5) -> Tensor:
    x = convert(x)
    return ops.where(abs(x) > threshold, x, 0)


def soft_shrink(x: Any, threshold: float = 0.5) -> Tensor:
    x = convert(x)
    return ops.where(x > threshold, x - threshold, ops.where(x < -threshold, x + threshold, 0))


def threshold(x: Any, threshold: float, default_value: float) -> Tensor:
    x = convert(x)
    return ops.where(x > threshold, x, default_value)


def squareplus(x: Any, b: float = 4) -> Tensor:
    x = convert(x)
    return (x + ops.sqrt(x * x + b)) / 2


def sparse_plus(x: Any) -> Tensor:
    x = convert(x)
    return ops.where(x < 1, ops.square(ops.relu(x + 1)) / 4, x)


def sparse_sigmoid(x: Any) -> Tensor:
    x = convert(x)
    return ops.where(x >= 1, 1, ops.relu(x + 1) / 2)


def glu(x: Any, axis: int = -1) -> Tensor:
    """The first half of an axis, gated by the second."""
    values, gates = ops.split(x, 2, axis)
    return values * ops.sigmoid(gates)


def sparsemax(x: Any, axis: int = -1) -> Tensor:
    """The nearest distribution to `x`. Its shift is the largest that any number of leading elements asks for."""
    x = convert(x)
    totals = ops.cumulative("sum", ops.sort(x, axis, descending=True), axis)
    counts = ops.cumulative("sum", ops.ones_like(x), axis)
    return ops.relu(x - ops.reduce_max((totals - 1) / counts, axis, keepdims=True))


@dataclass(frozen=True)
class FineLogSoftmax(LogSoftmax):
    """The largest term of the sum, which is 1, is kept apart, so that it does not swallow small ones."""

    def body(self, logits: Tensor) -> Tensor:
        shifted = logits - ops.reduce_max(logits, self.axis, keepdims=True)
        is_largest = ops.cast(ops.equal(shifted, 0), logits.dtype)
        ties, rest = (ops.reduce_sum(x, self.axis, True) for x in (is_largest, ops.exp(shifted) - is_largest))
        return shifted - ops.log1p(rest + (ties - 1))


def fine_log_softmax(x: Tensor, axis: int = -1) -> Tensor:
    """`ops.log_softmax`, with all of the digits of a result that is nearly 0."""
    return FineLogSoftmax(normalize_axis("log_softmax", axis, x.dims))(x)


def softmax(x: Any, axis: Any = -1, mask: Any = None) -> Tensor:
    """Over one axis or several. Where `mask` is false the result is 0, even if it is false for a whole row."""
    x = convert(x)
    if mask is not None:
        mask = ops.cast(mask, bool)
        return ops.where(mask, softmax(ops.where(mask, x, float(x.dtype.min) / 2), axis), 0)
    if isinstance(axis, list | tuple):
        return ops.softmax(x, axis[0]) if len(axis) == 1 else ops.exp(x - ops.logsumexp(x, axis, keepdims=True))
    return ops.softmax(x, axis)
