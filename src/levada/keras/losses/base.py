"""The loss object: values for each sample, weighted, masked and reduced."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.keras.dialects import Difference, differences, speaking, with_defaults
from levada.keras.dialects.differences.training import Ranks
from levada.keras.engine.closures import with_values
from levada.keras.engine.converting import converted
from levada.keras.engine.policy import as_policy
from levada.keras.engine.serialization import Configurable, deserialize, is_builtin
from levada.keras.engine.settings import auto_name, settings
from levada.keras.engine.symbolic import mask_of


class Reduction:
    AUTO, NONE, SUM, SUM_OVER_BATCH_SIZE = "auto", "none", "sum", "sum_over_batch_size"


_MEANS = (Reduction.SUM_OVER_BATCH_SIZE, "mean")


def same_rank(first: Tensor, second: Tensor, row: Difference[Ranks] | None = None) -> tuple[Tensor, Tensor]:
    """Where one has an extra last axis of size 1, drop it; but beside a vector, make that a column.

    With a `row`, its value says which of the two is done, if any.
    """
    if first.type.shape is None or second.type.shape is None:
        return first, second
    if first.rank == second.rank + 1 and first.dims[-1] == 1:
        if (choice := "column" if row is None else row()) == "keep":
            return first, second
        is_column = choice == "column" and second.rank == 1
        return (first, ops.expand_dims(second, -1)) if is_column else (ops.squeeze(first, -1), second)
    if second.rank == first.rank + 1 and second.dims[-1] == 1:
        return same_rank(second, first, row)[::-1]
    return first, second


def as_floats(values: Any, dtype: Any) -> Any:
    """A tensor, an array or lists of numbers as one tensor; any other nest as a nest of them."""
    if not any(isinstance(leaf, Operand | np.ndarray) for leaf in nest.flatten(values)) and not isinstance(
        values, dict
    ):
        return None if values is None else ops.cast(np.asarray(values), dtype)
    return nest.map_structure(lambda leaf: leaf if leaf is None else ops.cast(leaf, dtype), values)


def given_to(function: Any, values: Any, dtype: Any, are_floats: Difference[bool]) -> Any:
    """A user's function gets a tensor of integers or booleans as it is, unless the dialect casts it."""
    is_whole = isinstance(values, Tensor) and not values.dtype.is_floating
    if is_whole and not is_builtin(getattr(function, "func", function)) and not are_floats():
        return values
    return as_floats(values, dtype)


def combined_weights(dtype: Any, *factors: Any) -> Tensor | None:
    """The product of those masks and sample weights that are not None."""
    product = None
    for factor in (ops.cast(convert(x), dtype) for x in factors if x is not None):
        product = factor if product is None else ops.multiply(*aligned(product, factor))
    return product


def aligned(values: Tensor, weights: Tensor, row: Difference[Ranks] | None = None) -> tuple[Tensor, Tensor]:
    """The two at one rank, such that the first axes of one weigh the first axes of the other."""
    values, weights = same_rank(values, weights, row)
    while 0 < weights.rank < values.rank:
        weights = ops.expand_dims(weights, -1)
    return (values, weights) if not 0 < values.rank < weights.rank else aligned(weights, values)[::-1]


def weights_for(values: Tensor, *factors: Any) -> Tensor:
    """A weight for each of the values, which is 1 where no mask or sample weight says otherwise."""
    ones, weights = ops.ones_like(values), combined_weights(values.dtype, *factors)
    return ones if weights is None else ops.multiply(*aligned(ones, weights))


def count_of(values: Tensor) -> Tensor:
    return ops.cast(ops.reduce_prod(ops.shape(values)), values.dtype)


def _fits_last_axes(values: Tensor, weights: Tensor) -> bool:
    if values.type.shape is None or not weights.type.is_static or not 0 < weights.rank < values.rank:
        return False
    return weights.dims == values.dims[-weights.rank :] and values.dims[-1] != 1


class Loss(Configurable):
    """A subclass defines `call(y_true, y_pred)`, which gives a value for each sample."""

    @with_defaults
    def __init__(
        self, name: str | None = None, reduction: str | None = "sum_over_batch_size", dtype: Any = None
    ) -> None:
        if reduction not in (None, "auto", "none", "sum", "mean_with_sample_weight", *_MEANS):
            raise ValueError(
                f"`reduction` must be 'sum_over_batch_size', 'sum', 'none' or the like, not {reduction!r}."
            )
        self.name = name or auto_name(type(self).__name__)
        self.reduction = _MEANS[0] if reduction == "auto" else reduction
        self.dtype = as_policy(dtype or settings.floatx).compute_dtype

    def call(self, y_true: Any, y_pred: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no `call` method.")

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Tensor:
        with speaking(self._dialect):
            is_wide = getattr(y_pred, "dtype", None) == "float64" and self.dtype != "float64"
            dtype = (
                "float64" if is_wide and not differences.LOSSES_HAVE_A_DTYPE.value_in(self._dialect) else self.dtype
            )
            row = differences.OWN_LOSSES_GET_FLOATS
            result = converted(self.call)(*(given_to(self._function(), x, dtype, row) for x in (y_true, y_pred)))
            given = None if mask_of(y_pred) is None or not differences.LOSSES_READ_MASKS() else mask_of(y_pred)
            mask = combined_weights(dtype, given, mask_of(result))
            return self._reduced(ops.cast(result, dtype), combined_weights(dtype, sample_weight), mask)

    def _function(self) -> Any:
        """What is given the targets."""
        return self.call

    def _reduced(self, values: Tensor, weights: Tensor | None, mask: Tensor | None) -> Tensor:
        if weights is not None and _fits_last_axes(values, weights) and differences.LOSS_WEIGHTS_BROADCAST():
            weights = ops.reshape(weights, (1,) * (values.rank - weights.rank) + weights.dims)
        if (weights := combined_weights(values.dtype, weights, mask)) is not None:
            values, weights = aligned(values, weights, differences.WEIGHT_RANKS)
            values = values * weights
        if self.reduction in (None, "none"):
            return values
        total = ops.reduce_sum(values)
        if self.reduction == "sum":
            return total
        if self.reduction == "mean_with_sample_weight" and weights is not None:
            return ops.divide_no_nan(total, ops.reduce_sum(weights))
        if mask is None:
            return total / ops.maximum(count_of(values), 1)
        divide = ops.divide if differences.FULLY_MASKED_LOSS_IS_NAN.value_in(self._dialect) else ops.divide_no_nan
        return divide(total, count_of(values) * ops.reduce_mean(mask))

    def get_config(self) -> dict[str, Any]:
        config = super().get_config() | {"name": self.name, "reduction": self.reduction}
        return {key: value for key, value in config.items() if key != "dtype" or value != settings.floatx}


def apply_formula(
    fn: Callable[..., Any], y_true: Any, y_pred: Any, options: dict[str, Any], row: Difference[Ranks]
) -> Any:
    if isinstance(y_true, Tensor) and isinstance(y_pred, Tensor):
        y_true, y_pred = same_rank(y_true, y_pred, row)
    return with_values(lambda: converted(fn)(y_true, y_pred, **options))


class LossFunctionWrapper(Loss):
    def __init__(
        self,
        fn: Any,
        reduction: str | None = "sum_over_batch_size",
        name: str | None = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        self.fn = deserialize(fn, family="losses") if isinstance(fn, str | dict) else fn
        super().__init__(name=name or getattr(self.fn, "__name__", None), reduction=reduction, dtype=dtype)
        self._fn_kwargs = kwargs

    def _function(self) -> Any:
        return self.fn if is_builtin(self.call) else self.call

    def call(self, y_true: Any, y_pred: Any) -> Any:
        return apply_formula(self.fn, y_true, y_pred, self._fn_kwargs, differences.LOSS_RANKS)
