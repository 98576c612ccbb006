"""Reverse-mode differentiation. Tapes, subgraphs and compiled functions all differentiate through it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.deferred import Deferred, defer_all
from levada.core.dispatch import context, tracing, using
from levada.core.errors import LevadaError
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias, Primitive
from levada.core.tensor import Operand, Tensor

if TYPE_CHECKING:
    from levada.core.variable import Variable


class Recorder:
    """The nodes that depend on the tracked tensors, recorded while it is in `context.tapes`."""

    def __init__(self, tracked: Iterable[Operand] = ()) -> None:
        self.nodes: list[Node] = []
        self.tracked = set(tracked)

    def record(self, node: Node) -> None:
        if not self.tracked.isdisjoint(node.inputs):
            self.nodes.append(node)
            self.tracked.update(node.outputs)

    def watches(self, variable: Variable) -> bool:
        return False

    def record_read(self, variable: Variable, value: Tensor) -> None:
        """Called for each read of a variable, with the tensor that it gave."""


def backpropagate(
    nodes: Iterable[Node], seeds: Iterable[tuple[Tensor, Operand | None]], sources: Sequence[Tensor]
) -> list[Operand | None]:
    """The gradient of each source, given that of each seeded tensor; None where no path joins them."""
    path, reached = paths_from(nodes, sources)
    gradients: dict[Tensor, Operand] = {}

    def accumulate(tensor: Tensor, gradient: Operand | None) -> None:
        if gradient is not None and tensor in reached:
            earlier = gradients.get(tensor)
            gradients[tensor] = gradient if earlier is None else earlier + gradient

    for tensor, seed in seeds:
        accumulate(tensor, seed)
    kept = set(sources)
    with using(location=context.location, place=(outer := context.place)):
        while path:
            node, wanted = path.pop()
            found = [gradients.get(y) if y in kept else gradients.pop(y, None) for y in node.outputs]
            if all(upstream is None for upstream in found):
                continue
            if node.primitive.passes_gradient:
                for tensor in itertools.compress(node.inputs, wanted):
                    accumulate(tensor, found[0])
                continue
            context.location, context.place = node.location, node.place or outer
            upstreams = [None if upstream is None else upstream.as_tensor() for upstream in found]
            try:
                results = pull_back(node.primitive, wanted, upstreams, node.outputs, node.inputs)
            except LevadaError as error:
                error.locate(node.location)
                raise
            for tensor, is_wanted, gradient in zip(node.inputs, wanted, results, strict=True):
                accumulate(tensor, gradient if is_wanted else None)
    return [gradients.get(source) for source in sources]


def gradient_kinds() -> str:
    """The kinds of element types that carry gradients."""
    return "fciu" if context.integer_gradients else "fc"


def paths_from(
    nodes: Iterable[Node], sources: Iterable[Tensor]
) -> tuple[list[tuple[Node, list[bool]]], set[Tensor]]:
    """The nodes that depend differentiably on the sources, each with the inputs through which it does, and
    all the tensors so reached."""
    kinds = gradient_kinds()
    reached = {source for source in sources if source.type.dtype.kind in kinds}
    path = []
    for node in nodes:
        wanted = [x in reached and node.primitive.differentiable(which) for which, x in enumerate(node.inputs)]
        if True in wanted:
            path.append((node, wanted))
            reached.update([y for y in node.outputs if y.type.dtype.kind in kinds])
    return path, reached


def pull_back(
    primitive: Primitive,
    wanted: Sequence[bool],
    upstreams: Sequence[Tensor | None],
    results: Sequence[Tensor],
    inputs: Sequence[Tensor],
) -> Sequence[Operand | None]:
    """Apply one gradient rule (a VJP), or defer it until the shapes and the sizes that it needs are known."""
    deciders = primitive.deciders(inputs, results)
    symbols = [x for x in (*inputs, *results, *upstreams) if x is not None and x.array is None]
    if not symbols or (
        all(x.is_known for x in deciders)
        and (not primitive.gradient_needs_shapes or all(x.type.is_static for x in symbols))
    ):
        if isinstance(primitive, Deferred):
            return gradients_through(primitive.rebuild, inputs, wanted, upstreams)
        return primitive.gradients(wanted, upstreams, results, inputs)

    types = [x.type for x, is_wanted in zip(inputs, wanted, strict=True) if is_wanted]
    arguments = (primitive, wanted, upstreams, results, inputs)
    deferred = iter(defer_all(_gradient, arguments, types, deciders=deciders))
    return [next(deferred) if is_wanted else None for is_wanted in wanted]


def _gradient(primitive: Primitive, wanted: Sequence[bool], *tensors: Any) -> list[Operand]:
    """A deferred `pull_back`. Its node has a result for each wanted input, so a missing gradient is zeros."""
    gradients = pull_back(primitive, wanted, *tensors)
    return [
        Tensor(x.type, np.zeros(x.dims, x.dtype.numpy)) if gradient is None else gradient
        for x, is_wanted, gradient in zip(tensors[-1], wanted, gradients, strict=True)
        if is_wanted
    ]


def gradients_through(
    function: Callable[[Sequence[Tensor]], Sequence[Tensor]],
    inputs: Sequence[Tensor],
    wanted: Sequence[bool],
    upstreams: Sequence[Operand | None],
) -> list[Operand | None]:
    """The gradients of a pure function's inputs, found by running it again. Compiling merges the two runs."""
    # One tensor may be passed twice, and each use needs a gradient of its own.
    inputs = [Alias()(x) if is_wanted else x for x, is_wanted in zip(inputs, wanted, strict=True)]
    sources = list(itertools.compress(inputs, wanted))
    recorder = Recorder(sources)
    with using(tapes=(*context.tapes, recorder)):
        results = function(inputs)
    found = iter(backpropagate(recorder.nodes, zip(results, upstreams, strict=True), sources))
    return [next(found) if is_wanted else None for is_wanted in wanted]


def transpose(graph: Graph, wanted: Sequence[bool], seeded: Sequence[bool]) -> tuple[Graph, list[bool]]:
    """The backward graph of `graph`, and which inputs it has a gradient for.

    It takes the gradients of the seeded outputs, and gives those of the wanted inputs that they depend on.
    What it needs of the forward pass, it holds as free tensors.
    """
    with tracing() as built:
        seeds = [(y, built.input(y.type)) for y, is_seeded in zip(graph.outputs, seeded, strict=True) if is_seeded]
        sources = [x for x, is_wanted in zip(graph.inputs, wanted, strict=True) if is_wanted]
        gradients = dict(zip(sources, backpropagate(graph.nodes, seeds, sources), strict=True))
        outputs = [gradient.as_tensor() for gradient in gradients.values() if gradient is not None]
    return built.graph(outputs).pruned(), [gradients.get(x) is not None for x in graph.inputs]
