"""Tiled tensor contractions (GEMM): the kernel's description, and a cost model for register and cache blocking."""

import math
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from levada.compiler import indexes
from levada.compiler.expressions import Expressions
from levada.compiler.indexes import Axis
from levada.compiler.machine import L1_BYTES, L2_BYTES, L2_BYTES_PER_CYCLE, Machine, bytes_of
from levada.compiler.nests import Load
from levada.compiler.primitives import Contract
from levada.compiler.tasks import Task
from levada.core.dtypes import DType
from levada.core.graph import Node
from levada.core.shapes import contiguous_strides
from levada.core.sizes import Extent, Size, ceil_div, estimate
from levada.core.tensor import Tensor

RAGGED_ROWS = 10
"""The tallest tile that may overhang its axis. Such a tile needs an address register for each row."""


class Dimension(NamedTuple):
    """One axis of a contraction, with its stride in each operand and in the result."""

    extent: Extent
    left: Extent
    right: Extent
    result: Extent


class Contraction(NamedTuple):
    """result[free, column] = the sum over depth of left[free, depth] * right[free, depth, column].

    A register tile is `height` steps of the free axis `tiled` by a panel of `width` columns. `panel` is the stride
    between the right operand's panels. One pass covers `blocks` steps of the depth (K) axes, which keeps a panel in
    cache. If `continues`, a pass starts from the last pass's sums; otherwise its own sums are added to those.
    Threads divide the first free axis if its extent is given as 0, and otherwise the panels. A `streamed` right
    operand is packed and too large to stay in cache, so the tiles of each panel prefetch the next.
    """

    dtype: DType
    lanes: int
    starts: tuple[Extent, Extent]
    free: tuple[Dimension, ...]
    depth: tuple[Dimension, ...]
    columns: Extent
    tiled: int
    height: int
    width: int
    panel: Extent
    blocks: tuple[Extent, ...]
    continues: bool
    streamed: bool


class View(NamedTuple):
    base: Tensor
    start: Extent
    strides: tuple[Extent, ...]


def view_of(x: Tensor, stored: Container[Tensor]) -> View | None:
    """Express `x` as a strided view of a materialized tensor, or return None if it is not one."""
    expressions, axes = Expressions(stored), [Axis(number, size) for number, size in enumerate(x.dims)]
    value = expressions.values[expressions.element(x, tuple(map(indexes.of, axes)))]
    if not isinstance(value, Load) or not value.at.is_affine or len(expressions.values) > 1:
        return None
    return View(next(iter(expressions.buffers)), value.at.constant, tuple(map(value.at.factor, axes)))


def _step_cycles(machine: Machine, height: int, vectors: int, depth: int) -> float:
    """The cycles of a tile's depth step, on a core that issues two FMAs and two loads a cycle, at latency 4."""
    streamed = vectors * machine.vector_bytes
    waiting = streamed / L2_BYTES_PER_CYCLE if streamed * depth > L1_BYTES else 0
    return max(height * vectors / 2, (height + vectors) / 1.8, 4.5, waiting) + 0.25 + height * vectors / depth


def _best_height(machine: Machine, extent: Extent, vectors: int, depth: int, is_shared: bool) -> tuple[float, int]:
    """Choose the fastest tile height. Return the cycles of one depth step over all rows, and that height."""
    rows, is_ragged = estimate(extent), is_shared or isinstance(extent, Size)
    most = min((machine.registers - 1 - vectors) // vectors, rows, 16)
    heights = [h for h in range(1, most + 1) if h <= RAGGED_ROWS or not (is_ragged or rows % h)]
    return min(
        (ceil_div(rows, height) * _step_cycles(machine, height, vectors, depth), height) for height in heights
    )


def best_vectors(machine: Machine, dtype: DType, tiled: Extent, columns: Extent, depth: int) -> int:
    """Choose the register tile's width, in vectors."""
    rows, total = estimate(tiled), ceil_div(estimate(columns), machine.lanes(dtype))

    def cycles(vectors: int) -> float:
        each, height = _best_height(machine, tiled, vectors, depth, rows > 64)
        panels, last = divmod(total, vectors)
        return panels * each + (ceil_div(rows, height) * _step_cycles(machine, height, last, depth) if last else 0)

    # A narrower last panel is more code to compile, so it has to be clearly better.
    return min(
        range(min(total, machine.registers // 8), 0, -1), key=lambda v: cycles(v) * (1.04 if total % v else 1)
    )


def _coalesced(dims: Iterable[Dimension], blocks: Iterable[Extent]) -> tuple[list[Dimension], list[Extent]]:
    """Coalesce adjacent axes whose strides act as one axis, unless the inner one is cut into blocks."""
    merged: list[Dimension] = []
    lengths: list[Extent] = []
    for dim, block in zip(dims, blocks, strict=True):
        if merged and block == dim.extent and merged[-1][1:] == tuple(stride * block for stride in dim[1:]):
            merged[-1], lengths[-1] = dim._replace(extent=merged[-1].extent * block), lengths[-1] * block
        elif dim.extent != 1:
            merged.append(dim)
            lengths.append(block)
    return merged, lengths


def _pass_length(depth: Sequence[Dimension], tiled: Dimension, vectors: int, machine: Machine, dtype: DType) -> int:
    """Cache blocking: how many steps of the first depth axis one pass covers, so that its panel stays in cache."""
    room = L2_BYTES // 4
    if tiled.left == 1 and vectors == 1:
        room = L1_BYTES // 2  # Each step needs two new cache lines for few multiply-adds.
    elif estimate(depth[-1].left) * dtype.size >= 1024:
        room = L2_BYTES // 8  # Each step loads a line of the left operand, and those lines cause conflict misses.
    panel = math.prod(dim.extent for dim in depth) * vectors * machine.lanes(dtype) * dtype.size
    return int(ceil_div(depth[0].extent, ceil_div(panel, room)))


def contraction_task(node: Node, left: View, right: View, machine: Machine) -> Task:
    contract, (a, b), (result,) = node.primitive, node.inputs, node.outputs
    assert isinstance(contract, Contract) and (right.strides[-1] == 1 or b.dims[-1] == 1)
    count, lanes = a.rank - contract.depth, machine.lanes(a.dtype)
    width, steps = contract.vectors * lanes, estimate(math.prod(a.dims[count:]))
    dims = map(Dimension, a.dims[:count], left.strides, right.strides, contiguous_strides(result.dims))
    free, _ = _coalesced(dims, a.dims[:count])
    summed = [Dimension(a.dims[i], left.strides[i], right.strides[i + 1], 0) for i in range(count, a.rank)]
    depth, blocks = _coalesced(summed, contract.blocks)
    depth, blocks = depth or [Dimension(1, 0, 0, 0)], blocks or [1]
    if all(dim.right for dim in free):
        free.append(Dimension(1, 0, 0, 0))
    if estimate(free[0].extent) < 8 and not free[0].right:  # Too few rows to divide among threads.
        free.insert(0, free.pop(max(range(len(free)), key=lambda axis: estimate(free[axis].extent))))

    def tile(axis: int) -> tuple[float, int]:
        cycles, height = _best_height(machine, free[axis].extent, contract.vectors, steps, axis == 0)
        # Rows that lie far apart use little of each cache line.
        is_last = estimate(free[axis].left) == min(estimate(dim.left) for dim in free if not dim.right)
        return cycles / estimate(free[axis].extent) * (1 if is_last else 1.5), height

    tiled = min((axis for axis, dim in enumerate(free) if not dim.right), key=tile)
    (row_cycles, height), rows = tile(tiled), free[0].extent
    is_fixed = not any(isinstance(dim.extent, Size) for dim in depth)
    if continues := is_fixed and blocks == [dim.extent for dim in depth]:  # A single chain can be cut anywhere.
        blocks[0] = _pass_length(depth, free[tiled], contract.vectors, machine, a.dtype)
    panels = ceil_div(contract.columns, width)
    has_few_rows = estimate(panels) > estimate(rows) / (height if tiled == 0 else 1) < machine.threads
    is_packed = b.dims[count] != 1 and right.strides[count] * panels == right.base.type.size
    # Divided by rows, every thread reads all of the weights. Divided by panels, each reads only its own.
    is_heavy = is_packed and bytes_of([b]) > max(L2_BYTES // 2, 2 * bytes_of([left.base, result]))
    by_panels = not free[0].right and (has_few_rows or is_heavy)
    is_plain = b.type.is_fixed and blocks[1:] == [dim.extent for dim in depth[1:]]
    kernel = Contraction(
        dtype=a.dtype,
        lanes=lanes,
        starts=(left.start, right.start),
        free=(free[0] if by_panels else free[0]._replace(extent=0), *free[1:]),
        depth=tuple(depth),
        columns=contract.columns,
        tiled=tiled,
        height=height,
        width=width,
        panel=width if b.dims[count] == 1 else right.strides[count],
        blocks=tuple(blocks),
        continues=continues,
        streamed=is_packed and is_plain and bytes_of([b]) > L2_BYTES // 2,
    )
    buffers = [left.base, right.base, result]
    is_local = [stride * rows == x.type.size for x, stride in zip(buffers, free[0][1:], strict=True)]
    is_local = [False, is_packed, False] if by_panels else is_local
    shared = {x for x, local in zip(buffers, is_local, strict=True) if not local}
    vectors = ceil_div(estimate(contract.columns), lanes)
    return Task(
        nodes=[node],
        buffers=buffers,
        reads={left.base, right.base},
        writes={result},
        kernel=kernel,
        rows=panels if by_panels else rows,
        grain=height if tiled == 0 and not by_panels else 1,
        local=set(buffers) - shared,
        cycles=row_cycles * estimate(a.type.size) * vectors / contract.vectors,
        flops=2 * steps * estimate(result.type.size),
        volume=a.type.size * contract.columns,
    )
