"""Orders in which to visit samples."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from levada.mx.base import ArgumentError, choose


class Sampler:
    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")


class SequentialSampler(Sampler):
    def __init__(self, length: int, start: int = 0) -> None:
        self._positions: Any = range(start, start + length)

    def __iter__(self) -> Iterator[int]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


class RandomSampler(SequentialSampler):
    """It shuffles with NumPy's global generator, as MXNet's does."""

    def __iter__(self) -> Iterator[int]:
        return iter(np.random.permutation(self._positions).tolist())


class FilterSampler(SequentialSampler):
    def __init__(self, fn: Callable[[Any], bool], dataset: Any) -> None:
        self._positions = [position for position in range(len(dataset)) if fn(dataset[position])]


class BatchSampler(Sampler):
    """A last batch that is short is kept, discarded, or rolled over to start the next pass."""

    def __init__(self, sampler: Any, batch_size: int, last_batch: str = "keep") -> None:
        if batch_size < 1:
            raise ArgumentError(f"`batch_size` must be at least 1, not {batch_size}.")
        self._sampler, self._batch_size = sampler, batch_size
        self._last_batch = choose("last_batch", last_batch, ("keep", "discard", "rollover"))
        self._left: list[int] = []

    def __iter__(self) -> Iterator[list[int]]:
        batch, self._left = self._left, []
        for position in self._sampler:
            batch.append(position)
            if len(batch) == self._batch_size:
                yield batch
                batch = []
        if batch and self._last_batch == "keep":
            yield batch
        elif self._last_batch == "rollover":
            self._left = batch

    def __len__(self) -> int:
        rounding = self._batch_size - 1 if self._last_batch == "keep" else len(self._left)
        return (len(self._sampler) + rounding) // self._batch_size
