"""Learning rates as functions of the step, which is a floating tensor."""

import math
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core.tensor import Tensor


def _periods(step: Tensor, length: Any, staircase: bool) -> Tensor:
    return ops.floor(step / length) if staircase else step / length


def exponential(step: Tensor, start: Any, length: Any, factor: Any, staircase: bool) -> Tensor:
    return start * ops.power(factor, _periods(step, length, staircase))


def inverse_time(
    step: Tensor, start: Any, length: Any, factor: Any, staircase: bool = False, power: float = 1
) -> Tensor:
    divisor = 1 + factor * _periods(step, length, staircase)
    return start / (divisor if power == 1 else divisor**power)


def logistic(step: Tensor, start: Any, middle: Any, slope: Any) -> Tensor:
    """Half of `start` at the step `middle`. It falls if the slope is negative."""
    return start * ops.sigmoid(slope * (step - middle))


def piecewise(step: Tensor, boundaries: Sequence[Any], values: Sequence[Any]) -> Tensor:
    """`values[i]` up to and including `boundaries[i]`, and the last value after them all."""
    rate = ops.cast(values[-1], step.dtype)
    for boundary, value in reversed(list(zip(boundaries, values, strict=False))):
        rate = ops.where(step <= boundary, value, rate)
    return rate


def polynomial(step: Tensor, start: Any, length: Any, end: Any, power: Any, cycle: bool) -> Tensor:
    done = step / length
    done = done / ops.maximum(ops.ceil(done), 1) if cycle else ops.minimum(done, 1)
    return (start - end) * (1 - done) ** power + end


def cosine(done: Tensor, start: Any, floor: Any, height: Any = 1.0) -> Tensor:
    """Half a wave, from `start` when the share `done` is 0 to `floor * start` when it is 1."""
    return start * ((1 - floor) * height * 0.5 * (1 + ops.cos(math.pi * ops.minimum(done, 1))) + floor)


def cosine_restarts(step: Tensor, start: Any, length: Any, stretch: float, shrink: Any, floor: Any) -> Tensor:
    """Each wave is `stretch` times as long, and `shrink` times as high, as the one before."""
    done = step / length
    if stretch == 1:
        wave = ops.floor(done)
        done = done - wave
    else:
        wave = ops.floor(ops.log(1 - done * (1 - stretch)) / math.log(stretch))
        done = (done - (1 - stretch**wave) / (1 - stretch)) / stretch**wave
    return cosine(done, start, floor, shrink**wave)
