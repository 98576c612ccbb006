"""Two datasets from one."""

import random
from typing import Any

import numpy as np

from levada.data import Dataset
from levada.data.dataset import listed


def split_dataset(
    dataset: Any,
    left_size: float | None = None,
    right_size: float | None = None,
    shuffle: bool = False,
    seed: int | None = None,
) -> tuple[Dataset, Dataset]:
    """The first and the last samples, by count or by share. They are read once, and kept in memory.

    A list or a tuple holds the arrays of the samples' parts. A dataset of batches is split within them.
    """
    if isinstance(dataset, list | tuple):
        dataset = Dataset.from_tensor_slices(tuple(map(np.asarray, dataset)))
    elif not isinstance(dataset, Dataset):
        dataset = Dataset.from_tensor_slices(list(dataset))
    batch_size = dataset._batch_size
    dataset = dataset.unbatch() if batch_size else dataset
    total = len(samples := list(dataset.start()))
    if shuffle:
        random.Random(random.randint(0, 10**6) if seed is None else seed).shuffle(samples)
    left, right = (round(size * total) if isinstance(size, float) else size for size in (left_size, right_size))
    left, right = total - (right or 0) if left is None else left, total - (left or 0) if right is None else right
    if min(left, right) < 1 or left + right > total:
        raise ValueError(f"left_size={left_size} and right_size={right_size} do not split {total} elements.")
    first, last = (listed(dataset.element_spec, part) for part in (samples[:left], samples[-right:]))
    return (first.batch(batch_size), last.batch(batch_size)) if batch_size else (first, last)
