"""Sums over the ranks, as ops. They are started and finished in the middle of a compiled call."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.distribute.world import World
from levada.ops.host import Foreign

LEAST_BUCKET = 256 * 1024
"""A smaller message costs about as much as this one."""

MOST_BUCKETS = 8
"""Only the last has nothing to overlap with, so more would gain little."""

_TOKEN = TensorType(dtypes.bool_, ())

_under_way: deque[Callable[..., Any]] = deque()
"""What finishes each sum that has been started. Effects keep their order, so the first to start ends first."""


@functools.cache
def _ring(card: Any, world: World) -> Any:
    """NCCL needs a card for each rank. Ranks that share one go through the host."""
    import socket

    from levada.backends.cuda.card import Ring

    is_apart = len(set(world.gather((socket.gethostname(), card.bus)))) == world.size
    return Ring(card, world.rank, world.size, world.share) if is_apart else None


@dataclass(frozen=True)
class StartSum(Foreign):
    world: World

    effectful = True

    def infer(self, x: TensorType) -> TensorType:
        return _TOKEN

    def reference(self, x: np.ndarray) -> bool:
        _under_way.append(self.world.start_sum(x))
        return True

    def on_gpu(self, card: Any, types: Sequence[TensorType]) -> Callable[..., None] | None:
        from levada.backends.cuda.card import Block

        if (ring := _ring(card, self.world)) is None:
            return None
        x, total = types[0], Block(types[0].nbytes)

        def launch(source: int, token: int) -> None:
            wait = ring.start_sum(source, total.address, x.size, x.dtype.numpy)
            _under_way.append(lambda target: (wait(), card.copy(target, total.address, x.nbytes)))

        return launch


@dataclass(frozen=True)
class FinishSum(Foreign):
    """It takes the addend again, so that its memory is not reused meanwhile."""

    world: World

    effectful = True

    def infer(self, token: TensorType, x: TensorType) -> TensorType:
        return x

    def reference(self, token: np.ndarray, x: np.ndarray) -> Any:
        return _under_way.popleft()()

    def on_gpu(self, card: Any, types: Sequence[TensorType]) -> Callable[..., None] | None:
        return _ring(card, self.world) and (lambda token, source, target: _under_way.popleft()(target))


def _carrier(dtype: DType) -> DType:
    """The type in which MPI and NCCL add."""
    if dtype.is_floating:
        return dtype if dtype.size >= 4 else dtypes.float32
    return dtype if dtype.kind == "c" else dtypes.int64


def _buckets(tensors: Sequence[Tensor]) -> Iterator[list[int]]:
    """The last tensors first, as a backward pass gives a model's gradients."""
    limit = max(LEAST_BUCKET, sum(x.type.nbytes for x in tensors if x.type.is_static) // MOST_BUCKETS)
    filling, sizes = defaultdict[DType, list[int]](list), defaultdict[DType, int](int)
    for number, x in reversed(list(enumerate(tensors))):
        if not x.type.is_static:
            yield [number]
            continue
        filling[kind := _carrier(x.dtype)].append(number)
        sizes[kind] += x.type.nbytes
        if sizes[kind] >= limit:
            del sizes[kind]
            yield filling.pop(kind)
    yield from filling.values()


def sum_over_ranks(world: World, tensors: Sequence[Tensor]) -> list[Tensor]:
    """Each bucket sets out as soon as its tensors are computed, and travels while the others are."""
    totals = list(tensors)
    if world.size == 1:
        return totals
    started = []
    for numbers in _buckets(tensors):
        parts = [ops.cast(ops.reshape(tensors[n], [-1]), _carrier(tensors[n].dtype)) for n in numbers]
        if (bucket := ops.concat(parts, 0)).dims != (0,):
            started.append((numbers, StartSum(world)(bucket), bucket))
    for numbers, token, bucket in started:
        total = FinishSum(world)(token, bucket)
        ends = list(itertools.accumulate(tensors[n].type.size for n in numbers[:-1]))
        for number, start, end in zip(numbers, [0, *ends], [*ends, None], strict=True):
            x = tensors[number]
            totals[number] = ops.cast(ops.reshape(total[start:end], ops.shape(x)), x.dtype)
    return totals
