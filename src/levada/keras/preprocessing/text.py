"""Texts as lists of word numbers."""

import hashlib
import json
import math
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from levada.keras import dialects
from levada.keras.layers._arguments import choice

_FILTERS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'
_SETTINGS = ("num_words", "filters", "lower", "split", "char_level", "oov_token", "document_count")
# The tables that a fitted tokenizer holds, and the type of each one's keys.
_TABLES = {"word_counts": str, "word_docs": str, "index_docs": int, "index_word": int, "word_index": str}


def text_to_word_sequence(
    input_text: str, filters: str = _FILTERS, lower: bool = True, split: str = " "
) -> list[str]:
    text = input_text.lower() if lower else input_text
    return list(filter(None, text.translate(dict.fromkeys(map(ord, filters), split)).split(split)))


def hashing_trick(
    text: str,
    n: int,
    hash_function: Any = None,
    filters: str = _FILTERS,
    lower: bool = True,
    split: str = " ",
    analyzer: Callable[[str], list[str]] | None = None,
) -> list[int]:
    def md5(word: str) -> int:
        return int.from_bytes(hashlib.md5(word.encode(), usedforsecurity=False).digest())

    function = md5 if hash_function == "md5" else hash_function or hash
    words = analyzer(text) if analyzer else text_to_word_sequence(text, filters, lower, split)
    return [function(word) % (n - 1) + 1 for word in words]


def one_hot(input_text: str, n: int, *args: Any, **kwargs: Any) -> list[int]:
    return hashing_trick(input_text, n, None, *args, **kwargs)


class Tokenizer:
    """Numbers words from 1, the most frequent first. Only numbers below `num_words` are used."""

    @partial(dialects.with_defaults, name="Tokenizer")
    def __init__(
        self,
        num_words: int | None = None,
        filters: str = _FILTERS,
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: str | None = None,
        analyzer: Callable[[str], list[str]] | None = None,
        *,
        document_count: int = 0,
        nb_words: int | None = None,
    ) -> None:
        self.num_words, self.filters, self.lower, self.split = num_words or nb_words, filters, lower, split
        self.char_level, self.oov_token, self.analyzer = char_level, oov_token, analyzer
        self.document_count = document_count
        self.word_counts: dict[str, int] = OrderedDict()
        self.word_docs: dict[str, int] = Counter()
        self.index_docs: dict[int, int] = Counter()
        self.word_index: dict[str, int] = {}
        self.index_word: dict[int, str] = {}

    def _words(self, text: Any) -> Sequence[str]:
        if isinstance(text, list):
            return [word.lower() for word in text] if self.lower else text
        if self.char_level:
            return str(text.lower() if self.lower else text)
        return (
            self.analyzer(text)
            if self.analyzer
            else text_to_word_sequence(text, self.filters, self.lower, self.split)
        )

    def fit_on_texts(self, texts: Iterable[Any]) -> None:
        for text in texts:
            self.document_count += 1
            for word, count in Counter(self._words(text)).items():
                self.word_counts[word] = self.word_counts.get(word, 0) + count
                self.word_docs[word] += 1
        ranked = sorted(self.word_counts, key=self.word_counts.__getitem__, reverse=True)
        words = ranked if self.oov_token is None else [self.oov_token, *ranked]
        self.word_index = {word: number for number, word in enumerate(words, 1)}
        self.index_word = {number: word for word, number in self.word_index.items()}
        for word, count in self.word_docs.items():
            self.index_docs[self.word_index[word]] = count

    def fit_on_sequences(self, sequences: Iterable[Iterable[int]]) -> None:
        for sequence in sequences:
            self.document_count += 1
            for number in set(sequence):
                self.index_docs[number] += 1

    def _used(self, numbers: Iterable[int | None]) -> list[int]:
        """A word that is unknown or too rare becomes the `oov_token`, or without one is left out."""
        other, limit = self.word_index.get(self.oov_token or ""), self.num_words or math.inf
        other = None if self.oov_token is None else other
        replaced = (other if number is None or number >= limit else number for number in numbers)
        return [number for number in replaced if number is not None]

    def texts_to_sequences_generator(self, texts: Iterable[Any]) -> Iterator[list[int]]:
        return (self._used(map(self.word_index.get, self._words(text))) for text in texts)

    def texts_to_sequences(self, texts: Iterable[Any]) -> list[list[int]]:
        return list(self.texts_to_sequences_generator(texts))

    def sequences_to_texts_generator(self, sequences: Iterable[Iterable[int]]) -> Iterator[str]:
        for sequence in sequences:
            numbers = self._used(number if number in self.index_word else None for number in sequence)
            yield " ".join(self.index_word[number] for number in numbers)

    def sequences_to_texts(self, sequences: Iterable[Iterable[int]]) -> list[str]:
        return list(self.sequences_to_texts_generator(sequences))

    def texts_to_matrix(self, texts: Iterable[Any], mode: str = "binary") -> np.ndarray:
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Sequence[Sequence[int]], mode: str = "binary") -> np.ndarray:
        choice("mode", mode, ("binary", "count", "freq", "tfidf"))
        if not (self.num_words or self.word_index) or (mode == "tfidf" and not self.document_count):
            raise ValueError("Fit the tokenizer first; only modes other than tfidf can do with `num_words` alone.")
        width = self.num_words or len(self.word_index) + 1
        matrix = np.zeros((len(sequences), width))
        for row, sequence in zip(matrix, sequences, strict=True):
            for number, count in Counter(number for number in sequence if number < width).items():
                if mode == "tfidf":
                    rarity = math.log1p(self.document_count / (1 + self.index_docs.get(number, 0)))
                    row[number] = (1 + math.log(count)) * rarity
                else:
                    row[number] = 1 if mode == "binary" else count if mode == "count" else count / len(sequence)
        return matrix

    def get_config(self) -> dict[str, Any]:
        tables = {name: json.dumps(getattr(self, name)) for name in _TABLES}
        return {name: getattr(self, name) for name in _SETTINGS} | tables

    def to_json(self, **kwargs: Any) -> str:
        return json.dumps({"class_name": type(self).__name__, "config": self.get_config()}, **kwargs)


def tokenizer_from_json(json_string: str) -> Tokenizer:
    config = json.loads(json_string)["config"]
    tokenizer = Tokenizer(**{name: config[name] for name in _SETTINGS})
    for name, key_type in _TABLES.items():
        getattr(tokenizer, name).update({key_type(key): value for key, value in json.loads(config[name]).items()})
    return tokenizer
