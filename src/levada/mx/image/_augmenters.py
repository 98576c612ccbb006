"""The changes that `ImageIter` makes to each image. They draw from Python's `random`, as MXNet's do."""

import json
import math
import random
from typing import Any

import numpy as np

from levada.mx import nd
from levada.mx.image import image
from levada.mx.nd.image import LUMA, PRINCIPAL_COLORS, PRINCIPAL_SIZES

_TO_YIQ = np.array([LUMA, [0.596, -0.274, -0.321], [0.211, -0.523, 0.311]])
_FROM_YIQ = np.array([[1, 0.956, 0.621], [1, -0.272, -0.647], [1, -1.107, 1.705]])
_TO_GREY = np.outer([0.21, 0.72, 0.07], np.ones(3))
_IMAGENET_MEAN, _IMAGENET_STD = np.array([123.68, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])


class Augmenter:
    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    def dumps(self) -> Any:
        return json.dumps([type(self).__name__.lower(), self._kwargs], default=lambda x: np.asarray(x).tolist())

    def __call__(self, src: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")


class SequentialAug(Augmenter):
    def __init__(self, ts: list[Any]) -> None:
        super().__init__()
        self.ts = ts

    def dumps(self) -> Any:
        return [type(self).__name__.lower(), [one.dumps() for one in self.ts]]

    def __call__(self, src: Any) -> Any:
        for one in self.ts:
            src = one(src)
        return src


class RandomOrderAug(SequentialAug):
    def __call__(self, src: Any) -> Any:
        random.shuffle(self.ts)
        return super().__call__(src)


def _grey(src: Any) -> Any:
    return nd.sum(src * nd.array(LUMA), axis=2, keepdims=True)


def _blended(src: Any, other: Any, amount: float) -> Any:
    factor = 1 + random.uniform(-amount, amount)
    return src * factor + other * (1 - factor)


class ResizeAug(Augmenter):
    def __init__(self, size: Any, interp: int = 2) -> None:
        super().__init__(size=size, interp=interp)
        self.size, self.interp = size, interp

    def __call__(self, src: Any) -> Any:
        return image.resize_short(src, self.size, self.interp)


class ForceResizeAug(Augmenter):
    def __init__(self, size: Any, interp: int = 2) -> None:
        super().__init__(size=size, interp=interp)
        self.size, self.interp = size, interp

    def __call__(self, src: Any) -> Any:
        return image.imresize(src, self.size[0], self.size[1], self.interp)


class RandomCropAug(Augmenter):
    def __init__(self, size: Any, interp: int = 2) -> None:
        super().__init__(size=size, interp=interp)
        self.size, self.interp = size, interp

    def __call__(self, src: Any) -> Any:
        return image.random_crop(src, self.size, self.interp)[0]


class CenterCropAug(Augmenter):
    def __init__(self, size: Any, interp: int = 2) -> None:
        super().__init__(size=size, interp=interp)
        self.size, self.interp = size, interp

    def __call__(self, src: Any) -> Any:
        return image.center_crop(src, self.size, self.interp)[0]


class RandomSizedCropAug(Augmenter):
    def __init__(self, size: Any, area: Any, ratio: Any, interp: int = 2) -> None:
        super().__init__(size=size, area=area, ratio=ratio, interp=interp)
        self.size, self.area, self.ratio, self.interp = size, area, ratio, interp

    def __call__(self, src: Any) -> Any:
        return image.random_size_crop(src, self.size, self.area, self.ratio, self.interp)[0]


class BrightnessJitterAug(Augmenter):
    def __init__(self, brightness: float) -> None:
        super().__init__(brightness=brightness)
        self.brightness = brightness

    def __call__(self, src: Any) -> Any:
        return _blended(src, 0, self.brightness)


class ContrastJitterAug(Augmenter):
    def __init__(self, contrast: float) -> None:
        super().__init__(contrast=contrast)
        self.contrast = contrast

    def __call__(self, src: Any) -> Any:
        return _blended(src, _grey(src).mean(), self.contrast)


class SaturationJitterAug(Augmenter):
    def __init__(self, saturation: float) -> None:
        super().__init__(saturation=saturation)
        self.saturation = saturation

    def __call__(self, src: Any) -> Any:
        return _blended(src, _grey(src), self.saturation)


class HueJitterAug(Augmenter):
    def __init__(self, hue: float) -> None:
        super().__init__(hue=hue)
        self.hue = hue

    def __call__(self, src: Any) -> Any:
        angle = random.uniform(-self.hue, self.hue) * math.pi
        turn = [[1, 0, 0], [0, math.cos(angle), -math.sin(angle)], [0, math.sin(angle), math.cos(angle)]]
        return nd.dot(src, nd.array((_FROM_YIQ @ turn @ _TO_YIQ).T))


class LightingAug(Augmenter):
    def __init__(self, alphastd: float, eigval: Any, eigvec: Any) -> None:
        super().__init__(alphastd=alphastd, eigval=eigval, eigvec=eigvec)
        self.alphastd, self.eigval, self.eigvec = alphastd, eigval, eigvec

    def __call__(self, src: Any) -> Any:
        return src + nd.array(self.eigvec @ (self.eigval * np.random.normal(0, self.alphastd, 3)))


class ColorNormalizeAug(Augmenter):
    def __init__(self, mean: Any, std: Any) -> None:
        super().__init__(mean=mean, std=std)
        self.mean, self.std = mean, std

    def __call__(self, src: Any) -> Any:
        return image.color_normalize(src, *(x if x is None else nd.array(x) for x in (self.mean, self.std)))


class RandomGrayAug(Augmenter):
    def __init__(self, p: float) -> None:
        super().__init__(p=p)
        self.p = p

    def __call__(self, src: Any) -> Any:
        return nd.dot(src, nd.array(_TO_GREY)) if random.random() < self.p else src


class HorizontalFlipAug(Augmenter):
    def __init__(self, p: float) -> None:
        super().__init__(p=p)
        self.p = p

    def __call__(self, src: Any) -> Any:
        return nd.flip(src, axis=1) if random.random() < self.p else src


class ColorJitterAug(RandomOrderAug):
    def __init__(self, brightness: float, contrast: float, saturation: float) -> None:
        amounts = {BrightnessJitterAug: brightness, ContrastJitterAug: contrast, SaturationJitterAug: saturation}
        super().__init__([kind(amount) for kind, amount in amounts.items() if amount > 0])


class CastAug(Augmenter):
    def __init__(self, typ: str = "float32") -> None:
        super().__init__(type=typ)
        self.typ = typ

    def __call__(self, src: Any) -> Any:
        return src.astype(self.typ)


def color_augmenters(
    mean: Any, std: Any, jitters: Any, hue: float, pca_noise: float, rand_gray: float
) -> list[Any]:
    """A `mean` or a `std` of True is ImageNet's."""
    mean, std = _IMAGENET_MEAN if mean is True else mean, _IMAGENET_STD if std is True else std
    offered = [
        (True, CastAug()),
        (any(jitters), ColorJitterAug(*jitters)),
        (hue, HueJitterAug(hue)),
        (pca_noise > 0, LightingAug(pca_noise, PRINCIPAL_SIZES, PRINCIPAL_COLORS)),
        (rand_gray > 0, RandomGrayAug(rand_gray)),
        (mean is not None or std is not None, ColorNormalizeAug(mean, std)),
    ]
    return [augmenter for is_wanted, augmenter in offered if is_wanted]


def CreateAugmenter(
    data_shape: Any,
    resize: int = 0,
    rand_crop: bool = False,
    rand_resize: bool = False,
    rand_mirror: bool = False,
    mean: Any = None,
    std: Any = None,
    brightness: float = 0,
    contrast: float = 0,
    saturation: float = 0,
    hue: float = 0,
    pca_noise: float = 0,
    rand_gray: float = 0,
    inter_method: int = 2,
) -> list[Any]:
    size = data_shape[2], data_shape[1]
    crop = (RandomCropAug if rand_crop else CenterCropAug)(size, inter_method)
    return [
        *[ResizeAug(resize, inter_method)] * (resize > 0),
        RandomSizedCropAug(size, 0.08, (3 / 4, 4 / 3), inter_method) if rand_resize else crop,
        *[HorizontalFlipAug(0.5)] * bool(rand_mirror),
        *color_augmenters(mean, std, (brightness, contrast, saturation), hue, pca_noise, rand_gray),
    ]
