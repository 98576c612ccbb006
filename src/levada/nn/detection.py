"""The differentiable side of detection. A box is (left, top, right, bottom) along the last axis."""

import functools
from collections.abc import Sequence

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.nn import warping


def to_centres(boxes: Tensor) -> Tensor:
    """As (x, y, width, height)."""
    return ops.concat([(boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]], -1)


def to_corners(centres: Tensor) -> Tensor:
    return ops.concat([centres[..., :2] - centres[..., 2:] / 2, centres[..., :2] + centres[..., 2:] / 2], -1)


def intersection_over_union(a: Tensor, b: Tensor) -> Tensor:
    """Of boxes that broadcast against each other."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        return ops.reduce_prod(ops.relu(high - low), -1)

    shared = area(ops.maximum(a[..., :2], b[..., :2]), ops.minimum(a[..., 2:], b[..., 2:]))
    return ops.divide_no_nan(shared, area(a[..., :2], a[..., 2:]) + area(b[..., :2], b[..., 2:]) - shared)


def offsets_between(anchors: Tensor, boxes: Tensor) -> Tensor:
    """The move of the centre, in units of the anchor's size, and the logarithm of the change in size."""
    old, new = to_centres(anchors), to_centres(boxes)
    return ops.concat([(new[..., :2] - old[..., :2]) / old[..., 2:], ops.log(new[..., 2:] / old[..., 2:])], -1)


def moved(anchors: Tensor, offsets: Tensor) -> Tensor:
    """The inverse of `offsets_between`."""
    old = to_centres(anchors)
    return to_corners(
        ops.concat([old[..., :2] + offsets[..., :2] * old[..., 2:], ops.exp(offsets[..., 2:]) * old[..., 2:]], -1)
    )


def _bin_weights(bins: int, length: int, starts: np.ndarray, extents: np.ndarray) -> np.ndarray:
    """Each pixel's share in each bin along one axis, where a bin has as many samples as it is pixels long."""
    weights = np.zeros((len(starts), bins, length), starts.dtype)
    for row, start, step in zip(weights, starts, extents / bins, strict=True):
        count = int(np.ceil(step))
        places = start + step * (np.arange(bins)[:, None, None] + (np.arange(count)[:, None] + 0.5) / max(count, 1))
        tents = (1 - abs(places.clip(0, length - 1) - np.arange(length))).clip(0)
        row[:] = (tents * ((places >= -1) & (places <= length))).sum(1) / max(count, 1)
    return weights


def roi_align(
    images: Tensor, owners: Tensor, starts: Tensor, extents: Tensor, size: Sequence[int], samples: int = 0
) -> Tensor:
    """The mean of bilinear samples in each bin of each region, as (regions, *size, channels).

    `starts` and `extents` are (regions, 2), with x first. A bin has `samples` of them along each side, or with 0 as
    many as it is pixels long. Those more than a pixel outside the image count as 0.
    """
    count, height, width, channels = images.dims
    regions, axes = owners.dims[0], [(size[0], height, 1), (size[1], width, 0)]
    if samples > 0:
        rows, columns = (
            starts[:, k, None]
            + extents[:, k, None] / (bins * samples) * (ops.iota(bins * samples, starts.dtype) + 0.5)
            for bins, _, k in axes
        )
        rows, columns = rows[:, :, None], columns[:, None]
        is_near = (rows >= -1) & (rows <= height) & (columns >= -1) & (columns <= width)
        places = ops.clip(rows, 0, height - 1), ops.clip(columns, 0, width - 1)
        values = ops.where(
            is_near[..., None], warping.sample(images, *places, fill_mode="nearest", owners=owners), 0
        )
        return ops.reduce_mean(ops.reshape(values, (regions, size[0], samples, size[1], samples, channels)), (2, 4))
    # The number of samples depends on the data, but the weights of a bin are a product of one for each axis.
    down, across = (
        ops.host_call(
            functools.partial(_bin_weights, bins, int(length)),
            [starts[:, k], extents[:, k]],
            [TensorType(starts.dtype, (regions, bins, length))],
            pure=True,
        )[0]
        for bins, length, k in axes
    )
    down = down[:, :, None] * ops.cast(ops.one_hot(owners, count), down.dtype)[:, None, :, None]
    strips = ops.matmul(ops.reshape(down, (-1, count * height)), ops.reshape(images, (count * height, -1)))
    return ops.einsum("ryxc,rwx->rywc", ops.reshape(strips, (regions, size[0], width, channels)), across)


def _brightest(size: Sequence[int], images: np.ndarray, owners: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """For each bin and channel, the position of the first maximum among all the images' pixels, or -1."""
    pixels = np.arange(images[..., 0].size).reshape(images.shape[:-1])
    found = np.full((len(owners), *size, images.shape[-1]), -1, np.int32)
    for bins, owner, box in zip(found, owners, corners, strict=True):
        spans = []
        for count, first, last in zip(size, box[1::-1], box[:1:-1], strict=True):
            edges = np.arange(count + 1, dtype="f4") * (np.float32(max(last - first + 1, 1)) / count)
            bounds = (np.stack([np.floor(edges[:-1]), np.ceil(edges[1:])], 1) + first).clip(0).astype(int)
            spans.append([slice(*pair) for pair in bounds])
        for row, column in np.ndindex(*size) if 0 <= owner < len(images) else ():
            if (places := pixels[window := (owner, spans[0][row], spans[1][column])].ravel()).size:
                bins[row, column] = places[images[window].reshape(places.size, -1).argmax(0)]
    return found


def roi_max_pool(images: Tensor, owners: Tensor, corners: Tensor, size: Sequence[int]) -> Tensor:
    """The maximum in each bin of each region, as (regions, *size, channels). An empty bin gives 0.

    `corners` are whole pixels, and a region includes both.
    """
    shape = (owners.dims[0], *size, images.dims[-1])
    choose = functools.partial(_brightest, tuple(size))
    (places,) = ops.host_call(choose, [images, owners, corners], [TensorType(dtypes.int32, shape)], pure=True)
    rows = ops.reshape(ops.maximum(places, 0), (-1, shape[-1]))
    return ops.where(
        places >= 0, ops.reshape(ops.take_along_axis(ops.reshape(images, (-1, shape[-1])), rows, 0), shape), 0
    )
