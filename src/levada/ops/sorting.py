"""Sorting, and selecting by a mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer, defer_all
from levada.core.dispatch import apply_all
from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType, compatible, normalize_axis
from levada.core.tensor import Tensor
from levada.ops.arithmetic import is_finite
from levada.ops.creation import iota, zeros_like
from levada.ops.elementwise import REAL, cast, common_dtype, equal, where
from levada.ops.gathering import gather, scatter_along_axis, take_along_axis
from levada.ops.reduction import argmax, reduce_max, reduce_min, reduce_sum
from levada.ops.shaping import expand_dims, reshape
from levada.ops.sizes import integer, shape


@dataclass(frozen=True)
class ArgSort(Primitive):
    """Equal elements keep their order, whichever the direction. NaN, which is neither less nor greater than
    anything, keeps its place."""

    axis: int
    descending: bool

    def infer(self, x: TensorType) -> TensorType:
        common_dtype("sort", REAL + "bS", x)
        if x.shape is not None and (x.dims[self.axis] or 0) > dtypes.int32.max:
            raise ShapeError(f"sort: axis {self.axis} of shape {x.dims} is too long for positions in int32.")
        return TensorType(dtypes.int32, x.shape)

    def reference(self, x: np.ndarray) -> np.ndarray:
        rows = np.moveaxis(x, self.axis, -1)
        if self.descending:
            order = rows.shape[-1] - 1 - np.argsort(rows[..., ::-1], kind="stable")[..., ::-1]
        else:
            order = np.argsort(rows, kind="stable")
        if (is_missing := rows != rows).any():
            numbers = order[~np.take_along_axis(is_missing, order, -1)]
            order[is_missing], order[~is_missing] = is_missing.nonzero()[-1], numbers
        return np.moveaxis(order, -1, self.axis)

    def differentiable(self, which: int) -> bool:
        return False


def argsort(x: Any, axis: int = -1, descending: bool = False) -> Tensor:
    x = convert(x)
    if x.type.shape is None:
        return defer(argsort, (x, axis, descending), TensorType(dtypes.int32, None))
    return ArgSort(normalize_axis("sort", axis, x.dims), descending)(x)


def sort(x: Any, axis: int = -1, descending: bool = False) -> Tensor:
    x = convert(x)
    return take_along_axis(x, argsort(x, axis, descending), axis)


@dataclass(frozen=True)
class TopK(Primitive):
    """The first `count` elements of a descending `ArgSort` of the last axis: their values, and their positions."""

    count: int

    def infer(self, x: TensorType) -> tuple[TensorType, TensorType]:
        positions = ArgSort(x.rank - 1, descending=True).infer(x).with_shape((*x.dims[:-1], self.count))
        return x.with_shape(positions.dims), positions

    def reference(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        positions = ArgSort(x.ndim - 1, descending=True).reference(x)[..., : self.count]
        return np.take_along_axis(x, positions, -1), positions

    def gradients(
        self, wanted: Sequence[bool], upstreams: Sequence[Any], results: Sequence[Tensor], inputs: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        return [scatter_along_axis(zeros_like(inputs[0]), results[1], upstreams[0], -1, "sum")]


def top_k(x: Any, k: Any) -> tuple[Tensor, ...]:
    """The `k` largest along the last axis, largest first, and their positions.

    NaN keeps its place, as in `sort`, except that the one largest is never NaN while there is a number.
    """
    x, count = convert(x), integer(k)
    if count is None or not x.type.is_static:
        dims = None if x.type.shape is None else (*x.dims[:-1], count)
        return defer_all(top_k, (x, k), [x.type.with_shape(dims), TensorType(dtypes.int32, dims)], deciders=k)
    if not x.rank or not 0 <= count <= x.dims[-1]:
        raise ShapeError(f"top_k: cannot take {count} elements from the last axis of shape {x.dims}.")
    if count != 1:
        return tuple(apply_all(TopK(count), [x]))
    indices = expand_dims(argmax(x, -1, dtypes.int32), -1)
    return take_along_axis(x, indices, -1), indices


def in_top_k(labels: Any, scores: Any, k: Any) -> Tensor:
    """Whether fewer than `k` classes outscore each label's. It is false for a label out of range, and for NaN."""
    labels, scores = expand_dims(cast(labels, dtypes.int32), -1), convert(scores)
    is_label = equal(labels, iota(shape(scores)[-1]))
    own = reduce_sum(where(is_label, scores, 0), -1, keepdims=True)
    is_valid = reduce_max(is_label, -1)
    if scores.dtype.is_floating:
        is_valid &= reduce_min(is_finite(scores), -1)
    return is_valid & (reduce_sum(cast(scores > own, dtypes.int32), -1) < cast(k, dtypes.int32))


@dataclass(frozen=True)
class NonZero(Primitive):
    """One row of coordinates for each element that is not zero. Their number is known only once it has run."""

    def infer(self, x: TensorType) -> TensorType:
        return TensorType(dtypes.int64, (None, None if x.shape is None else x.rank))

    def reference(self, x: np.ndarray) -> np.ndarray:
        return np.argwhere(x)

    def differentiable(self, which: int) -> bool:
        return False


def nonzero(x: Any) -> Tensor:
    return NonZero()(convert(x))


def boolean_mask(x: Any, mask: Any, axis: int = 0) -> Tensor:
    """The elements where `mask` holds. It covers the axes from `axis` on, which become one."""
    x, mask = convert(x), convert(mask)
    if x.type.shape is None or mask.type.shape is None:
        return defer(boolean_mask, (x, mask, axis), x.type.with_shape(None))
    axis = normalize_axis("boolean_mask", axis, x.dims)
    before, after = x.dims[:axis], x.dims[axis + mask.rank :]
    if not mask.rank or not compatible(x.dims[axis : axis + mask.rank], mask.dims):
        raise ShapeError(f"boolean_mask: a mask of shape {mask.dims} does not fit shape {x.dims} at axis {axis}.")
    if not (x.type.is_static and mask.type.is_static):
        return defer(boolean_mask, (x, mask, axis), x.type.with_shape((*before, None, *after)))
    flat = reshape(x, (*before, mask.type.size, *after))
    return gather(flat, nonzero(reshape(mask, [mask.type.size]))[:, 0], axis)
