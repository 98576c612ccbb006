"""The callbacks that write down, check or set something at each epoch or batch."""

import csv
import inspect
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from levada.keras.callbacks.base import Callback
from levada.keras.dialects import differences
from levada.keras.engine.messages import print_msg


class CSVLogger(Callback):
    """The file is closed between epochs, so that it is whole whenever training stops."""

    _is_for_chief = True

    def __init__(self, filename: Any, separator: str = ",", append: bool = False) -> None:
        self.filename, self.sep, self.append = os.fspath(filename), separator, append
        self.keys: list[str] = []
        self._backed_up = () if append else ("_text", "keys")

    def _identity(self) -> str:
        return f"{super()._identity()} {self.filename}"

    @property
    def _text(self) -> str:
        return Path(self.filename).read_bytes().decode()

    @_text.setter
    def _text(self, text: str) -> None:
        Path(self.filename).write_bytes(text.encode())

    def on_train_begin(self, logs: Any = None) -> None:
        with open(self.filename, "a+" if self.append else "w+", newline="", encoding="utf-8") as file:
            file.seek(0)
            self.keys = next(csv.reader(file, delimiter=self.sep), [])[1:]

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        with open(self.filename, "a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=self.sep)
            if not self.keys:
                self.keys = sorted(logs)
                is_validated = any(name.startswith("val_") for name in logs)  # It may be in a later epoch.
                if not is_validated and differences.CSV_EXPECTS_VALIDATION(self._dialect):
                    self.keys += [f"val_{name}" for name in self.keys]
                writer.writerow(["epoch", *self.keys])
            writer.writerow([epoch, *(_cell(logs.get(name, "NA")) for name in self.keys)])


def _cell(value: Any) -> Any:
    plain = np.asarray(value).tolist()
    return f'"{plain}"' if isinstance(plain, list) else plain


class TerminateOnNaN(Callback):
    def __init__(self, raise_error: bool = False) -> None:
        self.raise_error = raise_error

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        if not math.isfinite(loss := (logs or {}).get("loss", 0.0)):
            if self.raise_error:
                raise RuntimeError(f"The loss is {loss} at batch {batch}.")
            print_msg(f"Batch {batch}: Invalid loss, terminating training")
            self.model.stop_training = True


class LearningRateScheduler(Callback):
    """`schedule` takes the epoch, and may take the present rate too."""

    def __init__(self, schedule: Callable[..., Any], verbose: int = 0) -> None:
        self.schedule, self.verbose = schedule, verbose

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        arguments = [epoch, float(self.model.optimizer.learning_rate)]
        try:
            inspect.signature(self.schedule).bind(*arguments)
        except TypeError:
            arguments.pop()
        self.model.optimizer.learning_rate = rate = float(self.schedule(*arguments))
        if self.verbose:
            print_msg(f"\nEpoch {epoch + 1}: LearningRateScheduler setting learning rate to {rate}.")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs[differences.RATE_IN_LOGS.value_in(self._dialect)] = float(self.model.optimizer.learning_rate)
