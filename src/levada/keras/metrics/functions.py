"""The metrics that are functions of a batch, and not also losses."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.dialects import Difference, differences
from levada.keras.engine.settings import settings
from levada.keras.losses import functions as losses
from levada.keras.losses.base import same_rank


def _score(is_right: Tensor) -> Tensor:
    return ops.cast(is_right, settings.floatx)


def _labels(y_true: Any, y_pred: Tensor) -> Tensor:
    labels = ops.cast(y_true, dtypes.int32)
    return ops.squeeze(labels, -1) if labels.rank == y_pred.rank and labels.dims[-1] == 1 else labels


def accuracy(y_true: Any, y_pred: Any) -> Tensor:
    y_pred = convert(y_pred)
    return _score(ops.equal(*same_rank(ops.cast(y_true, y_pred.dtype), y_pred)))


def _binary_matches(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Tensor:
    y_pred = _score(convert(y_pred))
    rounds = threshold == 0.5 and differences.BINARY_ACCURACY_ROUNDS.quietly()
    guess = ops.rint(y_pred) if rounds else y_pred > threshold
    return _score(ops.equal(*same_rank(_score(convert(y_true)), _score(guess), differences.FORMULA_RANKS)))


def _each_or_mean(matches: Tensor, is_of_each: Difference[bool]) -> Tensor:
    is_column = matches.ndim is not None and matches.dims[-1:] == (1,)
    return matches if (is_of_each.quietly() if is_column else is_of_each()) else ops.reduce_mean(matches, -1)


def binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Tensor:
    """1 or 0 for each element; before Keras 3, the mean of those over the last axis."""
    return _each_or_mean(_binary_matches(y_true, y_pred, threshold), differences.BINARY_ACCURACY_IS_OF_EACH_ELEMENT)


def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Tensor:
    y_pred = convert(y_pred)
    return _score(ops.equal(_labels(y_true, y_pred), ops.argmax(y_pred, -1, dtypes.int32)))


def categorical_accuracy(y_true: Any, y_pred: Any) -> Tensor:
    return sparse_categorical_accuracy(ops.argmax(y_true, -1, dtypes.int32), y_pred)


def sparse_top_k_categorical_accuracy(
    y_true: Any, y_pred: Any, k: int = 5, from_sorted_ids: bool = False
) -> Tensor:
    """Classes that tie for place `k` are all in the top `k`. `from_sorted_ids` says that `y_pred` ranks classes."""
    y_pred = convert(y_pred)
    if from_sorted_ids:
        labels = ops.expand_dims(_labels(y_true, y_pred), -1)
        return ops.reduce_max(_score(ops.equal(ops.cast(y_pred[..., :k], dtypes.int32), labels)), -1)
    is_label = ops.one_hot(_labels(y_true, y_pred), ops.dims_of(y_pred)[-1], True, False)
    own = ops.reduce_sum(ops.where(is_label, y_pred, 0), -1, keepdims=True)
    is_high = (ops.reduce_sum(_score(y_pred > own), -1) < k) & ops.is_finite(ops.reduce_sum(y_pred - y_pred, -1))
    return _score(is_high) * ops.reduce_sum(_score(is_label), -1)


def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Tensor:
    return sparse_top_k_categorical_accuracy(ops.argmax(y_true, -1, dtypes.int32), y_pred, k)


def cosine_similarity(y_true: Any, y_pred: Any, axis: int = -1) -> Tensor:
    return losses._cosine(y_true, y_pred, axis)


def pearson_correlation(y_true: Any, y_pred: Any, axis: int = -1) -> Tensor:
    pair = same_rank(ops.cast(y_true, settings.floatx), ops.cast(y_pred, settings.floatx))
    return ops.reduce_mean(ops.multiply(*(ops.normalize(x, axis, 0.0)[0] for x in pair)), axis)


def concordance_correlation(y_true: Any, y_pred: Any, axis: int = -1) -> Tensor:
    y_true, y_pred = same_rank(ops.cast(y_true, settings.floatx), ops.cast(y_pred, settings.floatx))
    (true_mean, true_variance), (mean, variance) = (ops.moments(x, axis, keepdims=True) for x in (y_true, y_pred))
    spread = true_variance + variance + (true_mean - mean) ** 2 + settings.epsilon
    return ops.reduce_mean(2 * (y_true - true_mean) * (y_pred - mean) / spread, axis)


cosine = cosine_proximity = cosine_similarity
