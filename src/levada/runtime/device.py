"""The CPU as a device: generated code for graphs and for large eager ops, and NumPy for the rest."""

from __future__ import annotations

import functools
import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.composite import Composite
from levada.core.device import Device, Kernel
from levada.core.dispatch import apply_all
from levada.core.graph import Graph
from levada.core.primitive import Primitive
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.elementwise import Pointwise
from levada.ops.gathering import Scatter
from levada.ops.products import MatMul
from levada.ops.random import Draw
from levada.ops.reduction import Reduce
from levada.ops.shaping import Transpose
from levada.ops.windows import Overlap

if TYPE_CHECKING:
    from levada.backends.cpu.executable import Executable
    from levada.backends.cpu.jit import Jit
    from levada.backends.cpu.pool import ThreadPool
    from levada.backends.cpu.target import Target
    from levada.runtime.program import Program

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
    Pointwise: 2**16,
}
"""From how many elements, or multiply-adds, an eager op of each kind is worth generating code for."""


class Cpu(Device):
    """The target and the number of threads default to the processor's, or to the environment's settings."""

    def __init__(self, target: Target | None = None, threads: int | None = None) -> None:
        super().__init__()
        self._target, self._threads = target, threads

    @functools.cached_property
    def backend(self) -> tuple[Jit, ThreadPool]:
        """LLVM is loaded only when something is first compiled."""
        from levada.backends.cpu import jit, pool, target

        chosen = self._target or target.chosen_target()
        return jit.Jit(chosen), pool.thread_pool(chosen, self._threads or target.chosen_threads())

    def executable(self, graph: Graph) -> Executable:
        from levada.backends.cpu.executable import Executable

        with _collector_paused():
            return Executable(graph, *self.backend)

    def compile(self, graph: Graph) -> Program:
        from levada.runtime.program import Program

        return Program(graph, self.executable)

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        """The choice depends on the shapes alone, so that a call always gives the same bits."""
        reference = super().kernel(primitive, types)
        least = next((work for kind, work in NATIVE_WORK.items() if isinstance(primitive, kind)), None)
        if least is None or _work(primitive, types) < least:
            return reference
        return NativeOp(self, primitive, types) if self._native(primitive, types, ()) is not None else reference

    def _native(self, primitive: Primitive, types: Sequence[TensorType], orders: Sequence[Any]) -> Graph | None:
        """The op's graph, if all of it is native. An input with an order comes transposed by that."""
        from levada.compiler.passes.inlining import inline
        from levada.compiler.primitives import is_native

        orders = orders or [None] * len(types)

        def op(*inputs: Tensor) -> Sequence[Tensor]:
            pairs = zip(inputs, orders, strict=True)
            return apply_all(primitive, [Transpose(tuple(np.argsort(o).tolist()))(x) if o else x for x, o in pairs])

        stored = [x.with_shape(x.dims[a] for a in o) if o else x for x, o in zip(types, orders, strict=True)]
        graph = inline(trace(op, stored))
        return graph if all(map(is_native, graph.nodes)) else None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes many objects that all stay alive, and searching them for garbage is a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _work(primitive: Primitive, types: Sequence[TensorType]) -> int:
    results = primitive.infer(*types)
    largest = max(
        x.size for x in (*types, *([results] if isinstance(results, TensorType) else results)) if x.is_static
    )
    return math.prod(results.dims) * types[0].dims[-1] if isinstance(primitive, MatMul) else largest


class NativeOp:
    """One op, compiled for each order in memory that its inputs come in, so that a transpose is never copied."""

    def __init__(self, device: Cpu, primitive: Primitive, types: Sequence[TensorType]) -> None:
        self._device, self._primitive, self._types = device, primitive, types
        self._executables: dict[tuple[Any, ...], Executable] = {}

    def __call__(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        orders = tuple([None if array.flags.c_contiguous else _memory_order(array) for array in arrays])
        if orders not in self._executables:
            graph = self._device._native(self._primitive, self._types, orders)
            assert graph is not None
            self._executables[orders] = self._device.executable(graph)
        return tuple(
            self._executables[orders]([x.transpose(o) if o else x for x, o in zip(arrays, orders, strict=True)])
        )


def _memory_order(array: np.ndarray) -> tuple[int, ...] | None:
    order = tuple(sorted(range(array.ndim), key=lambda axis: -array.strides[axis]))
    return order if array.transpose(order).flags.c_contiguous else None
