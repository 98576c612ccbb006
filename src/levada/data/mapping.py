"""A user's function of a dataset's elements."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada.autograph import converted
from levada.core import nest, shapes
from levada.core.device import Device
from levada.core.dispatch import context, eagerly, using
from levada.core.errors import OpError, ShapeError, SymbolicValueError
from levada.core.graph import Graph, Node
from levada.core.rewriting import close, evaluate, execute, rewrite
from levada.core.tensor import Tensor
from levada.core.variable import Stateful, Variable
from levada.data import threads
from levada.data.closures import with_present_values
from levada.data.pipeline import DatasetSpec, Pipeline, Run, parts_of
from levada.data.specs import Element, TensorSpec, components_of, normalized, spec_of, values_of
from levada.data.streams import Restarting, Stream, seeded_from, stream_for
from levada.ops import seeds
from levada.ops.host import HostCall
from levada.runtime.device import Cpu
from levada.runtime.function import EagerFallbackWarning, Function

LARGE = 1 << 14
"""The number of elements from which computing a tensor takes longer than handing it to another thread."""

SHORTEST = 4
"""The fewest ops after a call of Python that are worth a compiled program."""


class _Frugal(Cpu):
    """Computes single ops with NumPy, where the usual device would generate code anew for each image's size."""

    kernel = Device.kernel


_FRUGAL = _Frugal(threads=1)
"""Elements that are decoded in Python run side by side, so waking the pool for each would only waste its time."""


class Mapper:
    """`function`, traced once for the elements of `source`. A tuple is spread over its arguments.

    A function that takes or makes datasets, or that branches in Python on a tensor, is called for each element.
    """

    def __init__(self, function: Callable[..., Any], source: Pipeline) -> None:
        self.function = function
        self.source = source
        self._outline, self._inputs = nest.structure(source.element_spec), source.specs
        self._graph: Graph | None = None
        self.element_spec: Any = None
        with eagerly():
            try:
                graph = self._trace()
            except SymbolicValueError as error:
                self._fall_back(error)
            self._outputs = nest.flatten(self.element_spec)
            specs = [*self._inputs, *self._outputs]
            if self._traced and not any(isinstance(spec, DatasetSpec) for spec in specs):
                self._graph, draws = _with_own_randomness(graph)
                self.streams = {stream_for(state): count for state, count in draws.items()}
                """How many draws a call takes from each."""
                self._head, self._tail = _stages(self._graph)
            else:
                self.streams = {Stream(): 1, Restarting(0): 1}
                self.function = with_present_values(function)
        self._plain = all(type(spec) is TensorSpec for spec in specs)

    def _call(self, values: Sequence[Any]) -> Any:
        argument = nest.unflatten(self._outline, values)
        function = converted(self.function)
        result = function(*argument) if type(argument) is tuple else function(argument)
        return normalized(tuple(result) if isinstance(result, list) else result)

    def _trace(self) -> Graph:
        def on_parts(*parts: Tensor) -> list[Tensor]:
            remaining = iter(parts)
            result = self._call([spec.assemble(remaining) for spec in self._inputs])
            self.element_spec = spec_of(result)
            return parts_of(nest.flatten(self.element_spec), nest.flatten(result))

        self._traced = True
        # Datasets that the trace makes are never read, and need no real seeds.
        with seeded_from(0), seeds.function_body():
            return Function(on_parts).trace(*[type for spec in self._inputs for type in spec.types()]).graph

    def _fall_back(self, error: SymbolicValueError) -> None:
        """Only running the function tells what it returns, and one result says nothing of the others' sizes."""
        self._traced = False
        if (first := next(self.source.start(peeking=True), None)) is None:
            raise error
        with seeds.function_body(call=0):
            result = self._call(values_of(first))
        self.element_spec = nest.map_structure(lambda spec: spec.loosened(), spec_of(result))
        name = getattr(self.function, "__name__", type(self.function).__name__)
        warnings.warn(f"'{name}' runs eagerly, which is slower. {error}", EagerFallbackWarning, stacklevel=4)

    def __call__(self, element: Element, states: Sequence[int]) -> Element:
        values = values_of(element)
        if self._graph is None:
            call = seeds.draws_between(0, states[1])
            with seeded_from(states[0]), seeds.function_body(call), using(device=_FRUGAL, graph=None):
                return components_of(nest.flatten(self._call(values)))
        inputs = values if self._plain else parts_of(self._inputs, values)
        if states:
            inputs += [Tensor.of(np.array(state, np.uint64)) for state in states]
        device = context.device
        if self._head is not None:
            with using(device=(device := _FRUGAL)):
                inputs = evaluate(self._head, inputs)
        outputs = inputs if self._tail is None else execute(self._tail, inputs, device)
        for output, declared in zip(outputs, self._graph.outputs, strict=True):
            if output.type != declared.type and not shapes.compatible(output.type.shape, declared.type.shape):
                raise ShapeError(f"A mapped function gave {output.type}, where set_shape declared {declared.type}.")
        if self._plain:
            return [output.array for output in outputs]
        parts = iter(outputs)
        return components_of([spec.assemble(parts) for spec in self._outputs])

    def states(self, run: Run) -> Sequence[int]:
        """The state of each stream for the next call."""
        return [run.draw(stream, count) for stream, count in self.streams.items()]

    def pairs(self, run: Run, workers: int = 1) -> Iterator[Any]:
        """Each element of the source with its result, or else an exception."""
        # Whatever a graph raises is an op's error, even if it comes from a call of Python.
        failure = OpError if self._graph is None else Exception

        def attempt(call: Any) -> Any:
            try:
                return call if isinstance(call, Exception) else (call[0], self(*call))
            except failure as error:
                return error

        calls = (x if isinstance(x, Exception) else (x, self.states(run)) for x in self.source.elements(run))
        threaded = workers > 1 and (self._graph is None or _is_worth_a_thread(self._graph))
        return threads.mapped(attempt, calls, workers) if threaded else map(attempt, calls)


def _with_own_randomness(graph: Graph) -> tuple[Graph, dict[Variable, int]]:
    """The graph with a further input in place of each generator's state, and how many draws to allow it for a call.

    Its draws then depend neither on the order in which threads run nor on what a training step draws meanwhile.
    """
    first: dict[Variable, Tensor] = {}
    current: dict[Variable, Tensor] = {}
    draws: dict[Variable, int] = {}

    def thread(node: Node) -> Sequence[Tensor] | None:
        if not isinstance(node.primitive, Stateful) or (state := node.primitive.variable).name != "random_state":
            return None
        if state not in first:
            first[state] = current[state] = Tensor(state.type)
        # Any other use of the state is by a branch or a loop, whose draws cannot be counted.
        draws[state] = draws.get(state, 0) + (1 if isinstance(node.primitive, seeds.NextKey) else seeds.LEAP)
        current[state], results = node.primitive.step(current[state], node.inputs)
        return results

    pure = rewrite(graph, thread)
    return Graph((*pure.inputs, *first.values()), pure.nodes, pure.outputs).pruned(), draws


def _stages(graph: Graph) -> tuple[Graph | None, Graph | None]:
    """The part to run op by op, and then the part to compile.

    The first ends with the last call of Python, or with the last tensor whose shape may differ for each element.
    """
    is_batch = any(len(x.type.shape or ()) > 1 for x in graph.inputs)

    def is_regular(x: Tensor) -> bool:
        return x.type.shape is not None and None not in x.dims[is_batch:]

    needed: set[Tensor] = set()
    head: list[Node] = []
    tail: list[Node] = []
    for node in reversed(graph.nodes):
        compiles = not isinstance(node.primitive, HostCall) and all(map(is_regular, (*node.inputs, *node.outputs)))
        if compiles and needed.isdisjoint(node.outputs) and not (head and node.primitive.effectful):
            tail.insert(0, node)
        else:
            head.insert(0, node)
            needed.update(node.inputs)
    passed = tuple(x for x in Graph((), tuple(tail), graph.outputs).free_tensors() if x.array is None)
    if len(tail) < (SHORTEST if head else 1) or not all(map(is_regular, passed)):
        return graph, None
    if not head and len(passed) == len(graph.inputs):
        return None, graph
    return Graph(graph.inputs, tuple(head), passed), close(Graph((), tuple(tail), graph.outputs), passed).graph


def _is_worth_a_thread(graph: Graph) -> bool:
    tensors = (y for node in graph.nodes for y in node.outputs)
    return graph.effectful or any(not y.type.is_static or y.type.size >= LARGE for y in tensors)
