"""A model from a saved config, with the code that the config can only name supplied by the caller."""

from collections.abc import Iterator, Mapping
from typing import Any

from levada.core.errors import LevadaError
from levada.formats import limits
from levada.formats.errors import DataLossError
from levada.keras.dialects import speaking
from levada.keras.engine.serialization import (
    UnknownObjectError,
    custom_object_scope,
    deserialize,
    get_registered_object,
)
from levada.keras.saving.origin import mark_dialect
from levada.keras.saving.upgrading import Entry, class_of, entries, keras2_hard_sigmoid, upgrade

_WIRING = ("AddLoss", "AddMetric")
"""Entries that are no one's classes: a functional model reads them for itself."""


class MissingCodeError(LevadaError, ValueError, TypeError):
    """Keras raises either of these, by the release and the kind of object."""

    def __init__(self, names: list[str], path: str | None, is_for_training: bool = False) -> None:
        call = "model_from_json(text" if path is None else f"load_model({path!r}"
        objects = ", ".join(f"{name!r}: ..." for name in dict.fromkeys(names))
        super().__init__(
            f"{path or 'The config'} needs code of your own, and Levada never runs code from a file.",
            remedy=f"Supply each class or function, and a lambda under its layer's name:\n"
            f"    keras.models.{call}, custom_objects={{{objects}}})\n"
            f"  Or {'pass compile=False' if is_for_training else 'build the model, and call its load_weights'}.",
        )


def revive(
    config: Entry, custom_objects: Mapping[str, Any] | None, path: str | None = None, may_be_levadas: bool = True
) -> Any:
    """`config` is used up. `path` is its file, if it has one. It may be known not to be a file of Levada 0.1."""
    if not {"class_name", "config"} <= config.keys():
        raise DataLossError(f"{path or 'The config'} does not describe a model.")
    mark_dialect(config, may_be_levadas)
    with custom_object_scope({keras2_hard_sigmoid.__name__: keras2_hard_sigmoid}, custom_objects):
        upgrade(config)
        _check_calls(config)
        training = config.pop("compile_config", None)
        for key, entry in entries(config):
            if key:  # Only the outermost model goes on training.
                entry.pop("compile_config", None)
        missing = [name for name in _named_lambdas(config) if get_registered_object(name) is None]
        layers = [entry for key, entry in entries(config) if not key or "trainable" in entry["config"]]
        missing += [x["class_name"] for x in layers if class_of(x) is None and x["class_name"] not in _WIRING]
        if missing:
            raise MissingCodeError(missing, path)
        model = None
        try:
            model = deserialize(config, family="layers")
            if training:
                if missing := [name for name in _named_lambdas(training) if get_registered_object(name) is None]:
                    raise MissingCodeError(missing, path, is_for_training=True)
                with speaking(model._dialect):
                    model.compile_from_config(training)
        except UnknownObjectError as error:
            raise MissingCodeError([error.name], path, is_for_training=model is not None) from None
    return model


def _check_calls(config: Entry) -> None:
    """A model within a model is traced once for each of its calls."""
    bodies = {id(entry): entry["config"] for _, entry in entries(config)}

    def calls(model: int) -> Iterator[list[int]]:
        match bodies.get(model):
            case {"layers": list(layers)} | {"layer": dict(layers)}:
                for layer in layers if isinstance(layers, list) else [layers]:
                    yield from [[id(layer)]] * len(layer.get("inbound_nodes") or [None])

    limits.check_inlining([id(config)], calls)


def _named_lambdas(value: Any, owner: str = "", role: str = "") -> Iterator[str]:
    """Turn each lambda into a function that goes by a name, and give those names.

    A Lambda layer's function takes the layer's name, and any other lambda one such as `dense.activation`.
    """
    match value:
        case {"class_name": "__lambda__"} | {"class_name": "function", "config": "<lambda>"}:
            name = owner if role == "function" else f"{owner}.{role}".lstrip(".")
            value.update(class_name="function", config=name)
            yield name
        case dict():
            if "function" in value and isinstance(shape := value.get("output_shape"), dict):
                # A function that computes the shape is not needed: tracing finds it.
                value["output_shape"] = shape if shape.get("class_name") == "__tuple__" else None
            for key, item in value.items():
                yield from _named_lambdas(item, str(value.get("name", owner)), key)
        case list():
            for item in value:
                yield from _named_lambdas(item, owner, role)
