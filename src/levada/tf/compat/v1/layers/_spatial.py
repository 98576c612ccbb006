"""Convolutions and pooling."""

import dataclasses
from collections.abc import Callable
from typing import Any, ClassVar

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.layers._arguments import choice, per_axis
from levada.nn import convolution
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1._spelling import graph_op
from levada.tf.compat.v1.layers._base import Layer, activated, declared, positional
from levada.tf.compat.v1.layers._core import WEIGHTS, add_part, is_channels_first

_WINDOWS = "filters kernel_size strides padding data_format"


@declared
class _Convolution(Layer):
    """A subclass makes its kernels, which `_function` takes after the images."""

    rank: ClassVar[int]
    _function: ClassVar[Callable[..., Tensor]]
    _kind = "conv{}d"
    """The function of `tf.nn` that its operation is named after."""
    _names = "kernel", "bias"

    filters: int
    kernel_size: Any
    strides: Any = 1
    padding: str = "valid"
    data_format: str = "channels_last"
    _: dataclasses.KW_ONLY
    dilation_rate: Any = 1
    activation: Any = None
    use_bias: bool = True
    bias_initializer: Any = initializers.zeros
    bias_regularizer: Any = None
    bias_constraint: Any = None

    def _kernels(self, channels: int) -> list[Any]:
        raise NotImplementedError

    def build(self, input_shape: Any) -> None:
        for name in "kernel_size", "strides", "dilation_rate":
            setattr(self, name, per_axis(name, getattr(self, name), self.rank))
        self.padding = choice("padding", self.padding.lower(), ["valid", "same", *["causal"] * (self.rank == 1)])
        self.filters, axis = int(self.filters), 1 if is_channels_first(self.data_format) else -1
        self._made = self._kernels(self._size_of(TensorShape(input_shape), axis, self.rank + 2))
        self.bias = add_part(self, "bias", [self.filters], self._names[1]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        first, settings = is_channels_first(self.data_format), (self.strides, self.padding, self.dilation_rate)

        @graph_op(self._kind.format(self.rank))
        def convolved(x: Any, kernels: Any) -> Tensor:
            return convolution.in_layout(first, type(self)._function, x, *kernels, *settings)

        y = convolved(inputs, self._made)
        y = graph_op("BiasAdd")(convolution.add_bias)(y, self.bias, first) if self.use_bias else y
        return activated(self.activation, y)


@positional(f"{_WINDOWS} dilation_rate activation use_bias {WEIGHTS}")
@declared
class _Plain(_Convolution):
    _function = convolution.conv

    _: dataclasses.KW_ONLY
    kernel_initializer: Any = None
    kernel_regularizer: Any = None
    kernel_constraint: Any = None

    def _kernels(self, channels: int) -> list[Any]:
        self.kernel = add_part(self, "kernel", [*self.kernel_size, channels, self.filters], self._names[0])
        return [self.kernel]


@positional(f"{_WINDOWS} activation use_bias {WEIGHTS}")
@declared
class _Transposed(_Plain):
    _kind = "conv{}d_transpose"
    _function = convolution.transposed_conv

    def _kernels(self, channels: int) -> list[Any]:
        self.kernel = add_part(self, "kernel", [*self.kernel_size, self.filters, channels], self._names[0])
        return [self.kernel]


@positional(f"""
    {_WINDOWS} dilation_rate depth_multiplier activation use_bias depthwise_initializer pointwise_initializer
    bias_initializer depthwise_regularizer pointwise_regularizer bias_regularizer activity_regularizer
    depthwise_constraint pointwise_constraint bias_constraint trainable name
""")
@declared
class _Separable(_Convolution):
    _kind = "separable_conv2d"
    _function: ClassVar[Callable[..., Tensor]] = convolution.separable_conv

    _: dataclasses.KW_ONLY
    depth_multiplier: int = 1
    depthwise_initializer: Any = None
    pointwise_initializer: Any = None
    depthwise_regularizer: Any = None
    pointwise_regularizer: Any = None
    depthwise_constraint: Any = None
    pointwise_constraint: Any = None

    def _kernels(self, channels: int) -> list[Any]:
        depthwise = [*self.kernel_size, channels, self.depth_multiplier]
        pointwise = [*[1] * self.rank, channels * self.depth_multiplier, self.filters]
        self.depthwise_kernel = add_part(self, "depthwise", depthwise, f"depthwise_{self._names[0]}")
        self.pointwise_kernel = add_part(self, "pointwise", pointwise, f"pointwise_{self._names[0]}")
        return [self.depthwise_kernel, self.pointwise_kernel]


class Depthwise(_Separable):
    """The first half of a separable convolution."""

    rank = 2
    _kind = "depthwise_conv2d"
    _function = convolution.depthwise_conv

    def _kernels(self, channels: int) -> list[Any]:
        self.filters, shape = channels * self.depth_multiplier, [*self.kernel_size, channels, self.depth_multiplier]
        return [add_part(self, "depthwise", shape, f"depthwise_{self._names[0]}")]


@positional("pool_size strides padding data_format name")
@declared
class _MaxPooling(Layer):
    rank: ClassVar[int]
    _kind = "MaxPool"

    pool_size: Any
    strides: Any
    padding: str = "valid"
    data_format: str = "channels_last"

    def call(self, inputs: Any) -> Any:
        first, padding = (
            is_channels_first(self.data_format),
            choice("padding", self.padding.lower(), ("valid", "same")),
        )
        sizes, strides = (per_axis(name, getattr(self, name), self.rank) for name in ("pool_size", "strides"))
        pooled = graph_op(("Squeeze", self._kind, f"{self._kind}3D")[self.rank - 1])(
            lambda x: convolution.in_layout(first, self._pooled, x, sizes, strides, padding)
        )
        return pooled(inputs)

    def _pooled(self, x: Tensor, sizes: Any, strides: Any, padding: str) -> Tensor:
        """In three dimensions, all that tie for the largest get the gradient."""
        return ops.max_pool(x, sizes, strides, padding, all_ties=self.rank == 3)


class _AveragePooling(_MaxPooling):
    _kind = "AvgPool"

    def _pooled(self, x: Tensor, sizes: Any, strides: Any, padding: str) -> Tensor:
        return ops.average_pool(x, sizes, strides, padding)


def _of_ranks(name: str, base: type[Layer], *ranks: int) -> list[Any]:
    return [type(name.format(rank), (base,), {"rank": rank, "__module__": __name__}) for rank in ranks]


Conv1D, Conv2D, Conv3D = _of_ranks("Conv{}D", _Plain, 1, 2, 3)
Conv2DTranspose, Conv3DTranspose = _of_ranks("Conv{}DTranspose", _Transposed, 2, 3)
SeparableConv1D, SeparableConv2D = _of_ranks("SeparableConv{}D", _Separable, 1, 2)
MaxPooling1D, MaxPooling2D, MaxPooling3D = _of_ranks("MaxPooling{}D", _MaxPooling, 1, 2, 3)
AveragePooling1D, AveragePooling2D, AveragePooling3D = _of_ranks("AveragePooling{}D", _AveragePooling, 1, 2, 3)
