"""Activations as layers."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.activations import softmax
from levada.keras.dialects import differences
from levada.keras.engine.locating import call_on_own_lines
from levada.keras.layers._arguments import listed
from levada.keras.layers._declared import Declared
from levada.nn import activations


class _Pointwise(Declared):
    supports_masking = True


class Activation(_Pointwise):
    """An activation function as a layer."""

    activation: Any

    def call(self, inputs: Tensor) -> Tensor:
        return call_on_own_lines(self.activation, inputs)


class ReLU(_Pointwise):
    """`max(x, 0)`, with an optional ceiling, threshold and slope below it."""

    max_value: float | None = None
    negative_slope: float = 0.0
    threshold: float = 0.0

    def _prepare(self) -> None:
        for name in "max_value", "negative_slope", "threshold":
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"`{name}` cannot be negative, as {getattr(self, name)} is.")

    def call(self, inputs: Tensor) -> Tensor:
        return activations.clipped_relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(_Pointwise):
    """`x` above 0, and `negative_slope * x` below."""

    negative_slope: float = 0.3

    @property
    def alpha(self) -> float:
        return self.negative_slope

    def call(self, inputs: Tensor) -> Tensor:
        return activations.leaky_relu(inputs, self.negative_slope)


class ThresholdedReLU(_Pointwise):
    theta: float = 1.0

    def call(self, inputs: Tensor) -> Tensor:
        return activations.threshold(inputs, self.theta, 0)


class ELU(_Pointwise):
    alpha: float = 1.0

    def call(self, inputs: Tensor) -> Tensor:
        return activations.elu(inputs, self.alpha)


class PReLU(_Pointwise):
    alpha_initializer: Any = "zeros"
    alpha_regularizer: Any = None
    alpha_constraint: Any = None
    shared_axes: Any = None

    def build(self, input_shape: Any) -> None:
        shared = [axis % len(input_shape) for axis in listed(self.shared_axes or ())]
        self.alpha = self._weight(
            "alpha", *[1 if at in shared else size for at, size in enumerate(input_shape)][1:]
        )

    def call(self, inputs: Tensor) -> Tensor:
        return activations.leaky_relu(inputs, self.alpha)


class Softmax(_Pointwise):
    axis: Any = -1

    def call(self, inputs: Tensor, mask: Any = None) -> Tensor:
        masking = "none" if mask is None else differences.SOFTMAX_MASKING(self._dialect)
        if masking == "zero":
            return activations.softmax(inputs, self.axis, mask)
        if masking == "add":
            inputs = inputs - 1e9 * (1 - ops.cast(mask, inputs.dtype))
        return softmax(inputs, self.axis)
