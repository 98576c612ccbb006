"""Saving a session's variables as TensorFlow's checkpoints, and restoring them."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from levada.core import shapes
from levada.core.dispatch import context
from levada.core.variable import Variable
from levada.formats import atomic, bundle, checkpoint_state, graph_messages
from levada.tf._conventions import refuse
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph
from levada.tf.compat.v1._session import Session
from levada.tf.compat.v1._store import Store, Stored
from levada.tf.compat.v1._variables import global_variables, name_of
from levada.tf.compat.v1.train._checkpoints import remove_checkpoint
from levada.tf.errors import DataLossError, InvalidArgumentError, NotFoundError, OutOfRangeError


class CutCheckpointError(OutOfRangeError, DataLossError):
    """TensorFlow reports a file of values that ends too soon as out of range, and other damage as a loss."""


def _keyed(var_list: Any) -> dict[str, Variable]:
    """Each variable, by its key in a checkpoint."""
    if not isinstance(var_list, Mapping | list | tuple | set):
        raise TypeError(f"Variables to save should be passed in a dict or a list: {var_list!r}")
    keyed: dict[str, Variable] = {}
    for key, x in var_list.items() if isinstance(var_list, Mapping) else ((None, x) for x in var_list):
        if not isinstance(x, Variable):
            raise TypeError(f"Variable to save is not a Variable: {x!r}")
        if keyed.setdefault(key or name_of(x), x) is not x:
            raise ValueError(f"At least two variables have the same name: {name_of(x)}")
    return keyed


def _by_first_keys(variables: Mapping[str, Variable]) -> dict[str, Variable]:
    """By their keys in a checkpoint of Levada 0.1, which named a Keras weight after its own layer alone."""
    keyed, uses = {}, Counter[str]()
    for key, variable in variables.items():
        key = getattr(variable, "first_key", key)
        keyed[f"{key}_{uses[key]}" if uses[key] else key] = variable
        uses[key] += 1
    return keyed


class Saver:
    """It reads and writes a session's values directly, and adds no ops to the graph.

    A checkpoint is always one shard in the format of version 2, which every TensorFlow since 0.12 reads, and the
    list of checkpoints always has relative paths. So the arguments that choose these are moot.
    """

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float | None = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: Any = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = 2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        refuse("train.Saver", builder=builder)
        self._var_list, self._allow_empty = var_list, allow_empty
        self._reshape, self._pad_step_number = reshape, pad_step_number
        self._max_to_keep, self._hours = max_to_keep, keep_checkpoint_every_n_hours
        if saver_def is not None:
            from levada.tf.compat.v1._meta_graphs import saved_variables

            self._var_list = saved_variables(get_default_graph(), saver_def) if var_list is None else var_list
            self._max_to_keep, self._hours = saver_def.max_to_keep, saver_def.keep_checkpoint_every_n_hours
        self._variables: dict[str, Variable] | None = None
        self._kept: dict[str, float] = {}
        self._period = 3600 * (self._hours or math.inf)
        self._next_lasting = time.time() + self._period
        if not defer_build:
            self.build()

    def build(self) -> None:
        if self._variables is None:
            variables = _keyed(global_variables() if self._var_list is None else self._var_list)
            if not variables and not self._allow_empty:
                raise ValueError("No variables to save")
            self._variables = variables

    @property
    def variables(self) -> dict[str, Variable]:
        if self._variables is None:
            raise RuntimeError("`build()` should be called before save if defer_build==True")
        return self._variables

    def as_saver_def(self) -> Any:
        return graph_messages.SaverDef(
            max_to_keep=self._max_to_keep,
            keep_checkpoint_every_n_hours=self._hours,
            version="V2",
            levada_variables={key: name_of(x) for key, x in self.variables.items()},
        )

    saver_def = property(as_saver_def)

    @property
    def last_checkpoints(self) -> list[str]:
        return list(self._kept)

    def set_last_checkpoints(self, last_checkpoints: Iterable[str]) -> None:
        self._kept = dict.fromkeys(last_checkpoints, time.time())

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: Iterable[tuple[str, float]]) -> None:
        self._kept = dict(last_checkpoints_with_time)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        self._kept = {x: os.path.getmtime(f"{x}.index") for x in checkpoint_paths if bundle.exists(x)}

    def _store(self, sess: Any) -> Store:
        """Eager variables hold their own values, and need no session."""
        if sess is None and not any(isinstance(x, Stored) for x in self.variables.values()):
            return Store()
        if not isinstance(sess, Session):
            raise TypeError(f"'sess' must be a Session; {sess!r}")
        sess.check_open()
        for x in self.variables.values():
            if isinstance(x, InGraph):
                sess.graph.as_graph_element(x)
        return sess.store

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        refuse("train.Saver.save", save_debug_info=save_debug_info)
        store, prefix = self._store(sess), os.fsdecode(save_path)
        if os.path.dirname(latest_filename or ""):
            raise ValueError("'latest_filename' must not contain path components")
        if global_step is not None:
            step = int(sess.run(global_step) if isinstance(global_step, InGraph) else global_step)
            prefix += f"-{step:08}" if self._pad_step_number else f"-{step}"
        elif os.path.basename(prefix) == (latest_filename or "checkpoint"):
            raise ValueError(f"'latest_filename' collides with 'save_path': {prefix!r}")
        meta, history = None, (self._kept, self._next_lasting)
        try:
            if write_meta_graph and (sess is not None or context.graph is not None):
                meta = self.export_meta_graph(graph=sess and sess.graph)
        finally:  # A graph that cannot be exported must not cost the values.
            with atomic.together(os.path.dirname(prefix)):
                if meta is not None:
                    graph_messages.write(f"{prefix}.{meta_graph_suffix}", meta)
                if self.variables:
                    bundle.write(prefix, {key: store.read(x) for key, x in self.variables.items()})
                    if write_state:
                        history = self._note(prefix, latest_filename, meta_graph_suffix)
            self._kept, self._next_lasting = history
        return prefix if self.variables else None

    def _note(self, prefix: str, latest_filename: str | None, suffix: str) -> tuple[dict[str, float], float]:
        """List a new checkpoint, and only then delete the one that it displaces.

        Gives those that are now kept, and the time after which the next is kept for ever.
        """
        listed = {x: at for x, at in self._kept.items() if Path(x).absolute() != Path(prefix).absolute()}
        listed[prefix] = time.time()
        oldest = next(iter(listed))
        displaced = listed.pop(oldest) if self._max_to_keep and len(listed) > self._max_to_keep else None
        checkpoint_state.write(os.path.dirname(prefix), listed, name=latest_filename)
        lasts = displaced is not None and displaced > self._next_lasting
        if displaced is not None and not lasts:
            remove_checkpoint(oldest, meta_graph_suffix=suffix)
        return listed if self._max_to_keep else {}, self._next_lasting + (self._period if lasts else 0)

    def restore(self, sess: Any, save_path: Any) -> None:
        """Every value is read and checked before any is assigned."""
        if not self.variables:
            return
        if save_path is None:
            raise ValueError("Can't load save_path when it is None.")
        store, prefix = self._store(sess), os.fsdecode(save_path)
        if not bundle.exists(prefix):
            raise ValueError(
                f"The passed save_path is not a valid checkpoint: {prefix}. There is no file {prefix}.index."
            )
        saved = bundle.Bundle(prefix)
        missing = sorted(self.variables.keys() - saved.types.keys())
        variables = _by_first_keys(self.variables) if missing else self.variables
        if variables.keys() - saved.types.keys():
            raise NotFoundError(
                f"Key {missing[0]} not found in checkpoint {prefix}, which lacks {len(missing)} of "
                f"{len(self.variables)} variables.",
                remedy="Compare their names with `tf.train.list_variables`. Was the model built twice?",
            )
        values = [(x, self._fitted(saved, key, x)) for key, x in variables.items()]
        for x, value in values:
            store.write(x, value)

    def _fitted(self, saved: bundle.Bundle, key: str, variable: Variable) -> np.ndarray:
        found, wanted = saved.types[key], variable.type
        is_reshaped = self._reshape and wanted.is_static and wanted.size == found.size
        if found.dtype is not wanted.dtype or not (is_reshaped or shapes.compatible(found.shape, wanted.shape)):
            raise InvalidArgumentError(
                f"Cannot restore '{name_of(variable)}': it is {wanted}, but {key!r} in {saved.prefix} is {found}."
            )
        try:
            value = saved.read(key)
        except DataLossError as error:
            raise CutCheckpointError(error.message) from error
        return value.reshape(wanted.shape) if is_reshaped else value

    def export_meta_graph(self, filename: Any = None, *args: Any, **options: Any) -> Any:
        from levada.tf.compat.v1._meta_graphs import export_meta_graph

        return export_meta_graph(filename, None, None, self.as_saver_def(), *args, **options)
