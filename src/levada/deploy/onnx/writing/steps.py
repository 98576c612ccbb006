"""An ONNX graph in the making."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.dtypes import DType, as_dtype
from levada.core.graph import Node
from levada.core.primitive import Alias
from levada.core.shapes import Dims
from levada.core.sizes import Size

OPSET, IR_VERSION = 20, 9

NO_NODE = Node(Alias(), (), (), None)
"""The origin of a step that belongs to no op of the model."""


@dataclass(eq=False)
class Value:
    dtype: DType
    shape: Dims | None = None
    """None if nothing needs to know."""
    array: np.ndarray | None = None
    """The elements of a constant."""
    sizes: np.ndarray | None = None
    """The elements as an array of objects, if some are symbolic sizes and the rest are ints."""
    step: Step | None = None

    @staticmethod
    def of(values: Any, dtype: DType | None = None) -> Value:
        array = np.asarray(values, None if dtype is None else dtype.numpy)
        return Value(dtype or as_dtype(array.dtype), array.shape, array)

    @property
    def dims(self) -> Dims:
        assert self.shape is not None
        return self.shape

    @property
    def is_static(self) -> bool:
        return self.shape is not None and None not in self.shape


def integers(values: Any) -> Value:
    """An int64 scalar or vector, from ints and symbolic sizes."""
    is_scalar = not np.iterable(values)
    items = np.fromiter([values] if is_scalar else values, object).reshape(() if is_scalar else -1)
    if any(isinstance(item, Size) for item in items.flat):
        return Value(dtypes.int64, items.shape, sizes=items)
    return Value.of(items, dtypes.int64)


@dataclass(eq=False)
class Step:
    op: str
    inputs: list[Value | None]
    outputs: list[Value]
    attributes: dict[str, Any]
    """One may be a `Body`."""
    origin: Node

    def __post_init__(self) -> None:
        for y in self.outputs:
            y.step = self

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

    def replace(self, values: Mapping[Value, Value]) -> None:
        """Use other values in place of these, in inner bodies too."""
        self.outputs = [values.get(y, y) for y in self.outputs]
        for step in self.steps:
            step.inputs = [x and values.get(x, x) for x in step.inputs]
            for body in step.bodies:
                body.replace(values)

    def pruned(self) -> Body:
        needed, kept = set(self.outputs), []
        for step in reversed(self.steps):
            if not needed.isdisjoint(step.outputs):
                needed.update(step.uses())
                kept.append(step)
        return Body(self.inputs, kept[::-1], self.outputs)
