"""Cutting a graph into parts, each of which runs on one device once the parts before it have run."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from levada.core.graph import Graph, Node
from levada.core.rewriting import close
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful

HOST = None
"""The lane of the calling thread, which reads and assigns this process's variables and has the other effects."""

Lanes = dict[Node, Hashable]


class Part(NamedTuple):
    """`takes` and `gives` are the cut edges: the whole graph's tensors for the inputs and outputs of `graph`."""

    lane: Any
    graph: Graph
    takes: tuple[Tensor, ...]
    gives: tuple[Tensor, ...]
    after: list[int]
    """The numbers of the earlier parts that it waits for."""


def partition(graph: Graph, lane_of: Callable[[Node], Hashable]) -> list[Part]:
    """A lane has one part, unless the work leaves it and comes back."""
    lanes = {node: lane_of(node) for node in graph.nodes}
    before = _predecessors(graph)
    levels = _levels(graph, lanes, before)
    groups: dict[tuple[int, Hashable], list[Node]] = defaultdict(list)
    for node in sorted(graph.nodes, key=levels.__getitem__):
        groups[levels[node], lanes[node]].append(node)
    home = {node: number for number, nodes in enumerate(groups.values()) for node in nodes}
    bodies = [Graph((), tuple(nodes), ()) for nodes in groups.values()]
    crossing = {*graph.outputs, *(x for body in bodies for x in body.free_tensors())}
    parts = []
    for number, ((level, lane), body) in enumerate(zip(groups, bodies, strict=True)):
        gives = tuple(y for node in body.nodes for y in node.outputs if y in crossing)
        takes = [x for x in body.free_tensors() if x.array is None]
        after = {home[earlier] for node in body.nodes for earlier in before[node]} - {number}
        if lane is HOST:  # Nothing is assigned if an earlier part fails.
            after.update(earlier for earlier, (other, _) in enumerate(groups) if other < level)
        parts.append(
            Part(lane, close(Graph((), body.nodes, gives), takes).graph, tuple(takes), gives, sorted(after))
        )
    return parts


def _predecessors(graph: Graph) -> dict[Node, list[Node]]:
    """What makes each node's inputs, and the last effect on its variable, or the last of the other effects."""
    makers: dict[Tensor, Node] = {}
    unordered: dict[Hashable, list[Node]] = defaultdict(list)  # The last write, and the reads since.
    found = {}
    for node in graph.nodes:
        found[node] = [makers[x] for x in node.inputs if x in makers]
        makers.update(dict.fromkeys(node.outputs, node))
        if node.primitive.effectful:
            recent = unordered[node.primitive.variable.ref() if isinstance(node.primitive, Stateful) else None]
            if isinstance(node.primitive, Read):
                found[node] += [write for write in recent[:1] if not isinstance(write.primitive, Read)]
            else:
                found[node] += recent
                recent.clear()
            recent.append(node)
    return found


def _levels(graph: Graph, lanes: Lanes, before: dict[Node, list[Node]]) -> dict[Node, int]:
    """How many times the work changes lanes before each node. Most nodes come as early as they can."""
    levels: dict[Node, int] = {}
    following: dict[Node, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        least = 0 if isinstance(node.primitive, Read) else 1
        levels[node] = max([least, *(levels[x] + (lanes[x] is not lanes[node]) for x in before[node])])
        for earlier in before[node]:
            following[earlier].append(node)
    last: dict[Hashable, int] = {HOST: max(levels.values()) + 1}
    for node, level in levels.items():
        last[lanes[node]] = max(level, last.get(lanes[node], 0))
    for node in reversed(_patient(graph, lanes)):
        limits = (levels[x] - (lanes[x] is not lanes[node]) for x in following[node])
        levels[node] = min([last[lanes[node]], *limits])
    return levels


def _patient(graph: Graph, lanes: Lanes) -> Sequence[Node]:
    """The nodes that come as late as they can: those that need only constants and variables that are updated.

    So an update is one part, from its reads to its writes, and loses none of the updates of other callers.
    """
    stateful = [node.primitive for node in graph.nodes if isinstance(node.primitive, Stateful)]
    updated = {op.variable for op in stateful if not isinstance(op, Read)}
    steady: set[Tensor] = set()
    found = []
    for node in graph.nodes:
        op = node.primitive
        is_steady = all(x.array is not None or x in steady for x in node.inputs)
        if op.effectful:
            is_steady &= isinstance(op, Stateful) and op.variable in updated
        if is_steady:
            steady.update(node.outputs)
        if (isinstance(op, Stateful) and not node.outputs) if lanes[node] is HOST else is_steady:
            found.append(node)
    return found
