"""Reverse-mode differentiation. Tapes, subgraphs and compiled functions all differentiate through it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from levada.core import conversion
from levada.core.deferred import Deferred, defer_all
from levada.core.dispatch import compute_gradients, context, tracing, using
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
        if gradient is not None:
            gradients[tensor] = gradients[tensor] + gradient if tensor in gradients else gradient

    for tensor, seed in seeds:
        accumulate(tensor, seed if tensor in reached else None)
    kept, outer = set(sources), context.place
    is_plain = context.trace is None and not context.tapes and outer is None
    with using(location=context.location, place=outer):
        while path:
            node, wanted = path.pop()
            found, is_seeded = [], False
            for y in node.outputs:
                found.append(upstream := gradients.get(y) if y in kept else gradients.pop(y, None))
                is_seeded |= upstream is not None
            if not is_seeded:
                continue
            targets = itertools.compress(node.inputs, wanted)
            if node.primitive.passes_gradient:
                for tensor in targets:
                    accumulate(tensor, found[0])
                continue
            context.location, context.place = node.location, node.place or outer
            try:
                parts = compute_gradients(node, wanted, found) if is_plain else None
                if parts is None:
                    upstreams = [None if upstream is None else upstream.as_tensor() for upstream in found]
                    results = pull_back(node.primitive, wanted, upstreams, node.outputs, node.inputs)
                    parts = list(itertools.compress(results, wanted))
            except LevadaError as error:
                error.locate(node.location)
                raise
            for number, tensor in enumerate(targets):
                accumulate(tensor, parts[number])
    return list(map(gradients.get, sources))


def gradient_kinds() -> str:
    """The kinds of element types that carry gradients."""
    return "fciu" if context.integer_gradients else "fc"


def paths_from(
    nodes: Iterable[Node], sources: Iterable[Tensor]
) -> tuple[list[tuple[Node, tuple[bool, ...]]], set[Tensor]]:
    """Activity analysis: find the nodes that depend differentiably on the sources.

    Return each with flags for the inputs through which it does, and the set of all tensors so reached.
    """
    kinds = gradient_kinds()
    reached = {source for source in sources if source.type.dtype.kind in kinds}
    path = []
    for node in nodes:
        wanted: tuple[bool, ...] = ()
        for x in node.inputs:
            wanted += (x in reached and node.primitive.differentiable(len(wanted)),)
        if True in wanted:
            path.append((node, wanted))
            for y in node.outputs:
                if y.type.dtype.kind in kinds:
                    reached.add(y)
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
        conversion.zeros_like(x) if gradient is None else gradient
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
