"""Changes to images, which have their channels last before `ToTensor` and first after it."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx import image, nd
from levada.mx._arrays import converted, invoke
from levada.mx.gluon.block import Block
from levada.mx.gluon.hybrid import HybridBlock
from levada.mx.gluon.nn import Sequential
from levada.nn import augmentation, colors

_LUMA = [0.299, 0.587, 0.114]
_PRINCIPAL_COLORS = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])
_PRINCIPAL_SIZES = np.array([55.46, 4.794, 1.148])
"""ImageNet's colours vary by this much along those directions."""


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
        if x.ndim not in (3, 4):
            raise ShapeError(f"ToTensor takes (height, width, channels), or a batch of those, not shape {x.shape}.")
        return invoke(lambda pixels: ops.move_axis(ops.cast(pixels, "float32") / 255, -1, -3), (x,))


class Normalize(HybridBlock, _Fixed):
    """`(x - mean) / std`, for each channel."""

    def __init__(self, mean: Any = 0.0, std: Any = 1.0) -> None:
        super().__init__()
        self._mean, self._std = (np.array(value, np.float32).reshape(-1, 1, 1) for value in (mean, std))

    def _normalized(self, x: Tensor) -> Tensor:
        return converted(
            (ops.cast(x, x.dtype if x.dtype.is_floating else "float32") - self._mean) / self._std, x.dtype
        )

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return invoke(self._normalized, (x,))


def _pair(size: Any) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size[0], size[1])


class Resize(HybridBlock, _Fixed):
    """Resizes an image to `size`, which is a number or a width and a height."""

    def __init__(self, size: Any, keep_ratio: bool = False, interpolation: int = 1) -> None:
        super().__init__()
        self._size, self._keeps, self._interpolation = size, keep_ratio and isinstance(size, int), interpolation

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        if self._keeps:
            return image.resize_short(x, self._size, self._interpolation)
        return image.imresize(x, *_pair(self._size), self._interpolation)


class CenterCrop(Block, _Fixed):
    def __init__(self, size: Any, interpolation: int = 1) -> None:
        super().__init__()
        self._args = _pair(size), interpolation

    def forward(self, x: Any) -> Any:
        return image.center_crop(x, *self._args)[0]


class CropResize(Block, _Fixed):
    def __init__(
        self, x: int, y: int, width: int, height: int, size: Any = None, interpolation: Any = None
    ) -> None:
        super().__init__()
        self._args = x, y, width, height, size and _pair(size), 1 if interpolation is None else interpolation

    def forward(self, x: Any) -> Any:
        return image.fixed_crop(x, *self._args)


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

    _axis = -2

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return invoke(lambda pixels: augmentation.random_flip(ops.random.next_key(), pixels, self._axis), (x,))


class RandomFlipTopBottom(RandomFlipLeftRight):
    _axis = -3


def _saturated(x: Tensor, dtype: DType) -> Tensor:
    """Floats as pixels of another type. Fractions are cut off."""
    return ops.cast(ops.clip(x, 0, 255) if dtype is dtypes.uint8 else x, dtype)


def _contrasted(x: Tensor, factor: Tensor) -> Tensor:
    return x * factor + (1 - factor) * ops.reduce_mean(ops.reduce_sum(x * _LUMA, -1) if x.dims[-1] == 3 else x)


_JITTERS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "brightness": ops.multiply,
    "contrast": _contrasted,
    # MXNet's grey here is only the blue channel's share of it.
    "saturation": lambda x, factor: x * factor + (1 - factor) * x[..., 2:] * _LUMA[2] if x.dims[-1] == 3 else x,
    "hue": lambda x, factor: colors.adjust_hue(x, factor - 1) if x.dims[-1] == 3 else x,
}


class RandomColorJitter(Block):
    """Each change is by a factor from within its amount of 1, and they are made in a random order."""

    _least_factor = -math.inf

    def __init__(self, brightness: float = 0, contrast: float = 0, saturation: float = 0, hue: float = 0) -> None:
        super().__init__()
        self._amounts = [
            pair for pair in zip(_JITTERS, (brightness, contrast, saturation, hue), strict=True) if pair[1]
        ]

    def _jittered(self, x: Tensor) -> Tensor:
        for name, amount in random.sample(self._amounts, len(self._amounts)):
            factor = augmentation.between(ops.random.next_key(), max(1 - amount, self._least_factor), 1 + amount)
            x = _saturated(_JITTERS[name](ops.cast(x, "float32"), factor), x.dtype)
        return x

    def forward(self, x: Any) -> Any:
        return invoke(self._jittered, (x,))


class _OneJitter(RandomColorJitter):
    _least_factor = 0.0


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


class RandomLighting(Block):
    def __init__(self, alpha: float) -> None:
        super().__init__()
        self._alpha = alpha

    def forward(self, x: Any) -> Any:
        shift = _PRINCIPAL_COLORS @ (_PRINCIPAL_SIZES * nd.random.normal(0, self._alpha, 3).asnumpy())
        return invoke(lambda pixels: _saturated(ops.cast(pixels, "float32") + shift, pixels.dtype), (x,))
