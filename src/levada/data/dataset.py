"""The dataset that users hold, with the methods of `tf.data.Dataset`.

`name` labels nothing here, and `deterministic=False` only allows another order, so neither is used.
"""

from __future__ import annotations

import functools
import itertools
import math
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.autograph import converted
from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import batching, caching, combining, sources, stages, threads
from levada.data.mapping import Mapper
from levada.data.pipeline import DatasetSpec, Length, Pipeline, Run, Source
from levada.data.recording import mapping_when_run, when_run
from levada.data.specs import Element, TensorSpec, normalized
from levada.data.streams import OpStream, Stream
from levada.data.threads import AUTOTUNE
from levada.formats.errors import NotFoundError
from levada.ops.subgraphs import leaves_of

INFINITE_CARDINALITY, UNKNOWN_CARDINALITY = -1, -2
Function = Callable[..., Any]


def _count(name: str, value: Any, least: int = 1) -> Any:
    """An integer argument; None while a function that makes the dataset is being traced."""
    count = ops.integer(int(value) if isinstance(value, float) and value.is_integer() else value)
    if count is not None and count < least:
        raise ShapeError(f"{name} must be at least {least}, but is {count}.")
    return count


def _count_or_all(value: Any) -> Any:
    """Any negative count is -1, which stands for all."""
    count = _count("count", value, -sys.maxsize)
    return count and max(count, -1)


def _workers(calls: Any) -> int:
    if calls is None:
        return 1
    return threads.core_count() if calls == AUTOTUNE else _count("num_parallel_calls", calls)


class Dataset(Pipeline):
    """A sequence of elements, each a nest of tensors. Every method returns a new dataset and reads nothing."""

    _cuts: frozenset[str] = frozenset()
    _batch_size: int | None = None
    """If `batch` made it."""

    @staticmethod
    @when_run
    def from_tensors(tensors: Any, name: Any = None) -> Dataset:
        return Dataset(*sources.single(tensors))

    @staticmethod
    @when_run
    def from_tensor_slices(tensors: Any, name: Any = None) -> Dataset:
        """A dataset of the rows of an array, or of a structure of arrays."""
        return Dataset(*sources.slices(tensors))

    @staticmethod
    @when_run
    def from_generator(
        generator: Function,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Sequence[Any] | None = None,
        output_signature: Any = None,
        name: Any = None,
    ) -> Dataset:
        if output_signature is None:
            output_signature = sources.signature_from(output_types, output_shapes)
        return Dataset(*sources.generated(generator, args or (), output_signature))

    @staticmethod
    @when_run
    def range(*args: Any, output_type: Any = dtypes.int64, name: Any = None) -> Dataset:
        return Dataset(*sources.span(args, output_type))

    @staticmethod
    @when_run
    def counter(start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64, name: Any = None) -> Dataset:
        return Dataset(*sources.counter(start, step, dtype))

    @staticmethod
    @when_run
    def list_files(file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: Any = None) -> Dataset:
        if isinstance(file_pattern, Tensor) and file_pattern.array is None:
            return Dataset(TensorSpec((), dtypes.string), lambda run: iter(()))
        if not (files := sources.matching(file_pattern)):
            raise NotFoundError(f"No files match {', '.join(sources.paths(file_pattern))}.")
        dataset = Dataset.from_tensor_slices(list(map(os.fsencode, files)))
        return dataset if shuffle is False else dataset.shuffle(len(files), seed)

    @staticmethod
    @when_run
    def zip(*args: Any, datasets: Any = None, name: Any = None) -> Dataset:
        """A dataset whose elements hold one from each of these, until the shortest ends."""
        return Dataset(*combining.zipped(datasets or (args[0] if len(args) == 1 else args)))

    @staticmethod
    @when_run
    def sample_from_datasets(
        datasets: Sequence[Dataset],
        weights: Any = None,
        seed: Any = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        anew = bool(rerandomize_each_iteration)
        return Dataset(*combining.sampled(datasets, weights, OpStream(seed, anew), stop_on_empty_dataset, anew))

    @staticmethod
    @when_run
    def choose_from_datasets(
        datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        return Dataset(*combining.chosen(datasets, choice_dataset, stop_on_empty_dataset))

    @when_run
    def concatenate(self, dataset: Dataset, name: Any = None) -> Dataset:
        return Dataset(*combining.concatenated(self, dataset))

    def _selection(self, source: Source, length: Length, *streams: Stream) -> Dataset:
        """A stage that only picks and orders what the source gives, so that a table stays a table."""
        return Dataset(self.element_spec, source, length, (*self.streams, *streams), self.columns)

    def _sliced(self, start: Any, stop: Any, step: Any = 1) -> Dataset:
        length = self.length
        if length is not None and None not in (start, stop, step):
            end = min(length, stop)
            length = end if end == math.inf else len(range(start, end, step))
        stop = None if stop == math.inf else stop
        cut = stages.sliced if self.columns is None else itertools.islice  # A table's rows cannot fail.
        return self._selection(lambda run: cut(self.source(run), start, stop, step), length)

    @when_run
    def take(self, count: Any, name: Any = None) -> Dataset:
        """At most the first `count` elements."""
        count = _count_or_all(count)
        self._warn_of_leak("take", count)
        return self._sliced(0, math.inf if count == -1 else count)

    @when_run
    def skip(self, count: Any, name: Any = None) -> Dataset:
        count = _count_or_all(count)
        self._warn_of_leak("skip", count)
        return self._sliced(0, 0) if count == -1 else self._sliced(count, math.inf)

    def _warn_of_leak(self, cut: str, count: int | None) -> None:
        """Once `take` and `skip` have split this dataset in two, if its order changes from pass to pass."""
        if count in (None, -1, 0) or cut in self._cuts:
            return
        self._cuts |= {cut}
        if len(self._cuts) == 2 and any(isinstance(x, OpStream) and x.reshuffles for x in self.streams):
            warnings.warn(
                "`take` and `skip` split a dataset that is shuffled anew for each pass, so the parts overlap, "
                "and a model is trained on what it is validated on. Split it before shuffling, shuffle with "
                "reshuffle_each_iteration=False, or give a folder's reader `validation_split`.",
                stacklevel=4,
            )

    @when_run
    def shard(self, num_shards: Any, index: Any, name: Any = None) -> Dataset:
        num_shards, index = _count("num_shards", num_shards), _count("index", index, 0)
        if None not in (num_shards, index) and index >= num_shards:
            raise ShapeError(f"The index must be less than num_shards, {num_shards}, but is {index}.")
        return self._sliced(index, math.inf, num_shards)

    @when_run
    def repeat(self, count: Any = None, name: Any = None) -> Dataset:
        """The elements `count` times over, or for ever."""
        count = _count_or_all(-1 if count is None else count)
        if 0 in (count, self.length):
            length: Length = 0
        else:
            length = math.inf if count == -1 else None if None in (count, self.length) else count * self.length
        return self._selection(lambda run: stages.repeated(lambda: self.source(run), count), length)

    @when_run
    def shuffle(
        self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: bool | None = True, name: Any = None
    ) -> Dataset:
        """Draw the elements at random from a buffer of `buffer_size`."""
        size = _count("buffer_size", buffer_size, UNKNOWN_CARDINALITY)
        size = sys.maxsize if size == UNKNOWN_CARDINALITY else _count("buffer_size", buffer_size)
        is_fixed = reshuffle_each_iteration is not None and not reshuffle_each_iteration
        stream = OpStream(seed, reshuffles=not is_fixed and size != 1)

        def source(run: Run) -> Iterator[Any]:
            generator = np.random.default_rng(stream.seed if is_fixed else run.draw(stream))
            return stages.shuffled(self.source(run), size, generator)

        return self._selection(source, self.length, stream)

    @when_run
    def cache(self, filename: Any = "", name: Any = None) -> Dataset:
        """Keep the elements of the first whole pass, in memory or in a file, for the passes that follow."""
        if prefix := sources.paths(filename)[0]:
            return Dataset(self.element_spec, caching.in_file(self, prefix), self.length)
        return Dataset(self.element_spec, caching.in_memory(self), self.length, (), self.columns)

    @when_run
    def prefetch(self, buffer_size: Any, name: Any = None) -> Dataset:
        """Prepare elements ahead of their use."""
        size = 2 if buffer_size == AUTOTUNE else _count("buffer_size", buffer_size, 0)
        if self.columns is not None or size == 0:  # Taking a table's rows is quicker than waking a thread.
            return self._selection(self.source, self.length)
        return self._selection(lambda run: threads.prefetched(self.source(run), size), self.length)

    @when_run
    def ignore_errors(self, log_warning: bool = False, name: Any = None) -> Dataset:
        def is_element(item: Any) -> bool:
            if isinstance(item, Exception) and log_warning:
                warnings.warn(f"An element was left out: {item}", stacklevel=1)
            return not isinstance(item, Exception)

        return self._selection(lambda run: filter(is_element, self.source(run)), None)

    @when_run
    def batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_calls: Any = None,
        deterministic: Any = None,
        name: Any = None,
    ) -> Dataset:
        """Stack every `batch_size` elements into one."""
        size = _count("batch_size", batch_size)
        batches = Dataset(*batching.stacked(self, size, bool(drop_remainder)))
        batches._batch_size = size
        return batches

    @when_run
    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: bool = False,
        name: Any = None,
    ) -> Dataset:
        size = _count("batch_size", batch_size)
        return Dataset(*batching.padded(self, size, bool(drop_remainder), padded_shapes, padding_values))

    @when_run
    def ragged_batch(self, batch_size: Any, drop_remainder: bool = False, name: Any = None) -> Dataset:
        return Dataset(*batching.ragged(self, _count("batch_size", batch_size), bool(drop_remainder)))

    @when_run
    def unbatch(self, name: Any = None) -> Dataset:
        return Dataset(*batching.unbatched(self))

    def rebatch(self, batch_size: Any, drop_remainder: bool = False, name: Any = None) -> Dataset:
        return self.unbatch().batch(batch_size, drop_remainder)

    @when_run
    def window(
        self, size: Any, shift: Any = None, stride: Any = 1, drop_remainder: bool = False, name: Any = None
    ) -> Dataset:
        size, stride = _count("size", size), _count("stride", stride)
        shift, specs = size if shift is None else _count("shift", shift), self.specs

        def nested(window: list[Element]) -> list[Element]:
            return [[listed(spec, [[item[which]] for item in window]) for which, spec in enumerate(specs)]]

        def source(run: Run) -> Iterator[Any]:
            return stages.each(nested, stages.windows(self.elements(run), size, shift, stride, drop_remainder))

        length = self.length
        if None in (size, shift, stride):
            length = None
        elif length not in (None, math.inf):
            length = len(range(0, length - ((size - 1) * stride if drop_remainder else 0), shift))
        return Dataset(nest.map_structure(DatasetSpec, self.element_spec), source, length, self.streams)

    def _through(self, mapper: Mapper, element_spec: Any, source: Source, length: Length = None) -> Dataset:
        return Dataset(element_spec, source, length, (*self.streams, *mapper.streams))

    @mapping_when_run
    def map(
        self, map_func: Function, num_parallel_calls: Any = None, deterministic: Any = None, name: Any = None
    ) -> Dataset:
        """Apply a function to each element."""
        mapper, workers = Mapper(map_func, self), _workers(num_parallel_calls)

        def source(run: Run) -> Iterator[Any]:
            return (x if isinstance(x, Exception) else x[1] for x in mapper.pairs(run, workers))

        return self._through(mapper, mapper.element_spec, source, self.length)

    def _tested(self, predicate: Function, keep: Function) -> Dataset:
        mapper = Mapper(predicate, self)
        spec = mapper.element_spec
        if getattr(spec, "dtype", None) is not dtypes.bool_ or spec.shape.rank:
            raise ShapeError(f"The predicate must return one bool, but returns {spec}.")

        def source(run: Run) -> Iterator[Any]:
            kept = keep(lambda pair: isinstance(pair, Exception) or pair[1][0], mapper.pairs(run))
            return (x if isinstance(x, Exception) else x[0] for x in kept)

        return self._through(mapper, self.element_spec, source)

    @mapping_when_run
    def filter(self, predicate: Function, name: Any = None) -> Dataset:
        return self._tested(predicate, filter)

    @mapping_when_run
    def take_while(self, predicate: Function, name: Any = None) -> Dataset:
        return self._tested(predicate, itertools.takewhile)

    def flat_map(self, map_func: Function, name: Any = None) -> Dataset:
        return self.interleave(map_func, cycle_length=1, block_length=sys.maxsize)

    @mapping_when_run
    def interleave(
        self,
        map_func: Function,
        cycle_length: Any = None,
        block_length: Any = None,
        num_parallel_calls: Any = None,
        deterministic: Any = None,
        name: Any = None,
    ) -> Dataset:
        mapper, threaded = Mapper(map_func, self), _workers(num_parallel_calls) > 1
        if not isinstance(mapper.element_spec, DatasetSpec):
            raise TypeError(f"The function must return a dataset, but returns {mapper.element_spec}.")
        cycle = threads.core_count() if cycle_length in (None, AUTOTUNE) else _count("cycle_length", cycle_length)
        block = 1 if block_length is None else _count("block_length", block_length)

        def source(run: Run) -> Iterator[Any]:
            def started(pair: Any) -> Iterator[Any]:
                if isinstance(pair, Exception):
                    return iter([pair])
                _, (inner,) = pair
                return inner.in_new_run(inner.elements, run.is_peek)

            opened = map(started, mapper.pairs(run))
            ahead = (threads.prefetched(inner, 2 * block) for inner in opened) if threaded else opened
            return stages.interleaved(ahead, cycle, block)

        return self._through(mapper, mapper.element_spec.element_spec, source)

    @mapping_when_run
    def group_by_window(
        self,
        key_func: Function,
        reduce_func: Function,
        window_size: Any = None,
        window_size_func: Function | None = None,
        name: Any = None,
    ) -> Dataset:
        if (window_size is None) == (window_size_func is None):
            raise ValueError("Give one of window_size and window_size_func.")
        keys = Mapper(key_func, self)
        sizes = window_size_func and Mapper(window_size_func, Dataset.range(1))

        def size_of(run: Run, key: int) -> int:
            return int(sizes([np.array(key, np.int64)], sizes.states(run))[0] if sizes else window_size)

        def nested(group: tuple[int, list[Element]]) -> list[Element]:
            return [[np.array(group[0], np.int64), listed(self.element_spec, group[1])]]

        def source(run: Run) -> Iterator[Any]:
            keyed = stages.each(lambda pair: [(int(pair[1][0]), pair[0])], keys.pairs(run))
            return stages.each(nested, stages.grouped(keyed, functools.partial(size_of, run)))

        streams = (*self.streams, *keys.streams, *(sizes.streams if sizes else ()))
        return Dataset((Dataset.range(0).element_spec, self.spec), source, None, streams).flat_map(reduce_func)

    def bucket_by_sequence_length(
        self,
        element_length_func: Function,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: bool = False,
        name: Any = None,
    ) -> Dataset:
        if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
            raise ValueError("bucket_batch_sizes must have one more element than bucket_boundaries.")

        def bucket(*element: Any) -> Tensor:
            return ops.reduce_sum(
                ops.cast(converted(element_length_func)(*element) >= np.array(bucket_boundaries), "int64")
            )

        def size(key: Tensor) -> Tensor:
            return ops.gather(bucket_batch_sizes, key)

        @when_run
        def batch(key: Tensor, window: Dataset) -> Dataset:
            if no_padding:
                return window.batch(size(key), drop_remainder)
            shapes = padded_shapes
            if pad_to_bucket_boundary and (number := ops.integer(key)) is not None:
                if number == len(bucket_boundaries):
                    raise InvalidArgumentError(
                        "With pad_to_bucket_boundary, each length must be below the last one."
                    )
                shapes = batching.bounded_shapes(window, padded_shapes, bucket_boundaries[number] - 1)
            return window.padded_batch(size(key), shapes, padding_values, drop_remainder)

        return self.group_by_window(bucket, batch, window_size_func=size)

    def enumerate(self, start: Any = 0, name: Any = None) -> Dataset:
        return Dataset.zip(Dataset.counter(start), self)

    @when_run
    def unique(self, name: Any = None) -> Dataset:
        def source(run: Run) -> Iterator[Any]:
            seen = set()
            for element in self.elements(run):
                if isinstance(element, Exception):
                    yield element
                elif (key := element[0].item()) not in seen:
                    seen.add(key)
                    yield element

        if nest.is_nested(self.element_spec) or self.element_spec.shape.rank:
            raise TypeError(f"unique takes a dataset of scalars, not of {self.element_spec}.")
        return Dataset(self.element_spec, source, None, self.streams)

    @mapping_when_run
    def scan(self, initial_state: Any, scan_func: Function, name: Any = None) -> Dataset:
        return Dataset(*combining.scanned(self, initial_state, scan_func))

    def reduce(self, initial_state: Any, reduce_func: Function, name: Any = None) -> Any:
        def step(state: Any, element: Any) -> tuple[Any, Any]:
            return (converted(reduce_func)(state, element),) * 2

        if context.trace is not None:
            start = normalized(initial_state)
            shapes = [x.type.shape if isinstance(x, Tensor) else None for x in leaves_of(start)]
            return self.for_each(converted(reduce_func), start, None, [x and (None,) * len(x) for x in shapes])
        state = Dataset.from_tensors(initial_state).get_single_element()
        for state in self.scan(initial_state, step):  # noqa: B007
            pass
        return state

    def get_single_element(self, name: Any = None) -> Any:
        if context.trace is not None:
            first, second = (iterator := iter(self)).get_next_as_optional(), iterator.get_next_as_optional()
            ops.require(first.has_value(), "The dataset has no element.")
            ops.require(~second.has_value(), "The dataset has more than one element.")
            return first.get_value()
        if len(found := list(self._sliced(0, 2))) != 1:
            raise InvalidArgumentError(f"The dataset has {'more than one' if found else 'no'} element.")
        return found[0]

    def as_numpy_iterator(self) -> NumpyIterator:
        return NumpyIterator(iter(self))

    def cardinality(self) -> Tensor:
        if self.length is None and self.arguments:
            return ops.host_call(*self.on_host(Dataset.cardinality), [TensorType(dtypes.int64, ())])[0]
        special = {None: UNKNOWN_CARDINALITY, math.inf: INFINITE_CARDINALITY}
        return convert(special.get(self.length, self.length), dtypes.int64)

    # What Python's builtins do to a dataset in converted code.

    def _builtin_len(self) -> Tensor:
        count = self.cardinality()
        ops.require(count >= 0, "len() needs a dataset whose length is known and finite.")
        return count

    @staticmethod
    def _builtin_map(function: Function, *datasets: Any) -> Any:
        if not all(isinstance(x, Dataset) for x in datasets):
            return NotImplemented
        return (datasets[0] if len(datasets) == 1 else Dataset.zip(datasets)).map(function)

    @staticmethod
    def _builtin_filter(predicate: Function, dataset: Dataset) -> Dataset:
        return dataset.filter(predicate)

    def _builtin_any(self) -> Any:
        return self.for_each(lambda _, x: x, False, lambda found: ~found)

    def _builtin_all(self) -> Any:
        return self.for_each(lambda _, x: x, True, lambda holds: holds)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        return transformation_func(self)

    @when_run
    def with_options(self, options: Any, name: Any = None) -> Dataset:
        """Options tune TensorFlow's scheduler, and change no element."""
        return self._selection(self.source, self.length)


def listed(element_spec: Any, elements: list[Element]) -> Dataset:
    return Dataset(element_spec, lambda run: iter(elements), len(elements))


class NumpyIterator:
    def __init__(self, elements: Iterator[Any]) -> None:
        self._elements = elements

    def __iter__(self) -> NumpyIterator:
        return self

    def __next__(self) -> Any:
        return nest.map_structure(lambda x: x.numpy() if isinstance(x, Tensor) else x, next(self._elements))

    next = __next__
