"""Batch, layer, group and other normalizations. A scale or an offset of None is left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.composite import Block, as_one_op
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer
from levada.core.dispatch import using
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable
from levada.ops.reduction import axes_of

Pool = Callable[..., Sequence[Tensor]]
"""Adds to some sums those of the rest of the batch, which is elsewhere."""


def _along(parameter: Any, x: Tensor, axes: Sequence[int], default: int = 0) -> Any:
    """A parameter that has an axis for each of these axes of `x`, ready to broadcast against it."""
    if parameter is None:
        return default
    parameter, axes = ops.cast(parameter, x.dtype), sorted(axis % x.rank for axis in axes)
    if axes == list(range(x.rank - len(axes), x.rank)):
        return parameter
    sizes = iter(parameter.dims)
    return ops.reshape(parameter, [next(sizes) if axis in axes else 1 for axis in range(x.rank)])


@dataclass(frozen=True)
class Standardize(Block):
    """Batch normalization by given statistics. After those come the scale and the offset, if it has them."""

    epsilon: float
    has_scale: bool = True
    has_offset: bool = True

    def body(self, x: Tensor, mean: Tensor, variance: Tensor, *parameters: Tensor) -> Tensor:
        factor = ops.rsqrt(variance + self.epsilon)
        y = (x - mean) * (factor * parameters[0] if self.has_scale else factor)
        return y + parameters[-1] if self.has_offset else y


def standardize(x: Any, mean: Any, variance: Any, scale: Any, offset: Any, epsilon: Any) -> Tensor:
    """Normalize by statistics that are given. Everything broadcasts against `x`."""
    if isinstance(epsilon, Operand):
        variance, epsilon = variance + epsilon, 0
    operands = convert_together(x, mean, variance, *(p for p in (scale, offset) if p is not None))
    return Standardize(float(epsilon), scale is not None, offset is not None)(*operands)


def frozen_batch_norm(
    x: Any, axis: int, mean: Any, variance: Any, scale: Any, offset: Any, epsilon: float
) -> Tensor:
    """Normalize by given statistics. They and the parameters are vectors along `axis`."""
    x = convert(x)
    mean, variance, scale, offset = (
        v if v is None else _along(v, x, [axis]) for v in (mean, variance, scale, offset)
    )
    return standardize(x, mean, variance, scale, offset, epsilon)


def pooled_moments(x: Tensor, axes: Any, weights: Tensor, pool: Pool | None) -> tuple[Tensor, Tensor]:
    """The mean and the biased variance, with the axes kept. `weights` has the shape of `x`."""
    pool = pool or (lambda *sums: sums)
    total, count = pool(ops.reduce_sum(x * weights, axes, True), ops.reduce_sum(weights, axes, True))
    mean = ops.divide_no_nan(total, count)
    (spread,) = pool(ops.reduce_sum(ops.square(x - mean) * weights, axes, True))
    return mean, ops.divide_no_nan(spread, count)


def batch_norm(
    x: Any,
    axis: int,
    scale: Any,
    offset: Any,
    epsilon: float,
    mask: Any = None,
    pool: Pool | None = None,
) -> Sequence[Tensor]:
    """`x` normalized over all axes but `axis`, then the mean and the biased variance along it.

    `mask` has the leading axes of `x`, and says which elements count in the statistics.
    """
    x = convert(x)
    others = [other for other in range(x.rank) if other != axis % x.rank]
    if mask is None and pool is None:
        return ops.normalize(x, others, epsilon, _along(scale, x, [axis], 1), _along(offset, x, [axis]))
    weights = ops.broadcast_to(ops.cast(with_rank(1 if mask is None else mask, x.rank), x.dtype), ops.shape(x))
    mean, variance = (ops.squeeze(y, others) for y in pooled_moments(x, others, weights, pool))
    return frozen_batch_norm(x, axis, mean, variance, scale, offset, epsilon), mean, variance


def with_rank(mask: Any, rank: int) -> Tensor:
    """A mask of the leading axes, ready to broadcast against a tensor of this rank."""
    result = convert(mask)
    while result.rank < rank:
        result = ops.expand_dims(result, -1)
    return result


def update_average(average: Variable, value: Any, momentum: float) -> None:
    with using(tapes=()):
        terms = convert_together(average, momentum, ops.cast(value, average.dtype), 1 - momentum)
        average.assign(as_one_op(_weighted_sum, (), terms))


def _weighted_sum(a: Tensor, a_weight: Tensor, b: Tensor, b_weight: Tensor) -> Tensor:
    return a * a_weight + b * b_weight


def layer_norm(x: Any, axes: Sequence[int], scale: Any, offset: Any, epsilon: float) -> Tensor:
    """Normalize over `axes`, which are those of the parameters."""
    x = convert(x)
    return ops.normalize(x, list(axes), epsilon, _along(scale, x, axes, 1), _along(offset, x, axes))[0]


def group_norm(x: Any, groups: int, scale: Any, offset: Any, epsilon: float) -> Tensor:
    """Normalize each sample over its positions and each group of its channels, which are last."""
    x = convert(x)
    *outer, channels = ops.dims_of(x)
    split = [groups, channels // groups]
    scale, offset = (
        v if p is None else ops.reshape(ops.cast(p, x.dtype), split) for p, v in ((scale, 1), (offset, 0))
    )
    grouped = ops.normalize(ops.reshape(x, outer + split), [*range(1, x.rank - 1), x.rank], epsilon, scale, offset)
    return ops.reshape(grouped[0], [*outer, channels])


@dataclass(frozen=True)
class RmsNormalize(Block):
    """Divides `x` by its root mean square over `axes`, and multiplies it by a scale that broadcasts."""

    axes: tuple[int, ...]
    epsilon: float

    def body(self, x: Tensor, scale: Tensor) -> Tensor:
        return x * ops.rsqrt(ops.reduce_mean(x * x, self.axes, keepdims=True) + self.epsilon) * scale


def rms_norm(x: Any, axes: Sequence[int], scale: Any, epsilon: float) -> Tensor:
    """Divide by the root mean square over `axes`, which are those of the scale."""
    x = convert(x)
    op = RmsNormalize(axes_of("rms_norm", x, list(axes)) or (), float(epsilon))
    return op(*convert_together(x, _along(scale, x, axes, 1)))


@dataclass(frozen=True)
class L2Normalize(Block):
    """Divides `x` by its Euclidean norm over `axes`, whose square counts as at least `epsilon`."""

    axes: tuple[int, ...]

    def body(self, x: Tensor, epsilon: Tensor) -> Tensor:
        return x * ops.rsqrt(ops.maximum(ops.reduce_sum(x * x, self.axes, keepdims=True), epsilon))


def l2_normalize(x: Any, axis: Any = None, epsilon: Any = 1e-12) -> Tensor:
    """Divide by the Euclidean norm, whose square counts as at least `epsilon`."""
    x, epsilon = convert_together(x, epsilon)
    if x.type.shape is None or (axes := axes_of("l2_normalize", x, axis)) is None:
        return defer(l2_normalize, (x, axis, epsilon), x.type, deciders=axis)
    return L2Normalize(axes)(x, epsilon)


@dataclass(frozen=True)
class LocalResponse(Block):
    """Divides by `(bias + alpha * sum of squares) ** beta`, over `width` neighbouring channels, which are last.

    If `spatial`, the sum is over a window of that width in the element's own channel.
    """

    width: int
    bias: float
    alpha: float
    beta: float
    spatial: bool = False

    def body(self, x: Tensor) -> Tensor:
        if self.spatial:
            nearby = ops.average_pool(x * x, self.width, 1, "same", count_padding=True) * self.width ** (x.rank - 2)
        else:
            channels = ops.reshape(x * x, [-1, ops.shape(x)[-1], 1])
            nearby = ops.reshape(ops.reduce_sum(ops.patches(channels, self.width, 1, "same"), 2), ops.shape(x))
        # These two are inline, and a power is a call.
        return x * ops.exp(-self.beta * ops.log(self.bias + self.alpha * nearby))


def local_response(x: Any, width: int, bias: float, alpha: float, beta: float, spatial: bool = False) -> Tensor:
    return LocalResponse(int(width), float(bias), float(alpha), float(beta), spatial)(convert(x))


def spectral_norm(kernel: Any, vector: Any, iterations: int) -> tuple[Tensor, Tensor]:
    """The largest singular value of a kernel as a matrix, by power iteration from a row, and the next row."""
    matrix = ops.reshape(kernel, [-1, kernel.dims[-1]])
    for _ in range(iterations):
        other = l2_normalize(ops.matmul(vector, matrix, transpose_b=True), epsilon=1e-24)
        vector = l2_normalize(other @ matrix, epsilon=1e-24)
    other, vector = ops.stop_gradient(other), ops.stop_gradient(vector)
    return ops.reduce_sum(other @ matrix * vector), vector
