"""Normalization over the batch, a sample, or groups of its channels."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.errors import ShapeError
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor
from levada.distribute.replicas import own_share, sum_over_samples
from levada.keras import constraints, initializers, regularizers
from levada.keras.dialects import differences
from levada.keras.engine.settings import call_state
from levada.keras.layers._arguments import count, fraction, listed
from levada.keras.layers._base import BuiltinLayer
from levada.nn import normalization

_LEAST_FUSED_EPSILON = 1.001e-5


class _Rescaled(BuiltinLayer):
    """After normalizing, it multiplies by `gamma` and adds `beta`."""

    supports_masking = True

    def __init__(self, axis: Any, epsilon: float, center: bool, scale: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis, self.epsilon, self.center, self.scale = axis, epsilon, center, scale

    def _set_beta_options(self, initializer: Any, regularizer: Any, constraint: Any) -> None:
        self.beta_initializer = initializers.get(initializer)
        self.beta_regularizer = regularizers.get(regularizer)
        self.beta_constraint = constraints.get(constraint)

    def _set_gamma_options(self, initializer: Any, regularizer: Any, constraint: Any) -> None:
        self.gamma_initializer = initializers.get(initializer)
        self.gamma_regularizer = regularizers.get(regularizer)
        self.gamma_constraint = constraints.get(constraint)

    def _make_weights(self, *shape: int) -> None:
        self.gamma = self._weight("gamma", *shape) if self.scale else None
        self.beta = self._weight("beta", *shape) if self.center else None


class BatchNormalization(_Rescaled):
    """Since TensorFlow 2, a layer that is not trainable uses its moving statistics, even in training.

    `synchronized` takes the statistics of all replicas' samples, rather than of each one's own. `fused=False` keeps
    the moving variance of images biased in `tf.keras`, as TensorFlow's plain ops have it.
    """

    fused: bool | None = None  # Pickles of release 0.1 lack it.

    def __init__(
        self,
        axis: Any = -1,
        momentum: float = 0.99,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        *,
        moving_mean_initializer: Any = "zeros",
        moving_variance_initializer: Any = "ones",
        synchronized: bool = False,
        fused: bool | None = None,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        if len(axes := listed(axis)) != 1:
            raise NotImplementedError(f"Levada lacks batch normalization with several axes, as in axis={axes}.")
        super().__init__(int(axes[0]), epsilon, center, scale, **kwargs)
        self._set_beta_options(beta_initializer, beta_regularizer, beta_constraint)
        self._set_gamma_options(gamma_initializer, gamma_regularizer, gamma_constraint)
        self.momentum, self.synchronized, self.fused = fraction("momentum", momentum), synchronized, fused
        self.moving_mean_initializer = initializers.get(moving_mean_initializer)
        self.moving_variance_initializer = initializers.get(moving_variance_initializer)

    def build(self, input_shape: Any) -> None:
        self._make_weights(size := self._fix_size(input_shape, self.axis, ndim=len(input_shape)))
        self.moving_mean = self._weight("moving_mean", size, trainable=False)
        self.moving_variance = self._weight("moving_variance", size, trainable=False)

    def call(self, inputs: Tensor, training: Any = None, mask: Any = None) -> Tensor:
        inputs, epsilon = ops.cast(inputs, self._compute_type), self.epsilon
        if epsilon < _LEAST_FUSED_EPSILON and differences.FUSED_BATCH_NORM_BOUNDS_EPSILON(self._dialect):
            epsilon = _LEAST_FUSED_EPSILON if self._is_fused(inputs) else epsilon
        if not training or not (self.trainable or differences.FROZEN_BATCH_NORM_USES_THE_BATCH(self._dialect)):
            averages = self.moving_mean, self.moving_variance
            return normalization.frozen_batch_norm(inputs, self.axis, *averages, self.gamma, self.beta, epsilon)
        if mask is not None and (self._is_fused(inputs) or not differences.BATCH_NORM_HEEDS_MASKS(self._dialect)):
            mask = None
        is_shared = self.synchronized and own_share() is not None
        outputs, mean, variance = normalization.batch_norm(
            inputs, self.axis, self.gamma, self.beta, epsilon, mask, sum_over_samples if is_shared else None
        )
        if not (call_state.is_frozen and differences.FROZEN_BATCH_NORM_USES_THE_BATCH(self._dialect)):
            normalization.update_average(self.moving_mean, mean, self.momentum)
            normalization.update_average(self.moving_variance, self._unbiased(variance, inputs), self.momentum)
        return outputs

    def _is_fused(self, inputs: Tensor) -> bool:
        """Whether the original runs TensorFlow's fused kernel."""
        if self.fused is False or self.synchronized or inputs.dtype is dtypes.float64:
            return False
        layout = inputs.rank, self.axis % inputs.rank
        return differences.FUSED_BATCH_NORMS.decide(lambda fused: layout in fused, self._dialect)

    def _unbiased(self, variance: Tensor, inputs: Tensor) -> Tensor:
        """With the corrections that the dialect makes. Keras 2 makes its own even after the fused kernel's."""
        is_fused, is_corrected = self._is_fused(inputs), differences.MOVING_VARIANCE_IS_CORRECTED(self._dialect)
        if not (is_fused or is_corrected):
            return variance
        samples = ops.cast(ops.size(inputs), variance.dtype) / variance.dims[0]
        if is_fused:
            variance = variance * (samples / ops.maximum(samples - 1, 1))
        return variance * (samples / (samples - (1 + self.epsilon))) if is_corrected else variance

    def get_config(self) -> dict[str, Any]:
        """No Keras writes `fused`, and Keras 3 refuses it."""
        return {key: value for key, value in super().get_config().items() if key != "fused"}


class LayerNormalization(_Rescaled):
    """Normalizes each sample over `axis`, and then scales and shifts it."""

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        *,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(axis, epsilon, center, scale, **kwargs)
        self._set_beta_options(beta_initializer, beta_regularizer, beta_constraint)
        self._set_gamma_options(gamma_initializer, gamma_regularizer, gamma_constraint)

    def build(self, input_shape: Any) -> None:
        self.axis = sorted(normalize_axis(self.name, axis, tuple(input_shape)) for axis in listed(self.axis))
        self._make_weights(*(self._fix_size(input_shape, axis, ndim=len(input_shape)) for axis in self.axis))

    def call(self, inputs: Tensor) -> Tensor:
        return normalization.layer_norm(inputs, self.axis, self.gamma, self.beta, self.epsilon)


class GroupNormalization(_Rescaled):
    """Normalizes each sample over groups of its channels. `groups=-1` gives each channel a group of its own."""

    def __init__(
        self,
        groups: int = 32,
        axis: Any = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        *,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(axis, epsilon, center, scale, **kwargs)
        self._set_beta_options(beta_initializer, beta_regularizer, beta_constraint)
        self._set_gamma_options(gamma_initializer, gamma_regularizer, gamma_constraint)
        self.groups = groups

    def build(self, input_shape: Any) -> None:
        channels = self._fix_size(input_shape, self.axis, ndim=len(input_shape))
        self.groups = channels if self.groups == -1 else count("groups", self.groups)
        if channels % self.groups:
            raise ShapeError(f"{self.groups} groups do not divide {channels} channels.")
        self._make_weights(channels)

    def call(self, inputs: Tensor) -> Tensor:
        images = ops.move_axis(inputs, self.axis, -1)
        outputs = normalization.group_norm(images, self.groups, self.gamma, self.beta, self.epsilon)
        return ops.move_axis(outputs, -1, self.axis)


class RMSNormalization(BuiltinLayer):
    def __init__(self, axis: Any = -1, epsilon: float = 1e-6, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis, self.epsilon = axis, epsilon

    def build(self, input_shape: Any) -> None:
        self.axis = sorted(listed(self.axis), key=lambda axis: axis % len(input_shape))
        sizes = [self._fix_size(input_shape, axis) for axis in self.axis]
        self.scale = self._weight("scale", *sizes, initializer="ones")

    def call(self, inputs: Tensor) -> Tensor:
        return normalization.rms_norm(inputs, self.axis, self.scale, self.epsilon)


class UnitNormalization(BuiltinLayer):
    supports_masking = True

    def __init__(self, axis: Any = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Tensor) -> Tensor:
        return normalization.l2_normalize(inputs, self.axis, differences.LEAST_SQUARED_NORM.value_in(self._dialect))
