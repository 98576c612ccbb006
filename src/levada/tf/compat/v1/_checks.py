"""Assertions and printing. In a graph, each happens only in a run that needs it.

`data` chooses the tensors that a failed assertion shows. Levada shows the operands.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.tf import debugging
from levada.tf._conventions import graph_op, op
from levada.tf._printing import summarized
from levada.tf.compat.v1._old_keywords import required


def assert_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_equal(x, y, message=message, summarize=summarize, name=name)


def assert_none_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_none_equal(x, y, message=message, summarize=summarize, name=name)


def assert_less(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_less(x, y, message=message, summarize=summarize, name=name)


def assert_less_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_less_equal(x, y, message=message, summarize=summarize, name=name)


def assert_greater(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_greater(x, y, message=message, summarize=summarize, name=name)


def assert_greater_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_greater_equal(x, y, message=message, summarize=summarize, name=name)


def assert_negative(
    x: Any, data: Any = None, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> Any:
    return debugging.assert_negative(x, message=message, summarize=summarize, name=name)


def assert_non_negative(
    x: Any, data: Any = None, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> Any:
    return debugging.assert_non_negative(x, message=message, summarize=summarize, name=name)


def assert_positive(
    x: Any, data: Any = None, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> Any:
    return debugging.assert_positive(x, message=message, summarize=summarize, name=name)


def assert_non_positive(
    x: Any, data: Any = None, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> Any:
    return debugging.assert_non_positive(x, message=message, summarize=summarize, name=name)


def assert_rank(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_rank(x, rank, message=message, name=name)


def assert_rank_at_least(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_rank_at_least(x, rank, message=message, name=name)


def assert_rank_in(
    x: Any,
    ranks: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_rank_in(x, ranks, message=message, name=name)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    return debugging.assert_near(x, y, rtol, atol, message=message, summarize=summarize, name=name)


def assert_scalar(tensor: Any, name: str | None = None, message: str | None = None) -> Any:
    return debugging.assert_scalar(tensor, message, name)


def verify_tensor_all_finite(
    t: Any = None, msg: Any = None, name: str | None = None, x: Any = None, message: str | None = None
) -> Tensor:
    return graph_op("VerifyFinite")(debugging.check_numerics)(
        required(t=t, x=x), required(msg=msg, message=message), name=name
    )


@op
def Print(
    input_: Any,
    data: Sequence[Any],
    message: Any = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`input_`, which prints the first elements of `data` when it is computed."""
    count, printed = 3 if summarize is None else summarize, 0

    def shown(array: np.ndarray) -> str:
        is_cut = 0 <= count < array.size
        return f"[{summarized(array.ravel()[: count if is_cut else None], -1)[1:-1]}{'...' * is_cut}]"

    def show(*arrays: np.ndarray) -> None:
        nonlocal printed
        printed += 1
        if first_n is None or first_n < 0 or printed <= first_n:
            print(message or "", *map(shown, arrays), sep="", file=sys.stderr, flush=True)

    ops.host_call(show, data, [])
    return ops.identity(input_)
