"""The CPU and the GPU as devices: generated code for graphs and for large eager ops, and NumPy for the rest."""

from __future__ import annotations

import functools
import math
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.collector import collector_paused
from levada.core.composite import Composite
from levada.core.device import Device, Kernel, T
from levada.core.dispatch import CACHE_ENTRIES, context, using
from levada.core.errors import LevadaError
from levada.core.forking import held_during_fork
from levada.core.graph import Graph
from levada.core.places import FIRST_CPU, Place
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.custom import Custom
from levada.ops.elementwise import Pointwise
from levada.ops.gathering import Scatter
from levada.ops.products import MatMul
from levada.ops.random import Draw
from levada.ops.reduction import Reduce
from levada.ops.running import Cumulative
from levada.ops.sorting import ArgSort, TopK
from levada.ops.windows import Overlap
from levada.runtime.gradients import Gradient, NotOneOpError
from levada.runtime.interpreting import InterpretedOp

if TYPE_CHECKING:
    from levada.backends.cpu import executable as cpu
    from levada.backends.cpu.jit import Jit
    from levada.backends.cpu.pool import ThreadPool
    from levada.backends.cpu.target import Target
    from levada.runtime.program import Executable, Program

NATIVE_WORK: dict[type, int] = {
    MatMul: 2**18,  # From here on, OpenBLAS would start threads of its own.
    Conv: 2**11,
    ConvTranspose: 2**11,
    ConvFilter: 2**11,
    Overlap: 2**12,
    Scatter: 2**12,
    Draw: 1,
    Composite: 2**6,  # On NumPy, it is many ops.
    Reduce: 2**14,
    ArgSort: 2**12,
    TopK: 2**11,
    Cumulative: 2**15,
    Pointwise: 2**16,
}
"""The least work, in elements or multiply-adds, for which an eager op of each kind is compiled."""

_loading = held_during_fork(threading.RLock())
"""Held while LLVM loads. A fork waits for it, so that no child finds LLVM half imported."""


class Compiling(Device):
    """A device that compiles whole graphs."""

    interpreted_elements = 2**15

    logs = False
    """Whether to log device placement: for an eager op each time, and for a graph's when it is compiled."""

    has_free_sizes = False
    """Whether `executable` takes a graph with symbolic sizes."""

    def __init__(self) -> None:
        super().__init__()
        self._op_families: dict[Any, dict[Any, Any]] = {}

    def executable(self, graph: Graph) -> Executable:
        """Compile a static graph of native nodes, all of which run on this device."""
        raise NotImplementedError

    def compile(self, graph: Graph) -> Program:
        from levada.runtime.placement import placed
        from levada.runtime.program import Program

        return Program(graph, functools.partial(placed, caller=self))

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        """Choose generated code or NumPy by the shapes alone, so that a call always gives the same bits."""
        native = self._native(primitive, types) if self.is_worth_compiling(primitive, types) else None
        kernel = native or self._interpreted(primitive, types) or super().kernel(primitive, types)

        def logged(*arrays: np.ndarray) -> Any:
            self.log(primitive, self.place if native or self.place.kind == "CPU" else FIRST_CPU)
            return kernel(*arrays)

        return logged if self.logs else kernel

    def gradient_op(
        self, primitive: Primitive, wanted: tuple[bool, ...], seeded: tuple[bool, ...], types: Sequence[TensorType]
    ) -> Primitive | None:
        """For small ops, whose rule's Python would outweigh its arithmetic, and for composites."""
        if isinstance(primitive, Custom) or not (isinstance(primitive, Composite) or self._are_small(types)):
            return None  # The user's own rule runs each time, and a large one frees its temporaries as it goes.
        op = Gradient(primitive, wanted, seeded, context.integer_gradients)
        try:
            return op if _is_plain(op.graph(types)) else None
        except (LevadaError, NotOneOpError):
            return None

    def is_worth_compiling(self, primitive: Primitive, types: Sequence[TensorType]) -> bool:
        if isinstance(primitive, Gradient) and not isinstance(primitive.op, Composite):
            return False  # Each of its ops makes its own choice.
        least = next((work for kind, work in NATIVE_WORK.items() if isinstance(primitive, kind)), None)
        return least is not None and _work(primitive, types) >= least

    @staticmethod
    def log(primitive: Primitive, place: Place) -> None:
        print(f"Executing op {primitive.name} in device {place.full_name}", file=sys.stderr)

    def _are_small(self, types: Iterable[TensorType]) -> bool:
        return all(x.size <= self.interpreted_elements for x in types)

    def _interpreted(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel | None:
        if not (isinstance(primitive, Composite) and self._are_small(types)):
            return None
        with using(device=self):
            return InterpretedOp(graph) if _is_plain(graph := primitive.graph(types)) else None

    def _native(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel | None:
        from levada.runtime.eager import NativeOp, graph_of

        kind = primitive, *[(x.dtype, x.rank) for x in types]
        if (families := self._op_families.get(kind)) is None:
            if graph_of(primitive, types, [None] * len(types)) is None:
                return None
            if self.has_free_sizes and primitive.cacheable:
                if len(self._op_families) >= CACHE_ENTRIES:
                    self._op_families.clear()
                families = self._op_families[kind] = {}
        return NativeOp(primitive, types, self.executable, families)


class Cpu(Compiling):
    """A logical CPU device: one of `siblings`, among which `threads` are divided.

    The target and the number of threads default to the processor's, or to the environment's settings.
    """

    has_free_sizes = True
    caches_plans = True
    """False for a device that looks at its executables' plans, which the cache does not keep."""

    def __init__(
        self, target: Target | None = None, threads: int | None = None, place: Place = FIRST_CPU, siblings: int = 1
    ) -> None:
        super().__init__()
        self._target, self._threads, self.place, self._siblings = target, threads, place, siblings
        self._backend: tuple[Jit, ThreadPool] | None = None

    @property
    def backend(self) -> tuple[Jit, ThreadPool]:
        """The JIT compiler and the thread pool. LLVM is loaded only when something is first compiled."""
        if self._backend is None:
            with _loading, collector_paused():
                self._backend = self._backend or self._new_backend()
        return self._backend

    def _new_backend(self) -> tuple[Jit, ThreadPool]:
        from levada.backends.cpu import executable, jit, pool, target  # noqa: F401

        chosen, number = self._target or target.chosen_target(), self.place.number or 0
        share, spare = divmod(min(self._threads or target.chosen_threads(), target.MOST_THREADS), self._siblings)
        return jit.Jit(chosen), pool.thread_pool(chosen, max(1, share + (number < spare)), number)

    def executable(self, graph: Graph) -> cpu.Executable:
        jit, pool = self.backend
        from levada.backends.cpu.executable import Executable, assembled

        with collector_paused():
            return Executable(*assembled(graph, jit, pool.threads, use_cache=self.caches_plans), pool)


class Gpu(Compiling):
    """A GPU. Variables stay on it, but tensors are in host memory, so eager ops copy operands there and back."""

    def __init__(self, place: Place, number: int) -> None:
        from levada.backends.cuda.card import open_card

        super().__init__()
        self.place, self.card = place, open_card(number)

    def is_worth_compiling(self, primitive: Primitive, types: Sequence[TensorType]) -> bool:
        is_left_to_host = isinstance(primitive, ArgSort | TopK | Cumulative)
        return not is_left_to_host and super().is_worth_compiling(primitive, types)

    def executable(self, graph: Graph) -> Executable:
        from levada.backends.cuda.executable import Executable

        with collector_paused():
            return Executable(graph, self.card)

    def fetching_ahead(self, items: Iterable[T], tensors_of: Callable[[T], Sequence[Any]]) -> Iterator[T]:
        waiting: list[T] = []
        for item in items:
            self.card.send_ahead([x.array for x in tensors_of(item) if x is not None])
            yield from waiting
            waiting = [item]
        yield from waiting


def _is_plain(graph: Graph) -> bool:
    """Whether it has no state, no calls to Python and no sizes that depend on values."""
    return graph.is_static and all(node.primitive.cacheable for node in graph.nodes)


def _work(primitive: Primitive, types: Sequence[TensorType]) -> int:
    results = primitive.infer(*types)
    largest = max(
        x.size for x in (*types, *([results] if isinstance(results, TensorType) else results)) if x.is_static
    )
    return math.prod(results.dims) * types[0].dims[-1] if isinstance(primitive, MatMul) else largest
