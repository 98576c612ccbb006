"""Datasets of (image, label). An image is (height, width, channels) of uint8."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from levada.data import downloads
from levada.formats import idx
from levada.formats.errors import DataLossError
from levada.mx import image, recordio
from levada.mx._files import array_kind
from levada.mx.gluon import utils
from levada.mx.gluon.data.dataset import Dataset, RecordFileDataset

T = TypeVar("T")

_SHA1 = {
    "mnist/train-images-idx3-ubyte.gz": "6c95f4b05d2bf285e1bfb0e7960c31bd3b3f8a7d",
    "mnist/train-labels-idx1-ubyte.gz": "2a80914081dc54586dbdf242f9805a6b8d2a15fc",
    "mnist/t10k-images-idx3-ubyte.gz": "c3a25af1f52dad7f726cce8cacb138654b760d48",
    "mnist/t10k-labels-idx1-ubyte.gz": "763e7fa3757d93b0cdec073cef058b2004252c17",
    "fashion-mnist/train-images-idx3-ubyte.gz": "0cf37b0d40ed5169c6b3aba31069a9770ac9043d",
    "fashion-mnist/train-labels-idx1-ubyte.gz": "236021d52f1e40852b06a4c3008d8de8aef1e40b",
    "fashion-mnist/t10k-images-idx3-ubyte.gz": "626ed6a7c06dd17c0eec72fa3be1740f146a2863",
    "fashion-mnist/t10k-labels-idx1-ubyte.gz": "17f9ab60e7257a1620f4ad76bbbaf857c3920701",
    "cifar10/cifar-10-binary.tar.gz": "fab780a1e191a7eda0f345501ccd62d20f7ed891",
    "cifar100/cifar-100-binary.tar.gz": "a0bb982c76b83111308126cc779a992fa506b90b",
}


def _fetch_and_read(root: Any, dataset: str, name: str, read: Callable[[Path], T]) -> T:
    """A file that is there is used if it can be read. Otherwise it is downloaded, and must have its hash."""
    path = Path(root, name).expanduser()
    if path.exists():
        try:
            return read(path)
        except DataLossError as error:
            warnings.warn(f"{error.message} It is downloaded again.", stacklevel=2)
    utils.download(utils.published(f"dataset/{dataset}/{name}"), path, sha1_hash=_SHA1[f"{dataset}/{name}"])
    return read(path)


def read_idx_split(root: Any, dataset: str, train: bool) -> tuple[np.ndarray, np.ndarray]:
    start = "train" if train else "t10k"
    images, labels = (
        _fetch_and_read(root, dataset, f"{start}-{kind}-ubyte.gz", idx.read)
        for kind in ("images-idx3", "labels-idx1")
    )
    if len(images) != len(labels):
        raise DataLossError(
            f"{root} has {len(images)} images, but {len(labels)} labels.", remedy="Fetch both again."
        )
    return images, labels


class _InMemory(Dataset):
    _name: str

    def __init__(self, root: Any = None, train: bool = True, transform: Any = None) -> None:
        images, labels = self._read(Path(root or utils.home("datasets", self._name)).expanduser(), train)
        self._data, self._label, self._transform = array_kind()._of(images), labels.astype(np.int32), transform

    def _read(self, root: Path, train: bool) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._label)

    def __getitem__(self, idx: Any) -> Any:
        sample = self._data[idx], self._label[idx]
        return sample if self._transform is None else self._transform(*sample)

    def _batch(self, positions: Sequence[int]) -> Any:
        is_plain = self._transform is None and type(self).__getitem__ is _InMemory.__getitem__
        return self[np.array(positions)] if is_plain else None


class MNIST(_InMemory):
    """Handwritten digits of 28x28x1 bytes, with their labels."""

    _name = "mnist"

    def _read(self, root: Path, train: bool) -> tuple[np.ndarray, np.ndarray]:
        images, labels = read_idx_split(root, self._name, train)
        return images[..., None], labels


class FashionMNIST(MNIST):
    """Clothes of 28x28x1 bytes, with their labels."""

    _name = "fashion-mnist"


class CIFAR10(_InMemory):
    _name, _archive = "cifar10", "cifar-10-binary.tar.gz"
    _files = ["test_batch.bin"], [f"data_batch_{number}.bin" for number in range(1, 6)]
    _label_bytes, _label_place = 1, 0

    def _read(self, root: Path, train: bool) -> tuple[np.ndarray, np.ndarray]:
        paths, width = [root / name for name in self._files[bool(train)]], self._label_bytes + 3 * 32 * 32
        if not all(map(Path.exists, paths)):
            _fetch_and_read(root, self._name, self._archive, lambda path: downloads.extract_archive(path, root))
        for path in paths:
            if path.stat().st_size % width:
                raise DataLossError(
                    f"{path} is cut short: it ends inside an image.", remedy="Delete it, and try again."
                )
        rows = np.concatenate([np.fromfile(path, np.uint8) for path in paths]).reshape(-1, width)
        images = rows[:, self._label_bytes :].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return np.ascontiguousarray(images), rows[:, self._label_place]


class CIFAR100(CIFAR10):
    _name, _archive = "cifar100", "cifar-100-binary.tar.gz"
    _files, _label_bytes = (["test.bin"], ["train.bin"]), 2

    def __init__(
        self, root: Any = None, fine_label: bool = False, train: bool = True, transform: Any = None
    ) -> None:
        self._label_place = int(fine_label)
        super().__init__(root, train, transform)


class ImageFolderDataset(Dataset):
    """Each folder under `root` is a class, numbered in the order of the names."""

    def __init__(self, root: Any, flag: int = 1, transform: Any = None) -> None:
        self._flag, self._transform = flag, transform
        folders = [path for path in sorted(Path(root).expanduser().iterdir()) if path.is_dir()]
        self.synsets = [folder.name for folder in folders]
        files = [(path, label) for label, folder in enumerate(folders) for path in sorted(folder.iterdir())]
        self.items = [
            (str(path), label) for path, label in files if path.suffix.lower() in (".jpg", ".jpeg", ".png")
        ]
        if skipped := len(files) - len(self.items):
            warnings.warn(
                f"{skipped} files under {root} are not .jpg, .jpeg or .png, and are left out.", stacklevel=2
            )

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, idx: Any) -> Any:
        sample = image.imread(self.items[idx][0], self._flag), self.items[idx][1]
        return sample if self._transform is None else self._transform(*sample)


class ImageRecordDataset(RecordFileDataset):
    def __init__(self, filename: str, flag: int = 1, transform: Any = None) -> None:
        super().__init__(filename)
        self._flag, self._transform = flag, transform

    def __getitem__(self, idx: Any) -> Any:
        header, content = recordio.unpack(super().__getitem__(idx))
        sample = image.imdecode(content, self._flag), header.label
        return sample if self._transform is None else self._transform(*sample)
