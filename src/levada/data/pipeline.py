"""What a dataset is made of, and how it is iterated."""

from __future__ import annotations

import itertools
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.dispatch import context, eagerly
from levada.core.errors import OpError, SymbolicValueError
from levada.core.tensor import Tensor
from levada.data.errors import OutOfRangeError
from levada.data.specs import Compound, Element, Spec, components_of, values_of
from levada.data.streams import Stream


class Run(NamedTuple):
    """What the stages of one iterator share."""

    draws: dict[Stream, int]
    """The number of each stream's next draw."""
    is_peek: bool = False
    """Whether it only looks, and so does not count towards the next run's random choices."""

    def draw(self, stream: Stream, count: int = 1) -> int:
        """The state from which the stream's next `count` draws follow."""
        self.draws[stream] += count
        return stream.state(self.draws[stream] - count)


Source = Callable[[Run], Iterator[Any]]
Length = Any
"""A number of elements: an int, math.inf, or None if only reading them would tell."""


class Pipeline(Compound):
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
        if context.trace is not None:
            raise SymbolicValueError("A Python loop over a dataset cannot be part of a graph.")
        return DatasetIterator(self)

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

    def loosened(self) -> Spec:
        return DatasetSpec(nest.map_structure(lambda spec: spec.loosened(), self.element_spec))

    def batched(self, size: int | None) -> Spec:
        raise TypeError("Nested datasets cannot be batched. Use flat_map(lambda window: window.batch(size)).")

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec}, TensorShape([]))"


class DatasetIterator:
    """One pass over a dataset. Closing or dropping it stops its threads and closes its files."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.element_spec = pipeline.element_spec
        self._outline = nest.structure(pipeline.element_spec)
        self._elements = pipeline.start()
        self._lock = threading.Lock()

    def __iter__(self) -> DatasetIterator:
        if context.trace is not None:
            raise SymbolicValueError("A Python loop over an iterator cannot be part of a graph.")
        return self

    def __next__(self) -> Any:
        if context.trace is not None:
            return self.get_next()
        with self._lock:
            if not context.tapes:
                return nest.unflatten(self._outline, values_of(next(self._elements)))
            with eagerly():
                return nest.unflatten(self._outline, values_of(next(self._elements)))

    next = __next__

    def get_next(self) -> Any:
        """The next element; in a graph, each time that the graph runs."""
        specs = nest.flatten(self.element_spec)

        def get_next() -> tuple[Any, ...]:
            if (value := next(self, self)) is self:
                raise OutOfRangeError("The iterator has reached the end of its dataset.")
            return tuple(components_of(parts_of(specs, nest.flatten(value))))

        parts = iter(ops.host_call(get_next, [], [type for spec in specs for type in spec.types()]))
        return nest.unflatten(self._outline, [spec.assemble(parts) for spec in specs])

    def close(self) -> None:
        with self._lock:
            self._elements.close()


def parts_of(specs: Sequence[Spec], values: Sequence[Any]) -> list[Tensor]:
    return [part for spec, value in zip(specs, values, strict=True) for part in spec.parts(value)]
