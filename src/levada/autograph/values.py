"""Python values as the tensors that pass through a branch or a loop."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, Self, TypeGuard

import numpy as np

from levada import ops
from levada.autograph.state import UNDEFINED
from levada.core import nest
from levada.core.conversion import convert
from levada.core.shapes import TensorType
from levada.core.sizes import Size
from levada.core.tensor import Operand, Tensor

PLAIN = (bool, int, float, complex, str, bytes, Size, np.ndarray, np.generic)


class ArrayLike(Protocol):
    """A front end's array that holds one tensor, as MXNet's do. It may be a condition."""

    def _as_tensor(self) -> Tensor: ...

    def _with_tensor(self, tensor: Tensor) -> Self: ...


def is_array(value: Any) -> TypeGuard[ArrayLike]:
    return hasattr(type(value), "_with_tensor")


class Leaf(NamedTuple):
    value: Any
    tensors: list[Tensor] | None
    """None for a value that a graph cannot hold."""

    @staticmethod
    def of(value: Any) -> "Leaf":
        if isinstance(value, ops.Carried):
            return Leaf(value, value.parts())
        if is_array(value):
            return Leaf(value, [value._as_tensor()])
        is_data = isinstance(value, (Operand, *PLAIN)) and not (type(value) is np.ndarray and value.dtype == object)
        return Leaf(value, [convert(value)] if is_data else None)

    @property
    def kind(self) -> Any:
        """Equal for leaves that can take each other's place."""
        return Tensor if self.tensors and isinstance(self.value, (Operand, *PLAIN)) else type(self.value)

    def rebuilt(self, tensors: Iterator[Tensor]) -> Any:
        if self.tensors is None:
            return self.value
        if isinstance(self.value, ops.Carried):
            return self.value.with_parts(tensors)
        return self.value._with_tensor(next(tensors)) if is_array(self.value) else next(tensors)


class Snapshot(NamedTuple):
    """A value as it was at one point of a graph: variables have been read, and numbers are tensors."""

    value: Any
    structure: nest.Structure
    leaves: list[Leaf]

    @staticmethod
    def of(value: Any) -> "Snapshot":
        """Later changes to the value's lists and dicts do not reach `structure` and `leaves`."""
        return Snapshot(value, nest.structure(value), list(map(Leaf.of, nest.flatten(value))))

    @property
    def is_undefined(self) -> bool:
        return self.value is UNDEFINED

    @property
    def tensors(self) -> list[Tensor]:
        return [x for leaf in self.leaves for x in leaf.tensors or ()]

    @property
    def carried(self) -> list[Any]:
        """The leaves that a graph can hold, as its loops take them."""
        return [x.value if isinstance(x.value, ops.Carried) else x.tensors[0] for x in self.leaves if x.tensors]

    def with_carried(self, carried: Iterator[Any]) -> Any:
        def filled(leaf: Leaf) -> Any:
            return next(carried) if isinstance(leaf.value, ops.Carried) else leaf.rebuilt(carried)

        return nest.unflatten(self.structure, map(filled, self.leaves))

    def is_nested_like(self, other: "Snapshot") -> bool:
        return nest.same_structure(self._outline(), other._outline())

    def _outline(self) -> Any:
        return nest.unflatten(self.structure, [leaf.value for leaf in self.leaves])

    def rebuilt(self, tensors: Iterator[Tensor]) -> Any:
        return nest.unflatten(self.structure, [leaf.rebuilt(tensors) for leaf in self.leaves])

    def __str__(self) -> str:
        def described(leaf: Leaf) -> str:
            return str(leaf.tensors[0].type) if leaf.tensors and leaf.kind is Tensor else repr(leaf.value)

        return str(nest.unflatten(self.structure, map(described, self.leaves))).replace("'", "")


def placeholder(type: TensorType) -> Tensor:
    """Stands for a value that nothing will read. Its unknown sizes are 0."""
    return ops.zeros([0 if size is None else size for size in type.shape or ()], type.dtype)


def are_same(first: Any, second: Any) -> bool:
    """For values that a graph cannot hold, and that so must not depend on the path taken."""
    return first is second or (type(first) is type(second) and (first == second) is True)
