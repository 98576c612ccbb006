"""Functions that are called long after a stage was built, where TensorFlow would have traced them at once."""

import functools
import types
from collections.abc import Callable
from typing import Any


def with_present_values(function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy in which the outer names keep the values that they have now, as they would in a graph."""
    if isinstance(function, functools.partial):
        return functools.partial(with_present_values(function.func), *function.args, **function.keywords)
    if isinstance(function, types.MethodType):
        return types.MethodType(with_present_values(function.__func__), function.__self__)
    if not isinstance(function, types.FunctionType):
        return function

    def names(code: types.CodeType) -> set[str]:
        return set(code.co_names).union(*(names(x) for x in code.co_consts if isinstance(x, types.CodeType)))

    def copied(cell: types.CellType) -> types.CellType:
        try:
            return types.CellType(cell.cell_contents)
        except ValueError:  # The name is not bound yet.
            return cell

    used = names(function.__code__)
    outer = {name: x for name, x in function.__globals__.items() if name in used or name.startswith("__")}
    cells = tuple(map(copied, function.__closure__ or ()))
    copy = types.FunctionType(function.__code__, outer, function.__name__, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
