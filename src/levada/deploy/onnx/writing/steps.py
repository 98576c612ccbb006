"""An ONNX graph in the making. It holds what each of several traces, at different sizes, showed of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.dtypes import DType, as_dtype
from levada.core.graph import Node
from levada.core.primitive import Alias
from levada.core.shapes import Dims

OPSET, IR_VERSION = 20, 9

NO_NODE = Node(Alias(), (), (), None)
"""The origin of a step that only hands an output over."""

Form = tuple[str, dict[str, Any]]
"""An ONNX op and its attributes. An attribute may be a `Body`."""


@dataclass(eq=False)
class Value:
    dtype: DType
    shapes: list[Dims] = field(default_factory=list)
    """One for each trace, or none if nothing needs to know."""
    arrays: list[np.ndarray] = field(default_factory=list)
    """For a constant, one for each trace. Those that equal the first are the same object."""
    step: Step | None = None

    @staticmethod
    def of(values: Any, dtype: DType | None = None) -> Value:
        array = np.asarray(values, None if dtype is None else dtype.numpy)
        return Value(dtype or as_dtype(array.dtype), [array.shape], [array])

    @property
    def varies(self) -> bool:
        """Whether it is a constant that depends on the free sizes."""
        return any(array is not self.arrays[0] for array in self.arrays)

    @property
    def array(self) -> np.ndarray | None:
        """Its elements, if they are the same at every size."""
        return self.arrays[0] if self.arrays and not self.varies else None

    @property
    def sizes(self) -> list[tuple[int, ...]]:
        """For each axis, its size in each trace."""
        return list(zip(*self.shapes, strict=True))


def integers(values: Any) -> Value:
    return Value.of(values, dtypes.int64)


@dataclass(eq=False)
class Step:
    forms: list[Form]
    """Ways to say the same thing at the sizes seen so far, best first. They may part at other sizes."""
    inputs: list[Value | None]
    outputs: list[Value]
    origin: Node

    def __post_init__(self) -> None:
        for y in self.outputs:
            y.step = self

    @property
    def op(self) -> str:
        return self.forms[0][0]

    @property
    def attributes(self) -> dict[str, Any]:
        return self.forms[0][1]

    @property
    def operands(self) -> list[Value]:
        return [x for x in self.inputs if x is not None]

    @property
    def bodies(self) -> list[Body]:
        return [value for value in self.attributes.values() if isinstance(value, Body)]

    def uses(self) -> Iterator[Value]:
        yield from self.operands
        for body in self.bodies:
            yield from body.uses()


@dataclass(eq=False)
class Body:
    """A graph. That of a loop or a branch may use the values of those around it."""

    inputs: list[Value]
    steps: list[Step]
    outputs: list[Value]

    def uses(self) -> Iterator[Value]:
        yield from self.outputs
        for step in self.steps:
            yield from step.uses()

    def pruned(self) -> Body:
        needed, kept = set(self.outputs), []
        for step in reversed(self.steps):
            if not needed.isdisjoint(step.outputs):
                needed.update(step.uses())
                kept.append(step)
        return Body(self.inputs, kept[::-1], self.outputs)


def same_elements(first: np.ndarray, second: np.ndarray) -> bool:
    if first is second:
        return True
    if first.shape != second.shape or first.dtype != second.dtype:
        return False
    return bool((first == second).all() or ((first == second) | ((first != first) & (second != second))).all())
