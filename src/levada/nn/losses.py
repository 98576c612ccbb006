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


def hinge(signs: Tensor, scores: Tensor, margin: Any = 1) -> Tensor:
    return ops.maximum(margin - signs * scores, 0)


def contrastive(squared_distance: Tensor, is_similar: Tensor, margin: Any, of_square: bool = False) -> Tensor:
    """Pulls similar pairs together, and pushes others apart until their distance, or its square, is `margin`."""
    if of_square:
        return ops.where(is_similar, squared_distance, ops.relu(margin - squared_distance))
    is_apart = squared_distance > 0  # The root has no gradient at 0.
    distance = ops.where(is_apart, ops.sqrt(ops.where(is_apart, squared_distance, 1)), 0)
    return ops.where(is_similar, squared_distance, ops.square(ops.relu(margin - distance)))


def smoothed(labels: Tensor, amount: float, classes: Any) -> Tensor:
    """Labels with a share spread evenly over the classes."""
    return labels * (1 - amount) + amount / ops.cast(classes, labels.dtype) if amount else labels


def binary_cross_entropy(labels: Tensor, probabilities: Tensor, epsilon: float) -> Tensor:
    """The probabilities are kept `epsilon` away from 0 and 1."""
    kept = ops.clip(probabilities, epsilon, 1 - epsilon)
    return -(labels * ops.log(kept) + (1 - labels) * ops.log(1 - kept))


def log_loss(labels: Tensor, probabilities: Tensor, epsilon: float, positive_weight: Any = None) -> Tensor:
    """Binary cross-entropy with `epsilon` added inside each logarithm."""
    positives = labels if positive_weight is None else labels * positive_weight
    return -(positives * ops.log(probabilities + epsilon) + (1 - labels) * ops.log(1 - probabilities + epsilon))


def weighted_sigmoid_cross_entropy(labels: Tensor, logits: Tensor, positive_weight: Any) -> Tensor:
    """As in TensorFlow and MXNet, the formula's two kinks make the gradient `1 - labels` at a logit of 0."""
    softplus = ops.log1p(ops.exp(-abs(logits))) + ops.relu(-logits)
    return (1 - labels) * logits + (1 + (positive_weight - 1) * labels) * softplus


def distribution(weights: Tensor, axis: int, epsilon: float) -> Tensor:
    """Weights scaled to sum to 1, and then kept `epsilon` away from 0 and 1."""
    return ops.clip(weights / ops.reduce_sum(weights, axis, keepdims=True), epsilon, 1 - epsilon)


def kl_divergence(target: Tensor, estimate: Tensor, epsilon: float) -> Tensor:
    target, estimate = ops.clip(target, epsilon, 1), ops.clip(estimate, epsilon, 1)
    return target * ops.log(target / estimate)


def poisson(counts: Tensor, rates: Tensor, epsilon: float) -> Tensor:
    return rates - counts * ops.log(rates + epsilon)


def log_poisson(counts: Tensor, log_rates: Tensor) -> Tensor:
    return ops.exp(log_rates) - counts * log_rates


def stirling(counts: Tensor) -> Tensor:
    """Nearly log(counts!), which completes a Poisson loss. It is 0 up to a count of 1."""
    safe = ops.maximum(counts, 1)
    return ops.where(counts > 1, safe * ops.log(safe) - safe + ops.log(2 * math.pi * safe) / 2, 0)


def ctc(labels: Tensor, logits: Tensor, label_lengths: Tensor, frames: Tensor, blank: int) -> Tensor:
    """Connectionist temporal classification: -log of the chance of all the paths that spell a sample's labels.

    `labels` is (batch, length) and `logits` (batch, time, classes). Only the first `frames` steps count.
    """
    never = -1e30
    batch, length = ops.dims_of(labels)
    # A path goes through the labels with a blank before, between and after them.
    spaced = ops.reshape(ops.stack([ops.zeros_like(labels) + blank, labels], -1), [batch, 2 * length])
    states = ops.pad(spaced, [(0, 0), (0, 1)], blank)
    places = ops.iota(2 * length + 1)

    def shifted(x: Tensor, by: int, fill: Any) -> Tensor:
        return ops.pad(x, [(0, 0), (by, 0)], fill)[:, :-by]

    may_skip = ops.not_equal(states, shifted(states, 2, blank))
    emitted = ops.gather(ops.log_softmax(logits), states, axis=2, batch_dims=1)

    def advance(scores: Tensor, frame: tuple[Tensor, Tensor]) -> tuple[Tensor, None]:
        time, chances = frame
        arrivals = [scores, shifted(scores, 1, never), ops.where(may_skip, shifted(scores, 2, never), never)]
        following = ops.logsumexp(ops.stack(arrivals), 0) + chances
        return ops.where(ops.expand_dims(time < frames, 1), following, scores), None

    start = ops.where(ops.equal(places, 0), ops.zeros_like(states, logits.dtype), never)
    scores, _ = ops.scan(advance, start, (ops.iota(ops.dims_of(logits)[1]), ops.move_axis(emitted, 1, 0)))
    from_end = ops.expand_dims(2 * label_lengths, 1) - places
    return -ops.logsumexp(ops.where((from_end >= 0) & (from_end < 2), scores, never), 1)
