"""Attention. Queries, keys and values are (..., length, depth), and scores (..., queries, keys)."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.nn.activations import softmax


def _distances(queries: Any, keys: Any) -> Tensor:
    return ops.expand_dims(ops.iota(queries), -1) - ops.iota(keys)


def causal_mask(queries: Any, keys: Any) -> Tensor:
    """For these numbers of queries and keys, whether a key comes no later than a query."""
    return _distances(queries, keys) >= 0


def window_mask(queries: Any, keys: Any, width: int) -> Tensor:
    """Whether a key is fewer than `width` positions from a query."""
    return abs(_distances(queries, keys)) < width


def all_of(*masks: Any) -> Tensor | None:
    """Where all of the masks that are not None hold."""
    given = [ops.cast(mask, bool) for mask in masks if mask is not None]
    return functools.reduce(operator.and_, given) if given else None


def dot_scores(query: Tensor, key: Tensor, scale: Any = None) -> Tensor:
    return ops.matmul(query if scale is None else query * scale, key, transpose_b=True)


def additive_terms(query: Tensor, key: Tensor, scale: Any = None) -> Tensor:
    """Bahdanau's scores before they are weighted and summed over the depth."""
    sums = ops.expand_dims(query, -2) + ops.expand_dims(key, -3)
    return ops.tanh(sums if scale is None else sums * scale)


def attention_weights(scores: Tensor, mask: Any = None, masking: str = "zero") -> Tensor:
    """A query for which `mask` hides every key attends to none, if `masking` is "zero".

    It attends to all alike with "replace", which sets hidden scores to a huge negative number, and with "add",
    which adds such a number and so leaves them a gradient.
    """
    if mask is None or masking == "zero":
        return softmax(scores, -1, mask)
    lowest = float(scores.dtype.min) / 2
    if masking == "replace":
        return ops.softmax(ops.where(mask, scores, lowest))
    return ops.softmax(scores + (1 - ops.cast(mask, scores.dtype)) * max(lowest, -1e9))


class Layout:
    """Between (..., heads, depth) with positions along `axes`, and (..., heads, length, depth)."""

    def __init__(self, rank: int, axes: Sequence[int]) -> None:
        self.axes = axes
        self.order = [*(axis for axis in range(rank - 1) if axis not in axes), *axes, rank - 1]
        self.outer = rank - 1 - len(axes)

    def _positions(self, x: Tensor) -> list[Any]:
        return [ops.dims_of(x)[axis] for axis in self.axes]

    def _reshaped(self, x: Tensor, *inner: Any) -> Tensor:
        """With one axis of positions there is nothing to join or to split."""
        return x if len(self.axes) == 1 else ops.reshape(x, [*ops.dims_of(x)[: self.outer], *inner])

    def joined(self, x: Tensor) -> Tensor:
        return self._reshaped(ops.transpose(x, self.order), math.prod(self._positions(x)), x.dims[-1])

    def restored(self, x: Tensor, query: Tensor) -> Tensor:
        split = self._reshaped(x, *self._positions(query), x.dims[-1])
        return ops.transpose(split, [self.order.index(axis) for axis in range(split.rank)])

    def split_scores(self, scores: Tensor, query: Tensor, key: Tensor) -> Tensor:
        return self._reshaped(scores, *self._positions(query), *self._positions(key))

    def joined_mask(self, mask: Tensor | None, query: Tensor, key: Tensor) -> Tensor | None:
        """A mask of (batch, *query positions, *key positions), or fewer axes, as one that fits the scores."""
        if mask is None:
            return None
        rows, columns = self._positions(query), self._positions(key)
        while mask.rank < self.outer + 2 * len(rows):
            mask = ops.expand_dims(mask, max(mask.rank - 2 * len(rows), 0))
        if len(rows) > 1:
            mask = ops.broadcast_to(mask, [*ops.dims_of(mask)[: self.outer], *rows, *columns])
        return self._reshaped(mask, math.prod(rows), math.prod(columns))
