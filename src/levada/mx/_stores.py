"""Where an array's values live. Arrays that share memory in MXNet share a store here, or are views of one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from levada.core.dispatch import eagerly
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.mx.base import StateError


class SharedVariable(Variable):
    """A variable that compiled code reads. `leaf` says where its gradient goes."""

    def __init__(self, value: Tensor) -> None:
        with eagerly():
            super().__init__(value, trainable=False)
        self.leaf: Any = None


class Store:
    """A tensor, until something needs to change it in place; from then on, a variable."""

    __slots__ = ("_tensor", "_variable", "type")
    depth = 0

    def __init__(self, tensor: Tensor) -> None:
        self.type = tensor.type
        self._tensor: Any = tensor
        self._variable: SharedVariable | None = None

    def read(self) -> Tensor:
        return self._tensor if self._variable is None else self._variable.as_tensor()

    def write(self, tensor: Tensor) -> None:
        if self._variable is None:
            self._tensor = tensor
        else:
            self._variable.assign(tensor)

    def write_part(self, key: Any, values: np.ndarray) -> None:
        self.variable().cell.write(key, values)

    def variable(self) -> SharedVariable:
        if self._variable is None:
            self._variable, self._tensor = SharedVariable(self._tensor), None
        return self._variable

    @property
    def is_mutated(self) -> bool:
        return self._variable is not None


class View(Store):
    """A block of another store, or all of it in another shape. `take` reads the block at `key` from the whole."""

    __slots__ = ("_key", "_parent", "_source", "_take", "depth")

    def __init__(self, parent: Store, key: Any, take: Callable[[Tensor], Tensor]) -> None:
        self._parent, self._key, self._take = parent, key, take
        self._source: Tensor | None = None
        self._variable = None
        self.depth = parent.depth + 1
        self.type = self.read().type

    def read(self) -> Tensor:
        source = self._parent.read()
        if self._parent.is_mutated:  # Keeping what was read would make every later write copy.
            return self._take(source)
        if source is not self._source:
            self._source, self._tensor = source, self._take(source)
        return self._tensor

    def write(self, tensor: Tensor) -> None:
        block = np.broadcast_to(0, self._parent.type.dims)[self._key].shape
        self._parent.write_part(self._key, tensor.values_for("Writing to a slice").reshape(block))

    def write_part(self, key: Any, values: np.ndarray) -> None:
        changed = np.array(self.read())
        changed[key] = values
        self.write(Tensor.of(changed))

    def variable(self) -> SharedVariable:
        raise StateError("An optimizer cannot update a slice of another array.", remedy="Copy the slice first.")

    @property
    def is_mutated(self) -> bool:
        return self._parent.is_mutated


class Pending(Store):
    """A weight whose shape the op that takes it will tell. `make` then gives its store and its leaf."""

    __slots__ = ("make", "name")

    def __init__(self, name: str, type: TensorType, make: Callable[[Dims], tuple[Store, Any]]) -> None:
        self.name, self.type, self.make = name, type, make

    def read(self) -> Tensor:
        raise StateError(
            f"The shape of '{self.name}' is unknown, and the op that uses it does not tell.",
            remedy="Give its whole shape where it is made.",
        )
