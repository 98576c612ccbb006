"""The metrics that follow from counts of true and false positives and negatives."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import compatible
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.losses.base import same_rank, weights_for
from levada.keras.metrics.base import Metric
from levada.nn.metrics import area_under, confusion_counts, precision_recall_area, share

_COUNTS = ("true_positives", "false_positives", "true_negatives", "false_negatives")


class _Counting(Metric):
    """Keeps some of the four counts for each threshold, and if it has `_columns`, for each label."""

    _kept: tuple[str, ...] = _COUNTS
    _columns: tuple[int, ...] = ()
    init_thresholds: Any = None
    top_k: int | None = None
    class_id: int | None = None
    true_positives: Any
    false_positives: Any
    true_negatives: Any
    false_negatives: Any

    def _add_counts(self, levels: Any) -> None:
        self._levels = np.atleast_1d(np.asarray(levels, np.float64))
        self.thresholds = self._levels.tolist()
        for name in self._kept:
            setattr(self, name, self.add_weight(shape=(len(self._levels), *self._columns), name=name))

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        y_true, y_pred = same_rank(ops.cast(y_true, self.dtype), ops.cast(y_pred, self.dtype))
        if not compatible(y_true.dims, y_pred.dims):
            raise ShapeError(
                f"{self.name}: targets of shape {y_true.shape} do not fit an output of shape {y_pred.shape}."
            )
        parts = [self._truth(y_true), self._scores(y_pred), self._weights(weights_for(y_pred, sample_weight))]
        if self.class_id is not None:
            parts = [part[..., self.class_id] for part in parts]
        truth, scores, weights = (ops.reshape(part, [-1, *(self._columns or [1])]) for part in parts)
        counts = dict(zip(_COUNTS, confusion_counts(truth, scores, weights, self._levels), strict=True))
        for name in self._kept:
            getattr(self, name).assign_add(ops.reshape(counts[name], getattr(self, name).dims))

    def _constructor_arguments(self) -> dict[str, Any]:
        """The attribute `thresholds` holds those in use, which are not always those that were given."""
        config = super()._constructor_arguments()
        return config | {"thresholds": self.init_thresholds} if "thresholds" in config else config

    def _truth(self, y_true: Tensor) -> Tensor:
        return ops.not_equal(y_true, 0)

    def _scores(self, y_pred: Tensor) -> Tensor:
        if self.top_k is None:
            return y_pred
        places = ops.argsort(ops.argsort(y_pred, descending=True))
        return ops.where(places < self.top_k, y_pred, -np.inf)

    def _weights(self, weights: Tensor) -> Tensor:
        return weights


class _AtThresholds(_Counting):
    def __init__(self, thresholds: Any = None, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        if thresholds is not None and not all(0 <= level <= 1 for level in np.atleast_1d(thresholds)):
            raise ValueError(f"`thresholds` must be between 0 and 1, not {thresholds}.")
        self.init_thresholds = thresholds
        self._add_counts((0.5 if self.top_k is None else -1e10) if thresholds is None else thresholds)

    def result(self) -> Tensor:
        """The first count; or with two, its share of both."""
        first, *rest = (getattr(self, name) for name in self._kept)
        values = share(first, *rest) if rest else first.as_tensor()
        return values[0] if len(self._levels) == 1 else values


class TruePositives(_AtThresholds):
    _kept = ("true_positives",)


class FalsePositives(_AtThresholds):
    _kept = ("false_positives",)


class TrueNegatives(_AtThresholds):
    _kept = ("true_negatives",)


class FalseNegatives(_AtThresholds):
    _kept = ("false_negatives",)


class _Share(_AtThresholds):
    _direction = "up"

    def __init__(
        self,
        thresholds: Any = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        self.top_k, self.class_id = top_k, class_id
        super().__init__(thresholds, name, dtype)


class Precision(_Share):
    _kept = ("true_positives", "false_positives")


class Recall(_Share):
    _kept = ("true_positives", "false_negatives")


class _Curve(_Counting):
    _direction = "up"

    def _scores(self, y_pred: Tensor) -> Tensor:
        is_clipped = self.init_thresholds is None and differences.CURVES_CLIP_SCORES.value_in(self._dialect)
        return ops.clip(y_pred, 0, 1) if is_clipped else y_pred

    def _precision(self) -> Tensor:
        return share(self.true_positives, self.false_positives)

    def _recall(self) -> Tensor:
        return share(self.true_positives, self.false_negatives)

    def _specificity(self) -> Tensor:
        return share(self.true_negatives, self.false_positives)


class _BestGiven(_Curve):
    """The best of one rate, over the thresholds at which another reaches a floor."""

    def _start(self, floor: float, num_thresholds: int, class_id: int | None, name: str | None, dtype: Any) -> None:
        if not 0 <= floor <= 1 or num_thresholds < 1:
            raise ValueError(
                f"The rate must be in [0, 1] and `num_thresholds` positive, not {floor} and {num_thresholds}."
            )
        super().__init__(name, dtype)
        self._floor, self.num_thresholds, self.class_id = floor, num_thresholds, class_id
        self._add_counts(np.linspace(0, 1, num_thresholds) if num_thresholds > 1 else 0.5)

    def _best(self, rate: Tensor, other: Tensor) -> Tensor:
        if differences.CONSTRAINT_IS_THE_NEAREST(self._dialect):
            return ops.gather(rate, ops.argmin(abs(other - self._floor), 0))
        return ops.reduce_max(ops.where(other >= self._floor, rate, 0))


class SensitivityAtSpecificity(_BestGiven):
    def __init__(
        self,
        specificity: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._start(specificity, num_thresholds, class_id, name, dtype)
        self.specificity = specificity

    def result(self) -> Tensor:
        return self._best(self._recall(), self._specificity())


class SpecificityAtSensitivity(_BestGiven):
    def __init__(
        self,
        sensitivity: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._start(sensitivity, num_thresholds, class_id, name, dtype)
        self.sensitivity = sensitivity

    def result(self) -> Tensor:
        return self._best(self._specificity(), self._recall())


class PrecisionAtRecall(_BestGiven):
    def __init__(
        self,
        recall: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._start(recall, num_thresholds, class_id, name, dtype)
        self.recall = recall

    def result(self) -> Tensor:
        return self._best(self._precision(), self._recall())


class RecallAtPrecision(_BestGiven):
    def __init__(
        self,
        precision: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._start(precision, num_thresholds, class_id, name, dtype)
        self.precision = precision

    def result(self) -> Tensor:
        return self._best(self._recall(), self._precision())


class AUC(_Curve):
    def __init__(
        self,
        num_thresholds: int = 200,
        curve: str = "ROC",
        summation_method: str = "interpolation",
        name: str | None = None,
        dtype: Any = None,
        thresholds: Any = None,
        multi_label: bool = False,
        num_labels: int | None = None,
        label_weights: Any = None,
        from_logits: bool = False,
    ) -> None:
        super().__init__(name, dtype)
        self.curve, self.summation_method = curve.upper(), summation_method.lower()
        if self.curve not in ("ROC", "PR"):
            raise ValueError(f"`curve` must be 'ROC' or 'PR', not {curve!r}.")
        if self.summation_method not in ("interpolation", "minoring", "majoring"):
            raise ValueError(f"{summation_method!r} is not a `summation_method`.")
        if thresholds is None and num_thresholds < 2:
            raise ValueError(f"`num_thresholds` must be 2 or more, not {num_thresholds}.")
        inner = np.linspace(0, 1, num_thresholds)[1:-1] if thresholds is None else sorted(thresholds)
        self._levels = np.array([-settings.epsilon, *inner, 1 + settings.epsilon])
        self.init_thresholds, self.thresholds, self.num_thresholds = (
            thresholds,
            self._levels.tolist(),
            len(self._levels),
        )
        self.multi_label, self.label_weights, self.from_logits = multi_label, label_weights, from_logits
        if not multi_label or num_labels:
            self._columns = (num_labels,) if multi_label and num_labels else ()
            self._add_counts(self._levels)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        if not self._variables:
            self._columns = (ops.cast(y_pred, self.dtype).dims[-1],)
            self._add_counts(self._levels)
        super().update_state(y_true, y_pred, sample_weight)

    def _scores(self, y_pred: Tensor) -> Tensor:
        return ops.sigmoid(y_pred) if self.from_logits else super()._scores(y_pred)

    def _weights(self, weights: Tensor) -> Tensor:
        return weights if self.label_weights is None or self.multi_label else weights * self.label_weights

    def result(self) -> Tensor:
        if not self._variables:
            return ops.zeros((), self.dtype)
        if self.curve == "ROC":
            areas = area_under(
                share(self.false_positives, self.true_negatives), self._recall(), self.summation_method
            )
        elif self.summation_method == "interpolation":
            areas = precision_recall_area(self.true_positives, self.false_positives, self.false_negatives)
        else:
            areas = area_under(self._recall(), self._precision(), self.summation_method)
        if self.multi_label and self.label_weights is not None:
            return ops.reduce_sum(areas * self.label_weights) / float(np.sum(self.label_weights))
        return ops.reduce_mean(areas)


class FBetaScore(_Curve):
    """Without a threshold, the largest score of each sample is its positive."""

    _kept = ("true_positives", "false_positives", "false_negatives")

    def __init__(
        self,
        average: str | None = None,
        beta: float = 1.0,
        threshold: float | None = None,
        name: str = "fbeta_score",
        dtype: Any = None,
    ) -> None:
        if average not in (None, "micro", "macro", "weighted"):
            raise ValueError(f"`average` must be None, 'micro', 'macro' or 'weighted', not {average!r}.")
        if not isinstance(beta, float) or beta <= 0:
            raise ValueError(f"`beta` must be a positive float, not {beta!r}.")
        if threshold is not None and not (isinstance(threshold, float) and 0 < threshold <= 1):
            raise ValueError(f"`threshold` must be a float above 0 and at most 1, not {threshold!r}.")
        super().__init__(name, dtype)
        self.average, self.beta, self.threshold = average, beta, threshold

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        if not self._variables:
            self._columns = () if self.average == "micro" else (ops.cast(y_pred, self.dtype).dims[-1],)
            self._add_counts(0.5 if self.threshold is None else self.threshold)
        super().update_state(y_true, y_pred, sample_weight)

    def _truth(self, y_true: Tensor) -> Tensor:
        return y_true

    def _scores(self, y_pred: Tensor) -> Tensor:
        if self.threshold is not None:
            return y_pred
        return ops.cast((y_pred >= ops.reduce_max(y_pred, -1, keepdims=True)) & (abs(y_pred) > 1e-9), self.dtype)

    def result(self) -> Tensor:
        if not self._variables:
            return ops.zeros((), self.dtype)
        precision, recall = self._precision()[0], self._recall()[0]
        scores = (1 + self.beta**2) * ops.divide_no_nan(precision * recall, self.beta**2 * precision + recall)
        if self.average == "weighted":
            support = (self.true_positives + self.false_negatives)[0]
            return ops.divide_no_nan(ops.reduce_sum(scores * support), ops.reduce_sum(support))
        return scores if self.average is None else ops.reduce_mean(scores)


class F1Score(FBetaScore):
    def __init__(
        self, average: str | None = None, threshold: float | None = None, name: str = "f1_score", dtype: Any = None
    ) -> None:
        super().__init__(average, 1.0, threshold, name, dtype)
