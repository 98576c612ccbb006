"""Ops whose shapes depend on the values of tensors. They are calls that wait, and ONNX can make the common ones."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import dtypes, nest
from levada.core.deferred import Deferred
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, lowers
from levada.deploy.onnx.writing.moving import FAR
from levada.deploy.onnx.writing.steps import Value, integers
from levada.deploy.onnx.writing.unknown_sizes import with_own_symbols
from levada.ops.buffers import Reserve, write_row
from levada.ops.indexing import one_for_each_axis, subscript


def _vector(b: Builder, values: Any) -> Value:
    """Integers in any form, as one vector."""
    if (known := ops.integers(values)) is not None and None not in known:
        return integers(known)
    if isinstance(values, Tensor):
        return b.add("Reshape", b.cast(b.get(values), dtypes.int64), integers([-1]))
    return b.add("Concat", *(_vector(b, part) for part in nest.flatten(values)), axis=0)


def _iota(b: Builder, length: Any, dtype: Any) -> Value:
    limit = b.add("Squeeze", _vector(b, length))
    return b.cast(b.add("Range", integers(0), limit, integers(1)), b.result.dtype)


def _gather(b: Builder, x: Tensor, indices: Tensor, axis: int, batch_dims: int) -> Value | None:
    return None if batch_dims else b.add("Gather", b.get(x), b.cast(b.get(indices), dtypes.int64), axis=axis)


def _mean(b: Builder, x: Tensor, axis: Any, keepdims: bool) -> Value | None:
    if not x.dtype.is_floating:
        return None
    axes = _vector(b, range(x.rank) if axis is None else axis)
    return b.add("ReduceMean", b.get(x), axes, keepdims=int(keepdims), noop_with_empty_axes=1)


def _index(b: Builder, x: Tensor, key: list[Any]) -> Value | None:
    result, axis = b.get(x), 0
    for item in one_for_each_axis(x, key):
        if item is None:
            result = b.add("Unsqueeze", result, integers([axis]))
        elif not isinstance(item, tuple):
            result = b.add("Gather", result, b.add("Squeeze", _vector(b, item)), axis=axis)
            continue
        elif any(bound is not None for bound in item):
            if (step := 1 if item[2] is None else ops.integer(item[2])) is None:
                return None
            defaults = (0, FAR) if step > 0 else (-1, -FAR)
            ends = [default if end is None else end for end, default in zip(item, defaults, strict=False)]
            result = b.add("Slice", result, *(_vector(b, part) for part in (*ends, axis, step)))
        axis += 1
    return result


def _write_row(
    b: Builder, stacked: Tensor, index: Tensor, value: Tensor, grows: bool, pads: bool = False
) -> Value | None:
    if stacked.type.shape is None or stacked.rank != value.rank + 1 or any(same(x, 0) for x in stacked.dims[1:]):
        return None
    if pads and (None in value.dims or not same(stacked.dims[1:], value.dims)):
        return None
    rows = b.get(stacked)
    if grows:
        rows = b.ordered(b.inline(lambda x, i: Reserve()(x, ops.cast(i, dtypes.int32) + 1), stacked, index)[0])
    place = b.add("Reshape", b.cast(b.get(index), dtypes.int64), integers([1, 1]))
    return b.add("ScatterND", rows, place, b.add("Unsqueeze", b.get(value), integers([0])))


_CALLS: dict[Callable[..., Any], Callable[..., Value | None]] = {
    ops.reshape: lambda b, x, shape: b.add("Reshape", b.get(x), _vector(b, shape), allowzero=1),
    ops.broadcast_to: lambda b, x, shape: b.add("Expand", b.get(x), _vector(b, shape)),
    ops.expand_dims: lambda b, x, axis: b.add("Unsqueeze", b.get(x), _vector(b, axis)),
    ops.squeeze: lambda b, x, axes: b.add("Squeeze", b.get(x), _vector(b, axes)) if axes else b.get(x),
    ops.tile: lambda b, x, counts: b.add("Tile", b.get(x), _vector(b, counts)),
    ops.arange: lambda b, *bounds: b.add("Range", *map(b.get, bounds)),
    ops.iota: _iota,
    ops.gather: _gather,
    ops.reduce_mean: _mean,
    ops.ensure_shape: lambda b, x, shape: b.add("Identity", b.get(x)),
    subscript: _index,
    write_row: _write_row,
}


@lowers(Deferred)
def _call(b: Builder, op: Deferred, *inputs: Tensor) -> Value | list[Value]:
    args, kwargs = op.arguments(inputs)
    result = _CALLS[op.function](b, *args, **kwargs) if op.function in _CALLS else None
    if (results := result or with_own_symbols(b, op, inputs)) is None:
        raise b.refusal("its shape depends on the values of a tensor")
    return results
