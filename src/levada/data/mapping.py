"""A user's function of a dataset's elements."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada.autograph import converted
from levada.core import nest, shapes
from levada.core.device import Device
from levada.core.dispatch import context, eagerly, using
from levada.core.errors import OpError, ShapeError, SymbolicValueError, warn_user
from levada.core.graph import Graph, Node
from levada.core.rewriting import close, evaluate, execute, rewrite
from levada.core.tensor import Tensor
from levada.core.variable import Stateful, Variable
from levada.data import threads
from levada.data.closures import with_present_values
from levada.data.pipeline import DatasetSpec, Pipeline, Run, Values, traced_dataset
from levada.data.sketching import sketching
from levada.data.specs import Element, TensorSpec, components_of, normalized, spec_of, values_of
from levada.data.streams import Restarting, Stream, seeded_from, stream_for
from levada.ops import seeds
from levada.ops.handles import HANDLE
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


class _Tracer(Function):
    may_capture = True


class _Traced:
    """A function's graph, for elements of one spec. A tuple is spread over its arguments.

    The graph takes an element's tensors, then `captured`, then the states of `draws`. A dataset goes in as a
    handle, and comes out as the tensors that it is made from. There is no graph if the function must be called for
    each element.
    """

    def __init__(self, function: Callable[..., Any], source: Pipeline) -> None:
        self.function = function
        self._outline, self._inputs = nest.structure(source.element_spec), source.specs
        self.graph: Graph | None = None
        self.captured: Sequence[Tensor] = ()
        self.draws: dict[Variable, int] = {}
        self._results: list[Any] = []
        self._head: Graph | None = None
        self._tail: Graph | None = None
        with eagerly():
            try:
                self._trace()
            except SymbolicValueError as error:
                if sketching.is_active or source.arguments or not error.allows_eager_run:
                    raise
                self._fall_back(error, source)
        self._outputs = nest.flatten(self.element_spec)
        specs = [*self._inputs, *self._outputs]
        self._is_plain = all(type(spec) is TensorSpec for spec in specs)
        self.makes_datasets = any(isinstance(spec, DatasetSpec) for spec in self._outputs)
        if self.graph is None:
            self.function = with_present_values(function)
        elif self.graph.nodes or list(map(id, self.graph.outputs)) != list(map(id, self.graph.inputs)):
            self._head, self._tail = _stages(self.graph)

    def _call(self, values: Sequence[Any]) -> Any:
        argument = nest.unflatten(self._outline, values)
        function = converted(self.function)
        result = function(*argument) if type(argument) is tuple else function(argument)
        return normalized(tuple(result) if isinstance(result, list) else result)

    def _trace(self) -> None:
        def parameter(spec: Any, parts: Iterator[Tensor]) -> Any:
            is_dataset = isinstance(spec, DatasetSpec)
            return traced_dataset(spec.element_spec, next(parts)) if is_dataset else spec.assemble(parts)

        def on_parts(*parts: Tensor) -> list[Tensor]:
            remaining = iter(parts)
            result = self._call([parameter(spec, remaining) for spec in self._inputs])
            self.element_spec, self._results = spec_of(result), nest.flatten(result)
            pairs = zip(nest.flatten(self.element_spec), self._results, strict=True)
            return [x for spec, y in pairs for x in (y.arguments if isinstance(y, Pipeline) else spec.parts(y))]

        types = [x for spec in self._inputs for x in ([HANDLE] if isinstance(spec, DatasetSpec) else spec.types())]
        # Datasets that the trace makes are never read, and need no real seeds.
        with seeded_from(0), seeds.function_body(), sketching.of_a_function():
            graph = _Tracer(on_parts).trace(*types).graph
            datasets = [y for y in self._results if isinstance(y, Pipeline)]
            is_repeatable = sketching.is_repeatable and all(y.can_be_rebuilt for y in datasets)
        captured = [x for x in graph.free_tensors() if x.array is None]
        if is_repeatable:
            self._parameters, self.captured = graph.inputs, captured
            self.graph, self.draws = _with_own_randomness(close(graph, captured).graph if captured else graph)
        elif sketching.is_active:
            sketching.is_repeatable = False
        elif captured:
            raise SymbolicValueError(
                "A function that uses a graph's tensors makes a dataset that no graph can hold."
            )

    def _fall_back(self, error: SymbolicValueError, source: Pipeline) -> None:
        """Only running the function tells what it returns, and one result says nothing of the others' sizes."""
        if (first := next(source.start(peeking=True), None)) is None:
            raise error
        with seeds.function_body(call=0):
            result = self._call(values_of(first))
        self.element_spec = nest.map_structure(lambda spec: spec.loosened(), spec_of(result))
        name = getattr(self.function, "__name__", type(self.function).__name__)
        warn_user(f"'{name}' runs eagerly, which is slower. {error}", EagerFallbackWarning)

    def call_eagerly(self, element: Element) -> Element:
        return components_of(nest.flatten(self._call(values_of(element))))

    def __call__(self, element: Element, others: Sequence[Tensor]) -> Element:
        assert self.graph is not None
        given = values_of(element)
        if not self._is_plain:
            pairs = zip(self._inputs, given, strict=True)
            given = [x for spec, y in pairs for x in ([y.handle()] if isinstance(y, Pipeline) else spec.parts(y))]
        inputs, device = [*given, *others], context.device
        if self._head is not None:
            with using(device=(device := _FRUGAL)):
                inputs = evaluate(self._head, inputs)
        outputs = inputs if self._tail is None else execute(self._tail, inputs, device)
        for output, declared in zip(outputs, self.graph.outputs, strict=True):
            if output.type != declared.type and not shapes.compatible(output.type.shape, declared.type.shape):
                raise ShapeError(f"A mapped function gave {output.type}, where set_shape declared {declared.type}.")
        if self._is_plain:
            return [output.array for output in outputs]
        # A handle keeps its dataset alive only as the very array that went in.
        parts, known = (
            iter(outputs),
            dict(zip((*self._parameters, *self.captured), (*given, *others), strict=False)),
        )

        def assembled(spec: Any, result: Any) -> Any:
            if not isinstance(result, Pipeline):
                return spec.assemble(parts)
            return result.bound({x: known.get(x, next(parts)).values_for("A dataset") for x in result.arguments})

        return components_of(list(map(assembled, self._outputs, self._results)))


class Recorded:
    """A function that is given to a dataset's method in a trace. Its graph serves each repetition of that call."""

    def __init__(self, function: Callable[..., Any], traced: _Traced | None = None, values: Values | None = None):
        self.function, self.traced, self.values = function, traced, values

    @property
    def captured(self) -> Sequence[Tensor]:
        return () if self.traced is None else self.traced.captured

    def bound(self, values: Values) -> "Recorded":
        return Recorded(self.function, self.traced, values)


class Mapper:
    """`function`, traced once for the elements of `source`.

    A function that needs the value of a tensor is called for each element instead.
    """

    def __init__(self, function: Callable[..., Any] | Recorded, source: Pipeline) -> None:
        recorded = function if isinstance(function, Recorded) else Recorded(function)
        if recorded.traced is None or recorded.values is None:
            recorded.traced = _Traced(recorded.function, source)
        self.source, self._traced, self.element_spec = source, recorded.traced, recorded.traced.element_spec
        self._captured = [
            x if recorded.values is None else Tensor.of(recorded.values[x]) for x in recorded.captured
        ]
        self._runs_python = self._traced.graph is None or self._traced.makes_datasets
        with eagerly():
            self.streams = {stream_for(state): count for state, count in self._traced.draws.items()}
            """How many draws a call takes from each."""
            if self._runs_python:
                self.streams |= {Stream(): 1, Restarting(0): 1}

    def __call__(self, element: Element, states: Sequence[int]) -> Element:
        others = [*self._captured, *(Tensor.of(np.array(x, np.uint64)) for x in states[: len(self._traced.draws)])]
        if not self._runs_python:
            return self._traced(element, others)
        call = seeds.draws_between(0, states[-1])
        with seeded_from(states[-2]), seeds.function_body(call), using(device=_FRUGAL, graph=None):
            return self._traced(element, others) if self._traced.graph else self._traced.call_eagerly(element)

    def states(self, run: Run) -> Sequence[int]:
        """The state of each stream for the next call."""
        return [run.draw(stream, count) for stream, count in self.streams.items()]

    def pairs(self, run: Run, workers: int = 1) -> Iterator[Any]:
        """Each element of the source with its result, or else an exception."""
        # Whatever a graph raises is an op's error, even if it comes from a call of Python.
        graph = self._traced.graph
        failure = OpError if self._runs_python else Exception

        def attempt(call: Any) -> Any:
            try:
                return call if isinstance(call, Exception) else (call[0], self(*call))
            except failure as error:
                return error

        calls = (x if isinstance(x, Exception) else (x, self.states(run)) for x in self.source.elements(run))
        threaded = workers > 1 and (graph is None or self._runs_python or _is_worth_a_thread(graph))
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
