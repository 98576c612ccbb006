"""Evaluating with the moving averages of the weights."""

from typing import Any

from levada.keras.callbacks.base import Callback


class SwapEMAWeights(Callback):
    """Puts the optimizer's averages in the model while it is evaluated or, with `swap_on_epoch`, between epochs."""

    def __init__(self, swap_on_epoch: bool = False) -> None:
        super().__init__()
        self.swap_on_epoch, self._is_swapped = swap_on_epoch, False

    def _averages(self) -> dict[Any, Any]:
        optimizer = getattr(self.model.optimizer, "inner_optimizer", self.model.optimizer)
        if not optimizer.use_ema:
            raise ValueError("SwapEMAWeights needs an optimizer with `use_ema=True`.")
        return optimizer._slots.get("average", {})

    def _set_swapped(self, is_swapped: bool) -> None:
        for weight, average in self._averages().items() if is_swapped != self._is_swapped else ():
            value = weight.numpy()
            weight.assign(average)
            average.assign(value)
        self._is_swapped = is_swapped

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self.swap_on_epoch:
            self._set_swapped(False)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.swap_on_epoch:
            self._set_swapped(True)
            if epoch == self.params["epochs"] - 1:  # `fit` is about to copy the averages to the weights.
                for weight, average in self._averages().items():
                    average.assign(weight)

    def on_test_begin(self, logs: Any = None) -> None:
        self._set_swapped(True)

    def on_test_end(self, logs: Any = None) -> None:
        self._set_swapped(False)

    def on_predict_begin(self, logs: Any = None) -> None:
        """As in Keras, the averages stay in the model afterwards."""
        self._set_swapped(True)
