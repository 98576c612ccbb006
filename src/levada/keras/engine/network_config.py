"""A functional model's graph as a config in Keras 3's format, and back."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from levada.core import nest
from levada.core.tensor import Tensor
from levada.keras.engine.input_layer import InputLayer
from levada.keras.engine.layer import Layer
from levada.keras.engine.network import Network, operation_of
from levada.keras.engine.operations import function_for, operation_for
from levada.keras.engine.serialization import deserialize, deserialize_value, serialize
from levada.keras.engine.symbolic import is_symbolic

Place = tuple[str, int, int]
"""Where a tensor comes from: an operation's name, the number of its call, and the number of the result."""

Extras = Sequence[tuple[Tensor, str | None]]


def network_config(network: Network, extras: Extras) -> dict[str, Any]:
    """An added loss or metric is written as Keras 2 writes it, as a layer."""
    places = {x: [layer.name, 0, 0] for x, layer in zip(network.inputs, network.input_layers, strict=True)}
    entries = {layer: serialize(layer) | {"name": layer.name, "inbound_nodes": []} for layer in network.layers}
    taken = {layer.name for layer in network.layers}

    def written(x: Any) -> Any:
        if not is_symbolic(x):
            return serialize(x)
        config = {"shape": x.type.shape, "dtype": x.dtype.name, "keras_history": places[x]}
        return {"class_name": "__keras_tensor__", "config": config}

    def new_name(stem: str) -> str:
        name = next(name for n in range(len(taken) + 1) if (name := f"{stem}_{n}" if n else stem) not in taken)
        taken.add(name)
        return name

    for node in network.nodes:
        if isinstance(operation := operation_of(node), Layer):
            args, kwargs = node.primitive.arguments(node.inputs)  # type: ignore[attr-defined]
        else:
            call = operation_for(node)
            name, args, kwargs = new_name(call.name), call.args, {}
            entries[operation] = call.entry(name) | {"name": name, "inbound_nodes": []}
        calls = entries[operation]["inbound_nodes"]
        places |= {y: [entries[operation]["name"], len(calls), at] for at, y in enumerate(node.outputs)}
        calls.append(nest.map_structure(written, {"args": list(args), "kwargs": kwargs}))
    layers = [entries[operation] for operation in network.operations]
    for value, metric in extras:
        kind, name = (
            "AddLoss" if metric is None else "AddMetric",
            new_name("add_loss" if metric is None else "add_metric"),
        )
        calls = [{"args": [written(value)], "kwargs": {}}]
        layers.append({"class_name": kind, "config": {"metric_name": metric}, "name": name, "inbound_nodes": calls})
    ends = {"input_layers": network.input_nest, "output_layers": network.output_nest}
    return {"layers": layers, **nest.map_structure(places.__getitem__, ends)}


def _with_places(value: Any, find: Any) -> Any:
    """A part of a config, with `find(place)` for each tensor that it mentions."""
    if isinstance(value, list | tuple):
        is_place = len(value) == 3 and isinstance(value[0], str) and all(type(x) is int for x in value[1:])
        return find(tuple(value)) if is_place else type(value)(_with_places(item, find) for item in value)
    if not isinstance(value, dict):
        return value
    if value.get("class_name") == "__keras_tensor__":
        return find(tuple(value["config"]["keras_history"]))
    return {key: _with_places(item, find) for key, item in value.items()}


def _places_in(value: Any) -> list[Place]:
    found: list[Place] = []
    _with_places(value, found.append)
    return found


def network_from_config(config: Mapping[str, Any]) -> tuple[Any, Any, Extras]:
    """The inputs, the outputs, and the added losses and metrics."""
    entries = {entry.get("name") or entry["config"]["name"]: entry for entry in config["layers"]}
    tensors: dict[Place, Tensor] = {}
    extras: list[tuple[Tensor, str | None]] = []
    functions: dict[str, Any] = {}

    def add_extra(metric: str | None, x: Tensor) -> Tensor:
        extras.append((x, metric))
        return x

    for name, entry in entries.items():
        if entry["class_name"] in ("AddLoss", "AddMetric"):
            functions[name] = functools.partial(add_extra, entry["config"].get("metric_name"))
        elif str(entry.get("module")).startswith("keras.src.ops"):
            functions[name] = function_for(entry)
        else:
            functions[name] = layer = deserialize(entry | {"build_config": None}, family="layers")
            if isinstance(layer, InputLayer):
                tensors[name, 0, 0] = layer.output

    # Older releases count a nested model's own graph as its first call.
    mentioned = _places_in([config["output_layers"], *(entry["inbound_nodes"] for entry in entries.values())])
    made = Counter(
        {name: 1 for name, call, _ in mentioned if 0 < len(entries.get(name, {}).get("inbound_nodes", ())) == call}
    )
    waiting = {name: list(entry["inbound_nodes"]) for name, entry in entries.items()}
    while waiting := {name: calls for name, calls in waiting.items() if calls}:
        known = len(tensors)
        for name, calls in waiting.items():
            while calls and all(place in tensors for place in _places_in(calls[0])):
                call = deserialize_value(_with_places(calls.pop(0), tensors.__getitem__))
                results = [
                    y for y in nest.flatten(functions[name](*call["args"], **call["kwargs"])) if y is not None
                ]
                tensors |= {(name, made[name], at): y for at, y in enumerate(results)}
                made[name] += 1
        if len(tensors) == known:
            raise ValueError(f"The model's config is damaged: nothing makes the inputs of {list(waiting)}.")
    inputs, outputs = _with_places([config["input_layers"], config["output_layers"]], tensors.__getitem__)
    return inputs, outputs, extras
