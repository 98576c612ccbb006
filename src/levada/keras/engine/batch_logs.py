"""What callbacks are told of the data by Keras 2, and by `tf.keras` before TensorFlow 2.2."""

from typing import Any

import numpy as np

from levada.core import nest
from levada.keras.dialects.differences.training import StreamLoss
from levada.keras.engine.batches import Batch


class BatchRecord:
    """Gives each batch's logs its number and its size, and gathers its loss."""

    def __init__(self, rule: StreamLoss) -> None:
        self._rule = rule
        self.losses: list[float] = []
        """Those whose mean is the loss of the pass, unless that is the mean over samples."""

    def begin(self, number: int, batch: Batch) -> dict[str, Any]:
        self._logs = {"batch": number, "size": batch.size}
        return self._logs

    def end(self, logs: dict[str, Any]) -> dict[str, Any]:
        if self._rule != "samples" and "loss" in logs:
            if self._rule == "last":
                self.losses.clear()
            self.losses.append(float(logs["loss"]))
        return self._logs | logs


def listed_validation_data(x: Any, y: Any, weights: Any) -> list[np.ndarray]:
    """The inputs, the targets and the weights of each output, with vectors of the first two as columns."""
    targets = [part for part in nest.flatten(y) if part is not None]
    given = nest.flatten([None] * len(targets) if weights is None else weights)
    filled = [np.ones(len(t), np.float32) if w is None else w for t, w in zip(targets, given, strict=False)]
    return [part[:, None] if part.ndim == 1 else part for part in (*nest.flatten(x), *targets)] + filled
