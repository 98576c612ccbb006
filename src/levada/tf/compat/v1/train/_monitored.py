"""Sessions that prepare themselves, start the queue runners, and call hooks around each run."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._settings import RunMetadata
from levada.tf.compat.v1.train._hooks import (
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    StepCounterHook,
)
from levada.tf.compat.v1.train._preparing import ChiefSessionCreator, Scaffold, WorkerSessionCreator
from levada.tf.compat.v1.train._runners import Coordinator, start_queue_runners
from levada.tf.compat.v1.train._saving_hooks import CheckpointSaverHook, SummarySaverHook
from levada.tf.errors import OutOfRangeError

USE_DEFAULT: Any = object()
_NO_RESULTS = SessionRunValues(None, None, RunMetadata())


class StepContext(NamedTuple):
    session: Any
    run_with_hooks: Callable[..., Any]

    def request_stop(self) -> None:
        raise StopIteration("step_fn has requested the iterations to stop.")


class MonitoredSession:
    """Its `with` block ends quietly when the input runs out."""

    def __init__(
        self,
        session_creator: Any = None,
        hooks: Sequence[SessionRunHook] | None = None,
        stop_grace_period_secs: float = 120,
    ) -> None:
        self._hooks, self._grace = list(hooks or ()), stop_grace_period_secs
        self.graph, self._is_stopping = get_default_graph(), False
        self._was_finalized = self.graph.finalized
        for hook in self._hooks:
            hook.begin()
        self._session: Any = (session_creator or ChiefSessionCreator()).create_session()
        self._coordinator = Coordinator(clean_stop_exception_types=[])
        start_queue_runners(self._session, self._coordinator)
        with ExitStack() as on_error:
            on_error.callback(self._close, is_clean=False)
            for hook in self._hooks:
                hook.after_create_session(self._session, self._coordinator)
            on_error.pop_all()

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if self._is_stopping or self._session is None:
            raise RuntimeError("Run called even after should_stop requested.")
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict, options), self._session)
        wanted, places = [fetches], []
        for hook in self._hooks:
            request = hook.before_run(context)
            places.append(0 if request is None or request.fetches is None else len(wanted))
            if places[-1]:
                wanted.append(request.fetches)  # type: ignore[union-attr]
            if request is not None and request.feed_dict:
                if not request.feed_dict.keys().isdisjoint(feed_dict or ()):
                    raise RuntimeError("Same tensor is fed by a SessionRunHook, and by the user or another hook.")
                feed_dict = {**(feed_dict or {}), **request.feed_dict}
        try:
            results = self._session.run(wanted, feed_dict)
        except Exception:
            self._coordinator.raise_requested_exception()  # A runner's failure is why the input ended.
            raise
        for hook, place in zip(self._hooks, places, strict=True):
            values = SessionRunValues(results[place], options, _NO_RESULTS.run_metadata) if place else _NO_RESULTS
            hook.after_run(context, values)
        self._is_stopping = context.stop_requested
        return results[0]

    def run_step_fn(self, step_fn: Callable[[StepContext], Any]) -> Any:
        return step_fn(StepContext(self._session, self.run))

    def should_stop(self) -> bool:
        self._coordinator.raise_requested_exception()
        return self._is_stopping or self._session is None or self._coordinator.should_stop()

    def close(self) -> None:
        self._close(is_clean=True)

    def _close(self, is_clean: bool) -> None:
        if (session := self._session) is None:
            return
        try:
            for hook in self._hooks if is_clean else ():
                hook.end(session)
        finally:
            self._session, self.graph.finalized = None, self._was_finalized
            self._coordinator.request_stop()
            try:
                self._coordinator.join(stop_grace_period_secs=self._grace, ignore_live_threads=True)
            finally:
                session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        has_ended = kind in (OutOfRangeError, StopIteration)
        self._close(is_clean=kind is None or has_ended)
        return has_ended


class SingularMonitoredSession(MonitoredSession):
    def __init__(
        self,
        hooks: Sequence[SessionRunHook] | None = None,
        scaffold: Scaffold | None = None,
        master: Any = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir, checkpoint_filename_with_path)
        super().__init__(creator, hooks, stop_grace_period_secs)

    def raw_session(self) -> Any:
        return self._session


def _period(seconds: Any, steps: Any, default: tuple[Any, Any]) -> tuple[Any, Any]:
    if seconds is steps is USE_DEFAULT:
        return default
    return (None if seconds is USE_DEFAULT else seconds) or None, (None if steps is USE_DEFAULT else steps) or None


def MonitoredTrainingSession(
    master: Any = "",
    is_chief: bool = True,
    checkpoint_dir: Any = None,
    scaffold: Scaffold | None = None,
    hooks: Sequence[SessionRunHook] | None = None,
    chief_only_hooks: Sequence[SessionRunHook] | None = None,
    save_checkpoint_secs: Any = USE_DEFAULT,
    save_summaries_steps: Any = USE_DEFAULT,
    save_summaries_secs: Any = USE_DEFAULT,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: Any = USE_DEFAULT,
    summary_dir: Any = None,
) -> MonitoredSession:
    scaffold = scaffold or Scaffold()
    if not is_chief:
        worker = WorkerSessionCreator(scaffold, master, config, max_wait_secs)
        return MonitoredSession(worker, hooks, stop_grace_period_secs)
    own, summary_dir = list(chief_only_hooks or ()), summary_dir or checkpoint_dir
    if summary_dir and log_step_count_steps:
        own.append(StepCounterHook(log_step_count_steps, output_dir=summary_dir))
    seconds, steps = _period(save_summaries_secs, save_summaries_steps, (None, 100))
    if summary_dir and (seconds or steps):
        own.append(SummarySaverHook(steps, seconds, summary_dir, scaffold=scaffold))
    seconds, steps = _period(save_checkpoint_secs, save_checkpoint_steps, (600, None))
    if checkpoint_dir and (seconds or steps):
        own.append(CheckpointSaverHook(checkpoint_dir, seconds, steps, scaffold=scaffold))
    chief = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(chief, [*own, *(hooks or ())], stop_grace_period_secs)
