"""NumPy's indexing, on tensors. A key is a tuple of ints, slices, None, an ellipsis and tensors of any type."""

import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import Dims
from levada.core.sizes import example
from levada.core.tensor import Tensor
from levada.ops.gathering import wrap_negative
from levada.ops.indexing import IndexingError

Key = tuple[Any, ...]


def as_indices(x: Any, dtype: str = "int32") -> Tensor:
    """Positions or lengths of any element type as integers. Unlike other integers, they take no gradient."""
    return ops.cast(ops.stop_gradient(x), dtype)


def is_whole(key: Key) -> bool:
    return all(item is ... or (isinstance(item, slice) and item == slice(None)) for item in key)


def is_block(key: Key, shape: Dims) -> bool:
    """Whether the elements are contiguous, which is when MXNet gives a view."""
    if all(isinstance(item, int) for item in key):
        return True
    if any(isinstance(item, Tensor) for item in key):
        return False
    shape = tuple(1 if size == 1 else example(size) for size in shape)  # That is all that matters of a symbol.
    try:
        return bool(np.empty(shape, np.uint8)[key].flags.c_contiguous)  # Its memory is never touched.
    except IndexError:
        return False


def _on_host(key: Key) -> Key:
    arrays = (item.values_for("An index") if isinstance(item, Tensor) else item for item in key)
    return tuple(x.astype(np.int64) if isinstance(x, np.ndarray) and x.dtype.kind == "f" else x for x in arrays)


def _indexed(values: Any, shape: Dims, key: Key) -> np.ndarray:
    try:
        return np.asarray(np.broadcast_to(values, shape)[key])
    except IndexError as error:
        raise IndexingError(f"Cannot index an array of shape {shape}: {error}.") from None


def _positions(shape: Dims, key: Key) -> np.ndarray:
    """Where the chosen elements lie in the flattened array. It costs by their number, not by the array's size."""
    key = _on_host(key)
    grids: Any = np.indices(shape, sparse=True)
    steps = (grid * math.prod(shape[axis + 1 :]) for axis, grid in enumerate(grids))
    return np.asarray(sum((_indexed(step, shape, key) for step in steps), _indexed(0, shape, key)))


def pick(x: Tensor, key: Key) -> Tensor:
    places = [place for place, item in enumerate(key) if isinstance(item, Tensor)]
    if not places:
        return ops.index(x, key)
    axis = places[0]
    is_alone = is_whole(key[axis + 1 :]) and all(isinstance(k, slice) and is_whole((k,)) for k in key[:axis])
    if is_alone and not key[axis].dtype.is_bool and len(key) <= x.rank:
        return ops.gather(x, wrap_negative(as_indices(key[axis], "int64"), x.dims[axis]), axis)
    return ops.gather(ops.reshape(x, [-1]), _positions(x.dims, key))


def _without_leading_ones(given: Dims, wanted: Dims) -> Dims:
    extra = max(len(given) - len(wanted), 0)
    fits = all(size in (1, other) for size, other in zip(given[::-1], wanted[::-1], strict=False))
    if not fits or math.prod(given[:extra]) != 1:
        raise ShapeError(f"Cannot assign values of shape {given} to a part of shape {wanted}.")
    return given[extra:]


def fitted(shape: Dims, key: Key, values: np.ndarray) -> tuple[Key, np.ndarray]:
    """A key and values for an assignment by NumPy, checked before anything is written."""
    key = _on_host(key)
    return key, values.reshape(_without_leading_ones(values.shape, _indexed(0, shape, key).shape))


def replace(x: Tensor, key: Key, values: Tensor) -> Tensor:
    positions = None if is_whole(key) else _positions(x.dims, key)
    part = x.dims if positions is None else positions.shape
    values = ops.cast(values, x.dtype)
    if values.dims != part:
        values = ops.broadcast_to(ops.reshape(values, _without_leading_ones(values.dims, part)), part)
    return (
        values if positions is None else ops.reshape(ops.scatter(ops.reshape(x, [-1]), positions, values), x.dims)
    )
