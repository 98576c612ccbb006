"""Layout simplification: cancel and merge transposes, reshapes and other movement ops, to save copies."""

from collections import Counter
from collections.abc import Sequence

from levada import ops
from levada.compiler.passes.pads import join_pads
from levada.compiler.primitives import POINTWISE
from levada.core.graph import Graph, Node
from levada.core.primitive import Primitive
from levada.core.rewriting import rewrite
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.ops.activations import Relu, Softplus
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.slicing import Concat, Pad, Range, Slice


def simplify_layout(graph: Graph) -> Graph:
    return join_pads(rewrite(graph, _simplify).pruned())


def _simplify(node: Node) -> Tensor | None:
    match node:
        case Node(Reshape(shape), [x]):
            return _reshape(x, shape, node)
        case Node(Transpose(order), [x]):
            return _transpose(x, order, node)
        case Node(BroadcastTo() | Pad(), [x, *_]) if same(x.dims, node.outputs[0].dims):
            return x
        case Node(Slice() as cut, [x]) if all(map(_is_whole, cut.ranges(x.dims), x.dims)):
            return x
        case Node(Concat(axis), parts) if any(part.dims[axis] == 0 for part in parts):
            return ops.concat([part for part in parts if part.dims[axis]] or parts[:1], axis)
        case Node(Concat(axis), parts) if isinstance(transpose := _common_maker(parts), Transpose):
            return transpose(
                ops.concat([part.node.inputs[0] for part in parts if part.node], transpose.order[axis])
            )
    return _sink_transpose(node) if isinstance(node.primitive, (*POINTWISE, Relu, Softplus)) else None


def _is_whole(kept: Range, size: int) -> bool:
    return same(kept.length, size) and (kept.step == 1 or same(size, 1))


def _common_maker(parts: Sequence[Tensor]) -> Primitive | None:
    makers = {part.node.primitive if part.node else None for part in parts}
    return makers.pop() if len(makers) == 1 else None


def _reshape(x: Tensor, shape: tuple[int, ...], node: Node | None = None) -> Tensor | None:
    match x.node:
        case Node(Reshape(), [source]):
            return source if same(source.dims, shape) else Reshape(shape)(source)
    return x if same(x.dims, shape) else None if node else Reshape(shape)(x)


def _transpose(x: Tensor, order: tuple[int, ...], node: Node | None = None) -> Tensor | None:
    match x.node:
        case Node(Transpose(inner), [source]):
            return _transpose(source, tuple(inner[axis] for axis in order))
    moved = [axis for axis in order if not same(x.dims[axis], 1)]
    if moved == sorted(moved):
        return _reshape(x, tuple(x.dims[axis] for axis in order))
    return None if node else Transpose(order)(x)


def _sink_transpose(node: Node) -> Tensor | None:
    """Transpose sinking: move a transpose from a pointwise op's operands to its result, where it may cancel.

    This is what lets a channels-first network run channels-last from its first convolution to its last.
    """
    result = node.outputs[0]
    full = [x for x in node.inputs if x.type.size == result.type.size]
    orders = Counter(x.node.primitive if x.node and x.rank == result.rank else None for x in full)
    if len(orders) != 1 or not isinstance(transpose := next(iter(orders)), Transpose):
        return None
    inverse = tuple(transpose.order.index(axis) for axis in range(result.rank))
    ranked = [
        x if x.rank in (0, result.rank) else ops.reshape(x, (1,) * (result.rank - x.rank) + x.dims)
        for x in node.inputs
    ]
    return transpose(node.primitive(*(_transpose(x, inverse) if x.rank else x for x in ranked)))
