"""Keras objects in TensorFlow's checkpoints, under the names that Keras 2 and Keras 3 give to their parts."""

import re
from collections.abc import Iterator
from typing import Any

from levada.core.variable import Variable
from levada.formats import object_graph
from levada.keras.engine.layer import Layer
from levada.keras.engine.model import Model
from levada.keras.engine.sequential import Sequential
from levada.keras.engine.serialization import is_builtin
from levada.keras.engine.tracking import Tracker
from levada.keras.optimizers import Optimizer
from levada.ops.seeds import GeneratorOwner

_SECOND_NAMES = {"kernel": ("_kernel", "depthwise_kernel"), "embeddings": ("_embeddings",)}
_NOT_STATE = re.compile("keras_api/|seed_generator/|/(_current_learning_rate|beta_[12]|decay|momentum|rho)/")
"""Finds the keys of values that Levada does not keep in variables, and that therefore stay unused."""


def is_trackable(value: Any) -> bool:
    """Whether it may hold variables. Layers, optimizers, metrics and modules all list theirs."""
    is_owner = hasattr(type(value), "variables")
    return is_owner or isinstance(value, Variable | list | tuple | dict | GeneratorOwner)


def children(holder: Any) -> dict[str, Any]:
    """The parts that are saved."""
    return {name: part for name, part in parts(holder).items() if not _is_plain(part)}


def parts(holder: Any) -> dict[str, Any]:
    """Those that have state or may come to. A part may have several names, of which the first makes its key."""
    held: dict[Any, Any]
    if isinstance(holder, list | tuple | dict):
        held = holder if isinstance(holder, dict) else dict(enumerate(holder))
    elif isinstance(holder, Optimizer):
        held = {"_iterations": holder._iterations, "_learning_rate": holder._learning_rate}
        held["_variables"] = holder.variables
    elif isinstance(holder, Layer):
        held = _layer_parts(holder)
    elif isinstance(holder, GeneratorOwner):
        held = {"state": holder._stream.state}
    else:
        held = holder._tracked if isinstance(holder, Tracker) else vars(holder)
    return {str(name): part for name, part in held.items() if is_trackable(part)}


def _is_plain(value: Any) -> bool:
    """Whether it is a container of nothing that can have state, such as a shape."""
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, list | tuple | dict) and not any(map(is_trackable, items))


def _layer_parts(layer: Layer) -> dict[str, Any]:
    held: dict[str, Any] = {}
    if isinstance(layer, Model) and layer._graph_network is not None:
        weighted = [inner for inner in layer.layers if inner.weights]
        held |= {f"layer_with_weights-{number}": inner for number, inner in enumerate(weighted)}
        held["_operations"] = layer._operations
    if isinstance(layer, Sequential):
        held |= {f"layer-{number}": inner for number, inner in enumerate(layer.layers)}
        held["_functional"] = {"_operations": [None, *layer.layers]}
    held |= layer._tracked
    for name in _SECOND_NAMES.keys() & held.keys() if is_builtin(type(layer)) else ():
        held |= dict.fromkeys(_SECOND_NAMES[name], held[name])
    # A weight that no attribute holds goes by its own name.
    named = set(layer._held(Variable))
    for number, weight in enumerate(layer._own_weights()):
        if weight not in named:
            held[f"{weight.name}_{number}" if weight.name in held else weight.name] = weight
    return held | {"optimizer": getattr(layer, "optimizer", None)}


class Restoration(object_graph.Restoration):
    def pairs(self, node: object_graph.SavedObject, holder: Any) -> Iterator[tuple[int, Any]]:
        if not isinstance(holder, Optimizer):
            yield from super().pairs(node, holder)
            return
        basics: dict[str, Variable] = {"_iterations": holder._iterations, "iter": holder._iterations}
        if isinstance(rate := holder._learning_rate, Variable):
            basics |= {"_learning_rate": rate, "learning_rate": rate}
        yield from ((node.edges[name], part) for name, part in basics.items() if name in node.edges)
        if "_variables" in node.edges:  # Keras 3 lists the rate among them, and Keras 2 does not.
            taken = {node.edges.get(name) for name in ("_iterations", "_learning_rate")}
            saved = [
                number for number in self.nodes[node.edges["_variables"]].edges.values() if number not in taken
            ]
            own = set(basics.values())
            yield from zip(saved, (state for state in holder.variables if state not in own), strict=False)
        # Until Keras 2.10 a slot went by its variable and a name. The names have changed, but not their order.
        kinds = dict(zip(dict.fromkeys(name for _, name, _ in node.slots), holder._slots.values(), strict=False))
        variables = {number: variable for variable, number in self.restored.items()}
        for owner, name, number in node.slots:
            if variables.get(owner) in kinds.get(name, ()):
                yield number, kinds[name][variables[owner]]

    def unused_keys(self) -> list[str]:
        return [key for key in super().unused_keys() if not _NOT_STATE.search(key)]
