"""The hooks of training, the list that calls them, and the two callbacks that every `fit` has."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.tensor import Operand
from levada.keras import dialects
from levada.keras.engine.messages import print_msg
from levada.keras.utils.progbar import Progbar


class Logs(dict[str, Any]):
    """Figures by name. Those that Keras has renamed are found under either name."""

    def __missing__(self, name: str) -> Any:
        for old, new in (("acc", "accuracy"), ("lr", "learning_rate")):
            for other in (str(name).replace(old, new), str(name).replace(new, old)):
                if other in self:
                    return self[other]
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def plain_logs(logs: Mapping[str, Any] | None) -> Logs:
    """What a step returned, with no inner dicts, and with floats and arrays for tensors."""
    if isinstance(logs, Logs):
        return logs
    plain = Logs()
    for name, value in (logs or {}).items():
        if isinstance(value, Operand):
            value = value.numpy()
        plain.update(
            plain_logs(value)
            if isinstance(value, dict)
            else {name: float(value) if isinstance(value, np.number) else value}
        )
    return plain


class Callback(dialects.Speaker):
    """A subclass overrides the hooks that it needs."""

    model: Any = None
    params: Any = None
    validation_data: Any = None

    _takes_tensors = False
    """Whether the hooks of a batch take its logs as the step gave them, which saves converting them."""

    _backed_up: tuple[str, ...] = ()
    """The attributes that BackupAndRestore keeps."""

    _is_backup = False

    def _identity(self) -> str:
        """What tells its state in a backup from that of another callback."""
        return type(self).__name__

    def set_model(self, model: Any) -> None:
        self.model = model

    def set_params(self, params: dict[str, Any]) -> None:
        self.params = params

    def on_train_begin(self, logs: Any = None) -> None: ...
    def on_train_end(self, logs: Any = None) -> None: ...
    def on_test_begin(self, logs: Any = None) -> None: ...
    def on_test_end(self, logs: Any = None) -> None: ...
    def on_predict_begin(self, logs: Any = None) -> None: ...
    def on_predict_end(self, logs: Any = None) -> None: ...
    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None: ...
    def on_epoch_end(self, epoch: int, logs: Any = None) -> None: ...
    def on_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_batch_end(self, batch: int, logs: Any = None) -> None: ...
    def on_test_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_test_batch_end(self, batch: int, logs: Any = None) -> None: ...
    def on_predict_batch_begin(self, batch: int, logs: Any = None) -> None: ...
    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None: ...

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.on_batch_end(batch, logs)


HOOKS = [name for name in vars(Callback) if name.startswith("on_")]


class CallbackList(Callback):
    """Calls each hook on those of its callbacks that override it."""

    def __init__(
        self,
        callbacks: Any = None,
        add_history: bool = False,
        add_progbar: bool = False,
        model: Any = None,
        **params: Any,
    ) -> None:
        self.callbacks = [callback for callback in nest.flatten(callbacks) if callback is not None]
        for kind, is_wanted in ((History, add_history), (ProgbarLogger, add_progbar)):
            if is_wanted and not any(isinstance(callback, kind) for callback in self.callbacks):
                self.callbacks.append(kind())
        self._place_backups()
        self.set_model(model)
        self.set_params(params)
        self._connect()

    def _place_backups(self) -> None:
        """A backup follows the callbacks whose state it keeps: they reset that as training begins."""
        for backup in [x for x in self.callbacks if getattr(x, "_is_backup", False)]:
            backup._kept = [x for x in self.callbacks if getattr(x, "_backed_up", ())]
            place = max(map(self.callbacks.index, [backup, *backup._kept]))
            self.callbacks.remove(backup)
            self.callbacks.insert(place, backup)

    def append(self, callback: Callback) -> None:
        self.callbacks.append(callback)
        self._connect()

    def __iter__(self) -> Any:
        return iter(self.callbacks)

    def set_model(self, model: Any) -> None:
        self.model = model
        for callback in self.callbacks:
            callback.set_model(model)

    def set_params(self, params: dict[str, Any]) -> None:
        self.params = params
        for callback in self.callbacks:
            callback.set_params(params)

    def _connect(self) -> None:
        for hook in HOOKS:
            setattr(self, hook, _calling(hook, [x for x in self.callbacks if _overrides(x, hook)]))


def _overrides(callback: Callback, hook: str) -> bool:
    names = {hook, hook.replace("on_train_batch", "on_batch")}
    return any(getattr(getattr(callback, name), "__func__", None) is not vars(Callback)[name] for name in names)


def _calling(hook: str, callbacks: Iterable[Callback]) -> Callable[..., None]:
    methods = [getattr(callback, hook) for callback in callbacks]
    counts = int("batch" in hook or "epoch" in hook)
    keeps_tensors = "batch" in hook and all(callback._takes_tensors for callback in callbacks)

    def call(*args: Any, logs: Any = None) -> None:
        if methods:
            logs = args[counts] if len(args) > counts else logs
            logs = logs if keeps_tensors else plain_logs(logs)
            for method in methods:
                method(*args[:counts], logs)

    return call


class History(Callback):
    """The logs of every epoch, which `fit` returns."""

    def __init__(self) -> None:
        self.history, self.epoch = Logs(), list[int]()

    def on_train_begin(self, logs: Any = None) -> None:
        self.epoch = []
        self.model.history = self

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epoch.append(epoch)
        for name, value in (logs or {}).items():
            self.history.setdefault(name, []).append(value)
        self.model.history = self


class ProgbarLogger(Callback):
    _takes_tensors = True
    _is_fitting = False

    def _start(self) -> None:
        self._bar, self._steps = Progbar(self.params["steps"], verbose=self.params["verbose"]), 0

    def _show(self, logs: Any, is_last: bool) -> None:
        figures = {name: x for name, x in plain_logs(logs).items() if isinstance(x, float | int | np.ndarray)}
        means = {"loss"} if "size" in figures and "batch" in figures else set()  # That loss is one batch's alone.
        figures = {name: x for name, x in figures.items() if not means or name not in ("batch", "size")}
        self._bar.stateful_metrics.update(figures.keys() - means)
        if is_last:
            self._bar.target = self._bar.target or self._steps
        self._bar.update(self._steps, figures.items(), is_last)

    def on_train_begin(self, logs: Any = None) -> None:
        self._is_fitting = True

    def on_train_end(self, logs: Any = None) -> None:
        self._is_fitting = False

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self.params["verbose"] and self.params["epochs"] > 1:
            print_msg(f"Epoch {epoch + 1}/{self.params['epochs']}")
        self._start()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._steps = batch + 1
        if self._bar.is_due():
            self._show(logs, is_last=False)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._show(logs, is_last=True)

    def on_test_begin(self, logs: Any = None) -> None:
        if not self._is_fitting:
            self._start()

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        if not self._is_fitting:
            self.on_train_batch_end(batch, logs)

    def on_test_end(self, logs: Any = None) -> None:
        if not self._is_fitting:
            self._show(logs, is_last=True)

    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None:
        self.on_train_batch_end(batch)

    on_predict_begin, on_predict_end = on_test_begin, on_test_end


class LambdaCallback(Callback):
    """Takes a function for any hook, by the hook's name."""

    def __init__(self, on_epoch_begin: Any = None, on_epoch_end: Any = None, **hooks: Any) -> None:
        hooks |= {"on_epoch_begin": on_epoch_begin, "on_epoch_end": on_epoch_end}
        vars(self).update({name: hook for name, hook in hooks.items() if hook is not None})
