"""Dense layers, activations, normalizations and dropout."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core.dispatch import using
from levada.core.shapes import Dims, normalize_axis
from levada.core.tensor import Tensor
from levada.mx._history import backward_trains
from levada.mx._keys import as_indices
from levada.mx._operators import clipped_positions, element_type, operator, sizes
from levada.mx._stores import Store
from levada.mx.base import choose, modes, refuse
from levada.mx.nd._images import check_weight
from levada.nn import activations, normalization
from levada.nn.convolution import in_layout
from levada.nn.dense import dense
from levada.nn.dropout import dropout
from levada.nn.updates import moving_average

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": ops.relu,
    "sigmoid": ops.sigmoid,
    "tanh": ops.tanh,
    "softrelu": ops.softplus,
    "softsign": activations.softsign,
    "log_sigmoid": activations.log_sigmoid,
    "mish": activations.mish,
}


def _dense_shapes(shape: Dims, num_hidden: int, flatten: bool, no_bias: bool, **_: Any) -> dict[str, Dims]:
    weight = num_hidden, math.prod(shape[1:]) if flatten else shape[-1]
    return {"weight": weight, **({} if no_bias else {"bias": (num_hidden,)})}


@operator(weights=_dense_shapes)
def FullyConnected(
    data: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    num_hidden: int = 0,
    no_bias: bool = False,
    flatten: bool = True,
) -> Tensor:
    needed = _dense_shapes(data.dims, num_hidden or weight.dims[0], flatten, True)["weight"]
    check_weight("FullyConnected", data, weight, needed)
    x = ops.reshape(data, (data.dims[0], needed[1])) if flatten and data.rank != 2 else data
    return dense(x, ops.transpose(weight), None if no_bias else bias)


@operator(weights=lambda shape, input_dim, output_dim, **_: {"weight": (input_dim, output_dim)})
def Embedding(
    data: Tensor,
    weight: Tensor,
    input_dim: int = 0,
    output_dim: int = 0,
    dtype: Any = None,
    sparse_grad: bool = False,
) -> Tensor:
    return ops.gather(weight, clipped_positions(data, weight.dims[0]))


@operator()
def Activation(data: Tensor, act_type: str) -> Tensor:
    return choose("act_type", act_type, ACTIVATIONS)(data)


def _selu(x: Tensor) -> Tensor:
    """Below 0, MXNet's gradient is not quite the derivative. Programs were tuned with it, so it is kept."""
    y = ops.stop_gradient(activations.selu(x))
    slope = activations.SELU_SCALE * ops.where(y > 0, 1, activations.SELU_ALPHA + y)
    return ops.with_gradient([y], [x], lambda upstream: [upstream * slope])[0]


@operator(weights=lambda shape, act_type, **_: {"gamma": shape[1:2]} if act_type == "prelu" else {})
def LeakyReLU(
    data: Tensor,
    gamma: Tensor | None = None,
    act_type: str = "leaky",
    slope: float = 0.25,
    lower_bound: float = 0.125,
    upper_bound: float = 0.334,
) -> Tensor:
    factor: Any = slope
    match choose("act_type", act_type, ("leaky", "prelu", "rrelu", "elu", "selu", "gelu")):
        case "elu":
            return activations.elu(data, slope)
        case "selu":
            return _selu(data)
        case "gelu":
            return activations.gelu(data)
        case "prelu":
            slopes = ops.reshape(gamma, (1, -1)) if gamma is None or gamma.rank == 1 else gamma
            factor = ops.reshape(slopes, [-1]) if data.rank == 1 else normalization.with_rank(slopes, data.rank)
        case "rrelu":
            share = ops.random.uniform(ops.random.next_key(), data.dims, data.dtype) if modes.training else 0.5
            factor = lower_bound + (upper_bound - lower_bound) * share
    return activations.leaky_relu(data, factor)


def _scaled(data: Tensor, temperature: float | None, dtype: Any) -> Tensor:
    data = ops.cast(data, element_type(dtype, data.dtype))
    return data if temperature in (None, 1) else data / temperature


@operator()
def softmax(
    data: Tensor,
    length: Tensor | None = None,
    axis: int = -1,
    temperature: float | None = None,
    dtype: Any = None,
    use_length: bool = False,
) -> Tensor:
    if isinstance(length, int):  # An array's method takes the axis first.
        axis, length = length, None
    axis, mask = normalize_axis("softmax", axis, data.dims), None
    if use_length and length is not None:
        places = normalization.with_rank(ops.iota(data.dims[axis]), data.rank - axis)
        mask = places < ops.expand_dims(as_indices(length), axis)
    return activations.softmax(_scaled(data, temperature, dtype), axis, mask)


@operator()
def log_softmax(data: Tensor, axis: int = -1, temperature: float | None = None, dtype: Any = None) -> Tensor:
    """The logarithm of the softmax along `axis`."""
    return ops.log_softmax(_scaled(data, temperature, dtype), axis)


@operator()
def softmin(data: Tensor, axis: int = -1, temperature: float | None = None, dtype: Any = None) -> Tensor:
    return ops.softmax(-_scaled(data, temperature, dtype), axis)


@operator()
def SoftmaxActivation(data: Tensor, mode: str = "instance") -> Tensor:
    return ops.softmax(data, choose("mode", mode, {"instance": -1, "channel": 1}))


@operator()
def Dropout(
    data: Tensor, p: float = 0.5, mode: str = "training", axes: Any = (), cudnn_off: bool = False
) -> Tensor:
    if not p or not (choose("mode", mode, ("training", "always")) == "always" or modes.training):
        return data
    if p == 1:  # Nothing is kept, and that is divided by 0.
        return data * math.nan
    shared = [axis % data.rank for axis in sizes(axes)]
    noise = [1 if axis in shared else size for axis, size in enumerate(data.dims)]
    if data.rank < 4:
        return dropout(ops.random.next_key(), data, p, noise)
    return in_layout(True, lambda x: dropout(ops.random.next_key(), x, p, [noise[0], *noise[2:], noise[1]]), data)


def _along(*names: str, default: int = 1) -> Callable[..., dict[str, Dims]]:
    return lambda shape, axis=default, **_: dict.fromkeys(names, (shape[axis],))


def _averaging(y: Tensor, averages: Sequence[Store], statistics: Sequence[Tensor], momentum: float) -> Tensor:
    """`y` itself. As in MXNet, it is the backward pass through it that updates the running statistics."""

    def update(is_wanted: Any) -> None:
        with using(tapes=()):
            for average, value in zip(averages, statistics, strict=True):
                old = average.read()
                average.write(ops.where(is_wanted, moving_average(old, ops.cast(value, old.dtype), momentum), old))

    def rule(upstream: Tensor) -> list[Tensor]:
        update(backward_trains)
        return [upstream]

    if modes.deploying:
        update(True)
    return ops.with_gradient([y], [y], rule)[0] if modes.recording else y


def _as_if_of_batch(x: Tensor, mean: Tensor, variance: Tensor, eps: float) -> Tensor:
    """`x` itself. A backward pass in training mode takes the running statistics to be those of the batch."""

    def rule(upstream: Tensor) -> list[Tensor]:
        normal, axes = normalization.frozen_batch_norm(x, -1, mean, variance, None, None, eps), range(x.rank - 1)
        shared = ops.reduce_mean(upstream, axes) + normal * ops.reduce_mean(upstream * normal, axes)
        return [ops.where(backward_trains, upstream - shared, upstream)]

    return ops.with_gradient([x], [x], rule)[0]


@operator(weights=_along("gamma", "beta", "moving_mean", "moving_var"))
def BatchNorm(
    data: Tensor,
    gamma: Tensor,
    beta: Tensor,
    moving_mean: Store,
    moving_var: Store,
    eps: float = 1e-3,
    momentum: float = 0.9,
    fix_gamma: bool = True,
    use_global_stats: bool = False,
    output_mean_var: bool = False,
    axis: int = 1,
    cudnn_off: bool = False,
) -> Tensor:
    refuse("BatchNorm", output_mean_var=output_mean_var)
    check_weight("BatchNorm", data, beta, (data.dims[axis],))
    x, scale = ops.move_axis(data, axis, -1), ops.stop_gradient(gamma) * 0 + 1 if fix_gamma else gamma
    if modes.training and not use_global_stats:
        y, *statistics = normalization.batch_norm(x, -1, scale, beta, eps)
        y = _averaging(y, (moving_mean, moving_var), statistics, momentum)
    else:
        mean, variance = moving_mean.read(), moving_var.read()
        x = _as_if_of_batch(x, mean, variance, eps) if modes.recording and not use_global_stats else x
        y = normalization.frozen_batch_norm(x, -1, mean, variance, scale, beta, eps)
    return ops.move_axis(y, -1, axis)


@operator(weights=_along("gamma", "beta"))
def LayerNorm(data: Tensor, gamma: Tensor, beta: Tensor, axis: int = -1, eps: float = 1e-5) -> Tensor:
    check_weight("LayerNorm", data, beta, (data.dims[axis],))
    return normalization.layer_norm(data, [axis], gamma, beta, eps)


@operator(weights=_along("gamma", "beta"))
def InstanceNorm(data: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-3) -> Tensor:
    return in_layout(True, normalization.group_norm, data, data.dims[1], gamma, beta, eps)


@operator(weights=lambda shape, num_groups, **_: dict.fromkeys(("gamma", "beta"), (num_groups,)))
def GroupNorm(data: Tensor, gamma: Tensor, beta: Tensor, num_groups: int = 1, eps: float = 1e-5) -> Tensor:
    """There is one scale and one offset for each group."""
    scale, offset = (ops.repeat_each(x, data.dims[1] // x.dims[0], 0) for x in (gamma, beta))
    return in_layout(True, normalization.group_norm, data, num_groups, scale, offset, eps)


@operator()
def L2Normalization(data: Tensor, eps: float = 1e-10, mode: str = "instance") -> Tensor:
    axes = choose("mode", mode, {"instance": range(1, data.rank), "channel": [1], "spatial": range(2, data.rank)})
    count = math.prod(data.dims[axis] for axis in axes)
    return normalization.rms_norm(data, axes, None, eps / count) / math.sqrt(count)
