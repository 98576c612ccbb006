"""A compiled graph, and calling it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence

import numpy as np

from levada.backends.cpu import buffers
from levada.backends.cpu.assembler import Address, Assembler
from levada.backends.cpu.jit import Jit
from levada.backends.cpu.layouts import Frame, Op, Status
from levada.backends.cpu.pool import ThreadPool
from levada.compiler.pipeline import optimize
from levada.compiler.planning import make_plan
from levada.compiler.primitives import Guard
from levada.core.cell import state_lock
from levada.core.errors import LevadaError, ResourceExhaustedError
from levada.core.graph import Graph
from levada.core.shapes import Dims
from levada.core.variable import lift_state

_word_at = ctypes.c_int64.from_address
_DATA = object.__basicsize__
"""NumPy's C interface puts an array's address just after the object header. `ctypes.data` is ten times slower."""


class _Frame:
    """The table of one running call. It keeps the variables' addresses until one of their cells says otherwise."""

    def __init__(self, slots: int) -> None:
        self.words = (ctypes.c_int64 * slots)()
        self.address = ctypes.addressof(self.words)
        self.stale = True


class Executable:
    """A static graph of native nodes as one call into machine code, which updates variables in place."""

    def __init__(self, graph: Graph, jit: Jit, pool: ThreadPool) -> None:
        pure, used, assigned = lift_state(graph)
        machine, own = jit.target.machine._replace(threads=pool.threads), len(graph.inputs)
        numbers = {variable: number for number, variable in enumerate(used, own)}
        updates = {number: numbers[variable] for number, variable in enumerate(assigned, len(graph.outputs))}
        self.plan = make_plan(optimize(pure, machine), updates, machine)
        self.pool = pool
        self.drive: Callable[[int], int] = pool.drive
        functions = jit.kernels(task.kernel for task in self.plan.tasks() if task.kernel is not None)
        count = len(pure.inputs) + len(graph.outputs)
        self.assembly = Assembler(functions, count)
        self.assembly.plan(self.plan, [Address(Frame.ARGUMENTS + n) for n in range(count)], Address(Frame.ARENA))
        self.assembly.emit(Op.HALT, Status.DONE)
        self.program = np.array(self.assembly.words, np.int64)
        written = set(assigned)
        self._cells = [(Frame.ARGUMENTS + n, v.cell, v in written) for v, n in numbers.items()]
        first = Frame.ARGUMENTS + len(pure.inputs)
        self._results: list[tuple[int, Callable[..., np.ndarray], Dims, np.dtype]] = [
            (slot, np.empty if y.type.nbytes < buffers.LARGE else buffers.large_result, y.dims, y.dtype.numpy)
            for slot, y in enumerate(graph.outputs, first)
        ]
        self._size = self.plan.arena_size + sum(y.type.nbytes for y in graph.outputs)
        self._frames: list[_Frame] = []

    def __call__(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        if not self._cells:
            return self._run(arrays)
        with state_lock:
            return self._run(arrays)

    def _run(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        try:
            frame = self._frames.pop()
        except IndexError:
            frame = self._new_frame()
        words, slot, copies, results = frame.words, _ARGUMENTS, [], []
        try:
            if frame.stale:
                for position, cell, is_written in self._cells:
                    words[position] = cell.pin(frame, is_written).ctypes.data
                frame.stale = False
            for array in arrays:
                if not array.flags.c_contiguous:
                    copies.append(array := np.ascontiguousarray(array))
                words[slot] = _word_at(id(array) + _DATA).value
                slot += 1
            for slot, allocate, shape, dtype in self._results:
                results.append(array := allocate(shape, dtype))
                words[slot] = _word_at(id(array) + _DATA).value
            arena = buffers.take_arena(self.plan.arena_size)
        except (MemoryError, ValueError) as error:  # NumPy raises the second for sizes past its own limit.
            raise ResourceExhaustedError(
                f"Out of memory: this function needs {self._size / 2**30:,.1f} GiB."
            ) from error
        words[_ARENA] = _word_at(id(arena) + _DATA).value
        if self.pool.unstarted and self.assembly.is_parallel:
            self.pool.start()
        status = self.drive(frame.address)
        while status == _PAUSED:
            status = self.drive(frame.address)
        if status:
            self._raise(status, frame)
        buffers.arenas.append(arena)
        self._frames.append(frame)
        return results

    def _new_frame(self) -> _Frame:
        frame = _Frame(self.assembly.slots)
        frame.words[Frame.PROGRAM], frame.words[Frame.POOL] = self.program.ctypes.data, self.pool.address
        return frame

    def _raise(self, status: int, frame: _Frame) -> None:
        """Native code only says which check failed. Its reference finds the value and words the error."""
        node, (slot, offset) = self.assembly.guards[status - Status.FAILED]
        assert isinstance(node.primitive, Guard)
        x = node.inputs[0]
        try:
            values = ctypes.string_at(frame.words[slot] + offset, x.type.nbytes)
            node.primitive.check.reference(np.frombuffer(values, x.dtype.numpy))
        except LevadaError as error:
            error.locate(node.location)
            raise


# Plain integers, since looking up an enum's member would be a good part of a small call.
_ARGUMENTS, _ARENA, _PAUSED = int(Frame.ARGUMENTS), int(Frame.ARENA), int(Status.PAUSED)
