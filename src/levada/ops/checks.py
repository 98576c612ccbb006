"""Run-time checks of indices and divisors. Each returns its integers unchanged, or raises."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.errors import InvalidArgumentError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.elementwise import INTEGRAL, cast, common_dtype, maximum, where


@dataclass(frozen=True)
class Check(Primitive):
    """Returns its input, or raises. `op` is the name of the user's op, for the message."""

    op: str

    def infer(self, x: TensorType) -> TensorType:
        common_dtype(self.op, INTEGRAL, x)
        return x

    def reference(self, x: np.ndarray) -> np.ndarray:
        if (failed := self.fails(x)).any():
            raise self.error(int(x[failed][0]))
        return x

    def on_sizes(self, x: np.ndarray) -> np.ndarray | None:
        return None if np.any(self.fails(x)) else x

    def fails(self, x: np.ndarray) -> Any:
        raise NotImplementedError

    def error(self, value: int) -> InvalidArgumentError:
        raise NotImplementedError


@dataclass(frozen=True)
class InRange(Check):
    limit: int
    what: str = "index"

    def fails(self, x: np.ndarray) -> Any:
        return (x < 0) | (x >= self.limit)

    def error(self, value: int) -> InvalidArgumentError:
        return InvalidArgumentError(f"{self.op}: {self.what} {value} is not in [0, {self.limit}).")


@dataclass(frozen=True)
class Below(InRange):
    """For `below`, which hands it an index that is too large as -2 minus that index, and a negative one as -1."""

    def error(self, value: int) -> InvalidArgumentError:
        fault = "is negative" if value == -1 else f"{-2 - value} is past the end"
        return InvalidArgumentError(f"{self.op}: {self.what} {fault}.")


def below(indices: Tensor, limit: Tensor, op: str) -> Tensor:
    """The indices, checked against a limit that is a tensor."""
    common_dtype(op, INTEGRAL, indices.type)
    indices, limit = cast(indices, dtypes.int64), cast(limit, dtypes.int64)
    return Below(op, dtypes.int64.max)(where(indices < limit, maximum(indices, -1), -2 - indices))


@dataclass(frozen=True)
class Divisor(Check):
    def fails(self, x: np.ndarray) -> Any:
        return x == 0

    def error(self, value: int) -> InvalidArgumentError:
        return InvalidArgumentError(f"{self.op}: integer division by zero.")


@dataclass(frozen=True)
class NonEmpty(Divisor):
    """Checks that a range holds at least one integer. Its input is the range's length."""

    def error(self, value: int) -> InvalidArgumentError:
        return InvalidArgumentError(f"{self.op}: the lower bound must be less than the upper one.")
