"""Rewrites a node of version 1 of the graph format as one of version 2. Both are JSON, as `graphs.py` describes.

Version 1 differed in three ways. An elementwise op or a NumPy routine had its class in its name. A function's
arguments went by position, in a `partial` or in a deferred `call`. A deferred call took its inputs in turn.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from levada.formats.graph_terms import Vocabulary

_RENAMED = {
    "Routine.absolute": "complex_abs",
    "Routine.repeat": "repeat_indices",
    "Routine.searchsorted": "search_sorted",
}
_VARIADIC = {"einsum": 1, "gradient": 2}
"""The functions whose last attribute takes any number of arguments, and how many come before those."""


def upgraded_name(name: str) -> str:
    return _RENAMED.get(name, name).removeprefix("Elementwise.").removeprefix("Routine.")


def upgraded(name: str, fields: dict[str, Any], vocabulary: Vocabulary) -> tuple[str, dict[str, Any]]:
    """The name and the attributes of an op."""
    return _term(name, fields, vocabulary, itertools.count())


def _term(
    name: str, fields: dict[str, Any], vocabulary: Vocabulary, inputs: Iterator[int]
) -> tuple[str, dict[str, Any]]:
    if name == "partial":
        return _call(fields["function"], fields["arguments"], {}, vocabulary, inputs)
    if name == "Deferred":
        args, kwargs = fields["call"]
        call = _call(fields["function"], args, kwargs["dict"], vocabulary, itertools.count())
        results = _value(fields["results"], vocabulary, inputs)
        return name, {"call": {"make": list(call)}, "results": results, "deciding": fields["deciding"]}
    return upgraded_name(name), {key: _value(x, vocabulary, inputs) for key, x in fields.items()}


def _call(
    function: Any, args: list[Any], kwargs: dict[str, Any], vocabulary: Vocabulary, inputs: Iterator[int]
) -> tuple[str, dict[str, Any]]:
    term, args = vocabulary[upgraded_name(function["name"])], _value(args, vocabulary, inputs)
    if term.name in _VARIADIC:
        args = [*args[: _VARIADIC[term.name]], args[_VARIADIC[term.name] :]]
    if len(args) > len(term.attributes):
        raise ValueError(f"it gives {term.name!r} {len(args)} arguments")
    named = _value({"dict": kwargs}, vocabulary, inputs)["dict"]
    return term.name, dict(zip(term.attributes, args, strict=False)) | named


def _value(written: Any, vocabulary: Vocabulary, inputs: Iterator[int]) -> Any:
    match written:
        case list():
            return [_value(item, vocabulary, inputs) for item in written]
        case {"list": items}:
            return {"list": _value(items, vocabulary, inputs)}
        case {"dict": dict(items)}:  # Its inputs were taken in the order of their keys.
            return {"dict": items | {key: _value(items[key], vocabulary, inputs) for key in sorted(items)}}
        case {"name": "input"}:
            return {"input": next(inputs)}
        case {"name": name}:
            return {"make": [upgraded_name(name), {}]}
        case {"make": [name, dict(fields)]}:
            return {"make": list(_term(name, fields, vocabulary, inputs))}
    return written
