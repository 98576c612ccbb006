"""Descriptions of the values in a dataset's elements.

Inside a pipeline an element is a flat list of components, one for each leaf of its spec: an array where the user
sees a tensor, and otherwise the value itself.
"""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import ShapeError
from levada.core.shapes import Dims, TensorShape, TensorType
from levada.core.tensor import Tensor

Element = list[Any]


class Spec:
    """The spec of None, and the base of the others."""

    def types(self) -> list[TensorType]:
        """The types of the tensors that a graph holds such a value in."""
        return []

    def parts(self, value: Any) -> list[Tensor]:
        return []

    def assemble(self, parts: Iterator[Tensor]) -> Any:
        return None

    def batched(self, size: int | None) -> "Spec":
        return self

    def unbatched(self) -> "Spec":
        return self

    def loosened(self) -> "Spec":
        """The same, with no size known."""
        return self

    def joined(self, other: Any) -> "Spec":
        """The most that is true of values of either spec."""
        if type(other) is not type(self):
            raise TypeError(f"Values of {self} and of {other} cannot be in one dataset.")
        return self

    def stack(self, components: Sequence[Any]) -> Any:
        return None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(self.types()))

    def __repr__(self) -> str:
        return "NoneTensorSpec()"


class ShapedSpec(Spec):
    """The spec of something with a shape and an element type."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.type = TensorType(as_dtype(dtype), TensorShape(shape).sizes)

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.type.shape)

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    def with_shape(self, shape: Dims | None) -> Any:
        return type(self)(shape, self.dtype)

    def is_compatible_with(self, other: Any) -> bool:
        return self.dtype == other.dtype and self.shape.is_compatible_with(other.shape)

    def batched(self, size: int | None) -> Spec:
        return self.with_shape(TensorShape([size]).concatenate(self.shape).sizes)

    def unbatched(self) -> Spec:
        if self.type.shape == ():
            raise ShapeError("Only a tensor of rank 1 or more can be taken apart into rows, but this is a scalar.")
        return self.with_shape(self.shape[1:].sizes)

    def loosened(self) -> Spec:
        return self.with_shape(self.type.shape and (None,) * self.type.rank)

    def joined(self, other: Any) -> Spec:
        if type(other) is not type(self) or other.dtype is not self.dtype:
            raise TypeError(f"Values of {self} and of {other} cannot be in one dataset.")
        return self.with_shape(shapes.relax(self.type.shape, other.type.shape))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shape!r}, {self.dtype!r})"


class TensorSpec(ShapedSpec):
    """A tensor's element type, and what is known of its shape."""

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        super().__init__(shape, dtype)
        self.name = name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> "TensorSpec":
        return cls(tensor.shape, tensor.dtype, name)

    @classmethod
    def from_spec(cls, spec: "TensorSpec", name: str | None = None) -> "TensorSpec":
        return cls(spec.shape, spec.dtype, name or spec.name)

    def types(self) -> list[TensorType]:
        return [self.type]

    def parts(self, value: Any) -> list[Tensor]:
        return [value]

    def assemble(self, parts: Iterator[Tensor]) -> Tensor:
        return next(parts)

    def stack(self, components: Sequence[np.ndarray]) -> np.ndarray:
        first = components[0].shape
        for position, array in enumerate(components):
            if array.shape != first:
                raise ShapeError(
                    f"Cannot batch tensors of different shapes: the first has {first}, and number {position} has "
                    f"{array.shape}.",
                    remedy="Resize them to one shape, or use padded_batch.",
                )
        if self.dtype is dtypes.string:  # np.array would keep arrays of rank 0 as the objects.
            return np.stack(components)
        return np.array(components)

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


class Compound:
    """A value other than a tensor that a dataset can hold."""

    @property
    def spec(self) -> Spec:
        raise NotImplementedError


class CompositeTensor(Compound, ops.Carried):
    """A compound that is made of tensors alone, and so can pass through a graph's branches and loops."""

    def parts(self) -> list[Tensor]:
        return self.spec.parts(self)

    def part_shapes(self) -> list[Dims | None]:
        return [type.shape for type in self.spec.types()]

    def with_parts(self, parts: Iterator[Tensor]) -> Any:
        return self.spec.assemble(parts)


def normalized(value: Any) -> Any:
    """A nest of tuples and dicts whose leaves are tensors, compounds or None. A list is a tensor, not a nest."""
    if isinstance(value, dict):
        kind = OrderedDict if isinstance(value, OrderedDict) else dict
        return kind((key, normalized(item)) for key, item in value.items())
    if isinstance(value, tuple):
        return type(value)(*map(normalized, value)) if hasattr(value, "_fields") else tuple(map(normalized, value))
    if value is None or isinstance(value, Compound):
        return value
    return convert(value, _type_of_arrays(value) if isinstance(value, list) else None)


def _type_of_arrays(items: list[Any]) -> Any:
    """Unlike other ops, datasets keep the element type of a list of integer arrays."""
    first: Any = items[0] if items else None
    if isinstance(first, list):
        return _type_of_arrays(first)
    is_integer = isinstance(first, np.ndarray) and first.dtype.kind in "iu"
    return first.dtype if is_integer and all(getattr(x, "dtype", None) == first.dtype for x in items) else None


def spec_of(value: Any) -> Any:
    """The specs of a normalized nest."""

    def describe(leaf: Any) -> Spec:
        if isinstance(leaf, Tensor):
            return TensorSpec.from_tensor(leaf)
        return Spec() if leaf is None else leaf.spec

    return nest.map_structure(describe, value)


def components_of(values: Sequence[Any]) -> Element:
    return [value.values_for("A dataset") if isinstance(value, Tensor) else value for value in values]


def values_of(element: Element) -> list[Any]:
    return [Tensor.of(part) if isinstance(part, np.ndarray) else part for part in element]


def flatten_like(spec: Any, value: Any) -> list[Any]:
    """The parts of `value` that stand where `spec` has leaves, even if they are lists."""
    if not nest.is_nested(spec):
        return [value]
    keys = sorted(spec) if isinstance(spec, dict) else range(len(spec))
    if not nest.is_nested(value) or len(value) != len(spec) or isinstance(value, dict) != isinstance(spec, dict):
        raise TypeError(f"Expected a value that is nested like {spec}, but got {value!r}.")
    return [leaf for key in keys for leaf in flatten_like(spec[key], value[key])]
