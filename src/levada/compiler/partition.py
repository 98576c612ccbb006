"""Graph partitioning: cut a graph into parts, each of which runs on one device once its predecessors have run."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from levada.core.graph import Graph, Node
from levada.core.rewriting import close
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful

HOST = None
"""The calling thread's lane, where this process's variables are read and assigned and other side effects run."""

Lanes = dict[Node, Hashable]


class Part(NamedTuple):
    """A subgraph for one lane (a device, or HOST). `takes` and `gives` are its cut edges, in the whole graph."""

    lane: Any
    graph: Graph
    takes: tuple[Tensor, ...]
    gives: tuple[Tensor, ...]
    after: list[int]
    """The numbers of the earlier parts that this part waits for."""


def partition(graph: Graph, lane_of: Callable[[Node], Hashable]) -> list[Part]:
    """Cut the graph by lane. Each lane gets one part, unless the dataflow leaves it and comes back."""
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
    """Each node's data and control dependencies. Effects are ordered per variable; all others form one chain."""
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
    """Count the changes of lane before each node. Most nodes are scheduled as early as possible."""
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
    for node in reversed(_late_nodes(graph, lanes)):
        limits = (levels[x] - (lanes[x] is not lanes[node]) for x in following[node])
        levels[node] = min([last[lanes[node]], *limits])
    return levels


def _late_nodes(graph: Graph, lanes: Lanes) -> Sequence[Node]:
    """The nodes to schedule as late as possible: those that need only constants and variables that are updated.

    So an update is one part, from its reads to its writes, and loses none of the updates of other callers.
    """
    stateful = [node.primitive for node in graph.nodes if isinstance(node.primitive, Stateful)]
    updated = {op.variable for op in stateful if not isinstance(op, Read)}
    state_only: set[Tensor] = set()
    found = []
    for node in graph.nodes:
        op = node.primitive
        is_state_only = all(x.array is not None or x in state_only for x in node.inputs)
        if op.effectful:
            is_state_only &= isinstance(op, Stateful) and op.variable in updated
        if is_state_only:
            state_only.update(node.outputs)
        if (isinstance(op, Stateful) and not node.outputs) if lanes[node] is HOST else is_state_only:
            found.append(node)
    return found
