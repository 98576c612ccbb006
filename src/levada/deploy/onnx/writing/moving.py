"""Ops that move, pick and repeat elements."""

import itertools
import math
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.graph import Node
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, Order, View, lowers, plain
from levada.deploy.onnx.writing.steps import Value, integers
from levada.ops.creation import Iota
from levada.ops.gathering import Gather, Scatter
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.sizes import ShapeOf
from levada.ops.slicing import WHOLE, Concat, Pad, Slice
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
    literal: dict[str, Any] = {"allowzero": 1} if 0 in op.shape else {}
    return View(b.add("Reshape", value, integers([op.shape[axis] for axis in order]), **literal), order)


def _order_after_reshape(old: Dims, stored: Order, new: Dims) -> Order | None:
    """How the result lies if no element moves. That needs the axes which are joined to be stored side by side."""
    if math.prod(old) <= 1:
        return None
    cuts = {math.prod(old[:i]) for i in range(len(old))} & {math.prod(new[:i]) for i in range(len(new))}

    def block(dims: Dims, axis: int) -> int:
        """An axis of size 1 goes with the one before it."""
        return sum(1 < cut < math.prod(dims[: axis + 1]) for cut in cuts)

    long = [axis for axis in stored if old[axis] > 1]
    runs = [(key, list(axes)) for key, axes in itertools.groupby(long, lambda axis: block(old, axis))]
    blocks = [key for key, _ in runs]
    if len(set(blocks)) < len(blocks) or any(axes != sorted(axes) for _, axes in runs):
        return None
    return tuple(sorted(range(len(new)), key=lambda axis: blocks.index(block(new, axis))))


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
    cut = {axis: bounds for axis, bounds in enumerate(op.bounds) if bounds != WHOLE}
    match x.node, list(cut.items()):
        case Node(ArgSort() as sort, [keys]), [(axis, (0 | None, int(count), 1 | None))] if axis == sort.axis:
            if 0 < count <= x.dims[axis]:
                return _first_sorted(b, sort, keys, count)
    value, order = b.view(x)
    rows = []
    for axis, (start, stop, step) in cut.items():
        first, last = (0, FAR) if (step or 1) > 0 else (-1, -FAR)
        row = (first if start is None else start, last if stop is None else stop, order.index(axis), step or 1)
        # Going backwards from before the first element, Python takes nothing and ONNX takes that element.
        is_before = row[3] < 0 and x.dims[axis] is not None and row[0] < -x.dims[axis]
        rows.append((0, 0, *row[2:]) if is_before else row)
    return View(b.add("Slice", value, *map(integers, zip(*rows, strict=True))) if rows else value, order)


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
    return _first_sorted(b, op, x, x.dims[op.axis])


def _first_sorted(b: Builder, op: ArgSort, x: Tensor, count: int | None) -> View:
    if count is None:
        raise b.refusal("its length depends on the values of a tensor")
    value, order = b.view(x)
    keys, form = b.as_number(value), ("TopK", {"axis": order.index(op.axis), "largest": int(op.descending)})
    _, positions = b.add_all([form], [keys, integers([count])], [keys.dtype, dtypes.int64])
    return View(b.cast(positions, dtypes.int32), order)


@lowers(TopK)
def _top_k(b: Builder, op: TopK, x: Tensor) -> list[View]:
    value, order = b.view(x)
    keys, form = b.as_number(value), ("TopK", {"axis": order.index(x.rank - 1)})
    values, positions = b.add_all([form], [keys, integers([op.count])], [keys.dtype, dtypes.int64])
    return [View(b.cast(values, x.dtype), order), View(b.cast(positions, dtypes.int32), order)]


@lowers(NonZero)
def _nonzero(b: Builder, op: NonZero, x: Tensor) -> View | None:
    return View(b.add("NonZero", b.cast(b.get(x), dtypes.bool_), dtype=dtypes.int64), (1, 0)) if x.rank else None
