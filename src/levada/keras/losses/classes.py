"""The standard losses as objects."""

from typing import Any

from levada.keras.engine.serialization import is_builtin
from levada.keras.losses import functions
from levada.keras.losses.base import LossFunctionWrapper

_MEAN = "sum_over_batch_size"


class _Standard(LossFunctionWrapper):
    """Its function's options are its attributes, and stand in its config in place of the function."""

    def __init__(self, fn: Any, reduction: str | None, name: str | None, dtype: Any, **options: Any) -> None:
        super().__init__(fn, reduction, name, dtype, **options)
        vars(self).update(options)

    def _constructor_arguments(self) -> dict[str, Any]:
        if is_builtin(self._config_owner()):
            return self._fn_kwargs | {"dtype": self.dtype}
        return super()._constructor_arguments()


class MeanSquaredError(_Standard):
    """The mean of the squared differences."""

    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.mean_squared_error, reduction, name, dtype)


class MeanAbsoluteError(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.mean_absolute_error, reduction, name, dtype)


class MeanAbsolutePercentageError(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.mean_absolute_percentage_error, reduction, name, dtype)


class MeanSquaredLogarithmicError(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.mean_squared_logarithmic_error, reduction, name, dtype)


class LogCosh(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.log_cosh, reduction, name, dtype)


class CosineSimilarity(_Standard):
    def __init__(
        self, axis: int = -1, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None
    ) -> None:
        super().__init__(functions.cosine_similarity, reduction, name, dtype, axis=axis)


class Hinge(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.hinge, reduction, name, dtype)


class SquaredHinge(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.squared_hinge, reduction, name, dtype)


class CategoricalHinge(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.categorical_hinge, reduction, name, dtype)


class KLDivergence(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.kl_divergence, reduction, name, dtype)


class Poisson(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.poisson, reduction, name, dtype)


class BinaryCrossentropy(_Standard):
    """Cross-entropy against labels from 0 to 1, each output being a question of its own."""

    def __init__(
        self,
        from_logits: bool = False,
        label_smoothing: float = 0.0,
        axis: int = -1,
        reduction: str | None = _MEAN,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            functions.binary_crossentropy,
            reduction,
            name,
            dtype,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class BinaryFocalCrossentropy(_Standard):
    def __init__(
        self,
        apply_class_balancing: bool = False,
        alpha: float = 0.25,
        gamma: float = 2.0,
        from_logits: bool = False,
        label_smoothing: float = 0.0,
        axis: int = -1,
        reduction: str | None = _MEAN,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            functions.binary_focal_crossentropy,
            reduction,
            name,
            dtype,
            apply_class_balancing=apply_class_balancing,
            alpha=alpha,
            gamma=gamma,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class CategoricalCrossentropy(_Standard):
    """Cross-entropy against one-hot labels, or any distribution over the classes."""

    def __init__(
        self,
        from_logits: bool = False,
        label_smoothing: float = 0.0,
        axis: int = -1,
        reduction: str | None = _MEAN,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            functions.categorical_crossentropy,
            reduction,
            name,
            dtype,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class CategoricalFocalCrossentropy(_Standard):
    def __init__(
        self,
        alpha: Any = 0.25,
        gamma: float = 2.0,
        from_logits: bool = False,
        label_smoothing: float = 0.0,
        axis: int = -1,
        reduction: str | None = _MEAN,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            functions.categorical_focal_crossentropy,
            reduction,
            name,
            dtype,
            alpha=alpha,
            gamma=gamma,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class SparseCategoricalCrossentropy(_Standard):
    """Cross-entropy against labels that are the numbers of classes."""

    def __init__(
        self,
        from_logits: bool = False,
        ignore_class: int | None = None,
        reduction: str | None = _MEAN,
        axis: int = -1,
        label_smoothing: float = 0.0,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            functions.sparse_categorical_crossentropy,
            reduction,
            name,
            dtype,
            from_logits=from_logits,
            ignore_class=ignore_class,
            axis=axis,
            label_smoothing=label_smoothing,
        )


class CategoricalGeneralizedCrossEntropy(_Standard):
    def __init__(
        self, q: float = 0.5, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None
    ) -> None:
        super().__init__(functions.categorical_generalized_cross_entropy, reduction, name, dtype, q=q)


class CTC(_Standard):
    def __init__(self, reduction: str | None = _MEAN, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(functions.ctc, reduction, name, dtype)


class Tversky(_Standard):
    def __init__(
        self,
        alpha: float = 0.5,
        beta: float = 0.5,
        reduction: str | None = _MEAN,
        name: str | None = None,
        axis: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(functions.tversky, reduction, name, dtype, alpha=alpha, beta=beta, axis=axis)


class Dice(_Standard):
    def __init__(
        self, reduction: str | None = _MEAN, name: str | None = None, axis: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(functions.dice, reduction, name, dtype, axis=axis)


class Huber(_Standard):
    """Quadratic for errors up to `delta`, and linear beyond."""

    def __init__(
        self, delta: float = 1.0, reduction: str | None = _MEAN, name: str | None = "huber_loss", dtype: Any = None
    ) -> None:
        super().__init__(functions.huber, reduction, name, dtype, delta=delta)
