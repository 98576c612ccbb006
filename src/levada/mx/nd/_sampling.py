"""Ops that read images between their pixels, or pool them to a given size. The channels come first."""

import math
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._operators import operator, sizes
from levada.mx.base import choose, refuse
from levada.mx.nd._images import _each, _filter_shapes, check_weight
from levada.nn import pooling, resizing, warping
from levada.nn.convolution import add_bias, in_layout


def _resized(mode: str, old: int, given: int, scale: float | None) -> Any:
    if mode == "odd_scale":
        return int((old - old % 2) * (scale or 1)) + old % 2
    if mode.startswith("to_"):
        return old if old % 2 == ("odd" in mode) else old + (1 if mode.endswith("up") else -1)
    return given if scale is None else int(old * scale)


@operator("_contrib_BilinearResize2D")
def BilinearResize2D(
    data: Tensor,
    like: Tensor | None = None,
    height: int = 1,
    width: int = 1,
    scale_height: float | None = None,
    scale_width: float | None = None,
    mode: str = "size",
    align_corners: bool = True,
) -> Tensor:
    choose("mode", mode, ("size", "like", "odd_scale", "to_even_down", "to_even_up", "to_odd_down", "to_odd_up"))
    wanted = zip(data.dims[2:], (height, width), (scale_height, scale_width), strict=True)
    size = like.dims[2:] if mode == "like" and like is not None else [_resized(mode, *axis) for axis in wanted]
    resized = in_layout(True, resizing.resize, data, size, grid="corners" if align_corners else "centres")
    return ops.cast(resized, data.dtype)


@operator("_contrib_AdaptiveAvgPooling2D")
def AdaptiveAvgPooling2D(data: Tensor, output_size: Any = ()) -> Tensor:
    size = ((sizes(output_size or ()) or (1,)) * 2)[:2]
    if size == (1, 1):
        return ops.reduce_mean(data, (2, 3), keepdims=True)
    return in_layout(True, lambda x: pooling.adaptive("mean", x, size), data)


@operator()
def BilinearSampler(data: Tensor, grid: Tensor, cudnn_off: bool | None = None) -> Tensor:
    """`grid` has x and then y along its second axis, from -1 to 1."""
    rows, columns = ((grid[:, 3 - axis] + 1) * ((data.dims[axis] - 1) / 2) for axis in (2, 3))
    return in_layout(True, warping.sample, data, rows, columns)


def _unit_grid(shape: Any, dtype: Any) -> list[Tensor]:
    return list(ops.meshgrid([ops.iota(n, dtype) * (2 / (n - 1)) - 1 for n in shape[::-1]], True))


@operator()
def GridGenerator(data: Tensor, transform_type: str, target_shape: Any = (0, 0)) -> Tensor:
    """From affine matrices of shape (batch, 6), or from an optical flow in pixels."""
    if choose("transform_type", transform_type, ("affine", "warp")) == "warp":
        height, width = data.dims[2:]
        return ops.stack(_unit_grid((height, width), data.dtype)) + data * [
            [[2 / (n - 1)]] for n in (width, height)
        ]
    points = ops.stack([*_unit_grid(target_shape, data.dtype), ops.ones(target_shape, data.dtype)])
    return ops.tensordot(ops.reshape(data, (-1, 2, 3)), points, 1)


@operator(weights=lambda shape, **_: {"loc": (shape[0], 6)})
def SpatialTransformer(
    data: Tensor,
    loc: Tensor,
    target_shape: Any = (0, 0),
    transform_type: str = "affine",
    sampler_type: str = "bilinear",
    cudnn_off: bool | None = None,
) -> Tensor:
    refuse("SpatialTransformer", transform_type=transform_type != "affine", sampler_type=sampler_type != "bilinear")
    return BilinearSampler.on_tensors(data, GridGenerator.on_tensors(loc, "affine", target_shape))


def _deformed(data: Tensor, offset: Tensor, kernel: Dims, stride: Any, dilate: Any, pad: Any, groups: int) -> Any:
    """The images by group with their channels last, and the rows and columns that each tap of each window reads."""
    count, channels, height, width = data.dims
    images = ops.move_axis(ops.reshape(data, (count * groups, channels // groups, height, width)), 1, -1)
    moves = ops.reshape(offset, (count * groups, *kernel, 2, *offset.dims[2:]))
    places = []
    for axis, (step, spacing, margin) in enumerate(
        zip(_each(stride, kernel, 1), _each(dilate, kernel, 1), _each(pad, kernel, 0), strict=True)
    ):
        taps = ops.reshape(ops.iota(kernel[axis], data.dtype) * spacing, (-1, *[1] * (3 - axis)))
        windows = ops.reshape(ops.iota(offset.dims[2 + axis], data.dtype) * step - margin, (-1, *[1] * (1 - axis)))
        places.append(ops.reshape(moves[:, :, :, axis] + taps + windows, (count * groups, math.prod(kernel), -1)))
    return images, *places


def _convolved(data: Tensor, taps: Tensor, offset: Tensor, weight: Tensor, bias: Any, groups: int) -> Tensor:
    """`taps` are (batch * deformable groups, taps, windows, channels)."""
    columns = ops.reshape(ops.move_axis(taps, -1, 1), (data.dims[0], groups, math.prod(weight.dims[1:]), -1))
    y = ops.matmul(ops.reshape(weight, (groups, -1, columns.dims[2])), columns)
    return add_bias(ops.reshape(y, (data.dims[0], weight.dims[0], *offset.dims[2:])), bias, channels_first=True)


@operator("_contrib_DeformableConvolution", weights=_filter_shapes)
def DeformableConvolution(
    data: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    kernel: Any = (),
    stride: Any = (),
    dilate: Any = (),
    pad: Any = (),
    num_filter: int = 0,
    num_group: int = 1,
    num_deformable_group: int = 1,
    workspace: int = 1024,
    no_bias: bool = False,
    layout: str | None = None,
) -> Tensor:
    """A tap before the first pixel reads 0, and one less than a pixel after the last reads that pixel."""
    refuse("DeformableConvolution", layout=layout not in (None, "NCHW"))
    needed = _filter_shapes(data.dims, kernel, num_filter, num_group, layout)["weight"]
    check_weight("DeformableConvolution", data, weight, needed)
    images, rows, columns = _deformed(data, offset, sizes(kernel), stride, dilate, pad, num_deformable_group)
    is_inside = (rows >= 0) & (rows < data.dims[2]) & (columns >= 0) & (columns < data.dims[3])
    taps = ops.where(is_inside[..., None], warping.sample(images, rows, columns, fill_mode="nearest"), 0)
    return _convolved(data, taps, offset, weight, None if no_bias else bias, num_group)


@operator("_contrib_ModulatedDeformableConvolution", weights=_filter_shapes)
def ModulatedDeformableConvolution(
    data: Tensor,
    offset: Tensor,
    mask: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    kernel: Any = (),
    stride: Any = (),
    dilate: Any = (),
    pad: Any = (),
    num_filter: int = 0,
    num_group: int = 1,
    num_deformable_group: int = 1,
    im2col_step: int = 64,
    workspace: int = 1024,
    no_bias: bool = False,
    layout: str | None = None,
) -> Tensor:
    refuse("ModulatedDeformableConvolution", layout=layout not in (None, "NCHW"))
    needed = _filter_shapes(data.dims, kernel, num_filter, num_group, layout)["weight"]
    check_weight("ModulatedDeformableConvolution", data, weight, needed)
    images, rows, columns = _deformed(data, offset, sizes(kernel), stride, dilate, pad, num_deformable_group)
    taps = warping.sample(images, rows, columns) * ops.reshape(mask, (*rows.dims, 1))
    return _convolved(data, taps, offset, weight, None if no_bias else bias, num_group)


@operator()
def Crop(
    *data: Tensor, num_args: int = 1, offset: Any = (0, 0), h_w: Any = (0, 0), center_crop: bool = False
) -> Tensor:
    """To the height and width of a second input, or else to `h_w`."""
    x = data[0]
    for axis, size, start in zip((2, 3), data[1].dims[2:] if len(data) > 1 else h_w, offset, strict=True):
        start = (x.dims[axis] - size) // 2 if center_crop else start
        if start < 0 or start + size > x.dims[axis]:
            raise ShapeError(f"Crop: {size} pixels from {start} on do not lie in axis {axis} of shape {x.dims}.")
        x = ops.slice_axis(x, axis, start, start + size)
    return x
