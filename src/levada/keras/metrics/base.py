"""The metric object, and those that are a running sum or mean."""

import functools
from typing import Any

import numpy as np

from levada import ops
from levada.core import variable
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, speaking
from levada.keras.engine.converting import converted
from levada.keras.engine.policy import as_policy
from levada.keras.engine.serialization import deserialize
from levada.keras.engine.settings import auto_name, settings
from levada.keras.engine.stateless import call_with_values
from levada.keras.engine.symbolic import mask_of
from levada.keras.engine.tracking import Tracker, unique
from levada.keras.engine.weights import Variable
from levada.keras.losses.base import aligned, apply_formula, combined_weights, count_of, given_to


class Metric(Tracker):
    """A subclass makes its state with `add_weight`, and defines `update_state` and `result`."""

    stateful = True
    _direction: str | None = None
    """Whether it is better "up" or "down", which callbacks ask."""

    def __init__(self, name: str | None = None, dtype: Any = None) -> None:
        self.name = name or auto_name(type(self).__name__)
        self.dtype = as_policy(dtype or settings.floatx).variable_dtype
        self._variables: list[Variable] = []

    def add_variable(
        self, shape: Any, initializer: Any, dtype: Any = None, aggregation: Any = None, name: str | None = None
    ) -> Variable:
        self._variables.append(
            Variable(initializer, shape, dtype or self.dtype, False, aggregation=aggregation or "sum", name=name)
        )
        return self._variables[-1]

    def add_weight(self, *args: Any, shape: Any = (), initializer: Any = None, **kwargs: Any) -> Variable:
        """By position, Keras 2 takes the name first and Keras 3 the shape."""
        names = (
            ("name", "shape") if args and isinstance(args[0], str) else ("shape", "initializer", "dtype", "name")
        )
        kwargs |= {"shape": shape, "initializer": initializer or "zeros"}
        return self.add_variable(**kwargs | dict(zip(names[: len(args)], args, strict=True)))

    @property
    def variables(self) -> list[Any]:
        return unique([*self._held(variable.Variable), *(v for part in self._held(Metric) for v in part.variables)])

    weights = variables

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        """Take a batch into account."""
        raise NotImplementedError(f"{type(self).__name__} has no `update_state` method.")

    def result(self) -> Any:
        """The value over all batches since the last reset."""
        raise NotImplementedError(f"{type(self).__name__} has no `result` method.")

    def reset_state(self) -> None:
        """A subclass may override this under either of its names."""
        if type(self).reset_states is not Metric.reset_states and not vars(self).get("_resetting"):
            self._resetting = True
            try:
                return self.reset_states()
            finally:
                self._resetting = False
        for state in self.variables:
            state.assign(np.zeros(state.dims, state.dtype.numpy))

    def reset_states(self) -> None:
        self.reset_state()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with using(tapes=()):
            converted(self.update_state)(*args, **kwargs)
            return converted(self.result)()

    def stateless_update_state(self, metric_variables: Any, *args: Any, **kwargs: Any) -> list[Tensor]:
        update = functools.partial(self.update_state, *args, **kwargs)
        return call_with_values(update, self.variables, metric_variables)[1]

    def stateless_result(self, metric_variables: Any) -> Any:
        return call_with_values(self.result, self.variables, metric_variables)[0]

    def stateless_reset_state(self) -> list[Tensor]:
        return call_with_values(self.reset_state, self.variables, self.variables)[1]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"name": self.name, "dtype": self.dtype}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} name={self.name}>"


class Sum(Metric):
    def __init__(self, name: str | None = "sum", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total = self.add_weight(name="total")

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        values, weights = ops.cast(values, self.dtype), _weights_of(self, values, sample_weight)
        self.total.assign_add(
            ops.reduce_sum(values if weights is None else ops.multiply(*aligned(values, weights)))
        )

    def result(self) -> Tensor:
        return self.total.as_tensor()


class Mean(Metric):
    """The weighted mean of all values. In Keras 3 each sample counts once, however many values it has."""

    def __init__(self, name: str | None = "mean", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total, self.count = self.add_weight(name="total"), self.add_weight(name="count")

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        values, weights = ops.cast(values, self.dtype), _weights_of(self, values, sample_weight)
        if weights is not None:
            values, weights = aligned(values, weights)
            values, weights = values * weights, ops.ones_like(values) * weights
        self.total.assign_add(ops.reduce_sum(values := self._per_sample(values)))
        self.count.assign_add(count_of(values) if weights is None else ops.reduce_sum(self._per_sample(weights)))

    def _per_sample(self, values: Tensor) -> Tensor:
        if values.rank < 2 or not differences.MEAN_IS_OF_SAMPLES.value_in(self._dialect):
            return values
        return ops.reduce_mean(values, list(range(1, values.rank)))

    def result(self) -> Tensor:
        if differences.EMPTY_MEAN_IS_NAN.value_in(self._dialect):
            return self.total / self.count
        return ops.divide_no_nan(self.total, self.count)


def _weights_of(metric: Metric, values: Any, sample_weight: Any) -> Tensor | None:
    """Keras 3 heeds a mask on the values, but only beside sample weights."""
    mask = None if sample_weight is None else mask_of(values)
    is_read = mask is not None and differences.METRICS_READ_MASKS(metric._dialect)
    return combined_weights(metric.dtype, sample_weight, mask if is_read else None)


class MeanMetricWrapper(Mean):
    """The mean of `fn(y_true, y_pred, **kwargs)`."""

    def __init__(self, fn: Any, name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        self.fn = deserialize(fn, family="metrics") if isinstance(fn, str | dict) else fn
        super().__init__(name or getattr(self.fn, "__name__", None) or getattr(self.fn, "name", None), dtype)
        self._fn_kwargs = kwargs

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:  # type: ignore[override]
        mask = mask_of(y_pred)
        with speaking(self._dialect):
            row = differences.OWN_METRICS_GET_FLOATS
            y_true, y_pred = (given_to(self.fn, x, self.dtype, row) for x in (y_true, y_pred))
            values = apply_formula(self.fn, y_true, y_pred, self._fn_kwargs, differences.METRIC_RANKS)
            if (mask is not None or mask_of(values) is not None) and not differences.METRICS_READ_MASKS():
                mask = mask_of(values)
        super().update_state(values, combined_weights(self.dtype, sample_weight, mask))
