"""Pooling, and patches, of images that are (batch, *spatial, channels)."""

import math
from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert
from levada.core.deferred import defer, needs_rank
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.ops.creation import iota, ones
from levada.ops.elementwise import cast, equal, where
from levada.ops.reduction import identity_of, reduce_max, reduce_min, reduce_sum
from levada.ops.shaping import reshape
from levada.ops.windows import Overlap, Padding, Window, Windows, check_spatial, spatial_result

TIE = 1e-5
"""How far below a window's largest element TensorFlow's pooling of volumes still counts one as a tie."""


@dataclass(frozen=True)
class _Pool(Composite):
    window: Window

    @property
    def axes(self) -> range:
        """The axes of the window, in the result of Windows."""
        return range(len(self.window.sizes) + 1, 2 * len(self.window.sizes) + 1)

    def windows(self, x: Tensor, filling: Any) -> Tensor:
        return Windows(self.window.unpadded)(self.window.pad(x, filling))

    def spaced(self, y: Tensor) -> Tensor:
        """A pooled tensor, ready to broadcast against the windows."""
        return reshape(y, (*y.dims[:-1], *[1] * len(self.axes), y.dims[-1]))


@dataclass(frozen=True)
class MaxPool(_Pool):
    """The maximum of each window. NaN is ignored, and no result is less than the lowest finite number."""

    all_ties: bool = False

    def body(self, x: Tensor) -> Tensor:
        windows = self.windows(x, identity_of("max", x.dtype))
        if x.dtype.is_floating:
            lowest = float(x.dtype.min)
            windows = where(windows > lowest, windows, lowest)
        return reduce_max(windows, self.axes)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return MaxPoolGradient(self.window, self.all_ties)(upstream, x, result)


@dataclass(frozen=True)
class MaxPoolGradient(_Pool):
    """Each window's gradient goes to the first of its largest elements, or with `all_ties` to each of them."""

    all_ties: bool = False

    def body(self, upstream: Tensor, x: Tensor, result: Tensor) -> Tensor:
        windows, largest = self.windows(x, -math.inf), self.spaced(result)
        if self.all_ties:
            is_chosen = largest - windows < TIE
        else:
            count = math.prod(self.window.sizes)
            places = reshape(iota(count), (*self.window.sizes, 1))
            first = reduce_min(where(equal(windows, largest), places, count), self.axes, keepdims=True)
            is_chosen = equal(places, first)
        routed = where(is_chosen, self.spaced(upstream), 0)
        padded = Overlap(self.window.unpadded, self.window.padded(x.dims[1:-1]))(routed)
        return padded[self.window.interior(x.dims[1:-1])]


@dataclass(frozen=True)
class AveragePool(_Pool):
    count_padding: bool

    def body(self, x: Tensor) -> Tensor:
        total = reduce_sum(self.windows(x, 0), self.axes)
        if self.count_padding or same(self.window.padding, self.window.unpadded.padding):
            return total / math.prod(self.window.sizes)
        inside = reduce_sum(self.windows(ones((1, *x.dims[1:-1], 1), dtypes.int32), 0), self.axes)
        return total / cast(inside, x.dtype)


def _window(op: str, x: Tensor, sizes: Any, strides: Any, dilations: Any, padding: Padding) -> Window:
    check_spatial(op, x)
    return Window.over(op, x.dims[1:-1], sizes, strides, dilations, padding)


@needs_rank
def max_pool(
    x: Any, sizes: Any, strides: Any, padding: Padding = "valid", dilations: Any = 1, all_ties: bool = False
) -> Tensor:
    """The maximum of each window. Its gradient goes to the first maximum, or with `all_ties` in full to each."""
    x = convert(x)
    window = _window("max_pool", x, sizes, strides, dilations, padding)
    result = spatial_result("max_pool", x, window, x.dims[-1])
    if None in x.dims[1:]:
        return defer(max_pool, (x, sizes, strides, padding, dilations, all_ties), result)
    return MaxPool(window, all_ties)(x)


@needs_rank
def average_pool(
    x: Any, sizes: Any, strides: Any, padding: Padding = "valid", dilations: Any = 1, count_padding: bool = False
) -> Tensor:
    """The mean of each window. Padding counts among its elements only if `count_padding`."""
    x = convert(x)
    window = _window("average_pool", x, sizes, strides, dilations, padding)
    result = spatial_result("average_pool", x, window, x.dims[-1])
    if None in x.dims[1:]:
        return defer(average_pool, (x, sizes, strides, padding, dilations, count_padding), result)
    return AveragePool(window, count_padding)(x)


@needs_rank
def patches(x: Any, sizes: Any, strides: Any, padding: Padding = "valid", dilations: Any = 1) -> Tensor:
    """The windows themselves, as (batch, *positions, *window, channels), padded with zeros."""
    x = convert(x)
    window = _window("patches", x, sizes, strides, dilations, padding)
    if None in x.dims[1:]:
        shape = (x.dims[0], *window.positions("patches", x.dims[1:-1]), *window.sizes, x.dims[-1])
        return defer(patches, (x, sizes, strides, padding, dilations), x.type.with_shape(shape))
    return Windows(window.unpadded)(window.pad(x))
