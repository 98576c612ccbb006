"""Shared code of the control-flow ops, which hold subgraphs."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import FOLDED_ELEMENTS, add_node
from levada.core.errors import NoGradientError
from levada.core.graph import Graph, Node
from levada.core.primitive import Primitive, SizeValues
from levada.core.rewriting import capturable, close, execute, rewrite, trace
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable, lift_state
from levada.ops.host import Consume


class HigherOrder(Primitive):
    """An op that holds graphs. They take all that they use as inputs, and hold no stateful nodes."""

    cacheable = False

    @property
    def graphs(self) -> tuple[Graph, ...]:
        raise NotImplementedError

    @property
    def effectful(self) -> bool:  # type: ignore[override]
        return any(graph.effectful for graph in self.graphs)

    def mapped(self, transform: Callable[[Graph], Graph]) -> Self:
        """The same op, with `transform` of each of its graphs."""
        op: Any = self
        fields = ((field.name, getattr(op, field.name)) for field in dataclasses.fields(op))
        mapped: Self = dataclasses.replace(op, **{name: transform(x) for name, x in fields if isinstance(x, Graph)})
        return mapped


def repeatable(graph: Graph) -> Graph:
    """The graph without the effects that its results do not need, at any depth, for a gradient to run again."""

    def quietened(node: Node) -> Sequence[Tensor] | None:
        if isinstance(op := node.primitive, Consume):
            error = NoGradientError(
                "A gradient runs a branch or a loop again, which would take further elements of an iterator.",
                remedy="Open the tape after `next`, or write the loop as `for element in iterator`.",
            )
            error.locate(node.location)
            raise error
        if not isinstance(op, HigherOrder) or not op.effectful:
            return None
        return add_node(op.mapped(repeatable), node.inputs, [y.type for y in node.outputs]).outputs

    pruned = graph.pruned(effects=False)
    return rewrite(pruned, quietened) if pruned.effectful else pruned


def run(graph: Graph, arrays: Sequence[np.ndarray]) -> list[Any]:
    """Run a subgraph from the host, compiled if the device compiles."""
    return [y.array for y in execute(graph, [Tensor.of(array) for array in arrays])]


def knowledge(x: Tensor) -> TensorType | Tensor | SizeValues:
    """What a subgraph should be specialized to: a small integer constant may decide a shape."""
    if x.node is not None and isinstance(x.node.primitive, SizeValues) and x.dtype.is_integer:
        return x.node.primitive
    is_small = x.array is not None and x.array.size <= FOLDED_ELEMENTS
    return x if is_small and x.dtype.kind in "biu" else x.type


class Carried:
    """A value other than a tensor, which passes through branches and loops as the tensors it is made of."""

    has_buffer = False
    """Whether its first part is one of `While.buffers`."""

    def parts(self) -> list[Tensor]:
        raise NotImplementedError

    def part_shapes(self) -> list[Dims | None]:
        """The shapes that its parts keep from step to step."""
        return [x.type.shape for x in self.parts()]

    def with_parts(self, parts: Iterator[Tensor]) -> Any:
        """A value like this one, made of as many of these as it needs."""
        raise NotImplementedError


def leaves_of(values: Any) -> list[Any]:
    return [leaf for leaf in nest.flatten(values) if leaf is not None]


def tensors_of(values: Any) -> list[Tensor]:
    return [
        x for leaf in leaves_of(values) for x in (leaf.parts() if isinstance(leaf, Carried) else [convert(leaf)])
    ]


def packed(model: Any, tensors: Sequence[Tensor]) -> Any:
    """The inverse of `tensors_of`."""
    remaining = iter(tensors)

    def filled(leaf: Any) -> Any:
        return (
            None if leaf is None else leaf.with_parts(remaining) if isinstance(leaf, Carried) else next(remaining)
        )

    return nest.map_structure(filled, model)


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
        lifted = lift_state(graph, assigned, for_gradients=True)
        own = len(types) + len(assigned)
        for variable in lifted.used[len(assigned) :]:
            if variable not in values:
                values[variable] = variable.as_tensor()
        read = dict(zip(lifted.graph.inputs[own:], (values[v] for v in lifted.used[len(assigned) :]), strict=True))
        graphs.append(_substituted(lifted.graph, own, read))
    captured = list(dict.fromkeys(x for graph in graphs for x in capturable(graph)))
    return Bodies([close(graph, captured).graph for graph in graphs], assigned, captured)


def _substituted(graph: Graph, kept: int, values: dict[Tensor, Tensor]) -> Graph:
    """The graph with only its first inputs, and these tensors in place of the others."""
    replaced = rewrite(graph, lambda node: None, values)
    return Graph(replaced.inputs[:kept], replaced.nodes, replaced.outputs).pruned()
