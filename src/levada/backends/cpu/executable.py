"""Executables: link an assembled graph into this process, and call it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from levada.backends.cpu import buffers
from levada.backends.cpu.assembly import Address, AssembledGraph, Assembly, DebugInfo, Packing
from levada.backends.cpu.jit import Jit, LoadedCode, llvm_lock
from levada.backends.cpu.layouts import Frame, Status
from levada.backends.cpu.plan_cache import PlanEntry, opaque_constants
from levada.backends.cpu.pool import ThreadPool
from levada.compiler import debugging
from levada.core.cell import Cell
from levada.core.errors import LevadaError, ResourceExhaustedError
from levada.core.fingerprints import UnnameableError
from levada.core.formulas import Parameter
from levada.core.graph import Graph
from levada.core.locks import JointLock
from levada.core.shapes import Dims, TensorType
from levada.core.substitution import SizeMap

if TYPE_CHECKING:
    from levada.compiler.planning import Plan

_word_at = ctypes.c_int64.from_address
_DATA = object.__basicsize__
"""NumPy's C interface puts an array's address just after the object header. `ctypes.data` is ten times slower."""


class _Frame:
    """The table of pointers of one running call. It caches variables' addresses until a cell marks it stale."""

    def __init__(self, slots: int) -> None:
        self.words = (ctypes.c_int64 * slots)()
        self.address = ctypes.addressof(self.words)
        self.stale = True
        self.views: dict[int, tuple[object, list[int], list[np.ndarray]]] = {}
        """For each foreign op, its last operands, their addresses and their views, which a loop uses again."""

    def view(self, at: Address, type: TensorType) -> np.ndarray:
        memory = (ctypes.c_char * type.nbytes).from_address(self.words[at.slot] + at.offset)
        return np.frombuffer(memoryview(memory), type.dtype.numpy).reshape(type.dims)


class _Binding:
    """The parts of a call that depend on its symbols' values: the program's words, result types and arena size."""

    def __init__(self, call: Call, symbols: Sequence[int]) -> None:
        assembly, self.program = call.assembly, call.program
        self.values = assembly.formulas(symbols) if assembly.formulas else []
        if assembly.sized:
            self.program = call.program.copy()
            self.program[call.sized[0]] = np.array(self.values, np.int64)[call.sized[1]]
        self.address: int = _word_at(id(self.program) + _DATA).value
        self.types: list[TensorType] = self.bound(assembly.results)
        self.foreign = self.bound(assembly.foreign)
        self.arena_size: int = self.bound(assembly.arena_size)
        self.results: list[tuple[int, Callable[..., np.ndarray], Dims, np.dtype]] = [
            (slot, np.empty if y.nbytes < buffers.LARGE else buffers.large_result, y.dims, y.dtype.numpy)
            for slot, y in enumerate(self.types, call.first_result)
        ]

    def bound(self, value: Any) -> Any:
        return SizeMap(lambda parameter: self.values[parameter.number], Parameter)(value) if self.values else value


class Call:
    """An assembly, linked with this process's kernels, constants and cells."""

    def __init__(
        self,
        assembly: Assembly,
        functions: Sequence[LoadedCode],
        cells: Sequence[Cell],
        written: Sequence[Cell],
        pool: ThreadPool,
    ) -> None:
        self.assembly, self.pool, self._functions = assembly, pool, functions
        self.drive: Callable[[int], int] = pool.drive
        self.program = np.array(assembly.words, np.int64)
        addresses = np.array([function.address for function in functions], np.int64)
        self.program[assembly.relocations] = addresses[self.program[assembly.relocations]]
        self._constants = {slot: np.require(x.array, requirements=["C", "A"]) for slot, x in assembly.constants}
        first, updated = Frame.ARGUMENTS + assembly.inputs, set(written)
        self._cells = [(slot, cell, cell in updated) for slot, cell in enumerate(cells, first)]
        self.first_result, self.sized = first + len(cells), np.array(assembly.sized, np.intp).reshape(-1, 2).T
        self.binding = None if assembly.formulas else _Binding(self, ())
        self._frames: list[_Frame] = []

    @property
    def debug_info(self) -> DebugInfo:
        assert self.assembly.debug_info is not None, "This call came from the plan cache."
        return self.assembly.debug_info

    @property
    def plan(self) -> Plan:
        return self.debug_info.plan

    def _run(self, arrays: Sequence[np.ndarray], binding: Any) -> list[np.ndarray]:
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
            for slot, allocate, shape, dtype in binding.results:
                results.append(array := allocate(shape, dtype))
                words[slot] = _word_at(id(array) + _DATA).value
            arena = buffers.take_arena(binding.arena_size)
        except (MemoryError, ValueError) as error:  # NumPy raises the second for sizes past its own limit.
            size = binding.arena_size + sum(y.nbytes for y in binding.types)
            raise ResourceExhaustedError(f"Out of memory: this function needs {size / 2**30:,.1f} GiB.") from error
        words[_PROGRAM] = binding.address
        words[_ARENA] = _word_at(id(arena) + _DATA).value
        if self.pool.unstarted and self.assembly.is_parallel:
            self.pool.start()
        status = self.drive(frame.address)
        while status == _PAUSED or status < 0:
            if status < 0:
                self._call_foreign(status, frame, binding)
            status = self.drive(frame.address)
        if status:
            self._raise(status, frame, binding)
        buffers.arenas.append(arena)
        self._frames.append(frame)
        return results

    def _new_frame(self) -> _Frame:
        frame = _Frame(self.assembly.slots)
        frame.words[Frame.POOL] = self.pool.address
        for slot, array in self._constants.items():
            frame.words[slot] = array.ctypes.data
        return frame

    def _call_foreign(self, status: int, frame: _Frame, binding: _Binding) -> None:
        op, count, operands = binding.foreign[Status.FOREIGN - status]
        addresses = [frame.words[at.slot] for at, _ in operands]
        if (last := frame.views.get(status)) is None or last[0] is not operands or last[1] != addresses:
            last = frame.views[status] = operands, addresses, [frame.view(at, type) for at, type in operands]
        results = op.reference(*last[2][:count])
        for view, result in zip(last[2][count:], results if isinstance(results, tuple) else [results], strict=True):
            view[...] = result

    def _raise(self, status: int, frame: _Frame, binding: _Binding) -> None:
        """Raise a failed check's error. Native code says only which failed; its reference finds the bad value."""
        check, location, type, operand = binding.bound(self.assembly.guards[status - Status.FAILED])
        try:
            check.reference(frame.view(operand, type).copy())
        except LevadaError as error:
            error.locate(location)
            raise


class Preparation(Call):
    """The call that prepacks another call's weights. Calls that need the same packed weights share their memory."""

    _made: ClassVar[weakref.WeakValueDictionary[Hashable, Cell]] = weakref.WeakValueDictionary()

    def __init__(self, packing: Packing, functions: Sequence[LoadedCode], pool: ThreadPool) -> None:
        self.stale = True
        self._sources = [variable.cell for variable in packing.sources]
        self.results: list[Cell] = []
        for type, formula, sources in packing.packed:
            key = (formula, *(variable.cell for variable in sources))
            self.results.append(self._made.setdefault(key, Cell.empty(type.dims, type.dtype.numpy)))
        super().__init__(packing.assembly, functions, [*self._sources, *self.results], self.results, pool)

    def refresh(self) -> None:
        self._run((), self.binding)
        self.stale = False
        for cell in self._sources:
            cell.watch(self)


class Executable(Call):
    """A static graph of native nodes, compiled to one native call that updates variables in place."""

    def __init__(self, assembled: AssembledGraph, functions: Sequence[LoadedCode], pool: ThreadPool) -> None:
        cells, written = [v.cell for v in assembled.used], [v.cell for v in assembled.assigned]
        self.preparation = None
        if assembled.packing is not None:
            self.preparation = Preparation(assembled.packing, functions, pool)
            cells += self.preparation.results
        self._lock = JointLock(cells)
        super().__init__(assembled.main, functions, cells, written, pool)

    def at(self, symbols: Sequence[int]) -> tuple[Callable[..., list[np.ndarray]], list[TensorType]]:
        """Bind the graph's symbols to values. Return the function to call, and the types of its results."""
        binding = _Binding(self, symbols)
        return functools.partial(self, binding=binding), binding.types

    def __call__(self, arrays: Sequence[np.ndarray], binding: _Binding | None = None) -> list[np.ndarray]:
        if not self._cells:
            return self._run(arrays, binding or self.binding)
        return self._lock.call(self._prepare_and_run, (arrays, binding or self.binding))

    def _prepare_and_run(self, arguments: tuple[Sequence[np.ndarray], _Binding | None]) -> list[np.ndarray]:
        if self.preparation is not None and self.preparation.stale:
            self.preparation.refresh()
        return self._run(*arguments)


def assembled(graph: Graph, jit: Jit, threads: int, *, use_cache: bool) -> tuple[AssembledGraph, list[LoadedCode]]:
    """Return a static graph's programs and their kernels, from the plan cache or else from the compiler."""
    opaque, entry = opaque_constants(graph), None
    if use_cache and not debugging.is_watched():
        with contextlib.suppress(UnnameableError):
            entry = PlanEntry(graph, opaque, f"{jit.stamp} {threads}")
    if entry and (stored := entry.read()) and (functions := jit.cached(stored[1])) is not None:
        return stored[0], functions
    with llvm_lock:  # A fork waits for it, and so no child finds the compiler half imported.
        from levada.backends.cpu.assembler import assemble_graph
    made, kernels = assemble_graph(graph, opaque, jit.target.machine._replace(threads=threads))
    functions = jit.kernels(kernels)
    if entry:
        entry.write(made, [function.name for function in functions])
    return made, functions


# Plain integers, since looking up an enum's member would be a good part of a small call.
_ARGUMENTS, _ARENA, _PROGRAM, _PAUSED = map(int, (Frame.ARGUMENTS, Frame.ARENA, Frame.PROGRAM, Status.PAUSED))
