"""An ONNX model as a function of ops, whose float initializers are variables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from levada.deploy.model import Model
from levada.deploy.onnx.reading import converters, files, weights
from levada.deploy.onnx.reading.parsing import Parser, check_calls
from levada.deploy.onnx.reading.running import Interpreter
from levada.formats import guard
from levada.formats.onnx_messages import Message, messages


@dataclass(frozen=True, eq=False, repr=False)
class ImportedModel(Model):
    function: Interpreter

    def in_mode(self, *, training: bool) -> "ImportedModel":
        """The model with the same weights, and with batch normalization and dropout in training or in inference
        mode whatever the file says. In training, each call updates the running statistics."""
        inference = replace(self.function, training=False) if training else None
        return replace(self, function=replace(self.function, training=training), inference=inference)


def load(source: str | os.PathLike[str] | Message) -> ImportedModel:
    """The model in a file or a `ModelProto`. Whatever Levada cannot compute in it is refused now, by name."""
    if isinstance(source, str | os.PathLike):
        with guard.loading(path := Path(source)):
            return _imported(*files.read(path), path)
    with guard.blaming("the ONNX model"):
        return _imported(messages.Model.FromString(source.SerializeToString()), (), None)


def _imported(message: Message, raw: Sequence[np.ndarray | None], path: Path | None) -> ImportedModel:
    files.check_whole(message)
    check_calls(message)
    body = Parser.of(message, path).whole(message.graph, raw)
    if message.producer_name == "pytorch":
        weights.untie(body)
    variables = weights.make_variables(body)
    declared = {value.name: value for value in message.graph.input}
    return ImportedModel(
        Interpreter(body, tuple(map(files.output_dtype, message.graph.output))),
        {name: files.input_type(declared[name]) for name in body.inputs},
        body.outputs,
        name=path.stem if path else message.graph.name or "model",
        labels=files.labels_of(message),
        weights=variables,
        origin="ONNX",
    )
