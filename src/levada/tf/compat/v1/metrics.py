"""`tf.metrics`. Each gives its value so far, and an op that counts a batch and gives the value after it.

The counts are local variables. Every metric ends with the arguments of `streaming`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.nn import metrics
from levada.tf.compat.v1._streaming import Metric, paired, streaming, weights_for, zeroed

lazy.attach(__name__, "tf.metrics")

_OUTCOMES = "true_positives", "false_positives", "true_negatives", "false_negatives"
_ALL_KEPT = {x: x for x in ("true_positives", "false_negatives", "true_negatives", "false_positives")}


def _mean(name: str, each: Any, batch: Any, /, *args: Any, finish: Any = ops.identity, **kwargs: Any) -> Metric:
    """Of `each(*operands)`. `batch` is those operands and then the weights."""

    def count(*batch: Any) -> list[Tensor]:
        values = ops.cast(each(*batch[:-1]), dtypes.float32)
        weights = weights_for(values, batch[-1])
        return [ops.reduce_sum(values * weights), ops.reduce_sum(weights)]

    counters = zeroed(["total", "count"])
    return streaming(name, counters, count, lambda *pair: finish(ops.divide_no_nan(*pair)), batch, *args, **kwargs)


def mean(values: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("mean", convert, (values, weights), *args, **kwargs)


def percentage_below(values: Any, threshold: float, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("percentage_below_threshold", ops.less, (values, threshold, weights), *args, **kwargs)


def mean_tensor(values: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    def count(values: Any, weights: Any) -> list[Tensor]:
        values = ops.cast(values, dtypes.float32)
        return [values * (weights := weights_for(values, weights)), weights]

    counters = zeroed(["total_tensor", "count_tensor"], tuple(map(int, values.shape)))
    return streaming("mean", counters, count, ops.divide_no_nan, (values, weights), *args, **kwargs)


def _absolute_error(labels: Any, predictions: Any) -> Tensor:
    return abs(ops.subtract(*paired(labels, predictions)))


def _squared_error(labels: Any, predictions: Any) -> Tensor:
    return ops.square(ops.subtract(*paired(labels, predictions)))


def mean_absolute_error(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("mean_absolute_error", _absolute_error, (labels, predictions, weights), *args, **kwargs)


def mean_squared_error(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("mean_squared_error", _squared_error, (labels, predictions, weights), *args, **kwargs)


def root_mean_squared_error(
    labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    batch = labels, predictions, weights
    return _mean("root_mean_squared_error", _squared_error, batch, *args, finish=ops.sqrt, **kwargs)


def accuracy(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    """The predictions are cast to the labels' type."""
    batch = predictions, labels, weights
    return _mean("accuracy", lambda *pair: ops.equal(*paired(*pair)), batch, *args, **kwargs)


def mean_relative_error(
    labels: Any, predictions: Any, normalizer: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    def each(labels: Any, predictions: Any, normalizer: Any) -> Tensor:
        return ops.divide_no_nan(_absolute_error(labels, predictions), normalizer)

    return _mean("mean_relative_error", each, (labels, predictions, normalizer, weights), *args, **kwargs)


def mean_cosine_distance(
    labels: Any, predictions: Any, dim: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    def each(*pair: Any) -> Tensor:
        return ops.reduce_sum(ops.multiply(*paired(*pair)), dim, keepdims=True)

    batch = labels, predictions, weights
    return _mean("mean_cosine_distance", each, batch, *args, finish=lambda x: 1 - x, **kwargs)


def _confusion(
    name: str, value: Any, thresholds: Any, batch: Any, /, *args: Any, kept: Any = _ALL_KEPT, **kwargs: Any
) -> Metric:
    """Without thresholds, predictions are booleans.

    `kept` has the name of the counter for each of the `_OUTCOMES` that `value` takes.
    """

    def count(labels: Any, scores: Any, weights: Any) -> list[Tensor]:
        if thresholds is None:
            scores = ops.cast(scores, dtypes.bool_)
        labels, scores = paired(ops.cast(labels, dtypes.bool_), ops.cast(scores, dtypes.float32))
        ops.require((scores >= 0) & (scores <= 1), f"{name}: predictions must be in [0, 1].")
        truth, scores, weights = (ops.reshape(x, [-1, 1]) for x in (labels, scores, weights_for(scores, weights)))
        counts = metrics.confusion_counts(truth, scores, weights, 0.5 if thresholds is None else thresholds)
        return [ops.reshape(counts[_OUTCOMES.index(outcome)], np.shape(thresholds)) for outcome in kept]

    return streaming(name, zeroed(kept.values(), np.shape(thresholds)), count, value, batch, *args, **kwargs)


def _count(outcome: str, thresholds: Any, batch: Any, /, *args: Any, **kwargs: Any) -> Metric:
    kept = {outcome: "count" if thresholds is None else outcome}
    return _confusion(outcome, ops.identity, thresholds, batch, *args, kept=kept, **kwargs)


def _share(name: str, other: str, thresholds: Any, batch: Any, /, *args: Any, **kwargs: Any) -> Metric:
    """The share that the true positives have of themselves and one `other` outcome."""
    kept = {x: f"{x}/count" if thresholds is None else x for x in ("true_positives", other)}
    return _confusion(name, metrics.share, thresholds, batch, *args, kept=kept, **kwargs)


def true_positives(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _count("true_positives", None, (labels, predictions, weights), *args, **kwargs)


def true_positives_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    return _count("true_positives", thresholds, (labels, predictions, weights), *args, **kwargs)


def false_positives(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _count("false_positives", None, (labels, predictions, weights), *args, **kwargs)


def false_positives_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    return _count("false_positives", thresholds, (labels, predictions, weights), *args, **kwargs)


def true_negatives(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _count("true_negatives", None, (labels, predictions, weights), *args, **kwargs)


def true_negatives_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    return _count("true_negatives", thresholds, (labels, predictions, weights), *args, **kwargs)


def false_negatives(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _count("false_negatives", None, (labels, predictions, weights), *args, **kwargs)


def false_negatives_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    return _count("false_negatives", thresholds, (labels, predictions, weights), *args, **kwargs)


def precision(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _share("precision", "false_positives", None, (labels, predictions, weights), *args, **kwargs)


def precision_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    batch = labels, predictions, weights
    return _share("precision_at_thresholds", "false_positives", thresholds, batch, *args, **kwargs)


def recall(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _share("recall", "false_negatives", None, (labels, predictions, weights), *args, **kwargs)


def recall_at_thresholds(
    labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    batch = labels, predictions, weights
    return _share("recall_at_thresholds", "false_negatives", thresholds, batch, *args, **kwargs)


def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Sequence[float] | None = None,
) -> Metric:
    methods = "trapezoidal", "careful_interpolation", "minoring", "majoring"
    if curve not in ("ROC", "PR") or summation_method not in methods:
        raise ValueError(f"auc: `curve` must be 'ROC' or 'PR', and `summation_method` one of {methods}.")

    def area(hits: Tensor, misses: Tensor, rejections: Tensor, alarms: Tensor) -> Tensor:
        if (curve, summation_method) == ("PR", "careful_interpolation"):
            return metrics.precision_recall_area(hits, alarms, misses)
        method = summation_method if summation_method.endswith("oring") else "interpolation"
        found = (hits + 1e-6) / (hits + misses + 1e-6)
        if curve == "ROC":
            return metrics.area_under(alarms / (alarms + rejections + 1e-6), found, method)
        return metrics.area_under(found, (hits + 1e-6) / (hits + alarms + 1e-6), method)

    inner = np.linspace(0, 1, num_thresholds)[1:-1] if thresholds is None else sorted(thresholds)
    edges = np.array([-1e-7, *inner, 1 + 1e-7], np.float32)
    return _confusion(
        "auc", area, edges, (labels, predictions, weights), metrics_collections, updates_collections, name
    )


def _amounts(labels: Tensor, weights: Any, dtype: Any) -> Tensor:
    """A weight for each of a vector of labels."""
    return ops.broadcast_to(
        ops.cast(ops.reshape(1 if weights is None else weights, [-1]), dtype), ops.shape(labels)
    )


def mean_iou(
    labels: Any, predictions: Any, num_classes: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    """Its update op gives the confusion matrix, which has a row for each label."""

    def count(labels: Any, predictions: Any, weights: Any) -> list[Tensor]:
        pair = [ops.reshape(ops.cast(x, dtypes.int64), [-1]) for x in (labels, predictions)]
        empty = ops.zeros((num_classes, num_classes), dtypes.float64)
        return [ops.scatter_nd(empty, ops.stack(pair, 1), _amounts(pair[0], weights, dtypes.float64), "sum")]

    def value(matrix: Tensor) -> Tensor:
        both = ops.diagonal(matrix := ops.cast(matrix, dtypes.float32))
        union = ops.reduce_sum(matrix, 0) + ops.reduce_sum(matrix, 1) - both
        seen = ops.reduce_sum(ops.cast(union > 0, matrix.dtype))
        return ops.divide_no_nan(ops.reduce_sum(ops.divide_no_nan(both, union)), seen)

    counters = zeroed(["total_confusion_matrix"], (num_classes, num_classes), np.float64)
    batch = labels, predictions, weights
    return streaming("mean_iou", counters, count, value, batch, *args, updated=convert, **kwargs)


def mean_per_class_accuracy(
    labels: Any, predictions: Any, num_classes: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    """Its update op gives the accuracy of each class."""

    def count(labels: Any, predictions: Any, weights: Any) -> list[Tensor]:
        labels, predictions = (ops.reshape(ops.cast(x, dtypes.int64), [-1]) for x in (labels, predictions))
        amounts = _amounts(labels, weights, dtypes.float32)
        hits = ops.where(ops.equal(labels, predictions), amounts, 0)
        return [ops.scatter(ops.zeros([num_classes], dtypes.float32), labels, x, "sum") for x in (amounts, hits)]

    def each(total: Tensor, hits: Tensor) -> Tensor:
        return ops.divide_no_nan(hits, total)

    def value(*counts: Tensor) -> Tensor:
        return ops.reduce_mean(each(*counts))

    counters, batch = zeroed(["total", "count"], [num_classes]), (labels, predictions, weights)
    return streaming("mean_accuracy", counters, count, value, batch, *args, updated=each, **kwargs)


def _rate_where(name: str, goal: float, num_thresholds: int, batch: Any, /, *args: Any, **kwargs: Any) -> Metric:
    """One of sensitivity and specificity, at the threshold where the other is nearest to a goal."""
    if not 0 <= goal <= 1:
        raise ValueError(f"{name}: the goal must be in the range [0, 1], but is {goal}.")

    def value(hits: Tensor, misses: Tensor, rejections: Tensor, alarms: Tensor) -> Tensor:
        sensitivity, specificity = metrics.share(hits, misses), metrics.share(rejections, alarms)
        if name.endswith("at_sensitivity"):  # Of equally near thresholds, this one takes the last.
            return specificity[::-1][ops.argmin(abs(sensitivity - goal)[::-1], 0)]
        return sensitivity[ops.argmin(abs(specificity - goal), 0)]

    edges = np.array([-1e-7, *np.linspace(0, 1, num_thresholds)[1:-1], 1 + 1e-7], np.float32)
    return _confusion(name, value, edges, batch, *args, **kwargs)


def sensitivity_at_specificity(
    labels: Any,
    predictions: Any,
    specificity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    *args: Any,
    **kwargs: Any,
) -> Metric:
    batch = labels, predictions, weights
    return _rate_where("sensitivity_at_specificity", specificity, num_thresholds, batch, *args, **kwargs)


def specificity_at_sensitivity(
    labels: Any,
    predictions: Any,
    sensitivity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    *args: Any,
    **kwargs: Any,
) -> Metric:
    batch = labels, predictions, weights
    return _rate_where("specificity_at_sensitivity", sensitivity, num_thresholds, batch, *args, **kwargs)


def _at_k(name: str, k: int, class_id: int | None, batch: Any, /, *args: Any, **kwargs: Any) -> Metric:
    """The share of the labels, or of the `k` best classes, that are both. The labels are dense."""
    of_labels = name == "recall"

    def count(labels: Any, scores: Any, weights: Any) -> list[Tensor]:
        scores, labels = convert(scores), ops.cast(labels, dtypes.int32)
        labels = labels if labels.rank == scores.rank else ops.expand_dims(labels, -1)
        best, columns = ops.top_k(scores, k)[1], ops.iota(ops.shape(labels)[-1])
        is_repeated = ops.equal(labels[..., None], labels[..., None, :]) & (columns < columns[:, None])
        ids, others = (labels, best) if of_labels else (best, labels)
        counted = ~ops.reduce_max(is_repeated, -1) if of_labels else ops.ones_like(best, dtypes.bool_)
        counted = counted if class_id is None else counted & ops.equal(ids, class_id)
        is_hit = ops.reduce_max(ops.equal(ids[..., None], others[..., None, :]), -1)
        each = [ops.reduce_sum(ops.cast(counted & x, dtypes.float64), -1) for x in (is_hit, ~is_hit)]
        return [ops.reduce_sum(x * weights_for(x, weights)) for x in each]

    def value(hits: Tensor, others: Tensor) -> Tensor:
        return hits / (hits + others)

    at = f"at_{k}" if class_id is None else f"at_{k}_class{class_id}"
    outcomes = "true_positive", "false_negative" if of_labels else "false_positive"
    counters = zeroed([f"{outcome}_{at}" for outcome in outcomes], dtype=np.float64)
    return streaming(f"{name}_{at}", counters, count, value, batch, *args, **kwargs)


def precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Metric:
    return _at_k("precision", k, class_id, (labels, predictions, weights), *args, **kwargs)


def recall_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Metric:
    return _at_k("recall", k, class_id, (labels, predictions, weights), *args, **kwargs)


sparse_precision_at_k = precision_at_k
