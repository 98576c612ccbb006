"""Values that differ among this process's replicas, and combining them."""

import enum
from collections.abc import Callable, Sequence
from typing import Any

from levada.core import nest
from levada.core.tensor import Tensor


class ReduceOp(enum.Enum):
    SUM = "SUM"
    MEAN = "MEAN"

    @classmethod
    def _missing_(cls, value: object) -> Any:
        return cls.__members__.get(str(value).upper())


class PerReplica(tuple[Any, ...]):
    """One value for each replica of this process. With only one, that value stands alone, as in TensorFlow."""

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return "PerReplica:{\n" + ",\n".join(f"  {number}: {x}" for number, x in enumerate(self)) + "\n}"


def _mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """As `nest.map_structure`, with a PerReplica for a leaf."""
    if isinstance(value, PerReplica) or not nest.is_nested(value):
        return function(value)
    if isinstance(value, dict):
        return {key: _mapped(function, item) for key, item in value.items()}
    items = [_mapped(function, item) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)


def apart(value: Any, count: int) -> list[Any]:
    """A nest for each replica."""
    return [_mapped(lambda x, n=n: x[n] if isinstance(x, PerReplica) else x, value) for n in range(count)]  # type: ignore[misc]


def together(values: Sequence[Any]) -> Any:
    """The inverse of `apart`. What all replicas share, other than a tensor, stays as it is."""

    def joined(first: Any, *others: Any) -> Any:
        return (
            PerReplica((first, *others)) if any(x is not first or isinstance(x, Tensor) for x in others) else first
        )

    return nest.map_structure(joined, *values)
