"""`tensor[key]`."""

from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer, needs_rank
from levada.core.errors import DTypeError, ShapeError
from levada.core.sizes import Size, same
from levada.core.tensor import Operand, Tensor
from levada.ops.creation import iota
from levada.ops.elementwise import cast, where
from levada.ops.gathering import gather, scatter, wrap_negative
from levada.ops.reduction import index_dtype, size
from levada.ops.shaping import broadcast_to, reshape
from levada.ops.sizes import dims_of, integer, shape, some_integers
from levada.ops.slicing import WHOLE, Bounds, Range, Slice, slice_axis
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
    return subscript(x, [(k.start, k.stop, k.step) if isinstance(k, slice) else _checked(k) for k in items])


def with_item(x: Any, key: Any, value: Any) -> Tensor:
    """`x` with `value` in place of `x[key]`."""
    x = convert(x)
    counter = index_dtype(x.type.size if x.type.is_static else None)
    positions = index(reshape(iota(size(x, counter), counter), shape(x)), key)
    updates = broadcast_to(convert(value, x.dtype), shape(positions))
    return reshape(scatter(reshape(x, [-1]), positions, updates), shape(x))


def _checked(item: Any) -> Any:
    if item is None or item is ... or isinstance(item, int | np.integer | Size):
        return item
    if isinstance(item, Operand | np.ndarray):
        tensor = convert(item)
        if tensor.dtype.is_integer and not tensor.type.shape:
            return tensor
    raise DTypeError(
        f"An index must be an integer, an integer scalar tensor, a slice, None or an ellipsis, not {item!r}.",
        remedy="Use gather to pick several positions.",
    )


def subscript(x: Tensor, key: list[Any]) -> Tensor:
    """`index`, for a key whose slices are tuples."""
    deciders = [item for item in key if isinstance(item, tuple)]
    if x.type.shape is None:
        return defer(subscript, (x, key), x.type, deciders)
    items, sizes = one_for_each_axis(x, key), iter(x.dims)
    bounds: list[Bounds] = []
    result_shape: list[int | None] = []
    picks: list[tuple[int, Tensor]] = []  # Indices that only the running graph knows, and their axes.
    for item in items:
        if item is None:
            result_shape.append(1)
            continue
        length = next(sizes)
        if isinstance(item, tuple):
            start, stop, step = (None if bound is None else integer(bound) for bound in item)
            bounds.append((start, stop, step))
            unknown = length is None or bounds[-1].count(None) > sum(bound is None for bound in item)
            result_shape.append(None if unknown else Range.of(length, (start, stop, step or None)).length)
        elif (position := integer(item)) is None:
            picks.append((len(bounds), item))
            bounds.append(WHOLE)
        elif length is None or -length <= position < length:
            bounds.append((position, position + 1 or None, None))
        else:
            raise IndexingError(f"Index {position} is out of range for axis {len(bounds)} of shape {x.dims}.")
    if None in result_shape or not x.type.is_static:
        return defer(subscript, (x, key), x.type.with_shape(result_shape), deciders)
    result = Slice(tuple(bounds))(x)
    for axis, pick in reversed(picks):
        result = gather(result, wrap_negative(pick, x.dims[axis]), axis)
    return result if same(result.dims, result_shape) else reshape(result, result_shape)


def one_for_each_axis(x: Tensor, key: list[Any]) -> list[Any]:
    """The key with whole slices in place of its ellipsis, or after its end."""
    ellipses = [position for position, item in enumerate(key) if item is ...]
    left = x.rank - sum(item is not None and item is not ... for item in key)
    if left < 0 or len(ellipses) > 1:
        raise IndexingError(f"Too many indices for shape {x.dims}.")
    position = ellipses[0] if ellipses else len(key)
    return [*key[:position], *[WHOLE] * left, *key[position + 1 :]]


@needs_rank
def slice_from(x: Any, starts: Any, sizes: Any) -> Tensor:
    """A block of these sizes, where -1 is all that remains. Starts that only the running graph knows are gathered
    from, so that one compiled graph serves them all."""
    x = convert(x)
    firsts, lengths = (some_integers(values, x.rank) for values in (starts, sizes))
    if not len(firsts) == len(lengths) == x.rank:
        raise ShapeError(f"slice: shape {x.dims} needs {x.rank} starts and sizes, but got {firsts} and {lengths}.")
    result = x
    for axis, (first, length, whole) in enumerate(zip(firsts, lengths, x.dims, strict=True)):
        if None in (first, length, whole):
            start, count = (cast(values[axis], dtypes.int32) for values in (starts, sizes))
            if length in (None, -1):
                count = where(count < 0, dims_of(x)[axis] - start, count)
            result = result if (first, length) == (0, -1) else gather(result, start + iota(count), axis)
        elif not 0 <= first <= (stop := whole if length == -1 else first + length) <= whole:
            raise ShapeError(f"slice: a block of sizes {lengths} from {firsts} does not lie in shape {x.dims}.")
        else:
            result = slice_axis(result, axis, first, stop)
    return result
