"""Batches of images with their objects. A label has a row for each object: its class, and its box from 0 to 1."""

import math
import random
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.mx import nd
from levada.mx.base import as_list
from levada.mx.image import _augmenters, image
from levada.mx.image._iterator import ImageIter
from levada.mx.io import DataDesc
from levada.nn import boxes


class DetAugmenter:
    """Calling it with an image and its label gives new ones."""

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    dumps = _augmenters.Augmenter.dumps


class DetBorrowAug(DetAugmenter):
    """An augmenter that moves no object."""

    def __init__(self, augmenter: Any) -> None:
        super().__init__(augmenter=augmenter.dumps())
        self.augmenter = augmenter

    def __call__(self, src: Any, label: Any) -> tuple[Any, Any]:
        return self.augmenter(src), label


class DetRandomSelectAug(DetAugmenter):
    def __init__(self, aug_list: Any, skip_prob: float = 0) -> None:
        super().__init__(aug_list=[one.dumps() for one in as_list(aug_list)], skip_prob=skip_prob)
        self.aug_list, self.skip_prob = as_list(aug_list), skip_prob

    def __call__(self, src: Any, label: Any) -> Any:
        is_skipped = random.random() < self.skip_prob or not self.aug_list
        return (src, label) if is_skipped else random.choice(self.aug_list)(src, label)


class DetHorizontalFlipAug(DetAugmenter):
    def __init__(self, p: float) -> None:
        super().__init__(p=p)
        self.p = p

    def __call__(self, src: Any, label: Any) -> tuple[Any, Any]:
        if random.random() < self.p:
            src, label = nd.flip(src, axis=1), label.copy()
            label[:, [1, 3]] = 1 - label[:, [3, 1]]
        return src, label


def _random_size(src: Any, aspect_ratios: Any, areas: Any, grows: bool) -> tuple[int, int] | None:
    """A width and a height within those ranges, which hold the image if it `grows`, and else fit in it."""
    (height, width), ratio = src.shape[:2], random.uniform(*np.broadcast_to(aspect_ratios, 2))
    low, high = np.sqrt(np.broadcast_to(areas, 2) * height * width / ratio)
    low, high = (
        (max(low, height, width / ratio), high) if grows else (max(low, 1), min(high, height, width / ratio))
    )
    if math.ceil(low) > high:
        return None
    rows = random.randint(math.ceil(low), math.floor(high))
    return max(round(rows * ratio), 1), rows


def _reframed(label: np.ndarray, frame: np.ndarray) -> np.ndarray:
    moved = label.copy()
    moved[:, 1:5] = (label[:, 1:5] - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2)
    return moved


class DetRandomCropAug(DetAugmenter):
    """A crop covers more than `min_object_covered` of each object that it touches. If none does, there is none."""

    def __init__(
        self,
        min_object_covered: float = 0.1,
        aspect_ratio_range: Any = (0.75, 1.33),
        area_range: Any = (0.05, 1.0),
        min_eject_coverage: float = 0.3,
        max_attempts: int = 50,
    ) -> None:
        ranges = {"aspect_ratio_range": aspect_ratio_range, "area_range": area_range, "max_attempts": max_attempts}
        super().__init__(min_object_covered=min_object_covered, min_eject_coverage=min_eject_coverage, **ranges)

    def __call__(self, src: Any, label: Any) -> tuple[Any, Any]:
        given, whole = self._kwargs, src.shape[1::-1]
        for _ in range(given["max_attempts"]):
            if size := _random_size(src, given["aspect_ratio_range"], given["area_range"], grows=False):
                corner = [random.randint(0, old - new) for old, new in zip(whole, size, strict=True)]
                frame = np.array([*corner, *np.add(corner, size)]) / np.tile(whole, 2)
                covered = boxes.overlaps(frame, label[:, 1:5]) / boxes.areas(label[:, 1:5])
                kept = _reframed(label[covered > given["min_eject_coverage"]], frame)
                if len(kept) and covered[covered > 0].min() > given["min_object_covered"]:
                    kept[:, 1:5] = kept[:, 1:5].clip(0, 1)
                    return image.fixed_crop(src, corner[0], corner[1], *size), kept
        return src, label


class DetRandomPadAug(DetAugmenter):
    def __init__(
        self,
        aspect_ratio_range: Any = (0.75, 1.33),
        area_range: Any = (1.0, 3.0),
        max_attempts: int = 50,
        pad_val: Any = (128, 128, 128),
    ) -> None:
        super().__init__(
            aspect_ratio_range=aspect_ratio_range, area_range=area_range, max_attempts=max_attempts, pad_val=pad_val
        )

    def __call__(self, src: Any, label: Any) -> tuple[Any, Any]:
        given, whole = self._kwargs, src.shape[1::-1]
        for _ in range(given["max_attempts"]):
            size = _random_size(src, given["aspect_ratio_range"], given["area_range"], grows=True)
            if size and min(room := np.subtract(size, whole)) >= 2:
                left, top = (random.randint(0, extra) for extra in room)
                padded = image.copyMakeBorder(
                    src, top, room[1] - top, left, room[0] - left, values=given["pad_val"]
                )
                return padded, _reframed(
                    label, np.array([-left, -top, size[0] - left, size[1] - top]) / np.tile(whole, 2)
                )
        return src, label


def CreateMultiRandCropAugmenter(
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = (0.75, 1.33),
    area_range: Any = (0.05, 1.0),
    min_eject_coverage: Any = 0.3,
    max_attempts: Any = 50,
    skip_prob: float = 0,
) -> DetRandomSelectAug:
    """An argument that is a list has a value for each of the crops to choose from."""
    given = min_object_covered, aspect_ratio_range, area_range, min_eject_coverage, max_attempts
    lists = [value if isinstance(value, list) else [value] for value in given]
    columns = (values * max(map(len, lists)) if len(values) == 1 else values for values in lists)
    return DetRandomSelectAug([DetRandomCropAug(*row) for row in zip(*columns, strict=True)], skip_prob)


def CreateDetAugmenter(
    data_shape: Any,
    resize: int = 0,
    rand_crop: float = 0,
    rand_pad: float = 0,
    rand_gray: float = 0,
    rand_mirror: bool = False,
    mean: Any = None,
    std: Any = None,
    brightness: float = 0,
    contrast: float = 0,
    saturation: float = 0,
    pca_noise: float = 0,
    hue: float = 0,
    inter_method: int = 2,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = (0.75, 1.33),
    area_range: Any = (0.05, 3.0),
    min_eject_coverage: Any = 0.3,
    max_attempts: Any = 50,
    pad_val: Any = (127, 127, 127),
) -> list[Any]:
    found: list[Any] = [DetBorrowAug(_augmenters.ResizeAug(resize, inter_method))] * (resize > 0)
    if rand_crop > 0:
        ranges = min_object_covered, aspect_ratio_range, area_range, min_eject_coverage, max_attempts
        found.append(CreateMultiRandCropAugmenter(*ranges, 1 - rand_crop))
    if rand_mirror:
        found.append(DetHorizontalFlipAug(0.5))
    if rand_pad > 0:
        pad = DetRandomPadAug(aspect_ratio_range, (1.0, area_range[1]), max_attempts, pad_val)
        found.append(DetRandomSelectAug(pad, 1 - rand_pad))
    colors = _augmenters.color_augmenters(mean, std, (brightness, contrast, saturation), hue, pca_noise, rand_gray)
    return [*found, *map(DetBorrowAug, [_augmenters.ForceResizeAug(data_shape[:0:-1], inter_method), *colors])]


def _objects(label: Any) -> np.ndarray:
    """A stored label starts with the length of its header and that of each object's row."""
    flat = np.ravel(label).astype(np.float32)
    if len(flat) < 7 or flat[1] < 5 or (len(flat) - flat[0]) % flat[1]:
        raise ShapeError(f"The label {flat} is not a header's length, a row's length, and whole rows.")
    rows = flat[int(flat[0]) :].reshape(-1, int(flat[1]))
    if not (is_box := boxes.areas(rows[:, 1:5]) > 0).any():
        raise ShapeError(f"The label {flat} has no box with an area.")
    return rows[is_box]


class ImageDetIter(ImageIter):
    """Labels are filled up with rows of -1, to the most objects that an image has."""

    def __init__(
        self,
        batch_size: int,
        data_shape: Any,
        path_imgrec: str | None = None,
        path_imglist: str | None = None,
        path_root: str | None = None,
        path_imgidx: str | None = None,
        shuffle: bool = False,
        part_index: int = 0,
        num_parts: int = 1,
        aug_list: Any = None,
        imglist: Any = None,
        data_name: str = "data",
        label_name: str = "label",
        last_batch_handle: str = "pad",
        **kwargs: Any,
    ) -> None:
        sources = path_imgrec, path_imglist, path_root, path_imgidx, shuffle, part_index, num_parts
        augmenters = CreateDetAugmenter(data_shape, **kwargs) if aug_list is None else aug_list
        rest = imglist, data_name, label_name, "float32", last_batch_handle
        super().__init__(batch_size, data_shape, 1, *sources, augmenters, *rest)
        self.label_shape = max(_objects(label).shape for label, _ in iter(self.next_sample, None))
        self.reshape()
        self.reset()

    def reshape(self, data_shape: Any = None, label_shape: Any = None) -> None:
        self.check_data_shape(data_shape := tuple(data_shape or self.data_shape))
        rows, width = label_shape or self.label_shape
        if rows < self.label_shape[0] or width != self.label_shape[1]:
            raise ShapeError(f"Labels of shape {self.label_shape} do not fit in shape {label_shape}.")
        self.data_shape, self.label_shape = data_shape, (rows, width)
        self.provide_data = [DataDesc(self.provide_data[0][0], (self.batch_size, *data_shape))]
        self.provide_label = [DataDesc(self.provide_label[0][0], (self.batch_size, rows, width))]

    def sync_label_shape(self, it: "ImageDetIter", verbose: bool = False) -> "ImageDetIter":
        for one in self, it:
            one.reshape(label_shape=max(self.label_shape, it.label_shape))
        return it

    def _prepared(self, pixels: Any, label: Any) -> tuple[Any, Any]:
        label = _objects(label)
        for augmenter in self.auglist:
            pixels, label = augmenter(pixels, label)
        return pixels, np.pad(label, [(0, self.label_shape[0] - len(label)), (0, 0)], constant_values=-1)
