"""Grouping elements by an integer, or by their value."""

import math
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer
from levada.core.dispatch import apply_all
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType, compatible
from levada.core.tensor import Tensor
from levada.ops.checks import InRange
from levada.ops.creation import ones_like
from levada.ops.elementwise import ANY, cast, common_dtype, maximum, where
from levada.ops.gathering import gather, scatter
from levada.ops.host import Routine
from levada.ops.reduction import identity_of
from levada.ops.shaping import broadcast_to, reshape
from levada.ops.sizes import integer


def segment_reduce(kind: str, data: Any, ids: Any, count: Any, empty: Any = None) -> Tensor:
    """Row i is the sum, mean, prod, max or min of the elements whose id is i. A negative id is in no segment.

    `ids` has the leading axes of `data`. An empty segment gives `empty`. Without that it has a mean of 0, and
    extremes start from their type's finite limits.
    """
    data, ids, length, op = convert(data), convert(ids), integer(count), f"segment_{kind}"
    item = None if None in (data.type.shape, ids.type.shape) else data.dims[ids.rank :]
    if item is not None and not compatible(data.dims[: ids.rank], ids.dims):
        raise ShapeError(f"{op}: ids of shape {ids.dims} must have the leading axes of shape {data.dims}.")
    if length is None or item is None or not (data.type.is_static and ids.type.is_static):
        result = data.type.with_shape(None if item is None else (length, *item))
        return defer(segment_reduce, (kind, data, ids, count, empty), result, deciders=count)
    if kind == "mean":
        sizes = _sizes(ids, length, len(item))
        mean = cast(segment_reduce("sum", data, ids, length) / cast(maximum(sizes, 1), data.dtype), data.dtype)
        return mean if empty is None else where(sizes > 0, mean, empty)
    start = identity_of(kind, data.dtype)
    if empty is None and math.isinf(start):
        start = data.dtype.max if start > 0 else data.dtype.min
    ids = cast(ids, dtypes.int64)
    rows = where(ids < 0, length, InRange(op, length, "id")(maximum(ids, 0)))
    result = scatter(broadcast_to(convert(start, data.dtype), (length + 1, *item)), rows, data, kind)[:length]
    return result if empty is None else where(_sizes(ids, length, len(item)) > 0, result, empty)


def _sizes(ids: Tensor, length: int, item_rank: int) -> Tensor:
    """How many elements each segment has, ready to broadcast against the segments."""
    return reshape(segment_reduce("sum", ones_like(ids, dtypes.int32), ids, length), [length, *[1] * item_rank])


def bincount(values: Any, count: Any, weights: Any = None) -> Tensor:
    """How often each integer in [0, count) occurs, or the sum of its weights. Others are ignored."""
    values = cast(values, dtypes.int32)
    ids = where(values < cast(count, dtypes.int32), values, -1)
    return segment_reduce("sum", ones_like(values) if weights is None else weights, ids, count)


def _places_type(edges: TensorType, values: TensorType, right: TensorType) -> TensorType:
    common_dtype("searchsorted", ANY, edges, values)
    rows = edges.shape and edges.shape[:-1]
    if edges.shape == () or (rows and not compatible(rows, values.shape and values.shape[:-1])):
        raise ShapeError(
            f"searchsorted: shapes {edges.shape} and {values.shape} must differ only in the last axis."
        )
    return TensorType(dtypes.int32, values.shape)


def _find_places(edges: np.ndarray, values: np.ndarray, right: np.ndarray) -> np.ndarray:
    places = np.empty(values.shape, np.int32)
    for row in np.ndindex(edges.shape[:-1]):
        places[row] = edges[row].searchsorted(values[row], "right" if right else "left")
    return places if right else np.where(values == values, places, 0)  # No edge lies below NaN, nor above it.


_places = Routine("searchsorted", _find_places, _places_type)


def searchsorted(edges: Any, values: Any, right: bool = False) -> Tensor:
    """How many of the ascending edges lie below each value, or if `right`, at or below it.

    The edges are one vector, or one for each row of `values`.
    """
    return _places(*convert_together(edges, values), convert(right))


def _firsts_types(x: TensorType) -> list[TensorType]:
    if not compatible(x.shape, (None,)):
        raise ShapeError(f"unique: the input must be a vector, but has shape {x.shape}.")
    some = TensorType(dtypes.int32, (None,))
    return [some, some.with_shape(x.shape or (None,)), some]


def _find_firsts(x: np.ndarray) -> tuple[np.ndarray, ...]:
    _, firsts, groups, counts = np.unique(x, True, True, True, equal_nan=False)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[groups], counts[order]


_firsts = Routine("unique", _find_firsts, _firsts_types)


def unique(x: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The distinct elements of a vector in the order in which they first occur, the position of each element among
    them, and how often each occurs."""
    x = convert(x)
    firsts, groups, counts = apply_all(_firsts, [x])
    return gather(x, firsts), groups, counts
