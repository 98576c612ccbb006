"""Datasets: samples by their position."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.mx import recordio
from levada.mx._arrays import Array


class Dataset:
    """Samples by their number. A subclass defines `__getitem__` and `__len__`."""

    def __getitem__(self, idx: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__.")

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def _batch(self, positions: Sequence[int]) -> Any:
        """These samples, stacked, if that can be done at once and gives what one by one would; else None."""

    def transform(self, fn: Callable[..., Any], lazy: bool = True) -> Dataset:
        """A sample that is a tuple is passed as several arguments."""
        changed = _Transformed(self, fn)
        return changed if lazy else SimpleDataset(list(changed))

    def transform_first(self, fn: Callable[[Any], Any], lazy: bool = True) -> Dataset:
        changed = _FirstTransformed(self, fn)
        return changed if lazy else SimpleDataset(list(changed))

    def sample(self, sampler: Any) -> Dataset:
        return SimpleDataset(list(sampler)).transform(self.__getitem__)

    def filter(self, fn: Callable[[Any], bool]) -> Dataset:
        return self.sample(position for position, item in enumerate(self) if fn(item))

    def take(self, count: int | None) -> Dataset:
        return self.sample(range(len(self))[:count])

    def shard(self, num_shards: int, index: int) -> Dataset:
        return self.sample(np.array_split(np.arange(len(self)), num_shards)[index].tolist())


class SimpleDataset(Dataset):
    def __init__(self, data: Any) -> None:
        self._data = data

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, idx: Any) -> Any:
        return self._data[idx]


class _Transformed(SimpleDataset):
    def __init__(self, data: Dataset, fn: Callable[..., Any]) -> None:
        super().__init__(data)
        self._fn = fn

    def __getitem__(self, idx: Any) -> Any:
        item = self._data[idx]
        return self._fn(*item) if isinstance(item, tuple) else self._fn(item)


class _FirstTransformed(_Transformed):
    def _changed(self, item: Any) -> Any:
        first, *others = item if isinstance(item, tuple) else (item,)
        return (self._fn(first), *others) if others else self._fn(first)

    def __getitem__(self, idx: Any) -> Any:
        return self._changed(self._data[idx])

    def _batch(self, positions: Sequence[int]) -> Any:
        batch = self._data._batch(positions) if getattr(self._fn, "takes_batches", False) else None
        return None if batch is None else self._changed(batch)


class ArrayDataset(Dataset):
    """A sample has one item of each array, dataset or list."""

    def __init__(self, *args: Any) -> None:
        if len({len(part) for part in args}) != 1:
            raise ShapeError(f"ArrayDataset: the arrays must have one length, but have {list(map(len, args))}.")
        self._data = [
            x.asnumpy() if isinstance(x, Array) and not x.has_scalars and x.ndim == 1 else x for x in args
        ]

    def __len__(self) -> int:
        return len(self._data[0])

    def __getitem__(self, idx: Any) -> Any:
        return tuple(part[idx] for part in self._data) if len(self._data) > 1 else self._data[0][idx]

    def _batch(self, positions: Sequence[int]) -> Any:
        is_plain = type(self).__getitem__ is ArrayDataset.__getitem__
        return (
            self[np.array(positions)]
            if is_plain and all(isinstance(x, Array | np.ndarray) for x in self._data)
            else None
        )


class RecordFileDataset(Dataset):
    """The records of a RecordIO file, whose index has the same name with the suffix .idx."""

    def __init__(self, filename: str) -> None:
        self.filename, self.idx_file = filename, f"{os.path.splitext(filename)[0]}.idx"
        self._record = recordio.MXIndexedRecordIO(self.idx_file, filename, "r")

    def __len__(self) -> int:
        return len(self._record.keys)

    def __getitem__(self, idx: Any) -> Any:
        return self._record.read_idx(self._record.keys[idx])
