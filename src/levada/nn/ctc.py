"""Reading labels out of scores of shape (batch, time, classes) that were trained with the CTC loss.

A sample's labels are padded with -1 to the length of `time`. Only its first `frames` steps count.
"""

import functools
from collections import defaultdict

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor


def _without_repeats(labels: Tensor) -> Tensor:
    return ops.not_equal(labels, ops.pad(labels, [(0, 0), (1, 0)], -1)[:, :-1])


def greedy(scores: Tensor, frames: Tensor, blank: int, merge_repeated: bool = True) -> tuple[Tensor, Tensor]:
    """The labels of the best class at each step, and the sum of those classes' scores."""
    best = ops.argmax(scores, -1, dtypes.int32)
    counts = ops.iota(ops.dims_of(scores)[1]) < ops.cast(frames, dtypes.int32)[:, None]
    kept = counts & ops.not_equal(best, blank) & (_without_repeats(best) if merge_repeated else True)
    labels = ops.take_along_axis(ops.where(kept, best, -1), ops.argsort(ops.cast(~kept, dtypes.int32), 1), 1)
    return labels, ops.reduce_sum(ops.where(counts, ops.reduce_max(scores, -1), 0), 1)


def _best_prefixes(log_chances: np.ndarray, blank: int, width: int) -> list[tuple[tuple[int, ...], float]]:
    """Prefix beam search. A prefix has the log-probabilities of its paths that end in a blank, and of the rest."""
    beam: dict[tuple[int, ...], list[float]] = {(): [0.0, -np.inf]}
    for step in log_chances:
        prefixes = list(beam)
        in_blank, in_label = np.array(list(beam.values())).T
        totals = np.logaddexp(in_blank, in_label)
        extended = totals[:, None] + step
        following: dict[tuple[int, ...], list[float]] = defaultdict(lambda: [-np.inf, -np.inf])
        for row, prefix in enumerate(prefixes):
            following[prefix][0] = totals[row] + step[blank]
            if prefix:  # A label follows itself only after a blank.
                extended[row, prefix[-1]] = in_blank[row] + step[prefix[-1]]
                following[prefix][1] = in_label[row] + step[prefix[-1]]
        extended[:, blank] = -np.inf
        rows = {prefix: row for row, prefix in enumerate(prefixes)}
        for prefix in prefixes:
            if prefix and prefix[:-1] in rows:
                place = rows[prefix[:-1]], prefix[-1]
                following[prefix][1], extended[place] = np.logaddexp(following[prefix][1], extended[place]), -np.inf
        for flat in np.argsort(-extended, axis=None, kind="stable")[:width]:
            row, label = divmod(int(flat), len(step))
            if extended[row, label] > -np.inf:
                following[(*prefixes[row], label)][1] = extended[row, label]
        beam = dict(sorted(following.items(), key=lambda item: -np.logaddexp.reduce(item[1]))[:width])
    return [(prefix, np.logaddexp.reduce(ends)) for prefix, ends in beam.items()]


def _search(
    blank: int, width: int, count: int, merge_repeated: bool, log_chances: np.ndarray, frames: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    batch, time, _ = log_chances.shape
    labels, totals = (
        np.full((count, batch, time), -1, np.int32),
        np.full((batch, count), -np.inf, log_chances.dtype),
    )
    for sample, length in enumerate(frames):
        for rank, (prefix, total) in enumerate(_best_prefixes(log_chances[sample, :length], blank, width)[:count]):
            kept = [x for at, x in enumerate(prefix) if not (merge_repeated and at and x == prefix[at - 1])]
            labels[rank, sample, : len(kept)], totals[sample, rank] = kept, total
    return labels, totals


def beam_search(
    logits: Tensor, frames: Tensor, blank: int, width: int, count: int, merge_repeated: bool = False
) -> tuple[Tensor, ...]:
    """The `count` likeliest labellings as (count, batch, time), and their log-probabilities as (batch, count).

    `merge_repeated` also merges the equal labels that a blank had kept apart, as TensorFlow 1 does.
    """
    if count > width:
        raise ValueError(f"A beam of width {width} cannot give {count} paths.")
    batch, time = (size if isinstance(size, int) else None for size in logits.dims[:2])
    results = [TensorType(dtypes.int32, (count, batch, time)), TensorType(logits.dtype, (batch, count))]
    search = functools.partial(_search, blank, width, count, merge_repeated)
    return ops.host_call(search, [ops.log_softmax(logits), ops.cast(frames, dtypes.int32)], results, pure=True)
