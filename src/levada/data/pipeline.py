"""What a dataset is made of, and how it is iterated."""

from __future__ import annotations

import copy
import dis
import itertools
import math
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from types import FrameType, MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from levada import ops
from levada.core import dtypes, nest
from levada.core.dispatch import apply_all, context, eagerly, out_of_scope
from levada.core.errors import OpError, SymbolicValueError
from levada.core.graph import Trace
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.data.errors import OutOfRangeError
from levada.data.loops import Reader, loop_over
from levada.data.optional import Optional, absent
from levada.data.sketching import sketching
from levada.data.specs import Compound, Element, Spec, TensorSpec, components_of, values_of
from levada.data.streams import Argument, Stream
from levada.ops.handles import HANDLE, acquire, handle_of, object_of
from levada.ops.host import Consume
from levada.runtime.function import Resource

ENDLESS = 1000
"""A trace that takes so many elements and does nothing else is taken to be collecting them all."""

Values = Mapping[Tensor, np.ndarray]
"""What a pipeline's `arguments` are in one run of their graph."""


class Run(NamedTuple):
    """What the stages of one iterator share."""

    draws: dict[Stream, int]
    """The number of each stream's next draw."""
    is_peek: bool = False
    """Whether it only looks, and so does not count towards the next run's random choices."""
    values: Values = MappingProxyType({})

    def draw(self, stream: Stream, count: int = 1) -> int:
        """The state from which the stream's next `count` draws follow."""
        self.draws[stream] += count
        return stream.state(self.draws[stream] - count)


Source = Callable[[Run], Iterator[Any]]
Length = Any
"""A number of elements: an int, math.inf, or None if only reading them would tell."""


class Pipeline(Compound, ops.Traversable, Resource):
    """A sequence of elements that can be read any number of times.

    `source` starts a pass. A table is a pipeline with `columns`: its source gives row numbers, or arrays of them,
    so that shuffling and batching move no data, and rows are taken once, at the end.

    In place of an element that cannot be made, a source gives the exception and goes on. Later stages pass it on.
    """

    def __init__(
        self,
        element_spec: Any,
        source: Source,
        length: Length = None,
        streams: Sequence[Stream] = (),
        columns: Sequence[Tensor] | None = None,
    ) -> None:
        self.element_spec = element_spec
        self.source = source
        self.length = length
        self.streams = tuple(dict.fromkeys(streams))
        self.columns = columns
        self._is_sketch = sketching.is_active

    rebuilt: Callable[[Values], Pipeline] | None = None
    """Makes the pipeline that this one stands for, once its `arguments` have values."""

    _is_sketch = False

    @property
    def can_be_rebuilt(self) -> bool:
        """Whether `bound` gives a pipeline that can be read."""
        return self.rebuilt is not None or not self._is_sketch

    @property
    def arguments(self) -> list[Tensor]:
        """The tensors of the graph being traced that it is made from."""
        return list(dict.fromkeys(stream.tensor for stream in self.streams if isinstance(stream, Argument)))

    def kind(self) -> Hashable:
        return Pipeline, nest.structure(self.element_spec), *self.specs

    def accepts(self, other: Any) -> bool:
        if not isinstance(other, Pipeline) or not nest.same_structure(self.element_spec, other.element_spec):
            return False
        pairs = zip(self.specs, other.specs, strict=True)
        return all(a == b or (isinstance(a, TensorSpec) and a.is_compatible_with(b)) for a, b in pairs)

    def handle(self) -> Tensor:
        return Tensor(HANDLE, handle_of(self))

    def stand_in(self, handle: Tensor) -> Pipeline:
        return traced_dataset(self.element_spec, handle)

    def bound(self, values: Values) -> Pipeline:
        """The pipeline that can be read, given the values of its `arguments`."""
        if self.rebuilt is not None:
            return self.rebuilt(values)
        if not self.arguments:
            return self
        bound = copy.copy(self)
        bound.source = lambda run: self.source(run._replace(values=values))
        bound.streams = tuple(x for x in self.streams if not isinstance(x, Argument))
        return bound

    def standing_for(self, rebuilt: Callable[[Values], Pipeline], arguments: Sequence[Argument]) -> Self:
        """A pipeline of this one's spec and length, which is made by `rebuilt` each time that its graph runs."""

        def source(run: Run) -> Iterator[Any]:
            if not all(x.tensor in run.values for x in arguments):
                raise out_of_scope()
            return (made := rebuilt(run.values)).in_new_run(made.elements, run.is_peek)

        late = copy.copy(self)
        late.source, late.columns, late.rebuilt = source, None, rebuilt
        late.streams = tuple(arguments)
        return late

    def on_host(self, function: Callable[[Any], Any]) -> tuple[Callable[..., Any], list[Tensor]]:
        """A function for a host step, which gives `function` the bound pipeline, and that step's inputs."""
        inputs = self.arguments
        return lambda *arrays: function(self.bound(dict(zip(inputs, arrays, strict=True)))), inputs

    def for_each(
        self,
        step: Callable[[Any, Any], Any],
        start: Any,
        condition: Callable[[Any], Any] | None = None,
        invariants: Sequence[Dims | None] | None = None,
    ) -> Any:
        """Elements are read ahead unless they come from an iterator, a generator or a file, of unknown length."""
        specs, types, inputs = self.specs, _types(self.specs), self.arguments
        handles = [x.tensor for x in self.streams if isinstance(x, Argument) and x.is_handle]
        is_plain = all(type(spec) is TensorSpec for spec in specs)

        def open_dataset(*arrays: np.ndarray) -> Reader:
            values = dict(zip(inputs, arrays, strict=True))
            held = [object_of(values[x]) for x in handles]
            bound, lengths = self.bound(values), [getattr(x, "length", None) for x in held]
            reads_ahead = None not in lengths and (bound.length is not None or bool(inputs))
            if bound.columns is not None:
                numbers = ([np.asarray(index)] for index in bound.in_new_run(bound.source, peeking=False))
                return Reader(numbers, types, True, components_of(bound.columns))
            return Reader(
                bound.start() if is_plain else (_arrays(specs, x) for x in bound.start()), types, reads_ahead
            )

        def assembled(state: Any, parts: list[Tensor]) -> Any:
            return step(state, _assembled(self.element_spec, parts))

        if context.trace is None:
            return _for_each_eagerly(iter(self), step, start, condition)
        return loop_over(open_dataset, inputs, types, assembled, start, condition, invariants)

    def zipped(self, *others: Any) -> Pipeline:
        from levada.data.dataset import Dataset

        return Dataset.zip(tuple(x.rest() if isinstance(x, DatasetIterator) else x for x in (self, *others)))

    @property
    def specs(self) -> list[Any]:
        return nest.flatten(self.element_spec)

    @property
    def spec(self) -> DatasetSpec:
        return DatasetSpec(self.element_spec)

    @property
    def random_state(self) -> list[list[int]]:
        """All that decides the random choices of later passes."""
        return [[stream.seed, stream.starts] for stream in self.streams]

    @random_state.setter
    def random_state(self, state: Sequence[Sequence[int]]) -> None:
        for stream, (seed, starts) in zip(self.streams, state, strict=True):
            stream.seed, stream.starts = seed, starts

    def elements(self, run: Run) -> Iterator[Any]:
        """One pass, as part of a run that has started: elements, and exceptions."""
        if self.columns is None:
            return self.source(run)
        arrays = components_of(self.columns)
        return ([_rows(array, index) for array in arrays] for index in self.source(run))

    def start(self, peeking: bool = False) -> Pass:
        """The pass of a new run."""
        return Pass(self.in_new_run(self.elements, peeking))

    def in_new_run(self, source: Source, peeking: bool) -> Iterator[Any]:
        """What `source`, which reads this pipeline, gives in a run of its own."""
        if peeking:
            return source(Run({stream: stream.starts for stream in self.streams}, is_peek=True))
        firsts = {stream: stream.begin() for stream in self.streams}
        run = Run(dict(firsts))

        def ending() -> Iterator[Any]:
            for stream, first in firsts.items():
                stream.end(first, run.draws[stream])
            yield from ()

        return itertools.chain(source(run), ending())

    def __iter__(self) -> DatasetIterator:
        if context.trace is None:
            return DatasetIterator(self)
        return TracedIterator(self.element_spec, acquire(*self.on_host(DatasetIterator)))

    def __len__(self) -> int:
        if self.length in (None, math.inf):
            raise TypeError(f"The dataset's length is {'unknown' if self.length is None else 'infinite'}.")
        return int(self.length)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{type(self).__name__} element_spec={self.element_spec}>"


class Pass:
    """A source's elements, with its exceptions raised. Reading can go on after an op's error, as in TensorFlow."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items = items

    def __iter__(self) -> Pass:
        return self

    def __next__(self) -> Element:
        try:
            if isinstance(item := next(self._items), Exception):
                raise item
        except OpError:
            raise
        except BaseException:
            self.close()
            raise
        return item

    def close(self) -> None:
        """Drop the stages, which then stop their threads and close their files."""
        self._items = iter(())


def _rows(array: np.ndarray, index: Any) -> np.ndarray:
    return array.take(index, 0) if isinstance(index, np.ndarray) and index.ndim else array[index, ...]


class DatasetSpec(Spec):
    """The spec of a dataset that is a value in another."""

    def __init__(self, element_spec: Any) -> None:
        self.element_spec = element_spec

    def assemble(self, parts: Iterator[Tensor]) -> Pipeline:
        """A stand-in, from which a traced function can derive other datasets, but read nothing."""
        from levada.data.dataset import Dataset

        def unreadable(run: Run) -> Iterator[Element]:
            raise SymbolicValueError("A nested dataset has no elements while a function of it is being traced.")

        return Dataset(self.element_spec, unreadable)

    @property
    def resource(self) -> Pipeline:
        """What stands for such a dataset in a signature."""
        return self.assemble(iter(()))

    def loosened(self) -> Spec:
        return DatasetSpec(nest.map_structure(lambda spec: spec.loosened(), self.element_spec))

    def batched(self, size: int | None) -> Spec:
        raise TypeError("Nested datasets cannot be batched. Use flat_map(lambda window: window.batch(size)).")

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec}, TensorShape([]))"


class DatasetIterator(ops.Traversable, Resource):
    """One pass over a dataset. Closing or dropping it stops its threads and closes its files."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.element_spec = pipeline.element_spec
        self._outline = nest.structure(pipeline.element_spec)
        self._elements = pipeline.start()
        self._lock = threading.Lock()

    def kind(self) -> Hashable:
        return DatasetIterator, nest.structure(self.element_spec), *nest.flatten(self.element_spec)

    def handle(self) -> Tensor:
        return Tensor(HANDLE, handle_of(self))

    def stand_in(self, handle: Tensor) -> DatasetIterator:
        return TracedIterator(self.element_spec, handle)

    def __iter__(self) -> DatasetIterator:
        return self

    def __next__(self) -> Any:
        if context.trace is not None:
            check_not_endless(context.trace, sys._getframe(1))
            return self.get_next()
        with self._lock:
            if not context.tapes:
                return nest.unflatten(self._outline, values_of(next(self._elements)))
            with eagerly():
                return nest.unflatten(self._outline, values_of(next(self._elements)))

    next = __next__

    def _take(self) -> Element | None:
        with self._lock:
            return next(self._elements, None)

    def _on_host(self, function: Callable[[Element | None], Any], types: Sequence[TensorType]) -> Sequence[Tensor]:
        """`function` of the next element, each time that the graph runs."""

        def get_next(handle: np.ndarray) -> Any:
            return function(object_of(handle)._take())

        return apply_all(Consume(get_next, tuple(types), pure=False), [self.handle()])

    def get_next(self) -> Any:
        """The next element; in a graph, each time that the graph runs."""
        specs = nest.flatten(self.element_spec)

        def arrays(element: Element | None) -> tuple[np.ndarray, ...]:
            if element is None:
                raise OutOfRangeError("The iterator has reached the end of its dataset.")
            return _arrays(specs, element)

        if context.trace is None:
            if (value := next(self, self)) is self:
                arrays(None)
            return value
        return _assembled(self.element_spec, self._on_host(arrays, _types(specs)))

    def get_next_as_optional(self) -> Optional:
        specs = nest.flatten(self.element_spec)
        if any(isinstance(spec, DatasetSpec) for spec in specs):
            raise TypeError("get_next_as_optional cannot give a nested dataset.")
        types = _types(specs)

        def arrays(element: Element | None) -> tuple[np.ndarray, ...]:
            return absent(types) if element is None else (np.array(True), *_arrays(specs, element))

        return Optional(self.element_spec, self._on_host(arrays, [TensorType(dtypes.bool_, ()), *types]))

    def rest(self) -> Pipeline:
        """A pipeline that takes this iterator's remaining elements."""
        if context.trace is None:
            return Pipeline(self.element_spec, lambda run: iter(self._take, None))
        spec, handle = self.element_spec, self.handle()
        late = Pipeline(spec, lambda run: iter(()))
        return late.standing_for(
            lambda values: object_of(values[handle]).rest(), [Argument(handle, is_handle=True)]
        )

    def for_each(
        self,
        step: Callable[[Any, Any], Any],
        start: Any,
        condition: Callable[[Any], Any] | None = None,
        invariants: Sequence[Dims | None] | None = None,
    ) -> Any:
        return self.rest().for_each(step, start, condition, invariants)

    def zipped(self, *others: Any) -> Pipeline:
        return self.rest().zipped(*others)

    def close(self) -> None:
        with self._lock:
            self._elements.close()


class TracedIterator(DatasetIterator):
    """An iterator that exists only when its graph runs."""

    def __init__(self, element_spec: Any, handle: Tensor) -> None:
        self.element_spec, self._handle = element_spec, handle

    def handle(self) -> Tensor:
        return self._handle

    @property
    def _lock(self) -> Any:  # type: ignore[override]
        raise out_of_scope()


def check_not_endless(trace: Trace, caller: FrameType) -> None:
    """In a graph `next` always gives an element, so a `for` that was not converted, or `list`, would never end."""
    is_loop = dis.opname[caller.f_code.co_code[caller.f_lasti]] == "FOR_ITER"
    latest = trace.nodes[-ENDLESS:]
    if is_loop or (len(latest) == ENDLESS and all(isinstance(node.primitive, Consume) for node in latest)):
        raise SymbolicValueError("A Python loop over a dataset or an iterator cannot be part of a graph.")


def _for_each_eagerly(
    items: Iterator[Any], step: Callable[[Any, Any], Any], state: Any, condition: Callable[[Any], Any] | None
) -> Any:
    while (condition is None or condition(state)) and (item := next(items, items)) is not items:
        state = step(state, item)
    return state


def traced_dataset(element_spec: Any, handle: Tensor) -> Pipeline:
    """The dataset that a handle will give."""
    late = DatasetSpec(element_spec).resource
    return late.standing_for(lambda values: object_of(values[handle]), [Argument(handle, is_handle=True)])


def _types(specs: Sequence[Spec]) -> list[TensorType]:
    """Those of the tensors in which a graph gets an element. A nested dataset is a handle."""
    return [x for spec in specs for x in ([HANDLE] if isinstance(spec, DatasetSpec) else spec.types())]


def _arrays(specs: Sequence[Spec], element: Element) -> tuple[np.ndarray, ...]:
    def arrays(spec: Spec, value: Any) -> Element:
        if isinstance(value, np.ndarray):
            return [value]
        return [handle_of(value)] if isinstance(spec, DatasetSpec) else components_of(spec.parts(value))

    return tuple([x for spec, value in zip(specs, element, strict=True) for x in arrays(spec, value)])


def _assembled(element_spec: Any, tensors: Sequence[Tensor]) -> Any:
    parts = iter(tensors)

    def value(spec: Spec) -> Any:
        return (
            traced_dataset(spec.element_spec, next(parts))
            if isinstance(spec, DatasetSpec)
            else spec.assemble(parts)
        )

    return nest.map_structure(value, element_spec)


def parts_of(specs: Sequence[Spec], values: Sequence[Any]) -> list[Tensor]:
    return [part for spec, value in zip(specs, values, strict=True) for part in spec.parts(value)]
