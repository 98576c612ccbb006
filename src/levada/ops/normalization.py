"""Normalizing by a tensor's own statistics: the core of batch, layer, group and instance normalization."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert_together
from levada.core.deferred import defer_all
from levada.core.sizes import maximum
from levada.core.tensor import Tensor
from levada.ops.arithmetic import add_n, rsqrt
from levada.ops.elementwise import FLOATING, cast, common_dtype
from levada.ops.reduction import axes_of, moments, reduce_mean, reduce_sum, sum_to
from levada.ops.shaping import broadcast_to, reshape


@dataclass(frozen=True)
class Normalize(Composite):
    """Gives the normalized tensor, and its mean and variance with the reduced axes kept."""

    axes: tuple[int, ...]
    epsilon: float

    def body(self, x: Tensor, scale: Tensor, offset: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mean, variance = moments(x, self.axes, keepdims=True)
        return (x - mean) * rsqrt(variance + self.epsilon) * scale + offset, mean, variance

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor | None]:
        (x, scale, offset), (_, mean, variance) = inputs, results
        of_result, of_mean, of_variance = upstreams
        count = math.prod(x.dims[axis] for axis in self.axes)
        terms, of_scale, of_offset = [], None, None
        if of_result is not None:
            of_x, of_scale, of_offset = NormalizeGradient(self.axes, self.epsilon).results(
                of_result, x, scale, offset, mean, variance
            )
            terms.append(of_x)
        if of_mean is not None:
            terms.append(broadcast_to(of_mean / count, x.dims))
        if of_variance is not None:
            terms.append(2 * of_variance / maximum(count, 1) * (x - mean))
        return [add_n(terms), of_scale, of_offset]


@dataclass(frozen=True)
class NormalizeGradient(Composite):
    """The gradients of Normalize's three inputs, from that of its first result."""

    axes: tuple[int, ...]
    epsilon: float

    def body(
        self, upstream: Tensor, x: Tensor, scale: Tensor, offset: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        inverse = rsqrt(variance + self.epsilon)
        standard = (x - mean) * inverse
        weighted = upstream * standard
        if all(size == 1 for axis, size in enumerate(scale.dims, x.rank - scale.rank) if axis in self.axes):
            # The scale is constant over each sum, as in batch norm, so its own gradient needs the same sums.
            count = math.prod(x.dims[axis] for axis in self.axes)
            shift, slope = (reduce_sum(term, self.axes, keepdims=True) for term in (upstream, weighted))
            of_x = (upstream - shift / count - standard * (slope / count)) * (scale * inverse)
            varies = not all(s in (1, m) for s, m in zip(offset.dims[::-1], mean.dims[::-1], strict=False))
            return of_x, sum_to(slope, scale.dims), sum_to(upstream if varies else shift, offset.dims)
        shift, slope = (reduce_mean(term * scale, self.axes, keepdims=True) for term in (upstream, weighted))
        of_x = (upstream * scale - shift - standard * slope) * inverse
        return of_x, sum_to(weighted, scale.dims), sum_to(upstream, offset.dims)


def normalize(x: Any, axes: Any, epsilon: float, scale: Any = 1, offset: Any = 0) -> Sequence[Tensor]:
    """`(x - mean) / sqrt(variance + epsilon) * scale + offset`, then the mean and the biased variance.

    The statistics are over `axes`, and come without them. `scale` and `offset` broadcast against `x`.
    """
    x, scale, offset = convert_together(x, scale, offset)
    if common_dtype("normalize", FLOATING, x.type, scale.type, offset.type).size < 4:
        wide, *parameters = (cast(part, dtypes.float32) for part in (x, scale, offset))
        return [cast(result, x.dtype) for result in normalize(wide, axes, epsilon, *parameters)]
    if not x.type.is_static:
        statistic = reduce_sum(x, axes).type
        return defer_all(normalize, (x, axes, epsilon, scale, offset), [x.type, statistic, statistic])
    reduced = axes_of("normalize", x, axes) or ()
    result, mean, variance = Normalize(reduced, float(epsilon)).results(x, scale, offset)
    kept = [size for axis, size in enumerate(x.dims) if axis not in reduced]
    return result, reshape(mean, kept), reshape(variance, kept)
