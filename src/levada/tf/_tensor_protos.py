"""Arrays as TensorProto messages, and back."""

from typing import Any

import numpy as np

from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.shapes import TensorShape
from levada.formats import graph_messages, tensors


def make_tensor_proto(
    values: Any, dtype: Any = None, shape: Any = None, verify_shape: bool = False, allow_broadcast: bool = False
) -> Any:
    """If there are too few values for `shape`, the last one fills the rest."""
    if hasattr(values, "tensor_content"):
        return values
    with eagerly():
        array = convert(values, dtype).values_for("make_tensor_proto")
    if shape is not None:
        wanted = np.empty(TensorShape(shape).as_list(), array.dtype)
        is_exact = verify_shape or (allow_broadcast and array.size not in (1, wanted.size))
        if is_exact and array.shape != wanted.shape:
            raise TypeError(f"Expected Tensor's shape: {wanted.shape}, got {array.shape}.")
        if array.size > wanted.size:
            raise ValueError(f"Too many elements provided. Needed at most {wanted.size}, but got {array.size}.")
        flat = array.ravel()
        array = np.append(flat, flat[-1:].repeat(wanted.size - flat.size)).reshape(wanted.shape)
    return graph_messages.TensorProto(**tensors.fields(array))


def make_ndarray(tensor: Any) -> np.ndarray:
    return tensors.array_of(tensor).copy()
