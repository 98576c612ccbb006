"""A model's step, compiled for the batches that it meets."""

from collections.abc import Callable, Sequence
from typing import Any

from levada.core import nest, shapes
from levada.core.dispatch import using
from levada.core.shapes import TensorType
from levada.keras.engine.batches import Batch
from levada.runtime import Function

EXACT_SHAPES = 4
"""How many shapes of batch are traced one by one. After that, one graph leaves open the sizes that varied."""


class Step:
    """Calls `method` with the nest that a batch stands for."""

    def __init__(self, method: Callable[[Any], Any], name: str, is_eager: bool) -> None:
        self._method, self._name, self._is_eager = method, name, is_eager
        self._functions: dict[Any, Callable[..., Any]] = {}
        """By a batch's outline and types."""
        self._open: dict[Any, Callable[..., Any]] = {}
        """By the outline and types that several batches share."""

    def __call__(self, batch: Batch) -> Any:
        key = (batch.outline, *[None if x is None else x.type for x in batch.tensors])
        if (function := self._functions.get(key)) is None:
            function = self._functions[key] = self._function_for(batch.outline, key[1:])
        return function(*[x for x in batch.tensors if x is not None])

    def prepare(self, batch: Batch) -> None:
        """Make the variables that the step needs, without taking it."""
        types = [None if x is None else x.type for x in batch.tensors]
        Function(self._flat(batch.outline, types)).trace(*[x for x in batch.tensors if x is not None])

    def _flat(self, outline: nest.Structure, types: Sequence[TensorType | None]) -> Callable[..., Any]:
        def step(*tensors: Any) -> Any:
            remaining = iter(tensors)
            with using(graph=None):  # A step is no part of TensorFlow 1's default graph.
                return self._method(nest.unflatten(outline, [type and next(remaining) for type in types]))

        step.__name__ = self._name
        return step

    def _function_for(self, outline: nest.Structure, types: Sequence[Any]) -> Callable[..., Any]:
        step = self._flat(outline, types)
        if self._is_eager:
            return step
        alike = [key[1:] for key in self._functions if key[0] == outline and _kinds(key[1:]) == _kinds(types)]
        if len(alike) < EXACT_SHAPES:
            return Function(step)
        for other in alike:
            types = [a and a.with_shape(shapes.relax(a.shape, b.shape)) for a, b in zip(types, other, strict=True)]
        return self._open.setdefault((outline, *types), Function(step, [type for type in types if type]))


def _kinds(types: Sequence[TensorType | None]) -> list[Any]:
    return [type and (type.dtype, type.rank) for type in types]
