"""Branches and loop bodies, of which only what their results need is run."""

from collections.abc import Iterable, Iterator
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.graph import Node, Trace
from levada.core.tensor import Tensor
from levada.core.variable import Assign, Read, Variable
from levada.ops.random import NextKey
from levada.tf.compat.v1._elements import Operation, Symbol


def has_effect(node: Node) -> bool:
    return node.primitive.effectful and not isinstance(node.primitive, Read | NextKey)


def _assigned_by(items: Iterable[Any]) -> set[Variable]:
    return {x.primitive.variable for x in items if isinstance(x, Node) and isinstance(x.primitive, Assign)}


def _ends(result: Any) -> list[Operation | Tensor]:
    leaves = (y.op if isinstance(y, Symbol) else y for y in nest.flatten(result))
    return [y for y in leaves if isinstance(y, Operation | Tensor)]


class Body:
    """The operations that a function of the program's makes while it is traced."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.operations: set[Operation] = set()
        self.roots: list[Operation] = []
        """Those that are needed in any case."""
        self._makers: dict[Node, Operation] = {}

    def add(self, operation: Operation) -> None:
        """An operation that calls the program back ends after those made by the way, which keep their nodes."""
        self.operations.add(operation)
        for node in operation.nodes:
            self._makers.setdefault(node, operation)

    def _prerequisites(self, item: Any) -> Iterator[Any]:
        if item in self.operations:
            yield from (*item.control_inputs, *(x.op for x in item.inputs))
            yield from (node for node in item.nodes if self._makers[node] is item)
        elif isinstance(item, Node):
            yield from (*item.inputs, self._makers.get(item))
        elif isinstance(item, Tensor) and item.trace is self.trace:
            yield item.node

    def needed(self, ends: Iterable[Operation | Tensor]) -> set[Any]:
        """The nodes and operations that `ends` and the roots need. Some may be those of an enclosing body."""
        loose = [node for node in self.trace.nodes if node not in self._makers and has_effect(node)]
        waiting, seen = [*self.roots, *ends, *loose], set()
        while waiting:
            if (item := waiting.pop()) not in seen:
                seen.add(item)
                waiting += self._prerequisites(item)
        return seen

    def keep(self, needed: set[Any]) -> None:
        """Drop all other effects, and what is computed from them."""
        dropped: set[Tensor] = set()
        kept = []
        for node in self.trace.nodes:
            if node not in needed and (has_effect(node) or not dropped.isdisjoint(node.inputs)):
                dropped.update(node.outputs)
            else:
                kept.append(node)
        if len(kept) < len(self.trace.nodes):
            self.trace.nodes[:] = kept
            for operation in self.operations - needed:
                operation.is_dropped = True


def detach(operation: Operation, variables: set[Variable]) -> dict[Variable, Symbol]:
    """Make an operation's assignments to these variables operations that run only when they are asked for."""
    moved = [node for node in operation.effects if _assigned_by([node]) & variables]
    operation.effects = [node for node in operation.effects if node not in moved]
    operation.nodes = [node for node in operation.nodes if node not in moved]

    def assign(node: Node) -> Tensor:
        node.primitive.rebuild(node.inputs)
        return ops.stop_gradient(node.inputs[0])

    with operation.graph.name_scope(f"{operation.name}/"):
        record = operation.graph.recording.record
        return {x: record("Assign", assign, [node], {}, None) for node in moved for x in _assigned_by([node])}


class Assignments:
    """What the bodies of one operation assign, and on whose behalf.

    A body only computes new values. The operation assigns them after it, so each assignment can be left to
    whatever asks for it.
    """

    def __init__(self) -> None:
        self._for_results: set[Variable] = set()
        self._for_each_result: list[list[set[Variable]]] = []
        self._for_updates: dict[int, set[Variable]] = {}
        """By the place of an update op in its collection."""

    def prune(self, body: Body, result: Any, update_ops: Iterable[Any]) -> set[Any]:
        """Gives what is kept. That includes update ops, since the program may wait for them outside."""
        needed = body.needed(ends := _ends(result))
        self._for_results |= _assigned_by(needed)
        listed = enumerate(getattr(x, "op", x) for x in update_ops)
        if updates := {place: x for place, x in listed if x in body.operations and x not in needed}:
            self._for_updates |= {place: _assigned_by(x.nodes) for place, x in updates.items()}
            needed = body.needed([*ends, *updates.values()])
        body.keep(needed)
        return needed

    def note_results(self, body: Body, result: Any) -> None:
        if _assigned_by(body.trace.nodes):
            self._for_each_result.append([_assigned_by(body.needed(_ends(y))) for y in nest.flatten(result)])

    def separate(self, holder: Operation, result: Any, by_result: bool) -> Any:
        """The holder's result. `by_result` says that its bodies are branches, whose results are the holder's."""
        graph = holder.graph
        for place, variables in self._for_updates.items():
            if variables and variables.isdisjoint(self._for_results):
                with graph.control_dependencies(detach(holder, variables).values()):
                    graph.get_collection_ref("update_ops")[place] = graph.apply("NoOp", lambda: None)
        if (
            not by_result
            or not self._for_each_result
            or not all(isinstance(y, Symbol) for y in nest.flatten(result))
        ):
            return result
        needs = [set().union(*own) for own in zip(*self._for_each_result, strict=True)]
        updates = detach(holder, set.union(*needs) - set.intersection(*needs))

        def waiting(y: Symbol, own: set[Variable]) -> Symbol:
            with graph.control_dependencies([x for variable, x in updates.items() if variable in own]):
                return graph.apply("identity", ops.identity, [y], name=holder.name)

        return nest.pack_like(result, list(map(waiting, nest.flatten(result), needs))) if updates else result
