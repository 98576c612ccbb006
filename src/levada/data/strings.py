"""Python functions of strings as ops, and what several front ends do with text.

A graph file can hold such an op if its function is in the file's vocabulary, or is a partial application of one.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, shapes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data.ragged import RaggedTensor, map_flat


def combined(function: Callable[..., Any], dtype: DType, *inputs: Any, pure: bool = True) -> Tensor:
    """`function` of each set of corresponding elements, as Python values, of inputs that broadcast together."""
    tensors = list(map(convert, inputs))
    shape = shapes.broadcast("strings", *[x.type.shape for x in tensors])
    return ops.host_call(partial(_map_elements, function, dtype), tensors, [TensorType(dtype, shape)], pure=pure)[0]


def _map_elements(function: Callable[..., Any], dtype: DType, *arrays: np.ndarray) -> np.ndarray:
    arrays = np.broadcast_arrays(*arrays) if len(arrays) > 1 else arrays
    results = map(function, *[array.ravel().tolist() for array in arrays])
    return np.fromiter(results, dtype.numpy, arrays[0].size).reshape(arrays[0].shape)


def each(function: Callable[[bytes], Any], strings: Any, dtype: DType = dtypes.string) -> Any:
    """`function` of each string of a tensor, which may be ragged."""
    return map_flat(lambda flat: combined(function, dtype, convert(flat, dtypes.string)), _typed(strings))


def _typed(strings: Any) -> Any:
    """An empty list has no strings to tell its type by."""
    return convert(strings, dtypes.string) if isinstance(strings, list | tuple) else strings


def expanded(function: Callable[[bytes], Sequence[Any]], strings: Any, dtype: DType = dtypes.string) -> Any:
    """The items that `function` makes of each string, along a further axis. It is ragged, except for a scalar."""
    if isinstance(strings, RaggedTensor):
        return strings.with_values(expanded(function, strings.values, dtype))
    strings = convert(strings, dtypes.string)
    if strings.rank > 1:
        return expanded(function, RaggedTensor.from_tensor(strings), dtype)
    count = strings.dims[0] if strings.rank else 1
    types = [TensorType(dtype, (None,)), TensorType(dtypes.int64, (None if count is None else count + 1,))]
    values, splits = ops.host_call(partial(_split_strings, function, dtype), [strings], types, pure=True)
    return RaggedTensor(values, splits) if strings.rank else values


def _split_strings(function: Callable[..., Any], dtype: DType, array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _flattened(list(map(function, array.flat)), dtype)


def per_row(function: Callable[[list[Any]], Any], rows: Any, dtype: DType = dtypes.string) -> Any:
    """`function` of each list along the last axis, which may be ragged."""
    if not isinstance(rows, RaggedTensor):
        result = TensorType(dtype, (rows := convert(rows)).shape[:-1].sizes)
        return ops.host_call(partial(_reduce_rows, function, dtype), [rows], [result], pure=True)[0]
    if rows.values.shape.rank != 1:
        return rows.with_values(per_row(function, rows.values, dtype))
    parts, result = [rows.values, rows.row_splits], TensorType(dtype, (rows.shape[0],))
    return ops.host_call(partial(_reduce_ragged_rows, function, dtype), parts, [result], pure=True)[0]


def _reduce_rows(function: Callable[..., Any], dtype: DType, array: np.ndarray) -> np.ndarray:
    results = (function(array[at].tolist()) for at in np.ndindex(array.shape[:-1]))
    return np.fromiter(results, dtype.numpy).reshape(array.shape[:-1])


def _reduce_ragged_rows(function: Callable[..., Any], dtype: DType, *parts: np.ndarray) -> np.ndarray:
    return np.fromiter(map(function, _lists(*parts)), dtype.numpy)


def regrouped(function: Callable[[list[bytes]], Sequence[bytes]], rows: Any) -> Any:
    """Each list of strings along the last axis, replaced by the list that `function` makes of it."""
    if not isinstance(rows, RaggedTensor):
        rows = convert(rows, dtypes.string)
        if rows.rank == 1:
            return regrouped(function, RaggedTensor.from_tensor(rows[None])).values
        return regrouped(function, RaggedTensor.from_tensor(rows)).to_tensor()
    if rows.values.shape.rank != 1:
        return rows.with_values(regrouped(function, rows.values))
    types = [TensorType(dtypes.string, (None,)), rows.row_splits.type]
    return RaggedTensor(
        *ops.host_call(partial(_regroup, function), [rows.values, rows.row_splits], types, pure=True)
    )


def _regroup(function: Callable[..., Any], *parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _flattened(list(map(function, _lists(*parts))), dtypes.string)


def _lists(values: np.ndarray, splits: np.ndarray) -> list[list[Any]]:
    return [values[start:stop].tolist() for start, stop in itertools.pairwise(splits)]


def _flattened(rows: Sequence[Sequence[Any]], dtype: DType) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(itertools.chain(*rows), dtype.numpy), np.cumsum([0, *map(len, rows)])


def decoded(text: bytes) -> str:
    """Bytes that are not UTF-8 survive the way to `encoded` and back."""
    return text.decode(errors="surrogateescape")


def encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


@cache
def _limits(dtype: DType) -> range:
    return range(dtype.min, dtype.max + 1)


def to_number(text: str, dtype: DType) -> int | float:
    try:
        number = float(text) if dtype.is_floating else int(text)
        if text.isascii() and "_" not in text and (dtype.is_floating or number in _limits(dtype)):
            return number
    except ValueError:
        pass
    raise InvalidArgumentError(f"{text!r} is not a valid {dtype.name}.")
