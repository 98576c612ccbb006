"""Datasets that give each replica its own part of every batch."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import nest
from levada.core.dispatch import context
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.data.pipeline import check_not_endless
from levada.distribute.team import Team
from levada.tf.distribute._values import together

Step = Callable[[Any, Any], Any]


class InputContext(NamedTuple):
    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        if global_batch_size % self.num_replicas_in_sync:
            raise ValueError(f"{self.num_replicas_in_sync} replicas do not divide a batch of {global_batch_size}.")
        return global_batch_size // self.num_replicas_in_sync

    @staticmethod
    def of(team: Team) -> InputContext:
        return InputContext(team.world.size, team.world.rank, team.size)


class InputOptions(NamedTuple):
    """They tune prefetching, and change no result."""

    experimental_fetch_to_device: bool | None = None
    experimental_per_replica_buffer_size: int = 1


class DistributedDataset(ops.Traversable):
    """Each element of `dataset` is a global batch, which every process reads; or, if `is_own`, one replica's."""

    def __init__(self, dataset: Any, team: Team, is_own: bool) -> None:
        self.dataset, self.team, self.is_own = dataset, team, is_own

    def __iter__(self) -> DistributedIterator:
        return DistributedIterator(self)

    def for_each(self, step: Step, start: Any, condition: Any = None, invariants: Any = None) -> Any:
        if self.is_own:
            return iter(self).for_each(step, start, condition, invariants)
        return self.dataset.for_each(lambda state, x: step(state, self.dealt(x)), start, condition, invariants)

    def dealt(self, batch: Any) -> Any:
        """Each replica's part of a global batch."""
        if self.team.size == 1:
            return batch
        leaves = nest.flatten(batch)
        if not all(isinstance(x, Tensor) and x.rank for x in leaves):
            raise ShapeError("Only a dataset of dense batches can be distributed.", remedy="Call `batch` first.")
        bounds = self.team.rows(ops.dims_of(leaves[0])[0])
        return together([nest.pack_like(batch, [x[start:end] for x in leaves]) for start, end in bounds])

    def whole(self) -> Any:
        """The global batches, which `fit` deals out itself."""
        if self.is_own:
            raise ValueError(
                "`fit` cannot take `distribute_datasets_from_function`. Give it a dataset of global batches."
            )
        return self.dataset

    @property
    def element_spec(self) -> Any:
        specs = self.dataset.element_spec
        if self.is_own or self.team.size == 1:
            return specs
        return nest.map_structure(lambda spec: spec.unbatched().batched(None), specs)

    def __len__(self) -> int:
        return len(self.dataset) // (len(self.team.places) if self.is_own else 1)


class DistributedIterator(Iterator[Any], ops.Traversable):
    def __init__(self, source: DistributedDataset) -> None:
        self._source, self._elements = source, iter(source.dataset)
        self._count = len(source.team.places) if source.is_own else 1
        """How many of the dataset's elements make one of this iterator's."""

    def _joined(self, elements: Sequence[Any]) -> Any:
        return together(list(elements)) if self._source.is_own else self._source.dealt(elements[0])

    def __next__(self) -> Any:
        if context.trace is not None:
            check_not_endless(context.trace, sys._getframe(1))
        return self._joined([next(self._elements) for _ in range(self._count)])

    def for_each(self, step: Step, start: Any, condition: Any = None, invariants: Any = None) -> Any:
        return self._groups().for_each(
            lambda state, group: step(state, self._joined(group)), start, condition, invariants
        )

    def _groups(self) -> Any:
        return self._elements.zipped(*[self._elements] * (self._count - 1))

    def get_next_as_optional(self) -> Any:
        return iter(self._groups()).get_next_as_optional().mapped(self._joined)

    def get_next(self) -> Any:
        from levada.tf.errors import OutOfRangeError

        try:
            return next(self)
        except StopIteration:
            raise OutOfRangeError("End of sequence.") from None
