"""Pooling over windows, and over whole images."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice, data_format_of, per_axis
from levada.keras.layers._base import Spatial
from levada.nn import pooling


class _Pooling(Spatial):
    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: str = "valid",
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_data_format(data_format)
        self.pool_size = per_axis("pool_size", pool_size, self.rank)
        self.strides = self.pool_size if strides is None else per_axis("strides", strides, self.rank)
        self.padding = choice("padding", str(padding).lower(), ("valid", "same"))


class _MaxPooling(_Pooling):
    def _on_images(self, images: Tensor) -> Tensor:
        return ops.max_pool(images, self.pool_size, self.strides, self.padding, all_ties=self.rank == 3)


class _AveragePooling(_Pooling):
    def _on_images(self, images: Tensor) -> Tensor:
        return ops.average_pool(images, self.pool_size, self.strides, self.padding)


class _GlobalPooling(Spatial):
    def __init__(self, data_format: str | None = None, keepdims: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._set_data_format(data_format)
        self.keepdims = keepdims

    @property
    def _axes(self) -> list[int]:
        return [axis + 1 + self._channels_first for axis in range(self.rank)]


class _GlobalMaxPooling(_GlobalPooling):
    def call(self, inputs: Tensor) -> Tensor:
        return ops.reduce_max(inputs, self._axes, self.keepdims)


class _GlobalAveragePooling(_GlobalPooling):
    def call(self, inputs: Tensor, mask: Any = None) -> Tensor:
        """Of a sequence, only the steps that the mask keeps count."""
        if mask is None or self.rank > 1:
            return ops.reduce_mean(inputs, self._axes, self.keepdims)
        weights = ops.expand_dims(ops.cast(mask, inputs.dtype), 1 if self._channels_first else 2)
        total, steps = (ops.reduce_sum(x, self._axes, self.keepdims) for x in (inputs * weights, weights))
        return (
            total / steps
            if differences.AVERAGE_OF_NOTHING_IS_NAN(self._dialect)
            else ops.divide_no_nan(total, steps)
        )


class MaxPooling1D(_MaxPooling):
    rank = 1


class MaxPooling2D(_MaxPooling):
    """The largest value in each window of an image."""

    rank = 2


class MaxPooling3D(_MaxPooling):
    rank = 3


class AveragePooling1D(_AveragePooling):
    rank = 1


class AveragePooling2D(_AveragePooling):
    """The mean of each window of an image."""

    rank = 2


class AveragePooling3D(_AveragePooling):
    rank = 3


class GlobalMaxPooling1D(_GlobalMaxPooling):
    """Each channel's largest value over the steps."""

    rank = 1


class GlobalMaxPooling2D(_GlobalMaxPooling):
    rank = 2


class GlobalMaxPooling3D(_GlobalMaxPooling):
    rank = 3


class GlobalAveragePooling1D(_GlobalAveragePooling):
    """Each channel's mean over the steps that are not masked."""

    rank = 1
    supports_masking = True

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None


class GlobalAveragePooling2D(_GlobalAveragePooling):
    """Each channel's mean over height and width."""

    rank = 2


class GlobalAveragePooling3D(_GlobalAveragePooling):
    rank = 3


MaxPool1D, MaxPool2D, MaxPool3D = MaxPooling1D, MaxPooling2D, MaxPooling3D
AvgPool1D, AvgPool2D, AvgPool3D = AveragePooling1D, AveragePooling2D, AveragePooling3D
GlobalMaxPool1D, GlobalMaxPool2D, GlobalMaxPool3D = GlobalMaxPooling1D, GlobalMaxPooling2D, GlobalMaxPooling3D
GlobalAvgPool1D = GlobalAveragePooling1D
GlobalAvgPool2D = GlobalAveragePooling2D
GlobalAvgPool3D = GlobalAveragePooling3D


class _AdaptivePooling(Spatial):
    """Pools to a fixed size, whatever the input's."""

    _kind: str

    def __init__(self, output_size: Any, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.output_size, self.data_format = (
            per_axis("output_size", output_size, self.rank),
            data_format_of(data_format),
        )

    def _on_images(self, images: Tensor) -> Tensor:
        return pooling.adaptive(self._kind, images, self.output_size)


class AdaptiveAveragePooling1D(_AdaptivePooling):
    rank, _kind = 1, "mean"


class AdaptiveAveragePooling2D(_AdaptivePooling):
    rank, _kind = 2, "mean"


class AdaptiveAveragePooling3D(_AdaptivePooling):
    rank, _kind = 3, "mean"


class AdaptiveMaxPooling1D(_AdaptivePooling):
    rank, _kind = 1, "max"


class AdaptiveMaxPooling2D(_AdaptivePooling):
    rank, _kind = 2, "max"


class AdaptiveMaxPooling3D(_AdaptivePooling):
    rank, _kind = 3, "max"
