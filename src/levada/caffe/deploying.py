"""A net as a model that can be run, exported and served."""

import functools
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.caffe import logs, saving
from levada.caffe.blob import Blob
from levada.caffe.layer import TEST, TRAIN, type_of
from levada.caffe.net import Net
from levada.caffe.steps import Call, LayerStep, Value, blamed
from levada.caffe.wiring import _is_included
from levada.core import dtypes
from levada.core.dispatch import eagerly
from levada.core.errors import Location
from levada.core.forking import fork_safe_lock
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.deploy.adapting import OptionError, Shapes, check_names, with_free_batch
from levada.deploy.model import Model
from levada.formats.caffe import prototxt
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages
from levada.formats.errors import DataLossError

_python_layers = fork_safe_lock()
"""Such a layer may keep values on itself between `reshape` and `forward`."""


class _FreshCall(Call):
    """Each call starts from a state of zeros, in the phase that was asked for."""

    def __init__(self, step: LayerStep, training: bool) -> None:
        super().__init__(step, step.weights(), None)
        self.training = training

    def carried(self, shape: Sequence[int]) -> Tensor:
        return ops.zeros(shape)

    def carry(self, states: Sequence[Tensor]) -> None:
        pass

    def update(self, number: int, value: Tensor) -> None:
        if self.training:
            super().update(number, value)


def _on_host(step: LayerStep, bottoms: Sequence[Tensor]) -> Sequence[Tensor]:
    """A layer that Python runs. The sizes of its tops may depend on values, as the number of detections does."""

    def forward(*arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        given, tops = [Blob() for _ in arrays], [Blob() for _ in step.tops]
        for blob, array in zip(given, arrays, strict=True):
            blob._data.put(np.array(array))
        with _python_layers, step.blamed():
            step.layer.reshape(given, tops)
            step.layer.forward(given, tops)
        return tuple(blob._data.array() for blob in tops)

    forward.__name__ = step.layer.type
    with step.blamed():
        types = [TensorType(dtypes.float32, (None,) * len(blob.shape)) for blob in step.tops]
        return ops.host_call(forward, bottoms, types, pure=True)


def model_of(net: Net, outputs: Sequence[str] = (), training: bool = False) -> Model:
    """The blobs `outputs`, or the net's own, as a function of the tops of its input and data layers."""
    wiring, outputs = net._wiring, list(outputs or net.outputs)
    check_names(outputs, wiring.blobs, net.name or "The net", "blob")
    made = {
        top: value for step in wiring.steps for top, value in zip(step.definition.top, step.outputs, strict=False)
    }
    results = [made[name] for name in outputs]
    needed, steps = set(results), list[LayerStep]()
    for step in reversed(wiring.steps):
        if not needed.isdisjoint(step.made):
            needed.update(step.inputs)
            steps.insert(0, step)
    sources: dict[str, Value] = {}
    for step in steps:
        if step.function is None and not step.bottoms:
            sources |= {top: x for top, x in zip(step.definition.top, step.outputs, strict=True) if x in needed}
    steps = [step for step in steps if step.function is not None or step.bottoms]

    def function(*inputs: Tensor, training: bool = training) -> list[Tensor]:
        values = dict(zip(sources.values(), inputs, strict=True))
        for step in steps:
            bottoms = [values[x] for x in step.inputs]
            if not all(x.type.is_static for x in bottoms) and step.function:
                with step.blamed():
                    raise DefinitionError(
                        "it follows a layer that Python runs, whose shapes are not known beforehand.",
                        remedy="Name blobs before it as the outputs.",
                    )
            tops = step.compute(_FreshCall(step, training), bottoms) if step.function else _on_host(step, bottoms)
            values.update(zip(step.outputs, tops, strict=True))
        return [values[y] for y in results]

    inputs = {name: TensorType(dtypes.float32, x.buffer.shape) for name, x in sources.items()}
    model = Model(function, inputs, outputs, net.name or "net", weights=_variables(steps), origin="Caffe")
    model = replace(model, inference=functools.partial(function, training=False)) if training else model
    is_recurrent = any(step.layer.type in ("LSTM", "RNN") for step in steps)
    return model if is_recurrent else with_free_batch(model)  # A recurrent net's first axis is time.


def _variables(steps: Sequence[LayerStep]) -> list[Variable]:
    """The weights, filled in and named, and marked as trainable where a solver would change them."""
    found = {}
    for step in steps:
        with eagerly():
            step.weights()
        for number, (blob, learns) in enumerate(zip(step.layer.blobs, step.learns, strict=True)):
            if blob._data not in found:
                variable = found[blob._data] = blob._data.variable
                variable.name, variable.trainable = (
                    f"{step.name}/{number}",
                    learns and number not in step.statistics,
                )
    return list(found.values())


def open_model(
    path: Path, weights: Path | None, outputs: Sequence[str], shapes: Shapes, training: bool = False
) -> Model:
    """Only the layers that `outputs` need are built. None of them opens a database, or imports a module."""
    if prototxt.is_solver(path):
        raise DefinitionError(f"{path} defines a solver, not a net.", remedy="Open the net's deploy file.")
    definition, places = prototxt.read_net(path)
    if not definition.layer:
        raise DefinitionError(f"{path} defines no layers.")
    definition.state.phase = TRAIN if training else TEST
    definition.name = definition.name or path.stem

    def at(layer: Any) -> Any:
        return blamed(layer, places.get(layer.name, Location(str(path), 1)))

    layers = _needed(definition, outputs, at, path)
    check_names(shapes, [top for layer in layers if not layer.bottom for top in layer.top], path, "input")
    read = {*outputs, *(name for layer in layers for name in layer.bottom)}
    deployed = messages.NetParameter(name=definition.name, state=definition.state)
    for layer in layers:
        with at(layer):
            deployed.layer.append(_deployed(layer, shapes, read))
    with logs.silenced():
        net = Net._of(deployed, places)
        if weights is not None:
            _load_all(net, weights, is_lenient=training)
    return model_of(net, outputs, training)


def _needed(definition: Any, outputs: Sequence[str], at: Callable[[Any], Any], path: Path) -> list[Any]:
    layers = []
    for layer in definition.layer:
        with at(layer):
            layers += [layer] * _is_included(layer, definition.state)
    if not outputs:
        return layers
    check_names(outputs, dict.fromkeys(top for layer in layers for top in layer.top), path, "blob")
    wanted, kept = set(outputs), list[Any]()
    for layer in reversed(layers):
        if not wanted.isdisjoint(layer.top):
            wanted.update(layer.bottom)
            kept.insert(0, layer)
    return kept


def _deployed(layer: Any, shapes: Shapes, read: Collection[str]) -> Any:
    """The layer itself, or an Input in place of one that brings data in."""
    if layer.type == "Python":
        raise DefinitionError(
            f"it would run the code of the module {layer.python_param.module}, and opening a model runs none.",
            remedy="Name blobs before it as the outputs.",
        )
    if layer.bottom or not isinstance(type_of(layer).maker, type):
        return layer
    own = [list(shape.dim) for shape in layer.input_param.shape]
    if len(own) not in (0, 1, len(layer.top)):
        return layer  # Building it says what is wrong.
    known = dict(zip(layer.top, own * len(layer.top), strict=False)) | dict(shapes)
    tops = [top for top in layer.top if top in read or layer.type == "Input"]
    for top in tops:
        if top not in known:
            raise DefinitionError(
                f'the file does not give the shape of "{top}".',
                remedy=f"Open the net's deploy file, or name the output and give `--shape {top}=1,3,32,32`.",
            )
        if None in known[top][1:]:
            raise OptionError(f'the shape of "{top}" needs every size after the first, but is {known[top]}.')
    sizes = [{"dim": [1 if size is None else size for size in known[top]]} for top in tops]
    return messages.LayerParameter(name=layer.name, type="Input", top=tops, input_param={"shape": sizes})


def _load_all(net: Net, path: Path, is_lenient: bool) -> None:
    """A layer without weights would give answers that mean nothing, unless it is about to be trained."""
    with warnings.catch_warnings():
        warnings.simplefilter("default" if is_lenient else "error", saving.MissingWeightsWarning)
        try:
            net.copy_from(path)
        except saving.MissingWeightsWarning as warning:
            message = str(warning).replace(", which keep theirs", "")
            raise DataLossError(f"{message}.", remedy="It is cut short, or of another net.") from None
