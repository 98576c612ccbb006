"""Ops that combine the elements along axes."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, Order, View, lowers
from levada.deploy.onnx.writing.steps import Value, integers
from levada.ops.activations import LogSoftmax, Softmax
from levada.ops.host import Routine
from levada.ops.loops import traced_scan
from levada.ops.normalization import Normalize
from levada.ops.products import MatMul
from levada.ops.reduction import ArgExtreme, Reduce, identity_of
from levada.ops.running import Cumulative


def _without(order: Order, axes: tuple[int, ...]) -> Order:
    return tuple(axis - sum(gone < axis for gone in axes) for axis in order if axis not in axes)


@lowers(Reduce)
def _reduce(b: Builder, op: Reduce, x: Tensor) -> View:
    value, order = b.view(x)
    if not op.axes:
        return View(value, order)
    axes = integers(sorted(map(order.index, op.axes)))
    result = b.add(f"Reduce{op.kind.title()}", b.as_number(value), axes, keepdims=int(op.keepdims))
    return View(b.cast(result, x.dtype), order if op.keepdims else _without(order, op.axes))


@lowers(ArgExtreme)
def _arg_extreme(b: Builder, op: ArgExtreme, x: Tensor) -> View:
    value, order = b.view(x)
    name, axis = f"Arg{op.kind.title()}", order.index(op.axis)
    positions = b.add(name, b.as_number(value), dtype=dtypes.int64, axis=axis, keepdims=0)
    return View(b.cast(positions, b.result.dtype), _without(order, (op.axis,)))


@lowers(Softmax, LogSoftmax)
def _softmax(b: Builder, op: Softmax | LogSoftmax, x: Tensor) -> View:
    value, order = b.view(x)
    return View(
        b.add("Softmax" if isinstance(op, Softmax) else "LogSoftmax", value, axis=order.index(op.axis)), order
    )


@lowers(Cumulative)
def _cumulative(b: Builder, op: Cumulative, x: Tensor) -> Any:
    if op.kind == "sum":
        value, order = b.view(x)
        return View(b.cast(b.add("CumSum", b.as_number(value), integers(order.index(op.axis))), x.dtype), order)
    combine = {"prod": ops.multiply, "max": ops.maximum, "min": ops.minimum}[op.kind]

    def step(total: Tensor, item: Tensor) -> tuple[Tensor, Tensor]:
        total = combine(total, item)
        return total, total

    def running(x: Tensor) -> Tensor:
        items = ops.move_axis(x, op.axis, 0)
        start = ops.broadcast_to(np.array(identity_of(op.kind, x.dtype), x.dtype.numpy), items.dims[1:])
        return ops.move_axis(traced_scan(step, start, items)[1], 0, op.axis)

    return b.inline(running, x)


@lowers(Normalize)
def _normalize(b: Builder, op: Normalize, x: Tensor, *parameters: Tensor) -> list[Any] | None:
    first = x.rank - len(op.axes)
    if not op.axes or op.axes[0] != first or any(p.array is None or p.rank > len(op.axes) for p in parameters):
        return None
    # ONNX Runtime refuses to normalize no elements.
    if not same(b.result.dims, x.dims) or not all(isinstance(size, int) and size for size in x.dims[first:]):
        return None
    scale, offset = (Value.of(np.broadcast_to(np.asarray(p.array), x.dims[first:]), x.dtype) for p in parameters)
    _, *statistics = b.inline(op.body, x, *parameters)
    axis = first - x.rank
    return [b.add("LayerNormalization", b.get(x), scale, offset, axis=axis, epsilon=op.epsilon), *statistics]


@lowers(MatMul)
def _matmul(b: Builder, op: MatMul, left: Tensor, right: Tensor) -> Value:
    return b.cast(b.add("MatMul", b.as_number(b.get(left)), b.as_number(b.get(right))), left.dtype)


@lowers(Routine)
def _determinant(b: Builder, op: Routine, *inputs: Tensor) -> Value | None:
    return b.add("Det", b.get(inputs[0])) if op.name == "det" else None
