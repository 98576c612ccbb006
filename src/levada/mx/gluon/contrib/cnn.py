"""Convolutions that learn where each tap reads."""

import math
from typing import Any

from levada.mx.gluon import nn
from levada.mx.gluon.nn._basic import Layer


def _pair(value: Any) -> tuple[int, ...]:
    return (value, value) if isinstance(value, int) else tuple(value)


class DeformableConvolution(Layer):
    _numbers_per_tap = 2

    def __init__(
        self,
        channels: int,
        kernel_size: Any = (1, 1),
        strides: Any = (1, 1),
        padding: Any = (0, 0),
        dilation: Any = (1, 1),
        groups: int = 1,
        num_deformable_group: int = 1,
        layout: str = "NCHW",
        use_bias: bool = True,
        in_channels: int = 0,
        activation: str | None = None,
        weight_initializer: Any = None,
        bias_initializer: Any = "zeros",
        offset_weight_initializer: Any = "zeros",
        offset_bias_initializer: Any = "zeros",
        offset_use_bias: bool = True,
        prefix: str | None = None,
        params: Any = None,
    ) -> None:
        super().__init__(prefix, params)
        kernel, self._taps = _pair(kernel_size), math.prod(_pair(kernel_size)) * num_deformable_group
        shared = {"kernel": kernel, "stride": _pair(strides), "dilate": _pair(dilation), "pad": _pair(padding)}
        shared_too = {"num_group": groups, "layout": layout}
        moves = self._taps * self._numbers_per_tap
        self._offsets = {**shared, **shared_too, "num_filter": moves, "no_bias": not offset_use_bias}
        self._settings = {**self._offsets, "num_filter": channels, "no_bias": not use_bias}
        self._settings["num_deformable_group"] = num_deformable_group
        self.offset_weight = self._weight(
            "offset_weight", (moves, in_channels // groups, *kernel), offset_weight_initializer
        )
        self.offset_bias = (
            self._weight("offset_bias", (moves,), offset_bias_initializer) if offset_use_bias else None
        )
        self.deformable_conv_weight = self._weight(
            "deformable_conv_weight", (channels, in_channels // groups, *kernel), weight_initializer
        )
        self.deformable_conv_bias = (
            self._weight("deformable_conv_bias", (channels,), bias_initializer) if use_bias else None
        )
        with self.name_scope():
            self.act = nn.Activation(activation, prefix=f"{activation}_") if activation else None

    def _alias(self) -> str:
        return "deformable_conv"

    def _convolve(self, F: Any, x: Any, offsets: Any, *weights: Any) -> Any:
        return F.contrib.DeformableConvolution(x, offsets, *weights, name="fwd", **self._settings)

    def hybrid_forward(
        self,
        F: Any,
        x: Any,
        offset_weight: Any,
        deformable_conv_weight: Any,
        offset_bias: Any = None,
        deformable_conv_bias: Any = None,
    ) -> Any:
        offsets = F.Convolution(x, offset_weight, offset_bias, **self._offsets)
        y = self._convolve(F, x, offsets, deformable_conv_weight, deformable_conv_bias)
        return y if self.act is None else self.act(y)


class ModulatedDeformableConvolution(DeformableConvolution):
    """Each tap also learns a factor from 0 to 2."""

    _numbers_per_tap = 3

    def _alias(self) -> str:
        return "modulated_deformable_conv"

    def _convolve(self, F: Any, x: Any, offsets: Any, *weights: Any) -> Any:
        moves, logits = F.slice_axis(offsets, 1, 0, 2 * self._taps), F.slice_axis(offsets, 1, 2 * self._taps, None)
        return F.contrib.ModulatedDeformableConvolution(
            x, moves, F.sigmoid(logits) * 2, *weights, name="fwd", **self._settings
        )
