"""Tracing Python functions as the graphs of a branch or a loop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from levada.core.dispatch import apply_all, context
from levada.core.graph import Graph
from levada.core.rewriting import capturable, close, rewrite, trace
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable, lift_state, variables_of
from levada.ops.effects import with_journal, with_synced_calls
from levada.ops.subgraphs import HigherOrder


class Bodies(NamedTuple):
    """Graphs with one signature.

    After its own inputs, each takes the values of `assigned` and then `captured`. After its own outputs, it
    gives the last values of `assigned`.
    """

    graphs: list[Graph]
    assigned: list[Variable]
    captured: list[Tensor]

    def assign(self, values: Sequence[Tensor]) -> None:
        for variable, value in zip(self.assigned, values, strict=True):
            variable.assign(value)


def bodies(functions: Sequence[Callable[..., Sequence[Tensor]]], types: Sequence[TensorType]) -> Bodies:
    """Trace functions. The variables that they use are read out here, where tapes see it."""
    traced = [trace(function, types) for function in functions]
    assigned = list(dict.fromkeys(variable for graph in traced for variable in lift_state(graph).assigned))
    values: dict[Variable, Tensor] = {}
    graphs = []
    for graph in traced:
        if context.graph is None:  # The variables of TensorFlow 1 have their values in sessions.
            carried = {x: x for x in assigned if x.aggregation != "stream"}
            watched = [x for x in variables_of(graph) if types and x.aggregation != "stream"]
            graph = with_synced_calls(graph, carried, watched)
        lifted = lift_state(graph, assigned, for_gradients=True)
        own = len(types) + len(assigned)
        for variable in lifted.used[len(assigned) :]:
            if variable not in values:
                values[variable] = variable.as_tensor()
        read = dict(zip(lifted.graph.inputs[own:], (values[v] for v in lifted.used[len(assigned) :]), strict=True))
        graphs.append(_substituted(lifted.graph, own, read))
    captured = list(dict.fromkeys(x for graph in graphs for x in capturable(graph)))
    return Bodies([close(graph, captured).graph for graph in graphs], assigned, captured)


def apply_holder(op: HigherOrder, inputs: Sequence[Tensor], rebuilds: bool = False) -> Sequence[Tensor]:
    """Apply a branch or a loop that has just been traced. Under a tape, it keeps what its host steps give."""
    if context.tapes and (results := with_journal(op, inputs)) is not None:
        return results
    return op.rebuild(inputs) if rebuilds else apply_all(op, inputs)


def _substituted(graph: Graph, kept: int, values: dict[Tensor, Tensor]) -> Graph:
    """The graph with only its first inputs, and these tensors in place of the others."""
    replaced = rewrite(graph, lambda node: None, values)
    return Graph(replaced.inputs[:kept], replaced.nodes, replaced.outputs).pruned()
