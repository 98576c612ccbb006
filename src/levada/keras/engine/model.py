"""The model: a layer that can be trained, summarized and saved."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from levada.core import nest
from levada.distribute.replicas import current
from levada.keras.dialects import differences
from levada.keras.engine.input_layer import InputLayer
from levada.keras.engine.layer import Layer
from levada.keras.engine.messages import print_msg
from levada.keras.engine.network import Network, layer_of
from levada.keras.engine.serialization import custom_object_scope, is_builtin
from levada.keras.engine.settings import call_state
from levada.keras.engine.state import loss_terms
from levada.keras.engine.symbolic import is_symbolic, map_shapes, set_mask, shapes_of
from levada.keras.engine.tracking import replaceable, unique
from levada.keras.engine.trainer import Trainer
from levada.keras.engine.weight_order import weights_of


def _describes_graph(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool:
    return (bool(args) and len(args) + len(kwargs) > 1) or not kwargs.keys().isdisjoint({"inputs", "input"})


class Model(Trainer):
    """Made from symbolic `inputs` and `outputs`, or subclassed with a `call` of its own."""

    _graph_network: Network | None = None
    _graph_extras: tuple[tuple[Any, str | None], ...] = ()
    """Symbolic tensors that were added as losses, or under a name, as metrics."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return super().__new__(Functional if cls is Model and _describes_graph(args, kwargs) else cls)

    def __init__(self, inputs: Any = None, outputs: Any = None, name: str | None = None, **kwargs: Any) -> None:
        inputs, outputs = kwargs.pop("input", inputs), kwargs.pop("output", outputs)
        super().__init__(name=name, **kwargs)
        self._team = current.team
        if isinstance(inputs, str) and outputs is None:
            self.name = inputs
        elif outputs is not None or any(map(is_symbolic, nest.flatten(inputs))):
            self._graph_network = Network(inputs, outputs)
            self.built, self.autocast = True, False
        if not self.trainable:
            self.trainable = False

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if (network := self._graph_network) is None:
            raise NotImplementedError(f"Model {type(self).__name__} has no `call` method.")
        tensors = network.conform(inputs, self.name)
        for x, given in zip(tensors, () if mask is None else nest.flatten(mask), strict=False):
            set_mask(x, given)
        outputs, extras = network.run(tensors)
        for value, (_, name) in zip(extras, self._graph_extras, strict=True):
            super().add_loss(value) if name is None else super().add_metric(value, name)
        return _unwrapped(outputs)

    def build(self, input_shape: Any = None) -> None:
        """Make the weights of a subclass that has no `build`, by tracing its `call`."""
        if not self.built and input_shape is not None and type(self).build is Model.build:
            self.built = True
            Layer.compute_output_shape(self, input_shape)

    def _build_for(self, arguments: dict[str, Any], inputs: Any) -> None:
        self.built |= type(self).build is Model.build  # The call that is under way will build the sublayers.
        super()._build_for(arguments, inputs)

    def add_loss(self, loss: Any, inputs: Any = None) -> None:
        for term in loss_terms(loss):
            self._add_extra(term, None) if is_symbolic(term) else super().add_loss(term)

    def add_metric(self, value: Any, name: str, aggregation: str | None = None) -> None:
        self._add_extra(value, name) if is_symbolic(value) else super().add_metric(value, name, aggregation)

    def _add_extra(self, value: Any, name: str | None) -> None:
        network, extras = self._described(), (*self._graph_extras, (value, name))
        self._graph_network = Network(network.input_nest, network.output_nest, [x for x, _ in extras])
        self._graph_extras = extras
        self._forget_steps()

    def _described(self) -> Network:
        if self._graph_network is None:
            raise AttributeError(f"Model '{self.name}' has no defined input. Start it with a keras.Input.")
        return self._graph_network

    def _sublayers(self) -> list[Any]:
        held = super()._sublayers()
        return held if self._graph_network is None else unique([*self._graph_network.layers, *held])

    def _listed_weights(self) -> list[Any]:
        """Layer by layer, even in Keras 2.3, whose `weights` are not."""
        return weights_of(self, self._dialect).by_layer if type(self).weights is Model.weights else self.weights

    @property
    def losses(self) -> list[Any]:
        """Before Keras 3, a graph's penalties on activities are listed before it has run, as symbolic tensors."""
        losses, layers = super().losses, self._flatten_layers()
        if call_state.depth or self._graph_network is None or any(x._live_losses() for x in layers):
            return losses
        is_penalized = any(layer.activity_regularizer is not None for layer in layers)
        if not is_penalized or not differences.LOSSES_ARE_SYMBOLIC(self._dialect):
            return losses
        return [*self._symbolic_penalties(), *losses]

    def _symbolic_penalties(self) -> Iterator[Any]:
        for node in self._described().nodes:
            layer = getattr(node.primitive, "layer", None)
            if isinstance(layer, Model) and layer._graph_network is not None:
                yield from layer._symbolic_penalties()
            elif layer is not None:  # A wrapper's results are those of the layer inside it.
                penalized = (
                    x for x in (layer, vars(layer).get("layer", layer)) if x.activity_regularizer is not None
                )
                if (owner := next(penalized, None)) is not None:
                    yield from map(owner._activity_penalty, node.outputs)

    @property
    def layers(self) -> list[Any]:
        """Keras 2 gives a graph's own list, from which programs pop the top to reach what is below it."""
        network = self._graph_network
        if network is None or not differences.LIST_OF_LAYERS_LASTS.value_in(self._dialect):
            return self._sublayers()
        if network.listed_layers is None:
            network.listed_layers = self._sublayers()
        return network.listed_layers

    @property
    def _operations(self) -> list[Any]:
        return self._described().operations

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        layers = self.layers
        if (name is None) == (index is None):
            raise ValueError("Give either a layer's `name` or its `index`.")
        if index is not None and -len(layers) <= index < len(layers):
            return layers[index]
        for layer in unique([*layers, *self._sublayers()]):
            if layer.name == name:
                return layer
        raise ValueError(f"No such layer: {name or index}. The layers are {[layer.name for layer in layers]}.")

    @replaceable
    def inputs(self) -> list[Any]:
        return list(self._described().inputs)

    @replaceable
    def outputs(self) -> list[Any]:
        return list(self._described().outputs)

    @replaceable
    def input_names(self) -> list[str]:
        return [layer.name for layer in self._described().input_layers]

    @replaceable
    def output_names(self) -> list[str]:
        names = [getattr(layer_of(y), "name", "output") for y in self._described().outputs]
        return [
            f"{name}_{earlier}" if (earlier := names[:at].count(name)) else name for at, name in enumerate(names)
        ]

    @property
    def input(self) -> Any:
        return super().input if self._graph_network is None else _unwrapped(self._graph_network.input_nest)

    @property
    def output(self) -> Any:
        return super().output if self._graph_network is None else _unwrapped(self._graph_network.output_nest)

    def compute_output_shape(self, input_shape: Any) -> Any:
        if self._graph_network is None:
            return super().compute_output_shape(input_shape)
        remaining = iter(self._graph_network.inputs)
        inputs = map_shapes(
            lambda shape: InputLayer(batch_shape=shape, dtype=next(remaining).dtype, name="x").output, input_shape
        )
        return shapes_of(self.compute_output_spec(inputs))

    def reset_states(self) -> None:
        """Clear the states of the stateful recurrent layers."""
        for layer in self._flatten_layers(include_self=False):
            if layer.stateful and hasattr(layer, "reset_states"):
                layer.reset_states()

    def _set_save_spec(self, inputs: Any) -> None:
        """Libraries declare the inputs for which a model is to be exported. The first declaration stands."""
        vars(self).setdefault("_declared_inputs", inputs)

    def summary(
        self,
        line_length: int | None = None,
        positions: Any = None,
        print_fn: Callable[[str], Any] | None = None,
        expand_nested: bool = False,
        show_trainable: bool = False,
        layer_range: Any = None,
    ) -> None:
        """Print the layers, with their output shapes and numbers of weights."""
        from levada.keras.engine.summary import summary_lines

        for line in summary_lines(self, line_length, positions, expand_nested, show_trainable, layer_range):
            (print_fn or print_msg)(line)

    def save(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        """Write the architecture, the weights and the optimizer's state. The path's ending chooses the format."""
        from levada.keras import saving

        saving.save_model(self, filepath, *args, **kwargs)

    def export(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        from levada.keras.saving import saved_models

        saved_models.export(self, filepath, *args, **kwargs)

    def save_weights(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        """Write the weights alone. The path's ending chooses the format."""
        from levada.keras import saving

        saving.save_weights(self, filepath, *args, **kwargs)

    def load_weights(self, filepath: Any, *args: Any, **kwargs: Any) -> Any:
        """Read the weights from a file of weights, of a whole model, or of a checkpoint."""
        from levada.keras import saving

        return saving.load_weights(self, filepath, *args, **kwargs)

    def _is_described_by_graph(self) -> bool:
        """A subclass with a constructor of its own is described by that constructor's arguments."""
        return self._graph_network is not None and is_builtin(type(self).__init__)

    def get_config(self) -> dict[str, Any]:
        if not self._is_described_by_graph():
            return super().get_config()
        from levada.keras.engine.network_config import network_config

        return {"name": self.name, "trainable": self.trainable} | network_config(
            self._described(), self._graph_extras
        )

    def get_build_config(self) -> dict[str, Any] | None:
        if self._graph_network is None:
            return super().get_build_config()
        return {"input_shape": self.input_shape} if len(self._graph_network.inputs) == 1 else None

    def _constructor_arguments(self) -> dict[str, Any]:
        def is_graph(name: str, value: Any) -> bool:
            return any(map(is_symbolic, nest.flatten(value))) or (name in ("inputs", "outputs") and value is None)

        return {name: x for name, x in super()._constructor_arguments().items() if not is_graph(name, x)}

    @classmethod
    def from_config(cls, config: Mapping[str, Any], custom_objects: Any = None) -> Any:
        with custom_object_scope(custom_objects):
            if "input_layers" not in config:
                return super().from_config(config)
            from levada.keras.engine.network_config import network_from_config

            inputs, outputs, extras = network_from_config(config)
        model = cls(inputs=inputs, outputs=outputs, name=config.get("name"))
        model._trainable = config.get("trainable", True)
        for value, name in extras:
            model._add_extra(value, name)
        return model

    def to_json(self, **kwargs: Any) -> str:
        from levada.keras.saving.origin import config_for_file

        return json.dumps(config_for_file(self), **kwargs)


class Functional(Model):
    """What `Model(inputs, outputs)` makes."""

    def _kind_in_names(self) -> str:
        is_old = type(self) is Functional and differences.HAS_OLD_NAMES.value_in(self._dialect)
        return "Model" if is_old else super()._kind_in_names()


def _unwrapped(tensors: Any) -> Any:
    return tensors[0] if isinstance(tensors, list | tuple) and len(tensors) == 1 else tensors
