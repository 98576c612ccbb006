"""Ops that move, pick and repeat elements."""

import itertools
import math
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.primitive import SizeValues
from levada.core.shapes import Dims
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, Order, View, lowers, plain
from levada.deploy.onnx.writing.steps import Value, integers
from levada.ops.creation import Iota
from levada.ops.gathering import Gather, Scatter
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.sizes import ShapeOf
from levada.ops.slicing import Concat, Pad, Slice
from levada.ops.sorting import ArgSort, NonZero, TopK

FAR = 2**63 - 1
"""A bound that lies past the end of any axis."""


@lowers(Transpose)
def _transpose(b: Builder, op: Transpose, x: Tensor) -> View:
    value, order = b.view(x)
    return View(value, tuple(op.order.index(axis) for axis in order))


@lowers(Reshape)
def _reshape(b: Builder, op: Reshape, x: Tensor) -> View:
    value, stored = b.view(x)
    order = None if stored == plain(x.rank) else _order_after_reshape(x.dims, stored, op.shape)
    if order is None:
        value, order = b.get(x), plain(len(op.shape))
    return View(b.add("Reshape", value, integers([op.shape[axis] for axis in order]), allowzero=1), order)


def _order_after_reshape(old: Dims, stored: Order, new: Dims) -> Order | None:
    """How the result lies if no element moves. That needs the axes which are joined to be stored side by side."""
    if math.prod(old) in {0, 1}:
        return None
    cuts = ({math.prod(old[:i]) for i in range(len(old))} & {math.prod(new[:i]) for i in range(len(new))}) - {1}

    def block(dims: Dims, axis: int) -> int:
        """An axis of size 1 goes with the one before it."""
        return len(cuts & {math.prod(dims[:i]) for i in range(axis + 1)} - {math.prod(dims[: axis + 1])})

    long = [axis for axis in stored if not same(old[axis], 1)]
    runs = [(key, list(axes)) for key, axes in itertools.groupby(long, lambda axis: block(old, axis))]
    blocks = [key for key, _ in runs]
    if len(set(blocks)) < len(blocks) or any(axes != sorted(axes) for _, axes in runs):
        return None
    return tuple(sorted(range(len(new)), key=lambda axis: blocks.index(block(new, axis))))


@lowers(SizeValues)
def _sizes(b: Builder, op: SizeValues) -> Value:
    return Value(op.type.dtype, op.type.shape, sizes=op.sizes)


@lowers(BroadcastTo)
def _broadcast(b: Builder, op: BroadcastTo, x: Tensor) -> View:
    order = b.common_order([x])
    return View(b.add("Expand", b.get(x, order), integers([op.shape[axis] for axis in order])), order)


@lowers(Iota)
def _iota(b: Builder, op: Iota) -> Value:
    return b.cast(b.add("Range", integers(0), integers(op.length), integers(1)), op.dtype)


@lowers(ShapeOf)
def _shape(b: Builder, op: ShapeOf, x: Tensor) -> Value:
    return b.cast(b.add("Shape", b.get(x), dtype=dtypes.int64), op.dtype)


@lowers(Slice)
def _slice(b: Builder, op: Slice, x: Tensor) -> View:
    value, order = b.view(x)
    rows, flips = [], []
    for axis, (start, stop, step) in zip(map(order.index, range(x.rank)), op.bounds, strict=True):
        step = 1 if step is None else int(step)
        if step < 0 and start is not None:
            # Going backwards from before the first element, Python takes nothing and ONNX takes that element.
            flips.append((-1, -FAR, axis, -1))
            start, stop, step = -1 - start, None if stop is None else -1 - stop, -step
        first, last = (0, FAR) if step > 0 else (-1, -FAR)
        if not same((start, stop, step), (None, None, 1)):
            rows.append((first if start is None else start, last if stop is None else stop, axis, step))
    for table in filter(None, (flips, rows)):
        value = b.add("Slice", value, *map(integers, zip(*table, strict=True)))
    return View(value, order)


@lowers(Pad)
def _pad(b: Builder, op: Pad, x: Tensor, filling: Tensor) -> Any:
    if not x.rank:
        return b.view(x)
    if any(between for _, _, between in op.widths):
        return b.inline(lambda x, filling: _spread(op, x, filling), x, filling)
    value, order = b.view(x)
    widths = integers([op.widths[axis][side] for side in (0, 1) for axis in order])
    return View(b.cast(b.add("Pad", b.as_number(value), widths, b.as_number(b.get(filling))), x.dtype), order)


def _spread(op: Pad, x: Tensor, filling: Tensor) -> Tensor:
    for axis, (_, _, between) in enumerate(op.widths):
        if between:
            widths = [(0, between * (other == axis + 1)) for other in range(x.rank + 1)]
            runs = ops.pad(ops.expand_dims(x, axis + 1), widths, filling)
            joined = ops.reshape(runs, (*x.dims[:axis], x.dims[axis] * (between + 1), *x.dims[axis + 1 :]))
            x = ops.slice_axis(joined, axis, None, -between)
    return ops.pad(x, [widths[:2] for widths in op.widths], filling)


@lowers(Concat)
def _concat(b: Builder, op: Concat, *parts: Tensor) -> View:
    order = b.common_order(parts)
    return View(b.add("Concat", *(b.get(part, order) for part in parts), axis=order.index(op.axis)), order)


def _positions(b: Builder, indices: Tensor) -> Value:
    return b.get(indices) if indices.dtype is dtypes.int32 else b.cast(b.get(indices), dtypes.int64)


@lowers(Gather)
def _gather(b: Builder, op: Gather, x: Tensor, indices: Tensor) -> View:
    value, stored = b.view(x)
    places = [range(axis, axis + 1) for axis in range(op.axis)] + [range(op.axis, op.axis + indices.rank)]
    places += [range(axis, axis + 1) for axis in range(op.axis + indices.rank, b.result.rank)]
    order = tuple(place for axis in stored for place in places[axis])
    return View(b.add("Gather", value, _positions(b, indices), axis=stored.index(op.axis)), order)


@lowers(Scatter)
def _scatter(b: Builder, op: Scatter, target: Tensor, indices: Tensor, updates: Tensor) -> Value:
    values = b.get(updates)
    if (
        op.kind == "set"
    ):  # Which of several updates of a row wins is open in ONNX, so each becomes the last of them.

        def last_updates(indices: Tensor, updates: Tensor) -> Tensor:
            last = Scatter("max")(ops.zeros(target.dims[:1], dtypes.int32), indices, ops.iota(indices.dims[0]))
            return Gather(0)(updates, Gather(0)(last, indices))

        (chosen,) = b.inline(last_updates, indices, updates)
        values = b.ordered(chosen)
    rows = b.add("Unsqueeze", b.cast(b.get(indices), dtypes.int64), integers([1]))
    reduction = {"set": "none", "sum": "add", "prod": "mul"}.get(op.kind, op.kind)
    result = b.add("ScatterND", b.as_number(b.get(target)), rows, b.as_number(values), reduction=reduction)
    return b.cast(result, target.dtype)


@lowers(ArgSort)
def _argsort(b: Builder, op: ArgSort, x: Tensor) -> View:
    if (count := x.dims[op.axis]) is None:
        raise b.refusal("its length depends on the values of a tensor")
    value, order = b.view(x)
    keys, attributes = b.as_number(value), {"axis": order.index(op.axis), "largest": int(op.descending)}
    _, positions = b.add_all("TopK", [keys, integers([count])], [keys.dtype, dtypes.int64], **attributes)
    return View(b.cast(positions, dtypes.int32), order)


@lowers(TopK)
def _top_k(b: Builder, op: TopK, x: Tensor) -> list[View]:
    value, order = b.view(x)
    keys, axis = b.as_number(value), order.index(x.rank - 1)
    values, positions = b.add_all("TopK", [keys, integers([op.count])], [keys.dtype, dtypes.int64], axis=axis)
    return [View(b.cast(values, x.dtype), order), View(b.cast(positions, dtypes.int32), order)]


@lowers(NonZero)
def _nonzero(b: Builder, op: NonZero, x: Tensor) -> View | None:
    return View(b.add("NonZero", b.cast(b.get(x), dtypes.bool_), dtype=dtypes.int64), (1, 0)) if x.rank else None
