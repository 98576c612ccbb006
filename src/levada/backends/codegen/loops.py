"""Generate a fused loop nest as a vectorized function."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from levada.backends.codegen import elements
from levada.backends.codegen.ir import POINTER, Code, FirstLanes, Value
from levada.backends.codegen.parameters import with_parameters
from levada.compiler.indexes import Axis, Computed, Index
from levada.compiler.machine import CACHE_LINE, Machine
from levada.compiler.nests import Apply, Constant, Load, Nest, Position, Store, Within, axes_of, dependence
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.sizes import ceil_div
from levada.ops.reduction import identity_of

PREFETCH_BYTES = 1536
"""The software prefetch distance of a stream. The hardware prefetcher starts again at every page."""

BLOCK_TERMS = 256
"""The most terms that one lane adds up in float32. The sums of such blocks are added up in float64."""

Totals = list[Value]
"""The accumulator of each store that reduces."""

Body = Callable[[Value, Value | None, Totals], Totals]
"""Emits one iteration of a loop, given its counter, its mask and the accumulators."""


class _Blocks(NamedTuple):
    """Stack slots for blocked summation: the count of steps, and each float32 sum's float64 total, by number."""

    steps: Value
    totals: dict[int, Value]


class Scope:
    """The loop counters and the values that are available at one point inside the loops."""

    def __init__(self) -> None:
        self.counters: dict[int, Value] = {}
        """Each enclosing loop's counter. For the vectorized axis, it is the position of the first lane."""
        self.values: dict[int, Value] = {}
        self.mask: Value | None = None
        """The lanes that are in bounds on the vectorized axis, or None if all are."""

    def entering(self, axis: int, counter: Value, mask: Value | None = None) -> "Scope":
        inner = Scope()
        inner.counters, inner.values, inner.mask = (
            {**self.counters, axis: counter},
            dict(self.values),
            mask or self.mask,
        )
        return inner


class NestWriter:
    def __init__(
        self, code: Code, nest: Nest, machine: Machine, buffers: Sequence[Value], begin: Value, end: Value
    ) -> None:
        self.code, self.nest, self.machine, self.buffers = code, nest, machine, buffers
        self.ranges: list[tuple[Value | int, Value | int]] = [(begin, end), *((0, n) for n in nest.extents[1:])]
        self.varying = dependence(nest.values)
        self.reductions = [store for store in nest.stores if store.reduces]
        self.order = list(range(len(nest.extents)))
        self.kept = len(self.order) - nest.summed
        if (
            nest.vector
            and nest.vector < self.kept
            and isinstance(nest.extents[nest.vector], int)
            and nest.extents[nest.vector] <= nest.width
            and nest.across is None
        ):
            self.order.insert(0, self.order.pop(nest.vector))  # One step: what varies only with it is hoisted.
        self.blocks = self._blocks()

    def _blocks(self) -> _Blocks | None:
        """Allocate the slots for blocked summation, or return None if no sum can be longer than a block."""
        nest, code, steps = self.nest, self.code, 1
        for axis, extent in enumerate(nest.extents[self.kept :], self.kept):
            steps *= ceil_div(extent, self._width(axis)) if isinstance(extent, int) else BLOCK_TERMS + 1
        narrow = [store.combine == "sum" and self._dtype(store) is dtypes.float32 for store in self.reductions]
        if not nest.has_blocks or steps <= BLOCK_TERMS or not any(narrow):
            return None
        blocks = _Blocks(
            code.stack(8), {n: code.stack(8 * nest.width) for n, is_narrow in enumerate(narrow) if is_narrow}
        )
        for total in blocks.totals.values():
            total.store(code.constant(0, dtypes.float64).spread(nest.width))
        return blocks

    def _width(self, axis: int) -> int:
        return self.nest.width if axis == self.nest.vector else 1

    def _dtype(self, store: Store) -> DType:
        return getattr(self.nest.values[store.value], "dtype", dtypes.int64)

    def run(self, level: int, scope: Scope, totals: Totals, reducing: bool = False) -> Totals:
        """Emit the loops from `level` inwards. Each value is hoisted out of the loops that it is invariant in."""
        for number, axes in enumerate(self.varying):
            if number not in scope.values and axes <= scope.counters.keys():
                scope.values[number] = self._value(number, scope)
        if level == self.kept and self.reductions and not reducing:
            self._reduce(level, scope)
            return []
        if level == len(self.order):
            return self._innermost(scope, totals)
        axis = self.order[level]
        if axis == self.nest.across:
            self._transposing(scope, [other for other in self.order[level + 1 :] if other != self.nest.vector])
            return []

        def body(counter: Value, mask: Value | None, totals: Totals) -> Totals:
            return self.run(level + 1, scope.entering(axis, counter, mask), totals, reducing)

        if self.blocks is not None and level == len(self.order) - 1:
            return self._in_blocks(self.blocks, axis, body, totals)
        return self._along(*self.ranges[axis], self._width(axis), body, totals)

    def _along(self, start: Value | int, stop: Value | int, width: int, body: Body, totals: Totals) -> Totals:
        """Emit a strip-mined loop: whole vectors, and then a masked tail."""
        code = self.code
        if width > 1 and isinstance(stop, Value):
            first = code.constant(start)
            whole = first if self.machine.has_masks else stop - ((stop - first) & (width - 1))
            if whole is not first:
                with code.loop_if_any(first, whole, width, totals) as loop:
                    loop.carried = body(loop.index, None, loop.carried)
                totals = loop.carried
            with code.loop_if_any(whole, stop, width, totals) as loop:
                left = (stop - loop.index).intrinsic("smin", width).convert("trunc", dtypes.int32)
                loop.carried = body(loop.index, code.vector(range(width), dtypes.int32) < left, loop.carried)
            return loop.carried
        tail = stop % width if isinstance(stop, int) else 0
        if tail != stop:
            with code.loop(start, stop - tail, width, totals) as loop:
                loop.carried = body(loop.index, None, loop.carried)
            totals = loop.carried
        if tail:
            totals = body(code.constant(stop - tail), FirstLanes(code, tail, width), totals)
        return totals

    def _in_blocks(self, blocks: _Blocks, axis: int, body: Body, totals: Totals) -> Totals:
        """Emit the innermost loop in blocks. Steps count across all summed axes, however those are split."""
        code, extent, width = self.code, self.nest.extents[axis], self._width(axis)
        if isinstance(extent, int) and extent <= width:
            return self._counted(blocks, 1, self._along(0, extent, width, body, totals))
        with code.loop(0, stop := code.constant(extent), carried=totals) as loop:
            room = BLOCK_TERMS - (blocks.steps.load() & (BLOCK_TERMS - 1))
            loop.following = (loop.index + room * width).intrinsic("smin", stop)
            taken = (loop.following - loop.index + (width - 1)) >> (width.bit_length() - 1)
            loop.carried = self._counted(
                blocks, taken, self._along(loop.index, loop.following, width, body, loop.carried)
            )
        return loop.carried

    def _counted(self, blocks: _Blocks, taken: Value | int, totals: Totals) -> Totals:
        """Count `taken` more steps. If they fill a block, add its sums to the float64 totals and reset them."""
        blocks.steps.store(steps := blocks.steps.load() + taken)
        with self.code.when(is_full := (steps & (BLOCK_TERMS - 1)).equals(0)):
            for number, total in blocks.totals.items():
                total.store(self._added(total, totals[number]))
        return [is_full.select(0, x) if number in blocks.totals else x for number, x in enumerate(totals)]

    @staticmethod
    def _added(total: Value, part: Value) -> Value:
        return total.load(dtypes.float64, part.lanes) + elements.cast(part, dtypes.float64)

    def _finished(self, blocks: _Blocks, totals: Totals) -> Totals:
        """Return the final sums: the accumulators, plus the totals of any full blocks."""
        code, width = self.code, self.nest.width
        results = {number: code.stack(4 * width) for number in blocks.totals}
        for number, result in results.items():
            result.store(totals[number])
        with code.when(blocks.steps.load() >= BLOCK_TERMS):
            for number, total in blocks.totals.items():
                results[number].store(elements.cast(self._added(total, totals[number]), dtypes.float32))
                total.store(code.constant(0, dtypes.float64).spread(width))
        return [results[n].load(dtypes.float32, width) if n in results else x for n, x in enumerate(totals)]

    def _reduce(self, level: int, scope: Scope) -> None:
        code, starts = self.code, []
        for store in self.reductions:
            dtype = self._dtype(store)
            starts.append(code.constant(identity_of(str(store.combine), dtype), dtype).spread(self.nest.width))
        if self.blocks is not None:
            self.blocks.steps.store(code.constant(0))
        totals = self.run(level, scope, starts, reducing=True)
        totals = totals if self.blocks is None else self._finished(self.blocks, totals)
        for store, total in zip(self.reductions, totals, strict=True):
            if self.nest.vector in scope.counters:
                self._address(store, total, scope).store(total, scope.mask)
            else:
                self._address(store, total, scope).store(elements.combine_lanes(str(store.combine), total))

    def _innermost(self, scope: Scope, totals: Totals) -> Totals:
        following, earlier = [], iter(totals)
        for store in self.nest.stores:
            value = scope.values[store.value].spread(self.nest.width)
            if store.reduces:
                total = next(earlier)
                combined = elements.combine(str(store.combine), total, value)
                is_partial = scope.mask is not None and (self.nest.vector or 0) >= self.kept
                following.append(scope.mask.select(combined, total) if scope.mask and is_partial else combined)
                continue
            self.store(store, self._address(store, value, scope), value, scope.mask)
        return following

    def store(self, store: Store, address: Value, value: Value, mask: Value | None) -> None:
        if store.combine:
            value = elements.combine(store.combine, address.load(value.dtype, value.lanes, mask), value)
        self._prefetch(store.at, address, value.dtype, writing=True)
        address.store(value, mask)

    def _transposing(self, scope: Scope, between: Sequence[int]) -> None:
        """Emit the rest of the nest as a blocked transpose of the vectorized axis and the axis `across`."""
        nest, code = self.nest, self.code
        across, vector, width = nest.across or 0, nest.vector or 0, nest.width
        if between:
            with code.loop(*self.ranges[between[0]]) as loop:
                self._transposing(scope.entering(between[0], loop.index), between[1:])
            return
        (start, stop), loads = self.ranges[across], dict(enumerate(nest.values))
        transposed = {n: load for n, load in loads.items() if isinstance(load, Load) and self._runs_across(load)}
        with code.loop(start, stop, width) as outer:
            count = (code.constant(stop) - outer.index).intrinsic("smin", width)
            is_even = isinstance(stop, int) and stop % width == 0
            present = None if is_even else code.vector(range(width), dtypes.int64) < count

            def block(first: Value, mask: Value | None, _: Totals) -> Totals:
                corner = scope.entering(across, outer.index)
                staged = {n: self._stage(load, corner, first, present) for n, load in transposed.items()}
                with code.loop(0, count) as row:
                    inner = scope.entering(across, outer.index + row.index).entering(vector, first, mask)
                    for n, load in transposed.items():
                        inner.values[n] = staged[n].offset(row.index * width, load.dtype).load(load.dtype, width)
                    return self.run(len(self.order), inner, [])

            self._along(*self.ranges[vector], width, block, [])

    def _runs_across(self, load: Load) -> bool:
        steps = {atom.number: factor for atom, factor in load.at.terms if isinstance(atom, Axis)}
        tests = [self.nest.values[guard] for guard in load.guards]
        is_simple = load.at.is_affine and all(isinstance(test, Within) and test.at.is_affine for test in tests)
        is_guarded = any(self.nest.across in self.varying[guard] for guard in load.guards)
        is_across = steps.get(self.nest.across or 0) == 1 and steps.get(self.nest.vector or 0, 0) not in (0, 1)
        return is_simple and is_across and not is_guarded

    def _stage(self, load: Load, corner: Scope, first: Value, present: Value | None) -> Value:
        """Load a square block by rows, transpose it in registers, and store it on the stack."""
        vector, width = self.nest.vector or 0, self.nest.width
        extent, rows = self.nest.extents[vector], []
        for lane in range(width):
            is_even = isinstance(extent, int) and extent % width == 0
            counter = first + lane if is_even else (first + lane).intrinsic("smin", extent - 1)
            scope, at = corner.entering(vector, counter), load.at
            position = self._first(at, scope)
            for test in (self.nest.values[guard] for guard in load.guards):
                assert isinstance(test, Within)
                inside = self._first(test.at, scope).convert("", dtypes.uint64) < test.limit
                position = inside.select(position, self._first(load.spare, scope))
            rows.append(self.buffers[load.buffer].offset(position, load.dtype).load(load.dtype, width, present))
        half = width // 2
        for _ in range(width.bit_length() - 1):
            pairs = zip(rows[:half], rows[half:], strict=True)
            picks = [[side + lane // 2 + lane % 2 * width for lane in range(width)] for side in (0, half)]
            rows = [upper.shuffle(lower, pick) for upper, lower in pairs for pick in picks]
        stack = self.code.stack(width * width * load.dtype.size)
        for number, row in enumerate(rows):
            stack.offset(number * width, load.dtype).store(row)
        return stack

    def _value(self, number: int, scope: Scope) -> Value:
        match self.nest.values[number]:
            case Constant(dtype, bits):
                return self.code.constant(np.frombuffer(bits, dtype.numpy)[0], dtype)
            case Position(at):
                return self._lanes(at, scope)
            case Within(at, limit):
                return self._lanes(at, scope).convert("", dtypes.uint64) < limit
            case Apply(op, dtype, arguments):
                return elements.apply(op, dtype, [scope.values[argument] for argument in arguments])
            case Load() as load:
                return self._load(load, scope)

    def _load(self, load: Load, scope: Scope) -> Value:
        step, mask = self._step(load.at), scope.mask
        position = self._first(load.at, scope) if step in (0, 1) else self._lanes(load.at, scope)
        if step is None and position.lanes == 1:  # It is computed from a load that varies only in its guards.
            step = 0
        guards = [scope.values[guard] for guard in load.guards]
        if guards:
            inside = functools.reduce(operator.and_, guards)
            if inside.lanes == 1:
                position = inside.select(position, self._first(load.spare, scope))
            else:
                mask = inside if mask is None else mask & inside
                if step == 0:  # One element for all lanes, which exists if any lane wants it.
                    position = elements.combine_lanes("max", mask).select(position, self._first(load.spare, scope))
        address = self.buffers[load.buffer].offset(position, load.dtype)
        self._prefetch(load.at, address, load.dtype, writing=False)
        return address.load(load.dtype) if step == 0 else address.load(load.dtype, self.nest.width, mask)

    def _prefetch(self, at: Index, address: Value, dtype: DType, writing: bool) -> None:
        if self._step(at) == 1 and 0 in axes_of(at, self.varying):
            for line in range(0, self.nest.width * dtype.size, CACHE_LINE):
                address.offset(PREFETCH_BYTES + line, dtypes.uint8).prefetch(writing)

    def _address(self, store: Store, value: Value, scope: Scope) -> Value:
        is_scattered = self._step(store.at) not in (0, 1)
        position = (
            self._lanes(store.at, scope).spread(value.lanes) if is_scattered else self._first(store.at, scope)
        )
        return self.buffers[store.buffer].offset(position, value.dtype)

    def _step(self, index: Index) -> Value | int | None:
        """The index's stride from one lane to the next, or None if that is not constant."""
        others = Index(0, tuple(term for term in index.terms if not isinstance(term[0], Axis)))
        if self.nest.vector in axes_of(others, self.varying):
            return None
        return next((f for axis, f in index.terms if isinstance(axis, Axis) and axis.number == self.nest.vector), 0)

    def _first(self, index: Index, scope: Scope) -> Value:
        """Evaluate the index at the first lane of the vectorized axis. It is a scalar if its stride is constant."""
        total = self.code.constant(index.constant)
        for atom, factor in index.terms:
            if isinstance(atom, Axis):
                term = scope.counters[atom.number]
            elif isinstance(atom, Computed):
                term = scope.values[atom.value]
            else:
                dividend = self._lanes(atom.dividend, scope)
                term = (dividend < 0).select(dividend - (atom.divisor - 1), dividend) / atom.divisor
            total = total + (term if factor == 1 else term * factor)
        return total

    def _lanes(self, index: Index, scope: Scope) -> Value:
        """Evaluate the index in every lane. It is a scalar if all lanes are equal."""
        step = self._step(Index(0, tuple(term for term in index.terms if isinstance(term[0], Axis))))
        first = self._first(index, scope)
        if isinstance(step, Value):
            return first + self.code.vector(range(self.nest.width), dtypes.int64) * step
        return first + self.code.vector([step * n for n in range(self.nest.width)], dtypes.int64) if step else first


def write_nest(code: Code, name: str, nest: Nest, machine: Machine) -> None:
    """Emit the kernel. It takes a table of buffers, and a non-empty range of axis 0."""
    with code.function(name, [POINTER, dtypes.int64, dtypes.int64]) as (table, begin, end):
        buffers = [table.offset(number).load(POINTER) for number in range(nest.buffers)]
        NestWriter(code, with_parameters(nest, table), machine, buffers, begin, end).run(0, Scope(), [])
