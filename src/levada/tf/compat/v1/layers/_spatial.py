"""Convolutions and pooling."""

from collections.abc import Callable
from typing import Any, ClassVar

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.layers._arguments import choice, per_axis
from levada.nn import convolution
from levada.tf._conventions import graph_op
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1.layers._base import Layer, activated
from levada.tf.compat.v1.layers._core import add_part, is_channels_first


class _Convolution(Layer):
    """A subclass makes its kernels, which `_function` takes after the images."""

    rank: ClassVar[int]
    _function: ClassVar[Callable[..., Tensor]]
    _kind = "conv{}d"
    """The function of `tf.nn` that its operation is named after."""
    _names = "kernel", "bias"

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.filters = filters
        self.kernel_size = kernel_size
        self.strides = strides
        self.padding = padding
        self.data_format = data_format
        self.dilation_rate = dilation_rate
        self.activation = activation
        self.use_bias = use_bias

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


class _Plain(_Convolution):
    _function = convolution.conv

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = initializers.zeros,
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        common = filters, kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias
        super().__init__(
            *common, activity_regularizer=activity_regularizer, trainable=trainable, name=name, **kwargs
        )
        self.kernel_initializer, self.bias_initializer = kernel_initializer, bias_initializer
        self.kernel_regularizer, self.bias_regularizer = kernel_regularizer, bias_regularizer
        self.kernel_constraint, self.bias_constraint = kernel_constraint, bias_constraint

    def _kernels(self, channels: int) -> list[Any]:
        self.kernel = add_part(self, "kernel", [*self.kernel_size, channels, self.filters], self._names[0])
        return [self.kernel]


class _Transposed(_Plain):
    _kind = "conv{}d_transpose"
    _function = convolution.transposed_conv

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = initializers.zeros,
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            filters=filters,
            kernel_size=kernel_size,
            strides=strides,
            padding=padding,
            data_format=data_format,
            activation=activation,
            use_bias=use_bias,
            kernel_initializer=kernel_initializer,
            bias_initializer=bias_initializer,
            kernel_regularizer=kernel_regularizer,
            bias_regularizer=bias_regularizer,
            activity_regularizer=activity_regularizer,
            kernel_constraint=kernel_constraint,
            bias_constraint=bias_constraint,
            trainable=trainable,
            name=name,
            **kwargs,
        )

    def _kernels(self, channels: int) -> list[Any]:
        self.kernel = add_part(self, "kernel", [*self.kernel_size, self.filters, channels], self._names[0])
        return [self.kernel]


class _Separable(_Convolution):
    _kind = "separable_conv2d"
    _function: ClassVar[Callable[..., Tensor]] = convolution.separable_conv

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = None,
        pointwise_initializer: Any = None,
        bias_initializer: Any = initializers.zeros,
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        common = filters, kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias
        super().__init__(
            *common, activity_regularizer=activity_regularizer, trainable=trainable, name=name, **kwargs
        )
        self.depth_multiplier = depth_multiplier
        self.depthwise_initializer, self.pointwise_initializer = depthwise_initializer, pointwise_initializer
        self.bias_initializer = bias_initializer
        self.depthwise_regularizer, self.pointwise_regularizer = depthwise_regularizer, pointwise_regularizer
        self.bias_regularizer = bias_regularizer
        self.depthwise_constraint, self.pointwise_constraint = depthwise_constraint, pointwise_constraint
        self.bias_constraint = bias_constraint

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


class _MaxPooling(Layer):
    rank: ClassVar[int]
    _kind = "MaxPool"

    def __init__(
        self,
        pool_size: Any,
        strides: Any,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.pool_size = pool_size
        self.strides = strides
        self.padding = padding
        self.data_format = data_format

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


class Conv1D(_Plain):
    rank = 1


class Conv2D(_Plain):
    rank = 2


class Conv3D(_Plain):
    rank = 3


class Conv2DTranspose(_Transposed):
    rank = 2


class Conv3DTranspose(_Transposed):
    rank = 3


class SeparableConv1D(_Separable):
    rank = 1


class SeparableConv2D(_Separable):
    rank = 2


class MaxPooling1D(_MaxPooling):
    rank = 1


class MaxPooling2D(_MaxPooling):
    rank = 2


class MaxPooling3D(_MaxPooling):
    rank = 3


class AveragePooling1D(_AveragePooling):
    rank = 1


class AveragePooling2D(_AveragePooling):
    rank = 2


class AveragePooling3D(_AveragePooling):
    rank = 3
