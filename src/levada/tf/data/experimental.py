"""CSV files, and the older spellings of Dataset's methods."""

import enum
from collections.abc import Callable
from typing import Any

from levada.data.dataset import INFINITE_CARDINALITY, UNKNOWN_CARDINALITY, Dataset
from levada.data.tables import CsvDataset, make_csv_dataset
from levada.data.threads import AUTOTUNE
from levada.tf._conventions import lacking

__all__ = ["AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "CsvDataset", "make_csv_dataset"]
__getattr__ = lacking(__name__)

AutoShardPolicy = enum.IntEnum("AutoShardPolicy", {"OFF": -1, "AUTO": 0, "FILE": 1, "DATA": 2, "HINT": 3})


def _for_apply(method: Callable[..., Dataset]) -> Callable[..., Callable[[Dataset], Dataset]]:
    return lambda *args, **kwargs: lambda dataset: getattr(dataset, method.__name__)(*args, **kwargs)


Counter = Dataset.counter
cardinality = Dataset.cardinality
get_single_element = Dataset.get_single_element
sample_from_datasets = Dataset.sample_from_datasets
bucket_by_sequence_length = _for_apply(Dataset.bucket_by_sequence_length)
dense_to_ragged_batch = _for_apply(Dataset.ragged_batch)
enumerate_dataset = _for_apply(Dataset.enumerate)
group_by_window = _for_apply(Dataset.group_by_window)
ignore_errors = _for_apply(Dataset.ignore_errors)
scan = _for_apply(Dataset.scan)
take_while = _for_apply(Dataset.take_while)
unbatch = _for_apply(Dataset.unbatch)
unique = _for_apply(Dataset.unique)


def choose_from_datasets(datasets: Any, choice_dataset: Dataset, stop_on_empty_dataset: bool = False) -> Dataset:
    return Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Callable[[Dataset], Dataset]:
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)
