"""Layers that act on each element by itself."""

import functools
import math

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import channels_last, check_same, require
from levada.core.tensor import Tensor
from levada.nn import activations, dropout

register_layer("AbsVal")(lambda layer, x: abs(x))
register_layer("BNLL")(lambda layer, x: ops.softplus(x))
register_layer("ELU")(lambda layer, x: activations.elu(x, layer.param.alpha))
register_layer("Sigmoid")(lambda layer, x: ops.sigmoid(x))
register_layer("Swish")(lambda layer, x: activations.silu(x, layer.param.beta))
register_layer("TanH")(lambda layer, x: ops.tanh(x))
register_layer("Threshold")(lambda layer, x: x > layer.param.threshold)
register_layer("ReLU")(lambda layer, x: activations.clipped_relu(x, layer.param.negative_slope))


@register_layer("Clip")
def clip(layer: Call, x: Tensor) -> Tensor:
    require(layer.param.IsInitialized(), "its clip_param needs both min and max.")
    return ops.clip(x, layer.param.min, layer.param.max)


@register_layer("PReLU")
def prelu(layer: Call, x: Tensor) -> Tensor:
    require(x.rank >= 2, f"its bottom needs an axis of channels, but has the shape {x.dims}.")
    slope = layer.weight(() if layer.param.channel_shared else x.dims[1:2], layer.param.filler, 0.25)
    return channels_last(lambda x: activations.leaky_relu(x, slope), x)


def log_of_base(base: float) -> float:
    require(base == -1 or 0 < base != 1, f"its base must be positive and not 1, or -1 for e, but is {base:g}.")
    return 1 if base == -1 else math.log(base)


@register_layer("Exp")
def exp(layer: Call, x: Tensor) -> Tensor:
    return ops.exp((x * layer.param.scale + layer.param.shift) * log_of_base(layer.param.base))


@register_layer("Log")
def log(layer: Call, x: Tensor) -> Tensor:
    return ops.log(x * layer.param.scale + layer.param.shift) / log_of_base(layer.param.base)


@register_layer("Power")
def power(layer: Call, x: Tensor) -> Tensor:
    y, exponent = x * layer.param.scale + layer.param.shift, layer.param.power
    return y if exponent == 1 else y**exponent if exponent else ops.ones_like(y)


@register_layer("Dropout")
def drop(layer: Call, x: Tensor) -> Tensor:
    rate = layer.param.dropout_ratio
    require(0 <= rate < 1, f"its dropout_ratio must be at least 0 and below 1, but is {rate:g}.")
    return channels_last(lambda x: dropout.dropout(layer.key(), x, rate), x) if layer.training else x


@register_layer("Eltwise")
def eltwise(layer: Call, first: Tensor, second: Tensor, *others: Tensor) -> Tensor:
    param, xs = layer.param, [first, second, *others]
    check_same(xs)
    require(len(param.coeff) in (0, len(xs)), f"it has {len(xs)} bottoms, but {len(param.coeff)} of coeff.")
    if param.operation == param.SUM:
        return ops.add_n(x * factor for x, factor in zip(xs, param.coeff or [1] * len(xs), strict=True))
    require(not param.coeff, "only SUM takes a coeff.")
    # Of equal elements, the second bottom's gets the gradient, and then the earliest.
    return functools.reduce(
        ops.multiply if param.operation == param.PROD else ops.maximum, [second, first, *others]
    )
