"""Convolution and pooling. ONNX has the channels first and the engine last; the transposes between ops cancel."""

import math
from dataclasses import replace
from typing import Any, Literal

from levada import ops
from levada.core import dtypes
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.converters.elementwise import widened
from levada.deploy.onnx.reading.converters.reductions import lp_norm, magnitudes, root
from levada.deploy.onnx.reading.registry import Ints, converts
from levada.formats.errors import UnimplementedError
from levada.nn.convolution import add_bias, in_layout
from levada.ops.reduction import identity_of
from levada.ops.windows import Overlap, Window

AutoPad = Literal["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", ""]


def last(x: Tensor) -> Tensor:
    return ops.move_axis(x, 1, -1)


def first(x: Tensor) -> Tensor:
    return ops.move_axis(x, -1, 1)


def _pairs(pads: Ints) -> list[tuple[int, int]]:
    return list(zip(pads[: len(pads) // 2], pads[len(pads) // 2 :], strict=True))


def window_of(
    extents: Ints, sizes: Ints, strides: Ints, dilations: Ints, pads: Ints, auto_pad: AutoPad = ""
) -> Window:
    padding = "same" if auto_pad.startswith("SAME") else _pairs(pads) if pads and auto_pad != "VALID" else "valid"
    window = Window.over("window", extents, sizes, strides or 1, dilations or 1, padding)
    return replace(window, padding=tuple((b, a) for a, b in window.padding)) if auto_pad == "SAME_LOWER" else window


def _filters(w: Tensor, kernel_shape: Ints) -> Tensor:
    if kernel_shape and kernel_shape != w.dims[2:]:
        raise ShapeError(f"filters of shape {w.dims} do not have the kernel_shape {kernel_shape}.")
    return ops.transpose(w, [*range(2, w.rank), 1, 0])


@converts("Conv")
@widened
def conv(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: Ints = (),
    group: int = 1,
    kernel_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    if x.dims[1] != w.dims[1] * group:
        raise ShapeError(f"filters of shape {w.dims} in {group} groups do not fit an input of shape {x.dims}.")
    window = window_of(x.dims[2:], w.dims[2:], strides, dilations, pads, auto_pad)
    y = ops.conv(last(x), _filters(w, kernel_shape), window.strides, window.padding, window.dilations)
    return first(add_bias(y, bias))


@converts("ConvTranspose")
@widened
def conv_transpose(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: Ints = (),
    group: int = 1,
    kernel_shape: Ints = (),
    output_padding: Ints = (),
    output_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    """Padding cuts the result. Where a stride or more is added at its end, no window reaches, and it is zero."""
    sizes = x.dims[2:]
    window = window_of(sizes, w.dims[2:], strides, dilations, pads, "VALID" if auto_pad == "VALID" else "")
    extents, cuts, tails = [], [], []
    for axis, (size, span, stride) in enumerate(zip(sizes, window.spans, window.strides, strict=True)):
        reach = (size - 1) * stride + span
        whole, (before, after) = reach + (output_padding[axis] if output_padding else 0), window.padding[axis]
        wanted = whole - before - after
        if output_shape or auto_pad.startswith("SAME"):
            wanted = output_shape[axis - len(sizes)] if output_shape else min(size * stride, whole)
            before = (max(whole - wanted, 0) + (auto_pad != "SAME_UPPER")) // 2
        extents.append(min(wanted, reach - before + stride - 1))
        cuts.append((before, max(reach - before - wanted, 0)))
        tails.append((0, wanted - extents[-1]))
    y = ops.conv_transpose(
        last(x), _filters(w, kernel_shape), extents, window.strides, cuts, window.dilations, group
    )
    return first(add_bias(ops.pad(y, [(0, 0), *tails, (0, 0)]), bias))


def _overhanging(window: Window, extents: Ints, ceil_mode: int) -> Window:
    """With `ceil_mode`, more padding for a last window that does not fit, if it starts before the padding does."""
    padding = []
    for extent, span, stride, (before, after) in zip(
        extents, window.spans, window.strides, window.padding, strict=True
    ):
        room = before + extent + after - span
        more = -room % stride if ceil_mode else 0
        padding.append((before, after + more if room + more < before + extent else after))
    return replace(window, padding=tuple(padding))


def _moves(window: Window) -> tuple[Any, ...]:
    return window.sizes, window.strides, window.padding, window.dilations


@converts("MaxPool")
def max_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: Ints = (),
    pads: Ints = (),
    storage_order: Literal[0, 1] = 0,
    strides: Ints = (),
    outputs: int,
) -> tuple[Tensor, ...]:
    window = _overhanging(
        window_of(x.dims[2:], kernel_shape, strides, dilations, pads, auto_pad), x.dims[2:], ceil_mode
    )
    y = ops.max_pool(last(x), *_moves(window))
    if outputs == 1:
        return (first(y),)

    def taps(images: Tensor, filling: Any) -> Tensor:
        found = ops.patches(window.pad(last(images), filling), *_moves(window.unpadded))
        return ops.reshape(found, [*y.dims[:-1], math.prod(window.sizes), y.dims[-1]])

    order = [0, 1, *range(2, x.rank)[:: -1 if storage_order else 1]]
    places = ops.transpose(ops.reshape(ops.iota(x.type.size, dtypes.int64), [x.dims[i] for i in order]), order)
    best = ops.expand_dims(ops.argmax(taps(x, identity_of("max", x.dtype)), -2), -2)
    return first(y), first(ops.squeeze(ops.take_along_axis(taps(places, -1), best, -2), -2))


@converts("MaxUnpool")
def max_unpool(
    x: Tensor, indices: Tensor, output_shape: Ints = (), *, kernel_shape: Ints, pads: Ints = (), strides: Ints = ()
) -> Tensor:
    window = window_of(x.dims[2:], kernel_shape, strides, (), pads)
    axes = zip(x.dims[2:], window.sizes, window.strides, window.padding, strict=True)
    shape = (*x.dims[:2], *((count - 1) * stride + size - sum(pair) for count, size, stride, pair in axes))
    shape = output_shape or shape
    return ops.reshape(ops.scatter(ops.zeros([math.prod(shape)], x.dtype), indices, x), shape)


@converts("AveragePool")
@widened
def average_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    """What a last window hangs over never counts."""
    declared = window_of(x.dims[2:], kernel_shape, strides, dilations, pads, auto_pad)
    window, x = _overhanging(declared, x.dims[2:], ceil_mode), last(x)
    if count_include_pad and window != declared:
        if max(window.dilations) > 1:
            raise UnimplementedError(
                "with ceil_mode, count_include_pad and dilations together, ONNX's tests and ONNX Runtime "
                "disagree on what the last window's mean is."
            )
        overhang = tuple((0, new[1] - old[1]) for new, old in zip(window.padding, declared.padding, strict=True))
        x, window, count_include_pad = declared.pad(x), replace(window, padding=overhang), 0
    sizes, strides, padding, dilations = _moves(window)
    return first(ops.average_pool(x, sizes, strides, padding, dilations, bool(count_include_pad)))


@converts("LpPool")
def lp_pool(
    x: Tensor,
    *,
    kernel_shape: Ints,
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: Ints = (),
    p: float = 2,
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    window = _overhanging(
        window_of(x.dims[2:], kernel_shape, strides, dilations, pads, auto_pad), x.dims[2:], ceil_mode
    )
    return first(
        root(
            ops.reduce_sum(ops.patches(magnitudes(last(x), p), *_moves(window)), range(x.rank - 1, 2 * x.rank - 3)),
            p,
        )
    )


@converts("GlobalAveragePool")
def global_average_pool(x: Tensor) -> Tensor:
    return in_layout(True, ops.reduce_mean, x, range(1, x.rank - 1), keepdims=True)


@converts("GlobalMaxPool")
def global_max_pool(x: Tensor) -> Tensor:
    return in_layout(True, ops.reduce_max, x, range(1, x.rank - 1), keepdims=True)


@converts("GlobalLpPool")
def global_lp_pool(x: Tensor, *, p: float = 2) -> Tensor:
    return in_layout(True, lp_norm, x, p, range(1, x.rank - 1))


@converts("Col2Im")
def columns_to_image(
    x: Tensor, image_shape: Ints, block_shape: Ints, *, dilations: Ints = (), pads: Ints = (), strides: Ints = ()
) -> Tensor:
    window, rank = window_of(image_shape, block_shape, strides, dilations, pads), len(image_shape)
    blocks = ops.reshape(x, [x.dims[0], -1, *block_shape, *window.positions("Col2Im", image_shape)])
    blocks = ops.transpose(blocks, [0, *range(2 + rank, blocks.rank), *range(2, 2 + rank), 1])
    return first(Overlap(window.unpadded, window.padded(image_shape))(blocks)[window.interior(image_shape)])
