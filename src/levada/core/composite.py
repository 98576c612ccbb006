"""Ops that are defined by other ops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.dispatch import apply_all, context, eagerly
from levada.core.primitive import Alias, Primitive
from levada.core.reverse import gradients_through
from levada.core.rewriting import trace
from levada.core.tensor import Operand, Tensor


class Composite(Primitive):
    """A named op, such as softmax, that stays one node until lowering.

    A subclass is a frozen dataclass with a `body`, from which its shape rule, its reference and its gradient
    follow. It overrides `gradient` or `gradients` where that is more exact or cheaper than the body's.
    """

    def body(self, *args: Any, **kwargs: Any) -> Any:
        """The result, or a tuple of them, written in ops. It is pure, and may see unknown sizes."""
        raise NotImplementedError

    def expand(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return nest.flatten(self.body(*inputs))

    def infer(self, *args: Any, **kwargs: Any) -> Any:
        return [y.type for y in trace(lambda *inputs: self.expand(inputs), args).outputs]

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
        if context.tapes and context.trace is None and not has_rule:
            return self.expand(inputs)  # Recording the body now saves running it again for the gradient.
        return apply_all(self, inputs)

    def __call__(self, *inputs: Tensor) -> Tensor:
        return self.results(*inputs)[0]


class StraightThrough(Alias):
    """The values of its first input, whose gradient goes to its second input instead."""

    def differentiable(self, which: int) -> bool:
        return which == 1
