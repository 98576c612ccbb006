"""Random changes to images of shape (..., height, width, channels). Each takes a key from `ops.random`."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor


def between(key: Tensor, low: Any, high: Any, shape: Any = ()) -> Tensor:
    return low + (high - low) * ops.random.uniform(key, shape)


def for_each_image(images: Tensor) -> list[Any]:
    """The shape of one number for each image, which broadcasts against them."""
    return [*ops.dims_of(images)[:-3], 1, 1, 1]


def random_flip(key: Tensor, images: Any, axis: int | tuple[int, ...]) -> Tensor:
    """Each image is reversed along the axis or axes, or not, by its own toss."""
    images = convert(images)
    return ops.where(ops.random.uniform(key, for_each_image(images)) < 0.5, ops.reverse(images, axis), images)


def random_crop(key: Tensor, x: Any, size: Any) -> Tensor:
    """A block with these sizes along all the axes."""
    x, sizes = convert(x), ops.integers(size)
    if sizes is None or None in sizes or not x.type.is_static:
        return defer(random_crop, (key, x, size), x.type.with_shape(sizes), deciders=size)
    if len(sizes) != x.rank or any(new > old for new, old in zip(sizes, x.dims, strict=False)):
        raise ShapeError(f"random_crop: a block of shape {sizes} does not fit in shape {x.dims}.")
    room = [old - new + 1 for new, old in zip(sizes, x.dims, strict=True)]
    starts = ops.random.randint(key, [x.rank], 0, room, dtypes.int32)
    for axis, new in enumerate(sizes):
        if room[axis] > 1:
            x = ops.gather(x, starts[axis] + ops.iota(new), axis)
    return x


def random_rectangle(key: Tensor, images: Tensor, height: Tensor, width: Tensor) -> Tensor:
    """Whether each pixel is in a rectangle at a random place. Its sides are shares of each image's."""
    corners, inside = ops.random.uniform(key, [2, *for_each_image(images)]), []
    for axis, side in enumerate((height, width)):
        size = ops.dims_of(images)[axis - 3]
        places = ops.reshape(
            ops.iota(size, dtypes.float32) / ops.cast(size, dtypes.float32), [-1, *[1] * (2 - axis)]
        )
        start = corners[axis] * (1 - side)
        inside.append((places >= start) & (places < start + side))
    return inside[0] & inside[1]
