"""`tf.nn`: what TensorFlow 2 changed of it. The other names are TensorFlow 2's."""

from typing import Any

from levada import ops, tf
from levada.core.conversion import convert
from levada.core.docstrings import describe
from levada.core.errors import ShapeError
from levada.core.tensor import Operand, Tensor
from levada.nn import normalization
from levada.tf._conventions import op, refuse
from levada.tf.compat.v1._placing import beside
from levada.tf.compat.v1._spelling import graph_op, namespace, respelled

__getattr__ = namespace(
    __name__,
    {
        "levada.tf.random": "log_uniform_candidate_sampler uniform_candidate_sampler",
        "_renamed": "depth_to_space space_to_depth top_k",
        "nn._rnn": "bidirectional_dynamic_rnn dynamic_rnn static_bidirectional_rnn static_rnn",
    },
    inherits="levada.tf.nn",
)

conv1d = respelled(tf.nn.conv1d, "value=input filters stride padding -use_cudnn_on_gpu data_format name")
conv2d = respelled(
    tf.nn.conv2d, "input filter=filters strides padding -use_cudnn_on_gpu data_format dilations name"
)
conv3d = respelled(tf.nn.conv3d, "input filter=filters strides padding data_format dilations name")
conv2d_transpose, conv3d_transpose = (
    respelled(function, "value=input filter=filters output_shape strides padding data_format name")
    for function in (tf.nn.conv2d_transpose, tf.nn.conv3d_transpose)
)
convolution = respelled(
    tf.nn.convolution, "input filter=filters padding strides dilation_rate=dilations name data_format"
)
depthwise_conv2d = respelled(tf.nn.depthwise_conv2d, "input filter strides padding rate=dilations name data_format")
separable_conv2d = respelled(
    tf.nn.separable_conv2d,
    "input depthwise_filter pointwise_filter strides padding rate=dilations name data_format",
)
max_pool, avg_pool = (
    respelled(function, "value=input ksize strides padding data_format name")
    for function in (tf.nn.max_pool, tf.nn.avg_pool)
)
pool = respelled(
    tf.nn.pool, "input window_shape pooling_type padding dilation_rate=dilations strides name data_format"
)
softmax, log_softmax = (respelled(f, "logits axis name dim=axis") for f in (tf.nn.softmax, tf.nn.log_softmax))
l2_normalize = respelled(tf.nn.l2_normalize, "x axis epsilon name dim=axis")
in_top_k = respelled(tf.nn.in_top_k, "predictions targets k name")
weighted_moments = respelled(tf.nn.weighted_moments, "x axes frequency_weights name keep_dims=keepdims")
crelu = respelled(tf.nn.crelu, "features name axis")
weighted_cross_entropy_with_logits = respelled(
    tf.nn.weighted_cross_entropy_with_logits, "labels logits pos_weight name targets=labels"
)
softmax_cross_entropy_with_logits_v2 = respelled(
    tf.nn.softmax_cross_entropy_with_logits, "labels logits axis name dim=axis"
)


def _moments(x: Any, axes: Any, shift: Any = None, keepdims: Any = False, name: str | None = None) -> Any:
    """The mean and the variance. Checkpoints know their moving averages by the names of these two."""
    with tf.name_scope(name or "moments"):
        found = tf.nn.moments(x, axes, shift, keepdims)
        names = ("mean", "variance") if keepdims else ("Squeeze", "Squeeze_1")
        return tuple(tf.identity(y, name=own) for y, own in zip(found, names, strict=True))


moments = respelled(_moments, "x axes shift name keep_dims=keepdims")

# A strategy says how rows are dealt among the shards of a table, which one table does not have.
_SAMPLED = "weights biases labels inputs num_sampled num_classes num_true sampled_values remove_accidental_hits"


def _on_one_table(function: Any) -> Any:
    def checked(weights: Any, *args: Any, **kwargs: Any) -> Any:
        is_sharded = isinstance(weights, list | tuple) and len(weights) > 1 and isinstance(weights[0], Operand)
        refuse(f"nn.{function.__name__}", shards=is_sharded)
        return function(weights, *args, **kwargs)

    return checked


nce_loss = _on_one_table(respelled(tf.nn.nce_loss, f"{_SAMPLED} -partition_strategy name"))
sampled_softmax_loss = _on_one_table(
    respelled(tf.nn.sampled_softmax_loss, f"{_SAMPLED} -partition_strategy name seed")
)


@graph_op("embedding_lookup")
def _embedding_lookup(params: Any, ids: Any, partition_strategy: str = "mod", max_norm: Any = None) -> Tensor:
    """The rows of a table that `ids` name."""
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


embedding_lookup = respelled(_embedding_lookup, "params ids partition_strategy name -validate_indices max_norm")


@graph_op("dropout")
def _dropout(x: Any, keep_prob: Any = None, noise_shape: Any = None, seed: Any = None, rate: Any = None) -> Tensor:
    """Keep each value with the chance `keep_prob`, scaled up to make up for the others."""
    if (keep_prob is None) == (rate is None):
        raise ValueError("dropout: give one of `keep_prob` and `rate`.")
    rate = 1 - keep_prob if rate is None else rate
    return convert(x) if not isinstance(rate, Operand) and rate == 0 else tf.nn.dropout(x, rate, noise_shape, seed)


dropout = respelled(_dropout, "x keep_prob noise_shape seed name rate")


def _by_keyword(function: Any, parameters: str = "") -> Any:
    """Early releases took the logits first, so their calls without keywords would be silently wrong."""
    spelled = respelled(function, f"labels logits {parameters} name")

    def loss(*args: Any, **kwargs: Any) -> Any:
        if args:
            name = function.__name__.removesuffix("_sg")
            raise ValueError(f"Only call `{name}` with named arguments (labels=..., logits=..., ...).")
        return spelled(**kwargs)

    return loss


@graph_op("softmax_cross_entropy_with_logits_sg")
def _against_fixed_labels(labels: Any, logits: Any, axis: int = -1) -> Tensor:
    return tf.nn.softmax_cross_entropy_with_logits(ops.stop_gradient(labels), logits, axis)


softmax_cross_entropy_with_logits = _by_keyword(_against_fixed_labels, "dim=axis")
sigmoid_cross_entropy_with_logits = _by_keyword(tf.nn.sigmoid_cross_entropy_with_logits)
sparse_softmax_cross_entropy_with_logits = _by_keyword(tf.nn.sparse_softmax_cross_entropy_with_logits)


@op
def xw_plus_b(x: Any, weights: Any, biases: Any) -> Tensor:
    return tf.nn.bias_add(ops.matmul(x, weights), biases)


@op
def relu_layer(x: Any, weights: Any, biases: Any) -> Tensor:
    return ops.relu(xw_plus_b(x, weights, biases))


@op
def batch_norm_with_global_normalization(
    t: Any, m: Any, v: Any, beta: Any, gamma: Any, variance_epsilon: float, scale_after_normalization: bool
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


describe(
    globals(),
    softmax_cross_entropy_with_logits="Each sample's cross-entropy, from logits and a distribution as its label.",
    sigmoid_cross_entropy_with_logits="Each element's cross-entropy, from its logit and a label from 0 to 1.",
    sparse_softmax_cross_entropy_with_logits="Each sample's cross-entropy, from logits and a class's number.",
    nce_loss="The noise-contrastive loss of each sample, against a few classes drawn at random.",
)
