"""Rewrites the configs of every release of Keras, in place, into the form that Levada writes."""

import inspect
from collections.abc import Iterator
from typing import Any

from levada.core.tensor import Tensor
from levada.keras.engine.serialization import UnknownObjectError, find, get_registered_object, is_builtin
from levada.keras.saving import upgrading_graphs, upgrading_keras1
from levada.nn import activations

Entry = dict[str, Any]
"""An object's `class_name` and `config`."""

CODE = {"class_name": "__lambda__", "config": {}}

# Old files name no module, and Identity, say, is both a layer and an initializer. The last word of the key tells.
_FAMILIES = {
    "constraint": "constraints",
    "initializer": "initializers",
    "loss": "losses",
    "metrics": "metrics",
    "optimizer": "optimizers",
    "regularizer": "regularizers",
}
# What Keras 2 writes and does not use, for some classes: a depthwise layer has no `kernel`, a loss knows its `fn`.
_UNUSED = {"dtype", "fn", "groups", "is_legacy_optimizer", "kernel_initializer", "has_input_vocabulary"}
_UNUSED |= {"key_shape", "query_shape", "rng_type", "value_shape"}


def keras2_hard_sigmoid(x: Any) -> Tensor:
    """Keras 3 kept the name, and changed the slope."""
    return activations.hard_sigmoid(x, 0.2)


def entries(value: Any, key: str = "") -> Iterator[tuple[str, Entry]]:
    """The objects in a config, outer ones first, each with the key that it is under."""
    if isinstance(value, dict):
        if isinstance(value.get("class_name"), str) and isinstance(value.get("config"), dict | list):
            yield key, value
        for name, item in list(value.items()):
            yield from entries(item, name if "class_name" in value or key not in _FAMILIES else key)
    elif isinstance(value, list):
        for item in value:
            yield from entries(item, key)


def class_of(entry: Entry) -> Any:
    """None if it is neither Keras's nor supplied."""
    family = str(entry.get("module")).removeprefix("keras.")
    try:
        own = get_registered_object(entry.get("registered_name") or "")
        return own or find(entry["class_name"], family if family in _FAMILIES.values() else None)
    except UnknownObjectError:
        return None


def upgrade(config: Entry) -> None:
    is_keras2 = str(config.get("keras_version", "3")) < "3"
    is_keras1 = str(config.get("keras_version", "3")) < "2"
    for key, entry in entries(config):
        if family := _FAMILIES.get(key.rpartition("_")[2]):
            entry.setdefault("module", f"keras.{family}")
        if is_keras1 and isinstance(entry["config"], dict) and get_registered_object(entry["class_name"]) is None:
            upgrading_keras1.upgrade(entry)
        if class_of(entry) is None:
            entry["class_name"] = entry["class_name"].removeprefix("Custom>")
        if isinstance(entry["config"], list):  # A Sequential of Keras 2.2.2 or earlier.
            entry["config"] = {"layers": entry["config"]}
        cls, settings = class_of(entry), entry["config"]
        if "input_layers" in settings:
            upgrading_graphs.upgrade(settings, is_keras2)
        if "function_type" in settings:
            _upgrade_lambda(settings)
        if isinstance(cls, type) and is_builtin(cls) and "layers" not in settings:
            _drop_unused(cls, settings)
        if is_keras2 and entry["class_name"] in ("GRU", "GRUCell"):
            settings.setdefault("reset_after", False)
    training = config.get("compile_config") or {}
    for name in "metrics", "weighted_metrics":
        match training.get(name):
            case [[*metrics]]:  # A list for each output, although there is only one.
                training[name] = metrics


def _upgrade_lambda(settings: dict[str, Any]) -> None:
    for name in "function", "output_shape", "mask":
        settings.pop("module" if name == "function" else f"{name}_module", None)
        kind = settings.pop(f"{name}_type", "raw")
        if kind != "raw":
            settings[name] = (
                dict(CODE) if kind == "lambda" else {"class_name": "function", "config": settings[name]}
            )


def _drop_unused(cls: type, settings: dict[str, Any]) -> None:
    """An option that Levada's class lacks is no obstacle while it is off. If it is on, the class refuses it."""
    taken = {name for base in cls.__mro__ for name in inspect.signature(vars(base).get("__init__", id)).parameters}
    taken -= {"fn"} - inspect.signature(cls).parameters.keys()
    taken |= {"bias"}  # Keras 1's `use_bias`, which is on by default.
    for name in settings.keys() - taken:
        if name in _UNUSED or settings[name] is None or settings[name] is False:
            del settings[name]
