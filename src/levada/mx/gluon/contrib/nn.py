"""Layers that MXNet keeps apart from `gluon.nn`."""

from typing import Any

from levada.mx import nd
from levada.mx.context import num_gpus
from levada.mx.gluon import nn


class Concurrent(nn.Sequential):
    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def forward(self, *args: Any) -> Any:
        return nd.concat(*(block(*args) for block in self), dim=self.axis)


class HybridConcurrent(nn.HybridSequential):
    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def hybrid_forward(self, F: Any, *args: Any) -> Any:
        return F.concat(*(block(*args) for block in self), dim=self.axis)


class Identity(nn.HybridBlock):
    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return x


class SyncBatchNorm(nn.BatchNorm):
    """Training needs a `num_devices` of 1. Its default is the number of GPUs."""

    def __init__(self, in_channels: int = 0, num_devices: int | None = None, *args: Any, **kwargs: Any) -> None:
        kwargs["in_channels"] = in_channels
        super().__init__(kwargs.pop("axis", 1), *args, **kwargs)
        self._settings |= {"ndev": num_devices or max(num_gpus(), 1), "key": self.prefix}

    def hybrid_forward(self, F: Any, x: Any, gamma: Any, beta: Any, running_mean: Any, running_var: Any) -> Any:
        settings = {name: value for name, value in self._settings.items() if (name, value) != ("axis", 1)}
        return F.contrib.SyncBatchNorm(x, gamma, beta, running_mean, running_var, name="fwd", **settings)


class SparseEmbedding(nn.Embedding):
    """Only the rows that a batch uses are updated."""

    def __init__(
        self, input_dim: int, output_dim: int, dtype: Any = "float32", weight_initializer: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(input_dim, output_dim, dtype, weight_initializer, sparse_grad=True, **kwargs)


class PixelShuffle1D(nn.HybridBlock):
    """Makes each spatial axis `factor` times as long, with what was in the channels."""

    _rank = 1

    def __init__(self, factor: Any) -> None:
        super().__init__()
        self._factors = tuple(factor) if isinstance(factor, tuple | list) else (int(factor),) * self._rank

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        for axis, factor in reversed(list(enumerate(self._factors, 2))):
            x = F.reshape(x, (0, -4, -1, factor, -2))
            x = F.transpose(x, (0, 1, *range(3, axis + 2), 2, *range(axis + 2, self._rank + 3)))
            x = F.reshape(x, (*[0] * axis, -3, -2))
        return x


class PixelShuffle2D(PixelShuffle1D):
    _rank = 2


class PixelShuffle3D(PixelShuffle1D):
    _rank = 3
