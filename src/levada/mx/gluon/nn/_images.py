"""Convolution and pooling layers, of one to three spatial axes."""

from typing import Any

from levada.core.shapes import Dims
from levada.mx._operators import sizes
from levada.mx.base import ArgumentError, choose
from levada.mx.gluon.nn._basic import Activation, Layer
from levada.mx.nd._images import LAYOUTS, is_channels_first


class _Spatial(Layer):
    _rank: int

    def _each(self, argument: str, value: Any) -> Dims:
        found = sizes(value) if isinstance(value, list | tuple) else sizes(value) * self._rank
        if len(found) != self._rank:
            raise ArgumentError(
                f"{type(self).__name__}: `{argument}` must be 1 or {self._rank} numbers, not {value}."
            )
        return found

    def _layout(self, layout: str | None) -> str:
        return str(choose("layout", layout or LAYOUTS[self._rank], (LAYOUTS[self._rank], LAYOUTS[self._rank + 3])))


class _Conv(_Spatial):
    _op = "Convolution"

    def __init__(
        self,
        channels: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        layout: str | None = None,
        activation: str | None = None,
        use_bias: bool = True,
        weight_initializer: Any = None,
        bias_initializer: Any = "zeros",
        in_channels: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        window = self._each("kernel_size", kernel_size)
        self._kwargs: dict[str, Any] = {
            "kernel": window,
            "stride": self._each("strides", strides),
            "pad": self._each("padding", padding),
            "dilate": self._each("dilation", dilation),
            "num_filter": channels,
            "num_group": groups,
            "no_bias": not use_bias,
            "layout": self._layout(layout),
        }
        if self._op == "Deconvolution":
            shape = (in_channels, channels // groups, *window)
        elif is_channels_first(layout):
            shape = (channels, in_channels // groups, *window)
        else:
            shape = (channels, *window, in_channels // groups)
        with self.name_scope():
            self.weight = self._weight("weight", shape, weight_initializer)
            self.bias = self._weight("bias", (channels,), bias_initializer) if use_bias else None
            self.act = None if activation is None else Activation(activation, prefix=f"{activation}_")

    def _alias(self) -> str:
        return "conv"

    def _details(self) -> str:
        given, shape = self._kwargs, self.weight.shape
        parts = [
            f"{shape[1] or None} -> {shape[0]}, kernel_size={given['kernel']}, stride={given['stride']}",
            any(given["pad"]) and f"padding={given['pad']}",
            max(given["dilate"]) > 1 and f"dilation={given['dilate']}",
            given["num_group"] > 1 and f"groups={given['num_group']}",
            given["no_bias"] and "bias=False",
            self.act,
        ]
        return ", ".join(str(part) for part in parts if part)

    def hybrid_forward(self, F: Any, x: Any, weight: Any, bias: Any = None) -> Any:
        y = getattr(F, self._op)(x, weight, bias, name="fwd", **self._kwargs)
        return y if self.act is None else self.act(y)


class _ConvTranspose(_Conv):
    _op = "Deconvolution"

    def __init__(
        self,
        channels: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(channels, kernel_size, strides, padding, *args, **kwargs)
        self._kwargs["adj"] = self._each("output_padding", output_padding)


class _MaxPool(_Spatial):
    _settings: tuple[str, bool] = ("max", False)
    """The kind, and whether it is over the whole image."""

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: Any = 0,
        layout: str | None = None,
        ceil_mode: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._kwargs: dict[str, Any] = {
            "kernel": self._each("pool_size", pool_size),
            "stride": self._each("strides", pool_size if strides is None else strides),
            "pad": self._each("padding", padding),
            "pooling_convention": "full" if ceil_mode else "valid",
            "pool_type": self._settings[0],
            "global_pool": self._settings[1],
            "layout": self._layout(layout),
        }

    def _alias(self) -> str:
        return "pool"

    def _details(self) -> str:
        text = "size={kernel}, stride={stride}, padding={pad}, ceil_mode={0}, global_pool={global_pool}, "
        is_full = self._kwargs["pooling_convention"] == "full"
        return (text + "pool_type={pool_type}, layout={layout}").format(is_full, **self._kwargs)

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.Pooling(x, name="fwd", **self._kwargs)


class _AvgPool(_MaxPool):
    _settings = ("avg", False)

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        layout: str | None = None,
        count_include_pad: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(pool_size, strides, padding, layout, ceil_mode, **kwargs)
        self._kwargs["count_include_pad"] = count_include_pad


class _GlobalMaxPool(_MaxPool):
    _settings = ("max", True)

    def __init__(self, layout: str | None = None, **kwargs: Any) -> None:
        super().__init__(1, None, 0, layout, True, **kwargs)


class _GlobalAvgPool(_GlobalMaxPool):
    _settings = ("avg", True)


class ReflectionPad2D(Layer):
    def __init__(self, padding: Any = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._padding = (0,) * 4 + (padding,) * 4 if isinstance(padding, int) else padding

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.pad(x, mode="reflect", pad_width=self._padding)


# These two take `ceil_mode` and `layout` the other way round from their kin.


class MaxPool3D(_MaxPool):
    _rank = 3

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        layout: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(pool_size, strides, padding, layout, ceil_mode, **kwargs)


class AvgPool1D(_AvgPool):
    _rank = 1

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: Any = 0,
        layout: str | None = None,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(pool_size, strides, padding, ceil_mode, layout, count_include_pad, **kwargs)


class Conv1D(_Conv):
    _rank = 1


class Conv2D(_Conv):
    """A convolution over height and width."""

    _rank = 2


class Conv3D(_Conv):
    _rank = 3


class Conv1DTranspose(_ConvTranspose):
    _rank = 1


class Conv2DTranspose(_ConvTranspose):
    """The transpose of a convolution, which enlarges an image by its strides."""

    _rank = 2


class Conv3DTranspose(_ConvTranspose):
    _rank = 3


class MaxPool1D(_MaxPool):
    _rank = 1


class MaxPool2D(_MaxPool):
    """The largest value in each window of an image."""

    _rank = 2


class AvgPool2D(_AvgPool):
    _rank = 2


class AvgPool3D(_AvgPool):
    _rank = 3


class GlobalMaxPool1D(_GlobalMaxPool):
    _rank = 1


class GlobalMaxPool2D(_GlobalMaxPool):
    _rank = 2


class GlobalMaxPool3D(_GlobalMaxPool):
    _rank = 3


class GlobalAvgPool1D(_GlobalAvgPool):
    _rank = 1


class GlobalAvgPool2D(_GlobalAvgPool):
    """Each channel's mean over height and width."""

    _rank = 2


class GlobalAvgPool3D(_GlobalAvgPool):
    _rank = 3
