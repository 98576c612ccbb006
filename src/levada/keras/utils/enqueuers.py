"""Keras 2's way to have batches made ahead. Workers are threads, even with `use_multiprocessing`."""

from collections.abc import Iterator
from typing import Any

from levada.data.threads import prefetched
from levada.keras.utils.py_dataset import batches_of


class SequenceEnqueuer:
    def __init__(self, sequence: Any, use_multiprocessing: bool = False) -> None:
        self.sequence, self.use_multiprocessing = sequence, use_multiprocessing
        self._batches: Iterator[Any] | None = None

    def _made(self, workers: int) -> Iterator[Any]:
        raise NotImplementedError

    def start(self, workers: int = 1, max_queue_size: int = 10) -> None:
        self._batches = prefetched(self._made(workers), max_queue_size)

    def is_running(self) -> bool:
        return self._batches is not None

    def stop(self, timeout: float | None = None) -> None:
        """The thread ends once it has made the batch that it is at. This does not wait for that."""
        self._batches = None

    def get(self) -> Iterator[Any]:
        while self._batches is not None:
            try:
                yield next(self._batches)
            except StopIteration:
                return


class OrderedEnqueuer(SequenceEnqueuer):
    """Gives a Sequence's batches, epoch after epoch."""

    def __init__(self, sequence: Any, use_multiprocessing: bool = False, shuffle: bool = False) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.shuffle = shuffle

    def _made(self, workers: int) -> Iterator[Any]:
        while len(self.sequence):
            yield from batches_of(self.sequence, None, self.shuffle, workers)


class GeneratorEnqueuer(SequenceEnqueuer):
    """One thread runs the generator, however many workers there are, since it can make only one batch at a time."""

    def _made(self, workers: int) -> Iterator[Any]:
        return iter(self.sequence)
