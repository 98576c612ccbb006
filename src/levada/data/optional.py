"""A value that may be absent, as the next element of an iterator is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.data.specs import normalized, spec_of


class Optional(ops.Carried):
    """A boolean, and the tensors of a value of `element_spec`. Those of an absent value are zeros, or empty."""

    def __init__(
        self, element_spec: Any, parts: Sequence[Tensor], finish: Callable[[Any], Any] | None = None
    ) -> None:
        self.element_spec, self._parts, self._finish = element_spec, list(parts), finish

    def mapped(self, function: Callable[[Any], Any]) -> Optional:
        """One whose value is `function` of this one's."""
        return Optional(self.element_spec, self._parts, function)

    @staticmethod
    def from_value(value: Any) -> Optional:
        spec = spec_of(value := normalized(value))
        pairs = zip(nest.flatten(spec), nest.flatten(value), strict=True)
        return Optional(spec, [convert(True), *(part for own, leaf in pairs for part in own.parts(leaf))])

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        types = [x for spec in nest.flatten(element_spec) for x in spec.types()]
        return Optional(element_spec, list(map(Tensor.of, absent(types))))

    def has_value(self, name: Any = None) -> Tensor:
        return self._parts[0]

    def get_value(self, name: Any = None) -> Any:
        ops.require(self._parts[0], "The given optional does not have a value.")
        parts = iter(self._parts[1:])
        value = nest.map_structure(lambda spec: spec.assemble(parts), self.element_spec)
        return self._finish(value) if self._finish else value

    def parts(self) -> list[Tensor]:
        return self._parts

    def part_shapes(self) -> list[Dims | None]:
        return [(), *(x.shape for spec in nest.flatten(self.element_spec) for x in spec.types())]

    def with_parts(self, parts: Iterator[Tensor]) -> Optional:
        return Optional(self.element_spec, [next(parts) for _ in self._parts], self._finish)


def absent(types: Sequence[TensorType]) -> tuple[np.ndarray, ...]:
    """The arrays of an Optional that has no value."""
    fills = (b"" if x.dtype.kind == "S" else 0 for x in types)
    shapes = ([size or 0 for size in x.shape or ()] for x in types)
    return np.array(False), *map(np.full, shapes, fills, (x.dtype.numpy for x in types))
