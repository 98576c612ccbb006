"""Iterators over batches, as a Module takes them."""

from collections import namedtuple
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from levada.core.errors import ShapeError
from levada.mx import nd
from levada.mx._arrays import Array
from levada.mx.base import as_list, choose


class DataDesc(namedtuple("DataDesc", "name shape")):
    dtype: Any
    layout: str

    def __new__(cls, name: str, shape: Any, dtype: Any = np.float32, layout: str = "NCHW") -> Self:
        made = super().__new__(cls, name, shape)
        made.dtype, made.layout = dtype, layout
        return made

    @staticmethod
    def get_batch_axis(layout: str | None) -> int:
        """-1 for a layout that has none."""
        return 0 if layout is None else layout.find("N")


@dataclass
class DataBatch:
    data: Any
    label: Any = None
    pad: int | None = None
    """How many samples at the end only fill the batch up."""
    index: Any = None
    bucket_key: Any = None
    provide_data: Any = None
    provide_label: Any = None


class DataIter:
    def __init__(self, batch_size: int = 0) -> None:
        self.batch_size = batch_size

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return self.next()

    def reset(self) -> None:
        """Start again."""

    def next(self) -> Any:
        """Unless it is overridden, a subclass has `iter_next` and the four getters."""
        source: Any = self
        if not source.iter_next():
            raise StopIteration
        return DataBatch(source.getdata(), source.getlabel(), source.getpad(), source.getindex())

    def getpad(self) -> int | None:
        return None

    getindex = getpad


def _named(source: Any, name: str) -> dict[str, np.ndarray]:
    if not isinstance(source, dict):
        parts = as_list(source)
        source = {name if len(parts) == 1 else f"_{number}_{name}": x for number, x in enumerate(parts)}
    return {key: np.asarray(x, None if isinstance(x, Array) else np.float32) for key, x in sorted(source.items())}


class NDArrayIter(DataIter):
    """A last batch that is short is filled from the start ("pad"), left out, or kept for the next pass."""

    def __init__(
        self,
        data: Any,
        label: Any = None,
        batch_size: int = 1,
        shuffle: bool = False,
        last_batch_handle: str = "pad",
        data_name: str = "data",
        label_name: str = "softmax_label",
    ) -> None:
        super().__init__(batch_size)
        self._data, self._label, self.shuffle = _named(data, data_name), _named(label, label_name), shuffle
        self.last_batch_handle = choose("last_batch_handle", last_batch_handle, ("pad", "discard", "roll_over"))
        lengths = {name: len(x) for name, x in (self._data | self._label).items()}
        if len(set(lengths.values())) != 1:
            raise ShapeError(f"NDArrayIter: the arrays must have one length, but have {lengths}.")
        self.num_data = max(lengths.values())
        self.provide_data, self.provide_label = (
            [DataDesc(name, (batch_size, *x.shape[1:]), x.dtype.type) for name, x in part.items()]
            for part in (self._data, self._label)
        )
        self._order = self._permutation = np.arange(self.num_data)
        self.hard_reset()

    def hard_reset(self) -> None:
        self._waiting = np.arange(0)
        self.reset()

    def reset(self) -> None:
        if self.shuffle:  # A program that seeds NumPy gets MXNet's batches.
            self._permutation = np.random.permutation(self._permutation)
            self._order = self._order[self._permutation]
        rolls = self.last_batch_handle == "roll_over" and len(self._waiting) < self.batch_size
        self._rolled = len(self._waiting) if rolls else 0
        self._waiting = np.concatenate([self._waiting, self._order]) if rolls else self._order

    def next(self) -> DataBatch:
        pad = max(self.batch_size - len(self._waiting), 0)
        if pad == self.batch_size or (pad and self.last_batch_handle != "pad"):
            raise StopIteration
        chosen = np.concatenate([self._waiting[: self.batch_size], np.resize(self._order, pad)])
        self._waiting = self._waiting[self.batch_size :]
        data, label = ([nd.NDArray._of(x[chosen]) for x in part.values()] for part in (self._data, self._label))
        rolled, self._rolled = self._rolled, 0
        return DataBatch(data, label, pad + rolled)


class ResizeIter(DataIter):
    """`size` batches of another iterator to an epoch, starting that one again whenever it ends."""

    def __init__(self, data_iter: Any, size: int, reset_internal: bool = True) -> None:
        super().__init__(data_iter.batch_size)
        self.data_iter, self.size, self.reset_internal, self.cur = data_iter, size, reset_internal, 0
        self.provide_data, self.provide_label = data_iter.provide_data, data_iter.provide_label
        self.default_bucket_key = getattr(data_iter, "default_bucket_key", None)

    def reset(self) -> None:
        self.cur = 0
        if self.reset_internal:
            self.data_iter.reset()

    def next(self) -> Any:
        if self.cur == self.size:
            raise StopIteration
        self.cur += 1
        try:
            return self.data_iter.next()
        except StopIteration:
            self.data_iter.reset()
            return self.data_iter.next()


class PrefetchingIter(DataIter):
    """The batches of several iterators as one. A thread reads them ahead."""

    def __init__(self, iters: Any, rename_data: Any = None, rename_label: Any = None) -> None:
        self.iters = as_list(iters)
        self.provide_data, self.provide_label = (
            [
                DataDesc((names or {}).get(one[0], one[0]), one[1], getattr(one, "dtype", np.float32))
                for source, names in zip(self.iters, renames or [None] * len(self.iters), strict=True)
                for one in getattr(source, part) or ()
            ]
            for part, renames in (("provide_data", rename_data), ("provide_label", rename_label))
        )
        super().__init__(self.provide_data[0].shape[0])
        self._reader = ThreadPoolExecutor(1)
        self._ahead = self._reader.submit(self._read)

    def _read(self) -> list[Any]:
        return [next(source, None) for source in self.iters]

    def reset(self) -> None:
        self._ahead.result()
        for source in self.iters:
            source.reset()
        self._ahead = self._reader.submit(self._read)

    def next(self) -> DataBatch:
        parts = self._ahead.result()
        if all(part is None for part in parts):
            raise StopIteration
        if any(part is None or part.pad != parts[0].pad for part in parts):
            raise ShapeError("PrefetchingIter: the iterators have different numbers of samples.")
        data, label = (
            [x.copy() for part in parts for x in getattr(part, kind) or ()] for kind in ("data", "label")
        )
        self._ahead = self._reader.submit(self._read)
        return DataBatch(data, label, parts[0].pad, parts[0].index, None, self.provide_data, self.provide_label)
