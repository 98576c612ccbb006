"""A `for` loop over a dataset, as part of a graph.

The host hands over blocks of elements that have one shape, and an inner loop in generated code goes through each.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.core.dispatch import apply_all
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.ops.branches import predicate
from levada.ops.buffers import enlarged
from levada.ops.handles import acquire, object_of
from levada.ops.host import Consume
from levada.ops.subgraphs import leaves_of

BLOCK_ELEMENTS, BLOCK_BYTES = 256, 2**22
"""The most that a block holds, unless one element is larger."""

Arrays = Sequence[np.ndarray]


class Reader:
    """One pass over elements, which are lists of arrays of `types`. Unless it `reads_ahead`, a block has one.

    With the `columns` of a table, an element is just an array of row numbers, and a block's rows are taken at once.
    """

    def __init__(
        self, elements: Iterator[Arrays], types: Sequence[TensorType], reads_ahead: bool, columns: Arrays = ()
    ) -> None:
        self._elements, self._types, self._reads_ahead, self._columns = elements, types, reads_ahead, columns
        self._waiting: Arrays | Exception | None = None
        self._handles: list[Arrays] = []
        """The elements of the last block, since the nested datasets among them live as long as their arrays."""

    def block(self) -> tuple[Any, ...]:
        """The number of its elements, and for each part of them an array with at least that many rows."""
        first, self._waiting = self._waiting, None
        if isinstance(first, Exception):
            raise first
        if first is None and (first := next(self._elements, None)) is None:
            return no_block(self._types)
        self._handles = rows = [first]
        shapes, size = [x.shape for x in first], sum(x.nbytes for x in first)
        size = sum(first[0].size * x[:1].nbytes for x in self._columns) or size
        capacity = max(1, min(BLOCK_ELEMENTS, BLOCK_BYTES // max(size, 1))) if self._reads_ahead else 1
        while len(rows) < capacity and self._waiting is None:
            try:
                if (element := next(self._elements, None)) is None:
                    break
            except Exception as error:  # The loop may stop before it gets there.
                self._waiting = error
            else:
                if [x.shape for x in element] == shapes:
                    rows.append(element)
                else:
                    self._waiting = element
        stacks = [np.array(part) if part[0].dtype != object else np.stack(part) for part in zip(*rows, strict=True)]
        stacks = [column.take(stacks[0], 0) for column in self._columns] or stacks
        # A short block is as long as any other, so that the same code runs it.
        return np.array(len(rows), np.int32), *(x if len(x) == capacity else enlarged(x, capacity) for x in stacks)


def no_block(types: Sequence[TensorType]) -> tuple[Any, ...]:
    empty = (np.empty((0, *(size or 0 for size in x.shape or ())), x.dtype.numpy) for x in types)
    return np.array(0, np.int32), *empty


def loop_over(
    opening: Callable[..., Reader],
    inputs: Sequence[Tensor],
    types: Sequence[TensorType],
    step: Callable[[Any, list[Tensor]], Any],
    start: Any,
    condition: Callable[[Any], Any] | None,
    invariants: Sequence[Dims | None] | None,
) -> Any:
    """`Traversable.for_each`, for elements that are tensors of `types`.

    Each time that the graph runs, `opening` takes the arrays of `inputs`.
    """

    def read_dataset(handle: np.ndarray, is_wanted: np.ndarray) -> tuple[Any, ...]:
        return object_of(handle).block() if is_wanted else no_block(types)

    def holds(state: Any) -> Tensor:
        return predicate(True if condition is None else condition(state))

    def read(going: Tensor) -> list[Tensor]:
        return list(
            apply_all(Consume(read_dataset, (TensorType(dtypes.int32, ()), *stacked), False), [handle, going])
        )

    def through_block(outer: Any) -> Any:
        (count, *stacks), going, state = outer

        def through_element(inner: Any) -> Any:
            state = step(inner[2], [ops.gather(x, inner[0]) for x in stacks])
            return inner[0] + 1, holds(state), state

        _, going, state = ops.while_loop(
            lambda inner: (inner[0] < count) & inner[1], through_element, (0, going, state), [(), (), *kept]
        )
        return read(going), going, state

    stacked = [x.with_shape(None if x.shape is None else (None, *x.shape)) for x in types]
    kept = invariants or [None if isinstance(x, ops.Carried) else convert(x).type.shape for x in leaves_of(start)]
    start = nest.map_structure(lambda x: x if x is None or isinstance(x, ops.Carried) else convert(x), start)
    handle, going = acquire(opening, inputs), holds(start)
    outer = (read(going), going, start)
    shapes = [(), *(x.shape for x in stacked), (), *kept]
    return ops.while_loop(lambda outer: outer[0][0] > 0, through_block, outer, shapes)[2]
