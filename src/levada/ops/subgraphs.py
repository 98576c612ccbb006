"""Shared code of the control-flow ops, which hold subgraphs."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import FOLDED_ELEMENTS, apply_all
from levada.core.graph import Graph
from levada.core.primitive import Primitive, SizeValues
from levada.core.rewriting import execute
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor


class HigherOrder(Primitive):
    """An op that holds graphs. They take all that they use as inputs, and hold no stateful nodes."""

    cacheable = False

    @property
    def graphs(self) -> tuple[Graph, ...]:
        raise NotImplementedError

    @functools.cached_property
    def effectful(self) -> bool:  # type: ignore[override]
        return any(graph.effectful for graph in self.graphs)

    def mapped(self, transform: Callable[[Graph], Graph]) -> Self:
        """The same op, with `transform` of each of its graphs."""
        op: Any = self
        fields = ((field.name, getattr(op, field.name)) for field in dataclasses.fields(op))
        mapped: Self = dataclasses.replace(op, **{name: transform(x) for name, x in fields if isinstance(x, Graph)})
        return mapped

    def with_operands(self, types: Sequence[TensorType]) -> Self:
        """The same op, with further inputs that it hands on to each of its graphs."""
        return self.mapped(lambda graph: Graph((*graph.inputs, *map(Tensor, types)), graph.nodes, graph.outputs))

    def token_positions(self) -> tuple[Self, int, int]:
        """For `with_token`: the op to use, and where the token goes among its inputs and among its results."""
        raise NotImplementedError

    def with_token(
        self, inputs: Sequence[Tensor], token: Tensor, thread: Callable[[Graph, Tensor], tuple[Graph, Tensor]]
    ) -> list[Tensor]:
        """Apply the op with one more value, which passes through each graph that runs. It is the first result.

        `thread` takes a graph and the token, and gives a graph that uses the token, and the token after it.
        """
        op, taken, given = self.token_positions()

        def threaded(graph: Graph) -> Graph:
            body, last = thread(graph, first := Tensor(token.type))
            return Graph(_inserted(body.inputs, given, first), body.nodes, _inserted(body.outputs, given, last))

        results = list(apply_all(op.mapped(threaded), _inserted(inputs, taken, token)))
        return [results.pop(given), *results]


def _inserted(tensors: Sequence[Tensor], position: int, tensor: Tensor) -> tuple[Tensor, ...]:
    return *tensors[:position], tensor, *tensors[position:]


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

    def parts(self) -> list[Tensor]:
        raise NotImplementedError

    def part_shapes(self) -> list[Dims | None]:
        """The shapes that its parts keep from step to step. One that keeps none is one of `While.buffers`."""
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
        if isinstance(leaf, Carried):
            return leaf.with_parts(remaining)
        return None if leaf is None else next(remaining)

    return nest.map_structure(filled, model)
