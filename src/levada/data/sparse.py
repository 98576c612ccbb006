"""Tensors that list only some of their elements."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.shapes import TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.data.specs import CompositeTensor, ShapedSpec


def filling(dtype: DType, value: Any = None) -> Tensor:
    """The scalar that stands where there is no element: `value`, or else zero or the empty string."""
    if value is not None:
        return convert(value, dtype)
    return convert(b"") if dtype is dtypes.string else ops.zeros((), dtype)


class SparseTensor(CompositeTensor):
    """`values[i]` stands at the coordinates `indices[i]`."""

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        self.indices = convert(indices, dtypes.int64)
        self.values = convert(values)
        self.dense_shape = convert(dense_shape, dtypes.int64)
        self.shape = TensorShape(ops.integers(self.dense_shape))
        self.indices.shape.assert_is_compatible_with([*self.values.shape.with_rank(1), self.shape.rank])

    @classmethod
    def from_dense(cls, dense: Any) -> "SparseTensor":
        dense = convert(dense)
        indices = ops.nonzero(dense != filling(dense.dtype))
        return cls(indices, ops.gather_nd(dense, indices), ops.shape(dense, dtypes.int64))

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def spec(self) -> "SparseTensorSpec":
        return SparseTensorSpec(self.shape, self.dtype)

    def get_shape(self) -> TensorShape:
        return self.shape

    def with_values(self, new_values: Any) -> "SparseTensor":
        return SparseTensor(self.indices, new_values, self.dense_shape)

    def to_dense(self, default_value: Any = None) -> Tensor:
        empty = ops.broadcast_to(filling(self.dtype, default_value), self.dense_shape)
        return ops.scatter_nd(empty, self.indices, self.values)

    def _at_values(self, dense: Any) -> Tensor:
        dense = convert(dense, self.dtype)
        return ops.gather_nd(ops.broadcast_to(dense, self.dense_shape), self.indices) if dense.rank else dense

    def __mul__(self, factor: Any) -> "SparseTensor":
        return self.with_values(self.values * self._at_values(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "SparseTensor":
        return self.with_values(self.values / self._at_values(divisor))

    def __iter__(self) -> Iterator["SparseTensor"]:
        indices, values, shape = self.indices.numpy(), self.values.numpy(), self.dense_shape.numpy()
        for row in range(shape[0]):
            chosen = indices[:, 0] == row
            yield SparseTensor(indices[chosen, 1:], convert(values[chosen], self.dtype), shape[1:])

    def __repr__(self) -> str:
        return f"SparseTensor(indices={self.indices!s}, values={self.values!s}, dense_shape={self.dense_shape!s})"


class SparseTensorSpec(ShapedSpec):
    def types(self) -> list[TensorType]:
        rank = self.shape.rank
        indices, dense_shape = TensorType(dtypes.int64, (None, rank)), TensorType(dtypes.int64, (rank,))
        return [indices, self.type.with_shape([None]), dense_shape]

    def parts(self, value: SparseTensor) -> list[Tensor]:
        return [value.indices, value.values, value.dense_shape]

    def assemble(self, parts: Iterator[Tensor]) -> SparseTensor:
        return SparseTensor(next(parts), next(parts), next(parts))

    def stack(self, components: Sequence[SparseTensor]) -> SparseTensor:
        indices = [np.insert(x.indices.numpy(), 0, row, axis=1) for row, x in enumerate(components)]
        shape = np.max([x.dense_shape.numpy() for x in components], axis=0)
        values = ops.concat([x.values for x in components], 0)
        return SparseTensor(np.concatenate(indices), values, [len(components), *shape.tolist()])
