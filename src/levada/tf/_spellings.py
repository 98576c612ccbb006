"""Calls that TensorFlow takes for the same, however their arguments are written, and that so share a trace."""

import inspect
from collections.abc import Callable, Hashable
from typing import Any

from levada.core import nest, shapes
from levada.core.conversion import convert
from levada.core.graph import Graph
from levada.core.shapes import TensorType
from levada.runtime.function import Resource, _is_value

Call = tuple[tuple[Any, ...], dict[str, Any]]


def canonical(function: Callable[..., Any], call: Call, reorders: bool = False) -> Call | None:
    """The call by position, with its defaults and with sorted dicts. None if that changes its tensors.

    A concrete function takes them in the order of the parameters anyway, and so `reorders` them.
    """
    try:
        bound = inspect.signature(function).bind(*call[0], **call[1])
    except (TypeError, ValueError):
        return None
    bound.apply_defaults()
    result = _sorted((bound.args, bound.kwargs))
    after, before = ([id(x) for x in nest.flatten(spelling) if _is_input(x)] for spelling in (result, call))
    if len(after) != len(before) or not (reorders or after == before):
        return None
    args, kwargs = nest.map_structure(lambda x: convert(x) if _is_value(x) else x, result)
    return args, kwargs


def _is_input(leaf: Any) -> bool:
    return isinstance(leaf, Resource) or _is_value(leaf)


def _sorted(value: Any) -> Any:
    if type(value) is dict:
        return {key: _sorted(value[key]) for key in sorted(value)}
    return type(value)(map(_sorted, value)) if type(value) in (list, tuple) else value


def covers(general: Any, specific: Any) -> bool:
    """Whether a graph for one key of a function's cache serves another, whose tensors have fixed shapes."""
    if general is None or specific is None or len(general) != len(specific):
        return general is specific

    def holds(a: Hashable, b: Hashable) -> bool:
        if isinstance(a, TensorType) and isinstance(b, TensorType):
            return a.dtype is b.dtype and shapes.compatible(a.shape, b.shape)
        return a == b

    return all(map(holds, general, specific))


def openness(graph: Graph) -> tuple[int, int]:
    """Lower for a graph that knows more of its inputs' shapes."""
    known = [x.dims for x in graph.inputs if x.type.shape is not None]
    return -len(known), sum(dims.count(None) for dims in known)
