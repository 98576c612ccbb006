"""Calling a compiled graph while a tape records: the call is one entry, and both of its passes are compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada.core.cell import state_lock
from levada.core.dispatch import context, eagerly
from levada.core.graph import Graph, Node
from levada.core.primitive import Primitive
from levada.core.reverse import transpose
from levada.core.rewriting import close, replay, rewrite, specialize
from levada.core.tape import gradients_through
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Lifted, lift_state
from levada.ops.loops import Scan
from levada.ops.shaping import BroadcastTo, Reshape, Transpose


class _Passes:
    """A graph without state, split for one choice of the inputs that need gradients.

    What passes between the two halves is stored, where no pass can reach it. So transposes are cancelled before the
    split, a view is made again rather than stored, and a loop that a gradient would repeat runs in the first half.
    """

    def __init__(self, graph: Graph, wanted: tuple[bool, ...]) -> None:
        from levada.compiler.passes.layout import simplify_layout

        self.graph, self.wanted = simplify_layout(graph) if graph.is_static else graph, wanted
        self._backward: dict[tuple[bool, ...], tuple[Graph, list[bool]]] = {}
        # The forward pass keeps what a gradient of every floating output would need.
        everything, _ = transpose(self.graph, wanted, [y.dtype.is_floating for y in graph.outputs])
        loops = _repeated_loops(everything)
        self._looped = {key: y for loop in loops for key, y in zip(_meanings(loop), loop.outputs, strict=True)}
        given = set(graph.inputs)
        self.residuals = [x for x in self._lean(everything).free_tensors() if x.array is None and x not in given]
        self.forward = Graph(graph.inputs, (*self.graph.nodes, *loops), (*self.graph.outputs, *self.residuals))

    def _lean(self, backward: Graph) -> Graph:
        """A backward graph that takes its repeated loops' results from outside, and makes its own views."""
        loops = [loop for loop in _repeated_loops(backward) if self._looped.keys() >= set(_meanings(loop))]
        taken = {
            y: self._looped[key] for loop in loops for key, y in zip(_meanings(loop), loop.outputs, strict=True)
        }
        views = (node for node in self.graph.nodes if isinstance(node.primitive, Reshape | Transpose | BroadcastTo))
        nodes = (*views, *(node for node in backward.nodes if node not in loops))
        return rewrite(Graph(backward.inputs, nodes, backward.outputs), lambda node: None, taken).pruned()

    def backward(self, seeded: tuple[bool, ...]) -> tuple[Graph, list[bool]]:
        """It takes the upstream gradients, the forward pass's inputs and its residuals."""
        if seeded not in self._backward:
            graph, found = transpose(self.graph, self.wanted, seeded)
            self._backward[seeded] = close(self._lean(graph), [*self.graph.inputs, *self.residuals]).graph, found
        return self._backward[seeded]


def _repeated_loops(backward: Graph) -> list[Node]:
    """The loops that depend on the forward pass alone."""
    own = {*backward.inputs, *(y for node in backward.nodes for y in node.outputs)}
    loops = [node for node in backward.nodes if isinstance(node.primitive, Scan) and own.isdisjoint(node.inputs)]
    return loops if backward.is_static else []  # With unknown sizes, each gradient has a body of its own.


def _meanings(loop: Node) -> list[tuple[Any, ...]]:
    """For each result, a key that is the same in every repetition of the loop."""
    scan = loop.primitive
    assert isinstance(scan, Scan)
    return [(id(y), place < scan.carries, *map(id, loop.inputs)) for place, y in enumerate(scan.body.outputs)]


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
