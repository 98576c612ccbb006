"""What host steps need when they are inside a branch or a loop, which is pure and which a gradient runs again."""

import dataclasses
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.dispatch import add_node
from levada.core.errors import InvalidArgumentError, NoGradientError, OpError
from levada.core.graph import Graph, Node
from levada.core.locks import holding
from levada.core.primitive import Primitive
from levada.core.rewriting import rewrite
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable, overwrite
from levada.ops.handles import HANDLE, acquire, object_of, offset_of
from levada.ops.host import Consume, HostCall, UserFunction
from levada.ops.subgraphs import HigherOrder


def holds(graph: Graph, is_sought: Callable[[Primitive], bool]) -> bool:
    """Whether the graph has such an op, at any depth."""
    ops = (node.primitive for node in graph.nodes)
    return any(is_sought(op) or any(holds(x, is_sought) for x in getattr(op, "graphs", ())) for op in ops)


@dataclass(frozen=True, eq=False)
class Synced(HostCall):
    """A host step that also takes the values of the `variables` that the loops around it carry.

    A user's function may read them, so they are assigned before it runs. For an iterator they are assigned only at
    its end, since programs catch that error and expect the steps before it to have counted.
    """

    call: HostCall
    variables: tuple[Variable, ...] = ()
    watched: tuple[Variable, ...] = ()
    """Those that the loops use. They would not see a new value."""

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        own = len(arrays) - len(self.variables)
        call = dataclasses.replace(self.call, results=self.results)
        arguments = [array.copy() for array in arrays[:own]]
        if isinstance(call, Consume):
            try:
                return call.reference(*arguments)
            except OpError:
                self._assign(arrays[own:])
                raise
        self._assign(arrays[own:])
        watchers = [_Watcher(variable) for variable in self.watched]
        results = call.reference(*arguments)
        for changed in (x.variable for x in watchers if x.is_assigned):
            raise InvalidArgumentError(
                f"A Python function in a loop assigned the variable '{changed.name}', which the loop uses too.",
                remedy="Return the value, and assign it outside that function.",
            )
        return results

    def _assign(self, arrays: Sequence[np.ndarray]) -> None:
        for variable, array in zip(self.variables, arrays, strict=True):
            overwrite(variable, Tensor.of(array.copy()))


class _Watcher:
    """Hears whether this thread assigns a variable. Others may race with a loop, as they may with any call."""

    def __init__(self, variable: Variable) -> None:
        self.variable, self._thread = variable, threading.get_ident()
        with holding([variable.cell]):
            variable.cell.watch(self)
        self.is_assigned = False

    @property
    def stale(self) -> bool:
        return self.is_assigned

    @stale.setter
    def stale(self, value: bool) -> None:
        self.is_assigned = threading.get_ident() == self._thread


def _needs_variables(op: Primitive) -> bool:
    return isinstance(op, Consume | Synced) or (isinstance(op, HostCall) and isinstance(op.function, UserFunction))


def with_synced_calls(graph: Graph, values: Mapping[Variable, Operand], watched: Sequence[Variable]) -> Graph:
    """The graph with each host step that needs them, at any depth, taking these values of variables."""

    def inner(body: Graph) -> Graph:
        given = body.inputs[len(body.inputs) - len(values) :]
        return with_synced_calls(body, dict(zip(values, given, strict=True)), watched)

    def sync(node: Node) -> Sequence[Tensor] | None:
        op: Any = node.primitive
        added = list(values)
        if _needs_variables(op):
            op = op if isinstance(op, Synced) else Synced(op.function, op.results, op.pure, op)
            added = [x for x in values if x not in set(op.variables)]  # An inner loop's values are later ones.
            op = dataclasses.replace(op, variables=(*op.variables, *added), watched=(*op.watched, *watched))
        elif isinstance(op, HigherOrder) and any(holds(body, _needs_variables) for body in op.graphs):
            op = op.with_operands([variable.type for variable in values]).mapped(inner)
        else:
            return None
        inputs = [*node.inputs, *(values[variable].as_tensor() for variable in added)]
        return add_node(op, inputs, [y.type for y in node.outputs]).outputs

    return rewrite(graph, sync) if (values or watched) and holds(graph, _needs_variables) else graph


@dataclass(frozen=True, eq=False)
class Journaled(HostCall):
    """Takes a place in a journal and the inputs of `call`, and gives the next place and the call's results.

    The call is made only when that place is first reached, so a gradient sees what the forward pass saw.
    """

    call: HostCall

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        place, *arguments = arrays
        if (position := offset_of(place)) == len(journal := object_of(place)):
            journal.append(dataclasses.replace(self.call, results=self.results[1:]).reference(*arguments))
        return place + 1, *journal[position]


def _is_unrepeatable(op: Primitive) -> bool:
    return (
        isinstance(op, HostCall)
        and not isinstance(op, Journaled)
        and bool(op.results)
        and not (op.pure or op.is_isolated)
    )


def with_journal(op: Primitive, inputs: Sequence[Tensor]) -> Sequence[Tensor] | None:
    """Apply a branch or a loop so that it keeps its host steps' results for a gradient. None if it has none."""
    if not isinstance(op, HigherOrder) or not any(holds(graph, _is_unrepeatable) for graph in op.graphs):
        return None
    return _journaling(op, inputs, acquire(list, []))[1:]


def _journaling(op: HigherOrder, inputs: Sequence[Tensor], place: Tensor) -> list[Tensor]:
    def threaded(graph: Graph, place: Tensor) -> tuple[Graph, Tensor]:
        def thread(node: Node) -> Sequence[Tensor] | None:
            nonlocal place
            op: Any = node.primitive
            if _is_unrepeatable(op):
                call = Journaled(op.function, (HANDLE, *op.results), op.pure, op)
                place, *results = add_node(
                    call, [place, *node.inputs], [HANDLE, *(y.type for y in node.outputs)]
                ).outputs
            elif any(holds(body, _is_unrepeatable) for body in getattr(op, "graphs", ())):
                place, *results = _journaling(op, node.inputs, place)
            else:
                return None
            for result, old in zip(results, node.outputs, strict=True):
                result.set_shape(old.type.shape)
            return results

        return rewrite(graph, thread), place

    return op.with_token(inputs, place, threaded)


def repeatable(graph: Graph) -> Graph:
    """The graph without the effects that its results do not need, at any depth, for a gradient to run again."""

    def quietened(node: Node) -> Sequence[Tensor] | None:
        op = node.primitive
        if isinstance(op.call if isinstance(op, Synced) else op, Consume):
            error = NoGradientError(
                "A gradient runs a branch or a loop again, which would take further elements of an iterator.",
                remedy="Open the tape before the branch or the loop begins.",
            )
            error.locate(node.location)
            raise error
        if not isinstance(op, HigherOrder) or not op.effectful:
            return None
        return add_node(op.mapped(repeatable), node.inputs, [y.type for y in node.outputs]).outputs

    pruned = graph.pruned(effects=False)
    return rewrite(pruned, quietened) if pruned.effectful else pruned
