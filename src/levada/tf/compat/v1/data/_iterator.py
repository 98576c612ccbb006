"""Iterators in a graph. Each session has its own position in each of them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core import dtypes, nest
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data.optional import Optional, absent
from levada.data.pipeline import Pipeline, parts_of
from levada.data.sparse import SparseTensor, SparseTensorSpec
from levada.data.specs import Element, TensorSpec, components_of, flatten_like, values_of
from levada.tf._conventions import active_graph
from levada.tf.compat.v1._defaults import running_session
from levada.tf.compat.v1._resources import Resource, call_on_host, state_behind
from levada.tf.compat.v1._store import Store
from levada.tf.compat.v1.data._dataset import Described
from levada.tf.compat.v1.data._recipes import Recipe
from levada.tf.errors import FailedPreconditionError, OutOfRangeError


def _tensors_of(dataset: Pipeline) -> list[Tensor]:
    return [need for need in getattr(dataset, "needs", ()) if isinstance(need, Tensor)]


def _started(dataset: Pipeline, arrays: Sequence[Any]) -> Any:
    """A pass over a dataset in the running session, given the values of its tensors."""
    if not isinstance(dataset, Recipe):
        return dataset.start()
    values = {x: Tensor.of(np.asarray(y, x.dtype.numpy)) for x, y in zip(_tensors_of(dataset), arrays, strict=True)}
    for stream in dataset.seeded:
        stream.starts = 0
    return dataset.built({Store: running_session().store, **values}).start()


def _element_op(
    graph: Any, kind: str, element_spec: Any, take: Callable[..., Element], inputs: Sequence[Any], name: Any = None
) -> Any:
    """The nested results of an operation that gives the element that `take` does."""
    specs = nest.flatten(element_spec)
    is_plain = all(type(spec) is TensorSpec for spec in specs)

    def get_next(*arrays: np.ndarray) -> tuple[Any, ...]:
        element = take(*arrays)
        return tuple(element if is_plain else components_of(parts_of(specs, values_of(element))))

    parts = iter(call_on_host(graph, kind, get_next, inputs, [x for spec in specs for x in spec.types()], name))
    return nest.pack_like(element_spec, [spec.assemble(parts) for spec in specs])


class _GraphOptional(Optional):
    def get_value(self, name: Any = None) -> Any:
        def take(is_present: np.ndarray, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
            if not is_present:
                raise InvalidArgumentError("The given optional does not have a value.")
            return arrays

        specs = nest.flatten(self.element_spec)
        types = [x for spec in specs for x in spec.types()]
        parts = iter(call_on_host(active_graph(), "OptionalGetValue", take, self._parts, types, name))
        return nest.pack_like(self.element_spec, [spec.assemble(parts) for spec in specs])


class _Position:
    def __init__(self, one_shot: Pipeline | None) -> None:
        self.elements: Any = None
        self._one_shot, self._lock = one_shot, threading.Lock()

    def take(self) -> Element:
        with self._lock:
            if self.elements is None:
                if self._one_shot is None:
                    raise FailedPreconditionError(
                        "GetNext() failed because the iterator has not been initialized.",
                        remedy="Run its initializer in this session first.",
                    )
                self.elements = _started(self._one_shot, running_session().run(_tensors_of(self._one_shot)))
            if (element := next(self.elements, None)) is None:
                raise OutOfRangeError("End of sequence.")
            return element

    def close(self) -> None:
        self.elements = iter(())


def _specs(types: Any, shapes: Any, classes: Any) -> Any:
    def each(given: Any) -> list[Any]:
        return [None] * len(nest.flatten(types)) if given is None else flatten_like(types, given)

    described = zip(nest.flatten(types), each(shapes), each(classes), strict=True)
    specs = [
        (SparseTensorSpec if kind is SparseTensor else TensorSpec)(shape, dtype) for dtype, shape, kind in described
    ]
    return nest.pack_like(types, specs)


class Iterator(Resource, Described):
    def __init__(self, element_spec: Any, shared_name: str | None = None, one_shot: Pipeline | None = None) -> None:
        super().__init__("IteratorV2", lambda: _Position(one_shot), shared_name)
        self.element_spec = element_spec
        self._initializer: Any = None
        self._string_handle = self._handle("IteratorToStringHandle")
        self._chooser: list[Any] = []
        """The handle of the iterator that this one reads from, if it has no position of its own."""

    @staticmethod
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None, output_classes: Any = None
    ) -> Iterator:
        return Iterator(_specs(output_types, output_shapes, output_classes), shared_name)

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        iterator = Iterator(_specs(output_types, output_shapes, output_classes))
        iterator._chooser.append(string_handle)
        return iterator

    @property
    def initializer(self) -> Any:
        if self._initializer is None:
            raise ValueError("This iterator has no initializer: it is one-shot, or needs `make_initializer`.")
        return self._initializer

    def _position(self, *handles: np.ndarray) -> _Position:
        return state_behind(*handles) if handles else self.state()

    def make_initializer(self, dataset: Pipeline, name: str | None = None) -> Any:
        wanted, given = self.element_spec, dataset.element_spec
        if not nest.same_structure(wanted, given):
            raise ValueError(f"The iterator's elements are {wanted}, but the dataset's are nested as {given}.")
        for ours, theirs in zip(nest.flatten(wanted), nest.flatten(given), strict=True):
            if ours != theirs and not (type(ours) is type(theirs) and ours.is_compatible_with(theirs)):
                raise TypeError(f"The iterator's elements are {wanted}, but the dataset's are {given}.")

        def initialize(*arrays: np.ndarray) -> None:
            count = len(self._chooser)
            self._position(*arrays[:count]).elements = _started(dataset, arrays[count:])

        inputs = [*self._chooser, *_tensors_of(dataset)]
        return call_on_host(self.graph, "MakeIterator", initialize, inputs, name=name or "make_initializer")

    def get_next(self, name: str | None = None) -> Any:
        def take(*handles: np.ndarray) -> Element:
            return self._position(*handles).take()

        return _element_op(self.graph, "IteratorGetNext", self.element_spec, take, self._chooser, name)

    def get_next_as_optional(self) -> Optional:
        specs = nest.flatten(self.element_spec)
        types = [x for spec in specs for x in spec.types()]

        def take(*handles: np.ndarray) -> tuple[Any, ...]:
            try:
                element = self._position(*handles).take()
            except OutOfRangeError:
                return absent(types)
            return True, *components_of(parts_of(specs, values_of(element)))

        results = [TensorType(dtypes.bool_, ()), *(x.with_shape(x.shape and [None] * x.rank) for x in types)]
        parts = call_on_host(self.graph, "IteratorGetNextAsOptional", take, self._chooser, results)
        return _GraphOptional(self.element_spec, parts)

    def string_handle(self, name: str | None = None) -> Any:
        """It is made with the iterator, so that it can be asked for once the graph is finalized."""
        return self._chooser[0] if self._chooser else self._string_handle


def make_one_shot_iterator(dataset: Pipeline) -> Any:
    return iter(dataset) if active_graph() is None else Iterator(dataset.element_spec, one_shot=dataset)


def make_initializable_iterator(dataset: Pipeline, shared_name: str | None = None) -> Iterator:
    if active_graph() is None:
        raise RuntimeError("An initializable iterator needs a graph. With eager execution, loop over the dataset.")
    iterator = Iterator(dataset.element_spec, shared_name)
    iterator._initializer = iterator.make_initializer(dataset, "MakeIterator")
    return iterator


def single_element(dataset: Pipeline) -> Any:
    def take(*arrays: np.ndarray) -> Element:
        elements = _started(dataset, arrays) if graph else dataset.start()
        if (element := next(elements, None)) is None or next(elements, None) is not None:
            raise InvalidArgumentError(f"The dataset has {'no' if element is None else 'more than one'} element.")
        return element

    if (graph := active_graph()) is None:
        return nest.pack_like(dataset.element_spec, values_of(take()))
    return _element_op(graph, "DatasetToSingleElement", dataset.element_spec, take, _tensors_of(dataset))
