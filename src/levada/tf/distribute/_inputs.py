"""Datasets that give each replica its own part of every batch."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from levada import ops
from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.distribute.team import Team
from levada.tf.distribute._values import together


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


class DistributedDataset:
    """Each element of `dataset` is a global batch, which every process reads; or, if `is_own`, one replica's."""

    def __init__(self, dataset: Any, team: Team, is_own: bool) -> None:
        self.dataset, self.team, self.is_own = dataset, team, is_own

    def __iter__(self) -> DistributedIterator:
        return DistributedIterator(self)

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


class DistributedIterator(Iterator[Any]):
    def __init__(self, source: DistributedDataset) -> None:
        self._source, self._elements = source, iter(source.dataset)

    def __next__(self) -> Any:
        team = self._source.team
        if self._source.is_own:
            return together([next(self._elements) for _ in team.places])
        batch = next(self._elements)
        if team.size == 1:
            return batch
        leaves = nest.flatten(batch)
        if not all(isinstance(x, Tensor) and x.rank for x in leaves):
            raise ShapeError("Only a dataset of dense batches can be distributed.", remedy="Call `batch` first.")
        bounds = team.rows(ops.dims_of(leaves[0])[0])
        return together([nest.pack_like(batch, [x[start:end] for x in leaves]) for start, end in bounds])

    def get_next(self) -> Any:
        from levada.tf.errors import OutOfRangeError

        try:
            return next(self)
        except StopIteration:
            raise OutOfRangeError("End of sequence.") from None
