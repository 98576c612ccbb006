"""Convolutions: plain, transposed, depthwise and separable."""

from typing import Any

from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import activations, constraints, initializers, regularizers
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice, count, per_axis
from levada.keras.layers._base import Spatial
from levada.keras.layers._lora import WithKernel
from levada.nn import convolution


class Sliding:
    """A layer that moves a kernel over `rank` axes of its input."""

    rank: int
    _may_be_causal = False

    def _set_window(self, kernel_size: Any, strides: Any, padding: Any, dilation_rate: Any) -> None:
        self.kernel_size = per_axis("kernel_size", kernel_size, self.rank)
        self.strides = per_axis("strides", strides, self.rank)
        self.dilation_rate = per_axis("dilation_rate", dilation_rate, self.rank)
        self.padding = padding if isinstance(padding, list | tuple) else str(padding).lower()
        self._movement = self.strides, self._checked_padding(), self.dilation_rate

    def _checked_padding(self) -> Any:
        causal = ["causal"] if self._may_be_causal and self.rank == 1 else []
        return choice("padding", self.padding, ["valid", "same", *causal])


class _Convolution(Sliding, Spatial):
    _may_be_causal = True
    _unused = ("groups", "kernel_initializer", "kernel_regularizer", "kernel_constraint")

    def __init__(
        self,
        kernel_size: Any,
        strides: Any,
        padding: Any,
        data_format: str | None,
        dilation_rate: Any,
        activation: Any,
        use_bias: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_data_format(data_format)
        self._set_window(kernel_size, strides, padding, dilation_rate)
        self.activation, self.use_bias = activations.get(activation), use_bias

    def _make_kernels(self, channels: int) -> int:
        """Returns the number of output channels."""
        raise NotImplementedError

    def build(self, input_shape: Any) -> None:
        filters = self._make_kernels(self._channels(input_shape))
        self.bias = self._weight("bias", filters) if self.use_bias else None

    def call(self, inputs: Tensor) -> Tensor:
        return self.activation(convolution.add_bias(super().call(inputs), self.bias, self._channels_first))


class _Conv(_Convolution, WithKernel):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        groups: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias, **kwargs)
        self.activity_regularizer = regularizers.get(activity_regularizer)
        self.filters, self.groups = count("filters", filters), groups
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def _checked_padding(self) -> Any:
        """Early `tf.keras` also takes a pair of amounts for each axis, as `tf.nn.conv2d` does."""
        if not isinstance(self.padding, list | tuple):
            return super()._checked_padding()
        pairs = [per_axis("padding", pair, 2, least=0) for pair in self.padding]
        spatial = pairs[2:] if self._channels_first else pairs[1:-1]
        if len(spatial) != self.rank or sum(map(sum, pairs)) != sum(map(sum, spatial)):
            raise ValueError(
                f"`padding` must be {self.rank + 2} pairs, zero for the batch and the channels: {pairs}."
            )
        return spatial

    def _make_kernels(self, channels: int) -> int:
        if channels % count("groups", self.groups) or self.filters % self.groups:
            raise ShapeError(f"{self.groups} groups must divide {channels} channels and {self.filters} filters.")
        self.kernel = self._weight("kernel", *self.kernel_size, channels // self.groups, self.filters)
        return self.filters

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self._adapt_if_asked()

    def convolution_op(self, inputs: Any, kernel: Any) -> Tensor:
        """A subclass may override this, for example to standardize the kernel."""
        return convolution.in_layout(self._channels_first, convolution.conv, inputs, kernel, *self._movement)

    def _in_layout(self, inputs: Tensor) -> Tensor:
        return self.convolution_op(inputs, self.kernel)


class _ConvTranspose(_Convolution):
    _may_be_causal = False

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = "valid",
        output_padding: Any = None,
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias, **kwargs)
        self.activity_regularizer = regularizers.get(activity_regularizer)
        self.filters, self.output_padding = count("filters", filters), output_padding
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        if output_padding is not None:
            self.output_padding = per_axis("output_padding", output_padding, self.rank, least=0)
            if any(extra >= stride for extra, stride in zip(self.output_padding, self.strides, strict=True)):
                raise ValueError(
                    f"`output_padding` {self.output_padding} must be less than `strides` {self.strides}."
                )

    def _make_kernels(self, channels: int) -> int:
        self.kernel = self._weight("kernel", *self.kernel_size, self.filters, channels)
        return self.filters

    def _on_images(self, images: Tensor) -> Tensor:
        return convolution.transposed_conv(images, self.kernel, *self._movement, self.output_padding)


class _DepthwiseConv(_Convolution):
    def __init__(
        self,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = "valid",
        depth_multiplier: int = 1,
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias, **kwargs)
        self.activity_regularizer = regularizers.get(activity_regularizer)
        self.depth_multiplier = count("depth_multiplier", depth_multiplier)
        self.depthwise_initializer = initializers.get(depthwise_initializer)
        self.depthwise_regularizer = regularizers.get(depthwise_regularizer)
        self.depthwise_constraint = constraints.get(depthwise_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def _make_kernels(self, channels: int) -> int:
        self.kernel = self._weight("kernel", *self.kernel_size, channels, self.depth_multiplier, role="depthwise")
        return channels * self.depth_multiplier

    @property
    def depthwise_kernel(self) -> Any:
        return self.kernel

    def _on_images(self, images: Tensor) -> Tensor:
        return convolution.depthwise_conv(images, self.kernel, *self._movement)


class _SeparableConv(_Convolution):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        pointwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_size, strides, padding, data_format, dilation_rate, activation, use_bias, **kwargs)
        self.activity_regularizer = regularizers.get(activity_regularizer)
        self.filters, self.depth_multiplier = count("filters", filters), count("depth_multiplier", depth_multiplier)
        self.depthwise_initializer = initializers.get(depthwise_initializer)
        self.depthwise_regularizer = regularizers.get(depthwise_regularizer)
        self.depthwise_constraint = constraints.get(depthwise_constraint)
        self.pointwise_initializer = initializers.get(pointwise_initializer)
        self.pointwise_regularizer = regularizers.get(pointwise_regularizer)
        self.pointwise_constraint = constraints.get(pointwise_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def _make_kernels(self, channels: int) -> int:
        spatial = (*self.kernel_size, channels, self.depth_multiplier)
        mixing = (*[1] * self.rank, channels * self.depth_multiplier, self.filters)
        self.depthwise_kernel = self._weight("depthwise_kernel", *spatial, role="depthwise")
        self.pointwise_kernel = self._weight("pointwise_kernel", *mixing, role="pointwise")
        return self.filters

    def _on_images(self, images: Tensor) -> Tensor:
        return convolution.separable_conv(images, self.depthwise_kernel, self.pointwise_kernel, *self._movement)


class Conv1D(_Conv):
    """A convolution along one axis, such as time."""

    rank = 1


class Conv2D(_Conv):
    """A convolution over height and width."""

    rank = 2


class Conv3D(_Conv):
    rank = 3


class Conv1DTranspose(_ConvTranspose):
    rank = 1
    _follows_image_format = differences.RARE_SEQUENCES_FOLLOW_THE_IMAGE_FORMAT


class Conv2DTranspose(_ConvTranspose):
    """The transpose of a convolution, which enlarges an image by its strides."""

    rank = 2


class Conv3DTranspose(_ConvTranspose):
    rank = 3


class DepthwiseConv1D(_DepthwiseConv):
    rank = 1
    _follows_image_format = differences.RARE_SEQUENCES_FOLLOW_THE_IMAGE_FORMAT


class DepthwiseConv2D(_DepthwiseConv):
    rank = 2


class SeparableConv1D(_SeparableConv):
    rank = 1
    _follows_image_format = differences.RARE_SEQUENCES_FOLLOW_THE_IMAGE_FORMAT


class SeparableConv2D(_SeparableConv):
    """A convolution of each channel alone, and then a 1x1 one that mixes them."""

    rank = 2


Convolution1D, Convolution1DTranspose, SeparableConvolution1D = Conv1D, Conv1DTranspose, SeparableConv1D
Convolution2D, Convolution2DTranspose, SeparableConvolution2D = Conv2D, Conv2DTranspose, SeparableConv2D
Convolution3D, Convolution3DTranspose = Conv3D, Conv3DTranspose
