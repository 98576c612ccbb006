"""Convolution and pooling. Images have their channels first, and are turned for the engine, which cancels turns."""

import math
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._operators import operator, sizes
from levada.mx.base import choose, refuse
from levada.mx.nd._elementwise import cbrt
from levada.nn import normalization
from levada.nn.convolution import add_bias, in_layout, transposed_conv
from levada.nn.pooling import Pool

LAYOUTS = (None, "NCW", "NCHW", "NCDHW", "NWC", "NHWC", "NDHWC")


def is_channels_first(layout: str | None) -> bool:
    return choose("layout", layout, LAYOUTS) is None or layout[1] == "C"  # type: ignore[index]


def _each(value: Any, kernel: Any, default: int) -> Dims:
    return sizes(value or ()) or (default,) * len(sizes(kernel))


def check_weight(op: str, data: Tensor, weight: Tensor, needed: Dims) -> None:
    if weight.dims != needed:
        raise ShapeError(
            f"{op}: data of shape {data.dims} needs a weight of shape {needed}, but it has shape {weight.dims}.",
            remedy="A layer keeps the input size that it was made for, or first called with.",
        )


def _filter_shapes(shape: Dims, kernel: Any, num_filter: int, num_group: int, layout: Any, **others: Any) -> Any:
    if len(shape) != len(sizes(kernel)) + 2:
        raise ShapeError(f"Convolution: a kernel of {kernel} needs batch and channel axes too, not shape {shape}.")
    first, window = is_channels_first(layout), sizes(kernel)
    weight = (shape[1] // num_group, *window) if first else (*window, shape[-1] // num_group)
    return {"weight": (num_filter, *weight), **({} if others.get("no_bias") else {"bias": (num_filter,)})}


def _engine_filters(weight: Tensor, channels_first: bool) -> Tensor:
    return ops.transpose(weight, [*range(2, weight.rank), 1, 0]) if channels_first else ops.move_axis(weight, 0, -1)


@operator(weights=_filter_shapes)
def Convolution(
    data: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    kernel: Any = (),
    stride: Any = (),
    dilate: Any = (),
    pad: Any = (),
    num_filter: int = 0,
    num_group: int = 1,
    workspace: int = 1024,
    no_bias: bool = False,
    cudnn_tune: str | None = None,
    cudnn_off: bool = False,
    layout: str | None = None,
) -> Tensor:
    check_weight(
        "Convolution", data, weight, _filter_shapes(data.dims, kernel, num_filter, num_group, layout)["weight"]
    )
    first, padding = is_channels_first(layout), [(width, width) for width in _each(pad, kernel, 0)]

    def convolve(x: Tensor) -> Tensor:
        y = ops.conv(x, _engine_filters(weight, first), _each(stride, kernel, 1), padding, _each(dilate, kernel, 1))
        return add_bias(y, None if no_bias else bias)

    return in_layout(first, convolve, data)


def _transposed_shapes(shape: Dims, kernel: Any, num_filter: int, num_group: int, no_bias: bool, **_: Any) -> Any:
    return {
        "weight": (shape[1], num_filter // num_group, *sizes(kernel)),
        **({} if no_bias else {"bias": (num_filter,)}),
    }


@operator(weights=_transposed_shapes)
def Deconvolution(
    data: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    kernel: Any = (),
    stride: Any = (),
    dilate: Any = (),
    pad: Any = (),
    adj: Any = (),
    target_shape: Any = (),
    num_filter: int = 0,
    num_group: int = 1,
    workspace: int = 512,
    no_bias: bool = True,
    cudnn_tune: str | None = None,
    cudnn_off: bool = False,
    layout: str | None = None,
) -> Tensor:
    refuse("Deconvolution", layout=not is_channels_first(layout), target_shape=any(sizes(target_shape)))
    check_weight(
        "Deconvolution", data, weight, _transposed_shapes(data.dims, kernel, num_filter, num_group, True)["weight"]
    )
    padding = [(width, width) for width in _each(pad, kernel, 0)]
    how = _each(stride, kernel, 1), padding, _each(dilate, kernel, 1), _each(adj, kernel, 0), num_group
    y = in_layout(True, transposed_conv, data, _engine_filters(weight, True), *how)
    return add_bias(y, None if no_bias else bias, channels_first=True)


@operator()
def Pooling(
    data: Tensor,
    kernel: Any = (),
    pool_type: str = "max",
    global_pool: bool = False,
    cudnn_off: bool = False,
    pooling_convention: str = "valid",
    stride: Any = (),
    pad: Any = (),
    p_value: int | None = None,
    count_include_pad: bool | None = None,
    layout: str | None = None,
) -> Tensor:
    choose("pool_type", pool_type, ("max", "avg", "sum", "lp"))
    round_up = choose("pooling_convention", pooling_convention, {"valid": False, "full": True})

    def pooled(x: Tensor) -> Tensor:
        if global_pool and pool_type == "avg":
            return ops.reduce_mean(x, range(1, x.rank - 1), keepdims=True)
        window = x.dims[1:-1] if global_pool else sizes(kernel)
        strides, pads = (_each(() if global_pool else v, window, default) for v, default in ((stride, 1), (pad, 0)))
        pool = Pool(window, strides, pads, round_up, start_inside=False)
        if pool_type == "max":
            return pool.maximum(x)
        if pool_type == "avg" and count_include_pad in (None, True):
            return pool.average(x)
        if pool_type == "avg":
            return ops.average_pool(x, window, strides, pool.padding(x))
        power = choose("p_value", p_value, (1, 2, 3)) if pool_type == "lp" else 1
        total = ops.average_pool(x**power, window, strides, pool.padding(x), count_padding=True) * math.prod(window)
        return cbrt.on_tensors(total) if power == 3 else total ** (1 / power)

    return in_layout(is_channels_first(layout), pooled, data)


@operator()
def LRN(data: Tensor, alpha: float = 1e-4, beta: float = 0.75, knorm: float = 2, nsize: int = 0) -> Tensor:
    return in_layout(True, normalization.local_response, data, nsize, knorm, alpha / nsize, beta)


@operator()
def UpSampling(
    *data: Tensor,
    scale: int,
    sample_type: str,
    num_filter: int = 0,
    multi_input_mode: str = "concat",
    num_args: int = 1,
    workspace: int = 512,
) -> Tensor:
    """Each input is enlarged to `scale` times the size of the first."""
    refuse("UpSampling", sample_type=choose("sample_type", sample_type, ("nearest", "bilinear")) != "nearest")

    def enlarged(x: Tensor) -> Tensor:
        factor = scale * data[0].dims[2] // x.dims[1]
        return ops.repeat_each(ops.repeat_each(x, factor, 1), factor, 2)

    parts = [in_layout(True, enlarged, x) for x in data]
    is_summed = choose("multi_input_mode", multi_input_mode, {"concat": False, "sum": True})
    return ops.add_n(parts) if is_summed or len(parts) == 1 else ops.concat(parts, 1)


@operator()
def depth_to_space(data: Tensor, block_size: int) -> Tensor:
    return in_layout(True, ops.depth_to_space, data, block_size)


@operator()
def space_to_depth(data: Tensor, block_size: int) -> Tensor:
    return in_layout(True, ops.space_to_depth, data, block_size)
