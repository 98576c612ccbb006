"""Batches that a user's class makes by their number."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from levada import ops


class PyDataset:
    """A subclass defines `__getitem__` and `__len__`. Workers are threads, even with `use_multiprocessing`."""

    workers, use_multiprocessing, max_queue_size = 1, False, 10

    def __init__(self, workers: int = 1, use_multiprocessing: bool = False, max_queue_size: int = 10) -> None:
        self.workers, self.use_multiprocessing, self.max_queue_size = workers, use_multiprocessing, max_queue_size

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no `__getitem__` method.")

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, itertools.count() if self.num_batches is None else range(self.num_batches))

    @property
    def num_batches(self) -> int | None:
        """None if the batches never end."""
        return int(self.__len__()) if hasattr(self, "__len__") else None

    def on_epoch_begin(self) -> None:
        pass

    def on_epoch_end(self) -> None:
        pass


Sequence = PyDataset


def batches_of(
    source: PyDataset, steps: int | None, shuffle: bool, workers: int | None, start: int = 0
) -> Iterator[Any]:
    """An epoch of `steps` batches from `start` on, going round again if need be; with None, all that there are."""
    source.on_epoch_begin()
    numbers: Iterable[int] = itertools.count()
    if (count := source.num_batches) is not None:
        order = (
            np.random.default_rng(int(ops.random.next_key())).permutation(count) if shuffle else np.arange(count)
        )
        numbers = itertools.islice(itertools.cycle(order.tolist()), start, start + (steps or count))
    workers = source.workers if workers is None else workers
    yield from map(source.__getitem__, numbers) if workers < 2 else _ahead(source, numbers, workers)
    source.on_epoch_end()


def _ahead(source: PyDataset, numbers: Iterable[int], workers: int) -> Iterator[Any]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pool, waiting = ThreadPoolExecutor(workers), deque[Future[Any]]()
    try:
        for number in numbers:
            waiting.append(pool.submit(source.__getitem__, number))
            if len(waiting) > source.max_queue_size:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
