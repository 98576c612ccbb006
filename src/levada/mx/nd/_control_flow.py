"""Loops and branches on arrays. They are Python's, so a hybridized block unrolls `foreach`."""

from typing import Any

from levada.core import nest
from levada.mx import nd
from levada.mx.base import ArgumentError, as_list


def _stacked(steps: list[Any]) -> Any:
    return nest.map_structure(nd.stack, *steps) if steps else []


def foreach(body: Any, data: Any, init_states: Any, name: str | None = None) -> tuple[Any, Any]:
    """`body` takes each slice along the first axis and the states, and gives outputs and the next states."""
    states, steps = init_states, []
    for step in range(len(nest.flatten(data)[0])):
        outputs, states = body(nest.map_structure(lambda x, step=step: x[step], data), states)
        steps.append(outputs)
    return _stacked(steps), states


def while_loop(cond: Any, func: Any, loop_vars: Any, max_iterations: Any = None, name: str | None = None) -> Any:
    """The stacked outputs have `max_iterations` rows, of which those past the last step are zeros."""
    if max_iterations is None:
        raise ArgumentError("while_loop needs `max_iterations`.")
    steps: list[Any] = []
    states, limit = as_list(loop_vars), int(max_iterations)
    while len(steps) < limit and cond(*states):
        outputs, loop_vars = func(*states)
        states, steps = as_list(loop_vars), [*steps, [] if outputs is None else outputs]
    padding = [nest.map_structure(nd.zeros_like, steps[0])] * (limit - len(steps)) if steps else []
    return _stacked(steps + padding), loop_vars


def cond(pred: Any, then_func: Any, else_func: Any, name: str | None = None) -> Any:
    return then_func() if pred else else_func()
