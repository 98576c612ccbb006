"""Generate a stable sort of each row, or its top-k: the first few elements in sorted order.

Each number becomes an unsigned key that rises in the wanted order. A row is scanned for candidates, which are the
elements that may be among the first `kept`. When there is no more room they are sorted and cut to `kept`, and from
then on only a key below the last one is a candidate. So top-k passes over most of a row a vector at a time, and a
whole sort is the case in which there is room for all. NaN is never a candidate, and keeps its place.
"""

import numpy as np

from levada.backends.codegen import elements
from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.codegen.parameters import with_parameters
from levada.compiler.rows import Sort, key_dtype
from levada.core.dtypes import DType, bool_, int32, int64

COUNTED_VECTORS = 8
"""Up to this many vectors of 4-byte keys, a rank sort is faster than a radix sort."""

DIGITS = 256


class _Slot:
    """A variable on the stack."""

    def __init__(self, code: Code, dtype: DType = int64) -> None:
        self._code, self._address, self._dtype = code, code.stack(8), dtype

    def get(self) -> Value:
        return self._address.load(self._dtype)

    def set(self, value: Value | int) -> None:
        self._address.store(self._code.constant(value, self._dtype))


class _Candidates:
    """Keys and their positions, double-buffered: each pass of a sort moves them to the scratch's other half."""

    def __init__(self, code: Code, kernel: Sort, keys: Value, positions: Value) -> None:
        self.code, self.lanes, self.dtype = code, kernel.lanes, key_dtype(kernel.dtype)
        self._keys, self._positions = keys, positions
        self._half, self._start = code.constant(kernel.room) + kernel.lanes, _Slot(code)
        self._start.set(0)

    def arrays(self, spare: bool = False) -> tuple[Value, Value]:
        start = self._half - self._start.get() if spare else self._start.get()
        return self._keys.offset(start, self.dtype), self._positions.offset(start, int32)

    def _swap(self) -> None:
        self._start.set(self._half - self._start.get())

    def sort(self, count: Value) -> None:
        """Emit a stable sort of the first `count` candidates."""
        code, dtype, (keys, _) = self.code, self.dtype, self.arrays()
        is_short = count <= COUNTED_VECTORS * self.lanes * dtype.size // 4
        with code.when(is_short & (count > 1)):
            self._rank_sort(count)
        with code.when(~is_short), code.skippable() as skip, code.loop(1, count) as loop:
            earlier, later = (keys.offset(at, dtype).load(dtype) for at in (loop.index - 1, loop.index))
            with code.when(earlier > later):  # Keys that are all in order stay where they are.
                self._radix_sort(count)
                code.leave(skip)

    def _rank_sort(self, count: Value) -> None:
        """Emit a branchless rank sort, in which a key's position is the number of keys that go before it."""
        code, dtype, lanes = self.code, self.dtype, self.lanes
        (keys, positions), (new_keys, new_positions) = self.arrays(), self.arrays(spare=True)
        with code.loop(0, count, lanes) as block:
            places = code.vector(range(lanes), int32) + block.index.convert("trunc", int32)
            present = places < count.convert("trunc", int32)
            own = keys.offset(block.index, dtype).load(dtype, lanes, present)
            with code.loop(0, count, carried=[code.constant(0, int32).spread(lanes)]) as others:
                other, (ranks,) = keys.offset(others.index, dtype).load(dtype), others.carried
                is_before = (own > other) | (own.equals(other) & (places > others.index.convert("trunc", int32)))
                others.carried = [is_before.select(ranks + 1, ranks)]
            ranks = others.carried[0].convert("zext", int64)
            new_keys.offset(ranks, dtype).store(own, present)
            moved = positions.offset(block.index, int32).load(int32, lanes, present)
            new_positions.offset(ranks, int32).store(moved, present)
        self._swap()

    def _radix_sort(self, count: Value) -> None:
        """Emit an LSD radix sort, a byte at a time. A byte that all keys share needs no pass."""
        code, dtype = self.code, self.dtype
        tallies = code.stack(dtype.size * DIGITS * int32.size)

        def tally(key: Value, byte: Value) -> Value:
            digit = elements.cast(key, int64) >> byte * 8 & DIGITS - 1
            return tallies.offset(byte * DIGITS + digit, int32)

        with code.loop(0, dtype.size * DIGITS, self.lanes) as loop:
            tallies.offset(loop.index, int32).store(code.constant(0, int32).spread(self.lanes))
        keys, _ = self.arrays()
        first = keys.load(dtype)
        with code.loop(0, count) as loop:
            key = keys.offset(loop.index, dtype).load(dtype)
            for byte in range(dtype.size):
                at = tally(key, code.constant(byte))
                at.store(at.load(int32) + 1)
        with code.loop(0, dtype.size) as passes:
            is_shared = tally(first, passes.index).load(int32).equals(count.convert("trunc", int32))
            with code.when(~is_shared):
                with code.loop(0, DIGITS, carried=[code.constant(0, int32)]) as digits:
                    at, (total,) = tallies.offset(passes.index * DIGITS + digits.index, int32), digits.carried
                    digits.carried = [total + at.load(int32)]
                    at.store(total)
                (keys, positions), (new_keys, new_positions) = self.arrays(), self.arrays(spare=True)
                with code.loop(0, count) as loop:
                    key = keys.offset(loop.index, dtype).load(dtype)
                    position, at = positions.offset(loop.index, int32).load(int32), tally(key, passes.index)
                    at.store((place := at.load(int32)) + 1)
                    new_keys.offset(place.convert("zext", int64), dtype).store(key)
                    new_positions.offset(place.convert("zext", int64), int32).store(position)
                self._swap()


class _Writer:
    def __init__(self, code: Code, kernel: Sort, candidates: _Candidates) -> None:
        self.code, self.kernel, self.candidates = code, kernel, candidates
        self.length, self.kept = code.constant(kernel.length), code.constant(kernel.kept)

    def _keyed(self, row: Value, position: Value, lanes: int = 1) -> tuple[Value, Value]:
        """Load sort keys, and which are not NaN. Floats are read as bits, so that denormals are not flushed."""
        dtype, unsigned = self.kernel.dtype, self.candidates.dtype
        key, is_number = row.offset(position, dtype).load(unsigned, lanes), self.code.constant(True, bool_)
        sign = 1 << 8 * dtype.size - 1
        if dtype.is_floating:
            magnitude = key & sign - 1
            is_number = magnitude <= int(np.array(np.inf, dtype.numpy).view(unsigned.numpy))
            key = (key >= sign).select(-magnitude, magnitude)
        if dtype.is_floating or dtype.kind == "i":
            key ^= sign
        return ~key if self.kernel.descending else key, is_number

    def select(self, row: Value) -> None:
        """Leave the first `kept` numbers of the row, or all if there are fewer, as the sorted candidates."""
        code, candidates, lanes, dtype = self.code, self.candidates, self.kernel.lanes, self.candidates.dtype
        filled, is_open, bound, start = _Slot(code), _Slot(code, bool_), _Slot(code, dtype), _Slot(code)
        for slot, value in (filled, 0), (is_open, True), (bound, 0), (start, 0):
            slot.set(value)
        with code.forever() as (_, leave):
            takes_all, limit = is_open.get(), bound.get()
            self._skip(row, start, takes_all, limit)
            first, (keys, positions) = start.get(), candidates.arrays()
            end = (first + takes_all.select(self.kernel.room - filled.get(), lanes)).intrinsic("smin", self.length)
            with code.loop(first, end, carried=[filled.get()]) as loop:
                (key, is_number), (place,) = self._keyed(row, loop.index), loop.carried
                keys.offset(place, dtype).store(key)
                positions.offset(place, int32).store(loop.index.convert("trunc", int32))
                loop.carried = [place + (is_number & (takes_all | (key < limit))).convert("zext", int64)]
            (found,), is_last = loop.carried, end.equals(self.length)
            filled.set(found)
            start.set(end)
            with code.when(is_last | (found >= self.kernel.room)):
                candidates.sort(found)
                with code.when(is_last):
                    code.leave(leave)
                filled.set(self.kept)
                is_open.set(False)
                bound.set(candidates.arrays()[0].offset(self.kept - 1, dtype).load(dtype))

    def _skip(self, row: Value, start: _Slot, takes_all: Value, limit: Value) -> None:
        """Move `start` past the vectors that hold no candidate, but never to the end of the row."""
        code, lanes = self.code, self.kernel.lanes
        first, stop = start.get(), self.length - lanes
        with (
            code.when(~takes_all & (first < stop)),
            code.skippable() as skip,
            code.loop(first, stop, lanes) as loop,
        ):
            keys, are_numbers = self._keyed(row, loop.index, lanes)
            wanted = are_numbers & (keys < limit)
            with code.when(code.call(f"llvm.vector.reduce.or.{wanted.suffix}", [wanted], bool_)):
                code.leave(skip)
            start.set(loop.index + lanes)

    def write_results(self, row: Value, result: Value, values: Value | None) -> None:
        code, dtype, (_, positions) = self.code, self.candidates.dtype, self.candidates.arrays()
        with code.loop(0, self.kept, carried=[code.constant(0)]) as loop:
            (_, is_number), (taken,) = self._keyed(row, loop.index), loop.carried
            position = is_number.select(
                positions.offset(taken, int32).load(int32), loop.index.convert("trunc", int32)
            )
            result.offset(loop.index, int32).store(position)
            if values is not None:
                values.offset(loop.index, dtype).store(
                    row.offset(position.convert("zext", int64), dtype).load(dtype)
                )
            loop.carried = [taken + is_number.convert("zext", int64)]


def write_sort(code: Code, name: str, kernel: Sort) -> None:
    """Emit the kernel. It takes a table of buffers and a range of rows, which all use the first row's scratch."""
    with code.function(name, [POINTER, int64, int64]) as (table, begin, end):
        kernel = with_parameters(kernel, table)
        rows, keys, positions, result, *values = (
            table.offset(n).load(POINTER) for n in range(4 + kernel.has_values)
        )
        scratch = begin * 2 * (code.constant(kernel.room) + kernel.lanes)
        candidates = _Candidates(code, kernel, keys.offset(scratch, kernel.dtype), positions.offset(scratch, int32))
        writer = _Writer(code, kernel, candidates)
        with code.loop(begin, end) as loop:
            row, first = rows.offset(loop.index * kernel.length, kernel.dtype), loop.index * kernel.kept
            writer.select(row)
            writer.write_results(
                row, result.offset(first, int32), values[0].offset(first, kernel.dtype) if values else None
            )
