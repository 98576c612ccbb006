"""What a graph's loop can walk by position: the rows of a tensor, a range, and `enumerate` and `zip` of these."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import Deferred
from levada.core.graph import Node
from levada.core.tensor import Operand, Tensor
from levada.ops import elementwise
from levada.ops.creation import Iota


class Indexed(NamedTuple):
    length: Tensor
    """An int32 scalar."""
    tensors: list[Tensor]
    """Those whose rows it reads."""
    item: Callable[[Tensor, Sequence[Tensor]], Any]
    """Makes an item from its position, and from that row of each of `tensors`."""
    first: Tensor | None = None
    """Where a range starts."""


class Derived:
    """`enumerate` or `zip` of tensors: one loop of the graph in a `for`, and Python's own iterator elsewhere."""

    def __init__(self, indexed: Callable[[], Indexed], iterator: Callable[[], Iterator[Any]]) -> None:
        self.indexed, self._iterator = indexed, functools.cache(iterator)

    def __iter__(self) -> Iterator[Any]:
        return self._iterator()

    def __next__(self) -> Any:
        return next(self._iterator())


def indexed(value: Operand | Derived) -> Indexed:
    if isinstance(value, Derived):
        return value.indexed()
    if value.type.shape == ():
        raise TypeError("Cannot iterate over a scalar tensor.")
    x = value.as_tensor()
    match x.node:  # A range is never stored, since a loop with a `break` may name a huge one.
        case Node(Deferred(function=ops.arange), [start, limit, step]):
            return _range(start, _count(start, limit, step), step)
        case Node(
            elementwise.add, [start, Tensor(node=Node(elementwise.multiply, [Tensor(node=Node(Iota())), step]))]
        ) if x.rank == 1 and start.type.shape == step.type.shape == () and x.dtype.is_integer:
            return _range(start, ops.shape(x)[0], step)
    is_range = x.array is not None and x.rank == 1 and x.dtype.is_integer and x.array.size > 0
    return Indexed(ops.shape(x)[0], [x], lambda position, rows: rows[0], x[0] if is_range else None)


def _range(start: Tensor, count: Tensor, step: Tensor) -> Indexed:
    return Indexed(count, [], lambda position, rows: start + ops.cast(position, start.dtype) * step, start)


def _count(start: Tensor, limit: Tensor, step: Tensor) -> Tensor:
    count = -((start - limit) // step) if start.dtype.is_integer else ops.ceil((limit - start) / step)
    return ops.maximum(ops.cast(count, dtypes.int32), 0)


def enumerated(value: Operand | Derived, start: Any) -> Indexed:
    inner = indexed(value)
    return Indexed(
        inner.length, inner.tensors, lambda position, rows: (position + convert(start), inner.item(position, rows))
    )


def zipped(values: Sequence[Operand | Derived]) -> Indexed:
    parts = list(map(indexed, values))

    def item(position: Tensor, rows: Sequence[Tensor]) -> tuple[Any, ...]:
        remaining = iter(rows)
        return tuple(part.item(position, [next(remaining) for _ in part.tensors]) for part in parts)

    length = functools.reduce(ops.minimum, [part.length for part in parts])
    return Indexed(length, [x for part in parts for x in part.tensors], item)
