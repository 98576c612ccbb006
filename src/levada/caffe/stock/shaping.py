"""Layers that move, pick or add up elements."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.caffe.blob import Blob
from levada.caffe.layer import Layer, register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import axis_of, channels_last, check_rank, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor

register_layer("Silence")(lambda layer, x, *more: None)
register_layer("Split")(lambda layer, x: [x] * layer.tops)


def _either_axis(param: Any, older: str, x: Tensor) -> int:
    require(not (param.HasField("axis") and param.HasField(older)), f"it has both axis and {older}.")
    return axis_of(x, getattr(param, older) if param.HasField(older) else param.axis)


def _inside(axis: int, x: Tensor) -> int:
    """Where an axis is once the channels are last."""
    return axis if axis == 0 else x.rank - 1 if axis == 1 else axis - 1


@register_layer("Concat")
def concat(layer: Call, first: Tensor, *others: Tensor) -> Tensor:
    axis, xs = _either_axis(layer.param, "concat_dim", first), [first, *others]
    rests = [(x.rank, x.dims[:axis], x.dims[axis + 1 :]) for x in xs]
    if any(rest != rests[0] for rest in rests):
        raise ShapeError(
            f"its bottoms may differ only in axis {axis}, but are {', '.join(str(x.dims) for x in xs)}."
        )
    if first.rank < 4:
        return ops.concat(xs, axis)
    return channels_last(lambda *xs: ops.concat(xs, _inside(axis, first)), *xs)


def _cut(x: Tensor, axis: int, start: int, stop: int) -> Tensor:
    if x.rank < 4:
        return ops.slice_axis(x, axis, start, stop)
    return channels_last(lambda x: ops.slice_axis(x, _inside(axis, x), start, stop), x)


@register_layer("Slice")
def slices(layer: Call, x: Tensor) -> list[Tensor]:
    axis, points = _either_axis(layer.param, "slice_dim", x), list(layer.param.slice_point)
    size = x.dims[axis]
    if not points:
        require(
            layer.tops and not size % layer.tops, f"its {layer.tops} tops cannot share an axis of {size} evenly."
        )
        points = [size // layer.tops * part for part in range(1, layer.tops)]
    bounds = list(itertools.pairwise([0, *points, size]))
    require(
        all(start < stop for start, stop in bounds), f"its slice_point {points} must rise from 1 to {size - 1}."
    )
    return [_cut(x, axis, *pair) for pair in bounds]


@register_layer("Crop")
def crop(layer: Call, x: Tensor, model: Tensor) -> Tensor:
    require(x.rank == model.rank, f"its bottoms must have one rank, but have the shapes {x.dims} and {model.dims}.")
    axes, offsets = range(axis_of(x, layer.param.axis), x.rank), list(layer.param.offset) or [0]
    require(len(offsets) in (1, len(axes)), f"it crops {len(axes)} axes, but has {len(offsets)} of offset.")
    for axis, offset in zip(axes, itertools.cycle(offsets)):
        if (stop := offset + model.dims[axis]) > x.dims[axis]:
            raise ShapeError(f"cannot crop axis {axis}, of size {x.dims[axis]}, from {offset} to {stop}.")
        x = _cut(x, axis, offset, stop)
    return x


@register_layer("Flatten")
def flatten(layer: Call, x: Tensor) -> Tensor:
    start, stop = axis_of(x, layer.param.axis), axis_of(x, layer.param.end_axis) + 1
    return ops.reshape(x, [*x.dims[:start], math.prod(x.dims[start:stop]), *x.dims[stop:]])


@register_layer("Reshape")
def reshape(layer: Call, x: Tensor) -> Tensor:
    param, sizes = layer.param, layer.param.shape.dim
    start = param.axis if param.axis >= 0 else x.rank + param.axis + 1
    stop = x.rank if param.num_axes == -1 else start + param.num_axes
    require(0 <= start <= stop <= x.rank, f"its axis and num_axes do not fit a bottom of shape {x.dims}.")
    require(all(sizes[x.rank - start :]), f"a dim of 0 copies a size, but its bottom has only {x.dims}.")
    middle = [size or x.dims[axis] for axis, size in enumerate(sizes, start)]
    return ops.reshape(x, [*x.dims[:start], *middle, *x.dims[stop:]])


@register_layer("Permute")
def permute(layer: Call, x: Tensor) -> Tensor:
    order = layer.param.order
    return ops.transpose(x, [*order, *(axis for axis in range(x.rank) if axis not in order)])


@register_layer("Tile")
def tile(layer: Call, x: Tensor) -> Tensor:
    require(layer.param.tiles > 0, "its tiles must be at least 1.")
    along = axis_of(x, layer.param.axis)
    return ops.tile(x, [layer.param.tiles if axis == along else 1 for axis in range(x.rank)])


@register_layer("BatchReindex")
def batch_reindex(layer: Call, x: Tensor, rows: Tensor) -> Tensor:
    check_rank(rows, 1, "rows")
    return ops.gather(x, ops.cast(rows, "int32"))


@register_layer("Reduction")
def reduction(layer: Call, x: Tensor) -> Tensor:
    param = layer.param
    terms = abs(x) if param.operation == param.ASUM else x * x if param.operation == param.SUMSQ else x
    reduce = ops.reduce_mean if param.operation == param.MEAN else ops.reduce_sum
    return reduce(terms, list(range(axis_of(x, param.axis), x.rank))) * param.coeff


@register_layer("ArgMax")
def arg_max(layer: Call, x: Tensor) -> Tensor:
    param, has_axis = layer.param, layer.param.HasField("axis")
    rows = ops.move_axis(x, axis_of(x, param.axis), -1) if has_axis else ops.flatten(x, 1)
    length = rows.dims[-1]
    require(1 <= param.top_k <= length, f"its top_k must be from 1 to {length}, but is {param.top_k}.")
    backwards = ops.reverse(ops.stop_gradient(rows), [rows.rank - 1])  # Of equal elements, the last wins.
    if param.top_k == 1:
        values, places = ops.reduce_max(backwards, -1, True), ops.expand_dims(ops.argmax(backwards), -1)
    else:
        values, places = ops.top_k(backwards, param.top_k)
    places = ops.cast(length - 1 - places, x.dtype)
    if has_axis:
        return ops.move_axis(values if param.out_max_val else places, -1, axis_of(x, param.axis))
    y = ops.stack([places, values] if param.out_max_val else [places], 1)
    return ops.reshape(y, [*y.dims, *[1] * (x.rank - 3)])


@register_layer("Filter")
class Filter(Layer):
    """The rows for which its last bottom is not 0. The values decide the shapes, so Python runs it."""

    def setup(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        require(len(bottom) == len(top) + 1 > 1, "it needs a bottom for each top, and then the selector.")
        self._rows = np.arange(bottom[-1].num)

    def reshape(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        if any(blob.shape[:1] != (bottom[-1].count,) for blob in bottom):
            raise ShapeError(f"its selector must have one element for each row, in {[b.shape for b in bottom]}.")
        for x, y in zip(bottom, top, strict=False):
            y.reshape(len(self._rows), *x.shape[1:])

    def forward(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        self._rows = np.flatnonzero(bottom[-1].data)
        for x, y in zip(bottom, top, strict=False):
            y._data.put(x.data[self._rows])

    def backward(self, top: Sequence[Blob], propagate_down: Sequence[bool], bottom: Sequence[Blob]) -> None:
        for x, y in itertools.compress(zip(bottom, top, strict=False), propagate_down):
            x.diff[...] = 0
            x.diff[self._rows] = y.diff
