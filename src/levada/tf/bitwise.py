"""Operations on the bits of integers."""

from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.tf._conventions import op

lazy.attach(__name__)


@op
def bitwise_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_and(x, y)


@op
def bitwise_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_or(x, y)


@op
def bitwise_xor(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_xor(x, y)


@op
def left_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.left_shift(x, y)


@op
def right_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.right_shift(x, y)


@op
def invert(x: Any, name: str | None = None) -> Tensor:
    return ops.invert(x)
