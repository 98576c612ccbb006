"""Python's operators on tensors."""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from levada.core import conversion
from levada.core.dispatch import context
from levada.core.errors import DTypeError, ShapeError, SymbolicControlError
from levada.core.tensor import Operand, Tensor
from levada.ops import arithmetic, elementwise
from levada.ops.creation import zeros_like
from levada.ops.indexing import index
from levada.ops.products import matmul
from levada.ops.slicing import stack

UNROLLED = 64
"""The longest tensor that Python may loop over while a graph is built."""

_BINARY: dict[str, Callable[[Any, Any], Tensor]] = {
    "add": elementwise.add,
    "sub": elementwise.subtract,
    "mul": elementwise.multiply,
    "truediv": arithmetic.divide,
    "floordiv": arithmetic.floor_divide,
    "mod": arithmetic.mod,
    "pow": arithmetic.power,
    "matmul": matmul,
    "and": elementwise.bitwise_and,
    "or": elementwise.bitwise_or,
    "xor": elementwise.bitwise_xor,
}
_PLAIN: dict[str, Callable[..., Tensor]] = {
    "lt": elementwise.less,
    "le": elementwise.less_equal,
    "gt": elementwise.greater,
    "ge": elementwise.greater_equal,
    "neg": elementwise.negative,
    "abs": arithmetic.absolute,
    "invert": elementwise.invert,
    "getitem": index,
}


def _method(op: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return op if isinstance(op, FunctionType) else lambda *operands: op(*operands)


def _reflected(op: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    return lambda self, other: op(other, self)


def _comparison(op: Callable[[Any, Any], Tensor], otherwise: bool) -> Callable[[Any, Any], Any]:
    """Make `==` or `!=`. Operands that cannot be compared element by element count as unequal."""

    def compare(self: Operand, other: Any) -> Any:
        try:
            return otherwise if other is None else op(self, other)
        except ShapeError:
            return otherwise
        except DTypeError:
            if isinstance(other, Operand | int | float):
                raise
            return NotImplemented  # Its own operator, such as a ragged tensor's, has a turn.

    return compare


def can_unroll(x: Operand) -> bool:
    """Whether Python may loop over it while a graph is built."""
    return x.type.shape == () or (x.type.shape is not None and x.dims[0] is not None and x.dims[0] <= UNROLLED)


def _iterate(self: Operand) -> Iterator[Tensor]:
    if self.type.shape == ():
        raise TypeError("Cannot iterate over a scalar tensor.")
    tensor = self.as_tensor()
    if (length := tensor.shape[0]) is None:
        raise SymbolicControlError(
            f"A Python loop needs the length of a tensor, but that of {self.type} is unknown."
        )
    if length > UNROLLED and context.trace is not None:
        raise SymbolicControlError(
            f"A Python loop over {self.type} would put {length} copies of its body into the graph.",
            remedy="Use while_loop or scan, or compile only the body.",
        )
    return (tensor[position] for position in range(length))


def install() -> None:
    methods = {f"__{name}__": _method(op) for name, op in (_BINARY | _PLAIN).items()}
    methods |= {f"__r{name}__": _reflected(op) for name, op in _BINARY.items()}
    methods["__eq__"] = _comparison(elementwise.equal, False)
    methods["__ne__"] = _comparison(elementwise.not_equal, True)
    for name, method in {**methods, "__iter__": _iterate}.items():
        setattr(Operand, name, method)
    conversion.stack, conversion.zeros_like = stack, zeros_like
