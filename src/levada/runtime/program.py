"""A graph that is specialized, and compiled, for each set of shapes and deciding values that it is run on."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.compiler.passes.inlining import inline
from levada.compiler.primitives import is_native, is_native_type
from levada.core.collector import collector_paused
from levada.core.dispatch import context, eagerly
from levada.core.errors import LevadaError
from levada.core.forking import forgetful_lock
from levada.core.graph import Graph
from levada.core.rewriting import evaluate, keep_shapes, specialize
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.host import HostCall
from levada.runtime.stages import deciding_inputs, split

SPECIALIZATIONS = 256
"""For how many sets of shapes a graph is compiled. On any others it runs op by op."""

DATA_SPECIALIZATIONS = 32
"""The same, for the part of a graph whose shapes depend on values. Those seldom repeat if there are many."""

Executable = Callable[[Sequence[np.ndarray]], Sequence[np.ndarray]]
"""Runs a static graph of native nodes."""

Compiler = Callable[[Graph], Executable]

Stage = Callable[[Sequence[Tensor]], tuple[Sequence[Tensor], "Program | None"]]
"""Gives the graph's results; or, with the program that goes on from there, that program's inputs."""


class Program:
    """`deciding` numbers the inputs that count by their values. All others count by their types."""

    def __init__(
        self, graph: Graph, compiler: Compiler, deciding: Sequence[int] = (), limit: int = SPECIALIZATIONS
    ) -> None:
        # Not the graph itself, which holds its programs: without a cycle, dropping it frees their memory at once.
        self._graph = Graph(graph.inputs, graph.nodes, graph.outputs)
        self._compiler, self._deciding, self._limit = compiler, deciding, limit
        self.stages: dict[Any, Stage] = {}
        self._lock = forgetful_lock()

    def __call__(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        program: Program | None = self
        while program is not None:
            key: Any = tuple([x.type for x in inputs])
            if program._deciding:
                key += tuple(inputs[number].values_for("A shape").tobytes() for number in program._deciding)
            inputs, program = (program.stages.get(key) or program._add(key, inputs))(inputs)
        return inputs

    def _add(self, key: Any, inputs: Sequence[Tensor]) -> Stage:
        with self._lock, eagerly(), collector_paused():
            if key not in self.stages:
                if len(self.stages) >= self._limit:
                    return _interpreted(self._graph)
                self.stages[key] = self._stage(inputs)
            return self.stages[key]

    def _stage(self, inputs: Sequence[Tensor]) -> Stage:
        graph = self._graph
        keep_shapes(graph.inputs, inputs)
        if self._deciding or not graph.is_static:
            graph = specialize(graph, [x if n in self._deciding else x.type for n, x in enumerate(inputs)])
        if deciding := deciding_inputs(graph):
            by_value = Program(graph, self._compiler, deciding, DATA_SPECIALIZATIONS)
            return lambda inputs: (inputs, by_value)
        graph = inline(graph).pruned()
        if not graph.nodes:
            return _interpreted(graph)
        if all(map(is_native, graph.nodes)) and all(
            is_native_type(x.type) for x in (*graph.inputs, *graph.outputs)
        ):
            return Native(graph, self._compiler(graph))
        return Staged(graph, self._compiler)


def _interpreted(graph: Graph) -> Stage:
    return lambda inputs: (evaluate(graph, inputs), None)


class Native:
    """A whole graph as one call."""

    def __init__(self, graph: Graph, executable: Executable) -> None:
        self.executable = executable
        self._types = [y.type for y in graph.outputs]

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[list[Tensor], None]:
        return list(map(Tensor, self._types, self.executable([x.array for x in inputs]))), None  # type: ignore[misc]


def _host_calls(graph: Graph) -> Callable[[Sequence[Tensor]], list[Tensor]] | None:
    """A quicker `evaluate` for a graph of Python calls alone, each of which checks its own results' shapes."""
    for node in graph.nodes:
        if type(node.primitive) is not HostCall or node.primitive.results != tuple(y.type for y in node.outputs):
            return None
    kernels = [(node, context.device.kernel(node.primitive, [x.type for x in node.inputs])) for node in graph.nodes]

    def run(inputs: Sequence[Tensor]) -> list[Tensor]:
        values = dict(zip(graph.inputs, inputs, strict=True))
        for node, kernel in kernels:
            try:
                arrays = kernel(*[values.get(x, x).array for x in node.inputs])
            except LevadaError as error:
                error.locate(node.location)
                raise
            for y, array in zip(node.outputs, arrays, strict=True):
                values[y] = Tensor(TensorType(y.type.dtype, array.shape), array)
        return [values.get(y, y) for y in graph.outputs]

    return run


class Staged:
    """A compiled stretch and the host steps after it. What follows is specialized when it is reached."""

    def __init__(self, graph: Graph, compiler: Compiler) -> None:
        native, self.host, rest, self._picks = split(graph)
        self._native = Native(native, compiler(native)) if native.nodes else None
        # What an iterator or a queue gives is as regular as what a caller does.
        is_input = all(isinstance(op, HostCall) and op.effectful for op in (x.primitive for x in self.host.nodes))
        limit = SPECIALIZATIONS if is_input else DATA_SPECIALIZATIONS
        self._rest: Program | None = Program(rest, compiler, limit=limit)
        if not native.nodes and not self.host.nodes:  # Some op is waiting for a value that only running it gives.
            self.host, self._rest = graph, None
        self._on_host = _host_calls(self.host) or functools.partial(evaluate, self.host)

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[Sequence[Tensor], Program | None]:
        if self._rest is None:
            return evaluate(self.host, inputs), None
        values = list(inputs)
        if self._native is not None:
            values += self._native([values[number] for number in self._picks[0]])[0]
        values += self._on_host([values[number] for number in self._picks[1]])
        return [values[number] for number in self._picks[2]], self._rest
