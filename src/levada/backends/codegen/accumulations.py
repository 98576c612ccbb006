"""Generate prefix scans: cumulative sums, products and extremes. Terms are combined in NumPy's order."""

from levada.backends.codegen import elements
from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.codegen.parameters import with_parameters
from levada.compiler.rows import Accumulation
from levada.core.dtypes import int32, int64
from levada.ops.reduction import identity_of

BLOCK_STEPS = 16
"""How many steps one vector of columns advances before the next one does. Each step is a separate stream through
memory, and the hardware prefetcher tracks only so many."""


def write_accumulation(code: Code, name: str, kernel: Accumulation) -> None:
    """Emit the kernel. It takes a table of buffers, and the non-empty range that this thread is to cover."""
    dtype, width = kernel.dtype, kernel.width
    with code.function(name, [POINTER, int64, int64]) as (table, begin, end):
        kernel = with_parameters(kernel, table)
        source, target = (table.offset(number).load(POINTER) for number in range(2))
        length, columns = code.constant(kernel.length), code.constant(kernel.columns)
        identity = code.constant(identity_of(kernel.kind, dtype), dtype).spread(width)
        first, last = (begin, end) if kernel.by_columns else (code.constant(0), columns)
        whole = last - ((last - first) & (width - 1))

        def advance(origin: Value, start: Value, mask: Value | None) -> None:
            """Emit one block of steps, for the columns whose first element is at `origin`."""
            earlier = target.offset(origin + (start - 1).intrinsic("smax", 0) * columns, dtype)
            total = (start > 0).select(earlier.load(dtype, width, mask), identity)
            with code.loop(start, (start + BLOCK_STEPS).intrinsic("smin", length), carried=[total]) as steps:
                at = origin + steps.index * columns
                total = elements.combine(
                    kernel.kind, steps.carried[0], source.offset(at, dtype).load(dtype, width, mask)
                )
                target.offset(at, dtype).store(total, mask)
                steps.carried = [total]

        with code.loop(*((0, 1) if kernel.by_columns else (begin, end))) as rows:
            origin = rows.index * length * columns
            with code.loop(0, length, BLOCK_STEPS) as blocks:
                with code.when(first < whole), code.loop(first, whole, width) as vectors:
                    advance(origin + vectors.index, blocks.index, None)
                if width > 1:
                    with code.when(whole < last):
                        mask = code.vector(range(width), int32) < (last - whole).convert("trunc", int32)
                        advance(origin + whole, blocks.index, mask)
