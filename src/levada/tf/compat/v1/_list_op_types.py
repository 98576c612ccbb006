"""TensorFlow's op types for lists of tensors, and for TensorArrays before them. A list is one stacked tensor.

A TensorArray is all in its `flow`; its handle is unused.
"""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.buffers import write_row
from levada.tf._conventions import refuse


def is_blank(type: TensorType) -> bool:
    """Whether it is a list that has no room for its elements, since their shape is not known yet."""
    return type.shape is not None and type.shape[1:] == (0,)


def _element_shape(shape: Tensor) -> tuple[int, ...] | None:
    """None unless it is all known. A size of -1 is unknown, and a scalar says that even the rank is."""
    sizes: Any = ops.integers(shape) if shape.type.shape else None
    return None if sizes is None or None in sizes or -1 in sizes else sizes


def _reserve(shape: Tensor, length: Any, *, element_dtype: Any) -> Tensor:
    sizes = _element_shape(shape)
    return ops.zeros([length, *((0,) if sizes is None else sizes)], element_dtype)


def _readable(stacked: Tensor, shape: Tensor) -> Tensor:
    """What was never written reads as zeros."""
    return (
        _reserve(shape, ops.dims_of(stacked)[0], element_dtype=stacked.dtype) if is_blank(stacked.type) else stacked
    )


def _tensor_array(size: Any, *, dtype: Any, dynamic_size: bool = False) -> Any:
    refuse("TensorArray", dynamic_size=dynamic_size)
    return convert(0), ops.zeros([size, 0], dtype)


def _scattered(handle: Any, indices: Any, values: Any, flow: Any) -> Any:
    shape = ops.concat([ops.shape(flow)[:1], ops.shape(values)[1:]], 0)
    return ops.scatter(
        ops.ensure_shape(ops.zeros(shape, values.dtype), values.type.shape and (None, *values.dims[1:])),
        indices,
        values,
    )


OP_TYPES: dict[str, Callable[..., Any]] = {
    "EmptyTensorList": lambda shape, most, *, element_dtype: _reserve(shape, 0, element_dtype=element_dtype),
    "TensorArrayGatherV3": lambda handle, indices, flow: ops.gather(flow, indices),
    "TensorArrayReadV3": lambda handle, index, flow: ops.gather(flow, index),
    "TensorArrayScatterV3": _scattered,
    "TensorArraySizeV3": lambda handle, flow: ops.shape(flow)[0],
    "TensorArrayV3": _tensor_array,
    "TensorArrayWriteV3": lambda handle, index, value, flow: write_row(flow, index, value, False),
    "TensorListFromTensor": lambda x, shape: x,
    "TensorListGather": lambda stacked, indices, shape: ops.gather(_readable(stacked, shape), indices),
    "TensorListGetItem": lambda stacked, index, shape: ops.gather(_readable(stacked, shape), index),
    "TensorListLength": lambda stacked: ops.shape(stacked)[0],
    "TensorListPushBack": lambda stacked, x: write_row(stacked, ops.shape(stacked)[0], x, True),
    "TensorListReserve": _reserve,
    "TensorListSetItem": lambda stacked, index, x, *, resize_if_index_out_of_bounds=False: write_row(
        stacked, index, x, resize_if_index_out_of_bounds
    ),
    "TensorListStack": _readable,
}
