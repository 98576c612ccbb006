"""Programs: specialize a graph to the shapes and shape-deciding values of each call, and cache what is compiled."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.compiler.passes.inlining import inline
from levada.compiler.primitives import is_native_type
from levada.core.collector import collector_paused
from levada.core.dispatch import context, eagerly
from levada.core.errors import LevadaError, warn_user
from levada.core.forking import fork_safe_lock
from levada.core.graph import Graph
from levada.core.rewriting import evaluate, keep_shapes, specialize
from levada.core.shapes import TensorType
from levada.core.sizes import Family
from levada.core.substitution import settle, sizes_in, substitution
from levada.core.tensor import Tensor
from levada.ops.handles import HANDLE
from levada.ops.host import HostCall
from levada.runtime.callbacks import carriers_for, with_callbacks, with_driven
from levada.runtime.draws import call_with_draws, with_reserved_draws
from levada.runtime.families import Families
from levada.runtime.function import EagerFallbackWarning
from levada.runtime.stages import deciding_inputs, plan_filter, split

SPECIALIZATIONS = 256
"""The most sets of fixed shapes that a graph is compiled for. On others that no family serves, it runs op by op."""

DATA_SPECIALIZATIONS = 32
"""The same limit for the part of a graph with data-dependent shapes, which seldom repeat if there are many."""

BINDINGS = 512
"""The most sets of shapes for which the computed sizes of a family's plan are cached."""

Executable = Callable[[Sequence[np.ndarray]], Sequence[np.ndarray]]
"""Runs a static graph of native nodes. If the graph has symbols, `at(values)` must bind them first."""

Compiler = Callable[[Graph], Executable]

Stage = Callable[[Sequence[Tensor]], tuple[Sequence[Tensor], "Program | None"]]
"""Runs a segment. It returns the graph's results; or the next program's inputs, with that program."""

Stages = Callable[[Sequence[int]], Stage]
"""Returns the stage for these values of a family's symbols."""


class Program:
    """A graph's cache of compiled stages, keyed by its inputs' types and the values of the `deciding` ones."""

    def __init__(
        self, graph: Graph, compiler: Compiler, deciding: Sequence[int] = (), limit: int = SPECIALIZATIONS
    ) -> None:
        # Not the graph itself, which holds its programs: without a cycle, dropping it frees their memory at once.
        self._graph = Graph(graph.inputs, graph.nodes, graph.outputs)
        self._compiler, self._deciding, self._limit = compiler, deciding, limit
        self.stages: dict[Any, Stage] = {}
        self._families = Families[Stages](self._graph, deciding)
        self._bound: deque[Any] = deque()
        """The keys of the stages that families gave, oldest first."""
        self._lock = fork_safe_lock()
        self._warned = False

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
            if key in self.stages:
                return self.stages[key]
            _check_fixed_sizes(self._graph, inputs)
            if found := self._families.find(inputs, self._stages):
                self._bound.append(key)
                if len(self._bound) > BINDINGS:
                    self.stages.pop(self._bound.popleft(), None)
                self.stages[key] = found[0](found[1])
            elif len(self.stages) - len(self._bound) < self._limit:
                self.stages[key] = self._stages(self._fixed(inputs), Family())(())
            else:
                self._warn()
                return _interpreted(self._graph)
            return self.stages[key]

    def _warn(self) -> None:
        if not self._warned:
            self._warned = True
            reason = self._families.obstacle or "Its shapes differ in more than their sizes."
            message = f"A graph has been compiled for {self._limit} sets of shapes, and runs op by op on others."
            warn_user(f"{message} {reason}", EagerFallbackWarning)

    def _fixed(self, inputs: Sequence[Tensor]) -> Graph:
        if not self._deciding and self._graph.is_static and all(x.type.is_fixed for x in self._graph.inputs):
            return self._graph
        return specialize(self._graph, [x if n in self._deciding else x.type for n, x in enumerate(inputs)])

    def _stages(self, graph: Graph, family: Family) -> Stages:
        if deciding := deciding_inputs(graph):
            return _Continuation(graph, family, self._compiler, deciding, DATA_SPECIALIZATIONS).at
        graph = inline(graph).pruned()
        if not graph.nodes:
            return lambda values: _interpreted(_bound(graph, family, values))
        if any(y.type == HANDLE for y in set(graph.outputs) & set(graph.inputs)):
            return _passing_handles(graph, lambda rest: self._stages(rest, family))
        graph = settle(graph) if family.symbols else graph
        if all(map(plan_filter(graph), graph.nodes)) and all(
            is_native_type(x.type) for x in (*graph.inputs, *graph.outputs)
        ):
            return _compiled(graph, family, self._compiler)
        return Staged(graph, family, self._compiler).at


def _check_fixed_sizes(graph: Graph, inputs: Sequence[Tensor]) -> None:
    """Check the inputs against fixed declared shapes. Symbolic ones were checked by whoever made their family."""
    if not sizes_in([x.type for x in graph.inputs]):
        keep_shapes(graph.inputs, inputs)


def _bound(graph: Graph, family: Family, values: Sequence[int]) -> Graph:
    bound: Graph = substitution(dict(zip(family.symbols, values, strict=True)))(graph) if values else graph
    return bound


def _passing_handles(graph: Graph, stages_of: Callable[[Graph], Stages]) -> Stages:
    """Return an input that may be a handle as the very tensor, since a copy would not keep its object alive."""
    numbers = {x: number for number, x in enumerate(graph.inputs) if x.type == HANDLE}
    stages = stages_of(Graph(graph.inputs, graph.nodes, tuple(y for y in graph.outputs if y not in numbers)))

    def stage(inner: Stage, inputs: Sequence[Tensor]) -> tuple[Sequence[Tensor], None]:
        results, program = inner(inputs)
        computed = iter(results if program is None else program(results))
        return [inputs[numbers[y]] if y in numbers else next(computed) for y in graph.outputs], None

    return lambda values: functools.partial(stage, stages(values))


def _interpreted(graph: Graph) -> Stage:
    return lambda inputs: (evaluate(graph, inputs), None)


def _compiled(graph: Graph, family: Family, compiler: Compiler) -> Stages:
    graph, reservations = with_reserved_draws(graph)
    if reservations:
        stages = _compiled(graph, family, compiler)
        return lambda values: functools.partial(call_with_draws, stages(values), reservations)
    executable: Any = compiler(with_callbacks(graph))

    def at(values: Sequence[int]) -> Native:
        call, types = executable.at(values)
        return Native(call, types[: len(graph.outputs)])

    if family.symbols and sizes_in(graph):
        return at
    return lambda _: Native(executable, [y.type for y in graph.outputs])


class Native:
    """A stage that runs a whole graph as one native call. A last result that has no type, a token, is dropped."""

    def __init__(self, executable: Executable, types: Sequence[TensorType]) -> None:
        self.executable, self._types = executable, types

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[list[Tensor], None]:
        return list(map(Tensor, self._types, self.executable([x.array for x in inputs]))), None  # type: ignore[misc]


class _Continuation:
    """The program after a graph break. It is passed each symbol's value as the length of an empty input."""

    def __init__(self, graph: Graph, family: Family, *settings: Any) -> None:
        carriers = carriers_for(graph) if family.symbols else []
        self._told = [next(n for n, symbol in enumerate(family.symbols) if symbol is x.dims[0]) for x in carriers]
        self._program = Program(Graph((*graph.inputs, *carriers), graph.nodes, graph.outputs), *settings)

    def at(self, values: Sequence[int]) -> Stage:
        carriers = [Tensor.of(np.empty((values[number], 0), bool)) for number in self._told]
        return lambda inputs: ([*inputs, *carriers], self._program)


def _host_calls(graph: Graph) -> Callable[[Sequence[Tensor]], list[Tensor]] | None:
    """A quicker `evaluate` for a graph of Python calls alone, each of which checks its own results' shapes."""
    for node in graph.nodes:
        if not isinstance(node.primitive, HostCall) or node.primitive.results != tuple(
            y.type for y in node.outputs
        ):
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
    """A compiled segment and the host ops after it. The rest of the graph is specialized when it is reached."""

    def __init__(self, graph: Graph, family: Family, compiler: Compiler) -> None:
        native, self._host, rest, self._picks = split(graph)
        self._family = family
        self._native = _compiled(native, family, compiler) if native.nodes else None
        # What an iterator or a queue gives is as regular as what a caller does.
        is_input = all(isinstance(op, HostCall) and op.effectful for op in (x.primitive for x in self._host.nodes))
        limit = SPECIALIZATIONS if is_input else DATA_SPECIALIZATIONS
        self._rest: _Continuation | None = _Continuation(rest, family, compiler, (), limit)
        if not native.nodes and not self._host.nodes:  # Some op is waiting for a value that only running it gives.
            self._host, self._rest = graph, None
        self._host = with_driven(self._host)

    def at(self, sizes: Sequence[int]) -> Stage:
        host, picks = _bound(self._host, self._family, sizes), self._picks
        if self._rest is None:
            return _interpreted(host)
        native, rest = self._native and self._native(sizes), self._rest.at(sizes)
        on_host = _host_calls(host) or functools.partial(evaluate, host)

        def stage(inputs: Sequence[Tensor]) -> tuple[Sequence[Tensor], Program | None]:
            values = list(inputs)
            if native is not None:
                values += native([values[number] for number in picks[0]])[0]
            values += on_host([values[number] for number in picks[1]])
            return rest([values[number] for number in picks[2]])

        return stage
