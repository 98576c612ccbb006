"""Generate a tiled contraction. This one GEMM microkernel serves matmul, convolution and their gradients."""

import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from levada.backends.codegen.ir import POINTER, Code, FirstLanes, Value
from levada.backends.codegen.parameters import with_parameters
from levada.compiler.contractions import Contraction, Dimension
from levada.compiler.machine import CACHE_LINE
from levada.core import dtypes
from levada.core.sizes import ceil_div

UNROLLED_PRODUCTS = 64
"""The innermost loop is fully unrolled if it then has no more multiply-adds than this."""

PREFETCH_STEPS = 12
"""The software prefetch distance for an operand that skips cache lines, which hardware prefetches poorly."""


class _Pointers(NamedTuple):
    """A pointer into each operand, and into the result."""

    left: Value
    right: Value
    result: Value


_Masks = dict[int, Value | None]
"""The first column of each vector of a tile, and its mask unless it is full."""


class _Pass(NamedTuple):
    dims: list[tuple[Value | int, Dimension]]
    """Each depth axis, with the number of its steps in this pass."""
    resumes: Value | None
    """Whether an earlier pass has left partial sums in the result. It is None if there is only one pass."""


class _Stream(NamedTuple):
    """The prefetching of the next panel, which is spread evenly over all the steps of this panel's tiles."""

    cursor: Value
    """The stack slot that holds the address at which the next tile starts to prefetch."""
    stride: Value
    """The bytes to prefetch in each step."""


class _Writer:
    def __init__(self, code: Code, product: Contraction, begin: Value, end: Value) -> None:
        self.code, self.product, self.dtype = code, product, product.dtype
        self.ranges: list[tuple[Value | int, Value | int]] = [
            (0, dim.extent) if dim.extent else (begin, end) for dim in product.free
        ]
        self.panels = (begin, end) if product.free[0].extent else None
        self.stream = self._stream() if product.streamed else None

    def _stream(self) -> _Stream:
        product, tiles = self.product, self.code.constant(1)
        for axis, (start, stop) in enumerate(self.ranges):
            if not product.free[axis].right:
                height = product.height if axis == product.tiled else 1
                tiles *= (self.code.constant(stop) - start + (height - 1)) / height
        return _Stream(self.code.stack(8), (tiles + (product.width * self.dtype.size - 1)) / tiles)

    def _following(self, right: Value, panel: Value, steps_left: Value) -> Value:
        """The address of the part of the right operand that is read after this pass over this panel."""
        product, count = self.product, ceil_div(self.product.columns, self.product.width)
        (first, end), block = self.panels or (0, count), product.blocks[0]
        next_pass = (first - panel) * product.panel + block * product.depth[0].right
        # After the last pass, a thread most likely goes on with the next panels.
        next_panels = product.panel - (product.depth[0].extent - steps_left) * product.depth[0].right
        at_end = (steps_left > block).select(next_pass, next_panels)
        return right.offset((panel + 1 < end).select(product.panel, at_end), self.dtype)

    def _moved(self, place: _Pointers, strides: Sequence[int], steps: Value) -> _Pointers:
        return _Pointers(
            *(at.offset(steps * n, self.dtype) if n else at for at, n in zip(place, strides, strict=True))
        )

    @contextmanager
    def _over(self, axes: Sequence[int], place: _Pointers) -> Iterator[_Pointers]:
        with ExitStack() as loops:
            for axis in axes:
                counter = loops.enter_context(self.code.loop(*self.ranges[axis])).index
                place = self._moved(place, self.product.free[axis][1:], counter)
            yield place

    def run(self, place: _Pointers) -> None:
        """Loop over batches, passes, panels and then rows, so that all rows reuse a panel while it is in cache."""
        product, code = self.product, self.code
        batch = [axis for axis, dim in enumerate(product.free) if dim.right]
        with self._over(batch, place) as place, ExitStack() as loops:
            steps, remaining, resumes = [], [], None
            for dim, block in zip(product.depth, product.blocks, strict=True):
                left, is_even = code.constant(dim.extent), True
                if block != dim.extent:
                    first = loops.enter_context(code.loop(0, dim.extent, block)).index
                    place, left = self._moved(place, dim[1:], first), left - first
                    resumes = first > 0 if resumes is None else resumes | (first > 0)
                    is_even = isinstance(dim.extent, int) and isinstance(block, int) and dim.extent % block == 0
                steps.append(block if is_even else left.intrinsic("smin", block))
                remaining.append(left)
            self._panels(place, _Pass(list(zip(steps, product.depth, strict=True)), resumes), remaining[0])

    def _panels(self, place: _Pointers, this: _Pass, steps_left: Value) -> None:
        product, code, lanes = self.product, self.code, self.product.lanes
        columns, width = product.columns, product.width
        panels = columns // width if isinstance(columns, int) else columns / width
        (first, end), rest = self.panels or (0, panels + 1), columns - panels * width

        def panel(number: Value, masks: _Masks) -> None:
            here = self._moved(place, (0, product.panel, width), number)
            if self.stream:
                self.stream.cursor.store(self._following(here.right, number, steps_left))
            self._panel(here, masks, this)

        if panels:
            stop = code.constant(end).intrinsic("smin", panels) if self.panels else panels
            with code.when(stop > first), code.loop(first, stop) as loop:
                panel(loop.index, dict.fromkeys(range(0, width, lanes)))
        if rest:
            with code.when(end > panels if self.panels else True):
                for last in range(0, width, lanes):  # The last panel has as many vectors as it needs.
                    if isinstance(rest, Value):
                        with code.when((rest > last) & (rest <= last + lanes)):
                            mask = code.vector(range(last, last + lanes), dtypes.int32) < rest.convert(
                                "trunc", dtypes.int32
                            )
                            panel(code.constant(panels), {**dict.fromkeys(range(0, last, lanes)), last: mask})
                    elif last < rest <= last + lanes:
                        fixed = None if rest == last + lanes else FirstLanes(code, rest - last, lanes)
                        panel(code.constant(panels), {**dict.fromkeys(range(0, last, lanes)), last: fixed})

    def _panel(self, place: _Pointers, masks: _Masks, this: _Pass) -> None:
        product, code = self.product, self.code
        outer = [axis for axis, dim in enumerate(product.free) if not dim.right and axis != product.tiled]
        dim, (start, stop) = product.free[product.tiled], self.ranges[product.tiled]
        with self._over(outer, place) as place, code.loop(start, stop, product.height) as loop:
            place = self._moved(place, dim[1:], loop.index)
            rows = [code.constant(row) for row in range(product.height)]
            if not isinstance(stop, int) or stop % product.height:  # Rows past the end repeat the last one.
                last = code.constant(stop) - loop.index - 1
                rows[1:] = [last.intrinsic("smin", row) for row in rows[1:]]
            self._tile([self._moved(place, dim[1:], row) for row in rows], masks, this)

    def _tile(self, rows: Sequence[_Pointers], masks: _Masks, this: _Pass) -> None:
        code, lanes, dtype, (dims, resumes) = self.code, self.product.lanes, self.dtype, this
        zero, ahead = code.constant(0, dtype).spread(lanes), None
        if self.stream:
            ahead = self.stream.cursor.load(POINTER)
            self.stream.cursor.store(self._further(ahead, code.constant(dims[0][0]), dims[1:]))

        def targets() -> list[tuple[Value, Value | None]]:
            return [(row.result.offset(first, dtype), mask) for row in rows for first, mask in masks.items()]

        def earlier(resumes: Value) -> list[Value]:
            """Load the partial sums. All loads come before any store, since rows past the end repeat the last."""
            return [resumes.select(address.load(dtype, lanes, mask), zero) for address, mask in targets()]

        totals = earlier(resumes) if resumes and self.product.continues else [zero] * (len(rows) * len(masks))
        totals = self._sum(dims, [row.left for row in rows], rows[0].right, ahead, masks, totals)
        if resumes and not self.product.continues:
            totals = list(map(operator.add, totals, earlier(resumes)))
        for (address, mask), total in zip(targets(), totals, strict=True):
            address.store(total, mask)

    def _further(self, ahead: Value, steps: Value, inner: Sequence[tuple[Any, Dimension]]) -> Value:
        assert self.stream is not None
        return ahead.offset(steps * (self.stream.stride * math.prod(dim.extent for _, dim in inner)), dtypes.uint8)

    def _sum(
        self,
        dims: Sequence[tuple[Value | int, Dimension]],
        lefts: Sequence[Value],
        right: Value,
        ahead: Value | None,
        masks: _Masks,
        totals: list[Value],
    ) -> list[Value]:
        dtype, lanes = self.dtype, self.product.lanes
        if not dims:
            vectors = [right.offset(first, dtype).load(dtype, lanes, mask) for first, mask in masks.items()]
            following, earlier = [], iter(totals)
            for left in lefts:
                factor = left.load(dtype).spread(lanes)
                following += [factor.multiply_add(vector, next(earlier)) for vector in vectors]
            return following
        (steps, dim), *inner = dims

        def step(counter: Value, totals: list[Value]) -> list[Value]:
            distance = counter * dim.left
            moved = [left.offset(distance, dtype) for left in lefts]
            here = right.offset(counter * dim.right, dtype)
            if not inner and (isinstance(dim.left, Value) or dim.left * dtype.size >= CACHE_LINE):
                moved[-1].offset(PREFETCH_STEPS * dim.left, dtype).prefetch()
            if not inner and (isinstance(dim.right, Value) or dim.right > self.product.width):
                for first in range(0, max(masks) + 1, CACHE_LINE // dtype.size):
                    here.offset(PREFETCH_STEPS * dim.right + first, dtype).prefetch()
            further = ahead and self._further(ahead, counter, inner)
            if further and not inner:
                further.prefetch(soon=False)
            return self._sum(inner, moved, here, further, masks, totals)

        if not inner and isinstance(steps, int) and steps * len(totals) <= UNROLLED_PRODUCTS:
            for counter in range(steps):
                totals = step(self.code.constant(counter), totals)
            return totals
        with self.code.loop(0, steps, carried=totals) as loop:
            loop.carried = step(loop.index, loop.carried)
        return loop.carried


def write_contraction(code: Code, name: str, product: Contraction) -> None:
    """Emit the kernel. It takes a table of buffers, and the non-empty range that this thread is to cover."""
    with code.function(name, [POINTER, dtypes.int64, dtypes.int64]) as (table, begin, end):
        product = with_parameters(product, table)
        starts = enumerate((*product.starts, 0))
        place = _Pointers(*(table.offset(n).load(POINTER).offset(start, product.dtype) for n, start in starts))
        _Writer(code, product, begin, end).run(place)
