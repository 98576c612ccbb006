"""An optimizer of `tf.train`, for Keras's `compile`."""

import copy
from collections.abc import Sequence
from typing import Any

from levada import keras
from levada.core.dispatch import eagerly, using
from levada.tf._conventions import UnsupportedError
from levada.tf.compat.v1._elements import InGraph
from levada.tf.compat.v1.train._optimizer import Optimizer


class TFOptimizer(keras.optimizers.Optimizer):
    """Its slots hold their own values, as a model's weights do, and so belong to no session."""

    is_saved = False

    def __init__(self, optimizer: Optimizer) -> None:
        if isinstance(rate := optimizer._learning_rate, InGraph):
            raise UnsupportedError(
                f"Keras cannot train with the learning rate {rate!r}, which has a value only in a session.",
                remedy="Pass a number, or a Keras optimizer with a schedule.",
            )
        super().__init__(rate, name=optimizer.get_name())
        self.optimizer = copy.copy(optimizer)
        self.optimizer._made, self.optimizer._learning_rate = {}, self._learning_rate

    def _create_slots(self, weights: Sequence[Any]) -> None:
        with eagerly(), using(graph=None):
            self.optimizer._create_slots(weights)
        self._variables = self.optimizer.variables()

    def _descend(self, gradients: Sequence[Any], weights: Sequence[Any]) -> None:
        with using(graph=None):
            self.optimizer._update(list(zip(gradients, weights, strict=True)), None)
