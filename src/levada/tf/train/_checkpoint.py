"""`tf.train.Checkpoint`, and the manager of a folder of them."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from levada.core import dtypes
from levada.core.dispatch import context
from levada.core.errors import SymbolicValueError
from levada.formats import atomic, bundle, checkpoint_state, object_graph
from levada.keras.saving import checkpoints
from levada.tf._conventions import refuse
from levada.tf._variables import Module, Variable
from levada.tf.train._reading import FilePath


class Checkpoint(Module):
    """Saves and restores the variables below its attributes. The attributes of `root` count as its own."""

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        super().__init__()
        for name, value in (kwargs if root is None else {"root": root, **kwargs}).items():
            if not checkpoints.is_trackable(value):
                raise ValueError(
                    f"A Checkpoint cannot save `{name}`, which is a {type(value).__name__}. It takes variables, "
                    "modules, layers, optimizers, metrics and generators, and lists and dicts of them."
                )
        vars(self).update(kwargs, _root=root)

    @cached_property
    def save_counter(self) -> Variable:
        return Variable(0, trainable=False, name="save_counter", dtype=dtypes.int64)

    def _graph(self, parts: object_graph.Children) -> tuple[Any, object_graph.Children]:
        if context.trace is not None:
            raise SymbolicValueError("A checkpoint needs the values of variables, which a graph does not have yet.")
        if (root := vars(self)["_root"]) is None:
            return self, parts

        def children(holder: Any) -> dict[str, Any]:
            own = parts(self) if holder is root else {}
            return parts(holder) | {name: x for name, x in own.items() if x is not root}

        return root, children

    def write(self, file_prefix: FilePath, options: Any = None) -> str:
        refuse("train.Checkpoint.write", options=options)
        object_graph.write(file_prefix, *self._graph(checkpoints.children))
        return os.fspath(file_prefix)

    def read(self, save_path: FilePath | None, options: Any = None) -> object_graph.Restoration:
        refuse("train.Checkpoint.read", options=options)
        return checkpoints.Restoration(save_path, *self._graph(checkpoints.parts))

    def save(self, file_prefix: FilePath, options: Any = None) -> str:
        """Write under the next number, and make that the folder's latest checkpoint."""
        prefix = self.write(f"{file_prefix}-{self._count_save()}", options)
        checkpoint_state.set_latest(prefix)
        return prefix

    def restore(self, save_path: FilePath | None, options: Any = None) -> object_graph.Restoration:
        """Read, and go on with the checkpoint's numbering."""
        self.save_counter  # noqa: B018 - It must exist to be restored.
        return self.read(save_path, options)

    def _count_save(self) -> int:
        number = int(self.save_counter) + 1
        self.save_counter.assign(number)
        return number


class CheckpointManager:
    """Keeps the last `max_to_keep` checkpoints of a folder, and carries on from an earlier manager of it."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: FilePath,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Any = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], Any] | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"`max_to_keep` must be positive or None, not {max_to_keep}.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("`checkpoint_interval` needs a `step_counter`.")
        self.checkpoint, self.directory, self.checkpoint_interval = checkpoint, directory, checkpoint_interval
        self._prefix = os.path.join(directory, checkpoint_name)
        self._max_to_keep, self._hours = max_to_keep, keep_checkpoint_every_n_hours
        self._step_counter, self._init_fn = step_counter, init_fn
        self._last_step: int | None = None

        state = checkpoint_state.read(directory)
        self.latest_checkpoint: str | None = state and state.model_checkpoint_path
        self._last_preserved = (state and state.last_preserved_timestamp) or time.time() - 1
        """When the last checkpoint that is kept for ever was saved. Nothing older is deleted."""
        listed = (
            zip(state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps, strict=False)
            if state
            else ()
        )
        self._times = {prefix: saved for prefix, saved in listed if saved > self._last_preserved}

    @property
    def checkpoints(self) -> list[str]:
        return list(self._times)

    def save(self, checkpoint_number: Any = None, check_interval: bool = True, options: Any = None) -> str | None:
        step = None if self.checkpoint_interval is None else int(self._step_counter)
        if step is not None and self._last_step is not None:
            too_soon = check_interval and step < self._last_step + (self.checkpoint_interval or 0)
            if step == self._last_step or too_soon:
                return None
        count = self.checkpoint._count_save()
        number = count if checkpoint_number is None else int(checkpoint_number)
        with atomic.together(self.directory):
            prefix = self.checkpoint.write(f"{self._prefix}-{number}", options)
            times = {x: saved for x, saved in self._times.items() if x != prefix} | {prefix: time.time()}
            expired, last_preserved = self._expire(times)
            checkpoint_state.write(self.directory, times, last_preserved)
            for old in expired:
                bundle.remove(old)
        self.latest_checkpoint, self._last_step = prefix, step
        self._times, self._last_preserved = times, last_preserved
        return prefix

    def _expire(self, times: dict[str, float]) -> tuple[list[str], float]:
        """Take the surplus off a list. Gives those that are not kept for ever, and the time of the last that is."""
        expired, last_preserved = [], self._last_preserved
        for prefix in list(times)[: -self._max_to_keep] if self._max_to_keep else ():
            saved = times.pop(prefix)
            if self._hours and saved - last_preserved >= self._hours * 3600:
                last_preserved = saved
            elif checkpoint_state.is_own(self.directory, prefix):
                expired.append(prefix)
        return expired, last_preserved

    def restore_or_initialize(self) -> str | None:
        if self.latest_checkpoint is not None:
            self.checkpoint.restore(self.latest_checkpoint)
            self._last_step = None if self._step_counter is None else int(self._step_counter)
        elif self._init_fn is not None:
            self._init_fn()
        return self.latest_checkpoint
