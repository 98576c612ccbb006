"""How a dataset is made, so that it can be made again once the graph's tensors that it uses have values."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from levada import ops
from levada.autograph import converted
from levada.core import nest, shapes
from levada.core.dispatch import eagerly, tracing
from levada.core.graph import Graph
from levada.core.rewriting import replay
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Stateful
from levada.data import dataset as engine
from levada.data.pipeline import DatasetSpec, Pipeline, Run
from levada.data.specs import Compound, normalized, spec_of
from levada.data.streams import seeded_from
from levada.tf._conventions import active_graph
from levada.tf.compat.v1._recording import callback, mapped
from levada.tf.compat.v1._shapes import TensorShape, dimension_value
from levada.tf.compat.v1._store import RandomState, Store, Stored
from levada.tf.errors import FailedPreconditionError

Values = Mapping[Any, Any]
"""The value of each need: a symbolic tensor, the id of a dataset that a function is given, or the class Store."""


def _unreadable(run: Run | None = None) -> Any:
    raise FailedPreconditionError(
        "This dataset depends on a graph's tensors, tables or variables, which have values only in a session.",
        remedy="Read it through `make_initializable_iterator`.",
    )


def _next_seed(graph: Any) -> int:
    """A dataset counts as an op of a seeded graph, so no two shuffle alike."""
    return hash((graph.seed, graph.version, next(graph.stash.setdefault(_next_seed, itertools.count())))) % 2**63


class Recipe(engine.Dataset):
    """The dataset that `make` gives for these arguments. If it has `needs`, only its spec is of use as it is."""

    def __init__(self, make: Callable[..., Pipeline], /, *args: Any, **kwargs: Any) -> None:
        graph = active_graph()

        def held(x: Any) -> Any:
            if callable(x) and not isinstance(x, type) and graph is not None:
                return _Function(x, graph, type(self))
            if isinstance(x, TensorShape):
                return shapes.TensorShape(x.sizes)
            return x.as_tensor() if isinstance(x, Operand) else dimension_value(x)

        self._make, self._arguments = make, mapped(held, (args, kwargs))
        self._seed = None if graph is None or graph.seed is None else _next_seed(graph)
        self._sketch = sketch = self._made({})
        parts = _leaves(self._arguments)
        for function in parts:
            if isinstance(function, _Function):
                function.is_sealed = True
        self.needs = _needs(self._arguments)
        inherited = {stream for x in parts if isinstance(x, Pipeline) for stream in x.streams}
        self.seeded: list[Any] = [stream for x in parts if isinstance(x, Recipe) for stream in x.seeded]
        """The streams that start again whenever an iterator is initialized."""
        is_seeded = self._seed is not None or kwargs.get("seed") is not None
        of_ops = {first for x in parts if isinstance(x, _Function) for first in x.seeded_states}
        self.seeded += [x for x in sketch.streams if x not in inherited and (is_seeded or x.seed in of_ops)]
        if self.needs:
            super().__init__(sketch.element_spec, _unreadable, None, sketch.streams)
        else:
            super().__init__(sketch.element_spec, sketch.source, sketch.length, sketch.streams, sketch.columns)

    def _made(self, values: Values) -> Pipeline:
        with eagerly(), nullcontext() if self._seed is None else seeded_from(self._seed):
            args, kwargs = _filled(self._arguments, values)
            return self._make(*args, **kwargs)

    def built(self, values: Values) -> Pipeline:
        """Needs that have no value stay symbolic."""
        if id(self) in values:
            return values[id(self)]
        return self._made(values) if any(need in values for need in self.needs) else self._sketch


def _leaves(value: Any) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, value)
    return found


def _needs(value: Any) -> dict[Any, None]:
    def of(x: Any) -> Any:
        if isinstance(x, Recipe | _Function):
            return x.needs
        parts = x.spec.parts(x) if isinstance(x, Compound) else [x]
        return [part for part in parts if isinstance(part, Tensor) and part.array is None]

    return dict.fromkeys(need for x in _leaves(value) for need in of(x))


def _filled(value: Any, values: Values) -> Any:
    def fill(x: Any) -> Any:
        if isinstance(x, Recipe):
            return x.built(values)
        if isinstance(x, _Function):
            return functools.update_wrapper(functools.partial(x.call, values), x.function)
        if isinstance(x, Compound) and _needs(x):
            return x.spec.assemble(map(fill, x.spec.parts(x)))
        return values.get(x, x) if isinstance(x, Tensor) else x

    return mapped(fill, value)


class _Function:
    """A function of the program's. It is traced in the graph when the engine first calls it, and then replayed."""

    def __init__(self, function: Callable[..., Any], graph: Any, kind: type[Recipe]) -> None:
        self.function, self._owner, self._kind = function, graph, kind
        self.is_sealed = False
        self.needs: dict[Any, None] = {}
        self.seeded_states: set[int] = set()
        """Where the streams of its ops that have seeds start."""
        self._graph: Graph | None = None

    def _trace(self, specs: Sequence[Any]) -> None:
        def parameter(spec: Any, inputs: Iterator[Tensor]) -> Any:
            if not isinstance(spec, DatasetSpec):
                return spec.assemble(inputs)
            nested = self._kind.__new__(self._kind)
            Recipe.__init__(nested, spec.assemble, inputs)
            nested.needs = {id(nested): None}
            return nested

        def body() -> None:
            with tracing() as built:
                inputs = iter([built.input(type) for spec in nest.flatten(specs) for type in spec.types()])
                self._parameters = nest.map_structure(lambda spec: parameter(spec, inputs), specs)
                result = callback(converted(self.function, as_python=True), keeps_effects=True)(*self._parameters)
                self._result = normalized(tuple(result) if isinstance(result, list) else result)
            self._graph = built.graph(x for x in _needs(self._result) if isinstance(x, Tensor)).pruned()

        with self._owner.outermost():
            self._owner.apply("Function", body)
        assert self._graph is not None
        self._captured = [x for x in self._graph.free_tensors() if x.array is None]
        own = _needs(self._parameters)
        others = [x for x in _needs(self._result) if not isinstance(x, Tensor) and x not in own]
        states = [node.primitive.variable for node in self._graph.nodes if isinstance(node.primitive, Stateful)]
        self.seeded_states = {int(x.first_value()) for x in states if isinstance(x, RandomState) and x.seeds}
        uses_variables = any(isinstance(x, Stored) and not isinstance(x, RandomState) for x in states)
        self.needs = dict.fromkeys([*self._captured, *others, *[Store] * uses_variables])
        self._own_store = Store()

    def call(self, values: Values, *args: Any) -> Any:
        if not self.is_sealed:
            self._trace(spec_of(normalized(args)))
        if self._graph is None:
            with eagerly():
                return self.function(*args)
        values, store = dict(values), values.get(Store, self._own_store)
        for parameter, x in zip(nest.flatten(self._parameters), nest.flatten(args), strict=True):
            if isinstance(parameter, Recipe):
                values[id(parameter)] = x
            else:
                values.update(zip(spec_of(parameter).parts(parameter), spec_of(x).parts(x), strict=True))

        graph = Graph(
            (*self._graph.inputs, *self._captured), tuple(map(store.bound, self._graph.nodes)), self._graph.outputs
        )
        inputs = [*(values[x] for x in self._graph.inputs), *(_usable(values.get(x, x)) for x in self._captured)]
        values.update(zip(graph.outputs, replay(graph, inputs), strict=True))
        return _filled(self._result, values)


def _usable(x: Tensor) -> Tensor:
    """While only specs are wanted, a tensor of another graph is replaced by one of this graph that has its type."""
    return x if x.array is not None else ops.host_call(_unreadable, [], [x.type], pure=True)[0]
