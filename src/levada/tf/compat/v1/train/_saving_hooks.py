"""The hooks that write checkpoints and summaries."""

import os
from collections.abc import Sequence
from typing import Any

from levada.formats.summaries import SessionLog
from levada.tf._devices import get_logger
from levada.tf.compat.v1._graph import GraphKeys
from levada.tf.compat.v1.summary import FileWriterCache
from levada.tf.compat.v1.train._hooks import (
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunValues,
    StepHook,
)


class CheckpointSaverListener:
    def begin(self) -> None:
        """Called while ops can still be added to the graph."""

    def before_save(self, session: Any, global_step_value: int) -> None:
        """Called before each checkpoint is written."""

    def after_save(self, session: Any, global_step_value: int) -> Any:
        """Gives True to stop training."""

    def end(self, session: Any, global_step_value: int) -> None:
        """Called before the session closes."""


class CheckpointSaverHook(StepHook):
    def __init__(
        self,
        checkpoint_dir: Any,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Sequence[CheckpointSaverListener] | None = None,
    ) -> None:
        if saver is not None and scaffold is not None:
            raise ValueError("You cannot provide both saver and scaffold.")
        self._folder, self._prefix = checkpoint_dir, os.path.join(checkpoint_dir, checkpoint_basename)
        self._timer, self._saver, self._scaffold = SecondOrStepTimer(save_secs, save_steps), saver, scaffold
        self.listeners = list(listeners or ())

    def begin(self) -> None:
        super().begin()
        for listener in self.listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._save(session, self._step(session))

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = self._step(run_context.session)
        if self._timer.should_trigger_for_step(step) and self._save(run_context.session, step):
            run_context.request_stop()

    def end(self, session: Any) -> None:
        if (step := self._step(session)) != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self.listeners:
            listener.end(session, step)

    def _save(self, session: Any, step: int) -> bool:
        """Whether a listener asks to stop."""
        savers = [self._saver or self._scaffold.saver] if self._saver or self._scaffold else None
        if len(savers := savers or session.graph.get_collection(GraphKeys.SAVERS)) != 1:
            raise RuntimeError(f"Give CheckpointSaverHook a saver: the graph's collection has {len(savers)}.")
        get_logger().info("Saving checkpoints for %d into %s.", step, self._prefix)
        self._timer.update_last_triggered_step(step)
        for listener in self.listeners:
            listener.before_save(session, step)
        with session.graph.as_default():
            writer = FileWriterCache.get(self._folder)
        savers[0].save(session, self._prefix, global_step=step)
        writer.add_session_log(SessionLog(status="CHECKPOINT", checkpoint_path=self._prefix), step)
        answers = [listener.after_save(session, step) for listener in self.listeners]
        return any(answers)


class SummarySaverHook(StepHook):
    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("Exactly one of scaffold or summary_op must be provided.")
        self._timer, self._folder = SecondOrStepTimer(save_secs, save_steps), output_dir
        self._writer, self._scaffold, self._summary_op = summary_writer, scaffold, summary_op

    def begin(self) -> None:
        super().begin()
        self._timer.reset()
        self._writer = self._writer or (self._folder and FileWriterCache.get(self._folder))

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        wanted = self._scaffold.summary_op if self._summary_op is None else self._summary_op
        if wanted is None or not self._writer:
            return None
        if not self._timer.should_trigger_for_step(self._step(run_context.session) + 1):
            return None
        return SessionRunArgs(wanted if isinstance(wanted, list) else [wanted])

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results:
            self._timer.update_last_triggered_step(step := self._step(run_context.session))
            for summary in run_values.results:
                self._writer.add_summary(summary, step)
