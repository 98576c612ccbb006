"""An ONNX graph that has been checked, with a converter or a definition for each node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from levada.core.errors import LayerName
from levada.core.shapes import TensorType
from levada.core.tensor import Operand
from levada.deploy.onnx.reading.registry import Converter


@dataclass(frozen=True, eq=False)
class ParsedNode:
    """A node. An input or an output that is left out has an empty name."""

    op: str
    layer: LayerName | None
    """None within the definition of a standard op, whose nodes all belong to the one that uses it."""
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @property
    def subgraphs(self) -> list[Body]:
        return []

    @property
    def reads(self) -> list[str]:
        """Its inputs, and what its subgraphs take from around them."""
        return [*filter(None, self.inputs), *(name for body in self.subgraphs for name in body.captured)]


@dataclass(frozen=True, eq=False)
class Converted(ParsedNode):
    converter: Converter
    attributes: Mapping[str, Any]

    @property
    def subgraphs(self) -> list[Body]:
        return [value for value in self.attributes.values() if isinstance(value, Body)]


@dataclass(frozen=True, eq=False)
class Called(ParsedNode):
    """An op that the model or the standard defines by other ops."""

    definition: Body | Callable[[tuple[TensorType | None, ...]], Body]
    """Some depend on the types of the inputs."""


@dataclass(eq=False)
class Body:
    """A graph or a function."""

    inputs: tuple[str, ...]
    initializers: dict[str, Operand]
    steps: list[ParsedNode]
    outputs: tuple[str, ...]

    @property
    def captured(self) -> list[str]:
        """The names that it uses before it gives them a value."""
        defined, found = {"", *self.inputs, *self.initializers}, []
        for step in self.steps:
            found += [name for name in step.reads if name not in defined]
            defined.update(step.outputs)
        return list(dict.fromkeys(found + [name for name in self.outputs if name not in defined]))

    def nested(self) -> Iterator[Body]:
        """Itself, and its subgraphs at any depth."""
        yield self
        for step in self.steps:
            for body in step.subgraphs:
                yield from body.nested()
