"""Learning rates by the number of updates.

An optimizer sets `base_lr` to its own learning rate. After the warm-up, it holds the latest rate.
"""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core.tensor import Tensor
from levada.mx.base import ArgumentError, choose
from levada.nn import schedules


class LRScheduler:
    def __init__(
        self, base_lr: float = 0.01, warmup_steps: int = 0, warmup_begin_lr: float = 0, warmup_mode: str = "linear"
    ) -> None:
        if warmup_steps < 0 or warmup_begin_lr > base_lr:
            raise ArgumentError("`warmup_steps` must not be negative, nor `warmup_begin_lr` above `base_lr`.")
        self.base_lr = self.warmup_final_lr = base_lr
        self.warmup_steps, self.warmup_begin_lr = warmup_steps, warmup_begin_lr
        self.warmup_mode = choose("warmup_mode", warmup_mode, ("linear", "constant"))

    def get_warmup_lr(self, num_update: int) -> float:
        done = num_update / self.warmup_steps if self.warmup_mode == "linear" else 0
        return self.warmup_begin_lr + (self.warmup_final_lr - self.warmup_begin_lr) * done

    def __call__(self, num_update: int) -> float:
        return self.get_warmup_lr(num_update) if num_update < self.warmup_steps else self._after_warmup(num_update)

    def _after_warmup(self, num_update: int) -> float:
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")


class FactorScheduler(LRScheduler):
    def __init__(
        self, step: int, factor: float = 1, stop_factor_lr: float = 1e-8, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if step < 1 or factor > 1:
            raise ArgumentError(f"`step` must be at least 1 and `factor` at most 1, not {step} and {factor}.")
        self.step, self.factor, self.stop_factor_lr = step, factor, stop_factor_lr
        self.count = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"count": 0} | state)  # A pickle of release 0.1 has made no cut in `base_lr`.

    def _after_warmup(self, num_update: int) -> float:
        for _ in range(self.count + self.step, num_update, self.step):
            self.count += self.step
            self.base_lr = max(self.base_lr * self.factor, self.stop_factor_lr)
        return self.base_lr


class MultiFactorScheduler(LRScheduler):
    def __init__(self, step: Sequence[int], factor: float = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if list(step) != sorted(set(step)) or factor > 1:
            raise ArgumentError(f"`step` must rise and `factor` be at most 1, but they are {step} and {factor}.")
        self.step, self.factor, self.cur_step_ind = step, factor, 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"cur_step_ind": 0} | state)  # As in `FactorScheduler`.

    def _after_warmup(self, num_update: int) -> float:
        for _ in range(self.cur_step_ind, bisect.bisect_left(self.step, num_update)):
            self.cur_step_ind += 1
            self.base_lr *= self.factor
        return self.base_lr


class CosineScheduler(LRScheduler):
    """As in MXNet, it starts from the `base_lr` that it was made with, and not from the optimizer's rate."""

    def __init__(
        self, max_update: int, base_lr: float = 0.01, final_lr: float = 0, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(base_lr, *args, **kwargs)
        if max_update <= self.warmup_steps:
            raise ArgumentError(
                f"`max_update` must exceed the {self.warmup_steps} warm-up steps, but is {max_update}."
            )
        self.max_update, self.base_lr_orig, self.final_lr = max_update, base_lr, final_lr

    def _height(self, done: Tensor) -> Tensor:
        return schedules.cosine(done, 1.0, 0.0)

    def _after_warmup(self, num_update: int) -> float:
        done = (num_update - self.warmup_steps) / (self.max_update - self.warmup_steps)
        if done <= 1:
            height = float(self._height(Tensor.of(np.array(done))))
            self.base_lr = self.final_lr + (self.base_lr_orig - self.final_lr) * height
        return self.base_lr


class PolyScheduler(CosineScheduler):
    def __init__(self, max_update: int, base_lr: float = 0.01, pwr: float = 2, *args: Any, **kwargs: Any) -> None:
        super().__init__(max_update, base_lr, *args, **kwargs)
        self.power = pwr

    def _height(self, done: Tensor) -> Tensor:
        return schedules.polynomial(done, 1.0, 1.0, 0.0, self.power, cycle=False)
