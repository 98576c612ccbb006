"""What Keras writes as a SavedModel."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from levada.core import nest
from levada.data import TensorSpec
from levada.deploy.adapting import OptionError
from levada.deploy.model import ExportError
from levada.keras import deploying
from levada.keras.engine.layer import Layer
from levada.tf._functions import Function
from levada.tf._variables import Module
from levada.tf.compat.v1._exporting import check_writable
from levada.tf.saved_model import _saving, _tracing
from levada.tf.saved_model._tracing import Overloads, as_signature, overloads, traced


def is_layer(value: Any) -> bool:
    return isinstance(value, Layer)


def _inputs(layer: Any) -> tuple[Any, list[str]]:
    """The specs of the argument that a layer is known to take, and their names."""
    specs = deploying.specs_like(deploying._own_inputs(layer))
    if getattr(layer, "_graph_network", None) is not None:
        return specs, deploying._input_names(layer)
    count = len(nest.flatten(specs))
    return specs, sorted(specs) if isinstance(specs, dict) else [f"input_{at + 1}" for at in range(count)]


def _weights(layer: Any) -> dict[str, Any]:
    kinds = "variables", "trainable_variables", "non_trainable_variables"
    return {kind: list(getattr(layer, kind)) for kind in kinds}


def attributes(layer: Any, needs_inputs: bool = True) -> dict[str, Any]:
    """What `tf.saved_model.save` and Keras 2's `save` add to a model: its weights, its call and its signature."""

    def call(inputs: Any, training: Any = False, mask: Any = None) -> Any:
        return layer(inputs, training=training)

    try:
        specs, names = _inputs(layer)
    except OptionError:
        if needs_inputs:
            raise
        return _weights(layer)
    calls = overloads("__call__", call, inspect.signature(call), [((specs,), {})])
    with suppress(ExportError):  # What only training needs does not keep a model from being served.
        training = traced("__call__", call, ((specs, True, None), {}))
        check_writable(training.graph)
        calls.endpoints.append(training)
    outputs = None
    if getattr(layer, "_graph_network", None) is not None:
        outputs = deploying._output_names(layer)
    elif not isinstance(given := calls.endpoints[0].outputs, dict):
        outputs = [f"output_{at + 1}" for at in range(len(nest.flatten(given)))]
    signatures = {"serving_default": as_signature(calls.endpoints[0], names, outputs)}
    return _weights(layer) | {"__call__": calls, "signatures": signatures}


def save(model: Any, folder: str, signatures: Any, finish: Callable[[Path], None]) -> None:
    added = attributes(model, needs_inputs=signatures is None)
    if signatures is not None:
        added["signatures"] = _tracing.signatures_for(model, signatures)
    _saving.write(model, folder, added, finish)


def save_without_graphs(folder: str, finish: Callable[[Path], None]) -> None:
    _saving.write(Module(), folder, {"signatures": {}}, finish)


class ExportArchive:
    """Endpoints, each of which becomes a function and a signature. The first is also `serving_default`."""

    def __init__(self) -> None:
        self.variables: list[Any] = []
        self._functions: dict[str, Overloads] = {}
        self._names: dict[str, Sequence[str]] = {}
        self._collections: dict[str, list[Any]] = {}

    @property
    def trainable_variables(self) -> list[Any]:
        return [x for x in self.variables if x.trainable]

    @property
    def non_trainable_variables(self) -> list[Any]:
        return [x for x in self.variables if not x.trainable]

    def track(self, resource: Any) -> None:
        if is_layer(resource) and not resource.built:
            raise ValueError(f"The layer '{resource.name}' must be built before it is exported.")
        self.variables = list(dict.fromkeys([*self.variables, *getattr(resource, "variables", [resource])]))

    def add_endpoint(self, name: str, fn: Any, input_signature: Any = None) -> Any:
        if name in self._functions:
            raise ValueError(f"Endpoint name '{name}' is already taken.")
        if input_signature is not None:
            code = fn if inspect.isroutine(fn) else fn.__call__
            fn = Function(code, deploying.specs_like(list(input_signature)))
        found = _tracing.functions_of(None, {name: fn})
        if not found or not found[name].endpoints:
            raise ValueError(f"The endpoint '{name}' needs an `input_signature`, or a tf.function that was called.")
        self._functions[name] = function = found[name]
        self._names[name] = _tracing.argument_names(function.parameters, function.endpoints[0].inputs)
        return fn

    def track_and_add_endpoint(self, name: str, resource: Any, input_signature: Any = None) -> Any:
        self.track(resource)
        return self.add_endpoint(name, resource, input_signature)

    def add_variable_collection(self, name: str, variables: Sequence[Any]) -> None:
        self._collections[name] = list(variables)

    def write_out(self, filepath: Any, options: None = None, verbose: bool = True) -> None:
        if options is not None and not isinstance(options, _saving.SaveOptions):
            raise NotImplementedError("Levada's `write_out` lacks the argument `options`.")
        if not self._functions:
            raise ValueError("No endpoints have been set yet. Call add_endpoint().")
        signatures = {key: as_signature(x.endpoints[0], self._names[key]) for key, x in self._functions.items()}
        signatures.setdefault("serving_default", next(iter(signatures.values())))
        parts = _weights(self) | self._collections | self._functions
        _saving.write(Module(), filepath, parts | {"signatures": signatures})
        if verbose:
            print(f"Saved artifact at '{filepath}', with the endpoints {', '.join(map(repr, self._functions))}.")


def export(model: Any, folder: Any, input_signature: Any, verbose: bool) -> None:
    archive = ExportArchive()
    if input_signature is None:
        specs, names = _inputs(model)
        pairs = zip(nest.flatten(specs), names, strict=True)
        input_signature = [nest.pack_like(specs, [TensorSpec(x.shape, x.dtype, name) for x, name in pairs])]
    archive.add_endpoint("serve", lambda *inputs: model(*inputs, training=False), input_signature)
    archive.track(model)
    archive.write_out(folder, verbose=verbose)
