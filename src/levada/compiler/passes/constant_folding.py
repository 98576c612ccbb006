"""Constant folding, and algebraic simplification of identities such as `x + 0` and `x * 1`."""

from collections.abc import Sequence

import numpy as np

from levada import ops
from levada.compiler.primitives import POINTWISE, PRODUCTS, STRIDED
from levada.core.device import reference_kernel
from levada.core.dispatch import FOLDED_ELEMENTS
from levada.core.errors import OpError
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.sizes import Size
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.ops import elementwise
from levada.ops.checks import Check
from levada.ops.custom import NativeCall
from levada.ops.elementwise import Select
from levada.ops.reduction import Reduce
from levada.ops.shaping import BroadcastTo, Reshape
from levada.ops.subgraphs import HigherOrder
from levada.ops.windows import Overlap

_EXACT = frozenset("add subtract multiply divide sqrt negative abs sign maximum minimum floor ceil rint".split())


def fold_constants(graph: Graph) -> Graph:
    return rewrite(graph, _fold).pruned()


def _fold(node: Node) -> Tensor | Sequence[Tensor] | None:
    if isinstance(node.primitive, HigherOrder) or node.primitive.effectful or len(node.outputs) != 1:
        return None
    for rule in _empty, _constant, _uniform, _neutral:
        if (result := rule(node, node.outputs[0])) is not None:
            return result
    return None


def _empty(node: Node, result: Tensor) -> Tensor | None:
    """Replace an empty result by a constant, or a view of one, so that no kernel has to handle it."""
    if result.type.size != 0:
        return None
    empty = Tensor.of(np.empty([0 if isinstance(n, Size) else n for n in result.dims], result.dtype.numpy))
    return empty if result.type.is_fixed else Reshape(result.dims)(empty)


def _rounds_alike(node: Node, result: Tensor) -> bool:
    """Whether NumPy gives the same bits as the generated code that would compute this node for symbolic sizes."""
    if not result.dtype.is_floating:
        return True
    if isinstance(node.primitive, elementwise.Elementwise):
        return node.primitive.name in _EXACT
    if isinstance(node.primitive, Reduce):
        return not node.primitive.rounds(result.dtype) or node.inputs[0].type.size == result.type.size
    return not isinstance(node.primitive, (*PRODUCTS, Overlap))


def _constant(node: Node, result: Tensor) -> Tensor | None:
    if any(x.array is None for x in node.inputs) or sizes_in(node.primitive) or result.type.size > FOLDED_ELEMENTS:
        return None
    if not _rounds_alike(node, result):
        return None
    if isinstance(node.primitive, BroadcastTo) and result.type.size > 1:
        return None  # As a broadcast it needs no memory.
    try:
        values = reference_kernel(node.primitive)(*(x.array for x in node.inputs))
    except OpError:
        assert isinstance(node.primitive, Check | NativeCall)
        return None  # It is an error only if it is reached.
    with np.errstate(all="ignore"):
        return Tensor.of(np.asarray(values, result.dtype.numpy))


def uniform_value(x: Tensor) -> Tensor | None:
    """Return the scalar that every element of `x` equals, if the graph shows that `x` is such a splat."""
    if x.array is not None:
        first = x.array.flat[:1]
        if 0 < x.array.size <= FOLDED_ELEMENTS and x.array.tobytes() == first.tobytes() * x.array.size:
            return Tensor.of(first.reshape(())) if x.rank else x
    elif x.node is not None and isinstance(x.node.primitive, BroadcastTo):
        source = x.node.inputs[0]
        return source if source.rank == 0 else uniform_value(source)
    return None


def _uniform(node: Node, result: Tensor) -> Tensor | None:
    """Apply an op on broadcast scalars to the scalars themselves, and broadcast its result."""
    if not isinstance(node.primitive, STRIDED + POINTWISE) or all(x.rank == 0 for x in node.inputs):
        return None
    scalars = [scalar for x in node.inputs if (scalar := x if x.rank == 0 else uniform_value(x)) is not None]
    if len(scalars) < len(node.inputs):
        return None
    return ops.broadcast_to(
        scalars[0] if isinstance(node.primitive, STRIDED) else node.primitive(*scalars), result.dims
    )


def is_all(x: Tensor, number: int) -> bool:
    scalar = uniform_value(x)
    return scalar is not None and scalar.array is not None and bool(scalar.array == number)


def _neutral(node: Node, result: Tensor) -> Tensor | None:
    kept = None
    match node.primitive, node.inputs:
        case elementwise.add | elementwise.subtract, [x, y] if is_all(y, 0):
            kept = x
        case elementwise.multiply | elementwise.quotient, [x, y] if is_all(y, 1):
            kept = x
        case elementwise.add, [x, y] if is_all(x, 0):
            kept = y
        case elementwise.multiply, [x, y] if is_all(x, 1):
            kept = y
        case Select(), [condition, x, y] if is_all(condition, 1) or is_all(condition, 0):
            kept = x if is_all(condition, 1) else y
    return None if kept is None else ops.broadcast_to(kept, result.dims)
