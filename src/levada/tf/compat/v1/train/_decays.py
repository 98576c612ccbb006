"""Learning rates that follow the global step."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.nn import schedules
from levada.tf._conventions import active_graph, op


def _schedule(function: Callable[..., Tensor]) -> Callable[..., Any]:
    """In eager code the result is a function, so that an optimizer sees each step's rate."""
    rate = op(function)

    @functools.wraps(function)
    def schedule(*args: Any, **kwargs: Any) -> Any:
        return functools.partial(rate, *args, **kwargs) if active_graph() is None else rate(*args, **kwargs)

    return schedule


def _floats(rate: Any, step: Any, *others: Any) -> list[Tensor]:
    """The step, the rate and the others, all of the rate's type."""
    if step is None:
        raise ValueError("global_step is required for a decaying learning rate.")
    dtype = convert(rate).dtype
    return [ops.cast(x, dtype if dtype.is_floating else dtypes.float32) for x in (step, rate, *others)]


@_schedule
def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    step, rate, length, factor = _floats(learning_rate, global_step, decay_steps, decay_rate)
    return schedules.exponential(step, rate, length, factor, staircase)


@_schedule
def natural_exp_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    step, rate, length, factor = _floats(learning_rate, global_step, decay_steps, decay_rate)
    return schedules.exponential(step, rate, length, ops.exp(-factor), staircase)


@_schedule
def inverse_time_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    step, rate, length, factor = _floats(learning_rate, global_step, decay_steps, decay_rate)
    return schedules.inverse_time(step, rate, length, factor, staircase)


@_schedule
def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    step, rate, length, end, power = _floats(learning_rate, global_step, decay_steps, end_learning_rate, power)
    return schedules.polynomial(step, rate, length, end, power, cycle)


@_schedule
def cosine_decay(
    learning_rate: Any, global_step: Any, decay_steps: Any, alpha: Any = 0.0, name: str | None = None
) -> Tensor:
    step, rate, length = _floats(learning_rate, global_step, decay_steps)
    return schedules.cosine(step / length, rate, alpha)


@_schedule
def cosine_decay_restarts(
    learning_rate: Any,
    global_step: Any,
    first_decay_steps: Any,
    t_mul: float = 2.0,
    m_mul: Any = 1.0,
    alpha: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    step, rate, length = _floats(learning_rate, global_step, first_decay_steps)
    return schedules.cosine_restarts(step, rate, length, t_mul, m_mul, alpha)


@_schedule
def piecewise_constant(x: Any, boundaries: Sequence[Any], values: Sequence[Any], name: str | None = None) -> Tensor:
    if len(boundaries) != len(values) - 1:
        raise ValueError("The length of boundaries should be 1 less than the length of values.")
    step, *bounds = (ops.cast(count, dtypes.float64) for count in (x, *boundaries))
    rate = schedules.piecewise(step, bounds, [ops.cast(value, dtypes.float64) for value in values])
    return ops.cast(rate, convert(values[0]).dtype)
