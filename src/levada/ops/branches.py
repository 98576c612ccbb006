"""Choosing between two computations by a tensor's value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dispatch import apply_all, context
from levada.core.errors import DTypeError, ShapeError
from levada.core.graph import Graph
from levada.core.reverse import gradients_through
from levada.core.rewriting import replay, specialize
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.bodies import apply_holder, bodies
from levada.ops.creation import zeros_like
from levada.ops.effects import repeatable
from levada.ops.elementwise import cast
from levada.ops.shaping import reshape
from levada.ops.subgraphs import HigherOrder, knowledge, packed, run, tensors_of


@dataclass(frozen=True, eq=False)
class Cond(HigherOrder):
    """Runs one of two graphs. Its inputs are a boolean scalar and then the operands, which both graphs take."""

    if_true: Graph
    if_false: Graph

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return self.if_true, self.if_false

    def token_positions(self) -> tuple[Self, int, int]:
        return self, 1, 0

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        pairs = list(zip(self.if_true.outputs, self.if_false.outputs, strict=True))
        for first, second in pairs:
            if first.dtype is not second.dtype:
                raise DTypeError(f"cond: one branch returns {first.type} where the other returns {second.type}.")
        return [a.type.with_shape(shapes.relax(a.type.shape, b.type.shape)) for a, b in pairs]

    def reference(self, condition: np.ndarray, *operands: np.ndarray) -> tuple[Any, ...]:
        return tuple(run(self.if_true if condition else self.if_false, operands))

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        condition, *operands = inputs
        if context.trace is None:
            return apply_all(self, inputs)
        if condition.array is not None:
            return replay(self.if_true if condition.array else self.if_false, operands)
        known = [knowledge(x) for x in operands]
        return apply_all(Cond(*(specialize(graph, known) for graph in self.graphs)), inputs)

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor | None]:
        """The chosen branch runs again, without its effects, and is differentiated."""
        condition, *operands = inputs

        def backward(graph: Graph) -> Callable[[], list[Any]]:
            pure = repeatable(graph)

            def branch() -> list[Any]:
                found = gradients_through(lambda xs: replay(pure, xs), operands, wanted[1:], upstreams)
                pairs = zip(operands, found, wanted[1:], strict=True)
                return [zeros_like(x) if is_wanted and g is None else g for x, g, is_wanted in pairs]

            return branch

        return [None, *cond(condition, backward(self.if_true), backward(self.if_false))]


def predicate(value: Any) -> Tensor:
    return reshape(cast(value, dtypes.bool_), ())


def cond(condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """The result of the function that the predicate selects. Only that function's side effects happen."""
    condition = predicate(convert(condition))
    if condition.array is not None:
        return if_true() if condition.array else if_false()
    returned = []

    def flat(branch: Callable[[], Any]) -> Callable[[], list[Tensor]]:
        def call() -> list[Tensor]:
            returned.append(branch())
            return tensors_of(returned[-1])

        return call

    traced = bodies([flat(if_true), flat(if_false)], [])
    first, second = ([leaf is None for leaf in nest.flatten(value)] for value in returned)
    if first != second or not nest.same_structure(*returned):
        raise ShapeError(f"cond: the branches must return the same structure, not {returned[0]} and {returned[1]}.")
    state = [variable.as_tensor() for variable in traced.assigned]
    results = apply_holder(Cond(*traced.graphs), [condition, *state, *traced.captured])
    own = len(results) - len(state)
    traced.assign(results[own:])
    return packed(returned[0], results[:own])
