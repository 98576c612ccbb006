"""What a monitored session does around each run.

The stock hooks read the global step from the session's store rather than fetching it, so they leave the step's
compiled code as it is.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada.formats.summaries import Summary
from levada.tf._devices import get_logger
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1.summary import FileWriterCache
from levada.tf.compat.v1.train._steps import get_global_step


class SessionRunArgs(NamedTuple):
    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self.original_args, self.session, self.stop_requested = original_args, session, False

    def request_stop(self) -> None:
        self.stop_requested = True


class SessionRunHook:
    def begin(self) -> None:
        """Called while ops can still be added to the graph."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Called once the variables have values and the queue runners have started."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Gives further fetches and feeds for the run."""

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Called with the results of those fetches."""

    def end(self, session: Any) -> None:
        """Called before the session closes, unless it ends with an error."""


class SecondOrStepTimer:
    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError("Give exactly one of a number of seconds and a number of steps.")
        self._seconds, self._steps = every_secs, every_steps
        self.reset()

    def reset(self) -> None:
        self._last_step: int | None = None
        self._last_time = 0.0

    def should_trigger_for_step(self, step: int) -> bool:
        if self._last_step is None or self._last_step == step:
            return self._last_step is None
        if self._steps is not None:
            return step >= self._last_step + self._steps
        return time.time() >= self._last_time + (self._seconds or 0)

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """The seconds and the steps since the time before."""
        now, before = time.time(), self._last_step
        elapsed = (None, None) if before is None else (now - self._last_time, step - before)
        self._last_time, self._last_step = now, step
        return elapsed

    def last_triggered_step(self) -> int | None:
        return self._last_step


def write_scalars(writer: Any, values: Mapping[str, Any], step: int) -> None:
    writer.add_summary(Summary(value=[{"tag": tag, "simple_value": float(x)} for tag, x in values.items()]), step)


class StepHook(SessionRunHook):
    """A hook that follows the global step."""

    _session: Any = None

    def begin(self) -> None:
        self._variable, self._session = get_global_step(), None
        if self._variable is None:
            raise RuntimeError(f"Global step should be created to use {type(self).__name__}.")

    def _step(self, session: Any) -> int:
        if session is not self._session:
            self._session, self._value = session, session.store.twin(self._variable)
        return int(self._value.cell.read())


class StopAtStepHook(StepHook):
    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("Give exactly one of num_steps and last_step.")
        self._num_steps: Any = num_steps
        self._last_step: Any = last_step

    def after_create_session(self, session: Any, coord: Any) -> None:
        if self._last_step is None:
            self._last_step = self._step(session) + self._num_steps

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._step(run_context.session) >= self._last_step:
            run_context.request_stop()


class GlobalStepWaiterHook(StepHook):
    def __init__(self, wait_until_step: int) -> None:
        self._awaited = wait_until_step

    def before_run(self, run_context: SessionRunContext) -> None:
        while self._step(run_context.session) < self._awaited:
            time.sleep(0.5)


class StepCounterHook(StepHook):
    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
    ) -> None:
        self._timer = SecondOrStepTimer(every_n_secs, every_n_steps)
        self._folder, self._writer = output_dir, summary_writer

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._timer.should_trigger_for_step(step := self._step(run_context.session)):
            seconds, steps = self._timer.update_last_triggered_step(step)
            if seconds:
                get_logger().info("global_step/sec: %g", steps / seconds)
                if writer := self._writer or (self._folder and FileWriterCache.get(self._folder)):
                    write_scalars(writer, {"global_step/sec": steps / seconds}, step)


class NanLossDuringTrainingError(RuntimeError):
    def __str__(self) -> str:
        return "NaN loss during training."


class NanTensorHook(SessionRunHook):
    def __init__(self, loss_tensor: Any, fail_on_nan_loss: bool = True) -> None:
        self._request, self._fails = SessionRunArgs(loss_tensor), fail_on_nan_loss

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return self._request

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results != run_values.results:
            get_logger().error("Model diverged with loss = NaN.")
            if self._fails:
                raise NanLossDuringTrainingError
            run_context.request_stop()


class LoggingTensorHook(SessionRunHook):
    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], str] | None = None,
    ) -> None:
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, not {every_n_iter}.")
        only_at_end = at_end and every_n_iter is None and every_n_secs is None
        self._timer = None if only_at_end else SecondOrStepTimer(every_n_secs, every_n_iter)
        self._tensors = tensors if isinstance(tensors, dict) else {x: x for x in tensors}
        self._at_end, self._formatter = at_end, formatter

    def begin(self) -> None:
        self._runs = 0
        self._fetches = list(map(get_default_graph().as_graph_element, self._tensors.values()))
        self._fetches = [x.outputs[0] if hasattr(x, "outputs") else x for x in self._fetches]
        if self._timer:
            self._timer.reset()

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        is_due = self._timer and self._timer.should_trigger_for_step(self._runs)
        return SessionRunArgs(self._fetches) if is_due else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results is not None:
            self._log(run_values.results)
        self._runs += 1

    def end(self, session: Any) -> None:
        if self._at_end:
            self._log(session.run(self._fetches))

    def _log(self, results: Sequence[Any]) -> None:
        seconds = self._timer and self._timer.update_last_triggered_step(self._runs)[0]
        values = dict(zip(self._tensors, results, strict=True))
        with np.printoptions(suppress=True):
            line = ", ".join(f"{tag} = {x!s}" for tag, x in values.items())
            line += f" ({seconds:.3f} sec)" if seconds else ""
            get_logger().info("%s", self._formatter(values) if self._formatter else line)


class FinalOpsHook(SessionRunHook):
    def __init__(self, final_ops: Any, final_ops_feed_dict: Any = None) -> None:
        self._fetches, self._feeds = final_ops, final_ops_feed_dict
        self.final_ops_values: Any = None

    def end(self, session: Any) -> None:
        if self._fetches is not None:
            self.final_ops_values = session.run(self._fetches, self._feeds)


class FeedFnHook(SessionRunHook):
    def __init__(self, feed_fn: Callable[[], Any]) -> None:
        self.feed_fn = feed_fn

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(None, self.feed_fn())
