"""K-means. Points and centres are the rows of matrices."""

import math

import numpy as np

from levada import ops
from levada.core.tensor import Tensor


def squared_distances(points: Tensor, centres: Tensor) -> Tensor:
    """Element (i, j) is for point i and centre j."""
    lengths = ops.reduce_sum(points * points, 1, keepdims=True) + ops.reduce_sum(centres * centres, 1)
    return lengths - 2 * ops.matmul(points, ops.transpose(centres))


def members(points: Tensor, nearest: Tensor, count: Tensor | int) -> tuple[Tensor, Tensor]:
    """The sum and the number of the points in each of `count` clusters."""
    sums = ops.segment_reduce("sum", points, nearest, count)
    return sums, ops.segment_reduce("sum", ops.ones_like(nearest), nearest, count)


def moved_towards(centres: Tensor, seen: Tensor, sums: Tensor, counts: Tensor) -> Tensor:
    """Each centre, which stands for `seen` points, as the mean of those and of a batch's `members`."""
    seen, counts = (ops.expand_dims(ops.cast(x, centres.dtype), 1) for x in (seen, counts))
    return centres + (sums - counts * centres) / (seen + counts)


def spread_points(points: np.ndarray, count: int, retries: int, random: np.random.Generator) -> np.ndarray:
    """K-means++: draw each centre in proportion to its squared distance from those before it.

    The best of `1 + retries` draws is kept. Negative `retries` grow with the logarithm of `count`.
    """
    draws = 1 + (retries if retries >= 0 else 2 + int(math.log(count)))

    def distances_to(index: int) -> np.ndarray:
        return np.square(points - points[index]).sum(1, dtype=np.float64)

    chosen = [int(random.integers(len(points)))]
    gaps = distances_to(chosen[0])
    while len(chosen) < count:
        drawn = random.choice(len(points), draws, p=gaps / gaps.sum() if gaps.any() else None)
        outcomes = {int(index): np.minimum(gaps, distances_to(index)) for index in drawn}
        best, gaps = min(outcomes.items(), key=lambda outcome: outcome[1].sum())
        chosen.append(best)
    return points[chosen]
