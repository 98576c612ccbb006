"""Tensors from sizes, and the sizes of tensors."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, shapes
from levada.core.conversion import convert, convert_together
from levada.core.docstrings import describe
from levada.core.shapes import TensorShape
from levada.core.tensor import Operand, Tensor
from levada.tf._conventions import name_functions, op

zeros = op(lambda shape, dtype=dtypes.float32: ops.zeros(shape, dtype or dtypes.float32))
ones = op(lambda shape, dtype=dtypes.float32: ops.ones(shape, dtype or dtypes.float32))
zeros_like = op(lambda input, dtype=None: ops.zeros_like(input, dtype))
ones_like = op(lambda input, dtype=None: ops.ones_like(input, dtype))
fill = op(lambda dims, value: ops.broadcast_to(ops.reshape(value, ()), dims))
shape = op(lambda input, out_type=None: ops.shape(input, out_type or dtypes.int32))
shape_n = op(lambda input, out_type=dtypes.int32: [ops.shape(x, out_type) for x in input])
size = op(lambda input, out_type=None: ops.size(input, out_type or dtypes.int32))
rank = op(lambda input: ops.size(ops.shape(input)))
linspace = op(lambda start, stop, num, axis=0: ops.move_axis(ops.linspace(start, stop, num), 0, axis))
complex = op(lambda real, imag: ops.make_complex(real, imag))
bitcast = op(lambda input, type: ops.bitcast(input, type))


@op
def range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None) -> Tensor:
    """Without a `dtype`, the result has the widest of the three bounds'."""
    bounds: tuple[Any, ...] = (0, start, delta) if limit is None else (start, limit, delta)
    if dtype is None:
        bounds = tuple(map(convert, bounds))
        dtype = max((bound.dtype for bound in bounds), key=lambda kind: (kind.is_floating, kind.size))
    bounds = tuple(ops.cast(x, dtype) if isinstance(x, Operand) else convert(x, dtype) for x in bounds)
    return ops.arange(*(ops.stop_gradient(x) if x.dtype.is_floating else x for x in bounds))


@op
def one_hot(
    indices: Any, depth: Any, on_value: Any = None, off_value: Any = None, axis: Any = None, dtype: Any = None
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
def sequence_mask(lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool_) -> Tensor:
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
def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    return ops.shape(ops.zeros(shape_x, dtypes.bool_) | ops.zeros(shape_y, dtypes.bool_))


ensure_shape = op(lambda x, shape: ops.ensure_shape(x, TensorShape(shape).sizes))


name_functions(globals())

describe(
    globals(),
    zeros="A tensor of zeros.",
    ones="A tensor of ones.",
    fill="A tensor with one value throughout.",
    zeros_like="Zeros in the shape of a tensor.",
    ones_like="Ones in the shape of a tensor.",
    shape="The sizes as a tensor, which also serves where they are unknown while tracing.",
    size="The number of elements, as a tensor.",
)
