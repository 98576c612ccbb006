"""Tensors from sizes, and the sizes of tensors."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, shapes
from levada.core.conversion import convert, convert_together
from levada.core.shapes import TensorShape
from levada.core.tensor import Operand, Tensor
from levada.tf._conventions import op


@op
def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of zeros."""
    return ops.zeros(shape, dtype or dtypes.float32)


@op
def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of ones."""
    return ops.ones(shape, dtype or dtypes.float32)


@op
def zeros_like(input: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Zeros in the shape of a tensor."""
    return ops.zeros_like(input, dtype)


@op
def ones_like(input: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Ones in the shape of a tensor."""
    return ops.ones_like(input, dtype)


@op
def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    """A tensor with one value throughout."""
    return ops.broadcast_to(ops.reshape(value, ()), dims)


@op
def shape(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The sizes as a tensor, which also serves where they are unknown while tracing."""
    return ops.shape(input, out_type or dtypes.int32)


@op
def shape_n(input: Any, out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    return [ops.shape(x, out_type) for x in input]


@op
def size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    """The number of elements, as a tensor."""
    return ops.size(input, out_type or dtypes.int32)


@op
def rank(input: Any, name: str | None = None) -> Tensor:
    return ops.size(ops.shape(input))


@op
def linspace(start: Any, stop: Any, num: Any, axis: Any = 0, name: str | None = None) -> Tensor:
    return ops.move_axis(ops.linspace(start, stop, num), 0, axis)


@op
def complex(real: Any, imag: Any, name: str | None = None) -> Tensor:
    return ops.make_complex(real, imag)


@op
def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    return ops.bitcast(input, type)


@op
def range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = None) -> Tensor:
    """Without a `dtype`, the result has the widest of the three bounds'."""
    bounds: tuple[Any, ...] = (0, start, delta) if limit is None else (start, limit, delta)
    if dtype is None:
        bounds = tuple(map(convert, bounds))
        dtype = max((bound.dtype for bound in bounds), key=lambda kind: (kind.is_floating, kind.size))
    bounds = tuple(ops.cast(x, dtype) if isinstance(x, Operand) else convert(x, dtype) for x in bounds)
    return ops.arange(*(ops.stop_gradient(x) if x.dtype.is_floating else x for x in bounds))


@op
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Each index as a row of `depth` values, which is on at that index only."""
    given = convert_together(*(convert(value, dtype) for value in (on_value, off_value) if value is not None))
    dtype = given[0].dtype if given else dtype or dtypes.float32
    on, off = (
        ops.ones((), dtype) if on_value is None else given[0],
        ops.zeros((), dtype) if off_value is None else given[-1],
    )
    indices = convert(indices, dtypes.int64) if isinstance(indices, np.ndarray) else indices
    return ops.stop_gradient(ops.one_hot(indices, depth, on, off, -1 if axis is None else axis))


@op
def sequence_mask(lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool_, name: str | None = None) -> Tensor:
    lengths = convert(lengths)
    width = ops.maximum(ops.reduce_max(lengths), 0) if maxlen is None else convert(maxlen)
    steps = ops.iota(ops.cast(ops.ceil(width) if width.dtype.is_floating else width, dtypes.int32), width.dtype)
    return ops.cast(steps < ops.expand_dims(ops.cast(lengths, width.dtype), -1), dtype)


@op
def meshgrid(*args: Any, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: `indexing` must be 'xy' or 'ij', not {indexing!r}.")
    return ops.meshgrid(args, cartesian=indexing == "xy")


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    return TensorShape(shapes.broadcast("broadcast", TensorShape(shape_x).sizes, TensorShape(shape_y).sizes))


@op
def broadcast_dynamic_shape(shape_x: Any, shape_y: Any, name: str | None = None) -> Tensor:
    return ops.shape(ops.zeros(shape_x, dtypes.bool_) | ops.zeros(shape_y, dtypes.bool_))


@op
def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    return ops.ensure_shape(x, TensorShape(shape).sizes)
