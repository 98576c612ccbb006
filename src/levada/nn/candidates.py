"""Training a classifier of very many classes against a random few of them."""

from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor


class Sample(NamedTuple):
    """Some classes, and how often such a sample is expected to hold each true class and each of its own."""

    sampled_candidates: Tensor
    true_expected_count: Tensor
    sampled_expected_count: Tensor


def uniform(classes: int) -> np.ndarray:
    return np.full(classes, 1 / classes)


def zipfian(classes: int) -> np.ndarray:
    """The chances of words that are sorted by frequency."""
    return np.diff(np.log1p(np.arange(classes + 1))) / np.log1p(classes)


def draw(key: Tensor, labels: Tensor, count: int, unique: bool, chances: np.ndarray) -> Sample:
    """`count` classes. If they must be `unique`, drawing goes on until there are that many different ones."""
    if unique and count > len(chances):
        raise ValueError(f"Cannot sample {count} different classes of {len(chances)}.")
    edges = np.cumsum(chances)[:-1]

    def sample_classes(key: np.ndarray) -> tuple[np.ndarray, int]:
        generator, drawn, firsts = np.random.default_rng(int(key)), np.empty(0, np.int64), np.empty(0, np.int64)
        while len(firsts) < count:
            drawn = np.append(drawn, edges.searchsorted(generator.random(count + len(drawn))))
            firsts = np.sort(np.unique(drawn, return_index=True)[1]) if unique else np.arange(count)
        return drawn[firsts[:count]], firsts[count - 1] + 1

    types = [TensorType(dtypes.int64, (count,)), TensorType(dtypes.float32, ())]
    sampled, tries = ops.host_call(sample_classes, [key], types, pure=True)
    table = convert(chances, dtypes.float32)

    def expected(classes: Tensor) -> Tensor:
        chance = ops.gather(table, classes)
        return ops.where(ops.equal(tries, count), chance * count, -ops.expm1(tries * ops.log1p(-chance)))

    return Sample(sampled, expected(labels), expected(sampled))


def targets_and_logits(
    weights: Any, biases: Any, labels: Tensor, inputs: Any, sample: Sample, remove_hits: bool
) -> tuple[Tensor, Tensor]:
    """Each row has its true classes and then the sampled ones, corrected for how likely each was to be drawn.

    `weights` has a row for each class. With `remove_hits`, a sampled class does not count where it is a true one.
    """
    weights, biases, inputs = convert_together(weights, biases, inputs)
    sampled, true_count, sampled_count = (ops.stop_gradient(part) for part in sample)
    true = ops.reduce_sum(ops.gather(weights, labels) * ops.expand_dims(inputs, 1), -1) + ops.gather(biases, labels)
    false = ops.matmul(inputs, ops.gather(weights, sampled), transpose_b=True) + ops.gather(biases, sampled)
    if remove_hits:
        is_hit = ops.reduce_max(ops.equal(ops.expand_dims(labels, -1), ops.cast(sampled, labels.dtype)), 1)
        false = ops.where(is_hit, float(false.dtype.min) / 2, false)
    targets = ops.concat([ops.ones_like(true) / labels.dims[1], ops.zeros_like(false)], 1)
    logits = [x - ops.log(ops.cast(count, x.dtype)) for x, count in ((true, true_count), (false, sampled_count))]
    return targets, ops.concat(logits, 1)
