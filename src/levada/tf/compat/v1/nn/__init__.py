"""`tf.nn`: what TensorFlow 2 changed of it. The other names are TensorFlow 2's."""

from typing import TYPE_CHECKING, Any

from levada import ops, tf
from levada.core import lazy
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Operand, Tensor
from levada.nn import normalization
from levada.tf._conventions import graph_op, op, refuse
from levada.tf.compat.v1._old_keywords import one_of, required
from levada.tf.compat.v1._placing import beside

if TYPE_CHECKING:
    from levada.tf.compat.v1._renamed import (
        depth_to_space as depth_to_space,
        space_to_depth as space_to_depth,
        top_k as top_k,
    )
    from levada.tf.compat.v1.nn import rnn_cell as rnn_cell
    from levada.tf.compat.v1.nn._rnn import (
        bidirectional_dynamic_rnn as bidirectional_dynamic_rnn,
        dynamic_rnn as dynamic_rnn,
        static_bidirectional_rnn as static_bidirectional_rnn,
        static_rnn as static_rnn,
    )
    from levada.tf.nn import (
        atrous_conv2d as atrous_conv2d,
        atrous_conv2d_transpose as atrous_conv2d_transpose,
        avg_pool1d as avg_pool1d,
        avg_pool3d as avg_pool3d,
        batch_normalization as batch_normalization,
        bias_add as bias_add,
        compute_average_loss as compute_average_loss,
        conv1d_transpose as conv1d_transpose,
        conv_transpose as conv_transpose,
        elu as elu,
        gelu as gelu,
        l2_loss as l2_loss,
        l2_normalize as l2_normalize,
        leaky_relu as leaky_relu,
        local_response_normalization as local_response_normalization,
        log_poisson_loss as log_poisson_loss,
        lrn as lrn,
        max_pool1d as max_pool1d,
        max_pool2d as max_pool2d,
        max_pool3d as max_pool3d,
        relu as relu,
        relu6 as relu6,
        scale_regularization_loss as scale_regularization_loss,
        selu as selu,
        sigmoid as sigmoid,
        silu as silu,
        softplus as softplus,
        softsign as softsign,
        swish as swish,
        tanh as tanh,
        zero_fraction as zero_fraction,
    )
    from levada.tf.random import (
        log_uniform_candidate_sampler as log_uniform_candidate_sampler,
        uniform_candidate_sampler as uniform_candidate_sampler,
    )

lazy.attach(__name__, "tf.nn")


def conv1d(
    value: Any = None,
    filters: Any = None,
    stride: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: Any = None,
    data_format: Any = None,
    name: str | None = None,
    input: Any = None,
    dilations: Any = None,
) -> Tensor:
    input, filters = required(value=value, input=input), required(filters=filters)
    return tf.nn.conv1d(input, filters, stride, required(padding=padding), data_format, dilations, name)


def conv2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: Any = None,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """The convolution of images by filters of shape (height, width, inputs, outputs)."""
    filters = required(filter=filter, filters=filters)
    return tf.nn.conv2d(input, filters, strides, required(padding=padding), data_format, dilations, name)


def conv3d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    filters = required(filter=filter, filters=filters)
    return tf.nn.conv3d(input, filters, strides, required(padding=padding), data_format, dilations, name)


def conv2d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: Any = None,
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    operands = (
        required(value=value, input=input),
        required(filter=filter, filters=filters),
        required(output_shape=output_shape),
    )
    return tf.nn.conv2d_transpose(*operands, strides, padding, data_format, dilations, name)


def conv3d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: Any = None,
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    operands = (
        required(value=value, input=input),
        required(filter=filter, filters=filters),
        required(output_shape=output_shape),
    )
    return tf.nn.conv3d_transpose(*operands, strides, padding, data_format, dilations, name)


def convolution(
    input: Any,
    filter: Any = None,
    padding: Any = "VALID",
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    filters, dilations = (
        required(filter=filter, filters=filters),
        one_of(dilation_rate=dilation_rate, dilations=dilations),
    )
    return tf.nn.convolution(input, filters, strides, padding, data_format, dilations, name)


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: Any = None,
    dilations: Any = None,
) -> Tensor:
    dilations = one_of(rate=rate, dilations=dilations)
    return tf.nn.depthwise_conv2d(input, filter, strides, padding, data_format, dilations, name)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: Any = None,
    dilations: Any = None,
) -> Tensor:
    dilations = one_of(rate=rate, dilations=dilations)
    return tf.nn.separable_conv2d(
        input, depthwise_filter, pointwise_filter, strides, padding, data_format, dilations, name
    )


def max_pool(
    value: Any = None,
    ksize: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: Any = None,
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The largest value in each window."""
    input, ksize = required(value=value, input=input), required(ksize=ksize)
    return tf.nn.max_pool(input, ksize, strides, required(padding=padding), data_format, name)


def avg_pool(
    value: Any = None,
    ksize: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: Any = None,
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The mean of each window."""
    input, ksize = required(value=value, input=input), required(ksize=ksize)
    return tf.nn.avg_pool(input, ksize, strides, required(padding=padding), data_format, name)


avg_pool2d = avg_pool


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    padding: Any = "VALID",
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: Any = None,
    dilations: Any = None,
) -> Tensor:
    dilations = one_of(dilation_rate=dilation_rate, dilations=dilations)
    return tf.nn.pool(input, window_shape, pooling_type, strides, padding, data_format, dilations, name)


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Logits as probabilities that sum to 1 along `axis`, by default the last."""
    return tf.nn.softmax(logits, one_of(axis=axis, dim=dim), name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    return tf.nn.log_softmax(logits, one_of(axis=axis, dim=dim), name)


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """Whether each target is among its row's `k` largest predictions."""
    return tf.nn.in_top_k(targets, predictions, k, name)


def crelu(features: Any, name: str | None = None, axis: int = -1) -> Tensor:
    return tf.nn.crelu(features, axis, name)


def weighted_moments(
    x: Any, axes: Any, frequency_weights: Any, name: str | None = None, keep_dims: Any = None, keepdims: Any = None
) -> tuple[Tensor, Tensor]:
    return tf.nn.weighted_moments(
        x, axes, frequency_weights, bool(one_of(keep_dims=keep_dims, keepdims=keepdims)), name
    )


def moments(
    x: Any, axes: Any, shift: Any = None, name: str | None = None, keep_dims: Any = None, keepdims: Any = None
) -> tuple[Tensor, ...]:
    """The mean and the variance. Checkpoints know their moving averages by the names of these two."""
    keepdims = bool(one_of(keep_dims=keep_dims, keepdims=keepdims))
    with tf.name_scope(name or "moments"):
        found = tf.nn.moments(x, axes, shift, keepdims)
        names = ("mean", "variance") if keepdims else ("Squeeze", "Squeeze_1")
        return tuple(tf.identity(y, name=own) for y, own in zip(found, names, strict=True))


def _refuse_shards(function: str, weights: Any) -> None:
    """A `partition_strategy` says how rows are dealt among the shards of a table, so it is moot for one table."""
    is_sharded = isinstance(weights, list | tuple) and len(weights) > 1 and isinstance(weights[0], Operand)
    refuse(f"nn.{function}", shards=is_sharded)


def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = None,
) -> Tensor:
    """The noise-contrastive loss of each sample, against a few classes drawn at random."""
    _refuse_shards("nce_loss", weights)
    return tf.nn.nce_loss(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        name,
    )


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = None,
    seed: Any = None,
) -> Tensor:
    _refuse_shards("sampled_softmax_loss", weights)
    return tf.nn.sampled_softmax_loss(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        seed,
        name,
    )


@graph_op("embedding_lookup")
def _embedding_lookup(params: Any, ids: Any, partition_strategy: str, max_norm: Any) -> Tensor:
    shards = params if isinstance(params, list | tuple) and isinstance(params[0], Operand) else [params]
    table, ids = convert(shards[0]) if len(shards) == 1 else ops.concat(shards, 0), convert(ids)
    flat = ops.reshape(ids, [-1])  # With a known rank, the gradient stays sparse.
    if partition_strategy == "mod" and len(shards) > 1:
        starts = ops.cumulative("sum", [len(convert(shard)) for shard in shards], exclusive=True)
        flat = ops.cast(ops.gather(starts, flat % len(shards)), flat.dtype) + flat // len(shards)
    with beside(shards[0]):
        rows = tf.nn.embedding_lookup(table, flat, max_norm)
    result = ops.reshape(rows, ops.concat([ops.shape(ids), ops.shape(table)[1:]], 0))
    result.set_shape(ids.shape.concatenate(table.shape[1:]))
    return result


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    """The rows of a table that `ids` name."""
    return _embedding_lookup(params, ids, partition_strategy, max_norm, name=name)


@op
def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Any = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Keep each value with the chance `keep_prob`, scaled up to make up for the others."""
    if (keep_prob is None) == (rate is None):
        raise ValueError("dropout: give one of `keep_prob` and `rate`.")
    rate = 1 - keep_prob if rate is None else rate
    return convert(x) if not isinstance(rate, Operand) and rate == 0 else tf.nn.dropout(x, rate, noise_shape, seed)


def _refuse_positional(function: str, arguments: tuple[Any, ...]) -> None:
    """Early releases took the logits first, so their calls without keywords would be silently wrong."""
    if arguments:
        raise ValueError(f"Only call `{function}` with named arguments (labels=..., logits=..., ...).")


@graph_op("softmax_cross_entropy_with_logits_sg")
def _against_fixed_labels(labels: Any, logits: Any, axis: int | None, dim: int | None) -> Tensor:
    return softmax_cross_entropy_with_logits_v2(ops.stop_gradient(labels), logits, axis, dim=dim)


def softmax_cross_entropy_with_logits(
    *args: Any, labels: Any = None, logits: Any = None, dim: Any = None, name: str | None = None, axis: Any = None
) -> Tensor:
    """Each sample's cross-entropy, from logits and a distribution as its label."""
    _refuse_positional("softmax_cross_entropy_with_logits", args)
    return _against_fixed_labels(required(labels=labels), required(logits=logits), axis, dim, name=name)


def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: Any = None, name: str | None = None, dim: Any = None
) -> Tensor:
    """Each sample's cross-entropy, with a gradient for the labels too."""
    axis = one_of(axis=axis, dim=dim)
    return tf.nn.softmax_cross_entropy_with_logits(labels, logits, -1 if axis is None else axis, name)


def sparse_softmax_cross_entropy_with_logits(
    *args: Any, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """Each sample's cross-entropy, from logits and a class's number."""
    _refuse_positional("sparse_softmax_cross_entropy_with_logits", args)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(required(labels=labels), required(logits=logits), name)


def sigmoid_cross_entropy_with_logits(
    *args: Any, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """Each element's cross-entropy, from its logit and a label from 0 to 1."""
    _refuse_positional("sigmoid_cross_entropy_with_logits", args)
    return tf.nn.sigmoid_cross_entropy_with_logits(required(labels=labels), required(logits=logits), name)


def weighted_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, pos_weight: Any = None, name: str | None = None, targets: Any = None
) -> Tensor:
    labels, logits = required(labels=labels, targets=targets), required(logits=logits)
    return tf.nn.weighted_cross_entropy_with_logits(labels, logits, required(pos_weight=pos_weight), name)


@op
def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    return tf.nn.bias_add(ops.matmul(x, weights), biases)


@op
def relu_layer(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    return ops.relu(xw_plus_b(x, weights, biases))


@op
def batch_norm_with_global_normalization(
    t: Any,
    m: Any,
    v: Any,
    beta: Any,
    gamma: Any,
    variance_epsilon: float,
    scale_after_normalization: bool,
    name: str | None = None,
) -> Tensor:
    return tf.nn.batch_normalization(t, m, v, beta, gamma if scale_after_normalization else None, variance_epsilon)


@op
def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The variance that training gives is the unbiased one."""
    x, axis, epsilon = convert(x), {"NHWC": 3, "NCHW": 1}[data_format], max(epsilon, 1.001e-5)
    if is_training != (mean is None and variance is None):
        raise ShapeError("fused_batch_norm: give `mean` and `variance` if, and only if, `is_training` is false.")
    if not is_training:
        mean, variance = ops.stop_gradient(mean), ops.stop_gradient(variance)
        y = normalization.frozen_batch_norm(x, axis, mean, variance, scale, offset, epsilon)
        return y, mean, variance
    y, mean, variance = normalization.batch_norm(x, axis, scale, offset, epsilon)
    count = ops.cast(ops.size(x) // ops.size(mean), x.dtype)
    return y, mean, variance * count / ops.maximum(count - 1, 1)
