"""Configs as Keras 2 wrote them, with only a class's name and its arguments."""

from typing import Any

from levada.keras.engine import serialization


def serialize_keras_object(instance: Any) -> Any:
    config = serialization.serialize(instance)
    if not isinstance(config, dict) or "class_name" not in config:
        return config
    if config["class_name"] == "function":
        return config["config"]
    return {"class_name": config.get("registered_name") or config["class_name"], "config": config["config"]}


def deserialize_keras_object(
    identifier: Any, module_objects: Any = None, custom_objects: Any = None, printable_module_name: str = "object"
) -> Any:
    return serialization.deserialize_keras_object(
        identifier, custom_objects=custom_objects, module_objects=module_objects
    )
