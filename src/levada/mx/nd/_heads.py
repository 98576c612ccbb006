"""Losses as ops. Those named Output give a prediction, and take their gradient from the label, not from above."""

import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._operators import clipped_positions, operator
from levada.mx.base import choose, refuse
from levada.nn import losses


def _head(prediction: Tensor, data: Tensor, gradient: Tensor) -> Tensor:
    return ops.with_gradient([ops.stop_gradient(prediction)], [data], lambda upstream: [gradient])[0]


def _label_shapes(shape: Dims, multi_output: bool, preserve_shape: bool, **_: Any) -> dict[str, Dims]:
    return {"label": (shape[0], *shape[2:]) if multi_output else shape[:-1] if preserve_shape else shape[:1]}


@operator("SoftmaxOutput", "Softmax", weights=_label_shapes)
def softmax_output(
    data: Tensor,
    label: Tensor,
    grad_scale: float = 1,
    ignore_label: float = -1,
    multi_output: bool = False,
    use_ignore: bool = False,
    preserve_shape: bool = False,
    normalization: str = "null",
    out_grad: bool = False,
    smooth_alpha: float = 0,
) -> Tensor:
    refuse("SoftmaxOutput", out_grad=out_grad, smooth_alpha=smooth_alpha)
    logits = ops.move_axis(data, 1, -1) if multi_output else data if preserve_shape else ops.flatten(data, 1)
    chances, counted = ops.softmax(logits), ops.ones((*logits.dims[:-1], 1), data.dtype)
    if label.dims == data.dims and data.dims[-1] > 1:
        target = ops.move_axis(label, 1, -1) if multi_output else ops.reshape(label, logits.dims)
    else:
        label = ops.reshape(label, logits.dims[:-1])
        target = ops.cast(ops.one_hot(ops.cast(label, "int32"), logits.dims[-1]), data.dtype)
        if use_ignore:
            counted = ops.expand_dims(
                ops.cast(ops.not_equal(label, ops.cast(ignore_label, label.dtype)), data.dtype), -1
            )
    positions = math.prod(data.dims[2:]) if multi_output else 1
    divisors = {
        "null": positions,
        "batch": data.dims[0] * positions,
        "valid": ops.maximum(ops.reduce_sum(counted), 1),
    }
    gradient = (chances - target) * counted * grad_scale / choose("normalization", normalization, divisors)
    prediction, gradient = (
        ops.move_axis(x, -1, 1) if multi_output else ops.reshape(x, data.dims) for x in (chances, gradient)
    )
    return _head(prediction, data, gradient)


def _regression(name: str, link: Callable[[Tensor], Tensor], slope: Callable[[Tensor], Tensor]) -> None:
    @operator(name, weights=lambda shape, **_: {"label": shape[:1] if shape[1:] == (1,) else shape})
    def op(data: Tensor, label: Tensor, grad_scale: float = 1) -> Tensor:
        error = link(data) - ops.reshape(label, data.dims)
        return _head(link(data), data, slope(error) * (grad_scale / math.prod(data.dims[1:])))


_regression("LinearRegressionOutput", ops.identity, ops.identity)
_regression("LogisticRegressionOutput", ops.sigmoid, ops.identity)
_regression("MAERegressionOutput", ops.identity, ops.sign)


@operator("MakeLoss", "make_loss")
def make_loss(data: Tensor, grad_scale: float = 1, normalization: str = "null") -> Tensor:
    divisor = choose("normalization", normalization, {"null": 1, "batch": data.dims[0]})
    return _head(data, data, ops.ones_like(data) * (grad_scale / divisor))


@operator()
def softmax_cross_entropy(data: Tensor, label: Tensor) -> Tensor:
    return ops.reduce_sum(ops.sparse_softmax_cross_entropy(clipped_positions(label, data.dims[-1]), data))


@operator("CTCLoss", "ctc_loss")
def ctc_loss(
    data: Tensor,
    label: Tensor,
    data_lengths: Tensor | None = None,
    label_lengths: Tensor | None = None,
    use_data_lengths: bool = False,
    use_label_lengths: bool = False,
    blank_label: str = "first",
) -> Tensor:
    """`data` is (time, batch, classes). Labels are padded with 0 if the blank is first, and else with -1."""
    (steps, batch, classes), labels = data.dims, ops.cast(label, "int32")
    blank, padding = choose("blank_label", blank_label, {"first": (0, 0), "last": (classes - 1, -1)})
    if use_label_lengths and not use_data_lengths and label_lengths is None:
        label_lengths = data_lengths
    frames = ops.cast(data_lengths, "int32") if use_data_lengths else ops.ones([batch], "int32") * steps
    counted = ops.reduce_sum(ops.cast(ops.not_equal(labels, padding), "int32"), 1)
    lengths = ops.cast(label_lengths, "int32") if use_label_lengths else counted
    return losses.ctc(clipped_positions(labels, classes), ops.move_axis(data, 0, 1), lengths, frames, blank)
