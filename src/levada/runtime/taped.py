"""Calling a compiled graph while a tape records: the call is one entry, and both of its passes are compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada.core.cell import state_lock
from levada.core.dispatch import context, eagerly
from levada.core.graph import Graph, Node
from levada.core.primitive import Primitive
from levada.core.reverse import transpose
from levada.core.rewriting import close, replay, specialize
from levada.core.tape import gradients_through
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Lifted, lift_state


class _Passes:
    """A graph without state, split for one choice of the inputs that need gradients."""

    def __init__(self, graph: Graph, wanted: tuple[bool, ...]) -> None:
        self.graph, self.wanted = graph, wanted
        self._backward: dict[tuple[bool, ...], tuple[Graph, list[bool]]] = {}
        # The forward pass keeps what a gradient of every floating output would need.
        everything, _ = transpose(graph, wanted, [y.dtype.is_floating for y in graph.outputs])
        given = set(graph.inputs)
        self.residuals = [x for x in everything.free_tensors() if x.array is None and x not in given]
        self.forward = Graph(graph.inputs, graph.nodes, (*graph.outputs, *self.residuals))

    def backward(self, seeded: tuple[bool, ...]) -> tuple[Graph, list[bool]]:
        """It takes the upstream gradients, the forward pass's inputs and its residuals."""
        if seeded not in self._backward:
            graph, found = transpose(self.graph, self.wanted, seeded)
            self._backward[seeded] = close(graph, [*self.graph.inputs, *self.residuals]).graph, found
        return self._backward[seeded]


@dataclass(frozen=True, eq=False)
class Call(Primitive):
    """A call that has happened. It exists only on tapes."""

    passes: _Passes
    residuals: Sequence[Tensor]

    cacheable = False

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        if context.tapes or context.trace is not None:  # This gradient may be differentiated in its turn.
            pure = self.passes.graph.pruned(effects=False)
            return gradients_through(lambda xs: replay(pure, xs), inputs, wanted, upstreams)
        graph, found = self.passes.backward(tuple(upstream is not None for upstream in upstreams))
        seeds = [upstream for upstream in upstreams if upstream is not None]
        gradients = iter(context.device.program(graph)([*seeds, *inputs, *self.residuals]))
        return [next(gradients) if has else None for has in found]


def _lifted(graph: Graph) -> tuple[Lifted, list[Tensor]]:
    """The graph with its variables, and then the constants that a tape might watch, as further inputs."""
    if _lifted not in graph.derived:
        lifted = lift_state(graph)
        closed, constants = close(lifted.graph)
        graph.derived[_lifted] = lifted._replace(graph=closed), list(constants)
    found: tuple[Lifted, list[Tensor]] = graph.derived[_lifted]
    return found


def call_on_tapes(graph: Graph, arguments: Sequence[Tensor]) -> list[Tensor]:
    (pure, used, assigned), constants = _lifted(graph)
    with state_lock:
        inputs = [*arguments, *(variable.as_tensor() for variable in used), *constants]
        wanted = tuple(any(x in tape.tracked for tape in context.tapes) for x in inputs)
        key = (wanted, *(x.type for x in inputs))
        if key not in pure.derived:
            pure.derived[key] = _Passes(specialize(pure, [x.type for x in inputs]), wanted)
        passes: _Passes = pure.derived[key]
        with eagerly():
            results = context.device.program(passes.forward)(inputs)
            # An output may be an input, or come twice, and each needs an identity of its own on the tape.
            outputs = [Tensor(y.type, y.array) for y in results[: len(pure.outputs)]]
            for variable, value in zip(assigned, outputs[len(graph.outputs) :], strict=True):
                variable.assign(value)
    node = Node(Call(passes, results[len(outputs) :]), tuple(inputs), tuple(outputs), None)
    for tape in context.tapes:
        tape.record(node)
    return outputs[: len(graph.outputs)]
