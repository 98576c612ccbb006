"""`tf.data.experimental`. How many elements are made at once changes no result, and neither does `sloppy`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.data import tables
from levada.tf.compat.v1.data._dataset import Dataset, step
from levada.tf.data import experimental as version_2

if TYPE_CHECKING:
    from levada.tf.data.experimental import (
        AUTOTUNE as AUTOTUNE,
        INFINITE_CARDINALITY as INFINITE_CARDINALITY,
        UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
        AutoShardPolicy as AutoShardPolicy,
        Optional as Optional,
        bucket_by_sequence_length as bucket_by_sequence_length,
        cardinality as cardinality,
        dense_to_ragged_batch as dense_to_ragged_batch,
        enumerate_dataset as enumerate_dataset,
        group_by_window as group_by_window,
        ignore_errors as ignore_errors,
        scan as scan,
        shuffle_and_repeat as shuffle_and_repeat,
        take_while as take_while,
        unbatch as unbatch,
        unique as unique,
    )

lazy.attach(__name__, "tf.data.experimental")

Transformation = Callable[[Dataset], Any]

Counter, sample_from_datasets = Dataset.counter, Dataset.sample_from_datasets
CsvDataset, make_csv_dataset = step(tables.CsvDataset), step(tables.make_csv_dataset)
choose_from_datasets = step(version_2.choose_from_datasets)


def get_next_as_optional(iterator: Any) -> Any:
    return iterator.get_next_as_optional()


def get_single_element(dataset: Dataset) -> Any:
    return dataset.get_single_element()


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: bool = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    return lambda dataset: dataset.map(map_func, num_parallel_calls).batch(batch_size, drop_remainder)


def parallel_interleave(
    map_func: Callable[..., Any],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: bool = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, cycle_length)


def prefetch_to_device(device: Any, buffer_size: Any = None) -> Transformation:
    return lambda dataset: dataset.prefetch(version_2.AUTOTUNE if buffer_size is None else buffer_size)
