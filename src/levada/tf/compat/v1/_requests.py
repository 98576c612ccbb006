"""What a program asks of `Session.run`: fetches and feeds, as it spells them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes, shapes
from levada.core.conversion import as_array
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable
from levada.tf.compat.v1._elements import InGraph, Operation
from levada.tf.compat.v1._graph import Graph
from levada.tf.compat.v1._planning import Source, check_fed, initial_values, needed, subgraph
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1._store import Store


class SparseTensorValue(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class IndexedSlicesValue(NamedTuple):
    values: Any
    indices: Any
    dense_shape: Any


def _parts(x: Any) -> tuple[Any, ...] | None:
    """The tensors that a sparse value is made of."""
    if isinstance(x, ops.Rows):
        return IndexedSlicesValue(x.values, x.indices, x.dense_shape)
    return SparseTensorValue(x.indices, x.values, x.dense_shape) if hasattr(x, "dense_shape") else None


def _source(graph: Graph, element: Operand) -> Source:
    return element if isinstance(element, Variable) else graph.recording.own(element.as_tensor())


class Request:
    """Fetches, flat, and the keys of a feed dictionary."""

    def __init__(self, graph: Graph, fetches: Sequence[Any], keys: Sequence[Any], store: Store) -> None:
        self._graph = graph
        self._outputs: list[Source] = []
        self._targets: list[Operation] = []
        self._builders = [self._fetch(fetch) for fetch in fetches]
        self._fed: list[tuple[Source, str]] = []
        self._splitters = [self._feed(key) for key in keys]
        fed = [x for x, _ in self._fed]
        running = needed(graph.recording, [*self._outputs, *self._targets], fed)
        stand_ins = initial_values(graph.recording, running, fed, store)
        self.is_provisional = bool(stand_ins)
        """Whether it holds only until more variables have been initialized."""
        self.redrawn = [x.redraws for x in running if isinstance(x, Operation) and x.redraws is not None]
        self.subgraph = subgraph(graph.recording, self._outputs, self._targets, fed, stand_ins)
        check_fed(graph.recording, self.subgraph)
        self.flags = [number for number, (x, _) in enumerate(self._fed) if x.dtype is dtypes.bool_]
        """The feeds that may choose between branches, such as those for training and for testing."""
        self.plans: dict[Any, Any] = {}

    def _fetch(self, fetch: Any) -> Callable[[Iterator[Tensor]], Any]:
        """Note what to compute, and give the function that picks it from the results."""
        if (parts := _parts(fetch)) is not None:
            builders = [self._fetch(part) for part in parts]
            return lambda results: type(parts)(*(build(results) for build in builders))
        try:
            element = self._graph.as_graph_element(fetch)
        except TypeError as error:
            raise invalid_fetch(fetch) from error
        except KeyError as error:
            raise ValueError(f"Cannot fetch {fetch!r}. {error.args[0]}") from error
        if isinstance(element, Operation):
            self._targets.append(element)
            return lambda results: None
        self._outputs.append(_source(self._graph, element))
        return lambda results: next(results).numpy()

    def _feed(self, key: Any) -> Callable[[Any], Sequence[Any]]:
        """Note what is fed, and give the function that splits a value into its arrays."""
        if (parts := key if isinstance(key, tuple) else _parts(key)) is not None:
            splitters = [self._feed(part) for part in parts]
            return lambda values: [x for split, value in zip(splitters, values, strict=True) for x in split(value)]
        try:
            element = self._graph.as_graph_element(key, allow_operation=False)
        except (KeyError, TypeError, ValueError) as error:
            raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error.args[0]}") from error
        source, name = _source(self._graph, element), getattr(element, "name", str(element))
        if source in self._graph.recording.unfeedable:
            raise ValueError(f"Tensor {name} may not be fed: its value has decided a shape, an axis or a branch.")
        self._fed.append((source, name))
        return lambda value: (value,)

    def inputs(self, values: Any) -> list[Tensor]:
        flat = [x for split, value in zip(self._splitters, values, strict=True) for x in split(value)]
        return [_fed_tensor(value, x.type, name) for value, (x, name) in zip(flat, self._fed, strict=True)]

    def results(self, tensors: Sequence[Tensor]) -> list[Any]:
        remaining = iter(tensors)
        return [build(remaining) for build in self._builders]


def invalid_fetch(fetch: Any) -> TypeError:
    return TypeError(
        f"Fetch argument {fetch!r} has invalid type {type(fetch)}: it must be a tensor, an operation or a name. "
        "Was the name of a tensor given to the result of an earlier run?"
    )


def _fed_tensor(value: Any, declared: TensorType, name: str) -> Tensor:
    """A copy, since a variable or a queue may keep it while the program changes its own array."""
    if isinstance(value, InGraph):
        raise TypeError(f"The value of a feed cannot be a tf.Tensor, as that for {name!r} is. Fetch it first.")
    dtype = declared.dtype
    array = as_array(value, dtype) if dtype is dtypes.string else np.array(value, dtype.numpy, order="C")
    if not shapes.compatible(declared.shape, array.shape):
        shape = TensorShape(declared.shape)
        raise ValueError(
            f"Cannot feed value of shape {array.shape} for Tensor {name!r}, which has shape '{shape}'."
        )
    return Tensor(TensorType(dtype, array.shape), array)
