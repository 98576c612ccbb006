"""Assertions and printing. In a graph, each happens only in a run that needs it."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.tf import debugging
from levada.tf._conventions import op
from levada.tf._printing import summarized
from levada.tf.compat.v1._spelling import graph_op, respelled
from levada.tf.debugging import Assert, assert_integer, assert_type, check_numerics  # noqa: F401


def _assertion(name: str, operands: str) -> Callable[..., Any]:
    """`data` chooses the tensors that a failure shows, and Levada shows the operands."""
    shown = "-summarize" if "rank" in name else "summarize"
    return respelled(getattr(debugging, f"assert_{name}"), f"{operands} -data {shown} message name")


assert_equal, assert_none_equal, assert_less, assert_less_equal, assert_greater, assert_greater_equal = (
    _assertion(name, "x y") for name in ("equal", "none_equal", "less", "less_equal", "greater", "greater_equal")
)
assert_negative, assert_non_negative, assert_positive, assert_non_positive = (
    _assertion(name, "x") for name in ("negative", "non_negative", "positive", "non_positive")
)
assert_rank, assert_rank_at_least = _assertion("rank", "x rank"), _assertion("rank_at_least", "x rank")
assert_rank_in, assert_near = _assertion("rank_in", "x ranks"), _assertion("near", "x y rtol atol")
assert_scalar = respelled(debugging.assert_scalar, "tensor name message")
verify_tensor_all_finite = respelled(
    graph_op("VerifyFinite")(lambda x, message: check_numerics(x, message)), "t=x msg=message name"
)


@op
def Print(
    input_: Any, data: Sequence[Any], message: Any = None, first_n: int | None = None, summarize: int | None = None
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
