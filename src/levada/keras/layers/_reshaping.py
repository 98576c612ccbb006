"""Layers that move, repeat, add or drop elements."""

import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.engine.input_spec import InputSpec
from levada.keras.layers._arguments import choice, count, data_format_of, listed, per_axis
from levada.keras.layers._base import BuiltinLayer, Spatial


class Flatten(BuiltinLayer):
    """Lays each sample out as one row."""

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = data_format_of(data_format)

    def call(self, inputs: Tensor) -> Tensor:
        """The order is that of channels last, so that the next layer's weights suit either format."""
        channels_first = self.data_format == "channels_first" and inputs.rank > 1
        return ops.flatten(ops.move_axis(inputs, 1, -1) if channels_first else inputs, 1)


class Reshape(BuiltinLayer):
    """Gives each sample the shape `target_shape`, in which one size may be -1."""

    def __init__(self, target_shape: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_shape: Any = tuple(count("target_shape", size, -1) for size in listed(target_shape))
        if self.target_shape.count(-1) > 1:
            raise ValueError(f"Only one size of `target_shape` can be -1, but it is {target_shape}.")

    def call(self, inputs: Tensor) -> Tensor:
        target, sample = self.target_shape, inputs.dims[1:]
        if None not in sample:
            total, fixed = math.prod(sample), abs(math.prod(target)) or 1
            target = [total // fixed if size == -1 else size for size in target]
            if math.prod(target) != total:
                raise ShapeError(f"Cannot reshape samples of shape {sample} to {self.target_shape}.")
        return ops.reshape(inputs, [ops.dims_of(inputs)[0], *target])


class Permute(BuiltinLayer):
    def __init__(self, dims: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dims = tuple(dims)
        if sorted(self.dims) != list(range(1, len(self.dims) + 1)):
            raise ValueError(f"`dims` must list each axis from 1 on once, not {self.dims}.")
        self.input_spec = InputSpec(ndim=len(self.dims) + 1)

    def call(self, inputs: Tensor) -> Tensor:
        return ops.transpose(inputs, (0, *self.dims))


class RepeatVector(BuiltinLayer):
    input_spec = InputSpec(ndim=2)

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n = count("n", n) if isinstance(n, int | float | str) else n

    def call(self, inputs: Tensor) -> Tensor:
        return ops.tile(ops.expand_dims(inputs, 1), [1, self.n, 1])


def _margins(name: str, value: Any, rank: int) -> list[tuple[int, ...]]:
    """A (before, after) pair for each axis. With one axis, `value` is itself that pair."""
    sides = list(value) if np.iterable(value) and rank > 1 else [value] * rank
    if len(sides) != rank:
        raise ValueError(
            f"`{name}` must be an integer, or an integer or a pair for each of {rank} axes: {value!r}."
        )
    return [per_axis(name, side, 2, least=0) for side in sides]


class _ZeroPadding(Spatial):
    def __init__(self, padding: Any = 1, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._set_data_format(data_format)
        self._widths = _margins("padding", padding, self.rank)
        self.padding = tuple(self._widths) if self.rank > 1 else self._widths[0]

    def _on_images(self, images: Tensor) -> Tensor:
        return ops.pad(images, [(0, 0), *self._widths, (0, 0)])


class _Cropping(Spatial):
    def __init__(self, cropping: Any = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._widths = _margins("cropping", cropping, self.rank)
        self.cropping = tuple(self._widths) if self.rank > 1 else self._widths[0]

    def _on_images(self, images: Tensor) -> Tensor:
        return images[(slice(None), *(slice(before, -after or None) for before, after in self._widths))]


class _UpSampling(Spatial):
    def __init__(self, size: Any = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._factors = per_axis("size", size, self.rank)
        self.size = self._factors if self.rank > 1 else self._factors[0]

    def _on_images(self, images: Tensor) -> Tensor:
        for axis, factor in enumerate(self._factors, 1):
            images = ops.repeat_each(images, factor, axis)
        return images


class ZeroPadding1D(_ZeroPadding):
    rank = 1


class ZeroPadding2D(_ZeroPadding):
    """Puts rows and columns of zeros around an image."""

    rank = 2


class ZeroPadding3D(_ZeroPadding):
    rank = 3


class Cropping1D(_Cropping):
    rank = 1


class Cropping2D(_Cropping):
    rank = 2

    def __init__(self, cropping: Any = 0, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(cropping, **kwargs)
        self._set_data_format(data_format)


class Cropping3D(_Cropping):
    rank = 3

    def __init__(self, cropping: Any = 1, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(cropping, **kwargs)
        self._set_data_format(data_format)


class UpSampling1D(_UpSampling):
    rank = 1


class UpSampling2D(_UpSampling):
    """Enlarges an image by whole factors."""

    rank = 2

    def __init__(
        self, size: Any = 2, data_format: str | None = None, interpolation: str = "nearest", **kwargs: Any
    ) -> None:
        super().__init__(size, **kwargs)
        self._set_data_format(data_format)
        known = ("nearest", "bilinear", "bicubic", "lanczos3", "lanczos5", "area", "gaussian", "mitchellcubic")
        self.interpolation = choice("interpolation", interpolation.lower(), known)

    def _on_images(self, images: Tensor) -> Tensor:
        if self.interpolation == "nearest":
            return super()._on_images(images)
        from levada.nn.resizing import resize

        _, height, width, _ = ops.dims_of(images)
        grid = "centres" if differences.BILINEAR_HAS_HALF_PIXELS(self._dialect) else "origin"
        size = [height * self._factors[0], width * self._factors[1]]
        return ops.cast(resize(images, size, self.interpolation, grid=grid), images.dtype)


class UpSampling3D(_UpSampling):
    rank = 3

    def __init__(self, size: Any = 2, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(size, **kwargs)
        self._set_data_format(data_format)
