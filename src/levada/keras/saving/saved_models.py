"""Keras's side of SavedModel folders: exporting a model, a folder as a layer, and the folders of Keras 2."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from levada.formats import guard, journal, limits, object_graph
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.protos import Schema
from levada.keras.engine.layer import Layer
from levada.keras.engine.serialization import UNSAFE
from levada.keras.saving import checkpoints
from levada.keras.saving.reviving import revive

ARCHIVE = "model.keras"
"""The file, in a folder that Levada's `model.save` wrote, from which the Keras model comes back."""

CHECKPOINT = os.path.join("variables", "variables")

_METADATA = Schema(
    "keras", {"Object": "int32 node_id = 2; string metadata = 5", "Saved": "repeated Object nodes = 1"}
)


def export(
    model: Any,
    filepath: Any,
    format: str = "tf_saved_model",
    verbose: bool | None = None,
    input_signature: Any = None,
) -> None:
    if format not in ("tf_saved_model", "onnx"):
        raise ValueError(f"Levada exports the formats 'tf_saved_model' and 'onnx', not {format!r}.")
    if not model.built:
        raise ValueError(f"Model '{model.name}' must be built before it is exported. Call it on a batch.")
    if format == "tf_saved_model":
        from levada.keras.saving import tf_format

        tf_format.export(model, filepath, input_signature, verbose is not False)
        return
    from levada.deploy.onnx import writing
    from levada.keras.deploying import model_of, specs_like

    if input_signature is not None and len(input_signature) != 1:
        raise ValueError("For ONNX, `input_signature` is a list of one item: the specs of the model's inputs.")
    writing.write(model_of(model, input_signature and specs_like(input_signature[0])), filepath)
    if verbose is not False:
        print(f"Saved artifact at '{filepath}'.")


class TFSMLayer(Layer):
    """A function or a signature of a SavedModel, with its variables as the layer's weights."""

    def __init__(
        self, filepath: Any, call_endpoint: str = "serve", call_training_endpoint: str | None = None, **kwargs: Any
    ) -> None:
        from levada.keras.saving import tf_format

        trainable = kwargs.pop("trainable", True)
        super().__init__(**kwargs)
        self.filepath, self.call_endpoint = os.fspath(filepath), call_endpoint
        self.call_training_endpoint = call_training_endpoint
        guard.check_reach(filepath, UNSAFE)
        loaded = tf_format.load(filepath)

        def endpoint(name: str) -> Any:
            if not callable(found := vars(loaded).get(name, loaded.signatures.get(name))):
                raise ValueError(
                    f"The endpoint '{name}' is neither a function nor a signature of {filepath}. "
                    f"Its signatures are {list(loaded.signatures)}: give one as `call_endpoint`."
                )
            return found

        self._endpoints = endpoint(call_endpoint), endpoint(call_training_endpoint or call_endpoint)
        graphs = [x for found in self._endpoints for x in getattr(found, "concrete_functions", [found])]
        self._added_weights.update({x: x.trainable for graph in graphs for x in graph.variables})
        self.built, self.trainable = True, trainable

    def call(self, inputs: Any, training: bool = False, **kwargs: Any) -> Any:
        function = self._endpoints[bool(training)]
        if isinstance(inputs, dict) and not hasattr(function, "concrete_functions"):
            return function(**inputs, **kwargs)
        return function(inputs, **kwargs)

    def get_config(self) -> dict[str, Any]:
        own = "filepath", "call_endpoint", "call_training_endpoint"
        return super().get_config() | {name: getattr(self, name) for name in own}


def is_foreign(path: str) -> bool:
    """Whether it is a SavedModel that holds no archive."""
    journal.settle(path)
    has_graph = any(os.path.isfile(os.path.join(path, f"saved_model.{end}")) for end in ("pb", "pbtxt"))
    return has_graph and not os.path.isfile(os.path.join(path, ARCHIVE))


def _untagged(value: dict[str, Any]) -> Any:
    """Keras 2's JSON marks tuples and shapes, which a `.h5` file's config has as lists."""
    return value["items"] if value.get("class_name") in ("__tuple__", "TensorShape") and "items" in value else value


def load_keras2(folder: str, custom_objects: Mapping[str, Any] | None, compile: bool) -> Any:
    """From the config that Keras 2 keeps beside the graph. Classes of the user's own must be supplied."""
    from google.protobuf.message import DecodeError

    remedy = f"For inference, use keras.layers.TFSMLayer({folder!r}, call_endpoint='serving_default')."
    if not (path := Path(folder, "keras_metadata.pb")).is_file():
        raise NoKerasModelError(f"{folder} is a SavedModel that does not describe a Keras model.", remedy=remedy)
    try:
        nodes = _METADATA.Saved.FromString(path.read_bytes()).nodes
        described = {node.node_id: limits.parse_json(node.metadata, object_hook=_untagged) for node in nodes}
        config = {"class_name": described[0]["class_name"], "config": described[0].get("config", {})}
    except (DecodeError, KeyError, json.JSONDecodeError) as error:
        raise DataLossError(f"{path} is cut short or damaged: {error!r}.") from error
    if compile and (training := described[0].get("training_config")):
        config["compile_config"] = {"optimizer": training.pop("optimizer_config", None), **training}
    model = revive(config | {"keras_version": described[0].get("keras_version", "2")}, custom_objects, folder)
    restoration = _Restoration(folder, model, {number: x.get("name") for number, x in described.items()})
    if restoration.lookups:
        from levada.keras.saving import tf_format

        saved = tf_format.load_objects(folder, restoration.lookups)
        for layer, table in zip(restoration.lookups.values(), saved, strict=True):
            _restore_vocabulary(layer, table)
    if lacking := [x.name for x in model.weights if x not in restoration.restored]:
        raise NoKerasModelError(f"Levada finds no values in {folder} for the weights {lacking}.", remedy=remedy)
    return model


class NoKerasModelError(UnimplementedError, ValueError):
    """A SavedModel cannot come back as a Keras model."""


class _Restoration(checkpoints.Restoration):
    """It finds a model's layers by name, since Keras 2 numbers them by weights that Levada's do not all have."""

    def __init__(self, folder: str, model: Any, names: Mapping[int, Any]) -> None:
        self._names = names
        self.lookups: dict[int, Any] = {}
        """The layers that have a vocabulary, by the numbers of their saved objects."""
        super().__init__(os.path.join(folder, CHECKPOINT), model, checkpoints.children)

    def pairs(self, node: object_graph.SavedObject, holder: Any) -> Iterator[tuple[int, Any]]:
        found = list(super().pairs(node, holder))
        if getattr(holder, "_graph_network", None) is not None:
            layers = {layer.name: layer for layer in holder.layers}
            listed = (number for edge, number in node.edges.items() if edge.startswith("layer-"))
            found = [(number, part) for number, part in found if not isinstance(part, Layer)]
            found += [(number, layers[name]) for number in listed if (name := self._names.get(number)) in layers]
        self.lookups |= {number: part for number, part in found if hasattr(part, "set_vocabulary")}
        return iter(found)


def _restore_vocabulary(layer: Any, saved: Any) -> None:
    """The config lacks it, but the graph's table has it."""
    if not hasattr(saved, "lookup_table") or not (entries := saved.lookup_table.entries):
        return  # A TextVectorization has it in an inner layer.
    pairs = entries.items() if layer.invert else ((number, token) for token, number in entries.items())
    tokens = [*layer.get_vocabulary()[: len(layer._special)], *(token for _, token in sorted(pairs))]
    layer.set_vocabulary(tokens, saved.idf_weights.numpy() if layer.output_mode == "tf_idf" else None)
