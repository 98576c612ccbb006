"""Sentences as numbers, in batches of like lengths."""

import bisect
import itertools
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.mx import nd
from levada.mx.base import ArgumentError, choose
from levada.mx.io import DataBatch, DataDesc, DataIter


def encode_sentences(
    sentences: Any,
    vocab: Any = None,
    invalid_label: int = -1,
    invalid_key: str = "\n",
    start_label: int = 0,
    unknown_token: str | None = None,
) -> tuple[list[list[int]], dict[Any, int]]:
    """Each word's number, and the vocabulary, which is made if none is given."""
    is_new, vocab = vocab is None, {invalid_key: invalid_label} if vocab is None else vocab
    unused = (number for number in itertools.count(start_label) if number != invalid_label)

    def number_of(word: Any) -> int:
        if word not in vocab:
            if not is_new and not unknown_token:
                raise ArgumentError(f"The vocabulary has no {word!r}.", remedy="Pass an `unknown_token`.")
            vocab[word := unknown_token or word] = next(unused)
        return int(vocab[word])

    return [list(map(number_of, sentence)) for sentence in sentences], vocab


class BucketSentenceIter(DataIter):
    """Each sentence is padded to the least of `buckets` that holds it. Its label at each step is the next word."""

    def __init__(
        self,
        sentences: Sequence[Any],
        batch_size: int,
        buckets: list[int] | None = None,
        invalid_label: int = -1,
        data_name: str = "data",
        label_name: str = "softmax_label",
        dtype: Any = "float32",
        layout: str = "NT",
    ) -> None:
        super().__init__(batch_size)
        self.data_name, self.label_name, self.dtype, self.invalid_label = (
            data_name,
            label_name,
            dtype,
            invalid_label,
        )
        self.layout, self.major_axis = layout, choose("layout", layout.find("N"), (0, 1))
        lengths = sorted(buckets or np.flatnonzero(np.bincount(list(map(len, sentences))) >= batch_size).tolist())
        rows: dict[int, list[Any]] = {length: [] for length in lengths}
        for sentence in sentences:
            if (place := bisect.bisect_left(lengths, len(sentence))) < len(lengths):
                rows[lengths[place]].append([*sentence, *[invalid_label] * (lengths[place] - len(sentence))])
        self.buckets = [length for length in lengths if rows[length]]
        self.data = [np.array(rows[length], dtype) for length in self.buckets]
        if not self.buckets:
            raise ArgumentError(f"None of the {len(sentences)} sentences fits in the buckets {lengths}.")
        if discarded := len(sentences) - sum(map(len, self.data)):
            print(f"WARNING: discarded {discarded} sentences longer than the largest bucket.")
        self.default_bucket_key = max(self.buckets)
        self.provide_data, self.provide_label = self._described(self.default_bucket_key)
        starts = (range(0, len(part) - batch_size + 1, batch_size) for part in self.data)
        self.idx = [(bucket, start) for bucket, own in enumerate(starts) for start in own]
        self.reset()

    def _described(self, length: int) -> list[list[DataDesc]]:
        shape = (length, self.batch_size) if self.major_axis else (self.batch_size, length)
        return [[DataDesc(name, shape, layout=self.layout)] for name in (self.data_name, self.label_name)]

    def reset(self) -> None:
        self.curr_idx = 0
        random.shuffle(self.idx)
        for part in self.data:
            np.random.shuffle(part)

    def next(self) -> DataBatch:
        if self.curr_idx == len(self.idx):
            raise StopIteration
        (bucket, start), self.curr_idx = self.idx[self.curr_idx], self.curr_idx + 1
        words = self.data[bucket][start : start + self.batch_size]
        following = np.pad(words[:, 1:], [(0, 0), (0, 1)], constant_values=self.invalid_label)
        data, label = ([nd.array(x.T if self.major_axis else x, dtype=self.dtype)] for x in (words, following))
        return DataBatch(data, label, 0, None, self.buckets[bucket], *self._described(self.buckets[bucket]))
