"""Finding a dataset's files, and splitting what they hold."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from levada.data.downloads import extract_archive
from levada.formats import guard, limits, pickles, text
from levada.formats.errors import DataLossError
from levada.keras import dialects
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.utils.downloads import cache_folder, get_file

ORIGIN = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
Split = tuple[tuple[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def fetch(published: str, file_hash: str, path: Any = None, subfolder: str = "datasets") -> Path:
    """A file that is in the cache is used as it is. Only a download must have the hash."""
    target = cache_folder(subfolder) / (path or published)
    if not target.exists():
        get_file(path or published, ORIGIN + published, file_hash=file_hash, cache_subdir=subfolder)
    return target


def seeded(seed: int) -> Any:
    """The generator that shuffles a dataset. Early releases of Keras use NumPy's global one."""
    if differences.DATASETS_SEED_NUMPY.value_in(dialects.current()):
        np.random.seed(seed)
        return np.random
    return np.random.RandomState(seed)


def shuffled(generator: Any, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = generator.permutation(len(x))
    return x[order], y[order]


def split(x: np.ndarray, y: np.ndarray, test_split: float) -> Split:
    if not 0 <= test_split < 1:
        raise ValueError(f"`test_split` must be in [0, 1), but is {test_split}.")
    border = int(len(x) * (1 - test_split))
    return (x[:border], y[:border]), (x[border:], y[border:])


def cifar(
    folder: str, published: str, file_hash: str, batches: Sequence[str], label_key: str, label_type: str
) -> Split:
    """The last of `batches` is the test set. Keras 3 and Keras 2 each keep the files in a place of their own."""
    cache = cache_folder()
    home = cache / f"{folder}-target"
    whole = (place for place in (home / folder, cache / folder) if all((place / x).exists() for x in batches))
    if (found := next(whole, None)) is None:
        kept = (path for path in (cache / f"{home.name}_archive", cache / f"{folder}.tar.gz") if path.exists())
        found = extract_archive(next(kept, None) or fetch(published, file_hash), home) / folder

    def read(name: str) -> tuple[np.ndarray, np.ndarray]:
        with guard.blaming(path := found / name), path.open("rb") as file:
            entries = {k.decode() if isinstance(k, bytes) else k: x for k, x in pickles.load(file, path).items()}
            images = np.asarray(entries["data"]).reshape(-1, 3, 32, 32)
            images = images.transpose(0, 2, 3, 1) if settings.image_data_format == "channels_last" else images
            return np.ascontiguousarray(images), np.array(entries[label_key], label_type)[:, None]

    *training, test = map(read, batches)
    x, y = map(np.concatenate, zip(*training, strict=True))
    return (x, y), test


def word_index(path: Path) -> dict[str, int]:
    with guard.blaming(path):
        try:
            return dict(limits.parse_json("".join(text.lines(path))))
        except json.JSONDecodeError as error:
            raise DataLossError(f"{path} is cut short, or is not JSON: {error}.") from error


def numbered(
    parts: Sequence[tuple[np.ndarray, np.ndarray]],
    num_words: int | None,
    skip_top: int,
    maxlen: int | None,
    start_char: int | None,
    oov_char: int | None,
    index_from: int,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Texts of word ranks, with their labels, as lists of the numbers that a model is given."""
    start = [] if start_char is None else [start_char]
    results = []
    for texts, labels in parts:
        short = [len(start) + len(words) < (maxlen or np.inf) for words in texts]
        if not any(short):
            raise ValueError(f"No text is shorter than maxlen={maxlen}.")
        results.append(([start + [rank + index_from for rank in words] for words in texts[short]], labels[short]))
    limit = num_words or max(max(words) for texts, _ in results for words in texts)

    def known(words: list[int]) -> list[int]:
        if oov_char is None:
            return [word for word in words if skip_top <= word < limit]
        return [word if skip_top <= word < limit else oov_char for word in words]

    return [(np.fromiter(map(known, texts), object), labels) for texts, labels in results]
