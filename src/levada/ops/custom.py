"""Ops that a user defines by a shape rule, a gradient, and a function in Python or in a shared library."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from levada.core import shapes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import DTypeError, LevadaError, ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.ops import native
from levada.ops.creation import zeros_like
from levada.ops.host import Foreign, HostCall


@dataclass(frozen=True, eq=False)
class Definition:
    """Each of the functions takes the attributes by name, after its other arguments."""

    name: str
    shape: Callable[..., Any]
    gradient: Callable[..., Any] | None
    function: Callable[..., Any] | native.Symbol


@dataclass(frozen=True)
class Custom(Primitive):
    definition: Definition
    attributes: dict[str, Any] = field(compare=False)
    _spelling: str = field(init=False)
    """The key by which the attributes are compared and hashed. It tells 0.0 from -0.0."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spelling", repr(self.attributes))

    @property
    def name(self) -> str:
        return self.definition.name

    def infer(self, *inputs: TensorType) -> tuple[TensorType, ...]:
        try:
            given = self.definition.shape(*inputs, **self.attributes)
        except LevadaError:
            raise
        except (TypeError, ValueError, IndexError, AssertionError) as error:
            raise ShapeError(
                f"{self.name}: the shape rule fails on {', '.join(map(str, inputs))}: {error}",
                remedy=""
                if all(x.is_static for x in inputs)
                else "In a graph a size or a whole shape may be None.",
            ) from error
        try:
            return tuple(map(_tensor_type, given if isinstance(given[0], tuple | list) else [given]))
        except (TypeError, ValueError, LookupError) as error:
            raise ShapeError(
                f"{self.name}: the shape rule gave {given!r}.",
                remedy="Return an input's type, `x.with_shape(sizes)` or `(dtype, sizes)`, or a list of those.",
            ) from error

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        if self.definition.gradient is None:
            return super().gradients(wanted, upstreams, results, inputs)
        seeds = tuple(zeros_like(y) if g is None else g for g, y in zip(upstreams, results, strict=True))
        outputs = (seeds[0], results[0]) if len(results) == 1 else (seeds, tuple(results))
        given = self.definition.gradient(*outputs, *inputs, **self.attributes)
        given = given if isinstance(given, tuple | list) else [given]
        if len(given) != len(inputs):
            raise ShapeError(f"{self.name} has {len(inputs)} inputs, but its gradient gave {len(given)} values.")
        found = [
            convert(g) if is_wanted and g is not None else None for g, is_wanted in zip(given, wanted, strict=True)
        ]
        for which, (g, x) in enumerate(zip(found, inputs, strict=True)):
            if g is not None and (g.dtype is not x.dtype or not shapes.compatible(g.type.shape, x.type.shape)):
                raise ShapeError(f"{self.name}: input {which} is {x.type}, but its gradient is {g.type}.")
        return found


def _tensor_type(pair: Any) -> TensorType:
    dtype, shape = pair
    if shape is not None:
        shape = tuple(None if size is None else operator.index(size) for size in shape)
        if any(size is not None and size < 0 for size in shape):
            raise ValueError("A size is negative.")
    return TensorType(as_dtype(dtype), shape)


class PythonCall(Custom):
    """A custom op in Python. It runs on the host, so the sizes of its results may depend on values."""

    cacheable = False

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        def call(*inputs: np.ndarray) -> Any:
            assert callable(self.definition.function)
            values = self.definition.function(*inputs, **self.attributes)
            return tuple(values) if len(results) > 1 and isinstance(values, list) else values

        call.__name__, results = self.name, self.infer(*map(_type_of, arrays))
        return HostCall(call, results, pure=True).reference(*arrays)


class NativeCall(Custom, Foreign):
    """A custom op in a shared library. CPU plans call it as a kernel, and GPU plans run it on the host."""

    @property
    def symbol(self) -> native.Symbol:
        assert isinstance(self.definition.function, native.Symbol)
        return self.definition.function

    @property
    def check(self) -> native.Succeeded:
        return native.Succeeded(self.name)

    @property
    def constants(self) -> list[np.ndarray]:
        """The attributes, as the function sees them."""
        return list(map(native.attribute_array, self.attributes.values()))

    def infer(self, *inputs: TensorType) -> tuple[TensorType, ...]:
        results = super().infer(*inputs)
        if any(x.dtype not in native.DTYPE_CODES for x in (*inputs, *results)):
            raise DTypeError(f"{self.name}: a native op can neither take nor give strings.")
        if all(x.is_static for x in inputs) and not all(y.is_static for y in results):
            raise ShapeError(
                f"{self.name}: the shape rule leaves a size unknown in {', '.join(map(str, results))}.",
                remedy="The sizes of a native op's results must follow from those of its inputs.",
            )
        return results

    def reference(self, *arrays: np.ndarray) -> Any:
        results = tuple(np.empty(y.dims, y.dtype.numpy) for y in self.infer(*map(_type_of, arrays)))
        self.check.reference(self.symbol.call(arrays, results, self.constants))
        return results[0] if len(results) == 1 else results


def _type_of(array: np.ndarray) -> TensorType:
    return TensorType(as_dtype(array.dtype), array.shape)
