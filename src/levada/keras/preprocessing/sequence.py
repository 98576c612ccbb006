"""Sequences of numbers as training examples."""

import random
from collections.abc import Sequence as _Sequence
from typing import Any

import numpy as np

from levada.keras.utils import Sequence
from levada.keras.utils.sequences import pad_sequences

__all__ = ["TimeseriesGenerator", "make_sampling_table", "pad_sequences", "skipgrams"]


class TimeseriesGenerator(Sequence):
    """Batches of `length` consecutive rows, each with the target of the row that follows them."""

    def __init__(
        self,
        data: Any,
        targets: Any,
        length: int,
        sampling_rate: int = 1,
        stride: int = 1,
        start_index: int = 0,
        end_index: int | None = None,
        shuffle: bool = False,
        reverse: bool = False,
        batch_size: int = 128,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if len(data) != len(targets):
            raise ValueError(f"There are {len(data)} rows of data, but {len(targets)} targets.")
        self.data, self.targets, self.length = data, targets, length
        self.sampling_rate, self.stride, self.batch_size = sampling_rate, stride, batch_size
        self.shuffle, self.reverse = shuffle, reverse
        self.start_index, self.end_index = start_index + length, len(data) - 1 if end_index is None else end_index
        self._ends = np.arange(self.start_index, self.end_index + 1, stride)
        if not len(self._ends):
            raise ValueError(
                f"No sequence of length {length} fits between rows {start_index} and {self.end_index}."
            )

    def __len__(self) -> int:
        return -(-len(self._ends) // self.batch_size)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        first = range(0, len(self._ends), self.batch_size)[index]
        ends = self._ends[first : first + self.batch_size]
        if self.shuffle:
            ends = np.random.randint(self.start_index, self.end_index + 1, self.batch_size)
        samples = np.array([self.data[end - self.length : end : self.sampling_rate] for end in ends])
        return samples[:, ::-1] if self.reverse else samples, np.array([self.targets[end] for end in ends])


def make_sampling_table(size: int, sampling_factor: float = 1e-5) -> np.ndarray:
    """The chance of keeping the word of each rank, if their frequencies follow Zipf's law."""
    rank = np.arange(size).clip(1)
    rarity = rank * (np.log(rank) + 0.577) + 0.5 - 1 / (12 * rank)
    return np.minimum(1, np.sqrt(sampling_factor * rarity))


def skipgrams(
    sequence: _Sequence[int],
    vocabulary_size: int,
    window_size: int = 4,
    negative_samples: float = 1.0,
    shuffle: bool = True,
    categorical: bool = False,
    sampling_table: Any = None,
    seed: int | None = None,
) -> tuple[list[list[int]], list[Any]]:
    """Pairs of words that lie near each other, labelled 1, and random pairs, labelled 0. Word 0 is no word."""
    pairs = [
        [word, sequence[other]]
        for at, word in enumerate(sequence)
        if word and (sampling_table is None or sampling_table[word] >= random.random())
        for other in range(max(0, at - window_size), min(len(sequence), at + window_size + 1))
        if other != at and sequence[other]
    ]
    words = [word for word, _ in pairs]
    if negative_samples > 0:
        random.shuffle(words)
    count = int(len(pairs) * negative_samples)
    noise = [[words[at % len(words)], random.randint(1, vocabulary_size - 1)] for at in range(count)]
    examples = [*((pair, 1) for pair in pairs), *((pair, 0) for pair in noise)]
    if shuffle:
        random.seed(random.randint(0, 10**7) if seed is None else seed)
        random.shuffle(examples)
    return [pair for pair, _ in examples], [[1 - y, y] if categorical else y for _, y in examples]
