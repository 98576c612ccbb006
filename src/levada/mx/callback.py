"""What `Module.fit` can call after a batch or an epoch."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any

from levada.mx.model import BatchEndParam, save_checkpoint


def do_checkpoint(prefix: str, period: int = 1) -> Callable[..., None]:
    def save(epoch: int, *model: Any) -> None:
        if (epoch + 1) % period == 0:
            save_checkpoint(prefix, epoch + 1, *model)

    return save


class Speedometer:
    """Logs the speed and the metric every `frequent` batches."""

    def __init__(self, batch_size: int, frequent: int = 50, auto_reset: bool = True) -> None:
        self.batch_size, self.frequent, self.auto_reset = batch_size, frequent, auto_reset
        self._since = time.perf_counter()

    def __call__(self, param: BatchEndParam) -> None:
        if param.nbatch % self.frequent:
            return
        if param.nbatch:
            speed = self.frequent * self.batch_size / (time.perf_counter() - self._since)
            scores = "".join(f"\t{name}={value:f}" for name, value in param.eval_metric.get_name_value())
            logging.info(
                "Epoch[%d] Batch [%d]\tSpeed: %.2f samples/sec%s", param.epoch, param.nbatch, speed, scores
            )
            if self.auto_reset:
                param.eval_metric.reset()
        self._since = time.perf_counter()


def module_checkpoint(
    mod: Any, prefix: str, period: int = 1, save_optimizer_states: bool = False
) -> Callable[..., None]:
    def save(epoch: int, *model: Any) -> None:
        if (epoch + 1) % max(period, 1) == 0:
            mod.save_checkpoint(prefix, epoch + 1, save_optimizer_states)

    return save


def log_train_metric(period: int, auto_reset: bool = False) -> Callable[[BatchEndParam], None]:
    def log(param: BatchEndParam) -> None:
        if param.nbatch % period == 0 and param.eval_metric is not None:
            for name, value in param.eval_metric.get_name_value():
                logging.info("Iter[%d] Batch[%d] Train-%s=%f", param.epoch, param.nbatch, name, value)
            if auto_reset:
                param.eval_metric.reset()

    return log


class ProgressBar:
    def __init__(self, total: int, length: int = 80) -> None:
        self.total, self.bar_len = total, length

    def __call__(self, param: BatchEndParam) -> None:
        done = param.nbatch / self.total
        logging.info(
            "[%s] %s%%\r", ("=" * round(self.bar_len * done)).ljust(self.bar_len, "-"), math.ceil(100 * done)
        )


class LogValidationMetricsCallback:
    def __call__(self, param: BatchEndParam) -> None:
        for name, value in param.eval_metric.get_name_value() if param.eval_metric else ():
            logging.info("Epoch[%d] Validation-%s=%f", param.epoch, name, value)
