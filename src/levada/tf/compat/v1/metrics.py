"""`tf.metrics`. Each gives its value so far, and an op that counts a batch and gives the value after it.

The counts are local variables. Every metric ends with the arguments of `_streaming`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.nn import metrics
from levada.tf._conventions import active_graph
from levada.tf.compat.v1._graph import GraphKeys, add_to_collections
from levada.tf.compat.v1._scopes import variable_scope
from levada.tf.compat.v1._spelling import graph_op, namespace
from levada.tf.compat.v1._state import written
from levada.tf.compat.v1._variables import Variable
from levada.tf.compat.v1._weighting import alike, spread, squeezed_to

__getattr__ = namespace(__name__, {})

Metric = tuple[Any, Any]
_OUTCOMES = "true_positives", "false_positives", "true_negatives", "false_negatives"


def _streaming(
    default_name: str,
    counters: Mapping[str, np.ndarray],
    count: Callable[..., Sequence[Any]],
    value: Callable[..., Any],
    batch: Sequence[Any],
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """`count(*batch)` gives what to add to each of `counters`, and `value` takes them all."""
    if active_graph() is None:
        raise RuntimeError(f"tf.metrics.{default_name} is not supported when eager execution is enabled.")

    def update(totals: Sequence[Any], batch: Sequence[Any]) -> Any:
        pairs = zip(totals, count(*batch), strict=True)
        return value(*(written(total, ops.add(total, ops.cast(more, total.dtype))) for total, more in pairs))

    with variable_scope(name, default_name):
        keys = [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES]
        totals = [Variable(start, False, keys, name=key) for key, start in counters.items()]
        current = graph_op("value")(lambda totals: value(*map(convert, totals)))(totals, name="value")
        following = graph_op("update_op")(update)(totals, list(batch), name="update_op")
    add_to_collections(metrics_collections or (), current)
    add_to_collections(updates_collections or (), following)
    return current, following


def _zeros(names: Sequence[str], shape: Any = (), dtype: Any = np.float32) -> dict[str, np.ndarray]:
    return {name: np.zeros(shape, dtype) for name in names}


def _weights_for(values: Tensor, weights: Any) -> Tensor:
    """They may have, or lack, a last axis of size 1."""
    weights = squeezed_to(convert(1.0 if weights is None else weights), values.ndim)
    if weights.ndim and weights.ndim + 1 == values.ndim:
        weights = ops.expand_dims(weights, -1)
    return spread(weights, values)


def _paired(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    labels, predictions = convert(labels), convert(predictions)
    return alike("metrics", squeezed_to(labels, predictions.ndim), squeezed_to(predictions, labels.ndim))


def _mean(name: str, each: Any, batch: Any, *args: Any, finish: Any = ops.identity, **kwargs: Any) -> Metric:
    """Of `each(*operands)`. `batch` is those operands and then the weights."""

    def count(*batch: Any) -> list[Tensor]:
        values = ops.cast(each(*batch[:-1]), dtypes.float32)
        weights = _weights_for(values, batch[-1])
        return [ops.reduce_sum(values * weights), ops.reduce_sum(weights)]

    counters = _zeros(["total", "count"])
    return _streaming(name, counters, count, lambda *pair: finish(ops.divide_no_nan(*pair)), batch, *args, **kwargs)


def mean(values: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("mean", convert, (values, weights), *args, **kwargs)


def percentage_below(values: Any, threshold: float, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    return _mean("percentage_below_threshold", ops.less, (values, threshold, weights), *args, **kwargs)


def mean_tensor(values: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    def count(values: Any, weights: Any) -> list[Tensor]:
        values = ops.cast(values, dtypes.float32)
        return [values * (weights := _weights_for(values, weights)), weights]

    counters = _zeros(["total_tensor", "count_tensor"], tuple(map(int, values.shape)))
    return _streaming("mean", counters, count, ops.divide_no_nan, (values, weights), *args, **kwargs)


def _mean_of(name: str, each: Callable[[Tensor, Tensor], Tensor], finish: Any = ops.identity) -> Any:
    def metric(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
        batch = labels, predictions, weights
        return _mean(name, lambda *pair: each(*_paired(*pair)), batch, *args, finish=finish, **kwargs)

    return metric


mean_absolute_error = _mean_of("mean_absolute_error", lambda labels, y: abs(y - labels))
mean_squared_error = _mean_of("mean_squared_error", lambda labels, y: ops.square(y - labels))
root_mean_squared_error = _mean_of("root_mean_squared_error", lambda labels, y: ops.square(y - labels), ops.sqrt)


def accuracy(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
    """The predictions are cast to the labels' type."""
    batch = predictions, labels, weights
    return _mean("accuracy", lambda *pair: ops.equal(*_paired(*pair)), batch, *args, **kwargs)


def mean_relative_error(
    labels: Any, predictions: Any, normalizer: Any, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    def each(labels: Any, predictions: Any, normalizer: Any) -> Tensor:
        return ops.divide_no_nan(abs(ops.subtract(*_paired(labels, predictions))), normalizer)

    return _mean("mean_relative_error", each, (labels, predictions, normalizer, weights), *args, **kwargs)


def mean_cosine_distance(
    labels: Any, predictions: Any, dim: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    def each(*pair: Any) -> Tensor:
        return ops.reduce_sum(ops.multiply(*_paired(*pair)), dim, keepdims=True)

    batch = labels, predictions, weights
    return _mean("mean_cosine_distance", each, batch, *args, finish=lambda x: 1 - x, **kwargs)


def _confusion(name: str, value: Any, thresholds: Any, batch: Any, *args: Any, **kwargs: Any) -> Metric:
    """`value` takes the four `_OUTCOMES` at each threshold. Without thresholds, predictions are booleans."""

    def count(labels: Any, scores: Any, weights: Any) -> list[Tensor]:
        if thresholds is None:
            scores = ops.cast(scores, dtypes.bool_)
        labels, scores = _paired(labels, ops.cast(scores, dtypes.float32))
        ops.require((scores >= 0) & (scores <= 1), f"{name}: predictions must be in [0, 1].")
        truth, scores, weights = (ops.reshape(x, [-1, 1]) for x in (labels, scores, _weights_for(scores, weights)))
        counts = metrics.confusion_counts(truth, scores, weights, 0.5 if thresholds is None else thresholds)
        return [ops.reshape(x, np.shape(thresholds)) for x in counts]

    return _streaming(name, _zeros(_OUTCOMES, np.shape(thresholds)), count, value, batch, *args, **kwargs)


def _plain_and_at_thresholds(name: str, value: Callable[..., Tensor]) -> tuple[Any, Any]:
    def plain(labels: Any, predictions: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Metric:
        return _confusion(name, value, None, (labels, predictions, weights), *args, **kwargs)

    def at(
        labels: Any, predictions: Any, thresholds: Any, weights: Any = None, *args: Any, **kwargs: Any
    ) -> Metric:
        return _confusion(
            f"{name}_at_thresholds", value, thresholds, (labels, predictions, weights), *args, **kwargs
        )

    return plain, at


true_positives, true_positives_at_thresholds = _plain_and_at_thresholds(_OUTCOMES[0], lambda *x: x[0])
false_positives, false_positives_at_thresholds = _plain_and_at_thresholds(_OUTCOMES[1], lambda *x: x[1])
true_negatives, true_negatives_at_thresholds = _plain_and_at_thresholds(_OUTCOMES[2], lambda *x: x[2])
false_negatives, false_negatives_at_thresholds = _plain_and_at_thresholds(_OUTCOMES[3], lambda *x: x[3])
precision, precision_at_thresholds = _plain_and_at_thresholds("precision", lambda *x: metrics.share(x[0], x[1]))
recall, recall_at_thresholds = _plain_and_at_thresholds("recall", lambda *x: metrics.share(x[0], x[3]))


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

    def area(hits: Tensor, alarms: Tensor, rejections: Tensor, misses: Tensor) -> Tensor:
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


def _by_class(name: str, value: Any, classes: int, batch: Any, *args: Any, **kwargs: Any) -> Metric:
    """`value` takes the confusion matrix, which has a row for each label."""

    def count(labels: Any, predictions: Any, weights: Any) -> list[Tensor]:
        pairs = ops.stack([ops.reshape(ops.cast(x, dtypes.int64), [-1]) for x in (labels, predictions)], 1)
        amounts = ops.cast(ops.reshape(1 if weights is None else weights, [-1]), dtypes.float64)
        empty = ops.zeros((classes, classes), dtypes.float64)
        return [ops.scatter_nd(empty, pairs, ops.broadcast_to(amounts, ops.shape(pairs)[:1]), "sum")]

    counters = _zeros(["total_confusion_matrix"], (classes, classes), np.float64)
    return _streaming(name, counters, count, lambda x: value(ops.cast(x, dtypes.float32)), batch, *args, **kwargs)


def mean_iou(
    labels: Any, predictions: Any, num_classes: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    """Its update op gives the mean too."""

    def value(matrix: Tensor) -> Tensor:
        both = ops.diagonal(matrix)
        union = ops.reduce_sum(matrix, 0) + ops.reduce_sum(matrix, 1) - both
        seen = ops.reduce_sum(ops.cast(union > 0, matrix.dtype))
        return ops.divide_no_nan(ops.reduce_sum(ops.divide_no_nan(both, union)), seen)

    return _by_class("mean_iou", value, num_classes, (labels, predictions, weights), *args, **kwargs)


def mean_per_class_accuracy(
    labels: Any, predictions: Any, num_classes: int, weights: Any = None, *args: Any, **kwargs: Any
) -> Metric:
    def value(matrix: Tensor) -> Tensor:
        return ops.reduce_mean(ops.divide_no_nan(ops.diagonal(matrix), ops.reduce_sum(matrix, 1)))

    return _by_class("mean_accuracy", value, num_classes, (labels, predictions, weights), *args, **kwargs)
