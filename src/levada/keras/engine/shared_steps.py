"""A model's step on several replicas, each of which takes a part of the batch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.distribute.team import Team
from levada.keras.engine.batches import Batch
from levada.keras.engine.steps import CompiledStep


class SharedStep(CompiledStep):
    def __init__(self, method: Callable[[Any], Any], name: str, is_eager: bool, team: Team) -> None:
        def on_replicas(data: Any) -> Any:
            shares, parts = data
            return team.replicate(method, [(part,) for part in parts], shares, averages=True)[0]

        super().__init__(on_replicas, name, is_eager)
        self._team = team
        self._outlines: dict[nest.Structure, nest.Structure] = {}

    def __call__(self, batch: Batch) -> Any:
        return super().__call__(self._dealt(batch))

    @property
    def can_loop(self) -> bool:
        return False

    def prepare(self, batch: Batch) -> None:
        super().prepare(self._dealt(batch))

    def _dealt(self, batch: Batch) -> Batch:
        """A replica for which no sample is left takes the first, with a share of nothing."""
        arrays = [None if x is None else x.array for x in batch.tensors]
        if len(lengths := {len(x) for x in arrays if x is not None and x.ndim}) != 1:
            raise ShapeError(f"To be shared among replicas, a batch's arrays need one length, but have {lengths}.")
        (count,), shares, parts = lengths, [], []
        for start, end in self._team.rows(count):
            shares.append(Tensor.of(np.array((end - start) / count, np.float32)))
            rows = slice(start, end) if start < end else slice(1)
            parts += [None if x is None else Tensor.of(x[rows] if x.ndim else x) for x in arrays]
        if batch.outline not in self._outlines:
            data = nest.unflatten(batch.outline, arrays)
            self._outlines[batch.outline] = nest.structure((shares, [data] * len(shares)))
        return Batch(self._outlines[batch.outline], [*shares, *parts])
