"""Decoding images, reading them at positions that a tensor holds, and choosing among boxes."""

import itertools
import math
from typing import Any, Literal

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.converters.windows import conv, first, last, window_of
from levada.deploy.onnx.reading.registry import Ints, converts
from levada.deploy.onnx.reading.values import UndecidedError, constant_value
from levada.formats import images
from levada.nn import boxes as boxing, warping
from levada.nn.resizing import cubic_coefficients

Padding = Literal["zeros", "border", "reflection"]


@converts("ImageDecoder")
def decode_image(encoded: Tensor, *, pixel_format: Literal["RGB", "BGR", "Grayscale"] = "RGB") -> Tensor:
    """Bytes that are no image are an error."""
    channels, way = 1 if pixel_format == "Grayscale" else 3, -1 if pixel_format == "BGR" else 1

    def decode(content: np.ndarray) -> np.ndarray:
        with images.opened(content.tobytes(), "the input of ImageDecoder") as image:
            return np.atleast_3d(images.converted(image, images.MODES[channels]))[..., ::way]

    return ops.host_call(decode, [encoded], [TensorType(dtypes.uint8, (None, None, channels))], pure=True)[0]


def _folded(position: Tensor, size: int, padding: Padding, align_corners: int) -> Tensor:
    """Brought back within the image, unless the padding is zeros."""
    if padding == "reflection":
        edge, period = (0, max(2 * size - 2, 1)) if align_corners else (-0.5, 2 * size)
        position = abs(position - edge - period * ops.rint((position - edge) / period)) + edge
    return position if padding == "zeros" else ops.clip(position, 0, size - 1)


def _taps(position: Tensor, size: int, mode: str, padding: Padding, align_corners: int) -> list[tuple[Tensor, Any]]:
    """Along one axis, the pixels that are read and their weights."""
    if mode == "cubic":  # It folds each pixel, where the others fold the position.
        inner, outer = (np.divide(piece, 6).tolist() for piece in cubic_coefficients(0, 3 / 4))
        pixels = [(ops.floor(position) + step, inner if step in (0, 1) else outer) for step in range(-1, 3)]
        return [
            (_folded(pixel, size, padding, align_corners), ops.polynomial(piece, abs(pixel - position)))
            for pixel, piece in pixels
        ]
    position = _folded(position, size, padding, align_corners)
    if mode == "nearest":
        return [(ops.rint(position), 1)]
    low = ops.floor(position)
    return [(low, 1 - (position - low)), (low + 1, position - low)]


@converts("GridSample")
def grid_sample(
    x: Tensor,
    grid: Tensor,
    *,
    align_corners: int = 0,
    mode: Literal["linear", "bilinear", "cubic", "bicubic", "nearest"] = "linear",
    padding_mode: Padding = "zeros",
) -> Tensor:
    """The grid's last axis has coordinates from -1 to 1, that of the image's last axis first."""
    axes = []
    for coordinate, size in zip(ops.unstack(grid, -1)[::-1], x.dims[2:], strict=True):
        position = (coordinate * (size - 1 if align_corners else size) + (size - 1)) / 2
        taps = _taps(position, size, mode.removeprefix("bi"), padding_mode, align_corners)
        kept = [(ops.clip(pixel, 0, size - 1), pixel, weight) for pixel, weight in taps]
        axes.append(
            [(ops.cast(at, "int32"), ops.cast(ops.equal(at, pixel), at.dtype) * w) for at, pixel, w in kept]
        )
    terms = []
    for corner in itertools.product(*axes):
        pixels, weights = zip(*corner, strict=True)
        values = ops.gather_nd(last(x), ops.stack(pixels, -1), batch_dims=1)
        terms.append(ops.cast(values, x.dtype) * ops.cast(math.prod(weights), x.dtype)[..., None])
    return first(ops.add_n(terms))


@converts("DeformConv")
def deformable_conv(
    x: Tensor,
    w: Tensor,
    offsets: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    dilations: Ints = (),
    group: int = 1,
    kernel_shape: Ints = (),
    offset_group: int = 1,
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    """The windows are sampled where the offsets move them, and are then the channels of a pointwise convolution."""
    if x.rank != 4 or kernel_shape not in ((), w.dims[2:]):
        raise ShapeError(f"it takes images of two axes and filters of its kernel_shape, not {x.dims} and {w.dims}.")
    window, places = window_of(x.dims[2:], w.dims[2:], strides, dilations, pads), offsets.dims[2:]
    count, taps = x.dims[0] * offset_group, math.prod(window.sizes)
    moves = ops.unstack(ops.reshape(ops.cast(offsets, dtypes.float32), [count, taps, 2, -1]), 2)
    within, starts = (np.indices(shape, np.float32).reshape(2, -1) for shape in (window.sizes, places))
    axes = zip(moves, within, window.dilations, starts, window.strides, window.padding, strict=True)
    rows, columns = (move + (tap[:, None] * d + start * s - pair[0]) for move, tap, d, start, s, pair in axes)
    values = first(warping.sample(last(ops.reshape(x, [count, -1, *x.dims[2:]])), rows, columns))
    values = values if mask is None else values * ops.reshape(mask, [count, 1, taps, -1])
    return conv(
        ops.reshape(values, [x.dims[0], -1, *places]), ops.reshape(w, [len(w), -1, 1, 1]), bias, group=group
    )


@converts("RoiAlign")
def roi_align(
    x: Tensor,
    rois: Tensor,
    owners: Tensor,
    *,
    coordinate_transformation_mode: Literal["half_pixel", "output_half_pixel"] | None = None,
    mode: Literal["avg"] = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
    opset: int,
) -> Tensor:
    """Each bin is the mean of a grid of samples. Without a `sampling_ratio`, there is about one for each pixel."""
    is_shifted = coordinate_transformation_mode == "half_pixel" if coordinate_transformation_mode else opset >= 16
    corners = ops.cast(rois, dtypes.float32) * spatial_scale - 0.5 * is_shifted
    positions, shares = [], []
    for which, bins, size in (1, output_height, x.dims[2]), (0, output_width, x.dims[3]):
        start, extent = corners[:, which, None, None], (corners[:, which + 2] - corners[:, which])[:, None, None]
        step = (extent if is_shifted else ops.maximum(extent, 1)) / bins
        count = ops.ones_like(step) * sampling_ratio if sampling_ratio else ops.ceil(step)
        if (counts := sampling_ratio or constant_value(count)) is None:
            raise UndecidedError(rois)
        samples = ops.iota(int(np.max(counts, initial=1)), dtypes.float32)
        at = start + step * (ops.iota(bins, dtypes.float32)[:, None] + (samples + 0.5) / ops.maximum(count, 1))
        positions.append(ops.flatten(at, 1))
        shares.append(ops.cast(ops.where((samples < count) & (at >= -1) & (at <= size), 1 / count, 0), x.dtype))
    rows, columns = positions[0][:, :, None], positions[1][:, None, :]
    values = warping.sample(last(x), rows, columns, fill_mode="nearest", owners=ops.cast(owners, dtypes.int32))
    values = ops.reshape(values, [*shares[0].dims, *shares[1].dims[1:], x.dims[1]])
    return ops.einsum("nhiwjc,nhi,nwj->nchw", values, *shares)


@converts("NonMaxSuppression")
def non_max_suppression(
    boxes: Tensor,
    scores: Tensor,
    most: Any = 0,
    overlap: Any = 0.0,
    least: Any = -math.inf,
    *,
    center_point_box: Literal[0, 1] = 0,
) -> Tensor:
    """A row of the sample, the class and the position of each box that is kept."""

    def suppress(boxes: np.ndarray, scores: np.ndarray, most: Any, overlap: Any, least: Any) -> np.ndarray:
        a, b = boxes[..., :2], boxes[..., 2:]
        ends = (a - b / 2, a + b / 2) if center_point_box else (np.minimum(a, b), np.maximum(a, b))
        boxes, rows = np.concatenate(ends, -1), []
        for sample, kind in np.ndindex(scores.shape[:2]):
            kept = boxing.unsuppressed(boxes[sample], boxing.ranked(scores[sample, kind], least), overlap.item())
            rows += [(sample, kind, box) for box in itertools.islice(kept, max(most.item(), 0))]
        return np.array(rows, np.int64).reshape(-1, 3)

    result = TensorType(dtypes.int64, (None, 3))
    return ops.host_call(suppress, [boxes, scores, most, overlap, least], [result], pure=True)[0]
