"""Producer fusion: one element of a tensor, as a scalar expression of elements of materialized tensors."""

from collections.abc import Container, Sequence

import numpy as np

from levada.compiler import indexes
from levada.compiler.indexes import ZERO, Computed, Coordinates, Index, combine
from levada.compiler.nests import Apply, Constant, Load, Position, Value, Within, axes_of, varies_with
from levada.compiler.primitives import POINTWISE
from levada.core import dtypes
from levada.core.graph import Node
from levada.core.primitive import SizeValues
from levada.core.sizes import Extent, is_at_least
from levada.core.tensor import Tensor
from levada.ops.creation import Iota
from levada.ops.gathering import Gather
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.slicing import Pad, Slice
from levada.ops.windows import Window, Windows

Guards = tuple[int, ...]

# Floats that become immediates. Others are loaded, so that kernels which differ only in them share their code.
_IMMEDIATE = (0, 1, -1, 0.5, 2, np.inf, -np.inf)


def window_coordinates(window: Window, at: Coordinates) -> Coordinates:
    """Map the coordinates (batch, *positions, *taps, channel) of a window's tap to (batch, *spatial, channel)."""
    rank = len(window.sizes)
    steps = zip(at[1 : rank + 1], window.strides, at[rank + 1 : -1], window.dilations, strict=True)
    return (at[0], *(combine([(place, stride), (tap, step)]) for place, stride, tap, step in steps), at[-1])


def _broadcast(x: Tensor, at: Coordinates) -> Coordinates:
    return tuple(ZERO if size == 1 else index for size, index in zip(x.dims, at[len(at) - x.rank :], strict=True))


class Expressions:
    """A kernel's values in SSA form, with value numbering. Tensors in `stored` are loaded, and others inlined."""

    def __init__(self, stored: Container[Tensor]) -> None:
        self.stored = stored
        self.values: list[Value] = []
        self.axes: list[frozenset[int]] = []
        self.buffers: dict[Tensor, int] = {}
        self.forwarded: dict[tuple[Tensor, Index], int] = {}
        """Store-to-load forwarding: the elements that this kernel stores, and so need not load."""
        self.sources: list[Node] = []
        self._numbers: dict[Value, int] = {}
        self._elements: dict[tuple[int, Coordinates, Guards], int] = {}

    def add(self, value: Value) -> int:
        if value not in self._numbers:
            self._numbers[value] = len(self.values)
            self.values.append(value)
            self.axes.append(varies_with(value, self.axes))
        return self._numbers[value]

    def buffer(self, x: Tensor) -> int:
        return self.buffers.setdefault(x, len(self.buffers))

    def element(self, x: Tensor, at: Coordinates, guards: Guards = ()) -> int:
        """Return the number of the value x[at]. `at` is in bounds wherever all the predicates `guards` hold."""
        key = (id(x), at, guards)
        if key not in self._elements:
            is_leaf = x.node is None or x in self.stored
            self._elements[key] = self._load(x, at, guards) if is_leaf else self.computed(x, at, guards)
        return self._elements[key]

    def _load(self, x: Tensor, at: Coordinates, guards: Guards) -> int:
        if x.array is not None and x.array.size == 1 and (not x.dtype.is_floating or x.array.item() in _IMMEDIATE):
            return self.add(Constant(x.dtype, x.array.tobytes()))
        position = indexes.flatten(at, x.dims)
        if (x, position) in self.forwarded:
            return self.forwarded[x, position]
        moving = axes_of(position, self.axes)
        # A guard that varies with no axis tests a gathered index, which the position may hold too.
        relevant = tuple(guard for guard in guards if self.axes[guard] & moving or not self.axes[guard])
        return self.add(Load(self.buffer(x), x.dtype, position, relevant))

    def computed(self, x: Tensor, at: Coordinates, guards: Guards = ()) -> int:
        """Like `element`, but inline the op that produces `x` even if `x` is materialized."""
        assert x.node is not None
        primitive, inputs = x.node.primitive, x.node.inputs
        if isinstance(primitive, POINTWISE):
            self.sources.append(x.node)
            arguments = tuple(self.element(operand, _broadcast(operand, at), guards) for operand in inputs)
            return self.add(Apply(primitive.name, x.dtype, arguments))
        match primitive:
            case Iota():
                return self.add(Apply("cast", x.dtype, (self.add(Position(at[0])),)))
            case SizeValues(sizes):
                return self.add(Apply("cast", x.dtype, (self._one_of(sizes, indexes.flatten(at, x.dims)),)))
            case Pad():
                return self._padded(primitive, inputs[0], inputs[1], at, guards)
            case Reshape():
                at = indexes.reshape(at, x.dims, inputs[0].dims)
            case Transpose(order):
                at = tuple(at[order.index(axis)] for axis in range(x.rank))
            case BroadcastTo():
                at = _broadcast(inputs[0], at)
            case Slice():
                kept = zip(at, primitive.ranges(inputs[0].dims), strict=True)
                at = tuple(combine([(index, part.step)], part.start) for index, part in kept)
            case Windows(window):
                at = window_coordinates(window, at)
            case Gather(axis):
                end = axis + inputs[1].rank
                at = (*at[:axis], self.as_index(inputs[1], at[axis:end], guards), *at[end:])
        return self.element(inputs[0], at, guards)

    def as_index(self, x: Tensor, at: Coordinates, guards: Guards = ()) -> Index:
        return indexes.of(Computed(self.add(Apply("cast", dtypes.int64, (self.element(x, at, guards),)))))

    def _one_of(self, sizes: Sequence[Extent], position: Index) -> int:
        """Build `sizes[position]` as a chain of selects."""
        chosen = self.add(Position(Index(sizes[0])))
        for number, size in enumerate(sizes[1:], 1):
            is_here = self.add(Within(combine([(position, 1)], -number), 1))
            chosen = self.add(Apply("select", dtypes.int64, (is_here, self.add(Position(Index(size))), chosen)))
        return chosen

    def _padded(self, pad: Pad, x: Tensor, filling: Tensor, at: Coordinates, guards: Guards) -> int:
        inner, tests = [], []
        for index, size, (before, after, between) in zip(at, x.dims, pad.widths, strict=True):
            place, gap = indexes.divide(combine([(index, 1)], -before), between + 1)
            inner.append(place)
            if before or after or between:
                tests += [Within(place, size), Within(gap, 1)]
        conditions = []
        for test in tests:
            low, high = test.at.bounds()
            if is_at_least(-1, high) or is_at_least(low, test.limit):
                return self.element(filling, ())
            if not (is_at_least(low, 0) and is_at_least(test.limit, high + 1)):
                conditions.append(test)
        own = tuple(map(self.add, conditions))
        value = self.element(x, tuple(inner), guards + own)
        if not own:
            return value
        inside = own[0]
        for condition in own[1:]:
            inside = self.add(Apply("and", dtypes.bool_, (inside, condition)))
        return self.add(Apply("select", x.dtype, (inside, value, self.element(filling, ()))))
