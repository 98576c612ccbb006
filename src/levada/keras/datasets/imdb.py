"""Film reviews, each a list of word numbers, and whether they are favourable."""

import numpy as np

from levada.formats import pickles
from levada.keras.datasets import _cache
from levada.keras.dialects import differences

_HASH = "69664113be75683a8fe16e3ed0ab59fda8886cb3cd7ada244f7d9544e4676b9f"


def load_data(
    path: str = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> _cache.Split:
    """Film reviews as lists of word numbers, labelled 1 if favourable, in a training and a test pair."""
    arrays = pickles.load_npz(_cache.fetch("imdb.npz", _HASH, path), "x_train", "y_train", "x_test", "y_test")
    generator = _cache.seeded(seed)
    parts = [_cache.shuffled(generator, *pair) for pair in (arrays[:2], arrays[2:])]
    train, test = _cache.numbered(parts, num_words or nb_words, skip_top, maxlen, start_char, oov_char, index_from)
    if maxlen and differences.REVIEWS_ARE_SPLIT_AFTER_MAXLEN():
        x, y = map(np.concatenate, zip(train, test, strict=True))
        border = len(arrays[0])
        return (x[:border], y[:border]), (x[border:], y[border:])
    return train, test


def get_word_index(path: str = "imdb_word_index.json") -> dict[str, int]:
    return _cache.word_index(_cache.fetch("imdb_word_index.json", "bfafd718b763782e994055a2d397834f", path))
