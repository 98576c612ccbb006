"""Batch and layer normalization."""

from typing import Any

from levada.nn import normalization
from levada.tf._conventions import graph_op, refuse
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1 import initializers, layers
from levada.tf.compat.v1.contrib._arguments import add_arg_scope
from levada.tf.compat.v1.contrib._conventions import collected, layout, model_scope
from levada.tf.compat.v1.layers._base import activated, as_operand


@add_arg_scope
def batch_norm(
    inputs: Any,
    decay: Any = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Any = None,
    param_regularizers: Any = None,
    updates_collections: Any = tf.GraphKeys.UPDATE_OPS,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: Any = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
) -> Any:
    """With `updates_collections=None`, the moving statistics change whenever the result is computed."""
    refuse("contrib.layers.batch_norm", batch_weights=batch_weights, renorm=renorm)
    options = {f"{part}_initializer": x for part, x in (param_initializers or {}).items()}
    options |= {f"{part}_regularizer": x for part, x in (param_regularizers or {}).items()}
    inputs, axis = as_operand(inputs), 1 if layout(data_format) == "channels_first" else -1
    with model_scope(scope, "BatchNorm", reuse, variables_collections) as opened:
        layer = _BatchNorm(axis, decay, epsilon, center, scale, fused=fused, trainable=trainable, **options)
        layer._debiases_mean = zero_debias_moving_mean
        is_fused_matrix = fused is not False and inputs.ndim == 2
        if is_fused_matrix or zero_debias_moving_mean or updates_collections != tf.GraphKeys.UPDATE_OPS:
            layer.keys = updates_collections or ()
        outputs = layer(inputs, training=is_training, scope=opened)
        if updates_collections is None:
            with tf.control_dependencies(layer.updates):
                outputs = tf.identity(outputs)
        return collected(activated(activation_fn, outputs), outputs_collections)


class _BatchNorm(layers.BatchNormalization):
    keys: Any = None
    """Where Slim has code of its own rather than call `tf.layers`, the collections for the updates."""
    _fused_ranks = (2, 4)

    def _order(self) -> tuple[str, str]:
        return super()._order() if self.keys is None else ("beta", "gamma")

    def _follows_batches(self) -> bool:
        return self.keys is not None or super()._follows_batches()

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        if self.keys is None:
            return super().add_update(updates)
        self.updates.append(updates)
        tf.add_to_collections(self.keys, updates)


@add_arg_scope
def layer_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    activation_fn: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Any = None,
) -> Any:
    inputs = as_operand(inputs)
    axes = list(range(len(inputs.shape)))[begin_norm_axis:]
    with model_scope(scope, "LayerNorm", reuse, variables_collections):
        sizes = inputs.shape[begin_params_axis:]
        beta, gamma = (
            tf.get_variable(name, sizes, inputs.dtype, start, trainable=trainable) if is_used else None
            for name, start, is_used in (("beta", initializers.zeros, center), ("gamma", initializers.ones, scale))
        )
        outputs = graph_op("batch_normalization")(normalization.standardize)(
            inputs, *tf.nn.moments(inputs, axes, keep_dims=True), gamma, beta, 1e-12
        )
        return collected(activated(activation_fn, outputs), outputs_collections)
