"""Attention. Queries, keys and values are (..., length, depth), and scores (..., queries, keys)."""

import functools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.composite import Block
from levada.core.conversion import convert_together
from levada.core.shapes import TensorType, broadcast
from levada.core.tensor import Tensor
from levada.nn.activations import softmax
from levada.nn.dropout import dropout
from levada.ops.elementwise import FLOATING, common_dtype
from levada.ops.products import MatMul


def position_mask(queries: Any, keys: Any, causal: bool, window: int | None = None) -> Tensor | None:
    """For these numbers of queries and keys, which keys each query sees, or None if it sees all.

    If `causal`, those that come no later than it. With a `window`, those that are fewer positions away than that.
    """
    if not (causal or window):
        return None
    distances = ops.expand_dims(ops.iota(queries), -1) - ops.iota(keys)
    return all_of(distances >= 0 if causal else None, abs(distances) < window if window else None)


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


@dataclass(frozen=True)
class Attention(Block):
    """Scaled dot-product attention. Gives the attended values, and the weights as they are before dropout.

    After the query, the key and the value it takes the inputs that `optional` names: a `bias` for the scores, a
    `mask` of the scores that count, and the `random_key` of dropout. The axes before the last two broadcast.
    """

    optional: tuple[str, ...] = ()
    scale: float | None = None
    """The factor of the scores, if they have one."""
    masking: str = "zero"
    """See `attention_weights`."""
    causal: bool = False
    window: int | None = None
    """For these two, see `position_mask`."""
    groups: int = 1
    """How many heads of queries in a row share a head of keys and values. Heads are the third axis from the end."""
    rate: float = 0.0
    """That of dropout on the weights."""

    def infer(self, *inputs: TensorType) -> Sequence[TensorType]:
        query, key, value, *others = inputs
        given = dict(zip(self.optional, others, strict=True))
        if any(x.shape is None or len(x.shape) < 2 + (self.groups > 1) for x in (query, key, value)):
            return super().infer(*inputs)
        if self.groups > 1:
            key, value = (
                x.with_shape((*x.dims[:-3], x.dims[-3] and x.dims[-3] * self.groups, *x.dims[-2:]))
                for x in (key, value)
            )
        common_dtype("attention", FLOATING, query, given.get("bias", query))
        scores = MatMul().infer(query, key.with_shape((*key.dims[:-2], key.dims[-1], key.dims[-2])))
        terms = [given[name].shape for name in ("bias", "mask") if name in given]
        weights = scores.with_shape(broadcast("attention", scores.shape, *terms))
        return value.with_shape(None) if weights.shape is None else MatMul().infer(weights, value), weights

    def body(self, query: Tensor, key: Tensor, value: Tensor, *others: Tensor) -> tuple[Tensor, Tensor]:
        given = dict(zip(self.optional, others, strict=True))
        if self.groups > 1:
            key, value = (ops.repeat_each(x, self.groups, -3) for x in (key, value))
        scores = dot_scores(query, key, self.scale)
        mask = given.get("mask")
        if self.causal or self.window:
            *_, queries, keys = ops.dims_of(scores)
            mask = all_of(mask, position_mask(queries, keys, self.causal, self.window))
        weights = attention_weights(scores + given["bias"] if "bias" in given else scores, mask, self.masking)
        return (dropout(given["random_key"], weights, self.rate) if self.rate else weights) @ value, weights


def attend(
    query: Any, key: Any, value: Any, bias: Any = None, mask: Any = None, random_key: Any = None, **settings: Any
) -> Sequence[Tensor]:
    """The attended values and the weights. `settings` are those of `Attention`."""
    query, key, value = convert_together(query, key, value)
    bias = None if bias is None else convert_together(query, bias)[1]
    optional = {"bias": bias, "mask": all_of(mask), "random_key": random_key}
    given = {name: x for name, x in optional.items() if x is not None}
    return Attention(tuple(given), **settings).results(query, key, value, *given.values())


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
