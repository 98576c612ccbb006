"""Materialization: choose which tensors are stored. All others are fused into their users, and recomputed there."""

from collections import defaultdict

from levada.compiler.contractions import view_of
from levada.compiler.loop_nests import cost_of, cuts_of
from levada.compiler.machine import elements_of
from levada.compiler.primitives import INLINED, POINTWISE, ROWWISE, STRIDED, Contract, Guard
from levada.core.graph import Graph, Node
from levada.core.tensor import Tensor
from levada.ops.gathering import Gather, Scatter
from levada.ops.host import Foreign
from levada.ops.shaping import Reshape, Transpose
from levada.ops.slicing import Pad
from levada.ops.subgraphs import HigherOrder

REPEATED_INSTRUCTIONS = 8
"""The most instructions that are recomputed (rematerialized) rather than stored."""

OFTEN = 8
"""A tensor whose elements are read this many times is materialized, however cheap it is to compute."""

INLINED_INSTRUCTIONS = 160
"""The most instructions in one fused expression, which bounds the size of a kernel."""

INLINED_VIEWS = 24
"""The most views through which one element is reached. Each may add a test or a load to a kernel."""

INDEX_GROWTH = 16
"""The most times that an index expression may repeat the position that it is derived from."""


def storage_of(x: Tensor) -> Tensor:
    """Follow reshapes back to the tensor whose buffer `x` aliases, if `x` is materialized."""
    while x.node is not None and isinstance(x.node.primitive, Reshape):
        x = x.node.inputs[0]
    return x


def materialized_tensors(graph: Graph) -> set[Tensor]:
    stored = {storage_of(y) for y in graph.outputs}
    scattered = {storage_of(node.inputs[0]) for node in graph.nodes if isinstance(node.primitive, Scatter)}
    for node in graph.nodes:
        # A table can be updated in place only if its old rows have all been read by then.
        reads_table = isinstance(node.primitive, Gather) and storage_of(node.inputs[0]) in scattered
        if reads_table or not isinstance(node.primitive, INLINED):
            stored.update(node.outputs)
        if isinstance(node.primitive, (Guard, HigherOrder, Foreign, *ROWWISE)):
            stored.update(map(storage_of, node.inputs))
    products = [node for node in graph.nodes if isinstance(node.primitive, Contract)]
    _store_operands(products, stored)
    _store_costly(graph, stored)
    _store_deep_views(graph, stored)
    _store_operands(products, stored)
    return stored


def _store_operands(products: list[Node], stored: set[Tensor]) -> None:
    """Materialize products' operands, to a fixed point: one's buffer may come between another and its source."""
    count = None
    while count != len(stored):
        count = len(stored)
        for node in products:
            _store_operand(node.inputs[0], stored, in_vectors=False)
            _store_operand(node.inputs[1], stored, in_vectors=True)


def _store_operand(x: Tensor, stored: set[Tensor], in_vectors: bool) -> None:
    """Materialize the earliest tensor of which `x` is a strided view, since a product reads through strides."""
    views = [x]
    while (node := views[-1].node) is not None and isinstance(node.primitive, STRIDED) and views[-1] not in stored:
        views.append(node.inputs[0])
    for candidate in reversed(views):
        is_reshaped = storage_of(candidate) is storage_of(x)
        view = None if is_reshaped else view_of(x, {candidate})
        if is_reshaped or (view is not None and (not in_vectors or view.strides[-1] == 1 or x.dims[-1] == 1)):
            stored.add(storage_of(candidate))
            return


def _store_costly(graph: Graph, stored: set[Tensor]) -> None:
    """Materialize each tensor that would cost more to recompute, or to reload the inputs of, than to write once."""
    users: dict[Tensor, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        for x in dict.fromkeys(node.inputs):
            users[x].append(node)
    # How many times each element is read, counted through any views.
    demand: dict[Tensor, float] = {}
    for node in reversed(graph.nodes):
        for y in node.outputs:
            demand[y] = sum(_demand(y, user, demand, stored) for user in users[y])
    instructions: dict[Tensor, int] = {}
    streams: dict[Tensor, set[Tensor]] = {}
    for node in graph.nodes:
        if not isinstance(node.primitive, INLINED) or (y := node.outputs[0]) in stored:
            continue
        own = cost_of(node.primitive.name) if isinstance(node.primitive, POINTWISE) else 0
        instructions[y] = own + sum(instructions.get(x, 0) for x in set(node.inputs))
        read = set().union(*(streams.get(x, {x}) for x in node.inputs))
        streams[y] = {x for x in read if 2 * elements_of(x) > elements_of(y) and elements_of(x) > 1}
        is_costly = instructions[y] > REPEATED_INSTRUCTIONS or len(streams[y]) > 1 or demand[y] >= OFTEN
        is_recomputed = own and ((demand[y] > 1 and is_costly) or instructions[y] > INLINED_INSTRUCTIONS)
        if is_recomputed or (demand[y] >= OFTEN and _needs_gathers(node)):
            stored.add(y)
            del instructions[y], streams[y]


def _store_deep_views(graph: Graph, stored: set[Tensor]) -> None:
    """Cut the chains of views whose indexes would take longer to write out and to compute than a copy does.

    A reshape finds each coordinate of the axes that it joins from one position. Unless they are then read in
    row-major order, the index holds that position once for each of them, and so grows exponentially along a chain.
    """
    views: dict[Tensor, int] = {}
    growth: dict[Tensor, int] = {}
    in_order = {x for node in graph.nodes for x in node.inputs if x.node is None or x in stored}
    for node in graph.nodes:
        if not isinstance(op := node.primitive, INLINED):
            continue
        (y,) = node.outputs
        is_in_order = in_order.issuperset(x for x in node.inputs if elements_of(x) > 1)
        depths = [views.get(x, 0) for x in node.inputs]
        depth = max(depths) if isinstance(op, POINTWISE) else 1 + sum(depths)
        grown = max((growth.get(x, 1) for x in node.inputs), default=1) * _repeats(node, is_in_order)
        if depth > INLINED_VIEWS or grown > INDEX_GROWTH:
            stored.update(storage_of(x) for x in node.inputs if x in views)
            depth, grown, is_in_order = 1, 1, True
        if y not in stored:
            views[y], growth[y] = depth, grown
        if is_in_order and isinstance(op, (Reshape, *POINTWISE)):
            in_order.add(y)


def _repeats(node: Node, is_in_order: bool) -> int:
    """How many times the index expression of a view's source repeats the view's own index."""
    match node.primitive:
        case Reshape() if not is_in_order:
            return 1 + len(cuts_of(node.inputs[0].dims) - cuts_of(node.outputs[0].dims))
        case Pad(widths) if any(between for _, _, between in widths):
            return 2
    return 1


def _needs_gathers(node: Node) -> bool:
    """Whether the node transposes the last axis, so that each vector has to be gathered from its source."""
    if not isinstance(node.primitive, Transpose):
        return False
    moved = [axis for axis in node.primitive.order if node.inputs[0].dims[axis] != 1]
    return bool(moved) and moved[-1] != max(moved)


def _demand(x: Tensor, user: Node, demand: dict[Tensor, float], stored: set[Tensor]) -> float:
    if not isinstance(user.primitive, (*STRIDED, *POINTWISE, Gather, Pad)):
        return 1
    (y,) = user.outputs
    passes_on = isinstance(user.primitive, (*STRIDED, Pad)) and y not in stored
    return elements_of(y) / max(elements_of(x), 1) * (demand[y] if passes_on else 1)
