"""Image files and lists of them, read as Caffe reads them with OpenCV, and its `transform_param`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.formats import idx, images
from levada.formats.caffe import database, weights
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.strings import as_path
from levada.formats.errors import DataLossError, NotFoundError
from levada.nn import opencv

_ENTRY = re.compile(r"(.*\S)\s+([-+]?\d+)(?:\.0*)?")


class Entry(NamedTuple):
    name: str
    path: str
    label: int
    place: str

    def content(self) -> bytes:
        try:
            return Path(self.path).read_bytes()
        except OSError as error:
            raise NotFoundError(f"{self.place}: cannot open {self.path}: {error.strerror}.") from error


def list_text(path: str) -> str:
    """The text of a file that lists others, whose names may hold any bytes."""
    return Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")


def read_list(path: str, root: str) -> list[Entry]:
    """Each line is a file's name, which may hold spaces, and its label. `root` goes before the name as it is."""
    entries = []
    for number, line in enumerate(map(str.strip, list_text(path).split("\n")), 1):
        if parts := _ENTRY.fullmatch(line):
            entries.append(Entry(parts[1], root + parts[1], int(parts[2]), f"{path}, line {number}"))
        elif line:
            raise DataLossError(f"{path}, line {number} is not a file's name and a whole number: {line!r}.")
    if not entries:
        raise DataLossError(f"{path} lists no images.")
    return entries


def read_idx(image_file: str | Path, label_file: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """Images with one channel, and their labels, from files like MNIST's."""
    pixels, labels = idx.read(image_file), idx.read(label_file)
    if pixels.ndim != 3 or labels.shape != pixels.shape[:1] or labels.dtype.kind not in "iu" or not pixels.size:
        raise DataLossError(
            f"{image_file} and {label_file} have the shapes {pixels.shape} and {labels.shape}, which are not those "
            "of images and their labels."
        )
    return pixels[:, None], labels


def decode(content: bytes, name: str, color: bool | None, size: Sequence[int] = (0, 0)) -> np.ndarray:
    """As (channels, height, width), with blue first. If `color` is None, a grey file stays grey."""
    from PIL import ImageOps

    with images.opened(content, name) as image:
        is_grey = image.mode[0] in "1LI" if color is None else not color
        if is_grey:
            image.draft("L", None)  # A JPEG holds its own grey values.
        if image.format != "PNG":
            ImageOps.exif_transpose(image, in_place=True)
        pixels = np.atleast_3d(images.converted(image, "L" if is_grey else "RGB"))
    if all(size) and pixels.shape[:2] != tuple(size):
        pixels = opencv.resize(Tensor.of(pixels), size[0], size[1]).numpy()
    return pixels.transpose(2, 0, 1)[::-1]


def pixels_of(datum: Any, name: str, color: bool | None = None) -> np.ndarray:
    return decode(datum.data, name, color) if datum.encoded else database.pixels_of(datum, name)


class Transform:
    """Subtracts the mean, crops, mirrors and scales. Crops are random in training, and central otherwise."""

    def __init__(self, param: Any, training: bool, generator: np.random.Generator) -> None:
        if param.mean_file and param.mean_value:
            raise DefinitionError("it has both a mean_file and a mean_value.")
        if param.force_color and param.force_gray:
            raise DefinitionError("it has both force_color and force_gray.")
        self._param, self._training, self._generator = param, training, generator
        self._mean = np.array(param.mean_value or [0], np.float32).reshape(-1, 1, 1)
        if param.mean_file:
            mean = weights.read_blob(as_path(param.mean_file))
            self._mean = mean.reshape((1, 1, 1, *mean.shape)[-3:])

    def __call__(self, samples: Sequence[np.ndarray], names: Sequence[str]) -> np.ndarray:
        param, side = self._param, self._param.crop_size
        for shape, name in dict(zip([x.shape for x in samples], names, strict=True)).items():
            self._check(shape, name)
            if shape[0] != len(samples[0]) or (not side and shape != samples[0].shape):
                raise ShapeError(
                    f"{name} has the shape {shape}, but {names[0]} has {samples[0].shape}.",
                    remedy="Resize the images, or crop them with crop_size.",
                )
        if side:
            batch = np.array([self._cropped(x, side) for x in samples], np.float32)
        else:
            batch = np.subtract(np.array(samples), self._mean, dtype=np.float32)
        if param.mirror:
            is_flipped = self._generator.random(len(batch)) < 0.5
            batch[is_flipped] = batch[is_flipped, ..., ::-1]
        return np.multiply(batch, param.scale, batch)

    def _check(self, shape: tuple[int, ...], name: str) -> None:
        fits = self._mean.shape == shape if self._param.mean_file else len(self._mean) in (1, shape[0])
        if not fits:
            raise ShapeError(f"{name} has the shape {shape}, but the mean has {self._mean.shape}.")
        if self._param.crop_size > min(shape[1:]):
            raise ShapeError(f"{name} has the shape {shape}, which is less than the crop_size.")

    def _cropped(self, x: np.ndarray, side: int) -> np.ndarray:
        room = np.subtract(x.shape[1:], side)
        top, left = self._generator.integers(room + 1) if self._training else room // 2
        window = np.s_[:, top : top + side, left : left + side]
        return x[window] - np.broadcast_to(self._mean, x.shape)[window]
