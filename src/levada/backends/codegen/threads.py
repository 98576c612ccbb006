"""Generate a fused loop nest as a GPU kernel, in which each thread computes one point of the outer loops."""

import math

from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.codegen.loops import NestWriter, Scope
from levada.compiler.indexes import Computed
from levada.compiler.machine import GPU
from levada.compiler.nests import Nest, Store
from levada.core import dtypes
from levada.core.dtypes import DType

BLOCK = 256
"""The number of threads in a thread block."""


def _adds_atomically(store: Store, dtype: DType) -> bool:
    return store.combine == "sum" and not store.reduces and dtype.size >= 4


def _parallel_axes(nest: Nest) -> list[int]:
    """The axes to map to threads. If two points may write one element without atomics, only the vector axis is."""
    for store in nest.stores:
        is_scattered = any(isinstance(atom, Computed) for atom, _ in store.at.terms)
        dtype = getattr(nest.values[store.value], "dtype", dtypes.int64)
        if (is_scattered or (store.combine and not store.reduces)) and not _adds_atomically(store, dtype):
            return [] if nest.vector is None else [nest.vector]
    return list(range(len(nest.extents) - nest.summed))


def thread_count(nest: Nest, rows: int) -> int:
    return math.prod(nest.extents[axis] or rows for axis in _parallel_axes(nest))


class _Writer(NestWriter):
    def store(self, store: Store, address: Value, value: Value, mask: Value | None) -> None:
        if not _adds_atomically(store, value.dtype):
            return super().store(store, address, value, mask)
        op = "fadd" if value.dtype.is_floating else "add"
        self.code.emit(f'atomicrmw {op} {address}, {value} syncscope("device") monotonic', value.dtype)


def write_kernel(code: Code, name: str, nest: Nest) -> None:
    """Emit the kernel. It takes the length of axis 0, the number of threads, a flag's address, and the buffers.

    Once the flag says that a check has failed, no kernel does anything.
    """
    parameters = [dtypes.int64, dtypes.int64, *[POINTER] * (1 + nest.buffers)]
    with code.function(name, parameters, "ptx_kernel void") as (rows, threads, failed, *buffers):
        block, lane = (
            code.call(f"llvm.nvvm.read.ptx.sreg.{register}.x", [], dtypes.int32).convert("zext", dtypes.int64)
            for register in ("ctaid", "tid")
        )
        thread, shared, scope = block * BLOCK + lane, _parallel_axes(nest), Scope()
        with code.when((thread < threads) & ~failed.load(dtypes.bool_)):
            for axis in reversed(shared[1:]):
                scope = scope.entering(axis, thread.binary(nest.extents[axis], "", "urem"))
                thread = thread.binary(nest.extents[axis], "", "udiv")
            scope = scope.entering(shared[0], thread) if shared else scope
            writer = _Writer(
                code, nest._replace(vector=None, width=1, across=None), GPU, buffers, code.constant(0), rows
            )
            writer.order.sort(key=lambda axis: axis not in shared)
            writer.run(len(shared), scope, [])
