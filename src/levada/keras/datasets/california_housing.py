"""House prices in California in 1990."""

import numpy as np

from levada.formats import pickles
from levada.keras.datasets import _cache
from levada.keras.layers._arguments import choice

_HASH = "1a2e3a52e0398de6463aebe6f4a8da34fb21fbb6b934cf88c3425e766f2a1a6f"


def load_data(
    version: str = "large", path: str = "california_housing.npz", test_split: float = 0.2, seed: int = 113
) -> _cache.Split:
    rows = 600 if choice("version", version, ("small", "large")) == "small" else None
    x, y = pickles.load_npz(_cache.fetch("california_housing.npz", _HASH, path), "x", "y")
    return _cache.split(*_cache.shuffled(np.random.RandomState(seed), x[:rows], y[:rows]), test_split)
