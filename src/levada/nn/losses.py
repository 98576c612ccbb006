"""Losses of each element, before any mean. Those of logits are in `levada.ops`."""

import math
from typing import Any

from levada import ops
from levada.core.tensor import Tensor


def huber(error: Tensor, delta: Any) -> Tensor:
    size = abs(error)
    return ops.where(size <= delta, 0.5 * error**2, delta * (size - 0.5 * delta))


def log_cosh(error: Tensor) -> Tensor:
    return error + ops.softplus(-2 * error) - math.log(2)


def hinge(signs: Tensor, scores: Tensor) -> Tensor:
    return ops.maximum(1 - signs * scores, 0)


def smoothed(labels: Tensor, amount: float, classes: Any) -> Tensor:
    """Labels with a share spread evenly over the classes."""
    return labels * (1 - amount) + amount / ops.cast(classes, labels.dtype) if amount else labels


def binary_cross_entropy(labels: Tensor, probabilities: Tensor, epsilon: float) -> Tensor:
    """The probabilities are kept `epsilon` away from 0 and 1."""
    kept = ops.clip(probabilities, epsilon, 1 - epsilon)
    return -(labels * ops.log(kept) + (1 - labels) * ops.log(1 - kept))


def distribution(weights: Tensor, axis: int, epsilon: float) -> Tensor:
    """Weights scaled to sum to 1, and then kept `epsilon` away from 0 and 1."""
    return ops.clip(weights / ops.reduce_sum(weights, axis, keepdims=True), epsilon, 1 - epsilon)


def kl_divergence(target: Tensor, estimate: Tensor, epsilon: float) -> Tensor:
    target, estimate = ops.clip(target, epsilon, 1), ops.clip(estimate, epsilon, 1)
    return target * ops.log(target / estimate)


def poisson(counts: Tensor, rates: Tensor, epsilon: float) -> Tensor:
    return rates - counts * ops.log(rates + epsilon)
