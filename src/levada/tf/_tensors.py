"""Making tensors from values, and describing them."""

import bisect
import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import ConversionError, convert, registered
from levada.core.dispatch import eagerly
from levada.core.errors import DTypeError
from levada.core.shapes import TensorShape
from levada.core.sizes import observe
from levada.core.tensor import Operand, Tensor
from levada.tf._conventions import StandsForBase, op


@op
def convert_to_tensor(value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None) -> Tensor:
    """An array, a list, a number or a variable as a tensor."""
    if dtype is None and dtype_hint is not None:
        try:
            return convert(value, dtype_hint)
        except ConversionError:
            pass
    return convert(value, dtype)


@op
def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Tensor:
    """A tensor with this value."""
    tensor = convert(value, dtype)
    if shape is None:
        return tensor
    sizes = tuple(TensorShape(shape))
    if tensor.type.size not in (1, math.prod(sizes)):
        raise DTypeError(f"constant: {tensor.type.size} values do not fill shape {sizes}.")
    with eagerly():
        return ops.reshape(ops.broadcast_to(ops.reshape(tensor, [-1]), [math.prod(sizes)]), sizes)


def register_tensor_conversion_function(base_type: Any, conversion_func: Any, priority: int = 100) -> None:
    """Let ops take objects of a type. `conversion_func(value, dtype, name, as_ref)` may return NotImplemented."""
    if not callable(conversion_func):
        raise TypeError(f"`conversion_func` must be callable, not {conversion_func!r}.")
    bisect.insort(registered, (priority, base_type, conversion_func), key=lambda entry: entry[0])


def is_tensor(x: Any) -> bool:
    return isinstance(x, Operand)


def is_symbolic_tensor(tensor: Any) -> bool:
    return isinstance(tensor, Tensor) and tensor.array is None


def get_static_value(tensor: Any) -> Any:
    """The values if they are known while the graph is built, and otherwise None."""
    if not isinstance(tensor, Operand):
        return tensor
    if isinstance(tensor, Tensor) and tensor.sizes is not None:
        return np.vectorize(observe, [tensor.dtype.numpy])(tensor.sizes)[()]
    return tensor.numpy() if isinstance(tensor, Tensor) and tensor.array is not None else None


class IndexedSlices(ops.Rows, metaclass=StandsForBase):
    """Some rows of a larger tensor, as the gradient of `gather` is."""

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        length: Any = None if dense_shape is None else ops.integer(dense_shape[0])
        super().__init__(convert(values), convert(indices), length)
