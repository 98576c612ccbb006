"""The metrics that are means over samples, and those of regression that follow from such sums."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, speaking
from levada.keras.engine.serialization import is_builtin
from levada.keras.losses import functions as losses
from levada.keras.losses.base import same_rank, weights_for
from levada.keras.metrics import functions
from levada.keras.metrics.base import Mean, MeanMetricWrapper, Metric


class _Standard(MeanMetricWrapper):
    """Its function's options are its attributes, and stand in its config in place of the function."""

    _direction = "down"

    def __init__(self, fn: Any, name: str | None, dtype: Any, **options: Any) -> None:
        super().__init__(fn, name, dtype, **options)
        vars(self).update(options)

    def _constructor_arguments(self) -> dict[str, Any]:
        return self._fn_kwargs if is_builtin(self._config_owner()) else super()._constructor_arguments()


def _sparse_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, ignore_class: int | None = None, axis: int = -1
) -> Tensor:
    return losses.sparse_categorical_crossentropy(y_true, y_pred, from_logits, ignore_class=ignore_class, axis=axis)


def _binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Tensor:
    return losses.binary_crossentropy(y_true, y_pred, from_logits, label_smoothing)


def _binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Tensor:
    matches = functions._binary_matches(y_true, y_pred, threshold)
    return functions._each_or_mean(matches, differences.BINARY_ACCURACY_OBJECT_IS_OF_EACH_ELEMENT)


class Accuracy(_Standard):
    _direction = "up"

    def __init__(self, name: str | None = "accuracy", dtype: Any = None) -> None:
        super().__init__(functions.accuracy, name, dtype)


class BinaryAccuracy(_Standard):
    _direction = "up"

    def __init__(self, name: str | None = "binary_accuracy", dtype: Any = None, threshold: float = 0.5) -> None:
        super().__init__(_binary_accuracy, name, dtype, threshold=threshold)


class CategoricalAccuracy(_Standard):
    """How often the highest score is where the one-hot label's is."""

    _direction = "up"

    def __init__(self, name: str | None = "categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(functions.categorical_accuracy, name, dtype)


class SparseCategoricalAccuracy(_Standard):
    """How often the highest score is at the label's number."""

    _direction = "up"

    def __init__(self, name: str | None = "sparse_categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(functions.sparse_categorical_accuracy, name, dtype)


class TopKCategoricalAccuracy(_Standard):
    _direction = "up"

    def __init__(self, k: int = 5, name: str | None = "top_k_categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(functions.top_k_categorical_accuracy, name, dtype, k=k)


class SparseTopKCategoricalAccuracy(_Standard):
    _direction = "up"

    def __init__(
        self,
        k: int = 5,
        name: str | None = "sparse_top_k_categorical_accuracy",
        dtype: Any = None,
        from_sorted_ids: bool = False,
    ) -> None:
        super().__init__(
            functions.sparse_top_k_categorical_accuracy, name, dtype, k=k, from_sorted_ids=from_sorted_ids
        )


class CosineSimilarity(_Standard):
    _direction = "up"

    def __init__(self, name: str | None = "cosine_similarity", dtype: Any = None, axis: int = -1) -> None:
        super().__init__(functions.cosine_similarity, name, dtype, axis=axis)


class PearsonCorrelation(_Standard):
    _direction = "up"

    def __init__(self, name: str | None = "pearson_correlation", dtype: Any = None, axis: int = -1) -> None:
        super().__init__(functions.pearson_correlation, name, dtype, axis=axis)


class ConcordanceCorrelation(_Standard):
    _direction = "up"

    def __init__(self, name: str | None = "concordance_correlation", dtype: Any = None, axis: int = -1) -> None:
        super().__init__(functions.concordance_correlation, name, dtype, axis=axis)


class MeanSquaredError(_Standard):
    def __init__(self, name: str | None = "mean_squared_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_squared_error, name, dtype)


class MeanAbsoluteError(_Standard):
    """The mean of the absolute differences so far."""

    def __init__(self, name: str | None = "mean_absolute_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_absolute_error, name, dtype)


class MeanAbsolutePercentageError(_Standard):
    def __init__(self, name: str | None = "mean_absolute_percentage_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_absolute_percentage_error, name, dtype)


class MeanSquaredLogarithmicError(_Standard):
    def __init__(self, name: str | None = "mean_squared_logarithmic_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_squared_logarithmic_error, name, dtype)


class LogCoshError(_Standard):
    def __init__(self, name: str | None = "logcosh", dtype: Any = None) -> None:
        super().__init__(losses.log_cosh, name, dtype)


class Hinge(_Standard):
    def __init__(self, name: str | None = "hinge", dtype: Any = None) -> None:
        super().__init__(losses.hinge, name, dtype)


class SquaredHinge(_Standard):
    def __init__(self, name: str | None = "squared_hinge", dtype: Any = None) -> None:
        super().__init__(losses.squared_hinge, name, dtype)


class CategoricalHinge(_Standard):
    def __init__(self, name: str | None = "categorical_hinge", dtype: Any = None) -> None:
        super().__init__(losses.categorical_hinge, name, dtype)


class KLDivergence(_Standard):
    def __init__(self, name: str | None = None, dtype: Any = None) -> None:
        name = name or differences.DIVERGENCE_NAME.value_in(self._dialect)
        super().__init__(losses.kl_divergence, name, dtype)


class Poisson(_Standard):
    def __init__(self, name: str | None = "poisson", dtype: Any = None) -> None:
        super().__init__(losses.poisson, name, dtype)


class BinaryCrossentropy(_Standard):
    def __init__(
        self,
        name: str | None = "binary_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        label_smoothing: float = 0,
    ) -> None:
        super().__init__(
            _binary_crossentropy, name, dtype, from_logits=from_logits, label_smoothing=label_smoothing
        )


class CategoricalCrossentropy(_Standard):
    def __init__(
        self,
        name: str | None = "categorical_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        label_smoothing: float = 0.0,
        axis: int = -1,
    ) -> None:
        super().__init__(
            losses.categorical_crossentropy,
            name,
            dtype,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class SparseCategoricalCrossentropy(_Standard):
    def __init__(
        self,
        name: str | None = "sparse_categorical_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        ignore_class: int | None = None,
        axis: int = -1,
    ) -> None:
        super().__init__(
            _sparse_crossentropy, name, dtype, from_logits=from_logits, ignore_class=ignore_class, axis=axis
        )


class RootMeanSquaredError(_Standard):
    """Unlike the others, it weighs each element, and reads no mask."""

    def __init__(self, name: str | None = "root_mean_squared_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_squared_error, name, dtype)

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
