"""Convolution and its two adjoints. Each is bilinear, and its gradients are the other two.

Images are (batch, *spatial, channels), and filters (*window, channels / groups, filters).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.conversion import convert_together
from levada.core.deferred import defer, needs_rank
from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.complexes import conj
from levada.ops.elementwise import NUMERIC, common_dtype
from levada.ops.sizes import some_integers
from levada.ops.windows import Padding, Window, check_spatial, spatial_result


@dataclass(frozen=True)
class _Convolving(Primitive):
    window: Window
    groups: int

    def _by_group(self, images: np.ndarray) -> np.ndarray:
        """The array reshaped to (groups, pixels, channels of a group)."""
        pixels = int(np.prod(images.shape[:-1]))
        return images.reshape(pixels, self.groups, images.shape[-1] // self.groups).transpose(1, 0, 2)


@dataclass(frozen=True)
class Conv(_Convolving):
    def infer(self, x: TensorType, w: TensorType) -> TensorType:
        return x.with_shape((x.dims[0], *self.window.positions("conv", x.dims[1:-1]), w.dims[-1]))

    def reference(self, x: np.ndarray, w: np.ndarray) -> np.ndarray:
        counts, padded = self.window.positions("conv", x.shape[1:-1]), self.window.pad_array(x)
        total: Any = sum(
            self._by_group(padded[met]) @ self._by_group(w[tap]) for tap, met in self.window.taps(counts)
        )
        return np.asarray(total.transpose(1, 0, 2).reshape(len(x), *counts, w.shape[-1]))

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor, w: Tensor) -> Tensor:
        if which == 0:
            return ConvTranspose(self.window, self.groups, x.dims[1:-1])(upstream, conj(w))
        return ConvFilter(self.window, self.groups)(conj(x), upstream)


@dataclass(frozen=True)
class ConvTranspose(_Convolving):
    """The gradient of a convolution's input, whose spatial sizes are `extents`."""

    extents: tuple[int, ...]

    def infer(self, y: TensorType, w: TensorType) -> TensorType:
        return y.with_shape((y.dims[0], *self.extents, w.dims[-2] * self.groups))

    def reference(self, y: np.ndarray, w: np.ndarray) -> np.ndarray:
        padded = np.zeros((len(y), *self.window.padded(self.extents), w.shape[-2] * self.groups), y.dtype)
        for tap, met in self.window.taps(y.shape[1:-1]):
            part = self._by_group(y) @ self._by_group(w[tap]).transpose(0, 2, 1)
            padded[met] += part.transpose(1, 0, 2).reshape(padded[met].shape)
        return padded[self.window.interior(self.extents)]

    def gradient(self, which: int, upstream: Tensor, result: Tensor, y: Tensor, w: Tensor) -> Tensor:
        if which == 0:
            return Conv(self.window, self.groups)(upstream, conj(w))
        return ConvFilter(self.window, self.groups)(upstream, conj(y))


@dataclass(frozen=True)
class ConvFilter(_Convolving):
    """The gradient of a convolution's filters, from its input and the gradient of its result."""

    def infer(self, x: TensorType, y: TensorType) -> TensorType:
        return x.with_shape((*self.window.sizes, x.dims[-1] // self.groups, y.dims[-1]))

    def reference(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        padded = self.window.pad_array(x)
        w = np.empty((*self.window.sizes, x.shape[-1] // self.groups, y.shape[-1]), x.dtype)
        for tap, met in self.window.taps(y.shape[1:-1]):
            part = self._by_group(padded[met]).transpose(0, 2, 1) @ self._by_group(y)
            w[tap] = part.transpose(1, 0, 2).reshape(w.shape[-2:])
        return w

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor, y: Tensor) -> Tensor:
        if which == 0:
            return ConvTranspose(self.window, self.groups, x.dims[1:-1])(conj(y), upstream)
        return Conv(self.window, self.groups)(conj(x), upstream)


def _operands(op: str, x: Any, w: Any) -> list[Tensor]:
    x, w = convert_together(x, w)
    common_dtype(op, NUMERIC, x.type, w.type)
    check_spatial(op, x)
    if x.rank != w.rank:
        raise ShapeError(f"{op}: an input of shape {x.dims} and filters of shape {w.dims} must have one rank.")
    return [x, w]


@needs_rank
def conv(x: Any, w: Any, strides: Any = 1, padding: Padding = "valid", dilations: Any = 1) -> Tensor:
    """Cross-correlation. Filters with a fraction of the input's channels make it a grouped convolution."""
    x, w = _operands("conv", x, w)
    arguments = (x, w, strides, padding, dilations)
    if not w.type.is_static:
        return defer(conv, arguments, x.type.with_shape((x.dims[0], *[None] * (x.rank - 2), w.dims[-1])))
    window = Window.over("conv", x.dims[1:-1], w.dims[:-2], strides, dilations, padding)
    channels, (depth, filters) = x.dims[-1], w.dims[-2:]
    if channels is not None and (not 0 < depth <= channels or channels % depth or filters % (channels // depth)):
        raise ShapeError(
            f"conv: filters of shape {w.dims} do not fit an input of shape {x.dims}.",
            remedy=f"They take {depth} channels, but the input has {channels}.",
        )
    if None in x.dims[1:]:
        return defer(conv, arguments, spatial_result("conv", x, window, filters))
    return Conv(window, channels // depth)(x, w)


@needs_rank
def conv_transpose(
    y: Any, w: Any, extents: Any, strides: Any = 1, padding: Padding = "valid", dilations: Any = 1, groups: int = 1
) -> Tensor:
    """The adjoint of the `conv` by `w` that takes spatial sizes `extents` to those of `y`."""
    y, w = _operands("conv_transpose", y, w)
    sizes = some_integers(extents, y.rank - 2)
    if None in sizes or None in y.dims[1:] or not w.type.is_static:
        result = y.type.with_shape((y.dims[0], *sizes, w.dims[-2] and w.dims[-2] * groups))
        return defer(conv_transpose, (y, w, extents, strides, padding, dilations, groups), result, extents)
    window = Window.over("conv_transpose", sizes, w.dims[:-2], strides, dilations, padding)
    expected = (*window.positions("conv_transpose", sizes), w.dims[-1])
    if y.dims[1:] != expected or w.dims[-1] % groups:
        raise ShapeError(
            f"conv_transpose: with filters of shape {w.dims}, spatial sizes {sizes} come from an input of shape "
            f"{(y.dims[0], *expected)}, not {y.dims}."
        )
    return ConvTranspose(window, groups, sizes)(y, w)
