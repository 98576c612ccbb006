"""What a subclass of Keras 2's first optimizer class calls and defines."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.keras.engine.serialization import serialize
from levada.keras.engine.tracking import Tracker


class OldProtocol(Tracker):
    """Such a subclass defines `_create_slots` and `_resource_apply_dense`, and keeps its settings by name."""

    _initial_decay = 0.0

    def _set_hyper(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        return getattr(self, name) if dtype is None else ops.cast(getattr(self, name), dtype)

    def _serialize_hyperparameter(self, name: str) -> Any:
        value = getattr(self, name)
        return serialize(value) if callable(value) else float(value)

    def _create_slots(self, weights: Sequence[Any]) -> None:
        """Make the state of weights that have none yet."""

    def _resource_apply_dense(self, gradient: Any, variable: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no `update_step` method.")

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        self._resource_apply_dense(gradient.as_tensor(), variable)
