"""Graph breaks: cut a graph where machine code must stop, at a host op or at a data-dependent shape."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from levada.core.deferred import Deferred
from levada.core.graph import Graph, Node
from levada.core.rewriting import close
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful, variables_of
from levada.runtime.callbacks import fits_in_plan

NodeFilter = Callable[[Node], bool]


class Stages(NamedTuple):
    """Three graphs that run in turn. The inputs of each are picked from the first inputs and the results so far."""

    native: Graph
    host: Graph
    rest: Graph
    picks: tuple[list[int], list[int], list[int]]


def deciding_inputs(graph: Graph) -> list[int]:
    """The numbers of the inputs whose values decide some shape."""
    deciders = {
        x
        for node in graph.nodes
        if isinstance(node.primitive, Deferred)
        for x in node.primitive.deciders(node.inputs, ())
    }
    return [number for number, x in enumerate(graph.inputs) if x in deciders]


def plan_filter(graph: Graph) -> NodeFilter:
    """Tells which of a graph's nodes can be part of a plan."""
    return functools.partial(fits_in_plan, holds_locks=bool(variables_of(graph)))


def split(graph: Graph) -> Stages:
    """Split a graph into what can run natively now, what must then run on the host, and the rest."""
    ready = set(graph.inputs)
    fits = plan_filter(graph)
    native, waiting = _take(graph.nodes, ready, fits)
    host, rest = _take(waiting, ready, lambda node: not fits(node))
    # Reading a variable again costs nothing, while handing its value on would copy it.
    ops = [node.primitive for node in (*native, *host)]
    written = {op.variable for op in ops if isinstance(op, Stateful) and not isinstance(op, Read)}
    if not written and _only_prepare_inputs(host, native):
        native, rest = [], [*native, *rest]
    reads = [node for node in native if isinstance(node.primitive, Read) and node.primitive.variable not in written]
    reads = reads if host else []  # Or else the rest might be this very graph again.
    host, rest = _reading(reads, host, ()), _reading(reads, rest, graph.outputs)
    last = Graph((), tuple(rest), graph.outputs)
    middle = Graph((), tuple(host), _made_by(host, last.free_tensors()))
    first = Graph((), tuple(native), _made_by(native, middle.free_tensors() + last.free_tensors())).pruned()
    numbers = {x: number for number, x in enumerate((*graph.inputs, *first.outputs, *middle.outputs))}
    closed = [close(part, [x for x in part.free_tensors() if x.array is None]) for part in (first, middle, last)]
    first_picks, middle_picks, last_picks = ([numbers[x] for x in part.captured] for part in closed)
    return Stages(closed[0].graph, closed[1].graph, closed[2].graph, (first_picks, middle_picks, last_picks))


def _take(nodes: Sequence[Node], ready: set[Tensor], is_of_side: NodeFilter) -> tuple[list[Node], list[Node]]:
    """Split `nodes` into those that can run next, natively or on the host, and the rest. Effects stay in order."""
    taken, left, is_blocked = [], [], False
    of_text: set[Tensor] = set()
    for node in nodes:
        has_inputs = all(x.array is not None or (x in ready and x.type.is_static) for x in node.inputs)
        is_due = has_inputs and not isinstance(node.primitive, Deferred) and is_of_side(node)
        follows_text = not of_text.isdisjoint(node.inputs) and _only_arranges(node, ready)
        if (is_due or follows_text) and not (is_blocked and node.primitive.effectful):
            taken.append(node)
            of_text.update(node.outputs if follows_text or _splits_text(node) else ())
            ready.update(node.outputs)
        else:
            left.append(node)
            is_blocked |= node.primitive.effectful
    return taken, left


def _splits_text(node: Node) -> bool:
    return any(x.dtype.kind == "S" for x in node.inputs) and not all(y.type.is_static for y in node.outputs)


def _only_arranges(node: Node, ready: set[Tensor]) -> bool:
    """Whether the node can run now, and works only on tokens and their positions.

    The host then goes on until the tokens are in rows again, so that the model after them is not compiled for each
    number of tokens.
    """
    is_ready = all(x.array is not None or x in ready for x in node.inputs)
    are_tokens = all(x.dtype.kind in "biS" for x in (*node.inputs, *node.outputs))
    return is_ready and are_tokens and not isinstance(node.primitive, Stateful)


def _only_prepare_inputs(host: Sequence[Node], native: Sequence[Node]) -> bool:
    """Whether the host ops can run first, so that the native ones stay in one piece with the rest.

    They must not compute a data-dependent shape, since all of the rest would be compiled again for each one.
    """
    made = {y for node in native for y in node.outputs}
    return bool(host) and all(
        made.isdisjoint(node.inputs) and (not node.inputs or all(y.type.is_static for y in node.outputs))
        for node in host
    )


def _reading(reads: Sequence[Node], nodes: Sequence[Node], outputs: Sequence[Tensor]) -> list[Node]:
    used = {*outputs, *(x for node in nodes for x in node.inputs)}
    return [*(read for read in reads if read.outputs[0] in used), *nodes]


def _made_by(nodes: Sequence[Node], tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
    made = {y for node in nodes for y in node.outputs}
    return tuple(x for x in dict.fromkeys(tensors) if x in made)
