"""Time an executable's kernels, and measure this processor's peak FLOP/s."""

import ctypes
import time
from collections.abc import Callable

import numpy as np

from levada.backends.codegen.ir import POINTER, Code
from levada.backends.cpu import system
from levada.backends.cpu.executable import Call
from levada.backends.cpu.jit import ENTRY, Jit
from levada.backends.cpu.layouts import EVENT_SIZE, Events, Frame
from levada.compiler.tasks import Task
from levada.core import dtypes

MOST_EVENTS = 2**20
"""The most kernel calls that are recorded in one native call. Later ones are dropped."""

Report = Callable[[dict[int, tuple[Task, int]], np.ndarray], None]
"""Takes the calls of a program by position, and rows of a position, a thread, a start and an end in ns."""


def record(executable: Call, report: Report) -> None:
    """Make an executable report the times of its kernels after each call."""
    drive, tasks = executable.drive, executable.debug_info.calls

    def recording(frame: int) -> int:
        table = np.empty(Events.SIZE + MOST_EVENTS * EVENT_SIZE, np.int64)
        table[[Events.COUNT, Events.CAPACITY, Events.CLOCK]] = 0, MOST_EVENTS, system.CLOCK
        ctypes.c_int64.from_address(frame + 8 * Frame.EVENTS).value = table.ctypes.data
        origin, status = ctypes.c_int64.from_address(frame + 8 * Frame.PROGRAM).value, drive(frame)
        events = table[Events.SIZE :].reshape(-1, EVENT_SIZE)[: table[Events.COUNT]]
        times = system.nanoseconds(events[:, 2::2], events[:, 3::2])
        report(tasks, np.column_stack([(events[:, 0] - origin) // 8, events[:, 1], times]))
        return status

    executable.drive = recording


def peak_flops(jit: Jit, pick: Callable[[list[float]], float] = min) -> float:
    """Measure one core's peak float32 FLOP/s, on independent multiply-adds.

    `pick` chooses among the times of many short runs.
    """
    machine, code, steps = jit.target.machine, Code(), 400_000
    lanes, chains = machine.lanes(dtypes.float32), min(machine.registers - 2, 24)
    with code.function(ENTRY, [POINTER]) as (memory,):
        factor, *starts = (
            memory.offset(n * lanes, dtypes.float32).load(dtypes.float32, lanes) for n in range(chains + 1)
        )
        with code.loop(0, steps, carried=starts) as loop:
            loop.carried = [total.intrinsic("fmuladd", factor, factor) for total in loop.carried]
        for number, total in enumerate(loop.carried, 1):
            memory.offset(number * lanes, dtypes.float32).store(total)
    (function,) = jit.load([str(code)])
    burn, values = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(function.address), np.full((chains + 1, lanes), 0.3, "f")
    seconds = []
    for _ in range(40):
        start = time.perf_counter()
        burn(values.ctypes.data)
        seconds.append(time.perf_counter() - start)
    return 2 * steps * chains * lanes / pick(seconds)
