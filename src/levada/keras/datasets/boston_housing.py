"""House prices around Boston in the 1970s."""

from levada.formats import pickles
from levada.keras.datasets import _cache

_HASH = "f553886a1f8d56431e820c5b82552d9d95cfcb96d1e678153f8839538947dff5"


def load_data(path: str = "boston_housing.npz", test_split: float = 0.2, seed: int = 113) -> _cache.Split:
    x, y = pickles.load_npz(_cache.fetch("boston_housing.npz", _HASH, path), "x", "y")
    return _cache.split(*_cache.shuffled(_cache.seeded(seed), x, y), test_split)
