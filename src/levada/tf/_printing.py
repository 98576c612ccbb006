"""`tf.print`, which prints each time that a graph runs."""

import builtins
import sys
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.tensor import Operand
from levada.ops.host import Report
from levada.tf._conventions import op


class _Verbatim(str):
    """Shows without quotes inside a list or a dict."""

    __repr__ = str.__str__


def _element(value: Any) -> str:
    if isinstance(value, bytes):
        return f'"{value.decode(errors="backslashreplace")}"'
    if value.dtype.kind in "biu":
        return str(int(value))
    short, exact = (15, 17) if value.dtype == np.float64 else (6, 9)
    text = f"{value.item():.{short}g}"
    return text if value.dtype.type(text) == value else f"{value.item():.{exact}g}"


def summarized(array: np.ndarray, edge: int, depth: int = 0) -> str:
    """TensorFlow's rendering, with `edge` items at each end of a long axis; with all of them if it is negative."""
    if not array.ndim:
        return _element(array[()])
    cut = 0 <= 2 * edge < len(array)
    shown = [*range(edge), None, *range(len(array) - edge, len(array))] if cut else range(len(array))
    gap = "\n" * (array.ndim - 1) + " " * (depth + 1) if array.ndim > 1 else " "
    return f"[{gap.join('...' if i is None else summarized(array[i, ...], edge, depth + 1) for i in shown)}]"


@op
def print(
    *inputs: Any, output_stream: Any = None, summarize: int = 3, sep: str = " ", end: str = "\n", name: Any = None
) -> None:
    leaves, outline = nest.flatten(inputs), nest.structure(inputs)
    template = [Operand if isinstance(leaf, Operand) else leaf for leaf in leaves]
    is_lone_tensor = len(inputs) == 1 and isinstance(inputs[0], Operand)

    def show(*arrays: np.ndarray) -> None:
        shown = (_Verbatim(summarized(array, summarize)) for array in arrays)
        text = sep.join(map(str, nest.unflatten(outline, [next(shown) if x is Operand else x for x in template])))
        if is_lone_tensor and isinstance(arrays[0][()], bytes):
            text = text[1:-1]  # A string by itself has no quotes.
        if isinstance(output_stream, str):
            with open(output_stream.removeprefix("file://"), "a", encoding="utf-8") as file:
                file.write(text + end)
        else:
            builtins.print(text, end=end, file=output_stream or sys.stderr, flush=True)

    ops.host_call(Report(show), [leaf for leaf in leaves if isinstance(leaf, Operand)], [])
