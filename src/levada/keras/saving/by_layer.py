"""Weights as the older `.h5` files hold them: a list for each of a model's own layers, in their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core.variable import Variable
from levada.formats.errors import DataLossError
from levada.formats.hdf5 import Contents
from levada.keras.dialects import KERAS_3, Dialect
from levada.keras.engine.layer import Layer
from levada.keras.engine.serialization import DIALECT
from levada.keras.engine.weight_order import weights_of
from levada.keras.saving.assignment import Assignments
from levada.keras.saving.old_filters import modernized
from levada.keras.saving.origin import FORMAT_VERSION, name_in_keras_3, writer_of

_OWN = "top_level_model_weights"
ORIGIN = {"backend": "tensorflow", "keras_version": FORMAT_VERSION}


def _weights(layer: Any, writer: Dialect = KERAS_3) -> list[Variable]:
    """In the order of the Keras that wrote the file, unless the layer's class has an order of its own."""
    if type(layer).trainable_weights is not Layer.trainable_weights:
        return [*layer.trainable_weights, *layer.non_trainable_weights]
    weights = weights_of(layer, writer)
    return weights.trainable + weights.others


def _join(group: str, name: str) -> str:
    return f"{group}/{name}".lstrip("/")


def put(contents: Contents, group: str, variables: Sequence[Variable]) -> None:
    """Store variables under names that are unique in the group, and list those in order."""
    names: list[str] = []
    for variable in variables:
        name = getattr(variable, "path", variable.name)
        names.append(f"{name}_{len(names)}" if name in names else name)
        contents.arrays[_join(group, names[-1])] = np.asarray(variable)
    contents.groups[group] = {"weight_names": names}


def gather(model: Any, group: str = "") -> Contents:
    names = [layer.name for layer in model.layers]
    contents = Contents(groups={group: {"layer_names": names, DIALECT: model._dialect.name, **ORIGIN}})
    for layer in model.layers:
        put(contents, _join(group, layer.name), _weights(layer))
    put(contents, _join(group, _OWN), model._own_weights())
    return contents


def _names(contents: Contents, group: str, kind: str) -> list[str]:
    """A long list is cut into attributes that are numbered from 0."""
    attributes = contents.groups.get(group, {})
    pieces = (attributes.get(f"{kind}{number}", ()) for number in ("", *range(len(attributes))))
    return [name for piece in pieces for name in piece]


def take(contents: Contents, group: str, source: Any) -> list[np.ndarray]:
    try:
        return [contents.arrays[_join(group, name)] for name in _names(contents, group, "weight_names")]
    except KeyError as error:
        raise DataLossError(f"{source} is damaged: it lacks {error}.") from None


def group_of(contents: Contents) -> str | None:
    """Where the layers are; None if the file is not of this kind."""
    found = (
        group
        for group in ("", "model_weights")
        if contents.groups.get(group, {}).keys() & {"layer_names", "layer_names0"}
    )
    return next(found, None)


def plan(model: Any, contents: Contents, assignments: Assignments, by_name: bool = False) -> None:
    group, source = group_of(contents) or "", assignments.source
    saved = {name: take(contents, _join(group, name), source) for name in _names(contents, group, "layer_names")}
    origin = contents.groups[group]
    if by_name:
        is_unmarked = DIALECT not in origin and origin.get("keras_version") == FORMAT_VERSION
        names = {layer: name_in_keras_3(layer) if is_unmarked else layer.name for layer in model.layers}
        pairs = [(layer, saved[name]) for layer, name in names.items() if name in saved]
    else:
        layers, lists = [layer for layer in model.layers if layer.weights], list(filter(None, saved.values()))
        if len(layers) != len(lists):
            raise ValueError(
                f"{source} has {len(lists)} layers with weights, but the model has {len(layers)}. "
                + ("Pass by_name=True to match them by name." if model.built else "Call or build the model first.")
            )
        pairs = list(zip(layers, lists, strict=True))
    writer = writer_of(str(origin.get("keras_version", "1")))
    for layer, arrays in pairs:
        variables = _weights(layer, writer)
        assignments.add_layer(layer, variables, modernized(layer, variables, arrays, origin))
    if _join(group, _OWN) in contents.groups:
        assignments.add_layer(model, model._own_weights(), take(contents, _join(group, _OWN), source))


def plan_optimizer(model: Any, contents: Contents, assignments: Assignments) -> None:
    if model.optimizer is not None:
        # The optimizers of Keras 2.11 and later, which order their state as Levada's do, call their count this.
        first = next(iter(_names(contents, "optimizer_weights", "weight_names")), "")
        by_kind = not first.removesuffix(":0").endswith("iteration")
        assignments.add_optimizer(model.optimizer, take(contents, "optimizer_weights", assignments.source), by_kind)
