"""Dense layers, dropout, flattening and batch normalization."""

from typing import Any, ClassVar

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.nn import dense, dropout, normalization
from levada.tf._conventions import active_graph, graph_op, refuse
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1.layers._base import Layer, activated
from levada.tf.compat.v1.train._averages import assign_moving_average


def is_channels_first(data_format: str) -> bool:
    if data_format.lower() not in ("channels_first", "channels_last"):
        raise ValueError(f"`data_format` must be 'channels_first' or 'channels_last', not {data_format!r}.")
    return data_format.lower() == "channels_first"


def either(training: Any, if_true: Any, if_false: Any) -> Any:
    """Within an op, the result of one of two functions. `training` is a tensor or a Python value."""
    if isinstance(training, Operand):
        return ops.cond(training, if_true, if_false)
    return if_true() if training else if_false()


class Dense(Layer):
    """`activation(inputs @ kernel + bias)`."""

    _names = "kernel", "bias"

    def __init__(
        self,
        units: int,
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
        super().__init__(activity_regularizer=activity_regularizer, trainable=trainable, name=name, **kwargs)
        self.units = units
        self.activation = activation
        self.use_bias = use_bias
        self.kernel_initializer, self.bias_initializer = kernel_initializer, bias_initializer
        self.kernel_regularizer, self.bias_regularizer = kernel_regularizer, bias_regularizer
        self.kernel_constraint, self.bias_constraint = kernel_constraint, bias_constraint

    def build(self, input_shape: Any) -> None:
        shape = [self._size_of(TensorShape(input_shape).with_rank_at_least(2), -1), int(self.units)]
        self.kernel = add_part(self, "kernel", shape, self._names[0])
        self.bias = add_part(self, "bias", shape[1:], self._names[1]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        y = graph_op("MatMul" if inputs.ndim == 2 else "Tensordot")(dense.dense)(inputs, self.kernel, None)
        return activated(
            self.activation, graph_op("BiasAdd")(lambda y, b: y + b)(y, self.bias) if self.use_bias else y
        )


def add_part(layer: Layer, part: str, shape: Any, name: Any = None, trainable: bool = True) -> Any:
    """A weight, by the layer's `part_initializer`, `part_regularizer` and `part_constraint`."""
    options = {x: getattr(layer, f"{part}_{x}", None) for x in ("initializer", "regularizer", "constraint")}
    return layer.add_weight(name or part, shape, trainable=trainable, **options)


def _dropped(x: Any, rate: Any, noise_shape: Any, seed: int | None, training: Any) -> Tensor:
    if not isinstance(rate, Operand) and not 0 <= rate <= 1:
        raise ValueError(f"dropout: `rate` must be between 0 and 1, but is {rate}.")
    return either(training, lambda: dropout.dropout(ops.random.next_key(seed), x, rate, noise_shape), x.as_tensor)


class Dropout(Layer):
    def __init__(
        self, rate: Any = 0.5, noise_shape: Any = None, seed: int | None = None, name: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.rate = rate
        self.noise_shape = noise_shape
        self.seed = seed

    def call(self, inputs: Any, training: Any = False) -> Any:
        kind = "cond/Merge" if isinstance(training, Operand) else "dropout" if training else "Identity"
        return graph_op(kind)(_dropped)(inputs, self.rate, self.noise_shape, self.seed, training)


@graph_op("Reshape")
def _flattened(x: Any, channels_first: bool) -> Tensor:
    x = convert(x)
    if x.ndim == 1:
        return ops.expand_dims(x, 1)
    return ops.flatten(ops.move_axis(x, 1, -1) if channels_first else x, 1)


class Flatten(Layer):
    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = data_format

    def call(self, inputs: Any) -> Any:
        return _flattened(inputs, is_channels_first(self.data_format or "channels_last"))


def _normalized(x: Any, axis: int, weights: Any, epsilon: float, training: Any, is_fused: bool) -> Any:
    """The result, and the statistics to follow. TensorFlow's fused kernel gives the unbiased variance."""
    scale, offset, mean, variance = (None if weight is None else convert(weight) for weight in weights)
    epsilon = max(epsilon, 1.001e-5) if is_fused else epsilon

    def by_batch() -> Any:
        y, mean, variance = normalization.batch_norm(x, axis, scale, offset, epsilon)
        count = ops.cast(ops.size(x) // ops.size(mean), y.dtype)
        return y, mean, variance * (count / ops.maximum(count - 1, 1)) if is_fused else variance

    def by_averages() -> Any:
        return normalization.frozen_batch_norm(x, axis, mean, variance, scale, offset, epsilon), mean, variance

    return either(training, by_batch, by_averages)


class BatchNormalization(Layer):
    """In a graph, the moving statistics change only when the ops in `GraphKeys.UPDATE_OPS` run."""

    _fused_ranks: ClassVar[tuple[int, ...]] = (4,)
    _debiases_mean = False

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = initializers.zeros,
        gamma_initializer: Any = initializers.ones,
        moving_mean_initializer: Any = initializers.zeros,
        moving_variance_initializer: Any = initializers.ones,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: Any = None,
        renorm_momentum: float = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Any = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        self.axis = axis
        self.momentum = momentum
        self.epsilon = epsilon
        self.center = center
        self.scale = scale
        self.beta_initializer, self.gamma_initializer = beta_initializer, gamma_initializer
        self.moving_mean_initializer = moving_mean_initializer
        self.moving_variance_initializer = moving_variance_initializer
        self.beta_regularizer, self.gamma_regularizer = beta_regularizer, gamma_regularizer
        self.beta_constraint, self.gamma_constraint = beta_constraint, gamma_constraint
        self.renorm = renorm
        self.renorm_clipping = renorm_clipping
        self.renorm_momentum = renorm_momentum
        self.fused = fused
        self.virtual_batch_size = virtual_batch_size
        self.adjustment = adjustment

    def _order(self) -> tuple[str, str]:
        return "gamma", "beta"

    def build(self, input_shape: Any) -> None:
        shape, (axis, *others) = TensorShape(input_shape), [self.axis] if isinstance(self.axis, int) else self.axis
        lacking = {
            "renorm": self.renorm,
            "virtual_batch_size": self.virtual_batch_size,
            "adjustment": self.adjustment,
        }
        refuse("layers.batch_normalization", axis=others or None, **lacking)
        sizes = [self._size_of(shape, axis)]
        self._axis = axis % len(shape)
        self.fused = self.fused is not False and shape.rank in self._fused_ranks and self._axis in (1, 3)
        used = {"gamma": self.scale, "beta": self.center}
        made = {part: add_part(self, part, sizes) for part in self._order() if used[part]}
        self.gamma, self.beta = made.get("gamma"), made.get("beta")
        self.moving_mean = add_part(self, "moving_mean", sizes, trainable=False)
        self.moving_variance = add_part(self, "moving_variance", sizes, trainable=False)
        self.built = True

    def call(self, inputs: Any, training: Any = False) -> Any:
        averages = self.moving_mean, self.moving_variance
        weights = self.gamma, self.beta, *averages
        kind = "cond/Merge" if isinstance(training, Operand) else "FusedBatchNorm"
        normalized = graph_op(kind if self.fused else "batch_normalization")(_normalized)
        y, *statistics = normalized(inputs, self._axis, weights, self.epsilon, training, self.fused)
        if (isinstance(training, Operand) or training) and self._follows_batches():
            for average, value in zip(averages, statistics, strict=True):
                is_debiased = self._debiases_mean and average is self.moving_mean
                self.add_update(assign_moving_average(average, value, self.momentum, is_debiased))
        return y

    def _follows_batches(self) -> bool:
        return self.trainable or active_graph() is None
