"""A model's step, compiled for the batches that it meets."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.keras.engine.batches import Batch
from levada.runtime import Function

MOST_TRACES = 4
"""For how many shapes of batch a step that reads its sizes is traced. After that, those that varied are unknown."""

STACKED_BYTES = 2**25
"""The most data that one loop over batches is given."""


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

    def several(self, batches: Iterable[Batch], count: int) -> Any:
        """Take a step for each of at most `count` batches, and give the last one's result.

        A full run of batches of one shape is one loop in generated code.
        """
        for alike in (group for _, group in itertools.groupby(batches, _kind)):
            while run := [*itertools.islice(alike, 1)]:
                size = sum(x.type.nbytes for x in run[0].tensors if x is not None)
                length = min(count, STACKED_BYTES // max(size, 1)) if self.can_loop else 1
                run += itertools.islice(alike, max(0, length - 1))
                result = self._looped(run) if len(run) == length > 1 else [self(batch) for batch in run][-1]
        return result

    @property
    def can_loop(self) -> bool:
        return not self._is_eager

    def _looped(self, batches: Sequence[Batch]) -> Any:
        first = batches[0]
        if (key := ("loop", first.outline, *[x is not None for x in first.tensors])) not in self._functions:
            step = self._flat(first)

            def steps(*stacks: Tensor) -> Any:
                results = ops.scan(lambda _, tensors: (None, step(*tensors)), None, stacks)[1]
                return nest.map_structure(lambda stack: stack if stack is None else stack[-1], results)

            steps.__name__ = self._name
            self._functions[key] = Function(steps, most_traces=MOST_TRACES)
        columns = zip(*(batch.tensors for batch in batches), strict=True)
        stacks = (np.stack([x.array for x in column]) for column in columns if column[0] is not None)
        return self._functions[key](*map(Tensor.of, stacks))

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


def _kind(batch: Batch) -> Hashable:
    return batch.outline, *[None if x is None else x.type for x in batch.tensors]
