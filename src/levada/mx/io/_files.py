"""Iterators over files of numbers."""

import math
from typing import Any

import numpy as np

from levada.formats import idx
from levada.formats.errors import DataLossError
from levada.mx import _tables, nd
from levada.mx._operators import sizes
from levada.mx.base import ArgumentError
from levada.mx.io.io import DataBatch, DataDesc, DataIter


class MXDataIter(DataIter):
    """A last batch that is short is filled from the start. With `round_batch`, the next pass goes on from there."""

    def __init__(self, count: int, batch_size: int, round_batch: bool, data_name: str, label_name: str) -> None:
        if not count or batch_size < 1:
            raise ArgumentError(f"{type(self).__name__}: cannot make batches of {batch_size} from {count} samples.")
        super().__init__(batch_size)
        self._order, self._round_batch, self._position = np.arange(count), round_batch, 0
        self.provide_data, self.provide_label = (
            [DataDesc(name, (batch_size, *x.shape[1:]), x.dtype.type)]
            for name, x in zip((data_name, label_name), self._load(self._order[:1]), strict=True)
        )

    def _load(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def reset(self) -> None:
        self._position = max(self._position - len(self._order), 0) % len(self._order) if self._round_batch else 0

    def iter_next(self) -> bool:
        if self._position >= len(self._order):
            return False
        start, self._position = self._position, self._position + self.batch_size
        self._positions = self._order.take(range(start, self._position), mode="wrap")
        self._data, self._label = map(nd.NDArray._of, self._load(self._positions))
        return True

    def next(self) -> DataBatch:
        if not self.iter_next():
            raise StopIteration
        return DataBatch([self._data], [self._label], self.getpad(), self.getindex())

    def getdata(self) -> Any:
        return self._data

    def getlabel(self) -> Any:
        return self._label

    def getpad(self) -> int:
        return max(self._position - len(self._order), 0)

    def getindex(self) -> Any:
        return self._positions


def _read_csv(path: str, shape: Any, dtype: Any) -> np.ndarray:
    width = math.prod(shape := sizes(shape))

    def parse(cells: list[str]) -> np.ndarray:
        if len(cells) != width:
            raise ValueError(f"it has {len(cells)}")
        return np.array([cell or "0" for cell in cells], dtype)

    return np.array(list(_tables.rows(path, ",", parse, f"{width} numbers with commas between them"))).reshape(
        -1, *shape
    )


class CSVIter(MXDataIter):
    """Each row is a sample. An empty cell is 0, as are the labels if there is no file of them."""

    def __init__(
        self,
        *,
        data_csv: str,
        data_shape: Any,
        batch_size: int,
        label_csv: str | None = None,
        label_shape: Any = (1,),
        round_batch: bool = True,
        prefetch_buffer: int = 4,
        ctx: str = "gpu",
        dtype: Any = None,
        data_name: str = "data",
        label_name: str = "softmax_label",
    ) -> None:
        self._samples = _read_csv(data_csv, data_shape, dtype := dtype or "float32")
        count, is_labelled = len(self._samples), label_csv not in (None, "NULL")
        labels = _read_csv(str(label_csv), label_shape, dtype) if is_labelled else np.zeros((count, 1), dtype)
        if len(labels) < count:
            raise DataLossError(f"{data_csv} has {count} rows, but {label_csv} has only {len(labels)}.")
        self._labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        super().__init__(count, batch_size, round_batch, data_name, label_name)

    def _load(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._samples[positions], self._labels[positions]


class MNISTIter(MXDataIter):
    """Pixels are divided by 256. The samples are shuffled once, and a last batch that is short is left out."""

    def __init__(
        self,
        *,
        image: str = "./train-images-idx3-ubyte",
        label: str = "./train-labels-idx1-ubyte",
        batch_size: int = 128,
        shuffle: bool = True,
        flat: bool = False,
        seed: int = 0,
        silent: bool = False,
        num_parts: int = 1,
        part_index: int = 0,
        input_shape: Any = None,
        data_shape: Any = None,
        prefetch_buffer: int = 4,
        data_name: str = "data",
        label_name: str = "softmax_label",
    ) -> None:
        """The file decides the shape. Old programs state it too, which MXNet ignores."""
        pixels, self._labels = idx.read(image), idx.read(label).astype(np.float32)
        self._pixels = pixels.reshape(len(pixels), -1) if flat else pixels[:, None]
        super().__init__(len(pixels), batch_size, False, data_name, label_name)
        own = self._order[len(pixels) * part_index // num_parts : len(pixels) * (part_index + 1) // num_parts]
        own = np.random.default_rng(seed).permutation(own) if shuffle else own
        self._order = own[: len(own) - len(own) % batch_size]

    def _load(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._pixels[positions] / np.float32(256), self._labels[positions]
