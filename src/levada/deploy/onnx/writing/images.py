"""Convolution and pooling. ONNX has the channels first."""

import math
import operator
from dataclasses import replace
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.shapes import Dims
from levada.core.sizes import bounds, same
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, Order, View, lowers
from levada.nn.normalization import LocalResponse
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.gathering import Gather
from levada.ops.pooling import AveragePool, MaxPool
from levada.ops.windows import Overlap, Window, Windows


def _channels_first(rank: int) -> Order:
    return (0, rank - 1, *range(1, rank - 1))


def _moves(window: Window) -> dict[str, Any]:
    dilations = {"dilations": window.dilations} if max(window.dilations) > 1 else {}
    return {"kernel_shape": window.sizes, "strides": window.strides, **dilations}


def _padding(window: Window, extents: Dims) -> dict[str, Any] | None:
    """None if it depends on the sizes in a way that no attribute says."""
    if not sizes_in(window):
        return {"pads": tuple(pair[side] for side in (0, 1) for pair in window.padding)}
    # Runtimes disagree about automatic padding of a window that is dilated or that skips elements.
    if sizes_in(window.unpadded) or max(window.dilations) > 1 or any(map(int.__lt__, window.sizes, window.strides)):
        return None
    automatic = Window.over("export", extents, window.sizes, window.strides, window.dilations, "same")
    return {"auto_pad": "SAME_UPPER"} if same(window.padding, automatic.padding) else None


def _on_images(b: Builder, name: str, x: Tensor, *filters: Tensor, **attributes: Any) -> View:
    if sizes_in(list(attributes.values())):
        raise b.refusal("its window depends on a free size")
    order = _channels_first(x.rank)
    kernels = [b.get(w, (w.rank - 1, w.rank - 2, *range(w.rank - 2))) for w in filters]
    return View(b.add(name, b.get(x, order), *kernels, **attributes), order)


@lowers(Conv)
def _conv(b: Builder, op: Conv, x: Tensor, w: Tensor) -> Any:
    padding = {} if sizes_in(op.window.unpadded) else _padding(op.window, x.dims[1:-1])
    if padding is None:
        return b.inline(lambda x, w: Conv(op.window.unpadded, op.groups)(op.window.pad(x), w), x, w)
    return _on_images(b, "Conv", x, w, **_moves(op.window), **padding, group=op.groups)


@lowers(ConvTranspose)
def _conv_transpose(b: Builder, op: ConvTranspose, y: Tensor, w: Tensor) -> Any:
    window, padded = op.window, op.window.padded(op.extents)
    axes = zip(y.dims[1:-1], window.spans, window.strides, strict=True)
    reached = tuple((count - 1) * stride + span for count, span, stride in axes)
    beyond = tuple(map(operator.sub, padded, reached))

    def trimmed(y: Tensor, w: Tensor) -> Tensor:
        whole = ConvTranspose(window.unpadded, op.groups, reached)(y, w)
        return ops.pad(whole, [(0, 0), *((0, width) for width in beyond), (0, 0)])[window.interior(op.extents)]

    if sizes_in((window.padding, beyond)):
        return b.inline(trimmed, y, w)
    padding = _padding(window, op.extents) or {}
    return _on_images(b, "ConvTranspose", y, w, **_moves(window), **padding, group=op.groups, output_padding=beyond)


@lowers(MaxPool, AveragePool)
def _pool(b: Builder, op: MaxPool | AveragePool, x: Tensor) -> Any:
    window, name, extents = op.window, type(op).__name__, x.dims[1:-1]
    if not x.dtype.is_floating:
        return None
    if same((window.sizes, window.padding), (extents, window.unpadded.padding)):
        return _on_images(b, f"Global{name}", x)
    if sizes_in(window.unpadded):
        return None
    padding = _padding(window, extents)
    is_narrow = all(
        bounds(width)[1] < n for pair, n in zip(window.padding, window.sizes, strict=True) for width in pair
    )
    if padding is not None and is_narrow:
        counting = {"count_include_pad": int(op.count_padding)} if isinstance(op, AveragePool) else {}
        return _on_images(b, name, x, **_moves(window), **padding, **counting)
    if isinstance(op, AveragePool) and not op.count_padding:
        return None
    filling = float(x.dtype.min) if isinstance(op, MaxPool) else 0
    return b.inline(lambda x: replace(op, window=window.unpadded)(window.pad(x, filling)), x)


@lowers(Windows)
def _windows(b: Builder, op: Windows, x: Tensor) -> list[View]:
    return b.inline(lambda x: _gathered(op.window, x), x)


def _gathered(window: Window, x: Tensor) -> Tensor:
    counts = window.positions("patches", x.dims[1:-1])
    for axis, count in reversed(list(enumerate(counts))):
        starts = ops.expand_dims(ops.iota(count) * window.strides[axis], 1)
        x = Gather(axis + 1)(x, starts + ops.iota(window.sizes[axis]) * window.dilations[axis])
    return ops.transpose(x, [0, *range(1, x.rank - 1, 2), *range(2, x.rank - 1, 2), x.rank - 1])


@lowers(Overlap)
def _overlap(b: Builder, op: Overlap, windows: Tensor) -> list[View]:
    def added(windows: Tensor) -> Tensor:
        batch, pixels, channels = windows.dims[0], math.prod(op.extents), windows.dims[-1]
        places = _gathered(op.window, ops.reshape(ops.iota(pixels), (1, *op.extents, 1)))
        rows = ops.move_axis(ops.reshape(windows, (batch, places.type.size, channels)), 1, 0)
        total = ops.scatter(ops.zeros((pixels, batch, channels), rows.dtype), ops.flatten(places), rows, "sum")
        return ops.reshape(ops.move_axis(total, 0, 1), (batch, *op.extents, channels))

    return b.inline(added, windows)


@lowers(ConvFilter)
def _conv_filter(b: Builder, op: ConvFilter, x: Tensor, y: Tensor) -> list[View]:
    shape = b.result.dims

    def product(x: Tensor, y: Tensor) -> Tensor:
        windows, pixels = _gathered(op.window.unpadded, op.window.pad(x)), math.prod(y.dims[:-1])
        taps = ops.reshape(windows, (pixels, math.prod(op.window.sizes), op.groups, shape[-2]))
        return ops.reshape(ops.einsum("ptgc,pgf->tcgf", taps, ops.reshape(y, (pixels, op.groups, -1))), shape)

    return b.inline(product, x, y)


@lowers(LocalResponse)
def _local_response(b: Builder, op: LocalResponse, x: Tensor) -> View | None:
    """ONNX Runtime has only these."""
    if op.spatial or x.rank != 4 or x.dtype is not dtypes.float32 or not (op.width % 2 and op.alpha > 0 < op.beta):
        return None
    return _on_images(b, "LRN", x, size=op.width, alpha=op.alpha * op.width, beta=op.beta, bias=op.bias)
