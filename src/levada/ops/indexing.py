"""`tensor[key]`."""

from typing import Any

import numpy as np

from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.errors import DTypeError, ShapeError
from levada.core.tensor import Operand, Tensor
from levada.ops.gathering import gather, wrap_negative
from levada.ops.shaping import reshape
from levada.ops.sizes import integer
from levada.ops.slicing import WHOLE, Bounds, Slice
from levada.ops.sorting import boolean_mask


class IndexingError(ShapeError, IndexError):
    """An index lies outside its axis."""


def index(x: Any, key: Any) -> Tensor:
    """The key is a boolean mask, or made of ints, scalar tensors, slices, None and an ellipsis."""
    x = convert(x)
    if isinstance(key, Operand | np.ndarray) and convert(key).dtype.is_bool:
        return boolean_mask(x, key)
    # Slices become tuples, so that the tensors in them are leaves that a deferred call can find.
    items = key if isinstance(key, tuple | list) else (key,)
    return _index(x, [(k.start, k.stop, k.step) if isinstance(k, slice) else _checked(k) for k in items])


def _checked(item: Any) -> Any:
    if item is None or item is ... or isinstance(item, int | np.integer):
        return item
    if isinstance(item, Operand | np.ndarray):
        tensor = convert(item)
        if tensor.dtype.is_integer and not tensor.type.shape:
            return tensor
    raise DTypeError(
        f"An index must be an integer, an integer scalar tensor, a slice, None or an ellipsis, not {item!r}.",
        remedy="Use gather to pick several positions.",
    )


def _index(x: Tensor, key: list[Any]) -> Tensor:
    deciders = [item for item in key if isinstance(item, tuple)]
    if x.type.shape is None:
        return defer(_index, (x, key), x.type, deciders)
    items, sizes = _one_for_each_axis(x, key), iter(x.dims)
    bounds: list[Bounds] = []
    shape: list[int | None] = []
    picks: list[tuple[int, Tensor]] = []  # Indices that only the running graph knows, and their axes.
    for item in items:
        if item is None:
            shape.append(1)
            continue
        size = next(sizes)
        if isinstance(item, tuple):
            start, stop, step = (None if bound is None else integer(bound) for bound in item)
            bounds.append((start, stop, step))
            unknown = size is None or bounds[-1].count(None) > sum(bound is None for bound in item)
            shape.append(None if unknown else len(range(size)[start : stop : step or None]))
        elif (position := integer(item)) is None:
            picks.append((len(bounds), item))
            bounds.append(WHOLE)
        elif size is None or -size <= position < size:
            bounds.append((position, position + 1 or None, None))
        else:
            raise IndexingError(f"Index {position} is out of range for axis {len(bounds)} of shape {x.dims}.")
    if None in shape or not x.type.is_static:
        return defer(_index, (x, key), x.type.with_shape(shape), deciders)
    result = Slice(tuple(bounds))(x)
    for axis, pick in reversed(picks):
        result = gather(result, wrap_negative(pick, x.dims[axis]), axis)
    return result if result.dims == tuple(shape) else reshape(result, shape)


def _one_for_each_axis(x: Tensor, key: list[Any]) -> list[Any]:
    """The key with whole slices in place of its ellipsis, or after its end."""
    ellipses = [position for position, item in enumerate(key) if item is ...]
    left = x.rank - sum(item is not None and item is not ... for item in key)
    if left < 0 or len(ellipses) > 1:
        raise IndexingError(f"Too many indices for shape {x.dims}.")
    position = ellipses[0] if ellipses else len(key)
    return [*key[:position], *[WHOLE] * left, *key[position + 1 :]]
