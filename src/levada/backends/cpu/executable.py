"""A compiled graph, and calling it."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

import numpy as np

from levada.backends.cpu import buffers
from levada.backends.cpu.assembler import Address, Assembler
from levada.backends.cpu.jit import Jit
from levada.backends.cpu.layouts import Frame, Op, Status
from levada.backends.cpu.pool import ThreadPool
from levada.compiler import compilation
from levada.compiler.planning import Plan
from levada.compiler.preparing import alone
from levada.compiler.primitives import Guard
from levada.core.cell import Cell, state_lock
from levada.core.errors import LevadaError, ResourceExhaustedError
from levada.core.fingerprints import fingerprint
from levada.core.graph import Graph
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor

_word_at = ctypes.c_int64.from_address
_DATA = object.__basicsize__
"""NumPy's C interface puts an array's address just after the object header. `ctypes.data` is ten times slower."""


class _Frame:
    """The table of one running call. It keeps the variables' addresses until one of their cells says otherwise."""

    def __init__(self, slots: int) -> None:
        self.words = (ctypes.c_int64 * slots)()
        self.address = ctypes.addressof(self.words)
        self.stale = True

    def view(self, at: Address, x: Tensor) -> np.ndarray:
        memory = (ctypes.c_char * x.type.nbytes).from_address(self.words[at.slot] + at.offset)
        return np.frombuffer(memoryview(memory), x.dtype.numpy).reshape(x.dims)


class Call:
    """A plan as machine code. Its arguments are so many `inputs`, the `cells`, and `results` of these types."""

    def __init__(
        self,
        plan: Plan,
        inputs: int,
        cells: Sequence[Cell],
        written: Sequence[Cell],
        results: Sequence[TensorType],
        jit: Jit,
        pool: ThreadPool,
    ) -> None:
        self.plan = plan
        self.pool = pool
        self.drive: Callable[[int], int] = pool.drive
        self._functions = functions = jit.kernels(
            task.kernel for task in self.plan.tasks() if task.kernel is not None
        )
        count = inputs + len(cells) + len(results)
        self.assembly = Assembler(lambda kernel: functions[kernel].address, count)
        self.assembly.plan(self.plan, [Address(Frame.ARGUMENTS + n) for n in range(count)], Address(Frame.ARENA))
        self.assembly.emit(Op.HALT, Status.DONE)
        self.program = np.array(self.assembly.words, np.int64)
        updated = set(written)
        self._cells = [(Frame.ARGUMENTS + n, cell, cell in updated) for n, cell in enumerate(cells, inputs)]
        first = Frame.ARGUMENTS + inputs + len(cells)
        self._results: list[tuple[int, Callable[..., np.ndarray], Dims, np.dtype]] = [
            (slot, np.empty if y.nbytes < buffers.LARGE else buffers.large_result, y.dims, y.dtype.numpy)
            for slot, y in enumerate(results, first)
        ]
        self._size = self.plan.arena_size + sum(y.nbytes for y in results)
        self._frames: list[_Frame] = []

    def _run(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        try:
            frame = self._frames.pop()
        except IndexError:
            frame = self._new_frame()
        words, slot, copies, results = frame.words, _ARGUMENTS, [], []
        try:
            if frame.stale:
                for position, cell, is_written in self._cells:
                    words[position] = _word_at(id(cell.pin(frame, is_written)) + _DATA).value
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
        while status == _PAUSED or status < 0:
            if status < 0:
                self._call_foreign(status, frame)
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

    def _call_foreign(self, status: int, frame: _Frame) -> None:
        node, addresses = self.assembly.foreign[Status.FOREIGN - status]
        views = [frame.view(at, x) for at, x in zip(addresses, (*node.inputs, *node.outputs), strict=True)]
        views[-1][...] = node.primitive.reference(*views[:-1])

    def _raise(self, status: int, frame: _Frame) -> None:
        """Native code only says which check failed. Its reference finds the value and words the error."""
        node, address = self.assembly.guards[status - Status.FAILED]
        assert isinstance(node.primitive, Guard)
        try:
            node.primitive.check.reference(frame.view(address, node.inputs[0]).copy())
        except LevadaError as error:
            error.locate(node.location)
            raise


class Preparation(Call):
    """Makes the packed weights that another call reads. Calls that need the same ones share their memory."""

    _made: ClassVar[weakref.WeakValueDictionary[Hashable, Cell]] = weakref.WeakValueDictionary()

    def __init__(self, preparation: compilation.Preparation, jit: Jit, pool: ThreadPool) -> None:
        graph, variables, plan = preparation
        self.stale = True
        self._sources = [variable.cell for variable in variables]
        self.results: list[Cell] = []
        cells = dict(zip(graph.inputs, self._sources, strict=True))
        for y in graph.outputs:
            part = alone(graph, y)
            key = (fingerprint(part), *(cells[x] for x in part.inputs))
            self.results.append(self._made.setdefault(key, Cell(np.empty(y.dims, y.dtype.numpy))))
        super().__init__(plan, 0, [*self._sources, *self.results], self.results, (), jit, pool)

    def refresh(self) -> None:
        self._run(())
        self.stale = False
        for cell in self._sources:
            cell.watch(self)


class Executable(Call):
    """A static graph of native nodes as one call into machine code, which updates variables in place."""

    def __init__(self, graph: Graph, jit: Jit, pool: ThreadPool) -> None:
        machine = jit.target.machine._replace(threads=pool.threads)
        (pure, used, assigned), plan, preparation = compilation.compile_graph(graph, machine)
        cells, written = [v.cell for v in used], [v.cell for v in assigned]
        self.preparation = None
        if preparation is not None:
            self.preparation = Preparation(preparation, jit, pool)
            cells += self.preparation.results
        results = [y.type for y in pure.outputs[: len(graph.outputs)]]
        super().__init__(plan, len(graph.inputs), cells, written, results, jit, pool)

    def __call__(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        if not self._cells:
            return self._run(arrays)
        with state_lock:
            if self.preparation is not None and self.preparation.stale:
                self.preparation.refresh()
            return self._run(arrays)


# Plain integers, since looking up an enum's member would be a good part of a small call.
_ARGUMENTS, _ARENA, _PAUSED = int(Frame.ARGUMENTS), int(Frame.ARENA), int(Status.PAUSED)
