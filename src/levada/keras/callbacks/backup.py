"""The callback that lets an interrupted `fit` go on as if nothing had happened."""

import io
import json
import os
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.variable import Variable
from levada.formats import atomic, guard, hdf5, limits
from levada.keras.callbacks.base import Callback
from levada.keras.callbacks.monitoring import ModelCheckpoint
from levada.keras.engine.layer import Layer
from levada.keras.engine.serialization import serialize
from levada.keras.optimizers import Optimizer
from levada.keras.saving.by_path import locate


class BackupAndRestore(Callback):
    """Saves after each epoch, and with a number for `save_freq`, also after that many batches.

    A backup is replaced in one step, so `double_checkpoint` has nothing to add. Of several ranks, only the first
    writes and reads it.

    To resume inside an epoch, the random state of its start gives the same order of data, `fit` passes over the
    batches that were done, and the state of the backup's step takes over.

    The state of the built-in callbacks is part of a backup. A ModelCheckpoint's best figure is also noted beside it
    at once, since the best model may be newer than the backup.
    """

    _takes_tensors = _is_backup = True
    _kept: Sequence[Callback] = ()
    """The other callbacks that have state."""

    def __init__(
        self,
        backup_dir: str | os.PathLike[str],
        save_freq: str | int = "epoch",
        double_checkpoint: bool = False,
        delete_checkpoint: bool = True,
    ) -> None:
        super().__init__()
        if save_freq != "epoch" and not (isinstance(save_freq, int) and save_freq > 0):
            raise ValueError(f"`save_freq` must be 'epoch' or a positive number of batches, not {save_freq!r}.")
        self.backup_dir, self.save_freq, self.delete_checkpoint = backup_dir, save_freq, delete_checkpoint
        self._path, self._best_path = Path(backup_dir, "backup.h5"), Path(backup_dir, "best.json")

    def on_train_begin(self, logs: Any = None) -> None:
        self._unsaved_steps = 0
        self._resumed: dict[str, Any] = {}
        self._values: dict[str, np.ndarray] = {}
        team = self.model.distribute_strategy
        self._is_chief = team is None or team.is_chief
        saved = self._path.read_bytes() if self._is_chief and self._path.exists() else None
        for callback in self._checkpoints().values():
            callback._on_best = self._note_best
        if (saved := saved if team is None else team.world.share(saved)) is None:
            if self._is_chief:
                self._best_path.unlink(missing_ok=True)
            return
        contents = hdf5.read(io.BytesIO(saved), self._path)
        with guard.blaming(self._path):
            self._resumed, self._values = limits.parse_json(contents.groups[""]["position"]), contents.arrays
            self._restore_callbacks(self._resumed.get("callbacks", {}))
        if self._is_chief and self._best_path.exists():
            with guard.blaming(self._best_path):
                self._restore_callbacks(limits.parse_json(self._best_path.read_bytes()))
        if not self.model.built and self._resumed["build"]:
            self.model.build_from_config(self._resumed["build"])
        self.model._resume_at = self._resumed["epoch"], self._resumed["step"]
        self.model._order_seed = self._resumed.get("order_seed", self.model._order_seed)
        if not self._resumed["step"]:  # Other callbacks are about to start the epoch from these values.
            self._restore_values()

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._resumed:
            _set_random_state(self._resumed["epoch_random"])
        self._epoch, self._epoch_random = epoch, _random_state()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        if self._resumed:
            self._restore_values()
            if self._values:
                raise self._mismatch(f"the model lacks {next(iter(self._values))}")
            _set_engine_random_state(self._resumed["step_random"])
            self._resumed = {}
        elif batch and isinstance(self.save_freq, int) and self._unsaved_steps >= self.save_freq:
            self._save(self._epoch, batch, self._epoch_random)
        self._unsaved_steps += 1

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._save(epoch + 1, 0, _random_state())

    def on_train_end(self, logs: Any = None) -> None:
        for callback in self._checkpoints().values():
            callback._on_best = None
        if self.delete_checkpoint and self._is_chief:
            self._path.unlink(missing_ok=True)
            self._best_path.unlink(missing_ok=True)
            with suppress(OSError):  # The folder stays if it holds anything else.
                self._path.parent.rmdir()

    def _callbacks(self) -> dict[str, Callback]:
        seen, found = Counter[str](), {}
        for callback in self._kept:
            seen[identity := callback._identity()] += 1
            found[f"{identity} #{seen[identity]}"] = callback
        return found

    def _checkpoints(self) -> dict[str, ModelCheckpoint]:
        return {key: x for key, x in self._callbacks().items() if isinstance(x, ModelCheckpoint)}

    def _note_best(self) -> None:
        bests = {key: {"best": serialize(x.best)} for key, x in self._checkpoints().items()}
        with atomic.replacing(self._best_path) as draft:
            draft.write_text(json.dumps(bests))

    def _callback_states(self, arrays: dict[str, np.ndarray]) -> dict[str, dict[str, Any]]:
        """Weights go into `arrays`, and the state has their keys."""
        states: dict[str, dict[str, Any]] = {}
        for number, (key, callback) in enumerate(self._callbacks().items()):
            state = states[key] = {name: getattr(callback, name) for name in callback._backed_up}
            if (weights := state.get("best_weights")) is not None:
                state["best_weights"] = [f"callbacks/{number}/#{at}" for at in range(len(weights))]
                arrays.update(zip(state["best_weights"], weights, strict=True))
        return serialize(states)

    def _restore_callbacks(self, states: dict[str, dict[str, Any]]) -> None:
        callbacks = self._callbacks()
        for key, state in states.items():
            if state.get("best_weights") is not None:
                state["best_weights"] = [self._values.pop(name) for name in state["best_weights"]]
            for name in callbacks[key]._backed_up if key in callbacks else ():
                if name in state:
                    setattr(callbacks[key], name, state[name])

    def _variables(self, with_metrics: bool) -> dict[str, Variable]:
        groups = {f"metrics/{at}": x.variables for at, x in enumerate(self.model.metrics if with_metrics else ())}
        for holder, path in locate(self.model).items():
            if isinstance(holder, Optimizer):
                groups[f"model/{path}"] = holder.variables
            elif isinstance(holder, Layer):
                own = [*holder._own_weights(), *(x.state for x in holder._held(ops.random.Generator))]
                groups[f"model/{path}".rstrip("/")] = own
        return {f"{group}/#{at}": state for group, states in groups.items() for at, state in enumerate(states)}

    def _save(self, epoch: int, step: int, epoch_random: dict[str, Any]) -> None:
        self._unsaved_steps = 0
        if not self._is_chief:
            return
        position = {
            "epoch": epoch,
            "step": step,
            "epoch_random": epoch_random,
            "step_random": _random_state()["engine"] if step else [],
            "order_seed": self.model._order_seed,
            "build": serialize(self.model.get_build_config()),
        }
        arrays = {key: state.cell.read() for key, state in self._variables(with_metrics=step > 0).items()}
        position["callbacks"] = self._callback_states(arrays)
        with atomic.replacing(self._path) as draft, draft.open("w+b") as file:
            hdf5.write(file, hdf5.Contents(arrays, {"": {"position": json.dumps(position)}}))

    def _restore_values(self) -> None:
        """Give their values to the variables that exist by now."""
        for key, state in self._variables(with_metrics=True).items():
            if (value := self._values.pop(key, None)) is not None:
                if not state.shape.is_compatible_with(value.shape):
                    raise self._mismatch(f"'{state.name}' is {state.shape}, not {value.shape}")
                state.assign(value)

    def _mismatch(self, fault: str) -> ShapeError:
        return ShapeError(f"{self._path} is another model's backup: {fault}.", remedy="Delete it to start afresh.")


def _random_state() -> dict[str, Any]:
    """Of the engine's shared generators, and of NumPy's and Python's, with which programs shuffle their data."""
    ops.random.generator()  # It is made on first use, which may be the epoch's shuffle.
    kind, words, *rest = np.random.get_state()
    return {
        "engine": ops.random.shared_states(),
        "numpy": (kind, np.asarray(words).tolist(), *rest),
        "python": random.getstate(),
    }


def _set_engine_random_state(states: list[tuple[int | None, int]]) -> None:
    for seed, state in states:
        ops.random.generator(seed).state.assign(np.uint64(state))


def _set_random_state(saved: dict[str, Any]) -> None:
    _set_engine_random_state(saved["engine"])
    np.random.set_state(tuple(saved["numpy"]))
    version, words, spare = saved["python"]
    random.setstate((version, tuple(words), spare))
