"""Fully connected layers."""

from typing import Any

from levada import ops
from levada.core.conversion import convert_together
from levada.core.tensor import Tensor


def dense(x: Any, kernel: Any, bias: Any = None) -> Tensor:
    """The last axis of `x`, which may be its only one, times a matrix."""
    x, kernel = convert_together(x, kernel)
    y = ops.squeeze(ops.expand_dims(x, 0) @ kernel, 0) if x.ndim == 1 else x @ kernel
    return y if bias is None else y + bias
