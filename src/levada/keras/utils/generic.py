"""The small helpers of Keras 2's `generic_utils` that libraries import."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.keras.layers._arguments import choice


def to_list(x: Any, allow_tuple: bool = False) -> list[Any]:
    return x if isinstance(x, list) else list(x) if allow_tuple and isinstance(x, tuple) else [x]


def unpack_singleton(x: Sequence[Any]) -> Any:
    return x[0] if len(x) == 1 else x


def object_list_uid(object_list: Any) -> str:
    return ", ".join(str(id(x)) for x in to_list(object_list))


def slice_arrays(arrays: Any, start: Any = None, stop: int | None = None) -> Any:
    """Rows of an array, or of each in a list. `start` may instead list the rows."""
    rows = np.asarray(start).tolist() if hasattr(start, "__len__") else slice(start, stop)
    if isinstance(arrays, list):
        return [None if x is None else x[rows] for x in arrays]
    return arrays[rows] if hasattr(arrays, "__getitem__") else [None]


def transpose_shape(shape: Sequence[Any], target_format: str, spatial_axes: Sequence[int]) -> Any:
    """A shape with its channels last, in the order of `target_format`."""
    if choice("data_format", target_format, ("channels_first", "channels_last")) == "channels_last":
        return shape
    moved = (*shape[: spatial_axes[0]], shape[-1], *(shape[axis] for axis in spatial_axes))
    return list(moved) if isinstance(shape, list) else moved
