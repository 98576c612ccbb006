"""Pooling whose last window may hang over the padded image, and adaptive pooling.

Images are (batch, *spatial, channels).
"""

import functools
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levada import ops
from levada.core import sizes
from levada.core.errors import ShapeError
from levada.core.sizes import Extent
from levada.core.tensor import Tensor


class Pool(NamedTuple):
    """Each of the first three has an item for each spatial axis. The padding is the same on both sides."""

    sizes: Sequence[int]
    strides: Sequence[int]
    pads: Sequence[int]
    round_up: bool = True
    """Whether a last window that does not fit counts."""
    start_inside: bool = True
    """Whether, with padding, that window must start inside the image."""

    def counts(self, x: Tensor) -> list[Extent]:
        """How many windows there are, along each axis of the image."""
        found = []
        for extent, size, stride, pad in zip(x.dims[1:-1], self.sizes, self.strides, self.pads, strict=True):
            count = (extent + 2 * pad - size + (stride - 1) * self.round_up) // stride + 1
            if self.start_inside and any(self.pads):  # One fewer, if the last would start past the image.
                count -= sizes.minimum(sizes.maximum((count - 1) * stride - extent - pad + 1, 0), 1)
            if count < 1:
                raise ShapeError(f"pool: a window of {tuple(self.sizes)} does not fit in sizes {x.dims[1:-1]}.")
            found.append(count)
        return found

    def padding(self, x: Tensor) -> list[tuple[int, Extent]]:
        axes = zip(self.counts(x), x.dims[1:-1], self.sizes, self.strides, self.pads, strict=True)
        return [
            (pad, sizes.maximum(0, (count - 1) * stride - pad + size - extent))
            for count, extent, size, stride, pad in axes
        ]

    def _windows(self, x: Tensor, filling: float) -> Tensor:
        """As (batch, *positions, elements of a window, channels)."""
        found = ops.patches(ops.pad(x, [(0, 0), *self.padding(x), (0, 0)], filling), self.sizes, self.strides)
        return ops.reshape(found, [*found.dims[: x.rank - 1], -1, x.dims[-1]])

    def maximum(self, x: Tensor) -> Tensor:
        """A window that holds nothing gives the lowest finite number."""
        return ops.max_pool(x, self.sizes, self.strides, self.padding(x))

    def argmax(self, x: Tensor) -> Tensor:
        """Where in its channel each window's first maximum is, counted row by row; -1 for an empty window."""
        places = ops.reshape(ops.iota(math.prod(x.dims[1:-1])), [1, *x.dims[1:-1], 1])
        first = ops.expand_dims(ops.argmax(self._windows(x, -math.inf), -2, "int32"), -2)
        is_first = ops.equal(first, ops.reshape(ops.iota(math.prod(self.sizes)), [-1, 1]))
        return ops.reduce_max(ops.where(is_first, self._windows(places, -1), -1), -2)

    def average(self, x: Tensor) -> Tensor:
        """The padding counts among a window's elements, but what hangs over it does not."""
        y = ops.average_pool(x, self.sizes, self.strides, self.padding(x), count_padding=True)
        if not self.round_up and all(map(operator.lt, self.pads, self.sizes)):
            return y
        axes = zip(self.counts(x), x.dims[1:-1], self.sizes, self.strides, self.pads, strict=True)
        shares = []
        for axis, (count, extent, size, stride, pad) in enumerate(axes):
            inside = ops.minimum(ops.maximum(extent + 2 * pad - ops.iota(count) * stride, 1), size)
            if not sizes.is_at_least(extent + 2 * pad - (count - 1) * stride, size):
                share = ops.cast(size, "float64") / ops.cast(inside, "float64")
                shares.append(ops.reshape(share, [-1, *[1] * (x.rank - 2 - axis)]))
        return y * ops.cast(functools.reduce(operator.mul, shares), x.dtype) if shares else y

    def stochastic(self, x: Tensor, key: Tensor | None) -> Tensor:
        """An element of each window, drawn in proportion to its value. Without a key, the expectation of that."""
        windows = self._windows(x, 0)
        if key is None:
            return ops.divide_no_nan(ops.reduce_sum(windows * windows, -2), ops.reduce_sum(windows, -2))
        # Of exponential clocks that run at these rates, each is the first to ring in proportion to its rate.
        times = -ops.log(ops.random.uniform(key, windows.dims, x.dtype))
        chosen = ops.one_hot(ops.argmax(windows / times, -2), windows.dims[-2], axis=-2)
        return ops.reduce_sum(windows * chosen, -2)


def adaptive(kind: str, x: Tensor, counts: Sequence[int]) -> Tensor:
    """The "max" or the "mean" of `counts` windows along each axis, which cover it evenly and may overlap."""
    for axis, count in enumerate(counts, 1):
        if x.dims[axis] is None:
            raise ShapeError(f"Adaptive pooling needs the sizes of its input, but the shape is {x.dims}.")
        edges = np.arange(count + 1) * int(x.dims[axis])
        starts, stops = edges[:-1, None] // count, -(-edges[1:, None] // count)
        places = starts + np.arange((stops - starts).max())
        windows = ops.gather(x, np.minimum(places, stops - 1), axis)
        if kind == "max":
            x = ops.reduce_max(windows, axis + 1)
        else:
            shares = ((places < stops) / (stops - starts)).reshape(*places.shape, *[1] * (x.rank - 1 - axis))
            x = ops.reduce_sum(windows * ops.cast(shares, x.dtype), axis + 1)
    return x
