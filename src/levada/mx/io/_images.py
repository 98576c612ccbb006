"""`ImageRecordIter`: batches of the images in a RecordIO file, cropped, augmented and normalized."""

import math
import os
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.data import threads
from levada.formats import images, recordio as framing
from levada.mx import _tables, nd, recordio
from levada.mx.base import refuse
from levada.mx.image.image import _get_interp_method
from levada.mx.io._files import MXDataIter
from levada.mx.nd.image import LUMA, PRINCIPAL_COLORS, PRINCIPAL_SIZES
from levada.nn import opencv

_LACKING = {
    **dict.fromkeys(("max_rotate_angle", "max_shear_ratio", "random_h", "random_s", "random_l", "min_img_size"), 0),
    **dict.fromkeys(("rotate", "max_crop_size", "min_crop_size"), -1),
    "max_img_size": 1e10,
    "rotate_list": "",
    "aug_seq": "aug_default",
}
"""The arguments that are refused, unless they have these values."""
_TUNING = ("verbose", "prefetch_buffer", "shuffle_chunk_size", "shuffle_chunk_seed", "ctx", "device_id")
"""These change no sample."""


@dataclass
class _Augmentation:
    resize: int = -1
    inter_method: int = 1
    min_random_scale: float = 1
    max_random_scale: float = 1
    min_aspect_ratio: float | None = None
    max_aspect_ratio: float = 0
    pad: int = 0
    fill_value: int = 255
    rand_crop: bool = False
    random_resized_crop: bool = False
    min_random_area: float = 1
    max_random_area: float = 1
    brightness: float = 0
    contrast: float = 0
    saturation: float = 0
    pca_noise: float = 0
    mirror: bool = False
    rand_mirror: bool = False

    def _resized(self, x: np.ndarray, height: float, width: float, rng: Any) -> np.ndarray:
        method, size = self.inter_method, (max(int(height), 1), max(int(width), 1))
        name = opencv.METHODS[
            rng.integers(5) if method == 10 else _get_interp_method(method, (*x.shape[:2], *size))
        ]
        return x if size == x.shape[:2] else opencv.resize(Tensor.of(x), *size, name).numpy()

    def _aspect(self, rng: Any) -> float:
        if self.min_aspect_ratio is None:
            return float(rng.uniform(1 - self.max_aspect_ratio, 1 + self.max_aspect_ratio))
        return float(rng.uniform(self.min_aspect_ratio, self.max_aspect_ratio))

    def _cropped(self, x: np.ndarray, size: tuple[int, int], rng: Any) -> np.ndarray:
        def cut(x: np.ndarray, height: int, width: int, is_random: bool) -> np.ndarray:
            top, left = (
                rng.integers(n + 1) if is_random else n // 2 for n in (len(x) - height, x.shape[1] - width)
            )
            return x[top : top + height, left : left + width]

        has_range = (self.min_random_area, self.max_random_area) != (1, 1) or self._aspect(rng) != 1
        for _ in range(10 if self.random_resized_crop and has_range else 0):
            area, aspect = (
                rng.uniform(self.min_random_area, self.max_random_area) * x[..., 0].size,
                self._aspect(rng),
            )
            height, width = rng.permutation([round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))])
            if 0 < height <= len(x) and 0 < width <= x.shape[1]:
                return self._resized(cut(x, height, width, True), *size, rng)
        if len(x) < size[0]:
            x = self._resized(x, size[0], size[0] / len(x) * x.shape[1], rng)
        if x.shape[1] < size[1]:
            x = self._resized(x, size[1] / x.shape[1] * len(x), size[1], rng)
        return cut(x, *size, self.rand_crop)

    def _recolored(self, x: np.ndarray, rng: Any) -> np.ndarray:
        amounts = self.brightness, self.contrast, self.saturation
        for kind in filter(amounts.__getitem__, rng.permutation(3)):
            factor, grey = (
                1 + rng.uniform(-1, 1) * amounts[kind],
                x @ np.array(LUMA)[:, None] if x.shape[2] == 3 else x,
            )
            x = np.rint(x * factor + (1 - factor) * (0, grey.mean(), grey)[kind]).clip(0, 255)
        if self.pca_noise:
            x = np.floor(x + PRINCIPAL_COLORS @ (PRINCIPAL_SIZES * rng.normal(0, self.pca_noise, 3))).clip(0, 255)
        return x

    def __call__(self, x: np.ndarray, size: tuple[int, int], rng: Any) -> np.ndarray:
        if self.resize > 0:
            height, width = (self.resize * side // min(x.shape[:2]) for side in x.shape[:2])
            x = self._resized(x, height, width, rng)
        aspect = 1 if self.random_resized_crop else self._aspect(rng)
        taller = 2 * rng.uniform(self.min_random_scale, self.max_random_scale) / (1 + aspect)
        x = self._resized(x, len(x) * taller, x.shape[1] * taller * aspect, rng)
        x = np.pad(x, [(self.pad,) * 2] * 2 + [(0, 0)], constant_values=self.fill_value) if self.pad else x
        return self._recolored(self._cropped(x, size, rng), rng)


class ImageRecordIter(MXDataIter):
    """Its other keywords are the fields of `_Augmentation`. A pixel becomes `(pixel - mean) * scale / std`."""

    _dtype = "float32"

    def __init__(
        self,
        *,
        path_imgrec: str,
        data_shape: Any,
        batch_size: int,
        path_imgidx: str = "",
        path_imglist: str = "",
        label_width: int = 1,
        shuffle: bool = False,
        seed: int = 0,
        seed_aug: int | None = None,
        num_parts: int = 1,
        part_index: int = 0,
        round_batch: bool = True,
        preprocess_threads: int = 4,
        mean_img: str = "",
        scale: float = 1,
        max_random_contrast: float = 0,
        max_random_illumination: float = 0,
        dtype: Any = None,
        data_name: str = "data",
        label_name: str = "softmax_label",
        **kwargs: Any,
    ) -> None:
        self._shape, self._label_width, self._dtype = tuple(data_shape), label_width, dtype or self._dtype
        self._mean, self._std = (
            np.array([kwargs.pop(f"{kind}_{color}", plain) for color in "rgba"], "f4")[: data_shape[0], None, None]
            for kind, plain in (("mean", 0), ("std", 1))
        )
        self._scale, self._contrast, self._illumination = scale, max_random_contrast, max_random_illumination
        self._augment = _Augmentation(
            **{f.name: kwargs.pop(f.name) for f in fields(_Augmentation) if f.name in kwargs}
        )
        asked = {name: value != _LACKING.get(name) for name, value in kwargs.items() if name not in _TUNING}
        refuse(type(self).__name__, **asked)
        if path_imgidx:
            self._records: Any = recordio.MXIndexedRecordIO(path_imgidx, path_imgrec, "r")
            starts = sorted(self._records.idx.values())
        else:
            self._records = recordio.MXRecordIO(path_imgrec, "r")
            starts = framing.offsets(self._records._file)
        self._starts = starts[len(starts) * part_index // num_parts : len(starts) * (part_index + 1) // num_parts]
        self._listed = _tables.image_list(path_imglist) if path_imglist else None
        self._shuffler = np.random.default_rng(seed) if shuffle else None
        self._rng = np.random.default_rng([seed, 1] if seed_aug is None else seed_aug)
        self._workers = min(preprocess_threads, threads.core_count())
        refuse(type(self).__name__, mean_img=mean_img and not os.path.exists(mean_img))
        if mean_img:
            self._mean = nd.load(mean_img)["mean_img"].asnumpy()
        super().__init__(len(self._starts), batch_size, round_batch, data_name, label_name)
        self.reset()

    def reset(self) -> None:
        super().reset()
        if self._shuffler is not None:
            self._shuffler.shuffle(self._order[self._position :])  # Those before it filled the last batch.

    def _sample(self, task: Any) -> tuple[np.ndarray, np.ndarray]:
        position, rng = task
        header, content = recordio.unpack(self._records._read_at(self._starts[position]))
        place = f"record {header.id} of {self._records.uri}"
        label = np.ravel(header.label if self._listed is None else self._listed[header.id][0])
        if len(label) != self._label_width:
            raise ShapeError(f"`label_width` is {self._label_width}, but {place} has {len(label)} labels.")
        pixels = self._augment(images.decode(content, self._shape[0], place), self._shape[1:], rng).transpose(
            2, 0, 1
        )
        contrast, light = 1 + rng.uniform(-1, 1) * self._contrast, rng.uniform(-1, 1) * self._illumination
        pixels = ((pixels - self._mean) * contrast + light) * (self._scale / self._std)
        is_mirrored = self._augment.mirror or (self._augment.rand_mirror and rng.random() < 0.5)
        return pixels[..., ::-1] if is_mirrored else pixels, label[0] if len(label) == 1 else label

    def _load(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tasks = zip(positions, self._rng.spawn(len(positions)), strict=True)
        data, labels = zip(*threads.mapped(self._sample, tasks, max(self._workers, 1)), strict=True)
        return np.array(data, self._dtype), np.array(labels, np.float32)


class ImageRecordUInt8Iter(ImageRecordIter):
    _dtype = "uint8"
