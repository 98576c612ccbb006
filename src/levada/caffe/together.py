"""Solvers that train together, one in each rank. As in Caffe, each takes a batch, and gradients are averaged."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from levada import ops
from levada.caffe.blob import Blob
from levada.core.tensor import Tensor
from levada.distribute.collectives import sum_over_ranks
from levada.distribute.team import Team
from levada.distribute.world import World

T = TypeVar("T")

_REQUESTS = ("stop", "snapshot")

readers: ContextVar[World] = ContextVar("readers", default=World())  # noqa: B039
"""The ranks among which the data layers that are being set up divide their records."""


def own_records(records: Iterable[T]) -> Iterator[T]:
    return itertools.islice(records, readers.get().rank, None, readers.get().size)


class Solvers(Team):
    def __init__(self, world: World, param: Any) -> None:
        super().__init__([None], world)
        self.share_randomness()
        self.agree(
            [
                f"`{line}`"
                for line in str(param).splitlines()
                if not line.startswith(("device_id", "snapshot_prefix"))
            ]
        )

    @contextmanager
    def dividing_data(self) -> Iterator[None]:
        token = readers.set(self.world)
        try:
            yield
        finally:
            readers.reset(token)

    def part_streams(self) -> None:
        """Once the data layers have their seeds, each rank draws numbers of its own."""
        if not self.is_chief:
            ops.random.generator().state.assign_add(np.uint64(ops.random.stream_offset(self.world.rank)))

    def mean(self, gradients: Mapping[Blob, Tensor]) -> Mapping[Blob, Tensor]:
        """`gradients` are in the order in which the backward pass gives them."""
        if self.size == 1:
            return gradients
        blobs = list(reversed(list(gradients)))
        totals = sum_over_ranks(self.world, [gradients[blob] for blob in blobs])
        return {blob: total / self.size for blob, total in zip(blobs, totals, strict=True)}

    def conclude(self, loss: float, signalled: set[str], agreed: set[str]) -> float:
        """The mean loss. What a signal has asked of any rank, all do after the same step."""
        asked = signalled.intersection(_REQUESTS)
        signalled -= asked
        total, *votes = self.world.start_sum(np.array([loss, *(name in asked for name in _REQUESTS)], float))()
        agreed.update(itertools.compress(_REQUESTS, votes))
        return float(total / self.size)
