"""Activations, losses, normalizations, embeddings, convolution and pooling."""

from typing import Any

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert, convert_together
from levada.core.errors import ShapeError
from levada.core.shapes import TensorShape
from levada.core.tensor import Operand, Tensor
from levada.distribute.replicas import replica_count
from levada.nn import activations, candidates, losses, normalization
from levada.nn.convolution import add_bias
from levada.nn.dropout import dropout as _dropout
from levada.tf._conventions import op
from levada.tf._convolutions import (
    atrous_conv2d as atrous_conv2d,
    atrous_conv2d_transpose as atrous_conv2d_transpose,
    avg_pool as avg_pool,
    avg_pool1d as avg_pool1d,
    avg_pool2d as avg_pool2d,
    avg_pool3d as avg_pool3d,
    conv1d as conv1d,
    conv1d_transpose as conv1d_transpose,
    conv2d as conv2d,
    conv2d_transpose as conv2d_transpose,
    conv3d as conv3d,
    conv3d_transpose as conv3d_transpose,
    conv_transpose as conv_transpose,
    convolution as convolution,
    depth_to_space as depth_to_space,
    depthwise_conv2d as depthwise_conv2d,
    max_pool as max_pool,
    max_pool1d as max_pool1d,
    max_pool2d as max_pool2d,
    max_pool3d as max_pool3d,
    pool as pool,
    separable_conv2d as separable_conv2d,
    space_to_depth as space_to_depth,
)
from levada.tf.math import (
    in_top_k as in_top_k,
    l2_normalize as l2_normalize,
    log_softmax as log_softmax,
    sigmoid as sigmoid,
    softmax as softmax,
    softplus as softplus,
    softsign as softsign,
    tanh as tanh,
    top_k as top_k,
    zero_fraction as zero_fraction,
)
from levada.tf.random import log_uniform_candidate_sampler as _zipfian_sampler

lazy.attach(__name__)


@op
def relu(features: Any, name: str | None = None) -> Tensor:
    """`max(features, 0)`."""
    return ops.relu(features)


@op
def relu6(features: Any, name: str | None = None) -> Tensor:
    """`min(max(features, 0), 6)`."""
    return activations.relu6(features)


@op
def elu(features: Any, name: str | None = None) -> Tensor:
    return activations.elu(features)


@op
def selu(features: Any, name: str | None = None) -> Tensor:
    return activations.selu(features)


@op
def gelu(features: Any, approximate: bool = False, name: str | None = None) -> Tensor:
    return activations.gelu(features, approximate)


@op
def crelu(features: Any, axis: Any = -1, name: str | None = None) -> Tensor:
    """`relu` of the features and of their negatives, joined along `axis`."""
    return ops.relu(ops.concat([features, ops.negative(features)], axis))


@op
def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """`sum(t ** 2) / 2`."""
    return ops.reduce_sum(ops.square(t)) / 2


@op
def sparse_softmax_cross_entropy_with_logits(labels: Any, logits: Any, name: str | None = None) -> Tensor:
    """Each sample's cross-entropy, from logits and a class's number."""
    return ops.sparse_softmax_cross_entropy(labels, logits)


@op
def scale_regularization_loss(regularization_loss: Any, name: str | None = None) -> Tensor:
    return ops.reduce_sum(regularization_loss) / replica_count()


@op
def silu(features: Any, beta: Any = 1.0, name: str | None = None) -> Tensor:
    x = convert(features)
    return activations.silu(x, ops.cast(beta, x.dtype) if isinstance(beta, Operand) else beta)


swish = silu


@op
def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Tensor:
    x = convert(features)
    return activations.leaky_relu(ops.cast(x, dtypes.float32) if x.dtype.is_integer else x, alpha)


@op
def bias_add(value: Any, bias: Any, data_format: str | None = None, name: str | None = None) -> Tensor:
    value, bias = convert_together(value, bias)
    channels_first = bool(data_format and data_format.startswith("NC"))
    channels = TensorShape([value.shape[1 if channels_first else -1]])
    if not channels.is_compatible_with(bias.shape):
        raise ShapeError(
            f"bias_add: a bias of shape {bias.shape} does not fit the channels of shape {value.shape}."
        )
    return add_bias(value, ops.ensure_shape(bias, channels.sizes), channels_first)


@op
def dropout(x: Any, rate: Any, noise_shape: Any = None, seed: int | None = None, name: str | None = None) -> Tensor:
    if not isinstance(rate, Operand) and not 0 <= rate < 1:
        raise ValueError(f"dropout: `rate` must be in [0, 1), but is {rate}.")
    x = convert(x)
    return _dropout(ops.random.op_key(seed, "uniform", x.dtype), x, rate, noise_shape)


def _one_shape(function: str, labels: Any, logits: Any) -> list[Tensor]:
    """Broadcasting would hide the common mistake of a column against a row."""
    logits, labels = convert_together(logits, labels)
    if not labels.shape.is_compatible_with(logits.shape):
        raise ShapeError(f"{function}: labels of shape {labels.shape} do not fit logits of shape {logits.shape}.")
    return [labels, logits]


@op
def softmax_cross_entropy_with_logits(labels: Any, logits: Any, axis: int = -1, name: str | None = None) -> Tensor:
    """Each sample's cross-entropy, with a gradient for the labels too."""
    logits = convert(logits)
    return ops.softmax_cross_entropy(ops.cast(labels, logits.dtype), logits, axis)


@op
def sigmoid_cross_entropy_with_logits(labels: Any, logits: Any, name: str | None = None) -> Tensor:
    return ops.sigmoid_cross_entropy(*_one_shape("sigmoid_cross_entropy_with_logits", labels, logits))


@op
def weighted_cross_entropy_with_logits(
    labels: Any, logits: Any, pos_weight: Any, name: str | None = None
) -> Tensor:
    labels, logits = _one_shape("weighted_cross_entropy_with_logits", labels, logits)
    return losses.weighted_sigmoid_cross_entropy(labels, logits, pos_weight)


@op
def log_poisson_loss(
    targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    targets, logarithm = _one_shape("log_poisson_loss", targets, log_input)
    loss = losses.log_poisson(targets, logarithm)
    return loss + losses.stirling(targets) if compute_full_loss else loss


@op
def compute_average_loss(
    per_example_loss: Any, sample_weight: Any = None, global_batch_size: Any = None, name: str | None = None
) -> Tensor:
    loss = convert(per_example_loss)
    if sample_weight is not None:
        loss *= normalization.with_rank(ops.cast(sample_weight, loss.dtype), loss.rank)
    count = ops.shape(loss)[0] * replica_count() if global_batch_size is None else global_batch_size
    return ops.divide_no_nan(ops.reduce_sum(loss), ops.cast(count, loss.dtype))


def _widened(x: Tensor) -> Tensor:
    """Squares soon overflow float16."""
    return ops.cast(x, dtypes.float32) if x.dtype is dtypes.float16 else x


@op
def moments(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """TensorFlow does not use `shift` either."""
    x = convert(x)
    mean, variance = ops.moments(_widened(x), axes, keepdims)
    return ops.cast(mean, x.dtype), ops.cast(variance, x.dtype)


@op
def weighted_moments(
    x: Any, axes: Any, frequency_weights: Any, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    x = convert(x)
    wide = _widened(x)
    weights = ops.cast(frequency_weights, wide.dtype) + ops.zeros_like(wide)

    def average(values: Tensor, keepdims: bool) -> Tensor:
        return ops.divide_no_nan(*(ops.reduce_sum(terms, axes, keepdims) for terms in (weights * values, weights)))

    variance = average(ops.square(wide - average(wide, True)), keepdims)
    return ops.cast(average(wide, keepdims), x.dtype), ops.cast(variance, x.dtype)


@op
def batch_normalization(
    x: Any, mean: Any, variance: Any, offset: Any, scale: Any, variance_epsilon: Any, name: str | None = None
) -> Tensor:
    x, mean, variance = convert_together(x, mean, variance)
    return normalization.standardize(x, mean, variance, scale, offset, variance_epsilon)


@op
def local_response_normalization(
    input: Any, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5, name: str | None = None
) -> Tensor:
    return normalization.local_response(input, 2 * depth_radius + 1, bias, alpha, beta)


lrn = local_response_normalization


def _table(params: Any) -> Any:
    """A list of tensors is a table in shards, each of which has the next run of rows."""
    is_sharded = isinstance(params, list | tuple) and isinstance(params[0], Operand)
    return ops.concat(params, 0) if is_sharded else params


@op
def embedding_lookup(params: Any, ids: Any, max_norm: Any = None, name: str | None = None) -> Tensor:
    ids = convert(ids)
    rows = ops.gather(_table(params), ids)
    return rows if max_norm is None else ops.clip_by_norm(rows, max_norm, list(range(ids.rank, rows.rank)))


def _sampled(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    counts: tuple[int, int, int],
    sample: Any,
    hits: bool,
    seed: Any,
) -> tuple[Tensor, Tensor]:
    true, sampled, classes = counts
    labels = ops.ensure_shape(ops.cast(labels, dtypes.int64), (None, true))
    if sample is None:
        sample = _zipfian_sampler(labels, true, sampled, True, classes, seed)
    return candidates.targets_and_logits(_table(weights), biases, labels, inputs, sample, hits)


@op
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
    name: str | None = None,
) -> Tensor:
    counts = num_true, num_sampled, num_classes
    problem = _sampled(weights, biases, labels, inputs, counts, sampled_values, remove_accidental_hits, None)
    return ops.reduce_sum(ops.sigmoid_cross_entropy(*problem), 1)


@op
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
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    counts = num_true, num_sampled, num_classes
    problem = _sampled(weights, biases, labels, inputs, counts, sampled_values, remove_accidental_hits, seed)
    return ops.softmax_cross_entropy(*problem)
