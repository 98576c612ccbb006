"""The profiler, which times each kernel and each op that runs on the host."""

import functools
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from levada.backends.cpu import measuring, system
from levada.backends.cpu.executable import Executable
from levada.compiler.tasks import Task
from levada.core.device import Kernel
from levada.core.dispatch import Context, context
from levada.core.errors import Location, user_location
from levada.core.graph import Graph
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.runtime.device import Cpu
from levada.runtime.eager import NativeOp
from levada.runtime.interpreting import InterpretedOp
from levada.runtime.placement import devices

TRACE_EVENTS = 200_000
"""A trace keeps about this many of the first calls. The table counts all."""


@dataclass
class Entry:
    """One kernel, or one op on the host, at one line. Its time is summed over threads."""

    name: str
    location: Location | None
    is_native: bool
    seconds: float = 0
    flops: int = 0
    bytes: int = 0


class Profile:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, Location | None, bool], Entry] = {}
        self._events: list[tuple[Entry, str, int, int]] = []
        self._lock = threading.Lock()
        self.peak = 0.0
        """The measured peak FLOP/s of one core."""

    @property
    def entries(self) -> list[Entry]:
        """All entries, the slowest first."""
        return sorted(self._entries.values(), key=lambda entry: -entry.seconds)

    def _entry(self, name: str, location: Location | None, is_native: bool) -> Entry:
        location = location and location._replace(layer=None)  # The layers of one line share a row.
        return self._entries.setdefault((name, location, is_native), Entry(name, location, is_native))

    def _add_kernels(self, device: str, tasks: dict[int, tuple[Task, int]], events: np.ndarray) -> None:
        calls, spent = np.bincount(events[:, 0]), np.bincount(events[:, 0], events[:, 3] - events[:, 2])
        with self._lock:
            entries = {}
            for position in np.flatnonzero(calls).tolist():
                task, chunks = tasks[position]
                entry = entries[position] = self._entry(task.name, task.nodes[0].location or user_location(), True)
                entry.seconds += spent[position] / 1e9
                if not task.sizes and isinstance(task.rows, int):  # Otherwise the task only has estimates.
                    entry.flops += int(calls[position]) * task.flops // chunks
                    entry.bytes += int(calls[position]) * task.bytes // chunks
            if len(self._events) < TRACE_EVENTS:
                for at, thread, start, end in events.tolist():
                    self._events.append((entries[at], f"{device} thread {thread}", start, end))

    def _add_host_op(self, name: str, size: int, start: int, end: int) -> None:
        with self._lock:
            entry = self._entry(name, context.location or user_location(), False)
            entry.seconds += (end - start) / 1e9
            entry.bytes += size
            if len(self._events) < TRACE_EVENTS:
                self._events.append((entry, f"host {threading.current_thread().name}", start, end))

    def table(self, rows: int = 25) -> str:
        """Format the slowest kernels, and then the slowest ops that ran on the host, as a table."""
        total, lines = sum(entry.seconds for entry in self.entries) or 1.0, []
        for is_native, title in (True, "Generated code"), (False, "On the host"):
            entries = [entry for entry in self.entries if entry.is_native == is_native]
            seconds = sum(entry.seconds for entry in entries)
            lines += [f"{title}: {seconds * 1e3:,.1f} ms of core time, {seconds / total:.1%}"]
            if entries:
                lines += [f"{'ms':>10} {'share':>6} {'GFLOP/s':>8} {'peak':>5} {'MB':>10}  {'what':52} where"]
            for entry in entries[:rows]:
                rate, place = entry.flops / max(entry.seconds, 1e-9), entry.location
                where = f"{Path(place.file).name}:{place.line}" if place else ""
                moved = f"{entry.bytes / 1e6:10,.1f}" if entry.bytes else " " * 10
                speed = f"{rate / 1e9:8.1f} {rate / self.peak:5.0%}" if entry.flops else " " * 14
                lines += [
                    f"{entry.seconds * 1e3:10,.2f} {entry.seconds / total:6.1%} {speed} "
                    f"{moved}  {entry.name:52} {where}"
                ]
            lines += [f"{'':10} and {len(entries) - rows} more", ""] if len(entries) > rows else [""]
        return "\n".join([*lines, f"The measured peak is {self.peak / 1e9:.0f} GFLOP/s a core."])

    def __str__(self) -> str:
        return self.table()

    def save_trace(self, path: str | PathLike[str]) -> None:
        """Write the calls in Chrome's trace format, which Perfetto opens."""
        tracks = {track: number for number, track in enumerate(sorted({event[1] for event in self._events}), 1)}
        origin = min((event[2] for event in self._events), default=0)
        events: list[dict[str, Any]] = [
            {"ph": "M", "pid": 1, "tid": number, "name": "thread_name", "args": {"name": track}}
            for track, number in tracks.items()
        ]
        for entry, track, start, end in self._events:
            span = {"ts": (start - origin) / 1e3, "dur": (end - start) / 1e3, "args": {"line": str(entry.location)}}
            events.append({"ph": "X", "pid": 1, "tid": tracks[track], "name": entry.name, **span})
        Path(path).write_text(json.dumps({"traceEvents": events}), encoding="utf-8")


class _Timing(Cpu):
    remembers_lines = True
    caches_plans = False

    def __init__(self, report: Profile, *settings: Any) -> None:
        super().__init__(*settings)
        self._report = report

    def executable(self, graph: Graph) -> Executable:
        executable = super().executable(graph)
        for call in filter(None, (executable.preparation, executable)):
            measuring.record(call, functools.partial(self._report._add_kernels, f"CPU:{self.place.number}"))
        return executable

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        kernel = super().kernel(primitive, types)
        if isinstance(kernel, NativeOp | InterpretedOp):
            return kernel

        def timed(*arrays: np.ndarray) -> Any:
            start = system.now()
            results = kernel(*arrays)
            end = system.now()
            self._report._add_host_op(primitive.name, sum(array.nbytes for array in arrays), start, end)
            return results

        return timed


@contextmanager
def profile() -> Iterator[Profile]:
    """Time all that runs on the CPU in the block, in every thread. Print the result for a table."""
    report, before = Profile(), (devices.make_cpu, devices.made)
    report.peak = measuring.peak_flops(Cpu().backend[0])
    devices.make_cpu, devices.made = functools.partial(_Timing, report), dict(devices.made)
    devices.use(Context.device.place)
    try:
        yield report
    finally:
        devices.make_cpu, devices.made = before
        devices.use(Context.device.place)
