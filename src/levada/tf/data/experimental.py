"""CSV files, and the older spellings of Dataset's methods."""

import enum
from collections.abc import Callable
from typing import Any

from levada.core import lazy
from levada.data.dataset import (
    INFINITE_CARDINALITY as INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
    Dataset,
)
from levada.data.optional import Optional as Optional
from levada.data.pipeline import DatasetIterator
from levada.data.tables import CsvDataset as CsvDataset, make_csv_dataset as make_csv_dataset
from levada.data.threads import AUTOTUNE as AUTOTUNE

lazy.attach(__name__)

Transformation = Callable[[Dataset], Dataset]
"""What `Dataset.apply` takes."""


class AutoShardPolicy(enum.IntEnum):
    OFF, AUTO, FILE, DATA, HINT = range(-1, 4)


Counter = Dataset.counter
cardinality = Dataset.cardinality
get_next_as_optional = DatasetIterator.get_next_as_optional
get_single_element = Dataset.get_single_element
sample_from_datasets = Dataset.sample_from_datasets


def bucket_by_sequence_length(*args: Any, **kwargs: Any) -> Transformation:
    """It takes the arguments of `Dataset.bucket_by_sequence_length`."""
    return lambda dataset: dataset.bucket_by_sequence_length(*args, **kwargs)


def dense_to_ragged_batch(batch_size: Any, drop_remainder: bool = False) -> Transformation:
    return lambda dataset: dataset.ragged_batch(batch_size, drop_remainder)


def enumerate_dataset(start: Any = 0) -> Transformation:
    return lambda dataset: dataset.enumerate(start)


def group_by_window(
    key_func: Any, reduce_func: Any, window_size: Any = None, window_size_func: Any = None
) -> Transformation:
    return lambda dataset: dataset.group_by_window(key_func, reduce_func, window_size, window_size_func)


def ignore_errors(log_warning: bool = False) -> Transformation:
    return lambda dataset: dataset.ignore_errors(log_warning)


def scan(initial_state: Any, scan_func: Any) -> Transformation:
    return lambda dataset: dataset.scan(initial_state, scan_func)


def take_while(predicate: Any) -> Transformation:
    return lambda dataset: dataset.take_while(predicate)


def unbatch() -> Transformation:
    return lambda dataset: dataset.unbatch()


def unique() -> Transformation:
    return lambda dataset: dataset.unique()


def choose_from_datasets(datasets: Any, choice_dataset: Dataset, stop_on_empty_dataset: bool = False) -> Dataset:
    return Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)
