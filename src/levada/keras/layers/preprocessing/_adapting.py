"""The data that a layer learns its statistics or its vocabulary from."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from levada.core.conversion import convert
from levada.data import Dataset
from levada.data.specs import Compound
from levada.keras.engine.layer import Layer
from levada.keras.utils.py_dataset import PyDataset

ROWS = 4096
"""How many rows of an array are looked at at once, unless the caller says."""


def batches(layer: Layer, data: Any, batch_size: int | None, steps: int | None) -> Iterator[Any]:
    """The inputs in a dataset, a generator, an array or a frame, as tensors. There is at least one."""
    if isinstance(data, Dataset) and data.length == math.inf and steps is None:
        raise ValueError(
            f"'{layer.name}' cannot adapt to a dataset that repeats for ever, unless `steps` is given."
        )
    if isinstance(data, Compound) and not isinstance(data, Dataset):
        data = [data]
    elif not isinstance(data, Dataset | Iterator | PyDataset):
        data = Dataset.from_tensor_slices(convert(data)).batch(batch_size or ROWS)
    batch = None
    for batch in itertools.islice(data, steps):
        inputs = batch[0] if isinstance(batch, tuple) else batch
        yield inputs if isinstance(inputs, Compound) else convert(inputs)
    if batch is None:
        raise ValueError(f"'{layer.name}' cannot adapt to data that is empty.")
