"""What the name of a metric stands for."""

import functools
import sys
from collections.abc import Mapping
from typing import Any

from levada.keras.dialects import current, differences
from levada.keras.engine import serialization
from levada.keras.engine.settings import snake_case

_SHORT = {
    "bce": "binary_crossentropy",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "mse": "mean_squared_error",
    "msle": "mean_squared_logarithmic_error",
}


@functools.cache
def _class_names() -> dict[str, str]:
    """By their second names: `Precision` under `precision`."""
    names = sys.modules["levada.keras.metrics"].__all__
    return {
        snake_case(name): name
        for name in names
        if name[0].isupper() and name.lower() not in (*_SHORT, "kld", "cce")
    }


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "metrics")


def named(name: str) -> Any:
    """A class or a function. In Keras 3, most names stand for a class."""
    if serialization.get_registered_object(name) is None:
        is_function = name in vars(sys.modules["levada.keras.metrics"])
        if not is_function or differences.METRIC_NAMES_GIVE_OBJECTS.value_in(current()):
            name = _class_names().get(_SHORT.get(name.lower(), name), name)
    return deserialize(name)


def get(identifier: Any) -> Any:
    """A metric or a function, for a name, a config, a class or itself."""
    return serialization.identify(named(identifier) if isinstance(identifier, str) else identifier, "metrics")
