"""The standard losses as objects. Each takes its function's options, and then those of `Loss`."""

import inspect
from collections.abc import Callable
from typing import Any

from levada.keras.dialects import Difference, differences
from levada.keras.losses import functions
from levada.keras.losses.base import LossFunctionWrapper


def options_of(fn: Callable[..., Any]) -> dict[str, Any]:
    """The parameters that follow `y_true` and `y_pred`, with their defaults."""
    return {name: parameter.default for name, parameter in list(inspect.signature(fn).parameters.items())[2:]}


def bound_arguments(
    owner: object, defaults: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """The arguments of a constructor whose parameters are `defaults`, in that order."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [inspect.Parameter(name, kind, default=value) for name, value in defaults.items()]
    )
    try:
        return defaults | signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise TypeError(f"{type(owner).__name__}() {error}") from None


class _Standard(LossFunctionWrapper):
    _formula: Callable[..., Any]
    _default_name: str | None = None
    _positions: Difference[str] | str = ""
    """The arguments that come first by position."""

    def __init_subclass__(cls, formula: Callable[..., Any] | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if formula is not None:
            cls._formula = staticmethod(formula)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        shared = {"reduction": "sum_over_batch_size", "name": self._default_name, "dtype": None}
        defaults = options_of(self._formula) | shared
        if len(args) > 1 or isinstance(self._positions, str):
            first = self._positions if isinstance(self._positions, str) else self._positions()
            defaults = {name: defaults[name] for name in first.split()} | defaults
        super().__init__(self._formula, **bound_arguments(self, defaults, args, kwargs))
        vars(self).update(self._fn_kwargs)

    def _constructor_arguments(self) -> dict[str, Any]:
        return (
            super()._constructor_arguments()
            if type(self).__init__ is not _Standard.__init__
            else self._fn_kwargs | {"dtype": self.dtype}
        )


class MeanSquaredError(_Standard, formula=functions.mean_squared_error):
    """The mean of the squared differences."""


class MeanAbsoluteError(_Standard, formula=functions.mean_absolute_error): ...


class MeanAbsolutePercentageError(_Standard, formula=functions.mean_absolute_percentage_error): ...


class MeanSquaredLogarithmicError(_Standard, formula=functions.mean_squared_logarithmic_error): ...


class LogCosh(_Standard, formula=functions.log_cosh): ...


class CosineSimilarity(_Standard, formula=functions.cosine_similarity): ...


class Hinge(_Standard, formula=functions.hinge): ...


class SquaredHinge(_Standard, formula=functions.squared_hinge): ...


class CategoricalHinge(_Standard, formula=functions.categorical_hinge): ...


class KLDivergence(_Standard, formula=functions.kl_divergence): ...


class Poisson(_Standard, formula=functions.poisson): ...


class BinaryCrossentropy(_Standard, formula=functions.binary_crossentropy):
    """Cross-entropy against labels from 0 to 1, each output being a question of its own."""

    _positions = differences.CROSSENTROPY_ARGUMENTS


class BinaryFocalCrossentropy(_Standard, formula=functions.binary_focal_crossentropy): ...


class CategoricalCrossentropy(_Standard, formula=functions.categorical_crossentropy):
    """Cross-entropy against one-hot labels, or any distribution over the classes."""

    _positions = differences.CROSSENTROPY_ARGUMENTS


class CategoricalFocalCrossentropy(_Standard, formula=functions.categorical_focal_crossentropy): ...


class SparseCategoricalCrossentropy(_Standard, formula=functions.sparse_categorical_crossentropy):
    """Cross-entropy against labels that are the numbers of classes."""

    _positions = differences.SPARSE_CROSSENTROPY_ARGUMENTS


class CategoricalGeneralizedCrossEntropy(_Standard, formula=functions.categorical_generalized_cross_entropy): ...


class CTC(_Standard, formula=functions.ctc): ...


class Tversky(_Standard, formula=functions.tversky):
    _positions = "alpha beta reduction name"


class Dice(_Standard, formula=functions.dice):
    _positions = "reduction name"


class Huber(_Standard, formula=functions.huber):
    """Quadratic for errors up to `delta`, and linear beyond."""

    _default_name = "huber_loss"


__all__ = [cls.__name__ for cls in _Standard.__subclasses__()]
