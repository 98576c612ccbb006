"""The operations of neural networks."""

# ruff: noqa: F401

import functools
import math
from typing import Any

from levada import keras, ops
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.distribute.replicas import own_share, sum_over_samples
from levada.keras.activations import (
    celu,
    elu,
    glu,
    hard_shrink,
    hard_silu,
    hard_swish,
    hard_tanh,
    leaky_relu,
    log_sigmoid,
    log_softmax,
    relu6,
    selu,
    sigmoid,
    silu,
    soft_shrink,
    softmax,
    softplus,
    softsign,
    sparse_plus,
    sparse_sigmoid,
    sparsemax,
    squareplus,
    swish,
    tanh_shrink,
    threshold,
)
from levada.keras.engine.settings import settings
from levada.keras.engine.symbolic import logits_of
from levada.keras.layers._arguments import choice, data_format_of, listed, per_axis
from levada.keras.ops._promotion import cast, convert_to_tensor, floating, in_float32, promoted
from levada.nn import activations, attention, convolution, ctc, losses, normalization, pooling, similarity
from levada.ops import relu

_FLOAT16_MAX = 65504.0


def hard_sigmoid(x: Any, slope: float = 1 / 6) -> Tensor:
    return keras.activations.hard_sigmoid(x, slope)


def gelu(x: Any, approximate: bool = True) -> Tensor:
    return activations.gelu(floating(x), approximate)


def _on_images(function: Any, data_format: str | None, images: Any, *args: Any) -> Tensor:
    return convolution.in_layout(data_format_of(data_format) == "channels_first", function, images, *args)


def conv(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Tensor:
    return _on_images(convolution.conv, data_format, inputs, kernel, strides, padding.lower(), dilation_rate)


def depthwise_conv(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Tensor:
    return _on_images(
        convolution.depthwise_conv, data_format, inputs, kernel, strides, padding.lower(), dilation_rate
    )


def separable_conv(
    inputs: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Tensor:
    movement = strides, padding.lower(), dilation_rate
    return _on_images(
        convolution.separable_conv, data_format, inputs, depthwise_kernel, pointwise_kernel, *movement
    )


def conv_transpose(
    inputs: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    output_padding: Any = None,
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Tensor:
    extra = [output_padding] * convert(inputs).rank if isinstance(output_padding, int) else output_padding
    movement = strides, padding.lower(), dilation_rate, extra
    return _on_images(convolution.transposed_conv, data_format, inputs, kernel, *movement)


def max_pool(
    inputs: Any, pool_size: Any, strides: Any = None, padding: str = "valid", data_format: Any = None
) -> Tensor:
    pool = functools.partial(ops.max_pool, all_ties=convert(inputs).ndim == 5)
    return _on_images(pool, data_format, inputs, pool_size, strides or pool_size, padding.lower())


def average_pool(
    inputs: Any, pool_size: Any, strides: Any = None, padding: str = "valid", data_format: Any = None
) -> Tensor:
    return _on_images(ops.average_pool, data_format, inputs, pool_size, strides or pool_size, padding.lower())


def depth_to_space(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    return _on_images(ops.depth_to_space, data_format, x, block_size)


def space_to_depth(x: Any, block_size: int, data_format: str = "channels_last") -> Tensor:
    return _on_images(ops.space_to_depth, data_format, x, block_size)


def one_hot(x: Any, num_classes: Any, axis: int = -1, dtype: Any = None, sparse: bool = False) -> Tensor:
    return convert_to_tensor(
        ops.one_hot(cast(x, "int64"), num_classes, axis=axis), dtype or settings.floatx, sparse
    )


def multi_hot(
    inputs: Any, num_classes: Any = None, axis: int = -1, dtype: Any = None, sparse: bool = False
) -> Tensor:
    return ops.reduce_max(one_hot(inputs, num_classes, axis, dtype, sparse), int(convert(inputs).rank > 1))


def moments(x: Any, axes: Any, keepdims: bool = False, synchronized: bool = False) -> tuple[Tensor, Tensor]:
    """Those of 16-bit floats are computed in float32, and kept within the range of float16."""
    x = floating(x)
    if x.dtype.size == 2:
        exact = moments(cast(x, "float32"), axes, keepdims, synchronized)
        mean, variance = (cast(ops.clip(y, -_FLOAT16_MAX, _FLOAT16_MAX), x.dtype) for y in exact)
        return mean, variance
    if not synchronized or own_share() is None:
        return ops.moments(x, axes, keepdims)
    mean, variance = normalization.pooled_moments(x, axes, ops.ones_like(x), sum_over_samples)
    return (mean, variance) if keepdims else (ops.squeeze(mean, axes), ops.squeeze(variance, axes))


def normalize(x: Any, axis: Any = -1, order: int = 2, epsilon: float | None = None) -> Tensor:
    x, epsilon = floating(x), settings.epsilon if epsilon is None else epsilon
    if order == 2:
        return normalization.l2_normalize(x, axis, epsilon**2)
    return x / ops.maximum(ops.norm(x, order, axis, keepdims=True), epsilon)


def batch_normalization(
    x: Any, mean: Any, variance: Any, axis: int, offset: Any = None, scale: Any = None, epsilon: float = 1e-3
) -> Tensor:
    return normalization.frozen_batch_norm(x, axis, mean, variance, scale, offset, epsilon)


def layer_normalization(x: Any, gamma: Any = None, beta: Any = None, axis: Any = -1, epsilon: Any = None) -> Tensor:
    epsilon = settings.epsilon if epsilon is None else epsilon
    return in_float32(lambda x: normalization.layer_norm(x, listed(axis), gamma, beta, epsilon), x)


def rms_normalization(x: Any, scale: Any = None, axis: Any = -1, epsilon: Any = None) -> Tensor:
    epsilon = settings.epsilon if epsilon is None else epsilon
    return in_float32(lambda x: normalization.rms_norm(x, listed(axis), scale, epsilon), x)


def dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    bias: Any = None,
    mask: Any = None,
    scale: float | None = None,
    is_causal: bool = False,
    flash_attention: Any = None,
) -> Tensor:
    """Of tensors that are (batch, length, heads, depth). Groups of query heads may share a head of keys."""
    query, key, value = (ops.move_axis(x, 1, 2) for x in promoted(query, key, value))
    heads, key_heads = query.dims[1], key.dims[1]
    if isinstance(scale, Operand):
        query, scale = query * scale, 1
    attended, _ = attention.attend(
        query,
        key,
        value,
        bias,
        mask,
        scale=1 / math.sqrt(key.dims[-1]) if scale is None else float(scale),
        masking="replace",
        causal=bool(is_causal),
        groups=heads // key_heads if heads and key_heads and 1 < key_heads < heads else 1,
    )
    return ops.move_axis(attended, 2, 1)


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Tensor:
    """Of each element."""
    output = floating(output)
    target, logits = cast(target, output.dtype), logits_of(output)
    if logits is None and not from_logits:
        return losses.binary_cross_entropy(target, output, settings.epsilon)
    return ops.sigmoid_cross_entropy(target, output if logits is None else logits)


def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Tensor:
    return keras.losses.categorical_crossentropy(target, output, from_logits, axis=axis)


def sparse_categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Tensor:
    return keras.losses.sparse_categorical_crossentropy(target, output, from_logits, axis=axis)


def psnr(x1: Any, x2: Any, max_val: float) -> Tensor:
    x1, x2 = promoted(x1, x2, at_least=float)
    return similarity.psnr(x1, x2, max_val, axes=None)


def _adaptive(kind: str, inputs: Any, output_size: Any, data_format: str | None) -> Tensor:
    counts = per_axis("output_size", output_size, (x := convert(inputs)).rank - 2)
    return _on_images(functools.partial(pooling.adaptive, kind), data_format, x, counts)


def adaptive_average_pool(inputs: Any, output_size: Any, data_format: str | None = None) -> Tensor:
    return _adaptive("mean", inputs, output_size, data_format)


def adaptive_max_pool(inputs: Any, output_size: Any, data_format: str | None = None) -> Tensor:
    return _adaptive("max", inputs, output_size, data_format)


def unfold(x: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Tensor:
    """The windows of (batch, channels, height, width), as (batch, channels * window, positions)."""
    pads = [(pad, pad) for pad in per_axis("padding", padding, 2, least=0)]
    windows = ops.patches(ops.move_axis(x, 1, -1), kernel_size, stride, pads, dilation)
    batch, rows, columns, *inner = ops.dims_of(windows)
    return ops.reshape(ops.transpose(windows, [0, 5, 3, 4, 1, 2]), [batch, math.prod(inner), rows * columns])


def fold(
    x: Any, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    """Add the windows that `unfold` gives back into images."""
    x, (height, width) = convert(x), per_axis("output_size", output_size, 2)
    pixels = ops.reshape(ops.iota(height * width) + 1, [1, 1, height, width])  # The padding is pixel 0.
    places = ops.flatten(unfold(pixels, kernel_size, dilation, padding, stride))
    batch, channels = ops.dims_of(x)[0], x.dims[1] // math.prod(per_axis("kernel_size", kernel_size, 2))
    values = ops.move_axis(ops.reshape(x, [batch, channels, places.dims[0]]), -1, 0)
    sums = ops.segment_reduce("sum", values, places, height * width + 1)[1:]
    return ops.reshape(ops.move_axis(sums, 0, -1), [batch, channels, height, width])


def ctc_loss(target: Any, output: Any, target_length: Any, output_length: Any, mask_index: int = 0) -> Tensor:
    """Of each sample. `output` is logits of shape (batch, time, classes), and `mask_index` the blank's class."""
    labels, lengths, frames = (cast(x, "int32") for x in (target, target_length, output_length))
    logits = floating(output)
    blank = mask_index % logits.dims[-1]
    labels = ops.where(ops.iota(ops.dims_of(labels)[1]) < lengths[:, None], labels, blank)
    return losses.ctc(labels, logits, lengths, frames, blank)


def ctc_decode(
    inputs: Any,
    sequence_lengths: Any,
    strategy: str = "greedy",
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
    mask_index: int | None = 0,
) -> tuple[Tensor, ...]:
    """Labellings of shape (paths, batch, time), padded with -1, and their scores."""
    logits, frames = floating(inputs), convert(sequence_lengths)
    blank = (-1 if mask_index is None else mask_index) % logits.dims[-1]
    if choice("strategy", strategy, ("greedy", "beam_search")) == "beam_search":
        return ctc.beam_search(logits, frames, blank, beam_width, top_paths)
    labels, total = ctc.greedy(logits, frames, blank, merge_repeated)
    return labels[None], -total[:, None]
