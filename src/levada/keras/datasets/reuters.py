"""News items, each a list of word numbers, and their topics."""

from levada.formats import pickles
from levada.keras.datasets import _cache

_HASH = "d6586e694ee56d7a4e65172e12b3e987c03096cb01eab99753921ef915959916"
_TOPICS = (
    "cocoa grain veg-oil earn acq wheat copper housing money-supply coffee sugar trade reserves ship cotton "
    "carcass crude nat-gas cpi money-fx interest gnp meal-feed alum oilseed gold tin strategic-metal livestock "
    "retail ipi iron-steel rubber heat jobs lei bop zinc orange pet-chem dlr gas silver wpi hog lead"
)


def load_data(
    path: str = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> _cache.Split:
    arrays = pickles.load_npz(_cache.fetch("reuters.npz", _HASH, path), "x", "y")
    parts = [_cache.shuffled(_cache.seeded(seed), *arrays)]
    (whole,) = _cache.numbered(parts, num_words or nb_words, skip_top, maxlen, start_char, oov_char, index_from)
    return _cache.split(*whole, test_split)


def get_word_index(path: str = "reuters_word_index.json") -> dict[str, int]:
    return _cache.word_index(_cache.fetch("reuters_word_index.json", "4d44cc38712099c9e383dc6e5f11a921", path))


def get_label_names() -> tuple[str, ...]:
    return tuple(_TOPICS.split())
