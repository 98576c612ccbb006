"""Applying a body's steps to tensors.

A value is a tensor, a variable, a list of tensors for a sequence, or None for an empty optional. Converters see
only static shapes. Where a shape depends on the data, the rest of the model is deferred until that is known.
"""

import functools
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from levada.core import nest
from levada.core.conversion import convert
from levada.core.deferred import defer_all
from levada.core.dispatch import using
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError, LayerName, LevadaError, ResourceExhaustedError
from levada.core.shapes import TensorType
from levada.core.substitution import SizeMap
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable
from levada.deploy.onnx.reading.bodies import Body, Called, Converted, ParsedNode
from levada.deploy.onnx.reading.registry import VALUE_KINDS, Statistic
from levada.deploy.onnx.reading.values import UndecidedError, decided
from levada.formats.errors import UnimplementedError

Scope = MutableMapping[str, Any]


@dataclass(frozen=True, eq=False)
class Interpreter:
    """A model's function."""

    body: Body
    dtypes: tuple[DType | None, ...]
    """Of the outputs."""
    training: bool | None = None

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        return self._from(0, self.body.initializers | dict(zip(self.body.inputs, inputs, strict=True)))

    def _from(self, start: int, scope: Scope) -> Sequence[Tensor]:
        for position, step in enumerate(self.body.steps[start:], start):
            try:
                self._apply(step, scope)
            except UndecidedError as error:
                operands = _operands(step, scope)
                if not all(x.type.is_static for x in operands):
                    return self._deferred(position, scope, [])
                if deciders := _deciders(operands, error.tensor):
                    return self._deferred(position, scope, deciders)
                with using(trace=None):
                    self._apply(step, scope)
        return [convert(scope[name]) for name in self.body.outputs]

    def _deferred(self, start: int, scope: Scope, deciders: list[Operand]) -> Sequence[Tensor]:
        steps = self.body.steps[start:]
        waiting = f"the shapes at {steps[0].layer} depend on the data"
        if self.training:
            raise UnimplementedError(f"The model has no training mode, since {waiting}.")
        if None in self.dtypes:
            raise UnimplementedError(f"The model must declare the element types of its outputs, since {waiting}.")
        needed = [*(name for step in steps for name in step.reads), *self.body.outputs]
        live = {name: scope[name] for name in needed if name in scope}

        def data_dependent_shape(values: list[Any]) -> Sequence[Tensor]:
            return self._from(start, dict(zip(names, values, strict=True)))

        names, results = list(live), [TensorType(dtype, None) for dtype in self.dtypes if dtype is not None]
        with using(layer=steps[0].layer):
            return defer_all(data_dependent_shape, [list(live.values())], results, deciders=deciders)

    def _run(self, body: Body, outer: Scope, *inputs: Any) -> list[Any]:
        given = dict.fromkeys(body.inputs) | dict(zip(body.inputs, inputs, strict=False))
        scope = ChainMap(body.initializers | given, outer)
        for step in body.steps:
            self._apply(step, scope)
        return [_read(scope[name]) if name else None for name in body.outputs]

    def _apply(self, step: ParsedNode, scope: Scope) -> None:
        if not all(x.type.is_static for x in _operands(step, scope)):
            raise UndecidedError
        inputs = [scope[name] if name else None for name in step.inputs]
        with _within(step.layer):
            if isinstance(step, Called):
                results: Sequence[Any] = self._run(_definition(step, inputs), {}, *inputs)
            else:
                assert isinstance(step, Converted)
                results = self._convert(step, inputs, scope)
            if len(results) < len(step.outputs):
                raise UnimplementedError(f"it has {len(step.outputs)} outputs, but Levada gives {len(results)}.")
        scope.update((name, y) for name, y in zip(step.outputs, results, strict=False) if name)

    def _convert(self, step: Converted, inputs: list[Any], scope: Scope) -> tuple[Any, ...]:
        arguments = [_argument(step, position, x) for position, x in enumerate(inputs)]
        attributes = {name: self._attribute(name, value, scope) for name, value in step.attributes.items()}
        results = step.converter.function(*arguments, **attributes)
        return results if isinstance(results, tuple) else (results,)

    def _attribute(self, name: str, value: Any, scope: Scope) -> Any:
        if isinstance(value, Body):
            return functools.partial(self._run, value, scope)
        return self.training if name == "training" else value


def _read(value: Any) -> Any:
    return value.as_tensor() if isinstance(value, Variable) else value


def _argument(step: Converted, position: int, value: Any) -> Any:
    parameter, kind = step.converter.input(position), step.converter.input_kind(position)
    if value is None:
        return None if parameter.default is parameter.empty else parameter.default
    if kind in VALUE_KINDS:
        return decided(_read(value), kind)
    return value if kind is Statistic else _read(value)


def _definition(step: Called, inputs: Sequence[Any]) -> Body:
    if isinstance(step.definition, Body):
        return step.definition
    types = tuple(x.type if isinstance(x, Operand) else None for x in inputs)
    return step.definition(SizeMap(lambda size: None)(types))  # To ONNX a symbolic size is an unknown one.


def _operands(step: ParsedNode, scope: Mapping[str, Any]) -> list[Operand]:
    return [x for x in nest.flatten([scope[name] for name in step.reads]) if x is not None]


def _deciders(operands: list[Operand], lacking: Tensor | None) -> list[Operand]:
    """The fewest of a step's operands that may be enough. A program is made for each of their values."""
    unknown = [x for x in operands if not isinstance(x, Tensor) or x.array is None]
    return [x for x in unknown if x is lacking] or [x for x in unknown if not x.dtype.is_floating] or unknown


@contextmanager
def _within(layer: LayerName | None) -> Iterator[None]:
    """Charge new nodes, and errors, to a node of the file. Python's own errors mean that it has bad attributes."""
    if layer is None:
        yield
        return
    try:
        with using(layer=layer):
            yield
    except LevadaError as error:
        error.message = f"In {layer}: {error.message}"
        raise
    except MemoryError as error:
        raise ResourceExhaustedError(f"In {layer}: out of memory.") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InvalidArgumentError(f"In {layer}: the inputs and attributes do not fit the op: {error}.") from error
