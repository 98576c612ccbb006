"""Sequences as batches of one length."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data import Dataset
from levada.keras.layers._arguments import choice, count
from levada.keras.utils.shuffling import reshuffled, seed_or_drawn


def pad_sequences(
    sequences: Iterable[Any],
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> np.ndarray:
    """Sequences padded or cut to one length, as the rows of an array."""
    choice("padding", padding, ("pre", "post"))
    choice("truncating", truncating, ("pre", "post"))
    rows = list(sequences)
    if not all(map(np.iterable, rows)):
        raise ValueError("`sequences` must be a list of sequences, but holds a single value.")
    length = max(map(len, rows), default=0) if maxlen is None else maxlen
    step_shape = next((np.shape(row)[1:] for row in rows if len(row)), ())
    padded = np.full((len(rows), length, *step_shape), value, dtype)
    for target, row in zip(padded, rows, strict=True):
        if size := min(len(row), length):
            kept = row[-size:] if truncating == "pre" else row[:size]
            target[slice(-size, None) if padding == "pre" else slice(size)] = kept
    return padded


def timeseries_dataset_from_array(
    data: Any,
    targets: Any,
    sequence_length: int,
    sequence_stride: int = 1,
    sampling_rate: int = 1,
    batch_size: int | None = 128,
    shuffle: bool = False,
    seed: int | None = None,
    start_index: int | None = None,
    end_index: int | None = None,
) -> Dataset:
    """Windows of `data`, each with the target at its start. Only their starts are shuffled and batched."""
    first, last = start_index or 0, len(data) if end_index is None else end_index
    if not 0 <= first < last <= len(data):
        raise ValueError(f"start_index {first} and end_index {last} must lie in order within {len(data)} rows.")
    steps = np.arange(count("sequence_length", sequence_length)) * count("sampling_rate", sampling_rate)
    series, labels = convert(data), None if targets is None else convert(targets)
    stop = min(last - steps[-1], last if labels is None else len(labels))
    starts = np.arange(first, stop, count("sequence_stride", sequence_stride))

    def windows(start: Tensor) -> Any:
        window = ops.gather(series, start[..., None] + steps)
        return window if labels is None else (window, ops.gather(labels, start))

    if shuffle:
        np.random.RandomState(seed := seed_or_drawn(seed)).shuffle(starts)
        dataset = reshuffled(Dataset.from_tensor_slices(starts), batch_size, seed)
    else:
        dataset = Dataset.from_tensor_slices(starts)
    return (dataset if batch_size is None else dataset.batch(batch_size)).map(windows)
