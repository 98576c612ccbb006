"""Calling code that uses variables as a pure function of their values."""

from collections.abc import Callable
from typing import Any

from levada.core import nest
from levada.core.conversion import convert
from levada.core.rewriting import replay, trace
from levada.core.variable import lift_state
from levada.ops.subgraphs import packed, tensors_of


def _paired(variables: Any, values: Any) -> list[tuple[Any, Any]]:
    """A value may itself be a list of numbers, so only the variables say how deep to go."""
    if not nest.is_nested(variables):
        return [(variables, values)]
    return [pair for parts in zip(variables, values, strict=True) for pair in _paired(*parts)]


def call_with_values(function: Callable[[], Any], variables: Any, values: Any) -> tuple[Any, Any]:
    """What `function` returns when a nest of variables holds `values`, and what they would hold afterwards."""
    results = []

    def flat() -> list[Any]:
        results.append(function())
        return tensors_of(results[0])

    given = {v: convert(x, v.dtype) for v, x in _paired(variables, values)}
    graph, used, _ = lift_state(trace(flat, []), list(given))
    outputs = replay(graph, [given[v] if v in given else v.as_tensor() for v in used])
    own = len(outputs) - len(given)
    return packed(results[0], outputs[:own]), nest.pack_like(variables, outputs[own:])
