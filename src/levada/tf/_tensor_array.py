"""`tf.TensorArray`: a list of tensors that a loop in a graph can fill."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import Dims, TensorShape
from levada.core.sizes import Size
from levada.core.tensor import Tensor
from levada.ops.buffers import Reserve, cut_rows, write_row
from levada.ops.checks import below
from levada.tf._conventions import op


class TensorArray(ops.Carried):
    """It is a Python list while its size and indices are known, and one stacked tensor once a graph decides them.

    With a `dynamic_size`, that tensor has rows to spare, and another counts those in use. Without `infer_shape`,
    elements may differ along their first axis: they are padded, and a third tensor has their lengths. An element
    that was never written reads as zeros, and reading clears nothing.
    """

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        *,
        infer_shape: bool = True,
        element_shape: Any = None,
        name: str | None = None,
    ) -> None:
        self.dtype, self.dynamic_size = as_dtype(dtype), bool(dynamic_size)
        self.element_shape, self._infer_shape = TensorShape(element_shape), infer_shape
        length = 0 if size is None else ops.integer(size)
        is_list = length is not None and not (infer_shape and isinstance(length, Size))
        self._items: list[Tensor | None] | Tensor = [None] * length if is_list else self._blank(size)
        self._length: Tensor | None = None
        """How many of the stacked rows are in use, unless all are."""
        self._widths: Tensor | None = None
        """Without `infer_shape`, the length of each stacked row, unless none is padded."""

    def parts(self) -> list[Tensor]:
        widths = [] if self._infer_shape else [self._all_widths()]
        return [self._stacked(), *([self._size()] if self.dynamic_size else []), *widths]

    def part_shapes(self) -> list[Dims | None]:
        return [None, *[()] * self.dynamic_size, *[None] * (not self._infer_shape)]

    def with_parts(self, parts: Iterator[Tensor]) -> "TensorArray":
        stacked, length = next(parts), next(parts) if self.dynamic_size else None
        return self._holding(stacked, length, None if self._infer_shape else next(parts))

    def _blank(self, length: Any) -> Tensor:
        """Zeros. Until the elements' shape is known, there is no room for any."""
        return ops.zeros([length, self.element_shape if self.element_shape.is_fully_defined() else 0], self.dtype)

    def _holding(self, items: Any, length: Tensor | None = None, widths: Tensor | None = None) -> "TensorArray":
        """Eager code may drop what `write` returns, so there the array itself changes."""
        array = self if context.trace is None else copy.copy(self)
        array._items, array._length, array._widths = items, length, widths
        return array

    def _filled(self, items: Sequence[Tensor | None]) -> list[Tensor]:
        model = next((x for x in self._items if x is not None), None)
        return [
            x if x is not None else self._blank(1)[0] if model is None else ops.zeros_like(model) for x in items
        ]

    def _position(self, index: Any, growing: bool = False) -> int | None:
        """The place in the list, if there is a list and the index is known."""
        if isinstance(self._items, Tensor) or (position := ops.integer(index)) is None:
            return None
        if position < 0 or (position >= len(self._items) and not growing):
            raise InvalidArgumentError(f"TensorArray: index {position} is not in [0, {len(self._items)}).")
        return position

    def _size(self) -> Tensor:
        if self._length is not None:
            return self._length
        return ops.shape(self._items)[0] if isinstance(self._items, Tensor) else convert(len(self._items))

    def _builtin_len(self) -> Tensor:
        return self._size()

    @op
    def size(self, name: str | None = None) -> Tensor:
        return self._size()

    @op
    def read(self, index: Any, name: str | None = None) -> Tensor:
        position = self._position(index)
        return self.gather(index) if position is None else self._filled([self._items[position]])[0]

    @op
    def write(self, index: Any, value: Any, name: str | None = None) -> "TensorArray":
        value, position = convert(value, self.dtype), self._position(index, self.dynamic_size)
        if self._infer_shape:
            self.element_shape = self.element_shape.merge_with(value.shape)
        if position is not None:
            items: Any = self._items if context.trace is None else list(self._items)
            items.extend([None] * (position + 1 - len(items)))
            items[position] = value
            return self._holding(items)
        index, pads = convert(index), not self._infer_shape
        rows = ops.cast(index, dtypes.int32) + 1

        def written(buffer: Tensor, row: Tensor) -> Tensor:
            roomy = Reserve().rebuild([buffer, rows])[0] if self.dynamic_size else buffer
            return write_row(roomy, index, row, pads=pads)

        length = ops.maximum(self._size(), rows) if self.dynamic_size else None
        widths = written(self._all_widths(), _width(value)) if pads else None
        return self._holding(written(self._stacked(), value), length, widths)

    def _all_widths(self) -> Tensor:
        if self._widths is not None:
            return self._widths
        if isinstance(self._items, Tensor):
            return ops.broadcast_to(_width(self._items, axis=1), ops.shape(self._items)[:1])
        widths = [convert(0) if x is None else _width(x) for x in self._items]
        return ops.stack(widths) if widths else ops.zeros([0], dtypes.int32)

    def _stacked(self) -> Tensor:
        if isinstance(self._items, Tensor):
            return self._items
        stacked = self._blank(len(self._items))
        if self._infer_shape:
            return stacked if all(x is None for x in self._items) else ops.stack(self._filled(self._items))
        for position, x in enumerate(self._items):
            stacked = stacked if x is None else write_row(stacked, convert(position), x, pads=True)
        return stacked

    def _rows(self) -> Tensor:
        """The stacked tensor, with all that is known of its shape."""
        if isinstance(self._items, list) and not self._items and not self.element_shape.is_fully_defined():
            return ops.zeros([0], self.dtype)
        is_listed = isinstance(self._items, list) and any(x is not None for x in self._items)
        stacked = ops.stack(self._filled(list(self._items))) if is_listed else self._stacked()
        if stacked.type.is_static:
            return stacked
        return ops.ensure_shape(stacked, TensorShape([None]).concatenate(self.element_shape).sizes)

    @op
    def stack(self, name: str | None = None) -> Tensor:
        rows = self._in_use(self._rows())
        return rows if self._widths is None else _unpadded(rows, self._in_use(self._widths))

    def _in_use(self, buffer: Tensor) -> Tensor:
        return buffer if self._length is None else buffer[: self._length]

    @op
    def concat(self, name: str | None = None) -> Tensor:
        if self._widths is not None:
            rows = self._rows()
            used = ops.iota(ops.shape(rows)[1]) < ops.expand_dims(self._in_use(self._widths), 1)
            return ops.boolean_mask(self._in_use(rows), used)
        if isinstance(self._items, Tensor):
            return ops.reshape(stacked := self.stack(), [-1, ops.shape(stacked)[2:]])
        return ops.concat(self._filled(self._items), 0)

    @op
    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        if self._length is not None:
            indices = below(convert(indices), self._length, "TensorArray")
        rows = ops.gather(self._rows(), indices)
        return rows if self._widths is None else _unpadded(rows, ops.gather(self._widths, indices))

    @op
    def unstack(self, value: Any, name: str | None = None) -> "TensorArray":
        value = convert(value, self.dtype)
        self.element_shape = self.element_shape.merge_with(value.shape[1:])
        return self._holding(list(value) if context.trace is None else value)

    @op
    def scatter(self, indices: Any, value: Any, name: str | None = None) -> "TensorArray":
        array, value = self, convert(value, self.dtype)
        for position, index in enumerate(convert(indices)):
            array = array.write(index, value[position])
        return array

    def identity(self) -> "TensorArray":
        return self

    def mark_used(self) -> None:
        """TensorFlow warns of a result of `write` that is dropped; Levada has no such warning to silence."""

    @op
    def close(self, name: str | None = None) -> None:
        """The elements are freed with the array."""


def _width(x: Tensor, axis: int = 0) -> Tensor:
    """The length of an axis, or 0 if there is no such axis."""
    return ops.concat([ops.shape(x), [0, 0]], 0)[axis]


def _unpadded(rows: Tensor, widths: Tensor) -> Tensor:
    """Rows without their padding, given the length of each. All that were written must have the same."""
    width = ops.reduce_max(ops.concat([ops.reshape(widths, [-1]), [0]], 0))
    if widths.type.shape != ():
        ops.require(ops.equal(widths, width) | ops.equal(widths, 0), "TensorArray: the elements' shapes differ.")
    return cut_rows(rows, widths, width)
