"""Layers that normalize."""

import math
from typing import Any

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import axis_of, channels_last, check_rank, require
from levada.core import sizes
from levada.core.tensor import Tensor
from levada.nn import normalization


@register_layer("BatchNorm")
def batch_norm(layer: Call, x: Tensor) -> Tensor:
    """Its weights are decaying sums: of the means, of the unbiased variances, and of ones."""
    param, channels = layer.param, x.dims[1] if x.rank > 1 else 1
    sums = [layer.statistic([size]) for size in (channels, channels, 1)]

    def by_sums(x: Tensor) -> Tensor:
        mean, variance = (ops.divide_no_nan(total, sums[2]) for total in sums[:2])
        return normalization.standardize(x, mean, variance, None, None, param.eps)

    def by_batch(x: Tensor) -> Tensor:
        y, mean, variance = normalization.batch_norm(x, -1, None, None, param.eps)
        count = x.type.size // channels
        for number, latest in enumerate([mean, variance * count / sizes.maximum(count - 1, 1), 1]):
            layer.update(number, sums[number] * param.moving_average_fraction + latest)
        return y

    is_frozen = param.use_global_stats if param.HasField("use_global_stats") else not layer.training
    y = channels_last(by_sums if is_frozen else by_batch, x if x.rank > 1 else ops.reshape(x, [-1, 1]))
    return ops.reshape(y, x.dims)


@register_layer("LRN")
def local_response(layer: Call, x: Tensor) -> Tensor:
    check_rank(x, 4, "num, channels, height, width")
    param, width = layer.param, layer.param.local_size
    require(width % 2, f"its local_size must be odd, but is {width}.")
    within = param.norm_region == param.WITHIN_CHANNEL
    bias, alpha = (1, param.alpha / width**2) if within else (param.k, param.alpha / width)
    return channels_last(lambda x: normalization.local_response(x, width, bias, alpha, param.beta, within), x)


def mvn_statistics(param: Any, x: Tensor) -> tuple[list[int], Tensor, Tensor]:
    """The axes, the mean over them, and the divisor."""
    axes = list(range(1 if param.across_channels else 2, x.rank))
    mean, variance = ops.moments(x, axes, keepdims=True)
    varies = variance > 0  # The root has no gradient at 0.
    return axes, mean, ops.where(varies, ops.sqrt(ops.where(varies, variance, 1)), 0) + param.eps


@register_layer("MVN")
def mean_variance(layer: Call, x: Tensor) -> Tensor:
    _, mean, divisor = mvn_statistics(layer.param, x)
    return (x - mean) / divisor if layer.param.normalize_variance else x - mean


@register_layer("Normalize")
def normalize(layer: Call, x: Tensor) -> Tensor:
    param = layer.param
    require(x.rank >= 2, f"its bottom needs an axis of channels, but has the shape {x.dims}.")
    factor = layer.weight(() if param.channel_shared else x.dims[1:2], param.scale_filler, 1)
    axes, count = (range(1, x.rank), math.prod(x.dims[1:])) if param.across_spatial else ([-1], x.dims[1])
    factor /= math.sqrt(count)
    return channels_last(lambda x: normalization.rms_norm(x, axes, None, param.eps / count) * factor, x)


@register_layer("Softmax")
def softmax(layer: Call, x: Tensor) -> Tensor:
    axis = axis_of(x, layer.param.axis)
    return channels_last(ops.softmax, x) if axis == 1 else ops.softmax(x, axis)
