"""Summaries for TensorBoard. A compiled function uses the writer that was the default when it was traced."""

import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.device import Program
from levada.core.dispatch import Context
from levada.core.graph import Graph
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.formats.events import EventFile, graph_nodes
from levada.ops.host import Report
from levada.tf._conventions import refuse
from levada.tf._variables import get_current_name_scope

if TYPE_CHECKING:
    from levada.tf.summary import experimental as experimental

lazy.attach(__name__)


class _State(threading.local):
    file: EventFile | None = None
    step: Any = None
    condition: Any = True


_state = _State()


@contextmanager
def _using(result: Any, **settings: Any) -> Iterator[Any]:
    before = {name: getattr(_state, name) for name in settings}
    vars(_state).update(settings)
    try:
        yield result
    finally:
        vars(_state).update(before)


class SummaryWriter:
    """Summaries reach the file as they are made, so flushing and closing have nothing left to do."""

    def __init__(self, file: EventFile | None) -> None:
        self._file = file

    def _settings(self, step: Any) -> dict[str, Any]:
        return {"file": self._file} if step is None else {"file": self._file, "step": step}

    def as_default(self, step: Any = None) -> AbstractContextManager[Self]:
        return _using(self, **self._settings(step))

    def set_as_default(self, step: Any = None) -> None:
        vars(_state).update(self._settings(step))

    def flush(self) -> None:
        pass

    init = close = flush


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> SummaryWriter:
    folder = os.fsdecode(logdir.numpy() if isinstance(logdir, Tensor) else logdir)
    return SummaryWriter(EventFile(folder, ".v2" if filename_suffix is None else filename_suffix))


def create_noop_writer() -> SummaryWriter:
    return SummaryWriter(None)


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> None:
    """Every summary is already in its file."""


def record_if(condition: Any) -> AbstractContextManager[None]:
    """`condition` is a boolean, a tensor, or a function that returns one."""
    return _using(None, condition=condition)


def should_record_summaries() -> Tensor:
    condition = _state.condition if _state.file else False
    return convert(condition() if callable(condition) else condition)


def _record(write: Callable[..., None], name: str, data: Any, step: Any, description: str | None) -> Tensor:
    """Call a method of the default file, now or whenever the graph runs. The result says whether it was called."""
    if (file := _state.file) is None:
        return convert(False)
    if (step := _state.step if step is None else step) is None:
        raise ValueError(
            f"The summary {name!r} has no step. Pass `step`, or call tf.summary.experimental.set_step."
        )
    tag = f"{get_current_name_scope()}/{name}".lstrip("/")

    def summary(wanted: np.ndarray, data: np.ndarray, step: np.ndarray) -> np.ndarray:
        if wanted:
            write(file, tag, data, int(step.item()), description)
        return wanted

    return ops.host_call(Report(summary), [should_record_summaries(), data, step], [TensorType(dtypes.bool_, ())])[
        0
    ]


def scalar(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    return _record(EventFile.scalar, name, data, step, description)


def text(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    return _record(EventFile.text, name, data, step, description)


def histogram(
    name: str, data: Any, step: Any = None, buckets: Any = None, description: str | None = None
) -> Tensor:
    write = functools.partial(EventFile.histogram, buckets=30 if buckets is None else int(buckets))
    return _record(write, name, data, step, description)


def image(name: str, data: Any, step: Any = None, max_outputs: Any = 3, description: str | None = None) -> Tensor:
    return _record(EventFile.images, name, convert(data)[:max_outputs], step, description)


def audio(
    name: str,
    data: Any,
    sample_rate: Any,
    step: Any = None,
    max_outputs: Any = 3,
    encoding: str | None = None,
    description: str | None = None,
) -> Tensor:
    if encoding not in (None, "wav"):
        raise ValueError(f"`encoding` must be 'wav', not {encoding!r}.")
    write = functools.partial(EventFile.audio, rate=int(sample_rate))
    return _record(write, name, convert(data)[:max_outputs], step, description)


def graph(graph_data: Graph) -> bool:
    """Write the graph of a concrete function."""
    if not isinstance(graph_data, Graph):
        raise ValueError(f"`graph_data` must be the graph of a concrete function, not {graph_data!r}.")
    if _state.file is None or not should_record_summaries():
        return False
    _state.file.graph(graph_nodes(graph_data))
    return True


class _Watcher:
    """Stands in for the device, and remembers the graphs that it ran."""

    def __init__(self, device: Any) -> None:
        self.watched = device
        self.graphs: set[Graph] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.watched, name)

    def program(self, graph: Graph) -> Program | None:
        self.graphs.add(graph)
        return self.watched.program(graph)


def trace_on(graph: bool = True, profiler: bool = False, profiler_outdir: str | None = None) -> None:
    """Watch the compiled functions that are called, for `trace_export`."""
    refuse("summary.trace_on", profiler=profiler)
    trace_off()
    if graph:
        Context.device = _Watcher(Context.device)  # type: ignore[assignment]


def trace_off() -> None:
    if isinstance(Context.device, _Watcher):
        Context.device = Context.device.watched


def trace_export(name: str, step: Any = None, profiler_outdir: str | None = None) -> None:
    """Write the largest graph that ran since `trace_on`, as the run's graph."""
    if not isinstance(watcher := Context.device, _Watcher):
        raise ValueError("Call tf.summary.trace_on() before trace_export.")
    trace_off()
    if watcher.graphs:
        graph(max(watcher.graphs, key=lambda ran: len(ran.nodes)))
