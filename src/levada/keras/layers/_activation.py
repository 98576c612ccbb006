"""Activations as layers."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras import constraints, initializers, regularizers
from levada.keras.activations import get as get_activation, softmax
from levada.keras.dialects import differences
from levada.keras.engine.locating import call_on_own_lines
from levada.keras.layers._arguments import listed
from levada.keras.layers._base import BuiltinLayer
from levada.nn import activations


class _Pointwise(BuiltinLayer):
    supports_masking = True


class Activation(_Pointwise):
    """An activation function as a layer."""

    def __init__(self, activation: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = get_activation(activation)

    def call(self, inputs: Tensor) -> Tensor:
        return call_on_own_lines(self.activation, inputs)


class ReLU(_Pointwise):
    """`max(x, 0)`, with an optional ceiling, threshold and slope below it."""

    def __init__(
        self, max_value: float | None = None, negative_slope: float = 0.0, threshold: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.max_value, self.negative_slope, self.threshold = max_value, negative_slope, threshold
        for name in "max_value", "negative_slope", "threshold":
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"`{name}` cannot be negative, as {getattr(self, name)} is.")

    def call(self, inputs: Tensor) -> Tensor:
        return activations.clipped_relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(_Pointwise):
    """`x` above 0, and `negative_slope * x` below."""

    def __init__(self, negative_slope: float = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.negative_slope = negative_slope

    @property
    def alpha(self) -> float:
        return self.negative_slope

    def call(self, inputs: Tensor) -> Tensor:
        return activations.leaky_relu(inputs, self.negative_slope)


class ThresholdedReLU(_Pointwise):
    def __init__(self, theta: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.theta = theta

    def call(self, inputs: Tensor) -> Tensor:
        return activations.threshold(inputs, self.theta, 0)


class ELU(_Pointwise):
    def __init__(self, alpha: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs: Tensor) -> Tensor:
        return activations.elu(inputs, self.alpha)


class PReLU(_Pointwise):
    def __init__(
        self,
        alpha_initializer: Any = "zeros",
        alpha_regularizer: Any = None,
        alpha_constraint: Any = None,
        shared_axes: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.alpha_initializer = initializers.get(alpha_initializer)
        self.alpha_regularizer = regularizers.get(alpha_regularizer)
        self.alpha_constraint = constraints.get(alpha_constraint)
        self.shared_axes = shared_axes

    def build(self, input_shape: Any) -> None:
        shared = [axis % len(input_shape) for axis in listed(self.shared_axes or ())]
        self.alpha = self._weight(
            "alpha", *[1 if at in shared else size for at, size in enumerate(input_shape)][1:]
        )

    def call(self, inputs: Tensor) -> Tensor:
        return activations.leaky_relu(inputs, self.alpha)


class Softmax(_Pointwise):
    def __init__(self, axis: Any = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Tensor, mask: Any = None) -> Tensor:
        masking = "none" if mask is None else differences.SOFTMAX_MASKING(self._dialect)
        if masking == "zero":
            return activations.softmax(inputs, self.axis, mask)
        if masking == "add":
            inputs = inputs - 1e9 * (1 - ops.cast(mask, inputs.dtype))
        return softmax(inputs, self.axis)
