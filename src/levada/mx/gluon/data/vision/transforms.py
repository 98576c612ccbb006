"""Changes to images, which have their channels last before `ToTensor` and first after it."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.mx import image, nd
from levada.mx.base import ArgumentError
from levada.mx.gluon.block import Block
from levada.mx.gluon.hybrid import HybridBlock
from levada.mx.gluon.nn import HybridSequential as HybridSequential, Sequential


class Compose(Sequential):
    """Transforms that run one after another."""

    def __init__(self, transforms: Sequence[Any]) -> None:
        super().__init__()
        self.add(*transforms)

    @property
    def takes_batches(self) -> bool:
        return all(getattr(transform, "takes_batches", False) for transform in self)


class _Fixed:
    @property
    def takes_batches(self) -> bool:
        """Whether a whole batch gives what sample by sample would. A program's subclass may not."""
        return type(self).__module__ == __name__


class Cast(HybridBlock, _Fixed):
    def __init__(self, dtype: Any = "float32") -> None:
        super().__init__()
        self._dtype = dtype

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.cast(x, self._dtype)


class ToTensor(HybridBlock, _Fixed):
    """Turns an image of bytes with its channels last into floats from 0 to 1 with them first."""

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.image.to_tensor(x)


class Normalize(HybridBlock, _Fixed):
    """`(x - mean) / std`, for each channel."""

    def __init__(self, mean: Any = 0.0, std: Any = 1.0) -> None:
        super().__init__()
        self._mean, self._std = (np.ravel(value).tolist() for value in (mean, std))

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.image.normalize(x, self._mean, self._std)


def _pair(size: Any) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size[0], size[1])


class Resize(HybridBlock, _Fixed):
    """Resizes an image to `size`, which is a number or a width and a height."""

    def __init__(self, size: Any, keep_ratio: bool = False, interpolation: int = 1) -> None:
        super().__init__()
        self._size, self._keeps, self._interpolation = size, keep_ratio and isinstance(size, int), interpolation

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        if self._interpolation < 9:
            return F.image.resize(x, self._size, self._keeps, self._interpolation)
        if self._keeps:
            return image.resize_short(x, self._size, self._interpolation)
        return image.imresize(x, *_pair(self._size), self._interpolation)


class CenterCrop(Block, _Fixed):
    def __init__(self, size: Any, interpolation: int = 1) -> None:
        super().__init__()
        self._args = _pair(size), interpolation

    def forward(self, x: Any) -> Any:
        return image.center_crop(x, *self._args)[0]


class CropResize(HybridBlock, _Fixed):
    def __init__(
        self, x: int, y: int, width: int, height: int, size: Any = None, interpolation: Any = None
    ) -> None:
        super().__init__()
        self._args = x, y, width, height, size and _pair(size), 1 if interpolation is None else interpolation

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        *place, size, interpolation = self._args
        part = F.image.crop(x, *place)
        return F.image.resize(part, size, interp=interpolation) if size else part


class RandomResizedCrop(Block):
    """Cuts out a part of random area and shape, and resizes it."""

    def __init__(
        self, size: Any, scale: Any = (0.08, 1.0), ratio: Any = (3 / 4, 4 / 3), interpolation: int = 1
    ) -> None:
        super().__init__()
        self._args = _pair(size), scale, ratio, interpolation

    def forward(self, x: Any) -> Any:
        return image.random_size_crop(x, *self._args)[0]


class RandomApply(Block):
    def __init__(self, transforms: Any, p: float = 0.5) -> None:
        super().__init__()
        self.transforms, self.p = transforms, p

    def forward(self, x: Any) -> Any:
        return self.transforms(x) if random.random() < self.p else x


class RandomFlipLeftRight(HybridBlock):
    """Mirrors an image at random."""

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.image.random_flip_left_right(x)


class RandomFlipTopBottom(HybridBlock):
    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.image.random_flip_top_bottom(x)


class RandomColorJitter(Block):
    """Each change is by a factor from within its amount of 1, and they are made in a random order."""

    def __init__(self, brightness: float = 0, contrast: float = 0, saturation: float = 0, hue: float = 0) -> None:
        super().__init__()
        self._amounts = [
            ("brightness", brightness),
            ("contrast", contrast),
            ("saturation", saturation),
            ("hue", hue),
        ]

    def forward(self, x: Any) -> Any:
        return nd.image.random_color_jitter(x, **dict(self._amounts))


class _OneJitter(HybridBlock):
    def __init__(self, **amounts: float) -> None:
        super().__init__()
        self._amounts = list(amounts.items())

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        for name, amount in self._amounts:
            x = getattr(F.image, f"random_{name}")(x, max(1 - amount, 0), 1 + amount)
        return x


class RandomBrightness(_OneJitter):
    def __init__(self, brightness: float) -> None:
        super().__init__(brightness=brightness)


class RandomContrast(_OneJitter):
    def __init__(self, contrast: float) -> None:
        super().__init__(contrast=contrast)


class RandomSaturation(_OneJitter):
    def __init__(self, saturation: float) -> None:
        super().__init__(saturation=saturation)


class RandomHue(_OneJitter):
    def __init__(self, hue: float) -> None:
        super().__init__(hue=hue)


class RandomLighting(HybridBlock):
    def __init__(self, alpha: float) -> None:
        super().__init__()
        self._alpha = alpha

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.image.random_lighting(x, self._alpha)


class Rotate(Block):
    """Turns floats with their channels first counterclockwise."""

    def __init__(self, rotation_degrees: Any, zoom_in: bool = False, zoom_out: bool = False) -> None:
        super().__init__()
        self._args = rotation_degrees, zoom_in, zoom_out

    def forward(self, x: Any) -> Any:
        return image.imrotate(x, *self._args)


class RandomRotation(Block):
    def __init__(
        self, angle_limits: Any, zoom_in: bool = False, zoom_out: bool = False, rotate_with_proba: float = 1.0
    ) -> None:
        super().__init__()
        if angle_limits[0] >= angle_limits[1] or not 0 <= rotate_with_proba <= 1:
            raise ArgumentError(
                "RandomRotation needs rising `angle_limits`, and a `rotate_with_proba` from 0 to 1."
            )
        self._args, self._chance = (angle_limits, zoom_in, zoom_out), rotate_with_proba

    def forward(self, x: Any) -> Any:
        return x if np.random.random() > self._chance else image.random_rotate(x, *self._args)
