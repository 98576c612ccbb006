"""The callbacks that act when a figure improves, or stops improving."""

import math
import os
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import keras
from levada.keras.callbacks.base import Callback, plain_logs
from levada.keras.dialects import differences
from levada.keras.engine.messages import print_msg
from levada.keras.engine.tracking import replaceable

_GROWING = "(?i)(acc|auc|precision|recall|io_?u|score|fmeasure|true_|sensitivity|specificity)(?!.*loss$)"


class _Monitor(Callback):
    """In the mode "auto", accuracy and its kin should grow, and all else should fall."""

    best: Any

    def __init__(self, monitor: str, mode: str, verbose: int, min_delta: float = 0.0) -> None:
        if mode not in ("auto", "min", "max"):
            warnings.warn(f"{type(self).__name__} mode {mode!r} is unknown, so 'auto' is used.", stacklevel=3)
            mode = "auto"
        self.monitor, self.mode, self.verbose, self.min_delta = monitor, mode, verbose, abs(min_delta)
        self._forget_best()

    def _identity(self) -> str:
        return f"{super()._identity()} {self.monitor} {self.mode}"

    def _forget_best(self) -> None:
        self.best = None if differences.BEST_STARTS_AS_NONE.value_in(self._dialect) else -self._sign * math.inf

    def _growing_names(self) -> str:
        """Before Keras 3, the pattern of the names of figures that should grow."""
        return "acc"

    @property
    def _sign(self) -> int:
        if self.mode != "auto":
            return 1 if self.mode == "max" else -1
        name = self.monitor.removeprefix("val_")
        compiled = getattr(self.model, "compiled_metrics", None)
        metric = dict(zip(compiled.labels, compiled.metrics, strict=True)).get(name) if compiled else None
        direction = getattr(metric, "_direction", None)
        grows = direction == "up" if direction else bool(re.search(_GROWING, name))
        by_name = bool(re.search(self._growing_names(), self.monitor))
        if by_name != grows and not differences.MONITORS_ASK_THE_METRIC(self._dialect):
            grows = by_name
        return 1 if grows else -1

    @replaceable
    def monitor_op(self) -> Any:
        return keras.ops.greater if self._sign > 0 else keras.ops.less

    def get_monitor_value(self, logs: Any) -> Any:
        if (value := plain_logs(logs).get(self.monitor)) is None:
            text = f"{type(self).__name__} monitors '{self.monitor}', which is not among {list(logs or ())}."
            warnings.warn(text, stacklevel=2)
        return value

    def _is_improvement(self, value: float, reference: float | None) -> bool:
        return reference is None or self._sign * (value - reference) > self.min_delta

    def _say(self, text: str) -> None:
        if self.verbose:
            print_msg(text)


class EarlyStopping(_Monitor):
    """Ends training when `monitor` has not improved for `patience` epochs."""

    _backed_up = ("best", "best_epoch", "best_weights", "stopped_epoch", "wait")

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
        start_from_epoch: int = 0,
    ) -> None:
        super().__init__(monitor, mode, verbose, min_delta)
        self.patience, self.baseline = patience, baseline
        self.restore_best_weights, self.start_from_epoch = restore_best_weights, start_from_epoch
        self.on_train_begin()

    def on_train_begin(self, logs: Any = None) -> None:
        self.wait = self.stopped_epoch = self.best_epoch = 0
        self.best_weights: list[Any] | None = None
        self._forget_best()
        if self.baseline is not None and differences.BASELINE_IS_THE_FIRST_BEST(self._dialect):
            self.best = self.baseline

    def _growing_names(self) -> str:
        return differences.EARLY_STOPPING_GROWING_NAMES.value_in(self._dialect)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if epoch < self.start_from_epoch or (current := self.get_monitor_value(logs)) is None:
            return
        improved = self._is_improvement(current, self.best)
        if self.restore_best_weights and (improved or self.best_weights is None):
            self.best_weights, self.best_epoch = self.model.get_weights(), epoch
        self.wait += 1
        if improved:
            self.best, self.best_epoch = current, epoch
            self.wait = 0 if self._is_improvement(current, self.baseline) else self.wait
        elif self.wait >= self.patience and (epoch > 0 or differences.BASELINE_IS_THE_FIRST_BEST(self._dialect)):
            self.stopped_epoch, self.model.stop_training = epoch, True
            if self.best_weights is not None and differences.BEST_WEIGHTS_NEED_A_STOP.value_in(self._dialect):
                self._restore()

    def on_train_end(self, logs: Any = None) -> None:
        if self.stopped_epoch:
            self._say(f"Epoch {self.stopped_epoch + 1}: early stopping")
        if self.best_weights is not None and not differences.BEST_WEIGHTS_NEED_A_STOP(self._dialect):
            self._restore()

    def _restore(self) -> None:
        self._say(f"Restoring model weights from the end of the best epoch: {self.best_epoch + 1}.")
        self.model.set_weights(self.best_weights)


class ReduceLROnPlateau(_Monitor):
    """Multiplies the learning rate by `factor` when `monitor` has stalled for `patience` epochs."""

    _backed_up = ("best", "cooldown_counter", "wait")

    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0.0,
        *,
        epsilon: float | None = None,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"`factor` must be less than 1, not {factor}.")
        super().__init__(monitor, mode, verbose, min_delta if epsilon is None else epsilon)
        self.factor, self.patience, self.cooldown, self.min_lr = factor, patience, cooldown, min_lr
        self.on_train_begin()

    def on_train_begin(self, logs: Any = None) -> None:
        self.wait = self.cooldown_counter = 0
        self._forget_best()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        rate = logs[differences.RATE_IN_LOGS.value_in(self._dialect)] = float(self.model.optimizer.learning_rate)
        if (current := self.get_monitor_value(logs)) is None:
            return
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._is_improvement(current, self.best):
            self.best, self.wait = current, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience and rate > self.min_lr * (1 + 1e-6):
                self.model.optimizer.learning_rate = rate = max(rate * self.factor, self.min_lr)
                self._say(f"\nEpoch {epoch + 1}: ReduceLROnPlateau reducing learning rate to {rate}.")
                self.cooldown_counter, self.wait = self.cooldown, 0


class ModelCheckpoint(_Monitor):
    """`filepath` is a format, in which `epoch`, `batch` and the logs' names may stand.

    `options` says on which device TensorFlow writes, and changes nothing.
    """

    _takes_tensors = _is_for_chief = True
    _backed_up = ("best", "_epochs_seen", "_batches_seen")

    _on_best: Callable[[], None] | None = None
    """Called when a new best model has been written."""

    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: Any = "epoch",
        initial_value_threshold: float | None = None,
        *,
        period: int = 1,
        options: Any = None,
    ) -> None:
        if save_freq != "epoch" and not isinstance(save_freq, int):
            raise ValueError(f"`save_freq` must be 'epoch' or a number of batches, not {save_freq!r}.")
        super().__init__(monitor, mode, verbose)
        self.filepath, self.save_freq, self.period = os.fspath(filepath), save_freq, period
        self.save_best_only, self.save_weights_only = save_best_only, save_weights_only
        self.best = self.best if initial_value_threshold is None else initial_value_threshold
        self._epoch = self._epochs_seen = self._batches_seen = 0

    def _identity(self) -> str:
        return f"{super()._identity()} {self.filepath}"

    def _growing_names(self) -> str:
        return "acc|^fmeasure"

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self.save_freq == "epoch":
            return
        self._batches_seen += (
            (logs or {}).get("size", 1) if differences.SAVE_FREQ_COUNTS_SAMPLES(self._dialect) else 1
        )
        if self._batches_seen >= self.save_freq:
            self._batches_seen = 0
            self._save(self._epoch + 1, plain_logs(logs), batch=batch + 1)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._epochs_seen += 1
        if self.save_freq == "epoch" and self._epochs_seen % self.period == 0:
            self._save(epoch + 1, plain_logs(logs))

    def _save(self, epoch: int, logs: Any, **fields: int) -> None:
        try:
            path = self.filepath.format_map(type(logs)(fields | logs, epoch=epoch))
        except KeyError as error:
            raise KeyError(f"The path '{self.filepath}' names {error}, which is not among {list(logs)}.") from None
        news, current = "", self.get_monitor_value(logs) if self.save_best_only else None
        if self.save_best_only and current is None and not differences.UNMONITORED_MODEL_IS_SAVED(self._dialect):
            return
        if current is not None and np.ndim(current):
            warnings.warn(f"'{self.monitor}' is not a scalar, so every model is saved.", stacklevel=2)
        elif current is not None:
            best = "None" if self.best is None else f"{self.best:.5f}"
            if not self._is_improvement(current, self.best):
                return self._say(f"\nEpoch {epoch}: {self.monitor} did not improve from {best}")
            news, self.best = f"{self.monitor} improved from {best} to {current:.5f}, ", current
        self._say(f"\nEpoch {epoch}: {news}saving model to {path}")
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        (self.model.save_weights if self.save_weights_only else self.model.save)(path)
        if news and self._on_best is not None:
            self._on_best()
