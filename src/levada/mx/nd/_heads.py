"""Losses as ops. Those named Output give a prediction, and take their gradient from the label, not from above."""

import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.composite import StraightThrough
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._keys import as_indices
from levada.mx._operators import clipped_positions, operator
from levada.mx.base import choose, refuse
from levada.mx.nd._shapes import valid_steps
from levada.nn import losses


def _head(prediction: Tensor, data: Tensor, gradient: Tensor) -> Tensor:
    return ops.with_gradient([ops.stop_gradient(prediction)], [data], lambda upstream: [gradient])[0]


def _label_shapes(shape: Dims, multi_output: bool, preserve_shape: bool, **_: Any) -> dict[str, Dims]:
    return {"label": (shape[0], *shape[2:]) if multi_output else shape[:-1] if preserve_shape else shape[:1]}


@operator(weights=_label_shapes)
def SoftmaxOutput(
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
    refuse("SoftmaxOutput", out_grad=out_grad, smooth_alpha=smooth_alpha and multi_output)
    logits = ops.move_axis(data, 1, -1) if multi_output else data if preserve_shape else ops.flatten(data, 1)
    chances = ops.softmax(logits)
    if label.dims == data.dims and data.dims[-1] > 1:  # Probabilities are neither ignored nor normalized.
        error = chances - (ops.move_axis(label, 1, -1) if multi_output else ops.reshape(label, logits.dims))
    else:
        classes = as_indices(ops.reshape(label, logits.dims[:-1]))
        is_valid = ops.expand_dims(ops.cast(ops.not_equal(classes, int(ignore_label)), data.dtype), -1)
        divisors = {
            "null": math.prod(data.dims[2:]) if multi_output else 1,
            "batch": classes.type.size,
            "valid": ops.maximum(ops.reduce_sum(is_valid), 1),  # Even without `use_ignore`.
        }
        others = smooth_alpha / (logits.dims[-1] - 1) if smooth_alpha else 0.0
        error = chances - ops.cast(ops.one_hot(classes, logits.dims[-1], 1.0 - smooth_alpha, others), data.dtype)
        error = (error * is_valid if use_ignore else error) / choose("normalization", normalization, divisors)
    prediction, gradient = (
        ops.move_axis(x, -1, 1) if multi_output else ops.reshape(x, data.dims)
        for x in (chances, error * grad_scale)
    )
    return _head(prediction, data, gradient)


def _target_shapes(shape: Dims, **_: Any) -> dict[str, Dims]:
    return {"label": shape[:1] if shape[1:] == (1,) else shape}


def _regression(
    prediction: Tensor, data: Tensor, label: Tensor, grad_scale: float, slope: Callable[[Tensor], Tensor]
) -> Tensor:
    error = prediction - ops.reshape(label, data.dims)
    return _head(prediction, data, slope(error) * (grad_scale / math.prod(data.dims[1:])))


@operator(weights=_target_shapes)
def LinearRegressionOutput(data: Tensor, label: Tensor, grad_scale: float = 1) -> Tensor:
    return _regression(ops.identity(data), data, label, grad_scale, ops.identity)


@operator(weights=_target_shapes)
def LogisticRegressionOutput(data: Tensor, label: Tensor, grad_scale: float = 1) -> Tensor:
    return _regression(ops.sigmoid(data), data, label, grad_scale, ops.identity)


@operator(weights=_target_shapes)
def MAERegressionOutput(data: Tensor, label: Tensor, grad_scale: float = 1) -> Tensor:
    def slope(error: Tensor) -> Tensor:
        return ops.where(error > 0, ops.ones_like(error), -1)

    return _regression(ops.identity(data), data, label, grad_scale, slope)


@operator("MakeLoss")
def make_loss(data: Tensor, grad_scale: float = 1, valid_thresh: float = 0, normalization: str = "null") -> Tensor:
    valid = ops.maximum(ops.reduce_sum(ops.cast(data > valid_thresh, data.dtype)), 1)
    divisor = choose("normalization", normalization, {"null": 1, "batch": data.dims[0], "valid": valid})
    return _head(data, data, ops.ones_like(data) * (grad_scale / divisor))


@operator()
def softmax_cross_entropy(data: Tensor, label: Tensor) -> Tensor:
    """A probability counts as at least 1e-8 in the loss, but not in its gradient."""
    terms = ops.sparse_softmax_cross_entropy(clipped_positions(label, data.dims[-1]), data)
    return ops.reduce_sum(StraightThrough()(ops.minimum(terms, -math.log(1e-8)), terms))


@operator("CTCLoss")
def ctc_loss(
    data: Tensor,
    label: Tensor,
    data_lengths: Tensor | None = None,
    label_lengths: Tensor | None = None,
    use_data_lengths: bool = False,
    use_label_lengths: bool = False,
    blank_label: str = "first",
) -> Tensor:
    """`data` is (time, batch, classes). Labels end at their first 0 if the blank is first, and else at -1.

    Labels that do not fit in the steps have a loss of 0.
    """
    (steps, batch, classes), labels = data.dims, as_indices(label)
    blank, padding = choose("blank_label", blank_label, {"first": (0, 0), "last": (classes - 1, -1)})
    if use_label_lengths and not use_data_lengths and label_lengths is None:
        label_lengths = data_lengths
    frames = as_indices(data_lengths) if use_data_lengths else ops.ones([batch], "int32") * steps
    places = ops.iota(labels.dims[1])
    ends = ops.reduce_min(ops.where(ops.equal(labels, padding), places, labels.dims[1]), 1)
    lengths = as_indices(label_lengths) if use_label_lengths else ends
    repeats = ops.equal(labels[:, 1:], labels[:, :-1]) & (places[1:] < lengths[:, None])  # Each needs a blank.
    fits = lengths + ops.reduce_sum(ops.cast(repeats, "int32"), 1) <= frames
    logits = ops.move_axis(ops.where(valid_steps(frames, steps)[..., None], data, 0), 0, 1)
    return ops.where(fits, losses.ctc(clipped_positions(labels, classes), logits, lengths, frames, blank), 0)


@operator(weights=lambda shape, **_: {"label": shape[:1]})
def SVMOutput(
    data: Tensor, label: Tensor, margin: float = 1, regularization_coefficient: float = 1, use_linear: bool = False
) -> Tensor:
    """One against all, with the hinge loss or its square."""
    scores = ops.flatten(data, 1)
    signs = ops.cast(ops.one_hot(as_indices(label), scores.dims[1], 1.0, -1.0), data.dtype)
    shortfall = ops.relu(margin - signs * scores)
    slope = -signs * regularization_coefficient * (ops.sign(shortfall) if use_linear else 2 * shortfall)
    return _head(ops.identity(data), data, ops.reshape(slope, data.dims))
