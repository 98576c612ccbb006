"""Batches of a dataset."""

import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.data import threads
from levada.mx._arrays import Array
from levada.mx._files import array_kind
from levada.mx.base import ArgumentError, in_modes
from levada.mx.gluon.data.dataset import Dataset
from levada.mx.gluon.data.sampler import BatchSampler, RandomSampler, SequentialSampler


def default_batchify_fn(data: Sequence[Any]) -> Any:
    if isinstance(data[0], tuple):
        return [default_batchify_fn(column) for column in zip(*data, strict=True)]
    parts = [x._values("A batch") if isinstance(x, Array) else np.asarray(x) for x in data]
    if len(shapes := {part.shape for part in parts}) > 1:
        raise ShapeError(
            f"Cannot make one batch of samples with the shapes {sorted(shapes)}.",
            remedy="Resize or pad them in a transform, or pass a `batchify_fn`.",
        )
    return (type(data[0]) if isinstance(data[0], Array) else array_kind())._of(np.stack(parts))


default_mp_batchify_fn = default_batchify_fn


def _as_arrays(batch: Any) -> Any:
    if isinstance(batch, tuple):
        return list(map(_as_arrays, batch))
    return batch if isinstance(batch, Array) else array_kind()._of(batch)


class DataLoader:
    """Workers are threads, so the settings for MXNet's processes and for pinned memory change nothing."""

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = None,
        shuffle: bool = False,
        sampler: Any = None,
        last_batch: str | None = None,
        batch_sampler: Any = None,
        batchify_fn: Any = None,
        num_workers: int = 0,
        pin_memory: bool = False,
        pin_device_id: int = 0,
        prefetch: int | None = None,
        thread_pool: bool = False,
        timeout: float = 120,
    ) -> None:
        if batch_sampler is None:
            if batch_size is None or (shuffle and sampler is not None):
                raise ArgumentError("A DataLoader needs a `batch_size`, and cannot `shuffle` a `sampler`.")
            if sampler is None:
                sampler = (RandomSampler if shuffle else SequentialSampler)(len(dataset))
            batch_sampler = BatchSampler(sampler, batch_size, last_batch or "keep")
        elif batch_size is not None or shuffle or sampler is not None or last_batch is not None:
            raise ArgumentError("`batch_sampler` replaces `batch_size`, `shuffle`, `sampler` and `last_batch`.")
        self._dataset, self._batch_sampler, self._batchify_fn = dataset, batch_sampler, batchify_fn
        self._num_workers = min(num_workers, threads.core_count())

    def __len__(self) -> int:
        return len(self._batch_sampler)

    def _load(self, positions: Sequence[int]) -> Any:
        with in_modes(False, False):
            is_plain = self._batchify_fn is None and isinstance(self._dataset, Dataset)
            if is_plain and (batch := self._dataset._batch(positions)) is not None:
                return _as_arrays(batch)
            return (self._batchify_fn or default_batchify_fn)([self._dataset[position] for position in positions])

    def __iter__(self) -> Iterator[Any]:
        batches = iter(self._batch_sampler)
        return (
            threads.mapped(self._load, batches, self._num_workers)
            if self._num_workers > 0
            else map(self._load, batches)
        )


class _MultiWorkerIter:
    """Batches that a pool of `multiprocessing` makes, in order. Libraries with loaders of their own subclass it."""

    def __init__(
        self,
        worker_pool: Any,
        batchify_fn: Any,
        batch_sampler: Any,
        pin_memory: bool = False,
        pin_device_id: int = 0,
        worker_fn: Any = None,
        prefetch: int = 0,
        dataset: Any = None,
        data_loader: Any = None,
        timeout: float = 120,
    ) -> None:
        self._worker_pool, self._worker_fn, self._batchify_fn = worker_pool, worker_fn, batchify_fn
        self._batch_sampler, self._iter, self._dataset, self._timeout = (
            batch_sampler,
            iter(batch_sampler),
            dataset,
            timeout,
        )
        self._data_buffer: dict[int, Any] = {}
        self._sent_idx = self._rcvd_idx = 0
        for _ in range(prefetch):
            self._push_next()

    def __len__(self) -> int:
        return len(self._batch_sampler)

    def _push_next(self) -> None:
        if (positions := next(self._iter, None)) is not None:
            arguments = positions, self._batchify_fn, self._dataset
            self._data_buffer[self._sent_idx] = self._worker_pool.apply_async(self._worker_fn, arguments)
            self._sent_idx += 1

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        self._push_next()
        if self._rcvd_idx == self._sent_idx:
            raise StopIteration
        batch, self._rcvd_idx = self._data_buffer.pop(self._rcvd_idx).get(self._timeout), self._rcvd_idx + 1
        return pickle.loads(batch) if self._dataset is None else batch  # The program's own workers pickled it.
