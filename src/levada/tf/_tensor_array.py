"""`tf.TensorArray`: a list of tensors that a loop in a graph can fill."""

import copy
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import nest, sizes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dispatch import context
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import TensorShape
from levada.core.tensor import Tensor
from levada.tf._conventions import op


class TensorArray:
    """It is a Python list while its size and indices are known, and one stacked tensor once a graph decides them.

    An element that was never written reads as zeros, and reading clears nothing.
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
        self._items: list[Tensor | None] | Tensor = self._blank(size) if length is None else [None] * length

    def _blank(self, length: Any) -> Tensor:
        """Zeros. Until the elements' shape is known, there is no room for any."""
        return ops.zeros(
            [length, *(self.element_shape if self.element_shape.is_fully_defined() else [0])], self.dtype
        )

    def _holding(self, items: Any) -> "TensorArray":
        """Eager code may drop what `write` returns, so there the array itself changes."""
        array = self if context.trace is None else copy.copy(self)
        array._items = items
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

    @op
    def size(self, name: str | None = None) -> Tensor:
        return ops.shape(self._items)[0] if isinstance(self._items, Tensor) else convert(len(self._items))

    @op
    def read(self, index: Any, name: str | None = None) -> Tensor:
        position = self._position(index)
        return self.gather(index) if position is None else self._filled([self._items[position]])[0]

    @op
    def write(self, index: Any, value: Any, name: str | None = None) -> "TensorArray":
        value, position = convert(value, self.dtype), self._position(index, self.dynamic_size)
        if self._infer_shape:
            self.element_shape = self.element_shape.merge_with(value.shape)
        if position is None:
            return self._holding(_written(self._stacked(), convert(index), value, self.dynamic_size))
        items: Any = self._items if context.trace is None else list(self._items)
        items.extend([None] * (position + 1 - len(items)))
        items[position] = value
        return self._holding(items)

    def _stacked(self) -> Tensor:
        if isinstance(self._items, Tensor):
            return self._items
        is_blank = all(x is None for x in self._items)
        return self._blank(len(self._items)) if is_blank else ops.stack(self._filled(self._items))

    @op
    def stack(self, name: str | None = None) -> Tensor:
        if isinstance(self._items, list) and not self._items and not self.element_shape.is_fully_defined():
            return ops.zeros([0], self.dtype)
        stacked = self._stacked()
        if stacked.type.is_static:
            return stacked
        return ops.ensure_shape(stacked, TensorShape([None]).concatenate(self.element_shape).sizes)

    @op
    def concat(self, name: str | None = None) -> Tensor:
        if isinstance(self._items, Tensor):
            return ops.reshape(self.stack(), [-1, ops.shape(self.stack())[2:]])
        return ops.concat(self._filled(self._items), 0)

    @op
    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        return ops.gather(self.stack(), indices)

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


def _written(stacked: Tensor, index: Tensor, value: Tensor, grows: bool) -> Tensor:
    if not (stacked.type.is_static and value.type.is_static) or (grows and index.array is None):
        return defer(
            _written, (stacked, index, value, grows), stacked.type.with_shape(None), index if grows else ()
        )
    if not stacked.type.size:
        stacked = ops.zeros([stacked.dims[0], *value.dims], value.dtype)
    if grows:
        stacked = ops.pad(
            stacked, [(0, sizes.maximum(0, int(index) + 1 - stacked.dims[0])), *[(0, 0)] * value.rank]
        )
    return ops.scatter(stacked, index, value)


class Carrier:
    """Takes a nest that may hold arrays through a branch or a loop, which take only tensors."""

    def __init__(self) -> None:
        self._arrays: dict[int, TensorArray] = {}

    def pack(self, values: Any) -> list[Any]:
        """The leaves. Outside a graph an array goes round the side, and leaves None in its place."""
        leaves = nest.flatten(values)
        for place, leaf in enumerate(leaves):
            if isinstance(leaf, TensorArray):
                self._arrays[place] = leaf
                leaves[place] = None if context.trace is None else leaf._stacked()
        return leaves

    def unpack(self, model: Any, leaves: Sequence[Any]) -> Any:
        leaves = list(leaves)
        for place, array in self._arrays.items():
            leaves[place] = array if leaves[place] is None else array._holding(leaves[place])
        return nest.pack_like(model, leaves)
