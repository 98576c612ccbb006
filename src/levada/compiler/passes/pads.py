"""Turn a sum of zero-padded parts, which is the gradient of a split or of each `x[i]`, into a concatenation."""

import bisect
from collections import Counter
from typing import NamedTuple

from levada import ops
from levada.compiler.passes.constant_folding import is_all
from levada.core import sizes
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.sizes import Extent
from levada.core.tensor import Tensor
from levada.ops import elementwise
from levada.ops.slicing import Pad


class _Part(NamedTuple):
    start: Extent
    end: Extent
    values: Tensor


class _Layout(NamedTuple):
    """A tensor that is zero but for these parts along one axis, which are in order and do not overlap."""

    axis: int
    parts: list[_Part]


def join_pads(graph: Graph) -> Graph:
    """Rewrite only the root of each tree of such sums, so that the pass takes time linear in the parts."""
    uses = Counter([*graph.outputs, *(x for node in graph.nodes for x in node.inputs)])
    layouts: dict[Tensor, _Layout] = {}
    for node in graph.nodes:
        if node.primitive is elementwise.add and all(sizes.same(x.dims, node.outputs[0].dims) for x in node.inputs):
            first, second = ((layouts.get(x) if uses[x] == 1 else None) or _padded(x) for x in node.inputs)
            if first and second and (merged := _merged(first, second)):
                layouts[node.outputs[0]] = merged
                for x in node.inputs:
                    layouts.pop(x, None)
    if not layouts:
        return graph
    originals, rewritten = iter(graph.nodes), dict[Tensor, Tensor]()

    def rule(node: Node) -> Tensor | None:
        original = next(originals)
        rewritten.update(zip(original.outputs, node.outputs, strict=True))
        if node.primitive is not elementwise.add or (total := original.outputs[0]) not in layouts:
            return None
        axis, parts = layouts[total]
        current = [part._replace(values=rewritten.get(part.values, part.values)) for part in parts]
        rewritten[total] = _concatenated(_Layout(axis, current), total)
        return rewritten[total]

    return rewrite(graph, rule).pruned()


def _padded(x: Tensor) -> _Layout | None:
    match x.node:
        case Node(Pad(widths), [part, value]) if is_all(value, 0):
            padded = [axis for axis, triple in enumerate(widths) if not sizes.same(triple, (0, 0, 0))]
            if len(padded) == 1 and sizes.same(widths[axis := padded[0]][2], 0):
                return _Layout(axis, [_Part(widths[axis][0], widths[axis][0] + part.dims[axis], part)])
    return None


def _precedes(first: _Part, second: _Part) -> bool:
    """Whether `first` ends before `second` starts, for all values of any symbolic sizes."""
    return sizes.is_at_least(second.start, first.end)


def _merged(first: _Layout, second: _Layout) -> _Layout | None:
    """Merge the layout with fewer parts into the other, in place. Return None if their parts overlap."""
    if first.axis != second.axis:
        return None
    few, many = sorted((first.parts, second.parts), key=len)
    places = [bisect.bisect(many, sizes.example(x.start), key=lambda y: sizes.example(y.start)) for x in few]
    for part, place in zip(few, places, strict=True):
        if (place and not _precedes(many[place - 1], part)) or (
            place < len(many) and not _precedes(part, many[place])
        ):
            return None
    for part, place in zip(few[::-1], places[::-1], strict=True):
        many.insert(place, part)
    return _Layout(first.axis, many)


def _concatenated(layout: _Layout, like: Tensor) -> Tensor:
    axis, parts = layout
    pieces, end = [], parts[0].start
    for part in parts:
        if not sizes.same(part.start, end):
            pieces.append(ops.zeros((*like.dims[:axis], part.start - end, *like.dims[axis + 1 :]), like.dtype))
        pieces.append(part.values)
        end = part.end
    widths = [(parts[0].start, like.dims[axis] - end) if other == axis else (0, 0) for other in range(like.rank)]
    return ops.pad(ops.concat(pieces, axis), widths)
