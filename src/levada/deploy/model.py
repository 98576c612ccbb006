"""What every loader gives and every exporter takes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from levada.core import shapes
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly
from levada.core.errors import LevadaError, ShapeError
from levada.core.graph import Graph, Node
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable, variables_of
from levada.deploy.inference import for_inference
from levada.runtime import Function


class ExportError(LevadaError, ValueError):
    """A model cannot be written in the form that was asked for."""

    @classmethod
    def of(cls, node: Node, form: str, reason: str = "", remedy: str = "") -> ExportError:
        """For an op that `form`, such as "ONNX", has no way to hold."""
        layer = node.location and node.location.layer
        op = f"The op `{node.primitive.name}`" + (f" of {layer}" if layer else "")
        message = f"{op} cannot be exported to {form}{': ' if reason else ''}{reason}."
        return cls(message, remedy=remedy, location=node.location)


class TrainingStep(NamedTuple):
    """`function` takes a model's inputs and then its targets, updates the variables, and gives the batch's loss."""

    function: Callable[..., Tensor]
    targets: Mapping[str, TensorType]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A function from named tensors to named tensors, with its weights.

    `function` is written in ops, and is in inference mode unless there is an `inference`. It takes the inputs and
    gives the outputs in order. It is only ever given static shapes, so it may read `dims` whatever is left open.
    The sizes in them may be symbolic.
    """

    function: Callable[..., Sequence[Tensor]]
    inputs: Mapping[str, TensorType]
    """A size of None is free. If that is the first, it is the batch."""
    outputs: Sequence[str]
    name: str = "model"
    labels: Sequence[str] = ()
    """The names of the classes, along the last axis of the first output."""
    weights: Sequence[Variable] | None = None
    """By default, those that a trace of the function reads."""
    origin: str = ""
    """The framework or the format that it came from, such as "Caffe"."""
    step: TrainingStep | None = None
    """For a model that was opened for training, a step by its own loss and optimizer, if it has them."""
    inference: Callable[..., Sequence[Tensor]] | None = None
    """For a model that was opened for training, `function` in inference mode, on the same variables."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """The output, or a dict of them if there are several. Under a tape, gradients reach the weights."""
        inputs = self.arguments(*args, **kwargs)
        is_plain = not context.tapes and context.trace is None and self.inference is None
        outputs = (self._inferring if is_plain else self._differentiable)(*inputs)
        return outputs[0] if len(outputs) == 1 else dict(zip(self.outputs, outputs, strict=True))

    def predict(self, /, *args: Any, **kwargs: Any) -> dict[str, np.ndarray]:
        """Every output as an array, by its name, in inference mode. Threads may call this at once."""
        with eagerly():
            outputs = self._inferring(*self.arguments(*args, **kwargs))
        return {name: np.asarray(y.array) for name, y in zip(self.outputs, outputs, strict=True)}

    def arguments(self, /, *args: Any, **kwargs: Any) -> list[Tensor]:
        """The inputs in order, from values that are given by position, by name, or as one dict."""
        if len(args) == 1 and isinstance(args[0], Mapping):
            return self.arguments(**args[0], **kwargs)
        given = dict(zip(self.inputs, args, strict=False)) | kwargs
        if len(args) + len(kwargs) != len(self.inputs) or given.keys() != self.inputs.keys():
            got = ", ".join([f"{len(args)} by position"] * bool(args) + list(map(repr, kwargs))) or "none"
            raise ShapeError(f"{self.name} takes the inputs {', '.join(map(repr, self.inputs))}, but got {got}.")
        return [self._fitted(name, given[name]) for name in self.inputs]

    def _fitted(self, name: str, value: Any) -> Tensor:
        declared = self.inputs[name]
        if isinstance(value, np.ndarray) and np.can_cast(value.dtype, declared.dtype.numpy, "same_kind"):
            value = value.astype(declared.dtype.numpy, copy=False)
        tensor = convert(value, declared.dtype)
        if not shapes.compatible(declared.shape, tensor.type.shape):
            raise ShapeError(f"The input {name!r} of {self.name} is {declared}, but got {tensor.type}.")
        return tensor

    def narrowed(self, batch: int | None, sizes: Mapping[str, Sequence[int]] | None) -> dict[str, TensorType]:
        """The inputs' types, with the whole shapes in `sizes`, and `batch` for any other's free first size."""
        if unknown := (sizes or {}).keys() - self.inputs.keys():
            raise ShapeError(f"{self.name} has no input {min(unknown)!r}. It has {', '.join(self.inputs)}.")
        found = {}
        for name, declared in self.inputs.items():
            shape = (sizes or {}).get(name, declared.shape)
            if shape and shape[0] is None:
                shape = (batch, *shape[1:])
            found[name] = declared.with_shape(shape)
            if not shapes.compatible(declared.shape, found[name].shape):
                raise ShapeError(
                    f"The input {name!r} of {self.name} is {declared}, not of shape {found[name].shape}."
                )
        return found

    def types(self, batch: int = 1, sizes: Mapping[str, Sequence[int]] | None = None) -> list[TensorType]:
        """As `narrowed`, but every shape must then be static."""
        found = self.narrowed(batch, sizes)
        for name, type in found.items():
            if not type.is_static:
                raise ShapeError(
                    f"The input {name!r} of {self.name} is {self.inputs[name]}, and here it needs a fixed shape.",
                    remedy=f"Give one, as in `--shape {name}=1,32,32,3`, or with `shapes=` in Python.",
                )
        return list(found.values())

    def graph(self, types: Sequence[TensorType]) -> Graph:
        """What the function does to inputs of these static types. It reads the variables."""
        with eagerly():
            return trace(self.function, types).pruned()

    @functools.cached_property
    def variables(self) -> list[Variable]:
        if self.weights is not None:
            return list(self.weights)
        return variables_of(self.graph(self.types()))

    @property
    def trainable_variables(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.trainable]

    @functools.cached_property
    def _differentiable(self) -> Function:
        return Function(self.function)

    @functools.cached_property
    def _inferring(self) -> Function:
        return Function(for_inference(self.inference or self.function))

    def __repr__(self) -> str:
        inputs = ", ".join(f"{name}: {type}" for name, type in self.inputs.items())
        return f"<levada.Model {self.name}({inputs}) -> {', '.join(self.outputs)}>"
