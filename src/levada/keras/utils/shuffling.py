"""How Keras's dataset utilities shuffle: everything once, and then a little for each epoch."""

import numpy as np

from levada.data import Dataset


def seed_or_drawn(seed: int | None) -> int:
    """Without a seed they draw one from NumPy, whether or not they shuffle."""
    return np.random.randint(10**6) if seed is None else seed


def reshuffled(dataset: Dataset, batch_size: int | None, seed: int) -> Dataset:
    """Elements move within a buffer of eight batches."""
    return dataset.shuffle(1024 if batch_size is None else 8 * batch_size, seed)
