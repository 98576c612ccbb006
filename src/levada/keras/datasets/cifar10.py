"""Small photographs of 10 kinds of thing."""

from levada.keras import dialects
from levada.keras.datasets import _cache
from levada.keras.dialects import differences

_HASH = "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce"


def load_data() -> _cache.Split:
    """Photos of 32x32x3 bytes in ten classes, as `(x_train, y_train), (x_test, y_test)`."""
    batches = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]
    train, (x, y) = _cache.cifar("cifar-10-batches-py", "cifar-10-python.tar.gz", _HASH, batches, "labels", "uint8")
    return train, (x, y.astype(differences.CIFAR_10_TEST_LABELS.value_in(dialects.current())))
