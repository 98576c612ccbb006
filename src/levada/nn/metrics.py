"""Counting right and wrong answers, and the areas under curves of such counts."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor


def confusion_counts(truth: Tensor, scores: Tensor, weights: Tensor, thresholds: Any) -> list[Tensor]:
    """True positives, false positives, true negatives and false negatives, of shape (thresholds, columns).

    The first three arguments are (samples, columns). A score above a threshold is a positive, and `truth` is the
    share of each sample that is one.
    """
    above = ops.cast(scores > ops.reshape(ops.cast(thresholds, scores.dtype), [-1, 1, 1]), weights.dtype)
    positive = ops.cast(truth, weights.dtype) * weights
    negative = weights - positive
    pairs = ((above, positive), (above, negative), (1 - above, negative), (1 - above, positive))
    return [ops.reduce_sum(called * actual, 1) for called, actual in pairs]


def share(part: Any, rest: Any) -> Tensor:
    """`part / (part + rest)`, and 0 where both are 0: precision, recall and their kin."""
    return ops.divide_no_nan(part, part + rest)


def area_under(x: Tensor, y: Tensor, method: str) -> Tensor:
    """Along the first axis, on which `x` falls. `method` is interpolation, minoring or majoring."""
    if method == "interpolation":
        heights = (y[:-1] + y[1:]) / 2
    else:
        heights = (ops.minimum if method == "minoring" else ops.maximum)(y[:-1], y[1:])
    return ops.reduce_sum((x[:-1] - x[1:]) * heights, 0)


def precision_recall_area(hits: Any, false_alarms: Any, misses: Any) -> Tensor:
    """Between thresholds, the counts are interpolated and not the precision, after Davis and Goadrich."""
    called = hits + false_alarms
    gained = hits[:-1] - hits[1:]
    slope = ops.divide_no_nan(gained, ops.maximum(called[:-1] - called[1:], 0))
    growth = ops.where((called[:-1] > 0) & (called[1:] > 0), ops.divide_no_nan(called[:-1], called[1:]), 1)
    areas = slope * (gained + (hits[1:] - slope * called[1:]) * ops.log(growth))
    return ops.reduce_sum(ops.divide_no_nan(areas, hits[1:] + misses[1:]), 0)
