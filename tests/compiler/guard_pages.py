"""A device on which every tensor lies against a page that cannot be touched, so that a stray access is a crash."""

import ctypes
import functools
import mmap
from contextlib import ExitStack
from unittest import mock

import numpy as np

from levada.backends.cpu import buffers
from levada.compiler import planning
from levada.core import cell
from levada.core.formulas import Formulas
from levada.core.sizes import exact_quotient, round_up, structurally
from levada.core.substitution import SizeMap
from levada.core.tensor import Tensor
from tests.support import Watched

PAGE = mmap.PAGESIZE
_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def _pages(size, usable):
    """Memory of which only the pages under these (start, length) pairs can be touched. They hold NaN."""
    memory = np.frombuffer(mmap.mmap(-1, size + PAGE), np.uint8)
    assert _protect(memory.ctypes.data, len(memory), 0) == 0
    for start, length in (part for part in usable if part[1]):
        first, end = start // PAGE * PAGE, round_up(start + length, PAGE)
        assert _protect(memory.ctypes.data + first, end - first, mmap.PROT_READ | mmap.PROT_WRITE) == 0
        memory[first:end] = 0xFF
    return memory


def _temporaries(plan, base=0):
    yield from ((base + at, x.type.nbytes) for x, at in plan.offsets.items() if isinstance(x, Tensor))
    for region in plan.regions:
        start = base + plan.offsets[region]
        for x in {x for task in region.tasks for x in task.buffers if x in plan.scratch}:
            for thread in range(region.threads):
                size = exact_quotient(x.type.nbytes, region.units) * region.step
                yield start + thread * plan.scratch_sizes[region] + plan.scratch[x], size
        for inner in plan.nested.get(region.tasks[0], ()):
            yield from _temporaries(inner, start)


class GuardPages(Watched):
    """With one thread the fences are before the tensors, and with more they are after them."""

    def _offset(self, size):
        return PAGE + (-size % PAGE if self._threads > 1 else 0)

    def _allocate(self, lifetimes):
        offsets, total = {}, 0
        for key, lifetime in lifetimes.items():
            offsets[key] = total + self._offset(lifetime.size)
            total += round_up(lifetime.size, PAGE) + 2 * PAGE
        return offsets, total

    def _empty(self, shape, dtype):
        size = int(np.prod(shape)) * dtype.itemsize
        start = self._offset(size)
        return np.ndarray(shape, dtype, _pages(start + size, [(start, size)]), start)

    def _copy(self, array):
        (copy := self._empty(array.shape, array.dtype))[...] = array
        return copy

    def executable(self, graph):
        with mock.patch.object(planning, "allocate", self._allocate):
            executable = super().executable(graph)
        calls = [call for call in (executable, executable.preparation) if call]
        for call in calls:
            call._constants = {slot: self._copy(array) for slot, array in call._constants.items()}

        def run(arrays, call=executable, binding=executable.binding, values=()):
            @structurally()
            def take_arena(size):
                spans = [
                    evaluated(list(_temporaries(x.plan))) for x in calls if evaluated(x.plan.arena_size) == size
                ]
                return _pages(size, [span for found in spans for span in found])

            evaluated = SizeMap(lambda size: Formulas.of([size])(values)[0])
            binding.results = [(slot, self._empty, *rest) for slot, _, *rest in binding.results]
            with ExitStack() as patches:
                for module, name, value in (
                    (buffers, "take_arena", take_arena),
                    (buffers, "arenas", []),
                    (cell, "aligned_empty", self._empty),
                ):
                    patches.enter_context(mock.patch.object(module, name, value))
                return [y.copy() for y in call(list(map(self._copy, arrays)))]

        def at(values):
            call, types = executable.at(values)
            return functools.partial(run, call=call, binding=call.keywords["binding"], values=values), types

        run.at = at
        return run
