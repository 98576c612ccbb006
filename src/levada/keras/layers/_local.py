"""Keras 2's convolutions with other weights at each position."""

import math
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import activations
from levada.keras.layers._arguments import choice, count
from levada.keras.layers._base import Spatial
from levada.keras.layers._convolution import Sliding
from levada.nn.convolution import add_bias


class _LocallyConnected(Sliding, Spatial):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(activity_regularizer=activity_regularizer, **kwargs)
        self.filters, self.activation, self.use_bias = (
            count("filters", filters),
            activations.get(activation),
            use_bias,
        )
        self.implementation = choice(
            "implementation", implementation, [1]
        )  # The others lay out their kernels anew.
        self._set_data_format(data_format)
        self._set_window(kernel_size, strides, choice("padding", padding.lower(), ["valid"]), 1)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def build(self, input_shape: Any) -> None:
        extents = tuple(input_shape[2:] if self._channels_first else input_shape[1:-1])
        if None in extents:
            raise ShapeError(f"Layer '{self.name}' needs the sizes of its input, but they are {extents}.")
        axes = zip(extents, self.kernel_size, self.strides, strict=True)
        self._positions = tuple((extent - size) // stride + 1 for extent, size, stride in axes)
        window = math.prod(self.kernel_size) * self._channels(input_shape)
        self.kernel = self._weight("kernel", math.prod(self._positions), window, self.filters)
        self.bias = self._weight("bias", *self._positions, self.filters) if self.use_bias else None

    def _on_images(self, images: Tensor) -> Tensor:
        positions, window, filters = self.kernel.dims
        patches = ops.patches(images, self.kernel_size, self.strides)
        if self._channels_first:  # The kernel's rows then go channel by channel.
            patches = ops.move_axis(patches, -1, self.rank + 1)
        outputs = ops.einsum("bpw,pwf->bpf", ops.reshape(patches, [-1, positions, window]), self.kernel)
        return ops.reshape(outputs, [-1, *self._positions, filters])

    def call(self, inputs: Tensor) -> Tensor:
        outputs = super().call(inputs)
        if self.bias is not None and self._channels_first:  # Keras reshapes the bias, rather than transpose it.
            return self.activation(outputs + ops.reshape(self.bias, [self.filters, *self._positions]))
        return self.activation(add_bias(outputs, self.bias, False))


class LocallyConnected1D(_LocallyConnected):
    rank = 1


class LocallyConnected2D(_LocallyConnected):
    rank = 2
