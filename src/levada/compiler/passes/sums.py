"""Lower reductions: reshape and split them, in a way that fixes the order of their terms.

Every choice here is a formula of the sizes, and not a branch on them. So a plan for symbolic sizes serves them all,
and gives the bits of a plan for fixed ones.
"""

import math

import numpy as np

from levada import ops
from levada.compiler.primitives import POINTWISE, SerialReduce
from levada.core.graph import Graph, Node
from levada.core.sizes import Extent, ceil_div, largest_divisor, maximum, minimum, same
from levada.core.tensor import Tensor
from levada.ops.reduction import Reduce, identity_of
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.slicing import Pad, Slice
from levada.ops.windows import Windows

PART_ELEMENTS = 4096
PART_ROWS = 16
"""The fewest elements, and rows, that one part of a split reduction should add up."""

SHORT_ROW = 32
MOST_PARTS = 64
FEW_PARTS = 8


def identity(kind: str, like: Tensor) -> Tensor:
    return Tensor.of(np.array(identity_of(kind, like.dtype), like.dtype.numpy))


class Lowering:
    """Lowers the reductions of one graph."""

    def __init__(self, graph: Graph) -> None:
        self._is_fed = dict.fromkeys(graph.inputs, True)

    def __call__(self, reduction: Reduce, x: Tensor, result: Tensor) -> Tensor:
        match x.node:
            case Node(Transpose(order), [source]):  # Then the last axis is the one that is contiguous.
                axes = tuple(sorted(order[axis] for axis in reduction.axes))
                whole = (inner := Reduce(reduction.kind, axes, keepdims=True))(source)
                return ops.reshape(ops.transpose(self(inner, source, whole), order), result.dims)
        if _is_windows(x) and math.prod(x.dims[axis] for axis in reduction.axes) <= PART_ROWS:
            return SerialReduce(**vars(reduction))(x)  # A window is short, and its positions fill the lanes better.
        kept = [axis for axis, size in enumerate(x.dims) if size != 1 and axis not in reduction.axes]
        first = max(kept, default=-1) + 1
        outer = tuple(axis for axis in reduction.axes if axis < first and x.dims[axis] != 1)
        if outer and 1 < math.prod(x.dims[first:]) <= SHORT_ROW:  # As in group norm: the kept axes fill the lanes.
            partial = (early := Reduce(reduction.kind, outer, keepdims=True))(x)
            return reduction(self(early, x, partial))
        if sum(size != 1 for size in x.dims[first:]) > 1 and self._is_flat(x):
            axes = (*(axis for axis in reduction.axes if axis < first), first)
            reduction, x = Reduce(reduction.kind, axes), ops.flatten(x, first)
        total = _in_parts(reduction, x, min(kept, default=x.rank))
        return ops.reshape(reduction(x) if total is None else total, result.dims)

    def _is_flat(self, x: Tensor) -> bool:
        """Whether all sources of `x` are laid out in its order, so that its last axes can be flattened into one.

        A source that depends on no input is ignored, since it is a constant at some sizes and a formula at others.
        """
        waiting, seen = [x], {x}
        while waiting:
            if (node := (y := waiting.pop()).node) is None:
                continue
            sources = [z for z in node.inputs if z.type.size != 1 and self._depends_on_inputs(z)]
            match node.primitive:
                case Reshape():
                    pass
                case Slice() as cut if any(kept.step < 0 for kept in cut.ranges(node.inputs[0].dims)) and sources:
                    return False
                case op if isinstance(op, (*POINTWISE, Slice, Pad, BroadcastTo)):
                    if any(z.type.size != y.type.size for z in sources):
                        return False
                case Transpose() | Windows() if sources:
                    return False
                case _:
                    continue
            waiting += [z for z in sources if z not in seen]
            seen.update(sources)
        return True

    def _depends_on_inputs(self, x: Tensor) -> bool:
        waiting, known = [x], self._is_fed
        while waiting:
            sources = () if (y := waiting[-1]) in known or y.node is None else y.node.inputs
            if any(map(known.get, sources)) or all(z in known for z in sources):
                known.setdefault(waiting.pop(), any(map(known.get, sources)))
            else:
                waiting += [z for z in sources if z not in known]
        return known[x]


def _is_windows(x: Tensor) -> bool:
    while x.node is not None and isinstance(x.node.primitive, Reshape):
        x = x.node.inputs[0]
    return x.node is not None and isinstance(x.node.primitive, Windows)


def _in_parts(reduction: Reduce, x: Tensor, leading: int) -> Tensor | None:
    """Split a reduction over the `leading` axes into parts for threads, and a reduction of their results."""
    long = [axis for axis in range(leading) if x.dims[axis] != 1]
    if len(long) > 1 and leading == x.rank:  # The last axis stays whole, along the lanes.
        leading = long.pop()
    if not long:
        return None
    rows, rest = math.prod(x.dims[:leading]), x.dims[leading:]
    terms = math.prod(x.dims[axis] for axis in reduction.axes)
    if len(long) > 1:  # By the batch alone if that gives enough parts, which then do not depend on a length.
        first, second = (x.dims[axis] for axis in long[:2])
        parts = _even_parts(first, minimum(first, MOST_PARTS))
        parts *= largest_divisor(second, minimum(FEW_PARTS // parts, terms // first // PART_ROWS))
    else:
        most = minimum(minimum(x.type.size // PART_ELEMENTS, terms // PART_ROWS), minimum(rows, MOST_PARTS))
        parts = _even_parts(rows, most)
    if same(parts, 1):
        return None
    length = ceil_div(rows, parts)
    widths = [(0, parts * length - rows), *[(0, 0)] * len(rest)]
    padded = ops.pad(ops.reshape(x, (rows, *rest)), widths, identity(reduction.kind, x))
    axes = [1, *(axis - leading + 2 for axis in reduction.axes if axis >= leading)]
    partial = ops.reduce(reduction.kind, ops.reshape(padded, (parts, length, *rest)), axes)
    return ops.reduce(reduction.kind, partial, 0)


def _even_parts(rows: Extent, most: Extent) -> Extent:
    """Choose a number of parts that divides `rows` evenly, unless that would be far fewer than `most`."""
    return maximum(largest_divisor(rows, most), most // FEW_PARTS)
