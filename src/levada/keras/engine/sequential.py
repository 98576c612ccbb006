"""A model that is a stack of layers."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from levada.core import nest
from levada.core.dispatch import eagerly
from levada.core.tensor import Operand
from levada.keras.dialects import differences
from levada.keras.engine.input_layer import InputLayer
from levada.keras.engine.layer import Layer
from levada.keras.engine.model import Model
from levada.keras.engine.network import Network, layer_of
from levada.keras.engine.serialization import custom_object_scope, deserialize, is_builtin, serialize
from levada.keras.engine.symbolic import is_symbolic, map_shapes
from levada.keras.engine.tracking import unique


class Sequential(Model):
    """With a declared input, each layer is built as it is added. Otherwise they are on the first call."""

    _untracked = (*Model._untracked, "_stack", "_input_layer")
    _input_layer: InputLayer | None = None
    _is_declared = False
    """Whether the input's shape was given, and so binds callers, or was only seen in the first call."""

    def __init__(
        self,
        layers: Iterable[Any] | None = None,
        trainable: bool | str | None = True,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        if trainable is None or isinstance(trainable, str):  # Before Keras 3, the name came second.
            name, trainable = (trainable, name) if isinstance(name, bool) else (trainable or name, True)
        super().__init__(name=name, dtype=dtype)
        self.autocast = False
        self._stack: list[Layer] = []
        for layer in [layers] if isinstance(layers, Layer) else layers or ():
            self.add(layer)
        if not trainable:
            self.trainable = False

    def add(self, layer: Any, rebuild: bool = True) -> None:
        """Put a layer after the last."""
        layer = layer_of(layer) if is_symbolic(layer) else layer
        if not isinstance(layer, Layer):
            raise TypeError(f"Only instances of keras.Layer can be added to a Sequential model, not {layer!r}.")
        if any(other.name == layer.name and other is not layer for other in self._stack):
            raise ValueError(f"The name '{layer.name}' is already that of a layer in this model.")
        if isinstance(layer, InputLayer):
            if self._stack or self._input_layer is not None:
                raise ValueError(f"An input must come first in Sequential model '{self.name}', and only once.")
            return self._start(layer, is_declared=True)
        if not self._stack and self._input_layer is None and (declared := _declared_input(layer)) is not None:
            self._start(declared, is_declared=True)
        if self._graph_network is not None:
            self._end_at(layer(self._graph_network.output_nest))
        self._stack.append(layer)
        self._forget_steps()
        self._state_grew()

    def pop(self, rebuild: bool = True) -> Layer:
        if not self._stack:
            raise TypeError("There are no layers in the model.")
        layer = self._stack.pop()
        if self._input_layer is not None:
            self._start(self._input_layer, self._is_declared)
        self._forget_steps()
        return layer

    def _start(self, input_layer: InputLayer, is_declared: bool) -> None:
        x = input_layer.output
        for layer in self._stack:
            x = layer(x)
        self._input_layer, self._is_declared, self.built = input_layer, is_declared, True
        self._end_at(x)

    def _end_at(self, outputs: Any) -> None:
        assert self._input_layer is not None
        self._graph_network = Network(self._input_layer.output, outputs, [x for x, _ in self._graph_extras])

    def build(self, input_shape: Any = None) -> None:
        if not self.built:
            if input_shape is None:
                raise ValueError("A Sequential model with no keras.Input needs an `input_shape` to be built.")
            if not nest.is_nested(map_shapes(lambda _: None, input_shape)):
                self._start(InputLayer(batch_shape=tuple(input_shape)), is_declared=False)

    def _build_for(self, arguments: dict[str, Any], inputs: Any) -> None:
        if type(self).build is Sequential.build:
            if isinstance(inputs, Operand) and inputs.type.shape:
                keeps_batch = any(layer.stateful for layer in self._flatten_layers())
                shape = inputs.dims if keeps_batch else (None, *inputs.dims[1:])
                dtype = self.dtype if inputs.dtype.is_floating else inputs.dtype
                # Layers that cannot be described still run, and a real mistake is raised by the call that follows.
                with eagerly(), suppress(Exception):
                    self._start(InputLayer(batch_shape=shape, dtype=dtype), is_declared=False)
            self.built = True
        super()._build_for(arguments, inputs)

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._is_declared or self._graph_extras:
            return super().call(inputs, training, mask)
        for layer in self._stack:
            inputs, mask = layer(inputs) if mask is None else layer(inputs, mask=mask), None
        return inputs

    def _sublayers(self) -> list[Any]:
        return unique([*self._stack, *self._held(Layer)])

    @property
    def layers(self) -> list[Any]:
        return list(self._stack)

    def get_config(self) -> dict[str, Any]:
        if not is_builtin(type(self).__init__):
            return super().get_config()
        layers = [layer for layer in (self._input_layer, *self._stack) if layer is not None]
        return {"name": self.name, "trainable": self.trainable, "dtype": self.dtype, "layers": serialize(layers)}

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        config = config if isinstance(config, Mapping) else {"layers": config}
        if not is_builtin(cls.__init__):
            return super().from_config(config, custom_objects)
        model = cls(name=config.get("name"))
        model._trainable = config.get("trainable", True)
        with custom_object_scope(custom_objects):
            for entry in config["layers"]:
                model.add(deserialize(entry | {"build_config": None} if model.built else entry, family="layers"))
        return model


def _declared_input(layer: Layer) -> InputLayer | None:
    """The input that a first layer asks for: by its `input_shape`, or as a model with one input of its own."""
    name = f"{layer.name}_input"
    if layer._batch_input_shape is not None:
        return InputLayer(batch_shape=layer._batch_input_shape, dtype=layer._declared_dtype, name=name)
    if hasattr(layer, "mask_zero") and differences.EMBEDDING_DECLARES_ITS_INPUT.value_in(layer._dialect):
        return InputLayer(shape=(None,), name=name)
    if isinstance(layer, Model) and layer._graph_network is not None and getattr(layer, "_is_declared", True):
        return InputLayer(input_tensor=layer.inputs[0], name=name) if len(layer.inputs) == 1 else None
    return None
