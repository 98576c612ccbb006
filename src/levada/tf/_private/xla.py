"""XLA's slices, whose starts are moved so that they fit."""

from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.tf._conventions import op


def _starts(x: Tensor, starts: Any, sizes: Any) -> Tensor:
    return ops.minimum(ops.maximum(ops.cast(convert(starts), "int32"), 0), ops.shape(x) - sizes)


@op
def dynamic_slice(x: Any, starts: Any, sizes: Any, name: str | None = None) -> Tensor:
    x = convert(x)
    starts = _starts(x, starts, ops.cast(convert(sizes), "int32"))
    for axis in range(x.rank):
        x = ops.gather(x, ops.arange(starts[axis], starts[axis] + ops.cast(sizes[axis], "int32"), 1), axis)
    return x


@op
def dynamic_update_slice(input: Any, update: Any, indices: Any, name: str | None = None) -> Tensor:
    """`input`, with `update` in place of the block that starts at `indices`."""
    whole = convert(input)
    update = convert(update, whole.dtype)
    sizes = ops.shape(update)
    starts, inside = _starts(whole, indices, sizes), convert(True)
    for axis in range(whole.rank):
        places = ops.arange(0, ops.shape(whole)[axis], 1) - starts[axis]
        nearest = ops.minimum(ops.maximum(places, 0), sizes[axis] - 1)
        update = ops.gather(update, nearest, axis)
        inside &= ops.reshape(ops.equal(places, nearest), [-1, *[1] * (whole.rank - axis - 1)])
    return ops.where(inside, update, whole)
