"""The metrics that are means over samples, and those of regression that follow from such sums."""

import re
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, speaking
from levada.keras.losses import functions as losses
from levada.keras.losses.base import same_rank, weights_for
from levada.keras.losses.classes import bound_arguments, options_of
from levada.keras.metrics import functions
from levada.keras.metrics.base import Mean, MeanMetricWrapper, Metric


class _Standard(MeanMetricWrapper):
    """It takes a name and a dtype, and then its function's options; but `k` comes first."""

    _formula: Callable[..., Any]
    _default_name: str

    def __init_subclass__(cls, formula: Callable[..., Any] | None = None, name: str = "", **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if formula is not None:
            cls._formula, cls._default_name = staticmethod(formula), name or formula.__name__
            cls._direction = "up" if re.search("accuracy|similarity|correlation", cls._default_name) else "down"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        shared, options = {"name": self._name_by_default(), "dtype": None}, options_of(self._formula)
        defaults = ({"k": options["k"]} if "k" in options else {}) | shared | options
        super().__init__(self._formula, **bound_arguments(self, defaults, args, kwargs))
        vars(self).update(self._fn_kwargs)

    def _name_by_default(self) -> str:
        return self._default_name

    def _constructor_arguments(self) -> dict[str, Any]:
        return (
            super()._constructor_arguments() if type(self).__init__ is not _Standard.__init__ else self._fn_kwargs
        )


def _sparse_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, ignore_class: int | None = None, axis: int = -1
) -> Tensor:
    return losses.sparse_categorical_crossentropy(y_true, y_pred, from_logits, ignore_class=ignore_class, axis=axis)


def _binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Tensor:
    return losses.binary_crossentropy(y_true, y_pred, from_logits, label_smoothing)


def _binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Tensor:
    matches = functions._binary_matches(y_true, y_pred, threshold)
    return functions._each_or_mean(matches, differences.BINARY_ACCURACY_OBJECT_IS_OF_EACH_ELEMENT)


class Accuracy(_Standard, formula=functions.accuracy): ...


class BinaryAccuracy(_Standard, formula=_binary_accuracy, name="binary_accuracy"): ...


class CategoricalAccuracy(_Standard, formula=functions.categorical_accuracy):
    """How often the highest score is where the one-hot label's is."""


class SparseCategoricalAccuracy(_Standard, formula=functions.sparse_categorical_accuracy):
    """How often the highest score is at the label's number."""


class TopKCategoricalAccuracy(_Standard, formula=functions.top_k_categorical_accuracy): ...


class SparseTopKCategoricalAccuracy(_Standard, formula=functions.sparse_top_k_categorical_accuracy): ...


class CosineSimilarity(_Standard, formula=functions.cosine_similarity): ...


class PearsonCorrelation(_Standard, formula=functions.pearson_correlation): ...


class ConcordanceCorrelation(_Standard, formula=functions.concordance_correlation): ...


class MeanSquaredError(_Standard, formula=losses.mean_squared_error): ...


class MeanAbsoluteError(_Standard, formula=losses.mean_absolute_error):
    """The mean of the absolute differences so far."""


class MeanAbsolutePercentageError(_Standard, formula=losses.mean_absolute_percentage_error): ...


class MeanSquaredLogarithmicError(_Standard, formula=losses.mean_squared_logarithmic_error): ...


class LogCoshError(_Standard, formula=losses.log_cosh, name="logcosh"): ...


class Hinge(_Standard, formula=losses.hinge): ...


class SquaredHinge(_Standard, formula=losses.squared_hinge): ...


class CategoricalHinge(_Standard, formula=losses.categorical_hinge): ...


class KLDivergence(_Standard, formula=losses.kl_divergence):
    def _name_by_default(self) -> str:
        return differences.DIVERGENCE_NAME.value_in(self._dialect)


class Poisson(_Standard, formula=losses.poisson): ...


class BinaryCrossentropy(_Standard, formula=_binary_crossentropy, name="binary_crossentropy"): ...


class CategoricalCrossentropy(_Standard, formula=losses.categorical_crossentropy): ...


class SparseCategoricalCrossentropy(
    _Standard, formula=_sparse_crossentropy, name="sparse_categorical_crossentropy"
): ...


class RootMeanSquaredError(_Standard, formula=losses.mean_squared_error, name="root_mean_squared_error"):
    """Unlike the others, it weighs each element, and reads no mask."""

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:  # type: ignore[override]
        with speaking(self._dialect):
            y_true, y_pred = same_rank(
                ops.cast(y_true, self.dtype), ops.cast(y_pred, self.dtype), differences.ROOT_ERROR_RANKS
            )
        Mean.update_state(self, (y_pred - y_true) ** 2, sample_weight)

    def result(self) -> Tensor:
        return ops.sqrt(super().result())


class R2Score(Metric):
    _direction = "up"

    def __init__(
        self,
        class_aggregation: str | None = "uniform_average",
        num_regressors: int = 0,
        name: str = "r2_score",
        dtype: Any = None,
    ) -> None:
        if class_aggregation not in (None, "uniform_average", "variance_weighted_average"):
            raise ValueError(f"{class_aggregation!r} is not a `class_aggregation`.")
        super().__init__(name, dtype)
        self.class_aggregation, self.num_regressors = class_aggregation, num_regressors
        self.num_samples = self.add_weight(name="num_samples")
        self._sums: list[Any] = []

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        y_true, y_pred = same_rank(ops.cast(y_true, self.dtype), ops.cast(y_pred, self.dtype))
        weights = weights_for(y_true, sample_weight)
        terms = {
            "squared_sum": y_true**2,
            "sum": y_true,
            "residual": (y_true - y_pred) ** 2,
            "count": ops.ones_like(y_true),
        }
        self._sums = self._sums or [self.add_weight(shape=y_pred.dims[1:], name=name) for name in terms]
        for total, term in zip(self._sums, terms.values(), strict=True):
            total.assign_add(ops.reduce_sum(term * weights, 0))
        is_by_sample = not self.num_regressors or differences.R2_COUNTS_SAMPLES(self._dialect)
        counted = ops.reduce_max(ops.sign(abs(weights)), -1) if is_by_sample else ops.ones_like(weights)
        self.num_samples.assign_add(ops.reduce_sum(counted))

    def result(self) -> Tensor:
        if not self._sums:
            return ops.zeros((), self.dtype)
        squares, total, residual, count = self._sums
        variance = squares - total * total / count
        scores = ops.where(ops.equal(residual, 0), 1, ops.divide_no_nan(variance - residual, variance))
        if self.class_aggregation == "uniform_average":
            scores = ops.reduce_mean(scores)
        elif self.class_aggregation is not None:
            scores = ops.reduce_sum(variance * scores) / ops.reduce_sum(variance)
        freedom = self.num_samples - self.num_regressors - 1
        return ops.where(freedom > 0, 1 - (1 - scores) * (self.num_samples - 1) / freedom, scores)


__all__ = ["R2Score", *(cls.__name__ for cls in _Standard.__subclasses__())]
