"""What the name or the config of a loss stands for."""

from collections.abc import Mapping
from typing import Any

from levada.keras.engine import serialization


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "losses")


def get(identifier: Any) -> Any:
    """A loss or a function, for a name, a config, a class or itself. None stays None."""
    return serialization.identify(identifier, "losses")
