"""Common subexpression elimination (CSE), also of scans that differ only in which values they stack."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from levada.core.dispatch import apply_all
from levada.core.fingerprints import fingerprint, numbered, value_key
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor
from levada.ops.loops import Scan


def _identity(x: Tensor) -> Hashable:
    return value_key(x) or id(x)


def eliminate_common_subexpressions(graph: Graph) -> Graph:
    seen: dict[Any, Node] = {}

    def reuse(node: Node) -> Sequence[Tensor] | None:
        if node.primitive.effectful:
            return None
        earlier = seen.setdefault((node.primitive, *map(_identity, node.inputs)), node)
        return None if earlier is node else earlier.outputs

    return rewrite(graph, reuse)


def _loop_key(node: Node, loop: Scan) -> Any:
    """Return a key that is equal for two scans that take the same steps from the same inputs."""
    carrying = Graph(loop.body.inputs, loop.body.nodes, loop.body.outputs[: loop.carries])
    return loop.sequences, loop.reverse, tuple(map(_identity, node.inputs)), fingerprint(carrying)


def merge_scans(graph: Graph) -> Graph:
    """Merge a scan with the copy that its gradient runs to stack each step's values, so that it runs only once."""
    first: dict[Any, Node] = {}
    families: dict[Node, list[Node]] = {}
    for node in graph.nodes:
        if isinstance(node.primitive, Scan):
            families.setdefault(first.setdefault(_loop_key(node, node.primitive), node), []).append(node)
    families = {leader: members for leader, members in families.items() if len(members) > 1}
    if not families:
        return graph
    originals = iter(graph.nodes)
    merged: dict[Node, list[Tensor]] = {}

    def merge(node: Node) -> Sequence[Tensor] | None:
        original = next(originals)
        if original in families:
            merged.update(_run_together(families[original], node.inputs))
        return merged.get(original)

    return rewrite(graph, merge)


def _run_together(members: Sequence[Node], inputs: Sequence[Tensor]) -> dict[Node, list[Tensor]]:
    loops = [member.primitive for member in members if isinstance(member.primitive, Scan)]
    body, carries = loops[0].body, loops[0].carries
    items = []
    for loop in loops:
        counterpart = dict(zip(numbered(loop.body), numbered(body), strict=True))
        items.append([counterpart.get(y, y) for y in loop.body.outputs[carries:]])
    kept = list(dict.fromkeys(y for own in items for y in own))
    results = apply_all(
        replace(loops[0], body=Graph(body.inputs, body.nodes, (*body.outputs[:carries], *kept))), inputs
    )
    stacked = dict(zip(kept, results[carries:], strict=True))
    return {
        member: [*results[:carries], *(stacked[y] for y in own)] for member, own in zip(members, items, strict=True)
    }
