"""Models, and making one from another or from a description."""

import copy
import functools
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from levada.core import lazy, nest
from levada.core.graph import Graph, Node
from levada.core.rewriting import replay
from levada.formats import guard, limits
from levada.keras.dialects import differences, speaking
from levada.keras.engine.input_layer import Input, InputLayer
from levada.keras.engine.layer import Layer
from levada.keras.engine.model import Functional, Model
from levada.keras.engine.network import layer_of
from levada.keras.engine.sequential import Sequential
from levada.keras.engine.serialization import custom_object_scope, is_builtin
from levada.keras.engine.symbolic import LayerCall

__all__ = ["Functional", "Input", "Model", "Sequential", "clone_model", "model_from_config", "model_from_json"]
__all__ += ["load_model", "save_model"]

if TYPE_CHECKING:
    from levada.keras.saving import load_model as load_model, save_model as save_model


def model_from_config(config: Any, custom_objects: Any = None) -> Any:
    from levada.keras.saving.reviving import revive

    return revive(copy.deepcopy(config), custom_objects, may_be_levadas=False)


def model_from_json(json_string: str | bytes, custom_objects: Any = None) -> Any:
    from levada.keras.saving.reviving import revive

    with guard.blaming("the config"):
        return revive(limits.parse_json(json_string), custom_objects)


def _knowing(parts: Iterable[Any]) -> AbstractContextManager[None]:
    """Lets a config name the users' classes and functions among these objects and their attributes."""
    values = [x for part in parts for x in (part, *getattr(part, "__dict__", {}).values())]
    named = [x if hasattr(x, "__name__") else type(x) for x in values if callable(x) or hasattr(x, "get_config")]
    return custom_object_scope({x.__name__: x for x in named if not is_builtin(x)})


def _has_graph(layer: Layer) -> bool:
    return isinstance(layer, Sequential) or (isinstance(layer, Model) and layer._is_described_by_graph())


def _from_own_config(layer: Layer) -> Any:
    with speaking(layer._dialect):
        if _has_graph(layer):
            return _twin(layer)
        with _knowing(layer._flatten_layers()):
            return layer.from_config(layer.get_config())


def clone_model(
    model: Any,
    input_tensors: Any = None,
    clone_function: Callable[[Layer], Any] | None = None,
    call_function: None = None,
    recursive: bool = False,
) -> Any:
    """A model of the same architecture with new weights. `clone_function` makes the twin of each layer.

    If `recursive`, it is given the layers of inner models in place of those models, and a shared layer only once.
    """
    if call_function is not None:
        raise NotImplementedError("Levada's `clone_model` lacks the argument `call_function`.")

    @functools.cache
    def inner_twin(layer: Layer) -> Any:
        return _twin(layer, None, inner_twin) if _has_graph(layer) else (clone_function or _from_own_config)(layer)

    with speaking(model._dialect):
        twin = _twin(model, input_tensors, inner_twin if recursive else clone_function)
        if (config := model.get_compile_config()) and differences.CLONE_IS_COMPILED():
            with _knowing(nest.flatten([model.optimizer, model._compile_arguments])):
                twin.compile_from_config(config)
    return twin


def _twin(model: Any, input_tensors: Any = None, clone_function: Callable[[Layer], Any] | None = None) -> Any:
    clone = clone_function or _from_own_config
    network = model._graph_network
    if not _has_graph(model):
        if input_tensors is not None or clone_function is not None:
            raise ValueError("`input_tensors` and `clone_function` need a Sequential or a functional model.")
        return clone(model)
    if input_tensors is None and network is not None:
        input_tensors = [InputLayer.from_config(layer.get_config()).output for layer in network.input_layers]
    inputs = [] if input_tensors is None else nest.flatten(input_tensors)
    if isinstance(model, Sequential):
        twin = Sequential([*map(layer_of, inputs), *map(clone, model.layers)], name=model.name)
        twin._is_declared = model._is_declared
        return twin
    twins = {layer: clone(layer) for layer in network.layers if not isinstance(layer, InputLayer)}

    def with_twin(node: Node) -> Node:
        if not isinstance(call := node.primitive, LayerCall):
            return node
        return Node(LayerCall(twins[call.layer], call.args, call.kwargs), node.inputs, node.outputs, node.location)

    ends = (*network.outputs, *(value for value, _ in model._graph_extras))
    results = replay(Graph(tuple(network.inputs), tuple(map(with_twin, network.nodes)), ends), inputs, shaped=False)
    twin = type(model)(
        nest.pack_like(network.input_nest, inputs), nest.pack_like(network.output_nest, results), model.name
    )
    for value, (_, name) in zip(results[len(network.outputs) :], model._graph_extras, strict=True):
        twin._add_extra(value, name)
    return twin


lazy.attach(__name__)
