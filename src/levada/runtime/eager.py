"""Compile single eager ops to generated code."""

from __future__ import annotations

import contextlib
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.compiler.passes.inlining import inline
from levada.compiler.primitives import is_native
from levada.core.dispatch import apply_all
from levada.core.graph import Graph
from levada.core.primitive import Primitive
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.core.substitution import settle
from levada.core.tensor import Tensor
from levada.ops.shaping import Transpose
from levada.runtime.families import FAMILIES, Pattern, Vector, sizes_of

SHAPES_PER_SYMBOL = 4
"""An op's size becomes symbolic after this many shapes that differ only in it. Layers seldom give as many."""

Order = tuple[int, ...] | None
"""An array's layout: its axes from the outermost in memory, or None if it is row-major."""

Run = Callable[[Sequence[np.ndarray]], Sequence[np.ndarray]]


def graph_of(primitive: Primitive, types: Sequence[TensorType], orders: Sequence[Order]) -> Graph | None:
    """Trace one op, or return None if any of it is not native. An input with an order arrives so transposed."""

    def op(*inputs: Tensor) -> Sequence[Tensor]:
        pairs = zip(inputs, orders, strict=True)
        return apply_all(primitive, [Transpose(tuple(np.argsort(o).tolist()))(x) if o else x for x, o in pairs])

    stored = [x.with_shape(x.dims[a] for a in o) if o else x for x, o in zip(types, orders, strict=True)]
    graph = inline(trace(op, stored))
    return graph if all(map(is_native, graph.nodes)) else None


class OpFamilies:
    """One op's plans with symbolic sizes, for one combination of its inputs' dtypes, ranks and layouts."""

    def __init__(self) -> None:
        self._recent: deque[Vector] = deque(maxlen=64)
        self._plans: list[tuple[Pattern, Any]] = []
        self._attempts = 0

    def find(self, types: Sequence[TensorType], build: Callable[[Sequence[TensorType]], Any]) -> Run | None:
        """Find or build a plan with symbolic sizes for these types, or return None to ask for fixed sizes."""
        vector = sizes_of(types)
        for pattern, executable in self._plans:
            if (values := pattern.values(vector)) is not None:
                return executable.at(values)[0]
        alike: dict[tuple[bool, ...], list[Vector]] = defaultdict(list)
        for other in list(self._recent):
            alike[tuple([a == b for a, b in zip(other, vector, strict=True)])].append(other)
        self._recent.append(vector)
        pattern = Pattern([*(earlier := max(alike.values(), key=len, default=[])), vector])
        if self._attempts >= FAMILIES or not 0 < SHAPES_PER_SYMBOL * len(pattern.anchors) <= len(earlier):
            return None
        self._attempts += 1
        with contextlib.suppress(Exception):  # Any op may need a true int. With fixed sizes it gets one.
            executable = build(pattern.types_like(types))
            pattern.close()
            if executable.assembly.formulas:
                self._plans.append((pattern, executable))
                run: Run = executable.at(pattern.example)[0]
                return run
        return None


class NativeOp:
    """One op, compiled for each memory layout that its inputs come in, so that a transpose is never copied.

    `families` is shared by the ops that differ from it only in their shapes. It is None where sizes cannot be free.
    """

    def __init__(
        self,
        primitive: Primitive,
        types: Sequence[TensorType],
        compiler: Callable[[Graph], Run],
        families: dict[Any, OpFamilies] | None,
    ) -> None:
        self._primitive, self._types, self._compiler, self._families = primitive, types, compiler, families
        self._runs: dict[tuple[Order, ...], Run] = {}

    def __call__(self, *arrays: np.ndarray) -> Any:
        for array in arrays:
            if not array.flags.c_contiguous:
                orders = tuple([None if x.flags.c_contiguous else _memory_order(x) for x in arrays])
                arrays = tuple([x.transpose(o) if o else x for x, o in zip(arrays, orders, strict=True)])
                break
        else:
            orders = (None,) * len(arrays)
        if (run := self._runs.get(orders)) is None:
            run = self._runs[orders] = self._compiled(orders)
        results = run(arrays)
        return results[0] if len(results) == 1 else tuple(results)

    def _compiled(self, orders: tuple[Order, ...]) -> Run:
        def build(types: Sequence[TensorType]) -> Run:
            graph = graph_of(self._primitive, types, orders)
            assert graph is not None
            return self._compiler(graph if types is self._types else settle(graph))

        families = None if self._families is None else self._families.setdefault(orders, OpFamilies())
        return (families and families.find(self._types, build)) or build(self._types)


def _memory_order(array: np.ndarray) -> Order:
    order = tuple(sorted(range(array.ndim), key=lambda axis: -array.strides[axis]))
    return order if array.transpose(order).flags.c_contiguous else None
