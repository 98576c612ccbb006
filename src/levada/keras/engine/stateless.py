"""Calling code that uses variables as a pure function of their values."""

from collections.abc import Callable
from typing import Any

from levada.core import nest
from levada.core.conversion import convert
from levada.core.rewriting import replay, trace
from levada.core.variable import lift_state
from levada.ops.subgraphs import packed, tensors_of


def call_with_values(function: Callable[[], Any], variables: Any, values: Any) -> tuple[Any, Any]:
    """What `function` returns when a nest of variables holds `values`, and what they would hold afterwards."""
    results = []

    def flat() -> list[Any]:
        results.append(function())
        return tensors_of(results[0])

    given = {v: convert(x, v.dtype) for v, x in zip(nest.flatten(variables), nest.flatten(values), strict=True)}
    graph, used, _ = lift_state(trace(flat, []), list(given))
    outputs = replay(graph, [given[v] if v in given else v.as_tensor() for v in used])
    own = len(outputs) - len(given)
    return packed(results[0], outputs[:own]), nest.pack_like(variables, outputs[own:])
