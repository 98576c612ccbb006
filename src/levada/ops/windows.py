"""Sliding windows over the axes between the batch and the channels."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import Dims, TensorType
from levada.core.sizes import lift, maximum
from levada.core.tensor import Tensor
from levada.ops.sizes import integers
from levada.ops.slicing import Pad, pad

Padding = str | Sequence[Sequence[int]]
"""Either "valid", "same" (which puts an odd element last), or a (before, after) pair for each spatial axis."""


@dataclass(frozen=True)
class Window:
    """How a window moves. Each field has one item for each spatial axis."""

    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    padding: tuple[tuple[int, int], ...]

    @staticmethod
    def over(op: str, extents: Dims, sizes: Any, strides: Any, dilations: Any, padding: Padding) -> "Window":
        """The window for spatial axes of these sizes. One number stands for every axis."""
        rank = len(extents)
        fields = []
        for name, given in ("window size", sizes), ("stride", strides), ("dilation", dilations):
            values = integers(given) or ()
            fields.append(values * rank if len(values) == 1 else values)
            if len(fields[-1]) != rank or min(values) < 1:
                raise ShapeError(f"{op}: a {name} of {given} does not fit {rank} spatial axes.")
        bare = Window(fields[0], fields[1], fields[2], ((0, 0),) * rank)
        if isinstance(padding, str):
            if padding not in ("same", "valid"):
                raise ShapeError(f"{op}: padding must be 'same', 'valid' or pairs of widths, not {padding!r}.")
            if padding == "valid":
                return bare
            totals = [
                maximum(0, span - (((stride if extent is None else extent) - 1) % stride + 1))
                for extent, span, stride in zip(extents, bare.spans, bare.strides, strict=True)
            ]
            padding = [(total // 2, total - total // 2) for total in totals]
        pairs = tuple((lift(before), lift(after)) for before, after in padding)
        if len(pairs) != rank or any(width < 0 for pair in pairs for width in pair):
            raise ShapeError(f"{op}: a padding of {padding} does not fit {rank} spatial axes.")
        return Window(bare.sizes, bare.strides, bare.dilations, pairs)

    @property
    def spans(self) -> tuple[int, ...]:
        return tuple((size - 1) * step + 1 for size, step in zip(self.sizes, self.dilations, strict=True))

    @property
    def unpadded(self) -> "Window":
        return Window(self.sizes, self.strides, self.dilations, ((0, 0),) * len(self.sizes))

    def padded(self, extents: Dims) -> Dims:
        return tuple(e if e is None else e + sum(pair) for e, pair in zip(extents, self.padding, strict=True))

    def positions(self, op: str, extents: Dims) -> Dims:
        """At how many places the window fits, along each axis."""
        counts = tuple(
            None if extent is None else (extent - span) // stride + 1
            for extent, span, stride in zip(self.padded(extents), self.spans, self.strides, strict=True)
        )
        if any(count is not None and count < 0 for count in counts):
            raise ShapeError(f"{op}: a window that spans {self.spans} does not fit in spatial sizes {extents}.")
        return counts

    def pad(self, x: Tensor, value: Any = 0) -> Tensor:
        return pad(x, [(0, 0), *self.padding, (0, 0)], value)

    def pad_array(self, x: np.ndarray) -> np.ndarray:
        widths = tuple((*pair, 0) for pair in ((0, 0), *self.padding, (0, 0)))
        return Pad(widths).reference(x, np.zeros((), x.dtype))

    def interior(self, extents: Dims) -> tuple[slice, ...]:
        """The index that removes the padding."""
        inside = (slice(before, before + e) for e, (before, _) in zip(extents, self.padding, strict=True))
        return (slice(None), *inside)

    def taps(self, counts: Dims) -> Iterator[tuple[tuple[int, ...], tuple[slice, ...]]]:
        """Each offset in the window, and the index of the padded elements that it reads as the window slides."""
        for tap in itertools.product(*map(range, self.sizes)):
            axes = zip(tap, self.dilations, self.strides, counts, strict=True)
            met = (slice(k * step, k * step + count * stride, stride) for k, step, stride, count in axes)
            yield tap, (slice(None), *met)


@dataclass(frozen=True)
class Windows(Primitive):
    """(batch, *spatial, channels) as (batch, *positions, *window, channels). The window has no padding."""

    window: Window

    def infer(self, x: TensorType) -> TensorType:
        positions = self.window.positions("pool", x.dims[1:-1])
        return x.with_shape((x.dims[0], *positions, *self.window.sizes, x.dims[-1]))

    def reference(self, x: np.ndarray) -> np.ndarray:
        window, steps = self.window, x.strides[1:-1]
        shape = (len(x), *window.positions("pool", x.shape[1:-1]), *window.sizes, x.shape[-1])
        inner = np.multiply(steps * 2, window.strides + window.dilations)
        return np.lib.stride_tricks.as_strided(x, shape, (x.strides[0], *inner, x.strides[-1]), writeable=False)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return Overlap(self.window, x.dims[1:-1])(upstream)


@dataclass(frozen=True)
class Overlap(Primitive):
    """The adjoint of Windows: overlap-add (col2im) into spatial axes of these sizes."""

    window: Window
    extents: tuple[int, ...]

    def infer(self, x: TensorType) -> TensorType:
        return x.with_shape((x.dims[0], *self.extents, x.dims[-1]))

    def reference(self, x: np.ndarray) -> np.ndarray:
        result = np.zeros((len(x), *self.extents, x.shape[-1]), x.dtype)
        for tap, met in self.window.taps(x.shape[1 : 1 + len(self.extents)]):
            result[met] += x[(slice(None),) * len(met) + tap]
        return result

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return Windows(self.window)(upstream)


def spatial_result(op: str, x: Tensor, window: Window, channels: int | None) -> TensorType:
    """The type of a result that has one element for each position of the window."""
    return x.type.with_shape((x.dims[0], *window.positions(op, x.dims[1:-1]), channels))


def check_spatial(op: str, x: Tensor) -> None:
    if x.rank < 3:
        raise ShapeError(f"{op}: the input needs a batch, a spatial and a channel axis, but has shape {x.dims}.")
