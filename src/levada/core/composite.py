"""Composite ops, which are defined by a decomposition into other ops."""

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.dispatch import apply_all, context, eagerly
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias, Primitive
from levada.core.reverse import gradients_through
from levada.core.rewriting import keep_shapes, replay, rewrite, trace
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor


class Composite(Primitive):
    """A named op, such as softmax, that stays one node until lowering.

    A subclass is a frozen dataclass with a `body`, from which its shape rule, its reference and its gradient
    follow. It overrides `gradient` or `gradients` where that is more exact or cheaper than the body's.
    """

    def body(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the result, or a tuple of them, in other ops. It must be pure, and may see unknown sizes."""
        raise NotImplementedError

    def expand(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return nest.flatten(self.body(*inputs))

    def graph(self, types: Iterable[TensorType]) -> Graph:
        """Trace the body for inputs of these types."""
        return trace(lambda *inputs: self.expand(inputs), types).pruned()

    def infer(self, *args: Any, **kwargs: Any) -> Any:
        return [y.type for y in self.graph(args).outputs]

    def reference(self, *arrays: np.ndarray) -> tuple[Any, ...]:
        with eagerly():
            return tuple(y.array for y in self.expand([Tensor.of(array) for array in arrays]))

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        if type(self).gradient is not Primitive.gradient:
            return super().gradients(wanted, upstreams, results, inputs)
        return gradients_through(self.expand, inputs, wanted, upstreams)

    def results(self, *inputs: Tensor) -> Sequence[Tensor]:
        """Apply the op, and return all of its results."""
        kind = type(self)
        has_rule = kind.gradient is not Primitive.gradient or kind.gradients is not Composite.gradients
        if not has_rule and context.tapes and context.trace is None:
            return self.expand(inputs)  # Recording the body now saves running it again for the gradient.
        return apply_all(self, inputs)

    def __call__(self, *inputs: Tensor) -> Tensor:
        return self.results(*inputs)[0]


@dataclass(frozen=True, eq=False)
class Grouped(Composite):
    """A function of ops that eager code applies as one. No graph holds it: see `as_one_op`."""

    function: Callable[..., Tensor]
    settings: tuple[Hashable, ...]
    activation: Primitive | None

    @property
    def name(self) -> str:
        return self.function.__name__.strip("_")

    def body(self, *inputs: Tensor) -> Tensor:
        result = self.function(*self.settings, *inputs)
        return result if self.activation is None else self.activation(result)

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        if self.activation is not None:  # Its result stands in for its input, which was not kept.
            upstreams = self.activation.gradients([True], upstreams, results, results)
        return gradients_through(lambda xs: [self.function(*self.settings, *xs)], inputs, wanted, upstreams)


_grouped = functools.lru_cache(maxsize=1024)(Grouped)


def as_one_op(
    function: Callable[..., Tensor],
    settings: tuple[Hashable, ...],
    inputs: Sequence[Tensor],
    activation: Primitive | None = None,
) -> Tensor:
    """`activation(function(*settings, *inputs))`, as one op if the inputs are small eager tensors.

    The function is pure and reads no values. Its gradient runs again whatever it needs of the forward pass, so it
    suits functions that are linear in each input. The activation's gradient rule reads only its result.
    """
    limit = context.device.interpreted_elements if context.trace is None else -1
    for x in inputs:
        if x.array is None or x.array.size > limit:
            return Grouped(function, settings, activation).body(*inputs)
    return apply_all(_grouped(function, settings, activation), inputs)[0]


class StraightThrough(Alias):
    """A straight-through estimator: it returns its first input, but the gradient goes to its second."""

    def differentiable(self, which: int) -> bool:
        return which == 1


class Block(Composite):
    """A composite as large as a layer, such as attention, whose gradient is that of its body.

    It is one node so that back ends and exporters see it. Eager code runs the body's ops, and so compiles nothing
    more for a new shape. In a graph the gradient repeats the body, and compiling merges the two.
    """

    def results(self, *inputs: Tensor) -> Sequence[Tensor]:
        is_eager = context.trace is None and all(x.array is not None for x in inputs)
        return self.expand(inputs) if is_eager else apply_all(self, inputs)


def inline_blocks(graph: Graph, kind: type[Block] = Block) -> Graph:
    """Replace the blocks of a kind by their bodies.

    A graph needs this before it is split into a forward and a backward graph, so that values inside a block can be
    saved as residuals.
    """

    def inline(node: Node) -> Sequence[Tensor] | None:
        if not isinstance(node.primitive, kind):
            return None
        body = inline_blocks(node.primitive.graph(x.type for x in node.inputs), kind)
        keep_shapes(node.outputs, results := replay(body, node.inputs, located=False))
        return results

    if not any(isinstance(node.primitive, kind) for node in graph.nodes):
        return graph
    if kind not in graph.derived:  # Every gradient of a loop must find the same tensors in its body.
        graph.derived[kind] = rewrite(graph, inline)
    found: Graph = graph.derived[kind]
    return found
