"""Shapes as TensorFlow 1 shows them: their sizes are objects with a `value`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from levada.core import shapes


class Dimension:
    """A size. A known one is also an int, and arithmetic on an unknown one is unknown."""

    value: int | None

    def __new__(cls, value: Any) -> "Dimension":
        value = dimension_value(value)
        return object.__new__(_Unknown) if value is None else int.__new__(_Known, value)

    def is_compatible_with(self, other: Any) -> bool:
        return shapes.compatible((self.value,), (dimension_value(other),))

    def merge_with(self, other: Any) -> "Dimension":
        return Dimension(TensorShape([self]).merge_with([dimension_value(other)])[0])

    assert_is_compatible_with = merge_with

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self.value,)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


class _Known(Dimension, int):
    @property
    def value(self) -> int:  # type: ignore[override]
        return operator.index(self)


class _Unknown(Dimension):
    value = None


def _arithmetic(function: Callable[[Any, Any], Any]) -> Callable[[Dimension, Any], Any]:
    def method(self: Dimension, other: Any) -> Any:
        if not isinstance(other, int | Dimension):
            return function(self.value, other)
        sizes = self.value, dimension_value(other)
        return Dimension(None if None in sizes else function(*sizes))

    return method


for _name in "add", "sub", "mul", "floordiv", "mod":
    _function = getattr(operator, _name)
    setattr(Dimension, f"__{_name}__", _arithmetic(_function))
    setattr(Dimension, f"__r{_name}__", _arithmetic(lambda a, b, function=_function: function(b, a)))  # type: ignore[misc]


def dimension_value(dimension: Any) -> Any:
    return dimension.value if isinstance(dimension, Dimension) else dimension


class TensorShape(shapes.TensorShape):
    __slots__ = ()

    gives_ints = False
    """Whether indexing and iterating give ints and None, as in TensorFlow 2."""

    def __init__(self, dims: Any = None) -> None:
        is_sequence = not isinstance(dims, int | Dimension | shapes.TensorShape | None)
        super().__init__(map(dimension_value, dims) if is_sequence else [None] if type(dims) is _Unknown else dims)

    @property
    def dims(self) -> list[Any] | None:
        return None if self.sizes is None else list(map(Dimension, self.sizes))

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        return TensorShape(part) if isinstance(key, slice) else part if self.gives_ints else Dimension(part)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.as_list()) if self.gives_ints else map(Dimension, self.as_list())

    def merge_with(self, other: Any) -> "TensorShape":
        return TensorShape(super().merge_with(TensorShape(other)))

    def concatenate(self, other: Any) -> "TensorShape":
        return TensorShape(super().concatenate(TensorShape(other)))

    def with_rank_at_least(self, rank: int) -> "TensorShape":
        if self.sizes is not None and len(self.sizes) < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}.")
        return self

    def __str__(self) -> str:
        return "<unknown>" if self.sizes is None else str(tuple(self.as_list())).replace("None", "?")


def enable_v2_tensorshape() -> None:
    TensorShape.gives_ints = True


def disable_v2_tensorshape() -> None:
    TensorShape.gives_ints = False


def scalar() -> TensorShape:
    return TensorShape(())


def vector(length: Any) -> TensorShape:
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    return TensorShape([rows, cols])


def unknown_shape(rank: int | None = None) -> TensorShape:
    return TensorShape(None if rank is None else [None] * rank)
