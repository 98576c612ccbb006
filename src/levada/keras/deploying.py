"""A Keras model as one that can be run, exported and served."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.shapes import TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.data import TensorSpec
from levada.deploy.adapting import OptionError, check_names, from_function, names_of, with_outputs
from levada.deploy.model import Model, TrainingStep
from levada.keras.engine import model as keras
from levada.keras.engine.matching import per_output
from levada.keras.engine.symbolic import map_shapes
from levada.keras.training_steps import target_type
from levada.runtime import Function


def model_of(layer: Any, inputs: Any = None, outputs: Sequence[str] = (), training: bool = False) -> Model:
    """`inputs` are examples or specs, which a model needs only if it knows no shapes. `outputs` may name layers."""
    is_described = getattr(layer, "_graph_network", None) is not None
    if outputs and is_described and not set(outputs) <= set(_output_names(layer)):
        layer, names = _ending_at(layer, outputs), list(outputs)
    else:
        names = _output_names(layer) if is_described else []
    given = _own_inputs(layer) if inputs is None else inputs

    def call(inputs: Any) -> Any:
        return layer(inputs, training=training)

    model = from_function(call, [given], layer.name, "Keras")
    if is_described and not isinstance(given, dict) and len(model.inputs) == len(layer.inputs):
        model = replace(model, inputs=dict(zip(_input_names(layer), model.inputs.values(), strict=True)))
    model = replace(model, outputs=names or model.outputs)
    if training:
        model = replace(model, inference=model_of(layer, inputs).function)
    if training and getattr(layer, "compiled", False) and layer.optimizer is not None:
        model = replace(model, step=_step(layer, given, model))
    return with_outputs(model, outputs) if outputs else model


def specs_like(values: Any) -> Any:
    """Of TensorSpecs, Keras's InputSpecs, or tensors."""

    def spec(x: Any) -> TensorSpec:
        type = getattr(x, "type", x)
        name = x.name if isinstance(x, TensorSpec) or (type is x and hasattr(x, "ndim")) else None
        return TensorSpec(type.shape, type.dtype or "float32", name)

    return nest.map_structure(spec, values)


def _input_names(model: Any) -> list[str]:
    declared = model._graph_network.input_nest
    return names_of(declared, "input") if isinstance(declared, dict) else list(model.input_names)


def _output_names(model: Any) -> list[str]:
    declared = model._graph_network.output_nest
    return names_of(declared, "output") if isinstance(declared, dict) else list(model.output_names)


def _in_batches(type: TensorType) -> TensorType:
    """NumPy's doubles stand for float32."""
    return TensorType(dtypes.float32 if type.dtype is dtypes.float64 else type.dtype, (None, *type.dims[1:]))


def _own_inputs(layer: Any) -> Any:
    if getattr(layer, "_graph_network", None) is not None:
        return nest.map_structure(lambda x: x.type, layer.input)
    if (declared := vars(layer).get("_declared_inputs")) is not None:
        return nest.map_structure(lambda spec: TensorType(spec.dtype, TensorShape(spec.shape).sizes), declared)
    if all(type is not None and type.shape for type in nest.flatten(layer._first_types)):
        return nest.map_structure(_in_batches, layer._first_types)
    if len(built := list(layer._build_shapes.values())) != 1 or built[0] is None:
        raise OptionError(
            f"{layer.name} does not know the shapes of its inputs.",
            remedy="Give examples or TensorSpecs as `inputs`, or start the model with a keras.Input.",
        )
    return map_shapes(lambda shape: TensorType(dtypes.float32, (None, *shape[1:])), built[0])


def _ending_at(model: Any, names: Sequence[str]) -> Any:
    own = dict(zip(_output_names(model), model.outputs, strict=True))
    inner = {
        node.primitive.layer.name: node.outputs[0]
        for node in model._graph_network.nodes
        if hasattr(node.primitive, "layer")
    }
    check_names(names, inner | own, model.name, "output or layer")
    return keras.Model(model.input, [(inner | own)[name] for name in names], name=model.name)


def _step(layer: Any, given: Any, model: Model) -> TrainingStep:
    with eagerly():
        types = [y.type for y in Function(model.function).trace(*model.inputs.values()).graph.outputs]
        if not layer.optimizer.built:
            layer.optimizer.build(layer.trainable_variables)
    declared = getattr(layer, "output_names", model.outputs)
    losses = per_output("losses", layer.compiled_loss._resolved or None, model.outputs, declared)
    targets: dict[str, TensorType] = {}
    batch = next(iter(model.inputs.values())).dims[0]
    for name, type, loss in zip(model.outputs, types, losses, strict=True):
        if loss is not None:
            shape = (batch, *type.dims[1:]) if type.shape else ()
            targets[name] = target_type(loss, type.with_shape(shape))

    @layer._as_compiled()
    def step(*tensors: Tensor) -> Tensor:
        x = nest.pack_like(given, tensors[: len(model.inputs)])
        found = dict(zip(targets, tensors[len(model.inputs) :], strict=True))
        y = [found.get(name) for name in model.outputs]
        data = (x, y[0] if len(y) == 1 else y) if found else (x,)
        if layer.train_step.__func__ is keras.Model.train_step:
            return convert(layer._descend(data)[0])
        layer.reset_metrics()  # A step of the user's own reports only running means.
        if "loss" not in (logs := layer.train_step(data)):
            raise OptionError(f"The train_step of {layer.name} must report a 'loss', but has only {list(logs)}.")
        return convert(logs["loss"])

    return TrainingStep(step, {f"{name}_target": type for name, type in targets.items()})
