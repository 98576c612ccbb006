"""`tf.contrib.layers`, which is most of Slim: `tf.layers` with other names and defaults."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1 import initializers as initializers
from levada.tf.compat.v1.contrib._arguments import add_arg_scope as add_arg_scope
from levada.tf.compat.v1.contrib._conventions import collected, layout, model_scope
from levada.tf.compat.v1.contrib._variables import model_variable
from levada.tf.compat.v1.contrib._weights import xavier_initializer as xavier_initializer
from levada.tf.compat.v1.layers._base import activated, as_operand
from levada.tf.compat.v1.layers._spatial import Depthwise

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib._normalization import batch_norm as batch_norm, layer_norm as layer_norm
    from levada.tf.compat.v1.contrib._training import optimize_loss as optimize_loss
    from levada.tf.compat.v1.contrib._weights import (
        apply_regularization as apply_regularization,
        l1_l2_regularizer as l1_l2_regularizer,
        l1_regularizer as l1_regularizer,
        l2_regularizer as l2_regularizer,
        sum_regularizer as sum_regularizer,
        variance_scaling_initializer as variance_scaling_initializer,
    )

    xavier_initializer_conv2d = xavier_initializer

lazy.attach(__name__, "tf.contrib.layers")

_XAVIER = xavier_initializer()


def _weighted(
    kind: Callable[..., Any],
    default_name: str,
    inputs: Any,
    activation_fn: Any = tf.nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = initializers.zeros,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    """The layers with weights end with these arguments. One with a normalizer has no biases."""
    with model_scope(scope, default_name, reuse, variables_collections) as opened:
        layer = kind(use_bias=not normalizer_fn and biases_initializer is not None, trainable=trainable)
        for part in "kernel", "depthwise", "pointwise":
            setattr(
                layer, f"{part}_initializer", getattr(layer, f"{part}_initializer", None) or weights_initializer
            )
            setattr(layer, f"{part}_regularizer", weights_regularizer)
        layer.bias_initializer, layer.bias_regularizer = biases_initializer, biases_regularizer
        layer._scope, layer._names = opened, ("weights", "biases")
        outputs = layer(inputs)
        if normalizer_fn is not None:
            outputs = normalizer_fn(outputs, **normalizer_params or {})
        return collected(activated(activation_fn, outputs), outputs_collections)


@add_arg_scope
def fully_connected(inputs: Any, num_outputs: int, *args: Any, **kwargs: Any) -> Any:
    return _weighted(functools.partial(tf.layers.Dense, num_outputs), "fully_connected", inputs, *args, **kwargs)


@add_arg_scope
def convolution(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    *args: Any,
    **kwargs: Any,
) -> Any:
    inputs = as_operand(inputs)
    kind = functools.partial(
        getattr(tf.layers, f"Conv{len(inputs.shape) - 2}D"),
        num_outputs,
        kernel_size,
        stride,
        padding,
        layout(data_format),
        dilation_rate=rate,
    )
    return _weighted(kind, "Conv", inputs, *args, **kwargs)


@add_arg_scope
def convolution1d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    *args: Any,
    **kwargs: Any,
) -> Any:
    kind = functools.partial(
        tf.layers.Conv1D, num_outputs, kernel_size, stride, padding, layout(data_format), dilation_rate=rate
    )
    return _weighted(kind, "Conv", inputs, *args, **kwargs)


@add_arg_scope
def convolution2d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    *args: Any,
    **kwargs: Any,
) -> Any:
    kind = functools.partial(
        tf.layers.Conv2D, num_outputs, kernel_size, stride, padding, layout(data_format), dilation_rate=rate
    )
    return _weighted(kind, "Conv", inputs, *args, **kwargs)


@add_arg_scope
def convolution3d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    *args: Any,
    **kwargs: Any,
) -> Any:
    kind = functools.partial(
        tf.layers.Conv3D, num_outputs, kernel_size, stride, padding, layout(data_format), dilation_rate=rate
    )
    return _weighted(kind, "Conv", inputs, *args, **kwargs)


@add_arg_scope
def convolution2d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    *args: Any,
    **kwargs: Any,
) -> Any:
    kind = functools.partial(
        tf.layers.Conv2DTranspose, num_outputs, kernel_size, stride, padding, layout(data_format)
    )
    return _weighted(kind, "Conv2d_transpose", inputs, *args, **kwargs)


@add_arg_scope
def separable_convolution2d(
    inputs: Any,
    num_outputs: int | None,
    kernel_size: Any,
    depth_multiplier: int = 1,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Any = 1,
    activation_fn: Any = tf.nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    pointwise_initializer: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Without `num_outputs`, only the depthwise part."""
    settings = num_outputs or 0, kernel_size, stride, padding, layout(data_format)
    options = {
        "dilation_rate": rate,
        "depth_multiplier": depth_multiplier,
        "pointwise_initializer": pointwise_initializer,
    }
    kind = functools.partial(Depthwise if num_outputs is None else tf.layers.SeparableConv2D, *settings, **options)
    first = activation_fn, normalizer_fn, normalizer_params, weights_initializer
    return _weighted(kind, "SeparableConv2d", inputs, *first, *args, **kwargs)


@add_arg_scope
def max_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str | None = None,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    layer = tf.layers.MaxPooling2D(kernel_size, stride, padding, layout(data_format), name=scope or "MaxPool2D")
    return collected(layer(inputs), outputs_collections)


@add_arg_scope
def avg_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str | None = None,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    layer = tf.layers.AveragePooling2D(kernel_size, stride, padding, layout(data_format), name=scope or "AvgPool2D")
    return collected(layer(inputs), outputs_collections)


@add_arg_scope
def max_pool3d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str | None = None,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    layer = tf.layers.MaxPooling3D(kernel_size, stride, padding, layout(data_format), name=scope or "MaxPool3D")
    return collected(layer(inputs), outputs_collections)


@add_arg_scope
def avg_pool3d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str | None = None,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    layer = tf.layers.AveragePooling3D(kernel_size, stride, padding, layout(data_format), name=scope or "AvgPool3D")
    return collected(layer(inputs), outputs_collections)


@add_arg_scope
def flatten(inputs: Any, outputs_collections: Any = None, scope: Any = None) -> Any:
    """Lay each sample out as one row."""
    with tf.name_scope(scope, "Flatten"):
        return collected(tf.layers.flatten(inputs), outputs_collections)


@add_arg_scope
def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Any:
    outputs = tf.layers.dropout(inputs, 1 - keep_prob, noise_shape, seed, is_training, scope or "Dropout")
    return collected(outputs, outputs_collections)


def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Any:
    """`unique` changes no result."""
    if not (reuse or (vocab_size and embed_dim)):
        raise ValueError(
            f"Must specify vocab size and embedding dimension when not reusing: {vocab_size}, {embed_dim}."
        )
    with tf.variable_scope(scope, "EmbedSequence", reuse=reuse):
        options = {"initializer": initializer, "regularizer": regularizer, "trainable": trainable}
        return tf.nn.embedding_lookup(model_variable("embeddings", [vocab_size, embed_dim], **options), ids)


@add_arg_scope
def one_hot_encoding(
    labels: Any,
    num_classes: int,
    on_value: Any = 1.0,
    off_value: Any = 0.0,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    with tf.name_scope(scope, "OneHotEncoding"):
        return collected(tf.one_hot(labels, num_classes, on_value, off_value), outputs_collections)


@add_arg_scope
def softmax(logits: Any, scope: Any = None) -> Any:
    with tf.variable_scope(scope, "softmax"):
        return tf.identity(tf.nn.softmax(logits), name="Reshape_1")


def _chained(default_name: str, x: Any, layer: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    scope = options.pop("scope", None)
    with tf.variable_scope(scope, default_name):
        for number, own in enumerate(arguments, 1):
            x = layer(x, *own, **options, scope=f"{scope or getattr(layer, '__name__', 'repeat')}_{number}")
        return x


def repeat(inputs: Any, repetitions: int, layer: Any, *args: Any, **kwargs: Any) -> Any:
    return _chained("Repeat", inputs, layer, [args] * repetitions, kwargs)


def stack(inputs: Any, layer: Any, stack_args: Sequence[Any], **kwargs: Any) -> Any:
    return _chained("Stack", inputs, layer, [x if isinstance(x, list | tuple) else [x] for x in stack_args], kwargs)


# `repeat` and `stack` name their scopes after the functions, so it is the long names that define them.
conv1d, conv2d, conv3d = convolution1d, convolution2d, convolution3d
conv2d_transpose, separable_conv2d = convolution2d_transpose, separable_convolution2d
relu = functools.partial(fully_connected, activation_fn=tf.nn.relu)
relu6 = functools.partial(fully_connected, activation_fn=tf.nn.relu6)
linear = functools.partial(fully_connected, activation_fn=None)
