"""Reductions, running totals, order statistics and counts."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.engine.settings import settings
from levada.keras.ops._arrays import _flat_if_no_axis, diagonal, expand_dims, moveaxis, ravel
from levada.keras.ops._promotion import cast, common_type, floating, promoted
from levada.nn.normalization import with_rank


def _summable(x: Any, dtype: Any = None) -> Tensor:
    """Booleans and narrow integers are added up in 32 bits."""
    x = convert(x)
    if dtype is None and x.dtype.kind in "biu" and x.dtype.size < 4:
        dtype = dtypes.uint32 if x.dtype.is_unsigned else dtypes.int32
    return cast(x, dtype or x.dtype)


def sum(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The sum over `axis`, or over everything."""
    return ops.reduce_sum(_summable(x), axis, keepdims)


def prod(x: Any, axis: Any = None, keepdims: bool = False, dtype: Any = None) -> Tensor:
    return ops.reduce_prod(_summable(x, dtype), axis, keepdims)


def max(x: Any, axis: Any = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    largest = ops.reduce_max(x, axis, keepdims)
    return largest if initial is None else ops.maximum(largest, initial)


def min(x: Any, axis: Any = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    smallest = ops.reduce_min(x, axis, keepdims)
    return smallest if initial is None else ops.minimum(smallest, initial)


amax, amin = max, min


def all(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return min(cast(x, bool), axis, keepdims)


def any(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return max(cast(x, bool), axis, keepdims)


def mean(x: Any, axis: Any = None, keepdims: bool = False, *, keep_dims: bool = False) -> Tensor:
    """The mean over `axis`, or over everything."""
    return ops.reduce_mean(floating(x), axis, keepdims or keep_dims)


def var(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.moments(floating(x), axis, keepdims)[1]


def std(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.sqrt(var(x, axis, keepdims))


def ptp(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return max(x, axis, keepdims) - min(x, axis, keepdims)


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.logsumexp(floating(x), axis, keepdims)


def count_nonzero(x: Any, axis: Any = None) -> Tensor:
    return sum(cast(x, bool), axis)


def average(x: Any, axis: Any = None, weights: Any = None) -> Tensor:
    if weights is None:
        return mean(x, axis)
    x, weights = promoted(x, weights, at_least=float)
    if weights.rank != x.rank:
        weights = ops.reshape(weights, [-1, *[1] * (x.rank - 1 - np.asarray(axis).item() % x.rank)])
    return sum(x * weights, axis) / sum(ops.broadcast_to(weights, ops.shape(x)), axis)


def trace(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return sum(diagonal(x, offset, axis1, axis2), -1)


def _zeros_ordered(x: Tensor) -> Tensor:
    """To Keras's argmax and argmin, -0.0 is less than 0.0."""
    if not x.dtype.is_floating:
        return x
    x = cast(x, common_type(x.dtype, dtypes.float32))
    return ops.where(ops.equal(x, 0), ops.where(1 / x < 0, -float(np.finfo(x.dtype.numpy).tiny), x), x)


def _position(find: Callable[..., Tensor], x: Any, axis: int | None, keepdims: bool) -> Tensor:
    found = find(*_flat_if_no_axis(_zeros_ordered(convert(x)), axis), dtypes.int32)
    return expand_dims(found, range(convert(x).rank) if axis is None else axis) if keepdims else found


def argmax(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return _position(ops.argmax, x, axis, keepdims)


def argmin(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return _position(ops.argmin, x, axis, keepdims)


def _running(kind: str, x: Any, axis: int | None, dtype: Any) -> Tensor:
    """Unlike a total, a running one keeps a narrow type."""
    (x,) = promoted(x if dtype is None else cast(x, dtype), at_least=int)
    return ops.cumulative(kind, *_flat_if_no_axis(x, axis))


def cumsum(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    return _running("sum", x, axis, dtype)


def cumprod(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    return _running("prod", x, axis, dtype)


def _without_nan(x: Any, neutral: float) -> Tensor:
    x = convert(x)
    return ops.where(ops.is_nan(x), neutral, x) if x.dtype.is_floating else x


def nansum(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return sum(_without_nan(x, 0), axis, keepdims)


def nanprod(x: Any, axis: Any = None, keepdims: bool = False, dtype: Any = None) -> Tensor:
    return prod(_without_nan(x, 1), axis, keepdims, dtype)


def nancumsum(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    return cumsum(_without_nan(x, 0), axis, dtype)


def nancumprod(x: Any, axis: int | None = None, dtype: Any = None) -> Tensor:
    return cumprod(_without_nan(x, 1), axis, dtype)


def nanmean(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    total = nansum(floating(x), axis, keepdims)
    return total / cast(sum(~ops.is_nan(x), axis, keepdims), total.dtype)


def nanvar(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    x = floating(x)
    return nanmean(ops.square(x - nanmean(x, axis, True)), axis, keepdims)


def nanstd(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.sqrt(nanvar(x, axis, keepdims))


def _nan_position(find: Callable[..., Tensor], worst: float, x: Any, axis: int | None, keepdims: bool) -> Tensor:
    return ops.where(all(ops.is_nan(floating(x)), axis, keepdims), -1, find(_without_nan(x, worst), axis, keepdims))


def nanargmax(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """It is -1 where all the values are NaN."""
    return _nan_position(argmax, -math.inf, x, axis, keepdims)


def nanargmin(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return _nan_position(argmin, math.inf, x, axis, keepdims)


def _nan_if_all_are(result: Tensor, x: Any, axis: Any, keepdims: bool) -> Tensor:
    return ops.where(all(ops.is_nan(x), axis, keepdims), math.nan, result) if result.dtype.is_floating else result


def nanmax(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return _nan_if_all_are(max(_without_nan(x, -math.inf), axis, keepdims), x, axis, keepdims)


def nanmin(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return _nan_if_all_are(min(_without_nan(x, math.inf), axis, keepdims), x, axis, keepdims)


def diff(a: Any, n: int = 1, axis: int = -1) -> Tensor:
    if n < 1:
        return convert(a)
    later, earlier = ops.slice_axis(a, axis, 1, None), ops.slice_axis(a, axis, 0, -1)
    return diff(later ^ earlier if later.dtype.is_bool else later - earlier, n - 1, axis)


def sort(x: Any, axis: int | None = -1) -> Tensor:
    return ops.sort(*_flat_if_no_axis(x, axis))


def argsort(x: Any, axis: int | None = -1) -> Tensor:
    return ops.argsort(*_flat_if_no_axis(x, axis if convert(x).rank else None))


def top_k(x: Any, k: Any, sorted: bool = True, is_stable: bool = True) -> tuple[Tensor, ...]:
    """The result is always sorted and stable, which suits any request."""
    return ops.top_k(x, k)


def in_top_k(targets: Any, predictions: Any, k: Any) -> Tensor:
    return ops.in_top_k(targets, predictions, k)


def argpartition(x: Any, kth: int, axis: int | None = -1) -> Tensor:
    """The positions of the `kth + 1` least values, sorted by value, and then the others in their own order."""
    order, axis = argsort(x, axis), axis or 0
    least, others = ops.slice_axis(order, axis, 0, kth + 1), ops.slice_axis(order, axis, kth + 1, None)
    return ops.concat([least, ops.sort(others, axis)], axis)


def _quantile(x: Any, q: Any, axis: Any, method: str, keepdims: bool, skips_nan: bool) -> Tensor:
    x, q = floating(x), cast(convert(q), dtypes.float64)
    axes = sorted(each % x.rank for each in ops.integers(range(x.rank) if axis is None else axis) or ())
    rows = ops.flatten(moveaxis(x, axes, range(-len(axes), 0)), x.rank - len(axes))
    ordered, counts = ops.sort(_without_nan(rows, math.inf)), sum(~ops.is_nan(rows), -1, True)
    place = ravel(q) * cast(ops.maximum(counts - 1, 0), dtypes.float64)
    below, above = ops.floor(place), ops.ceil(place)
    chosen = {
        "linear": place,
        "lower": below,
        "higher": above,
        "nearest": ops.rint(place),
        "midpoint": (below + above) / 2,
    }
    low, high = (ops.take_along_axis(ordered, cast(end, dtypes.int32), -1) for end in (below, above))
    share = cast(chosen[method] - below, x.dtype)
    between = low * (1 - share) + high * share
    result = ops.where(ops.equal(share, 0), low, ops.where(ops.equal(share, 1), high, between))
    result = ops.where(counts < (1 if skips_nan else ops.dims_of(rows)[-1]), math.nan, result)
    result = expand_dims(result, axes) if keepdims else result
    return ops.move_axis(result, -1, 0) if q.rank else result[..., 0]


def quantile(x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False) -> Tensor:
    """It is NaN if any of the values is."""
    return _quantile(x, q, axis, method, keepdims, skips_nan=False)


def nanquantile(x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False) -> Tensor:
    return _quantile(x, q, axis, method, keepdims, skips_nan=True)


def nanpercentile(x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False) -> Tensor:
    return nanquantile(x, cast(q, settings.floatx) / 100, axis, method, keepdims)


def nanmedian(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return nanquantile(x, 0.5, axis, keepdims=keepdims)


def percentile(x: Any, q: Any, axis: Any = None, method: str = "linear", keepdims: bool = False) -> Tensor:
    return quantile(x, cast(q, settings.floatx) / 100, axis, method, keepdims)


def median(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return quantile(x, 0.5, axis, keepdims=keepdims)


def searchsorted(sorted_sequence: Any, values: Any, side: str = "left") -> Tensor:
    """The positions are int32, or int64 in a sequence of unknown length."""
    edges, values = promoted(sorted_sequence, values)
    places = ops.searchsorted(edges, ravel(values), {"left": False, "right": True}[side])
    return cast(ops.reshape(places, ops.shape(values)), dtypes.int32 if edges.type.is_static else dtypes.int64)


def digitize(x: Any, bins: Any) -> Tensor:
    return cast(searchsorted(bins, x, "right"), dtypes.int32)


def isin(x1: Any, x2: Any, assume_unique: bool = False, invert: bool = False) -> Tensor:
    x, among = promoted(x1, x2)
    return any(ops.equal(x[..., None], ravel(among)), -1) ^ invert


def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Tensor:
    """Of a vector, or of each row of a matrix."""
    weights = None if weights is None else cast(weights, common_type(convert(x).dtype, convert(weights).dtype))
    x = cast(x, dtypes.int32)
    count = max(x, initial=minlength - 1) + 1
    if x.rank == 1:
        return ops.bincount(x, count, weights)
    rows = ops.dims_of(x)[0]
    return ops.reshape(ops.bincount(x + ops.iota(rows)[:, None] * count, rows * count, weights), [rows, count])


def histogram(x: Any, bins: int = 10, range: Any = None) -> tuple[Tensor, Tensor]:
    """The counts and the bins' edges, both of the type of `x`. The last bin holds its upper edge."""
    x = convert(x)
    if x.rank > 1 or not isinstance(bins, int) or bins < 1:
        raise ValueError(f"A histogram takes a vector and a number of bins, not shape {x.dims} and {bins!r}.")
    if range is not None and range[1] <= range[0]:
        raise ValueError(f"`range` must rise, but is {range}.")
    low, high = (min(x), max(x)) if range is None else range
    edges = cast(ops.linspace(cast(low, floating(x).dtype), cast(high, floating(x).dtype), bins + 1), x.dtype)
    inside = cast((x >= cast(low, x.dtype)) & (x <= cast(high, x.dtype)), x.dtype)
    return ops.bincount(searchsorted(edges[1:-1], x, "right"), bins, inside), edges


def unique(
    x: Any,
    sorted: bool = True,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    """The distinct values, and whichever are asked for of their first positions, the inverse and their counts."""
    x = convert(x)
    if axis is not None and x.rank > 1:
        raise NotImplementedError("Levada lacks `unique` along an axis.")
    values, inverse, counts = ops.unique(ravel(x))
    if sorted:
        order = ops.argsort(values)
        values, counts, inverse = (
            ops.gather(values, order),
            ops.gather(counts, order),
            ops.gather(ops.argsort(order), inverse),
        )
    firsts = ops.segment_reduce("min", ops.iota(ops.size(x)), inverse, ops.size(values))
    if size is not None:
        fills = [(values, fill_value or 0), (firsts, 1), (counts, 0)]
        values, firsts, counts = (
            ops.reshape(ops.pad(part, [(0, size)], fill)[:size], [size]) for part, fill in fills
        )
    extras = [(return_index, firsts), (return_inverse, ops.reshape(inverse, ops.shape(x))), (return_counts, counts)]
    wanted = [cast(part, dtypes.int32) for is_wanted, part in extras if is_wanted]
    return (values, *wanted) if wanted else values


def corrcoef(x: Any) -> Tensor:
    """Between the rows of a matrix."""
    centred = floating(x) - mean(x, -1, True)
    unit = centred / ops.norm(centred, axis=-1, keepdims=True)
    return ops.clip(ops.tensordot(unit, unit, (-1, -1)), -1, 1)


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Tensor:
    y = ops.move_axis(floating(y), axis, -1)
    if x is not None:
        x = cast(x, y.dtype)
        dx = diff(x if x.rank == 1 else ops.move_axis(x, axis, -1))
    return sum((y[..., 1:] + y[..., :-1]) / 2 * cast(dx, y.dtype), -1)


def _by_segment(kind: str, data: Any, segment_ids: Any, num_segments: Any, sorted: bool) -> Tensor:
    """If the ids are `sorted`, the extreme of an empty segment is 0, rather than the limit of its type."""
    count = max(segment_ids) + 1 if num_segments is None else num_segments
    result = ops.segment_reduce(kind, data, segment_ids, count)
    if sorted and kind in ("max", "min"):
        return ops.where(with_rank(ops.bincount(segment_ids, count) > 0, result.rank), result, 0)
    return result


def segment_sum(data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False) -> Tensor:
    return _by_segment("sum", data, segment_ids, num_segments, sorted)


def segment_prod(data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False) -> Tensor:
    return _by_segment("prod", data, segment_ids, num_segments, sorted)


def segment_max(data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False) -> Tensor:
    return _by_segment("max", data, segment_ids, num_segments, sorted)


def segment_min(data: Any, segment_ids: Any, num_segments: Any = None, sorted: bool = False) -> Tensor:
    return _by_segment("min", data, segment_ids, num_segments, sorted)
