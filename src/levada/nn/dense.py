"""Products of batches with matrices, and with each other."""

import string
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.composite import as_one_op
from levada.core.conversion import convert_together
from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor


def dense(x: Any, kernel: Any, bias: Any = None, activation: Primitive | None = None) -> Tensor:
    """The last axis of `x`, which may be its only one, times a matrix. `activation` is ReLU or tanh."""
    operands = convert_together(x, kernel) if bias is None else convert_together(x, kernel, bias)
    return as_one_op(_dense, (), operands, activation)


def _dense(x: Tensor, kernel: Tensor, bias: Tensor | None = None) -> Tensor:
    y = ops.squeeze(ops.expand_dims(x, 0) @ kernel, 0) if x.ndim == 1 else x @ kernel
    return y if bias is None else y + bias


def batch_dot(x: Any, y: Any, x_axis: int, y_axis: int) -> Tensor:
    """For each sample, the sum of products along an axis of each. Two vectors give an axis of size 1."""
    x, y = convert_together(x, y)
    x_axis, y_axis = normalize_axis("batch_dot", x_axis, x.dims), normalize_axis("batch_dot", y_axis, y.dims)
    if not x_axis or not y_axis:
        raise ShapeError("batch_dot: cannot sum along the batch axis.")
    left, right = string.ascii_lowercase[1 : x.rank - 1], string.ascii_uppercase[1 : y.rank - 1]
    moved = ops.move_axis(x, x_axis, -1), ops.move_axis(y, y_axis, 1)
    result = ops.einsum(f"a{left}z,az{right}->a{left}{right}", *moved)
    return result if left or right else ops.expand_dims(result, 1)


def over_time(function: Callable[..., Any], *sequences: Any) -> Any:
    """A function of batches, applied at once to nests of tensors whose first two axes are batch and time."""
    outer = ops.dims_of(nest.flatten(sequences)[0])[:2]
    joined = nest.map_structure(lambda x: ops.reshape(x, [outer[0] * outer[1], *ops.dims_of(x)[2:]]), sequences)
    results = function(*joined)
    return nest.map_structure(lambda y: y if y is None else ops.reshape(y, [*outer, *ops.dims_of(y)[1:]]), results)
