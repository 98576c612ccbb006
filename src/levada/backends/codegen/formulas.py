"""Symbolic sizes as code that computes them from their symbols."""

import operator
from collections.abc import Callable, Iterable, Sequence

from levada.backends.codegen import elements
from levada.backends.codegen.ir import Code, Value
from levada.core.dtypes import int64
from levada.core.formulas import Formulas
from levada.core.sizes import Extent


def _largest_divisor(number: Value, most: Value) -> Value:
    code = number.code
    with code.loop(1, most.intrinsic("smin", number) + 1, carried=[code.constant(1)]) as loop:
        loop.carried = [number.binary(loop.index, "", "srem").equals(0).select(loop.index, loop.carried[0])]
    return loop.carried[0]


_OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "add": operator.add,
    "multiply": operator.mul,
    "floor_divide": lambda a, b: elements.apply("floor_divide", int64, [a, b]),
    "maximum": lambda a, b: a.intrinsic("smax", b),
    "minimum": lambda a, b: a.intrinsic("smin", b),
    "largest_divisor": _largest_divisor,
}


def write_sizes(code: Code, sizes: Iterable[Extent], symbols: Sequence[Value]) -> list[Value]:
    """No division traps, even for symbols that fail their guards."""
    formulas = Formulas.of(sizes)
    return formulas._replace(constants=tuple(map(code.constant, formulas.constants)))(symbols, _OPERATIONS)  # type: ignore[arg-type]
