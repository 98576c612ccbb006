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
from levada.ops.handles import acquire, object_of
from levada.ops.host import Consume
from levada.ops.subgraphs import leaves_of

BLOCK_ELEMENTS, BLOCK_BYTES = 256, 2**22
"""The most that a block holds, unless one element is larger."""

Arrays = Sequence[np.ndarray]


class Reader:
    """One pass over elements, which are lists of arrays of `types`. Unless it `reads_ahead`, a block has one."""

    def __init__(self, elements: Iterator[Arrays], types: Sequence[TensorType], reads_ahead: bool) -> None:
        self._elements, self._types, self._reads_ahead = elements, types, reads_ahead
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
        # A short block is as long as any other, so that the same code runs it.
        stacks = [np.full((capacity, *x.shape), b"" if x.dtype == object else 0, x.dtype) for x in first]
        for stack, column in zip(stacks, zip(*rows, strict=True), strict=True):
            np.stack(column, out=stack[: len(rows)])
        return len(rows), *stacks


def no_block(types: Sequence[TensorType]) -> tuple[Any, ...]:
    return 0, *(np.empty((0, *(size or 0 for size in x.shape or ())), x.dtype.numpy) for x in types)


def loop_over(
    opening: Callable[..., tuple[Iterator[Arrays], bool]],
    inputs: Sequence[Tensor],
    types: Sequence[TensorType],
    step: Callable[[Any, list[Tensor]], Any],
    start: Any,
    condition: Callable[[Any], Any] | None,
    invariants: Sequence[Dims | None] | None,
) -> Any:
    """`Traversable.for_each`, for elements that are tensors of `types`.

    Each time that the graph runs, `opening` takes the arrays of `inputs`. It gives the elements, and whether they
    may be read ahead of their use.
    """

    def open_dataset(*arrays: np.ndarray) -> Reader:
        elements, reads_ahead = opening(*arrays)
        return Reader(elements, types, reads_ahead)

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
    handle, going = acquire(open_dataset, inputs), holds(start)
    outer = (read(going), going, start)
    shapes = [(), *(x.shape for x in stacked), (), *kept]
    return ops.while_loop(lambda outer: outer[0][0] > 0, through_block, outer, shapes)[2]
