"""Shapes, in which a size or the whole rank may be unknown, and the type of a tensor."""

import functools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from levada.core.dtypes import DType
from levada.core.errors import ShapeError
from levada.core.sizes import Size, lift, maximum, observe, same

Dims = tuple[Any, ...]
"""One size for each axis: an int, a symbolic Size, or None where a graph does not know it yet."""


class TensorType(NamedTuple):
    """A tensor's abstract value: its dtype and shape. `shape` is None where even the rank is unknown."""

    dtype: DType
    shape: Dims | None

    @property
    def dims(self) -> Dims:
        if self.shape is None:
            raise ShapeError(
                "The rank of this tensor is unknown, and is needed here.",
                remedy="Give the tensor a shape; any of its sizes may be None.",
            )
        return self.shape

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def is_static(self) -> bool:
        """Whether every size is known, as an int or as an expression."""
        return self.shape is not None and None not in self.shape

    @property
    def is_fixed(self) -> bool:
        """Whether every size is an int."""
        return self.shape is not None and not any(size is None or isinstance(size, Size) for size in self.shape)

    @property
    def size(self) -> int:
        """The number of elements of a static shape."""
        return math.prod(self.dims)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.size

    def with_shape(self, shape: Iterable[int | None] | None) -> "TensorType":
        return TensorType(self.dtype, None if shape is None else tuple(shape))

    def __str__(self) -> str:
        return f"{self.dtype.name}{'(...)' if self.shape is None else self.shape}"


def compatible(first: Dims | None, second: Dims | None) -> bool:
    """Whether one tensor could have both shapes."""
    if first is None or second is None:
        return True
    if len(first) != len(second):
        return False
    for a, b in zip(first, second, strict=False):  # noqa: SIM110 (a generator would take twice as long)
        if not (a is None or b is None or a == b):
            return False
    return True


def merge(first: Dims | None, second: Dims | None) -> Dims | None:
    """Combine two compatible shapes into the most specific one that they imply."""
    if first is None or second is None:
        return second if first is None else first
    return tuple(map(_plainer, first, second))


def _plainer(a: Any, b: Any) -> Any:
    """Of two equal sizes, choose the more specific: an int, or else a symbol."""
    if a is None or b is None or not isinstance(a, Size):
        return b if a is None else a
    return b if not isinstance(b, Size) or (b.is_symbol and not a.is_symbol) else a


def relax(first: Dims | None, second: Dims | None) -> Dims | None:
    """Return the most specific shape that is compatible with both, with None where they differ."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(a if a == b else None for a, b in zip(first, second, strict=True))


def broadcast(op: str, *shapes: Dims | None) -> Dims | None:
    """Broadcast shapes together, by NumPy's rule."""
    known = [shape for shape in shapes if shape is not None]
    if len(known) < len(shapes):
        return None
    result = []
    for axis in range(-max(map(len, known)), 0):
        sizes = [shape[axis] for shape in known if len(shape) >= -axis]
        sizes = [size for size in sizes if not same(size, 1)] or [1]  # Whether a symbol is 1 then seldom matters.
        size = functools.reduce(
            _plainer, sizes[:1] if same(sizes[1:], sizes[:-1]) else [x for x in sizes if x != 1] or [1]
        )
        if any(other is not None and other != size and other != 1 for other in sizes):
            raise ShapeError(
                f"{op}: incompatible shapes {' and '.join(map(str, known))}.",
                remedy="Counted from the last axis, sizes must be equal or 1.",
            )
        result.append(_longest(sizes, size) if isinstance(size, Size) and size.family.is_exported else size)
    return tuple(result)


def _longest(sizes: list[Any], chosen: Size) -> Any:
    """Return a broadcast size's formula, valid whichever size is 1. Plain symbols need none: equal ones merge."""
    if not all(isinstance(size, Size) for size in sizes) or all(
        x is chosen or (x.is_symbol and chosen.is_symbol) for x in sizes
    ):
        return chosen
    return functools.reduce(maximum, sizes) if chosen >= 1 else chosen


def normalize_axis(op: str, axis: Any, shape: Dims, extra: int = 0) -> int:
    """Return `axis` as a non-negative number, among the axes of `shape` and `extra` new ones."""
    axis, rank = operator.index(axis), len(shape) + extra
    if not -rank <= axis < rank:
        raise ShapeError(f"{op}: axis {axis} is out of range for shape {shape}.")
    return axis % rank


@functools.lru_cache(maxsize=1024)
def contiguous_strides(shape: Dims) -> tuple[int, ...]:
    """The step, in elements, along each axis of a row-major array."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def refined(known: Dims | None, other: Dims | None) -> Dims | None:
    """Merge two shapes, or raise if they are incompatible."""
    if not compatible(known, other):
        raise ShapeError(f"Shapes {TensorShape(known)} and {TensorShape(other)} are incompatible.")
    return merge(known, other)


def _current(size: Any) -> Any:
    """Replace a size that has outlived its trace by the value that it had there."""
    return observe(size) if isinstance(size, Size) and not size.family.is_open else size


class TensorShape:
    """A shape as users see it: a sequence of sizes, any of which may be None, or of unknown rank."""

    __slots__ = ("sizes",)

    def __init__(self, dims: Any = None) -> None:
        if isinstance(dims, TensorShape):
            dims = dims.sizes and map(_current, dims.sizes)
        elif isinstance(dims, int):
            dims = (dims,)
        self.sizes: Dims | None = None
        if dims is not None:
            self.sizes = tuple([size if size is None or type(size) is int else lift(size) for size in dims])
            for size in self.sizes:
                if size is not None and size < 0:
                    raise ShapeError(f"Sizes cannot be negative, as in {self.sizes}.")

    @property
    def rank(self) -> int | None:
        return None if self.sizes is None else len(self.sizes)

    ndims = rank

    @property
    def dims(self) -> list[int | None] | None:
        return None if self.sizes is None else self.as_list()

    def as_list(self) -> list[Any]:
        if self.sizes is None:
            raise ShapeError("A shape of unknown rank has no list of sizes.")
        return list(map(observe, self.sizes))

    def is_fully_defined(self) -> bool:
        return self.sizes is not None and None not in self.sizes

    def num_elements(self) -> int | None:
        return math.prod(self.as_list()) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        return compatible(TensorShape(self).sizes, TensorShape(other).sizes)

    def assert_is_compatible_with(self, other: Any) -> None:
        self.merge_with(other)

    def assert_has_rank(self, rank: int) -> None:
        self.assert_is_compatible_with((None,) * rank)

    def merge_with(self, other: Any) -> "TensorShape":
        return TensorShape(refined(TensorShape(self).sizes, TensorShape(other).sizes))

    def with_rank(self, rank: int) -> "TensorShape":
        return self.merge_with((None,) * rank)

    def concatenate(self, other: Any) -> "TensorShape":
        tail = TensorShape(other).sizes
        return TensorShape(None if self.sizes is None or tail is None else self.sizes + tail)

    __add__ = concatenate

    def __radd__(self, other: Any) -> "TensorShape":
        return TensorShape(other).concatenate(self)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return TensorShape(None if self.sizes is None else self.sizes[key])
        return None if self.sizes is None else observe(self.sizes[key])

    def __len__(self) -> int:
        return len(self.as_list() if self.sizes is None else self.sizes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.as_list())

    def __bool__(self) -> bool:
        return self.sizes is not None

    def __eq__(self, other: object) -> bool:
        try:
            first, second = TensorShape(self).sizes, TensorShape(other).sizes
        except (TypeError, ShapeError):
            return NotImplemented
        return len(first or ()) == len(second or ()) and first == second  # Tuples would compare their items first.

    def __hash__(self) -> int:
        return hash(self.sizes and tuple(self))

    def __repr__(self) -> str:
        return f"TensorShape({self.dims})"

    def __str__(self) -> str:
        return "<unknown>" if self.sizes is None else str(tuple(self))
