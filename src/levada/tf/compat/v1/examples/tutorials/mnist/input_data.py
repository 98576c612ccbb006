"""MNIST, or any data in its four files, as batches of NumPy arrays."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from levada.core import dtypes
from levada.formats import idx
from levada.formats.errors import DataLossError
from levada.keras.utils.downloads import get_file
from levada.tf._conventions import refuse
from levada.tf.compat.v1._defaults import get_default_graph

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"
_HASHES = {
    "train-images-idx3-ubyte.gz": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1-ubyte.gz": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3-ubyte.gz": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1-ubyte.gz": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}


class DataSet:
    """`images` is (count, rows, columns, 1), of bytes. As float32 they are scaled to [0, 1]."""

    def __init__(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = dtypes.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        refuse("examples.tutorials.mnist.input_data.DataSet", fake_data=fake_data)
        if (dtype := dtypes.as_dtype(dtype)) not in (dtypes.uint8, dtypes.float32):
            raise TypeError(f"Invalid image dtype {dtype!r}, expected uint8 or float32.")
        if len(images) != len(labels):
            raise ValueError(f"There are {len(images)} images, but {len(labels)} labels.")
        if reshape:
            images = images.reshape(len(images), np.prod(images.shape[1:]))
        self._images = np.multiply(images, 1 / 255, dtype=np.float32) if dtype is dtypes.float32 else images
        self._labels, self._num_examples = labels, len(labels)
        self._epochs_completed = self._index_in_epoch = 0
        self._random = np.random.default_rng(get_default_graph().seed if seed is None else seed)

    images = property(lambda self: self._images)
    labels = property(lambda self: self._labels)
    num_examples = property(lambda self: self._num_examples)
    epochs_completed = property(lambda self: self._epochs_completed)

    def _shuffle(self) -> None:
        order = self._random.permutation(self._num_examples)
        self._images, self._labels = self._images[order], self._labels[order]

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """A batch that passes the end of an epoch is filled from the next."""
        refuse("examples.tutorials.mnist.input_data.DataSet.next_batch", fake_data=fake_data)
        start = self._index_in_epoch
        if shuffle and start == self._epochs_completed == 0:
            self._shuffle()
        self._index_in_epoch += batch_size
        batch = self._images[start : self._index_in_epoch], self._labels[start : self._index_in_epoch]
        if self._index_in_epoch <= self._num_examples:
            return batch
        self._epochs_completed += 1
        if shuffle:
            self._shuffle()
        self._index_in_epoch = lack = min(batch_size - len(batch[1]), self._num_examples)
        return np.concatenate([batch[0], self._images[:lack]]), np.concatenate([batch[1], self._labels[:lack]])


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def dense_to_one_hot(labels_dense: np.ndarray, num_classes: int) -> np.ndarray:
    return np.eye(num_classes)[labels_dense.ravel()]


def _fetched(name: str, folder: Path, source_url: str) -> Path:
    """A file that is there is never replaced, whatever it holds. Only MNIST's own have known hashes."""
    unpacked = name.removesuffix(".gz")
    for path in folder / name, folder / unpacked, folder / unpacked.replace("-idx", ".idx"):
        if path.is_file():
            return path
    known = _HASHES[name] if source_url == DEFAULT_SOURCE_URL else None
    return Path(get_file(name, source_url + name, file_hash=known, cache_dir=folder.absolute(), cache_subdir=""))


def _read(path: Path) -> np.ndarray:
    print("Extracting", path)
    array, (what, rank) = idx.read(path), ("images", 3) if "images" in path.name else ("labels", 1)
    if array.ndim != rank or array.dtype != np.uint8:
        raise DataLossError(f"{path} should hold {what}, but has {array.dtype} of shape {array.shape}.")
    return array


def read_data_sets(
    train_dir: Any,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = dtypes.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str | None = DEFAULT_SOURCE_URL,
) -> Datasets:
    """The first `validation_size` of the training images are kept apart."""
    refuse("examples.tutorials.mnist.input_data.read_data_sets", fake_data=fake_data)
    paths = [_fetched(name, Path(train_dir), source_url or DEFAULT_SOURCE_URL) for name in _HASHES]
    images, labels, test_images, test_labels = map(_read, paths)
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"Validation size should be between 0 and {len(images)}. Received: {validation_size}.")

    def split(images: np.ndarray, labels: np.ndarray) -> DataSet:
        labels = dense_to_one_hot(labels, 10) if one_hot else labels
        return DataSet(images[..., None], labels, dtype=dtype, reshape=reshape, seed=seed)

    cut = validation_size
    return Datasets(
        split(images[cut:], labels[cut:]), split(images[:cut], labels[:cut]), split(test_images, test_labels)
    )
