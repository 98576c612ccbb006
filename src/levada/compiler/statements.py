"""Statements: a materialized tensor is written by one or more loops over a domain, each of which may be fused."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from levada.compiler import indexes
from levada.compiler.expressions import Expressions, window_coordinates
from levada.compiler.indexes import ZERO, Coordinates
from levada.compiler.nests import Constant
from levada.compiler.primitives import SerialReduce
from levada.core.dtypes import DType
from levada.core.graph import Node
from levada.core.sizes import Extent
from levada.core.tensor import Tensor
from levada.ops.gathering import Scatter
from levada.ops.reduction import Reduce
from levada.ops.slicing import Concat
from levada.ops.windows import Overlap


class Order(NamedTuple):
    """The reduction order of a float sum or product. It depends on the shape alone, so results are deterministic.

    If the last axis that is longer than 1 is reduced, its elements are interleaved across the lanes of a vector,
    and `lanes` is its length. All other reduced axes are taken one element at a time.
    """

    dtype: DType
    lanes: Extent | None
    has_blocks: bool


@dataclass(frozen=True, eq=False)
class Statement:
    """`target[place(point)] = value(point)`, for each point of the iteration domain."""

    target: Tensor
    domain: tuple[Extent, ...]
    value: Callable[[Expressions, Coordinates], int]
    place: Callable[[Expressions, Coordinates], Coordinates] = lambda _, at: at
    combine: str | None = None
    summed: tuple[int, ...] = ()
    """The axes of the domain that a reduction runs over."""
    revisits: bool = False
    """Whether the statement updates what an earlier one wrote, perhaps several times, as a scatter does."""
    order: Order | None = None

    @property
    def size(self) -> Extent:
        return math.prod(self.domain)


def _elements(x: Tensor) -> Callable[[Expressions, Coordinates], int]:
    return lambda expressions, at: expressions.element(x, at)


def _shifted(axis: int, start: int, _: Expressions, at: Coordinates) -> Coordinates:
    return (*at[:axis], indexes.combine([(at[axis], 1)], start), *at[axis + 1 :])


def _order(node: Node, summed: tuple[int, ...]) -> Order | None:
    (x,), reduction = node.inputs, node.primitive
    assert isinstance(reduction, Reduce)
    if not (summed and reduction.rounds(x.dtype)):
        return None
    if isinstance(reduction, SerialReduce):
        return Order(x.dtype, None, has_blocks=False)
    is_last = all(size == 1 for size in x.dims[summed[-1] + 1 :])
    return Order(x.dtype, x.dims[summed[-1]] if is_last else None, has_blocks=True)


def statements_of(node: Node) -> Iterator[Statement]:
    (y,) = node.outputs
    match node:
        case Node(Reduce(kind, axes, keepdims), [x]):

            def kept(_: Expressions, at: Coordinates) -> Coordinates:
                return tuple(
                    ZERO if axis in axes else i for axis, i in enumerate(at) if keepdims or axis not in axes
                )

            summed = tuple(axis for axis in axes if x.dims[axis] != 1)
            yield Statement(
                y, x.dims, _elements(x), kept, kind if summed else None, summed, order=_order(node, summed)
            )
        case Node(Concat(axis), parts):
            start = 0
            for part in parts:
                yield Statement(y, part.dims, _elements(part), partial(_shifted, axis, start))
                start += part.dims[axis]
        case Node(Scatter(kind), [target, positions, updates]):

            def row(expressions: Expressions, at: Coordinates) -> Coordinates:
                return (expressions.as_index(positions, at[:1]), *at[1:])

            yield Statement(y, y.dims, _elements(target))
            yield Statement(
                y, updates.dims, _elements(updates), row, None if kind == "set" else kind, revisits=True
            )
        case Node(Overlap(window), [x]):
            tiles = window.spans == window.sizes == window.strides and x.type.size == y.type.size
            if not tiles:
                yield Statement(
                    y, y.dims, lambda expressions, _: expressions.add(Constant(y.dtype, bytes(y.dtype.size)))
                )
            combine = None if tiles else "sum"
            yield Statement(
                y, x.dims, _elements(x), lambda _, at: window_coordinates(window, at), combine, (), not tiles
            )
        case _:
            yield Statement(y, y.dims, lambda expressions, at: expressions.computed(y, at))
