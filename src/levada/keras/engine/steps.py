"""A model's step, compiled for the batches that it meets."""

from collections.abc import Callable
from typing import Any

from levada.core import nest
from levada.core.dispatch import using
from levada.keras.engine.batches import Batch
from levada.runtime import Function

MOST_TRACES = 4
"""For how many shapes of batch a step that reads its sizes is traced. After that, those that varied are unknown."""


class CompiledStep:
    """Calls `method` with the nest that a batch stands for."""

    def __init__(self, method: Callable[[Any], Any], name: str, is_eager: bool) -> None:
        self._method, self._name, self._is_eager = method, name, is_eager
        self._functions: dict[Any, Callable[..., Any]] = {}
        """By a batch's outline, and which of its tensors are there."""

    def __call__(self, batch: Batch) -> Any:
        key = (batch.outline, *[x is not None for x in batch.tensors])
        if (function := self._functions.get(key)) is None:
            step = self._flat(batch)
            function = self._functions[key] = step if self._is_eager else Function(step, most_traces=MOST_TRACES)
        return function(*[x for x in batch.tensors if x is not None])

    def prepare(self, batch: Batch) -> None:
        """Make the variables that the step needs, without taking it."""
        Function(self._flat(batch)).trace(*[x for x in batch.tensors if x is not None])

    def _flat(self, batch: Batch) -> Callable[..., Any]:
        outline, present = batch.outline, [x is not None for x in batch.tensors]

        def step(*tensors: Any) -> Any:
            remaining = iter(tensors)
            with using(graph=None):  # A step is no part of TensorFlow 1's default graph.
                return self._method(nest.unflatten(outline, [next(remaining) if x else None for x in present]))

        step.__name__ = self._name
        return step
