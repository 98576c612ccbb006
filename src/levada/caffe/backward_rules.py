"""The backward passes of the layers that in Caffe read their own blobs again.

A layer that works in place overwrites a blob, and Caffe computes a gradient from what the blob holds by then.
That need not be the derivative, as when a Dropout follows a TanH in place, but such nets were tuned with it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from levada import ops
from levada.caffe.stock.checks import axis_of
from levada.caffe.stock.neurons import log_of_base
from levada.caffe.stock.normalization import mvn_statistics
from levada.core.tensor import Tensor


class Blobs(NamedTuple):
    """What the backward pass of a layer with one bottom and one top finds."""

    upstream: Tensor
    bottom: Tensor
    top: Tensor
    original: Tensor
    """The bottom as the forward pass had it."""
    in_place: bool


def _through_one_diff(slope: Any, blobs: Blobs) -> Tensor:
    """These layers write the slope to the bottom's diff, and multiply that by the top's, which may be the same."""
    return slope * (slope * ops.ones_like(blobs.upstream) if blobs.in_place else blobs.upstream)


def _relu(layer: Any, blobs: Blobs) -> Tensor:
    slope = layer.relu_param.negative_slope
    return ops.where(blobs.bottom > 0, blobs.upstream, blobs.upstream * slope if slope else 0)


def _elu(layer: Any, blobs: Blobs) -> Tensor:
    return blobs.upstream * ops.where(blobs.bottom > 0, 1, blobs.top + layer.elu_param.alpha)


def _exp(layer: Any, blobs: Blobs) -> Tensor:
    return blobs.upstream * blobs.top * (layer.exp_param.scale * log_of_base(layer.exp_param.base))


def _log(layer: Any, blobs: Blobs) -> Tensor:
    param = layer.log_param
    return _through_one_diff(
        param.scale / log_of_base(param.base) / (blobs.bottom * param.scale + param.shift), blobs
    )


def _power(layer: Any, blobs: Blobs) -> Tensor:
    param = layer.power_param
    factor, base = param.power * param.scale, blobs.bottom * param.scale + param.shift
    if not factor or param.power == 1:
        return _through_one_diff(factor, blobs)
    return _through_one_diff(factor * (base if param.power == 2 else blobs.top / base), blobs)


def _softmax(layer: Any, blobs: Blobs) -> Tensor:
    axis = axis_of(blobs.top, layer.softmax_param.axis)
    return (blobs.upstream - ops.reduce_sum(blobs.upstream * blobs.top, axis, True)) * blobs.top


def _mvn(layer: Any, blobs: Blobs) -> Tensor:
    axes, _, divisor = mvn_statistics(layer.mvn_param, blobs.original)
    centred = blobs.upstream - ops.reduce_mean(blobs.upstream, axes, True)
    if not layer.mvn_param.normalize_variance:
        return centred
    return (centred - blobs.top * ops.reduce_mean(blobs.upstream * blobs.top, axes, True)) / divisor


def _lrn(layer: Any, blobs: Blobs) -> Tensor:
    param, channels = layer.lrn_param, blobs.top.dims[1]
    alpha, reach = param.alpha / param.local_size, param.local_size // 2

    def around(x: Tensor) -> Tensor:
        padded = ops.pad(x, [(0, 0), (reach, reach), (0, 0), (0, 0)])
        return ops.add_n(padded[:, start : start + channels] for start in range(param.local_size))

    scale = param.k + alpha * around(ops.square(blobs.original))
    shared = 2 * alpha * param.beta * blobs.bottom * around(blobs.upstream * blobs.top / scale)
    return blobs.upstream * scale**-param.beta - shared


Rule = Callable[[Any, Blobs], Tensor]
"""Takes the LayerParameter, and gives the bottom's gradient."""

_RULES: dict[str, Rule] = {
    "BNLL": lambda layer, blobs: blobs.upstream * ops.sigmoid(blobs.bottom),
    "ELU": _elu,
    "Exp": _exp,
    "LRN": _lrn,
    "Log": _log,
    "MVN": _mvn,
    "Power": _power,
    "ReLU": _relu,
    "Sigmoid": lambda layer, blobs: blobs.upstream * blobs.top * (1 - blobs.top),
    "Softmax": _softmax,
    "TanH": lambda layer, blobs: blobs.upstream * (1 - blobs.top * blobs.top),
}


def rule_for(layer: Any, is_overwritten: bool) -> Rule | None:
    """None if Caffe's gradient is the derivative. MVN's takes `eps` to be 0, and Power's divides by its base."""
    if layer.type == "LRN" and layer.lrn_param.norm_region == layer.lrn_param.WITHIN_CHANNEL:
        return None
    return _RULES.get(layer.type) if is_overwritten or layer.type in ("MVN", "Power") else None
