"""Cutting tensors apart, padding them and joining them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import shapes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer, defer_all, needs_rank
from levada.core.dispatch import context
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import TensorType, normalize_axis
from levada.core.sizes import Extent, Size, maximum, minimum, same
from levada.core.tensor import Tensor
from levada.ops.creation import zeros
from levada.ops.elementwise import ANY, common_dtype
from levada.ops.shaping import expand_dims, squeeze
from levada.ops.sizes import integers

Bounds = tuple[int | None, int | None, int | None]
"""The start, stop and step of a Python slice."""

WHOLE: Bounds = (None, None, None)


def _key(bounds: Sequence[Bounds]) -> Any:
    return (*itertools.starmap(slice, bounds), ...)


class Range(NamedTuple):
    """The positions that a slice keeps. Unlike Python's range, it may hold symbolic sizes."""

    start: Extent
    length: Extent
    step: int = 1

    @staticmethod
    def of(size: Extent, bounds: Bounds) -> "Range":
        if not any(isinstance(x, Size) for x in (size, *bounds)):
            kept = range(size)[slice(*bounds)]
            return Range(kept.start, len(kept), kept.step)
        step = 1 if bounds[2] is None else int(bounds[2])
        low, high = (0, size) if step > 0 else (-1, size - 1)

        def end(bound: Extent, default: Extent) -> Extent:
            if bound is None:
                return default
            return maximum(bound + size, low) if bound < 0 else minimum(bound, high)

        start, stop = map(end, bounds[:2], (low, high) if step > 0 else (high, low))
        distance = maximum(stop - start if step > 0 else start - stop, 0)
        return Range(start, (distance + abs(step) - 1) // abs(step), step)


@dataclass(frozen=True)
class Slice(Primitive):
    """One Python slice for each axis."""

    bounds: tuple[Bounds, ...]

    rearranges = True

    def ranges(self, shape: Sequence[int]) -> list[Range]:
        """The positions that are kept, along each axis."""
        return [Range.of(size, bounds) for size, bounds in zip(shape, self.bounds, strict=True)]

    def infer(self, x: TensorType) -> TensorType:
        if any(step == 0 for _, _, step in self.bounds):
            raise ShapeError("slice: a step cannot be 0.")
        kept = self.ranges([0 if size is None else size for size in x.dims])
        return x.with_shape(None if size is None else part.length for size, part in zip(x.dims, kept, strict=True))

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x[_key(self.bounds)]

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        kept = self.ranges(x.dims)
        if backwards := [axis for axis, part in enumerate(kept) if part.step < 0]:
            upstream = reverse(upstream, backwards)
        widths = []
        for size, part in zip(x.dims, kept, strict=True):
            ends = part.start, part.start + (part.length - 1) * part.step
            first, last = ends[:: 1 if part.step > 0 else -1] if part.length else (0, -1)
            widths.append((first, size - 1 - last, abs(part.step) - 1))
        return Pad(tuple(widths))(*convert_together(upstream, 0))


@needs_rank
def slice_axis(x: Any, axis: int, start: int | None, stop: int | None, step: int | None = None) -> Tensor:
    x = convert(x)
    axis = normalize_axis("slice", axis, x.dims)
    return Slice(tuple((start, stop, step) if other == axis else WHOLE for other in range(x.rank)))(x)


@needs_rank
def reverse(x: Any, axes: Any) -> Tensor:
    x = convert(x)
    axes = {normalize_axis("reverse", axis, x.dims) for axis in integers(axes) or ()}
    return Slice(tuple((None, None, -1) if axis in axes else WHOLE for axis in range(x.rank)))(x)


def _spread(size: Extent, between: int) -> Extent:
    return maximum(0, size + (size - 1) * between) if between else size


@dataclass(frozen=True)
class Pad(Primitive):
    """For each axis, how many copies of a scalar go before, after and between the elements."""

    widths: tuple[tuple[int, int, int], ...]

    rearranges = True

    def _interior(self, shape: Sequence[int]) -> tuple[Bounds, ...]:
        return tuple(
            (before, before + _spread(size, between), between + 1)
            for size, (before, _, between) in zip(shape, self.widths, strict=True)
        )

    def _padded(self, shape: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(
            None if size is None else before + _spread(size, between) + after
            for size, (before, after, between) in zip(shape, self.widths, strict=True)
        )

    def infer(self, x: TensorType, value: TensorType) -> TensorType:
        common_dtype("pad", ANY, x, value)
        if value.shape != () or any(width < 0 for widths in self.widths for width in widths):
            raise ShapeError(
                f"pad: the widths must not be negative and the value must be a scalar, but they are "
                f"{[widths[:2] for widths in self.widths]} and {value}."
            )
        return x.with_shape(self._padded(x.dims))

    def reference(self, x: np.ndarray, value: np.ndarray) -> np.ndarray:
        result = np.full(self._padded(x.shape), value, x.dtype)
        result[_key(self._interior(x.shape))] = x
        return result

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor, value: Tensor) -> Tensor:
        inside = Slice(self._interior(x.dims))(upstream)
        return inside if which == 0 else ops.reduce_sum(upstream) - ops.reduce_sum(inside)


@needs_rank
def pad(x: Any, widths: Any, value: Any = None, mode: str = "constant") -> Tensor:
    """`widths` has a (before, after) pair for each axis. `mode` is constant, reflect or symmetric."""
    x, flat = convert(x), integers(widths)
    if flat is None or None in flat:
        return defer(pad, (x, widths, value, mode), x.type.with_shape((None,) * x.rank), deciders=widths)
    if len(flat) != 2 * x.rank:
        raise ShapeError(f"pad: shape {x.dims} needs {x.rank} pairs of widths, but got {len(flat) / 2:g}.")
    pairs = list(zip(flat[::2], flat[1::2], strict=True))
    if mode == "constant":
        filling = zeros((), x.dtype) if value is None else convert_together(x, value)[1]
        if not all(same(width, 0) for width in flat):
            return Pad(tuple((*pair, 0) for pair in pairs))(x, filling)
        # With free widths there would be a node, whose uses' gradients are added up before those of `x`.
        return Alias()(x) if context.tapes and context.trace is not None else x
    if mode not in ("reflect", "symmetric"):
        raise InvalidArgumentError(f"pad: the mode must be constant, reflect or symmetric, not {mode!r}.")
    edge = int(mode == "reflect")
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            if min(before, after) < 0 or (x.dims[axis] is not None and max(before, after) > x.dims[axis] - edge):
                raise ShapeError(f"pad: axis {axis} of shape {x.dims} cannot be mirrored by {before, after}.")
            head = reverse(slice_axis(x, axis, edge, edge + before), axis)
            x = concat([head, x, slice_axis(x, axis, -1 - edge, -1 - edge - after, -1)], axis)
    return x


@dataclass(frozen=True)
class Concat(Primitive):
    axis: int

    rearranges = True

    def infer(self, *parts: TensorType) -> TensorType:
        dtype, others = common_dtype("concat", ANY, *parts), None
        for part in parts:
            rest = part.dims[: self.axis] + part.dims[self.axis + 1 :]
            if part.rank != parts[0].rank or not shapes.compatible(others, rest):
                listed = " and ".join(str(part.shape) for part in parts)
                raise ShapeError(f"concat: shapes {listed} must differ only in axis {self.axis}.")
            others = shapes.merge(others, rest)
        assert others is not None
        lengths = [part.dims[self.axis] for part in parts]
        length = None if None in lengths else sum(lengths)
        return TensorType(dtype, (*others[: self.axis], length, *others[self.axis :]))

    def reference(self, *parts: np.ndarray) -> np.ndarray:
        return np.concatenate(parts, self.axis)

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor]:
        return split(upstreams[0], [part.dims[self.axis] for part in inputs], self.axis)


def _parts(op: str, parts: Sequence[Any]) -> list[Tensor]:
    if not len(parts):
        raise ShapeError(f"{op} needs at least one tensor.")
    return convert_together(*parts)


@needs_rank
def concat(parts: Sequence[Any], axis: int) -> Tensor:
    first, *rest = _parts("concat", parts)
    return Concat(normalize_axis("concat", axis, first.dims))(first, *rest) if rest else first


@needs_rank
def stack(parts: Sequence[Any], axis: int = 0) -> Tensor:
    parts = _parts("stack", parts)
    if not all(shapes.compatible(part.type.shape, parts[0].type.shape) for part in parts):
        raise ShapeError(f"stack: the shapes must be equal, but are {[part.dims for part in parts]}.")
    return concat([expand_dims(part, axis) for part in parts], axis)


def split(x: Any, sections: Any, axis: int = 0) -> list[Tensor]:
    """`sections` is a number of equal parts, or the parts' sizes, of which one may be -1."""
    x = convert(x)
    is_count = not convert(sections).type.shape
    lengths = integers(sections)
    if lengths is None or (is_count and lengths[0] is None):
        raise ShapeError("split: the number of parts must be known when the graph is built.")
    count = lengths[0] if is_count else len(lengths)
    if count < 1:
        raise ShapeError(f"split: cannot make {count} parts.")
    if x.type.shape is None:
        return list(defer_all(split, (x, sections, axis), [x.type] * count, deciders=sections))
    axis = normalize_axis("split", axis, x.dims)
    total = x.dims[axis]
    if total is None or None in lengths:
        known = [None] * count if is_count else [None if length == -1 else length for length in lengths]
        types = [x.type.with_shape((*x.dims[:axis], length, *x.dims[axis + 1 :])) for length in known]
        return list(defer_all(split, (x, sections, axis), types, deciders=sections))
    given = [total // count] * count if is_count else list(lengths)
    if given.count(-1) == 1:
        given[given.index(-1)] = total - sum(given) - 1
    if sum(given) != total or any(length < 0 for length in given):
        wanted = f"{count} equal parts" if is_count else f"parts of sizes {list(lengths)}"
        raise ShapeError(f"split: axis {axis} of shape {x.dims} cannot be cut into {wanted}.")
    return [slice_axis(x, axis, *ends) for ends in itertools.pairwise([0, *itertools.accumulate(given)])]


def unstack(x: Any, axis: int = 0, count: int | None = None) -> list[Tensor]:
    x = convert(x)
    if count is None:
        count = x.dims[normalize_axis("unstack", axis, x.dims)]
    if count is None:
        raise ShapeError(f"unstack: the size of axis {axis} of shape {x.dims} must be known.")
    if x.shape[axis] not in (count, None):
        raise ShapeError(f"unstack: axis {axis} of shape {x.dims} does not have size {count}.")
    return [squeeze(part, axis) for part in split(x, [1] * count, axis)] if count else []
