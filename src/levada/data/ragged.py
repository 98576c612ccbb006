"""Tensors whose rows differ in length."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import Dims, TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.data.sparse import SparseTensor, filling
from levada.data.specs import CompositeTensor, Compound, ShapedSpec, Spec, TensorSpec, values_of

_POSITIONS = TensorType(dtypes.int64, (None,))


def _positions(function: Callable[..., Any], *inputs: Any) -> Tensor:
    return ops.host_call(function, inputs, [_POSITIONS], pure=True)[0]


def _row_lengths(rows: np.ndarray, count: np.ndarray) -> np.ndarray:
    if (np.diff(rows) < 0).any():
        raise InvalidArgumentError("value_rowids must be sorted.")
    return np.bincount(rows.astype(np.int64), minlength=int(count))


def _row_ids(lengths: np.ndarray) -> np.ndarray:
    return np.arange(len(lengths)).repeat(lengths)


def _slice_rows(bounds: Sequence[Any], starts: np.ndarray, stops: np.ndarray) -> tuple[Any, Any]:
    runs = [range(start, stop)[slice(*bounds)] for start, stop in zip(starts, stops, strict=True)]
    return list(itertools.chain(*runs)), list(map(len, runs))


def _padded_rows(width: int | None, values: np.ndarray, splits: np.ndarray, fill: np.ndarray) -> np.ndarray:
    lengths = np.diff(splits)
    width = lengths.max(initial=0) if width is None else width
    dense = np.full((len(lengths), width, *values.shape[1:]), fill, values.dtype)
    is_present = np.arange(width) < lengths[:, None]
    dense[is_present] = values[(splits[:-1, None] + np.arange(width))[is_present]]
    return dense


def _row_count(values: Any) -> Any:
    return values.nrows() if isinstance(values, RaggedTensor) else ops.shape(values, dtypes.int64)[0]


class RaggedTensor(CompositeTensor):
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`. The values may be ragged themselves."""

    def __init__(self, values: Any, row_splits: Any) -> None:
        self.values: Any = values if isinstance(values, RaggedTensor) else convert(values)
        self.row_splits = ops.cast(row_splits, dtypes.int64)
        splits, count = self.row_splits.array, self.values.shape[0]
        if splits is not None and (splits[0] or count not in (None, splits[-1]) or (np.diff(splits) < 0).any()):
            raise InvalidArgumentError(f"Row splits must rise from 0 to the {count} values, but are {splits}.")

    @classmethod
    def from_row_splits(cls, values: Any, row_splits: Any, name: Any = None, validate: bool = True) -> Any:
        return cls(values, row_splits)

    @classmethod
    def from_row_lengths(cls, values: Any, row_lengths: Any, name: Any = None, validate: bool = True) -> Any:
        return cls(values, ops.pad(ops.cumulative("sum", ops.cast(row_lengths, dtypes.int64)), [(1, 0)]))

    @classmethod
    def from_value_rowids(
        cls, values: Any, value_rowids: Any, nrows: Any = None, name: Any = None, validate: bool = True
    ) -> Any:
        return cls.from_row_lengths(values, _positions(_row_lengths, value_rowids, 0 if nrows is None else nrows))

    @classmethod
    def from_tensor(cls, tensor: Any, lengths: Any = None, padding: Any = None, name: Any = None) -> Any:
        """The rows of a tensor, cut to `lengths` or rid of the `padding` at their ends."""
        tensor = convert(tensor)
        rows, width = ops.dims_of(tensor)[:2]
        if padding is not None:
            real = ops.reduce_max(ops.cast(tensor != padding, dtypes.int32), list(range(2, tensor.rank)))
            lengths = ops.reduce_max(real * (ops.iota(width) + 1), 1)
        lengths = ops.broadcast_to(width, [rows]) if lengths is None else ops.cast(lengths, dtypes.int32)
        lengths = ops.clip(lengths, 0, width)
        return cls.from_row_lengths(ops.boolean_mask(tensor, ops.iota(width) < lengths[:, None]), lengths)

    @classmethod
    def from_sparse(cls, st_input: SparseTensor, name: Any = None) -> Any:
        st_input.shape.assert_has_rank(2)
        return cls.from_value_rowids(st_input.values, st_input.indices[:, 0], st_input.dense_shape[0])

    @property
    def dtype(self) -> DType:
        return self.flat_values.dtype

    @property
    def flat_values(self) -> Tensor:
        return self.values.flat_values if isinstance(self.values, RaggedTensor) else self.values

    @property
    def ragged_rank(self) -> int:
        return 1 + (self.values.ragged_rank if isinstance(self.values, RaggedTensor) else 0)

    @property
    def shape(self) -> TensorShape:
        splits = self.row_splits.shape[0]
        return TensorShape([splits and splits - 1, None]).concatenate(self.values.shape[1:])

    @property
    def spec(self) -> "RaggedTensorSpec":
        return RaggedTensorSpec(self.shape, self.dtype, self.ragged_rank)

    def nrows(self) -> Tensor:
        return _row_count(self.row_splits) - 1

    def row_lengths(self) -> Tensor:
        return self.row_splits[1:] - self.row_splits[:-1]

    def value_rowids(self) -> Tensor:
        return _positions(_row_ids, self.row_lengths())

    def with_values(self, new_values: Any) -> "RaggedTensor":
        return RaggedTensor(new_values, self.row_splits)

    def with_flat_values(self, new_values: Any) -> "RaggedTensor":
        nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if nested else new_values)

    def bounding_shape(self) -> Tensor:
        return ops.shape(self.to_tensor(), dtypes.int64)

    def _coordinates(self) -> tuple[Tensor, Tensor]:
        """The row and the column of each value, and the size of the matrix that holds them all."""
        rows = self.value_rowids()
        columns = ops.iota(_row_count(rows), dtypes.int64) - ops.gather(self.row_splits, rows)
        width = ops.reduce_max(ops.pad(self.row_lengths(), [(0, 1)]))
        return ops.stack([rows, columns], 1), ops.stack([self.nrows(), width])

    def to_tensor(self, default_value: Any = None, name: Any = None, shape: Any = None) -> Tensor:
        """Rows padded to the longest, or padded and cut to the sizes that `shape` gives."""
        fill = filling(self.dtype, default_value)
        values = self.values.to_tensor(fill) if isinstance(self.values, RaggedTensor) else self.values
        if self.dtype.is_floating or values.type.shape is None or fill.type.shape != ():
            coordinates, size = self._coordinates()
            empty = ops.broadcast_to(fill, ops.concat([size, ops.shape(values, dtypes.int64)[1:]], 0))
            dense = ops.scatter_nd(empty, coordinates, values)
        else:  # As one host step, so that the model after it is not compiled again for each number of tokens.
            width = None if shape is None or shape[1] is None else ops.integer(shape[1])
            result = values.type.with_shape((self.shape[0], width, *values.dims[1:]))
            pad = functools.partial(_padded_rows, width)
            (dense,) = ops.host_call(pad, [values, self.row_splits, fill], [result], pure=True)
        if shape is not None:
            dense = dense[tuple(slice(size) for size in shape)]
            sizes = zip(shape, ops.dims_of(dense), strict=True)
            dense = ops.pad(dense, [(0, 0 if size is None else size - found) for size, found in sizes], fill)
        dense.set_shape(self.shape if shape is None else shape)
        return dense

    def to_sparse(self, name: Any = None) -> SparseTensor:
        self.shape.assert_has_rank(2)
        coordinates, size = self._coordinates()
        return SparseTensor(coordinates, self.values, size)

    def to_list(self) -> list[Any]:
        values = self.values.to_list() if isinstance(self.values, RaggedTensor) else self.values.numpy().tolist()
        return [values[start:stop] for start, stop in itertools.pairwise(self.row_splits.numpy())]

    def numpy(self) -> np.ndarray:
        rows = [row.numpy() for row in self]
        return np.stack(rows) if len({row.shape for row in rows}) == 1 else np.fromiter(rows, object, len(rows))

    def _compared(self, other: Any, compare: Callable[[Tensor, Any], Tensor], otherwise: bool) -> Any:
        """Element by element, with a scalar or with a tensor of the same rows. Others give `otherwise`."""
        if other is None:
            return otherwise
        if not isinstance(other, RaggedTensor):
            if (other := convert(other, self.dtype)).rank == 0:
                return self.with_flat_values(compare(self.flat_values, other))
            if other.rank != self.shape.rank or other.dims[-1] == 1:
                raise NotImplementedError(f"Levada does not broadcast shape {other.dims} to a ragged tensor.")
            other = RaggedTensor.from_tensor(other)
        if not np.array_equal(self.row_splits, other.row_splits):
            return otherwise
        values = compare(self.values, other.values)
        return values if isinstance(values, bool) else self.with_values(values)

    def __eq__(self, other: object) -> Any:
        return self._compared(other, operator.eq, False)

    def __ne__(self, other: object) -> Any:
        return self._compared(other, operator.ne, True)

    __hash__ = Compound.__hash__

    def __bool__(self) -> bool:
        raise TypeError("A ragged tensor is neither true nor false.")

    def __iter__(self) -> Iterator[Any]:
        return (self.values[start:stop] for start, stop in itertools.pairwise(self.row_splits.numpy()))

    def __getitem__(self, key: Any) -> Any:
        """A row or a run of rows, and then one slice of each row."""
        first, *rest = key if isinstance(key, tuple) else (key,)
        starts, stops = self.row_splits[:-1], self.row_splits[1:]
        if not isinstance(first, slice):
            row = self.values[starts[first] : stops[first]]
            return row[tuple(rest)] if rest else row
        within = rest[0] if rest else slice(None)
        if len(rest) > 1 or not isinstance(within, slice):
            raise InvalidArgumentError(f"After a slice of rows, a ragged tensor takes one more slice, not {rest}.")
        bounds = [None if x is None else int(x) for x in (within.start, within.stop, within.step)]
        chosen = functools.partial(_slice_rows, bounds)
        positions, lengths = ops.host_call(chosen, [starts[first], stops[first]], [_POSITIONS] * 2, pure=True)
        return self.from_row_lengths(_take(self.values, positions), lengths)

    def __repr__(self) -> str:
        if self.flat_values.array is None or self.row_splits.array is None:
            return f"tf.RaggedTensor(values={self.values!s}, row_splits={self.row_splits!s})"
        return f"<tf.RaggedTensor {self.to_list()}>"


def _take(values: Any, positions: Tensor) -> Any:
    if isinstance(values, RaggedTensor):
        return stack([values[int(position)] for position in positions.numpy()])
    return ops.gather(values, positions)


def concat(parts: Sequence[Any]) -> Any:
    """The rows of all the parts, which are all ragged or all plain."""
    if not isinstance(parts[0], RaggedTensor):
        return ops.concat(parts, 0)
    lengths = ops.concat([part.row_lengths() for part in parts], 0)
    return RaggedTensor.from_row_lengths(concat([part.values for part in parts]), lengths)


def stack(rows: Sequence[Any]) -> RaggedTensor:
    return RaggedTensor.from_row_lengths(concat(rows), ops.stack([_row_count(row) for row in rows]))


def map_flat(function: Callable[[Tensor], Any], value: Any) -> Any:
    """Apply a function of each element alone to a tensor that may be ragged or sparse."""
    if isinstance(value, RaggedTensor | SparseTensor):
        return value.with_values(map_flat(function, value.values))
    return function(convert(value))


class RaggedTensorSpec(ShapedSpec):
    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32, ragged_rank: int | None = None) -> None:
        super().__init__(shape, dtype)
        self.ragged_rank = self.type.rank - 1 if ragged_rank is None else ragged_rank

    def with_shape(self, shape: Dims | None) -> Spec:
        assert shape is not None
        ragged_rank = self.ragged_rank + len(shape) - self.type.rank
        return (
            RaggedTensorSpec(shape, self.dtype, ragged_rank) if ragged_rank >= 0 else TensorSpec(shape, self.dtype)
        )

    def types(self) -> list[TensorType]:
        flat = self.type.with_shape((None, *self.type.dims[self.ragged_rank + 1 :]))
        return [*[_POSITIONS] * self.ragged_rank, flat]

    def parts(self, value: Any) -> list[Tensor]:
        return [value.row_splits, *self.parts(value.values)] if isinstance(value, RaggedTensor) else [value]

    def assemble(self, parts: Iterator[Tensor]) -> Any:
        *splits, value = itertools.islice(parts, self.ragged_rank + 1)
        result: Any = value
        for row_splits in reversed(splits):
            result = RaggedTensor(result, row_splits)
        return result

    def stack(self, components: Sequence[Any]) -> RaggedTensor:
        return stack(values_of(list(components)))
