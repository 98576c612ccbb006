"""Ops that change how gradients flow, and Jacobians."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.conversion import convert
from levada.core.dispatch import apply_all, context
from levada.core.errors import ShapeError
from levada.core.graph import Graph
from levada.core.primitive import Alias, Primitive
from levada.core.rewriting import close, replay, trace
from levada.core.shapes import TensorType
from levada.core.tape import Tape
from levada.core.tensor import Operand, Tensor
from levada.ops import sizes
from levada.ops.creation import iota, one_hot, zeros_like
from levada.ops.elementwise import cast
from levada.ops.loops import traced_scan
from levada.ops.reduction import reduce_prod
from levada.ops.shaping import broadcast_to, reshape
from levada.ops.slicing import concat
from levada.ops.subgraphs import packed, tensors_of

Rule = Callable[..., Sequence[Any]]
"""Takes the gradient of each result, and gives that of each source, or None."""


def identity(x: Any) -> Tensor:
    return Alias()(convert(x))


def stop_gradient(x: Any) -> Tensor:
    return Alias(transparent=False)(convert(x))


@dataclass(frozen=True, eq=False)
class WithGradient(Primitive):
    """An identity with a custom gradient. Its inputs are the results, their sources, and `rule`'s residuals."""

    rule: Rule
    results: int
    sources: int

    cacheable = False

    def infer(self, *inputs: TensorType) -> Sequence[TensorType]:
        return inputs[: self.results]

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        return arrays[: self.results]

    def differentiable(self, which: int) -> bool:
        return self.results <= which < self.results + self.sources

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor | None]:
        sources, needed = inputs[self.results : self.results + self.sources], inputs[self.results + self.sources :]
        seeds = [zeros_like(y) if g is None else g for g, y in zip(upstreams, results, strict=True)]
        given = self.rule(*seeds, *needed)
        if len(given) != self.sources:
            raise ShapeError(f"A custom gradient must give {self.sources} gradients, but gave {len(given)}.")
        fitted = [
            broadcast_to(convert(g, x.dtype), x.dims) if is_wanted and g is not None else None
            for g, x, is_wanted in zip(given, sources, wanted[self.results :], strict=False)
        ]
        return [*[None] * self.results, *fitted, *[None] * len(needed)]


def with_gradient(results: Sequence[Tensor], sources: Sequence[Tensor], rule: Rule) -> Sequence[Tensor]:
    """`results`, whose gradients go to `sources` by `rule`, however they were computed."""
    needed: Sequence[Tensor] = ()
    if context.trace is not None:
        rule, needed = _as_graph(rule, [y.type for y in results])
    return apply_all(WithGradient(rule, len(results), len(sources)), [*results, *sources, *needed])


def _as_graph(rule: Rule, types: Sequence[TensorType]) -> tuple[Rule, Sequence[Tensor]]:
    """A graph outlives the tensors that a Python closure holds, so the rule must take them as arguments."""
    returned: list[Any] = []

    def flat(*upstreams: Tensor) -> list[Tensor]:
        returned.extend(rule(*upstreams))
        return tensors_of(returned)

    graph, captured = close(trace(flat, types))
    model = [None if gradient is None else True for gradient in returned]
    return _TracedRule(graph, tuple(model)), captured


@dataclass(frozen=True, eq=False)
class _TracedRule:
    graph: Graph
    model: tuple[bool | None, ...]

    def __call__(self, *inputs: Tensor) -> Any:
        return packed(self.model, replay(self.graph, inputs))


def jacobian(tape: Tape, target: Tensor, sources: Sequence[Operand]) -> list[Tensor | None]:
    """For each source, the gradients of all elements of `target`, in a shape that is the two shapes joined."""
    count = reduce_prod(sizes.shape(target))

    def row(carried: None, position: Tensor) -> tuple[None, list[Operand | None]]:
        seed = reshape(cast(one_hot(position, count), target.dtype), sizes.shape(target))
        return None, tape.gradients([(target, seed)], sources)

    _, stacked = traced_scan(row, None, iota(count))
    return [
        None if rows is None else reshape(rows, concat([sizes.shape(target), sizes.shape(source)], 0))
        for rows, source in zip(stacked, sources, strict=True)
    ]
