"""Layers that shift and scale."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.engine.layer import Layer
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import listed
from levada.keras.layers._base import BuiltinLayer
from levada.keras.layers.preprocessing._adapting import batches


class Rescaling(BuiltinLayer):
    """`inputs * scale + offset`."""

    supports_masking = True

    def __init__(self, scale: Any, offset: Any = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale, self.offset = scale, offset

    def call(self, inputs: Tensor) -> Tensor:
        x, scale, offset = (
            ops.cast(v, self.compute_dtype) for v in (inputs, np.asarray(self.scale), np.asarray(self.offset))
        )
        if settings.image_data_format == "channels_first":
            scale, offset = (v[:, None, None] if v.rank == 1 and x.rank > 2 else v for v in (scale, offset))
        return x * scale + offset


def _is_batch(item: Any) -> bool:
    return len(getattr(item[0] if isinstance(item, tuple) else item, "shape", ())) > 1


class Normalization(Layer):
    """Each position along the axes in `axis` has its own mean and variance."""

    supports_masking = True

    def __init__(
        self, axis: Any = -1, mean: Any = None, variance: Any = None, invert: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if (mean is None) != (variance is None):
            raise ValueError("Give both of `mean` and `variance`, or neither.")
        self.axis, self.invert = () if axis is None else tuple(listed(axis)), invert
        self._given = None if mean is None else (np.asarray(mean), np.asarray(variance))

    def build(self, input_shape: Any) -> None:
        if self.built:
            return
        rank = len(input_shape)
        if not all(-rank <= axis < rank and input_shape[axis] is not None for axis in self.axis):
            raise ShapeError(f"'{self.name}' needs the sizes of axes {self.axis}, but gets shape {input_shape}.")
        self._kept = sorted(axis % rank for axis in self.axis)
        self._broadcast = [size if axis in self._kept else 1 for axis, size in enumerate(input_shape)]
        if self._given is None:
            shape = [input_shape[axis] for axis in self._kept]
            self.adapt_mean = self.add_weight(name="mean", shape=shape, initializer="zeros", trainable=False)
            self.adapt_variance = self.add_weight(name="variance", shape=shape, initializer="ones", trainable=False)
            self.count = self.add_weight(name="count", dtype="int64", trainable=False)

    def _statistic(self, which: int) -> Tensor:
        if self._given is None:
            values: Any = (self.adapt_mean, self.adapt_variance)[which]
        else:
            values = self._given[which]
            if values.size != np.prod(self._broadcast):
                kept = [self._broadcast[axis] for axis in self._kept]
                values = np.broadcast_to(values, kept if values.ndim <= len(kept) else self._broadcast)
        return ops.reshape(ops.cast(values, self.compute_dtype), self._broadcast)

    @property
    def mean(self) -> Tensor:
        return self._statistic(0)

    @property
    def variance(self) -> Tensor:
        return self._statistic(1)

    def adapt(self, data: Any, batch_size: int | None = None, steps: int | None = None) -> None:
        if self._given is not None:
            raise ValueError(f"'{self.name}' was given its mean and variance, and so cannot adapt.")
        if isinstance(data, list) and data and _is_batch(data[0]) and differences.LIST_HOLDS_BATCHES(self._dialect):
            data = iter(data)
        count, mean, squares = 0, 0.0, 0.0
        for batch in batches(self, data, batch_size, steps):
            self.build((None, *batch.dims[1:]) if batch.rank > 1 and 0 not in self.axis else batch.dims)
            rows = np.moveaxis(np.asarray(batch, np.float64), self._kept, range(-len(self._kept), 0))
            rows = rows.reshape(-1, *rows.shape[rows.ndim - len(self._kept) :])
            # Chan's update, which loses no digits to a mean that is large beside the spread.
            count, shift = count + len(rows), rows.mean(0) - mean
            mean = mean + shift * len(rows) / count
            squares = squares + len(rows) * (rows.var(0) + shift**2 * (count - len(rows)) / count)
        self.set_weights(
            [mean, squares / count, count * differences.NORMALIZATION_KEEPS_ITS_COUNT.value_in(self._dialect)]
        )

    def call(self, inputs: Tensor) -> Tensor:
        x, spread = ops.cast(inputs, self.compute_dtype), ops.maximum(ops.sqrt(self.variance), settings.epsilon)
        return self.mean + x * spread if self.invert else (x - self.mean) / spread

    def get_config(self) -> dict[str, Any]:
        mean, variance = (None, None) if self._given is None else (values.tolist() for values in self._given)
        return super().get_config() | {"mean": mean, "variance": variance}
