"""Arrays, frames, generators, sequences and datasets, as batches of tensors."""

import functools
import itertools
import math
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.conversion import as_array
from levada.core.dtypes import as_dtype
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.keras.dialects import Dialect, differences
from levada.keras.engine.settings import settings
from levada.keras.utils.py_dataset import PyDataset, batches_of


class Batch(NamedTuple):
    """A nest of tensors, taken apart so that a step can be called without walking it."""

    outline: nest.Structure
    tensors: list[Any]
    """None stands where the data has no targets."""

    @staticmethod
    def of(data: Any) -> "Batch":
        data = _leaves_as(
            lambda leaf: leaf if type(leaf) is Tensor else Tensor.of(_standard(_as_array(leaf), copy=True)), data
        )
        return Batch(nest.structure(data), nest.flatten(data))

    @property
    def size(self) -> int:
        return next((x.dims[0] for x in self.tensors if x is not None and x.rank), 1)


def pack_x_y_sample_weight(x: Any, y: Any = None, sample_weight: Any = None) -> Any:
    if sample_weight is not None:
        return x, y, sample_weight
    return (x, y) if y is not None else (x,) if isinstance(x, tuple | list) else x


def unpack_x_y_sample_weight(data: Any) -> tuple[Any, Any, Any]:
    parts = tuple(data) if isinstance(data, tuple | list) else (data,)
    if not 1 <= len(parts) <= 3:
        raise ValueError(f"Data must be `x`, `(x, y)` or `(x, y, sample_weight)`, but it has {len(parts)} parts.")
    x, y, sample_weight = (*parts, None, None)[:3]
    return x, y, sample_weight


def _leaves_as(function: Callable[[Any], Any], data: Any) -> Any:
    """Apply a function to each array of a nest. Nested lists of numbers or strings are one array."""
    first = data
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(data, Mapping):
        return {key: _leaves_as(function, value) for key, value in data.items()}
    is_plain = isinstance(first, int | float | str | bytes | np.generic | list)
    if (isinstance(data, tuple) and first is not data[0]) or (isinstance(data, list | tuple) and not is_plain):
        parts = [_leaves_as(function, part) for part in data]
        return type(data)(*parts) if hasattr(data, "_fields") else type(data)(parts)
    return None if data is None else function(data)


def _as_array(values: Any) -> np.ndarray:
    """A pandas series is a column. A SciPy sparse matrix is made dense."""
    if isinstance(values, np.ndarray | Operand):
        array = np.asarray(values, copy=False if isinstance(values, Tensor) else None)
    else:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    array = array[:, None] if hasattr(values, "to_frame") else array
    return as_array(array) if array.dtype.kind in "OSU" else array


def _standard(array: np.ndarray, copy: bool | None = None) -> np.ndarray:
    return np.array(array, settings.floatx if array.dtype.kind == "f" else None, copy=copy, order="C")


def weighted(data: Any, class_weight: Mapping[Any, Any] | None) -> Any:
    """The data, with each sample's weight multiplied by that of its class. A class that is left out weighs 1.

    For several outputs, `class_weight` has a table or None under the name of each, in their order.
    """
    if not class_weight:
        return data
    x, y, sample_weight = unpack_x_y_sample_weight(data)
    if not any(isinstance(table, Mapping) for table in class_weight.values()):
        if len(targets := nest.flatten(_leaves_as(_as_array, y))) != 1 or y is None:
            raise ValueError(
                "`class_weight` needs targets, and for several outputs, a table under each one's name."
            )
        return x, y, _class_weights(targets[0], class_weight, *nest.flatten(_leaves_as(_as_array, sample_weight)))

    def of_outputs(values: Any) -> list[Any]:
        values = _leaves_as(_as_array, values)
        listed = [values.get(name) for name in class_weight] if isinstance(values, dict) else nest.flatten(values)
        return listed * len(class_weight) if len(listed) == 1 else listed

    return x, y, list(map(_class_weights, of_outputs(y), class_weight.values(), of_outputs(sample_weight)))


def _class_weights(labels: np.ndarray, table: Mapping[int, float] | None, given: np.ndarray | None) -> Any:
    if table is None:
        return given
    if labels.ndim > 1:
        labels = labels[..., 0] if labels.shape[-1] == 1 else labels.argmax(-1)
    weights = np.ones(labels.shape, settings.floatx)
    for label, weight in table.items():
        weights[np.round(labels) == int(label)] = weight
    return weights if given is None else (weights.T * given.T).T.reshape(labels.shape)


class Batches:
    """A source of epochs. With `steps`, an epoch is that many batches, and the next goes on where it stopped."""

    length: int | None = None
    """The number of batches in a pass over the data, if it is known."""

    restarts = True
    """Whether every epoch starts a new pass."""

    renews = True
    """Whether a new pass begins when the last has run out before an epoch's steps."""

    seed: int | None = None
    """What orders the passes, if they are shuffled and do not begin with the epochs. A backup keeps it."""

    is_used_up = _has_given = False
    _batches: Iterator[Batch] | None = None

    def __init__(self, steps: int | None) -> None:
        self._limit = None if steps is None or steps < 0 else math.ceil(steps)

    @property
    def steps(self) -> int | None:
        return self.length if self._limit is None else self._limit

    def _pass(self) -> Iterator[Batch]:
        raise NotImplementedError

    def _cutoff(self) -> int | None:
        return self._limit

    def epoch(self) -> Iterator[Batch]:
        is_fresh = self._batches is None or self.restarts or self._limit is None
        first = None if is_fresh else next(self._batches or iter(()), None)
        if is_fresh or (first is None and (self.renews or self._limit == self.length)):
            self._batches = self._pass()
            first = next(self._batches, None)
        if (first is None and not self._has_given) or self._limit == 0:
            raise ValueError("The data is empty: there is no batch in it.")
        self._has_given, self.is_used_up, count = True, first is None, 0
        if first is None:
            return warnings.warn("The data is used up. A generator must go on for all the epochs.", stacklevel=4)
        for batch in itertools.islice(itertools.chain([first], self._batches or ()), self._cutoff()):
            count += 1
            yield batch
        if self._limit is None:
            self.length = count
        elif count < self._limit:
            warnings.warn(
                f"The data ran out after {count} of {self._limit} steps. Repeat it, or take fewer.", stacklevel=4
            )

    def count_steps_as(self, dialect: Dialect, epochs: int | None) -> None:
        """Follow a dialect where the steps of an epoch are not the batches of a pass. Only `fit` has `epochs`."""
        if epochs is None:
            self.restarts = True
        elif not self.restarts and self._limit:
            self.renews = differences.USED_UP_DATA_STARTS_AGAIN.value_in(dialect)

    def skip_epoch(self) -> None:
        """Leave the source as an epoch would."""


class Arrays(Batches):
    _rounds = 1
    """How many times one pass goes through the samples."""
    _shuffles = 0

    def __init__(self, data: Any, batch_size: int | None, steps: int | None, shuffle: Any) -> None:
        super().__init__(steps)
        self._outline, self._arrays, self._shuffle = nest.structure(data), nest.flatten(data), shuffle
        self.samples = _sample_count(data)
        self.batch_size = int(batch_size or (math.ceil(self.samples / self._limit) if self._limit else 32))
        if self.batch_size < 1:
            raise ValueError(f"`batch_size` must be positive, not {batch_size}.")
        self.length, self._is_sized = math.ceil(self.samples / self.batch_size), bool(batch_size)
        self.restarts = self._limit in (None, self.length)

    def count_steps_as(self, dialect: Dialect, epochs: int | None) -> None:
        super().count_steps_as(dialect, epochs)
        row = differences.STEPS_OVERRULE_BATCH_SIZE if self._is_sized else differences.EACH_STEP_TAKES_ALL_SAMPLES
        if self._limit and row(dialect):
            self.batch_size, self._rounds, self._shuffle, self.restarts = self.samples, self._limit, False, True
        elif epochs and not self.renews:
            self._rounds = epochs
        if self._shuffle and not self.restarts:
            self.seed = int(ops.random.next_key())

    def skip_epoch(self) -> None:
        for _ in () if self.restarts else self.epoch():
            pass

    def _pass(self) -> Iterator[Batch]:
        for _ in range(self._rounds):
            yield from self._round()

    def _round(self) -> Iterator[Batch]:
        starts, order = np.arange(0, self.samples, self.batch_size), np.arange(self.samples)
        if self._shuffle:
            self._shuffles += 1
            key = int(ops.random.next_key()) if self.seed is None else (self.seed, self._shuffles)
            np.random.default_rng(key).shuffle(starts if self._shuffle == "batch" else order)
        readers = [None if x is None else _reader(x) for x in self._arrays]
        for start in starts.tolist():
            rows = order[start : start + self.batch_size]
            yield Batch(self._outline, [read and read(rows) for read in readers])


def _reader(array: np.ndarray) -> Callable[[np.ndarray], Tensor]:
    """A function from the numbers of rows to a tensor. It is called at every step, so it does the least it can."""
    dtype, sizes = as_dtype(_standard(array[:0]).dtype), array.shape[1:]
    # `take` is the faster, but it would first copy the whole of an array that is not contiguous.
    take = functools.partial(array.take, axis=0) if array.flags.c_contiguous else array.__getitem__
    return lambda rows: Tensor(
        TensorType(dtype, (len(rows), *sizes)), np.ascontiguousarray(take(rows), dtype.numpy)
    )


def _sample_count(data: Any) -> int:
    counts = nest.map_structure(lambda x: None if x is None else len(x) if x.ndim else 0, data)
    if len(distinct := set(nest.flatten(counts)) - {None}) > 1:
        raise ValueError(f"All arrays must have the same number of samples, but inputs and targets have {counts}.")
    if not any(distinct):
        raise ValueError("The data is empty: it has no samples.")
    return distinct.pop()


class Stream(Batches):
    """A dataset, a generator or a PyDataset."""

    _start = 0
    """The number of the PyDataset's batch at which the next epoch begins."""
    _goes_on, _goes_round = False, True

    def __init__(
        self, source: Any, steps: int | None, shuffle: Any, class_weight: Any, workers: int | None
    ) -> None:
        super().__init__(steps)
        self._source, self._shuffle, self._class_weight, self._workers = source, shuffle, class_weight, workers
        length = source.num_batches if isinstance(source, PyDataset) else getattr(source, "length", None)
        if self._limit is None and (length == math.inf or (length is None and isinstance(source, PyDataset))):
            raise ValueError("The data never ends, so it needs a number of steps, such as `steps_per_epoch`.")
        self.length = None if length == math.inf else length
        self.restarts = isinstance(source, PyDataset) and length is not None

    @property
    def is_dataset(self) -> bool:
        return _is_dataset(self._source)

    def count_steps_as(self, dialect: Dialect, epochs: int | None) -> None:
        super().count_steps_as(dialect, epochs)
        if isinstance(self._source, PyDataset) and self._limit and self.length not in (None, self._limit):
            self._goes_on = epochs is not None and differences.SEQUENCE_GOES_ON(dialect)
            self._goes_round = differences.SEQUENCE_GOES_ROUND.value_in(dialect)
            if epochs and self._limit > (self.length or 0) and not self._goes_on:
                self.restarts = self.renews = False

    def _pass(self) -> Iterator[Batch]:
        items: Iterable[Any] = self._source
        if isinstance(items, PyDataset):
            start, steps = self._start, self._limit
            if steps and (count := items.num_batches):
                steps = steps if self._goes_round else min(steps, count - start % count)
                self._start = (start + steps) % count if self._goes_on else 0
            items = batches_of(items, steps, self._shuffle, self._workers, start)
        return (Batch.of(weighted(item, self._class_weight)) for item in items)

    @property
    def steps(self) -> int | None:
        """A PyDataset may change its length between epochs."""
        is_open = self._limit is None and isinstance(self._source, PyDataset)
        return self._source.num_batches if is_open else super().steps

    def _cutoff(self) -> int | None:
        """A PyDataset counts its own steps, so that it is told when the epoch ends."""
        return None if isinstance(self._source, PyDataset) and self.length is not None else self._limit

    def skip_epoch(self) -> None:
        if self.is_dataset and self._limit is None:
            iter(self._source)  # Each pass is shuffled anew, whether or not it is read.
        else:
            for _ in self.epoch():
                pass


def _is_dataset(x: Any) -> bool:
    return "levada.data.dataset" in sys.modules and isinstance(x, sys.modules["levada.data.dataset"].Dataset)


def is_stream(x: Any) -> bool:
    is_array = hasattr(x, "shape") or hasattr(x, "__array__") or isinstance(x, list | tuple | Mapping | range)
    return isinstance(x, Iterable) and not is_array


def as_arrays(x: Any, y: Any, sample_weight: Any) -> tuple[Any, Any, Any]:
    if x is None:
        raise ValueError("There is no data: `x` is None.")
    return _leaves_as(_as_array, x), _leaves_as(_as_array, y), _leaves_as(_as_array, sample_weight)


def one_batch(x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None) -> Batch:
    data = weighted(pack_x_y_sample_weight(*as_arrays(x, y, sample_weight)), class_weight)
    _sample_count(data)
    return Batch(
        nest.structure(data), [x if x is None else Tensor.of(_standard(x, copy=True)) for x in nest.flatten(data)]
    )


def batches(
    x: Any,
    y: Any = None,
    sample_weight: Any = None,
    batch_size: int | None = None,
    steps: int | None = None,
    shuffle: Any = False,
    class_weight: Any = None,
    workers: int | None = None,
) -> Batches:
    x = x.whole() if hasattr(x, "whole") else x  # A distributed dataset.
    if not is_stream(x):
        data = weighted(pack_x_y_sample_weight(*as_arrays(x, y, sample_weight)), class_weight)
        return Arrays(data, batch_size, steps, shuffle)
    if y is not None or sample_weight is not None:
        raise ValueError("With a dataset or a generator, `y` and `sample_weight` must come from it, with `x`.")
    return Stream(x, steps, shuffle, class_weight, workers)


def split_tail(x: Any, y: Any, sample_weight: Any, fraction: float) -> tuple[Any, Any]:
    """The samples to train on, and the last `fraction` of them to validate on."""
    if is_stream(x):
        raise ValueError("`validation_split` works only on arrays. Give `validation_data` instead.")
    data = as_arrays(x, y, sample_weight)
    samples = _sample_count(data)
    if not 0 < (cut := math.floor(samples * (1 - fraction))) < samples:
        raise ValueError(f"{samples} samples cannot be split by `validation_split={fraction}` into two parts.")
    head, tail = (
        nest.map_structure(lambda a, rows=rows: None if a is None else a[rows], data)
        for rows in (slice(cut), slice(cut, None))
    )
    return head, tail
