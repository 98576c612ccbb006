"""Layers that slide a window over images."""

import functools
import math
from typing import Any, NamedTuple

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import axis_of, channels_last, check_rank, check_same, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn import convolution
from levada.nn.pooling import Pool

_IMAGES = "num, channels, height, width"


def _per_axis(param: Any, field: str, default: int | None, rank: int) -> list[int]:
    """A setting that is given once, once for each axis, or as its `_h` and `_w`."""
    stem, given = field.removesuffix("_size"), getattr(param, field)
    values = [given] * param.HasField(field) if isinstance(given, int) else list(given)
    pair = [f"{stem}_h", f"{stem}_w"]
    if field != "dilation" and any(map(param.HasField, pair)):
        require(not values, f"it has both {field} and {' or '.join(pair)}.")
        require(rank == 2, f"{' and '.join(pair)} are for two spatial axes, but its bottom has {rank}.")
        values = [getattr(param, name) for name in pair]
    require(values or default is not None, f"it needs a {field}, or {' and '.join(pair)}.")
    require(len(values) in (0, 1, rank), f"it has {len(values)} of {field}, but {rank} spatial axes.")
    require(default == 0 or all(values), f"its {field} must be at least 1 along every axis, but is {values}.")
    return values if len(values) > 1 else (values or [default or 0]) * rank


class _Window(NamedTuple):
    sizes: list[int]
    strides: list[int]
    padding: list[tuple[int, int]]
    dilations: list[int]

    @staticmethod
    def of(param: Any, x: Tensor) -> "_Window":
        rank = x.rank - axis_of(x, param.axis) - 1
        fields = (("kernel_size", None), ("stride", 1), ("pad", 0), ("dilation", 1))
        sizes, strides, pads, dilations = (_per_axis(param, field, default, rank) for field, default in fields)
        return _Window(sizes, strides, [(pad, pad) for pad in pads], dilations)


def _as_images(x: Tensor, axis: int) -> Tensor:
    """As (batch, *spatial, channels). The axes before `axis` are all the batch."""
    return ops.move_axis(ops.reshape(x, [math.prod(x.dims[:axis]), *x.dims[axis:]]), 1, -1)


def _as_blob(y: Tensor, x: Tensor, axis: int) -> Tensor:
    if 0 in y.dims[1:]:
        raise ShapeError(f"its window does not fit in a bottom of shape {x.dims}.")
    return ops.reshape(ops.move_axis(y, -1, 1), [*x.dims[:axis], y.dims[-1], *y.dims[1:-1]])


def _convolved(layer: Call, xs: list[Tensor], transposed: bool) -> list[Tensor]:
    check_same(xs)
    param, (sizes, *movement) = layer.param, _Window.of(layer.param, xs[0])
    axis, groups = axis_of(xs[0], param.axis), param.group
    channels, filters = xs[0].dims[axis], param.num_output
    require(
        groups and not channels % groups and not filters % groups,
        f"its group of {groups} must divide both its {channels} channels and its num_output of {filters}.",
    )
    whole, divided = (channels, filters) if transposed else (filters, channels)
    kernel = layer.weight([whole, divided // groups, *sizes], param.weight_filler)
    bias = layer.weight([filters], param.bias_filler) if param.bias_term else None
    kernel = ops.transpose(kernel, [*range(2, kernel.rank), 1, 0])
    convolve: Any = functools.partial(convolution.transposed_conv, groups=groups) if transposed else ops.conv

    def convolved(images: Tensor) -> Tensor:
        if sizes:
            return convolve(images, kernel, *movement)
        return convolve(images[:, None], kernel[None])[:, 0]  # With no spatial axes, give it one of size 1.

    return [_as_blob(convolution.add_bias(convolved(_as_images(x, axis)), bias), x, axis) for x in xs]


register_layer("Convolution")(lambda layer, x, *more: _convolved(layer, [x, *more], False))
register_layer("Deconvolution", "convolution_param")(lambda layer, x, *more: _convolved(layer, [x, *more], True))


@register_layer("Im2col", "convolution_param")
def im2col(layer: Call, x: Tensor) -> Tensor:
    axis, window = axis_of(x, layer.param.axis), _Window.of(layer.param, x)
    kept = len(window.sizes) + 1
    windows = ops.move_axis(ops.patches(_as_images(x, axis), *window), -1, kept)
    return _as_blob(ops.flatten(windows, kept), x, axis)


def _pooled(layer: Call, pool: Pool, x: Tensor) -> Tensor:
    param = layer.param
    require(
        all(pad < size for pad, size in zip(pool.pads, pool.sizes, strict=True)),
        f"its pad of {pool.pads} must be less than its kernel of {pool.sizes}.",
    )
    if param.pool == param.STOCHASTIC:
        require(not any(pool.pads), "STOCHASTIC pooling takes no pad.")
        return channels_last(lambda x: pool.stochastic(x, layer.key() if layer.training else None), x)
    return channels_last(pool.maximum if param.pool == param.MAX else pool.average, x)


@register_layer("Pooling")
def pooling(layer: Call, x: Tensor) -> list[Tensor]:
    check_rank(x, 4, _IMAGES)
    param = layer.param
    strides, pads = _per_axis(param, "stride", 1, 2), _per_axis(param, "pad", 0, 2)
    if param.global_pooling:
        is_sized = any(map(param.HasField, ("kernel_size", "kernel_h", "kernel_w")))
        require(
            not is_sized and strides == [1, 1] and not any(pads), "global pooling takes no kernel, stride or pad."
        )
    sizes = x.dims[2:] if param.global_pooling else _per_axis(param, "kernel_size", None, 2)
    pool = Pool(sizes, strides, pads, param.round_mode == param.CEIL)
    has_mask = layer.tops > 1 and param.pool == param.MAX
    return [_pooled(layer, pool, x), *([channels_last(pool.argmax, x)] if has_mask else [])]


@register_layer("SPP")
def spatial_pyramid(layer: Call, x: Tensor) -> Tensor:
    check_rank(x, 4, _IMAGES)
    require(layer.param.pyramid_height, "it needs a pyramid_height.")
    levels = []
    for bins in (2**level for level in range(layer.param.pyramid_height)):
        sizes = [math.ceil(extent / bins) for extent in x.dims[2:]]
        pads = [(size * bins - extent + 1) // 2 for size, extent in zip(sizes, x.dims[2:], strict=True)]
        levels.append(_pooled(layer, Pool(sizes, sizes, pads), x))
    return levels[0] if len(levels) == 1 else ops.concat([ops.flatten(level, 1) for level in levels], 1)
