"""The graphs to save for an object's functions and signatures."""

import inspect
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from levada import runtime
from levada.core import nest
from levada.core.dispatch import eagerly
from levada.core.graph import Graph
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import TensorSpec
from levada.deploy.adapting import names_of
from levada.deploy.model import ExportError
from levada.tf import _concrete, _functions
from levada.tf.saved_model import _restored

Call = tuple[Any, Any]
"""Positional and keyword arguments, with a spec in place of each tensor."""


@dataclass(eq=False)
class Endpoint:
    """A graph, with the nests of specs and plain values that it takes and gives."""

    name: str
    inputs: Call
    outputs: Any
    graph: Graph


@dataclass(eq=False)
class Overloads:
    """A function, as a graph for each of some kinds of arguments."""

    parameters: inspect.Signature
    endpoints: list[Endpoint]


def traced(name: str, function: Callable[..., Any], call: Call) -> Endpoint:
    def flat(*tensors: Tensor) -> Any:
        remaining = iter(tensors)
        args, kwargs = nest.map_structure(lambda x: next(remaining) if isinstance(x, TensorSpec) else x, call)
        return function(*args, **kwargs)

    flat.__name__ = name
    with eagerly():
        graph, outline, template, _ = runtime.Function(flat).trace(*(x.type for x in _restored.specs_of(call)))
    results = (TensorSpec(y.type.shape, y.dtype) for y in graph.outputs)
    outputs = nest.unflatten(outline, [next(results) if leaf is Tensor else leaf for leaf in template])
    return Endpoint(name, call, outputs, graph)


def overloads(
    name: str, function: Callable[..., Any], parameters: inspect.Signature, calls: Sequence[Call]
) -> Overloads:
    canonical = {}
    for args, kwargs in calls:
        (bound := parameters.bind(*args, **kwargs)).apply_defaults()
        canonical[repr(bound.arguments)] = bound.args, bound.kwargs
    return Overloads(parameters, [traced(name, function, call) for call in canonical.values()])


def _call_of(key: tuple[Any, ...]) -> Call:
    """The arguments for which a function keeps a graph under this key."""

    def argument(part: Any) -> Any:
        if isinstance(part, TensorType):
            return TensorSpec(part.shape, part.dtype)
        return part() if isinstance(part, weakref.ref) else part[1] if isinstance(part, tuple) else part

    if all(isinstance(part, TensorType) for part in key):
        return tuple(map(argument, key)), {}
    call = nest.unflatten(key[0], map(argument, key[2:]))
    return call if key[1] else (call, {})


def _unwrapped(value: Any) -> tuple[Callable[..., Any], inspect.Signature, list[Call]] | None:
    """A compiled function's code, its parameters, and the kinds of arguments that it is known to take."""
    value = getattr(getattr(value, "__func__", None), "_function", value)
    match value:
        case _functions.Function(input_signature=None):
            calls = [_call_of(key) for key, graph in value._traces.items() if graph is not None]
            return value._body, inspect.signature(value.python_function), value.concrete_calls + calls
        case _functions.Function(input_signature=specs):
            return value._body, inspect.signature(value.python_function), [(tuple(specs or ()), {})]
        case _concrete.ConcreteFunction():
            return value, value._parameters, [value.structured_input_signature]
        case _restored.RestoredFunction(parameters=inspect.Signature() as parameters):
            return (
                value,
                parameters,
                [x.structured_input_signature for x in value.concrete_functions if not x.foreign],
            )
        case _restored.ConcreteFunction():
            return value, inspect.signature(lambda *args, **kwargs: None), [value.structured_input_signature]
    return None


def _compiled(holder: Any, items: Mapping[Any, Any]) -> dict[str, Any]:
    """The methods and the attributes that are compiled functions."""
    kind = type(holder)
    names = [
        name for name in dir(kind) if isinstance(inspect.getattr_static(kind, name, None), _functions.Function)
    ]
    found = {name: getattr(holder, name) for name in names} | {str(key): x for key, x in items.items()}
    return {name: x for name, x in found.items() if _unwrapped(x)}


def functions_of(holder: Any, items: Mapping[Any, Any]) -> dict[str, Overloads]:
    parts = {name: _unwrapped(x) for name, x in _compiled(holder, items).items()}
    return {name: overloads(name, *part) for name, part in parts.items() if part}


def as_signature(endpoint: Endpoint, inputs: Sequence[str], outputs: Sequence[str] | None = None) -> Endpoint:
    """The same graph, from a flat dict to a flat dict. `inputs` names the specs that have no name of their own."""
    specs, results, graph = (
        _restored.specs_of(endpoint.inputs),
        _restored.specs_of(endpoint.outputs),
        endpoint.graph,
    )
    names = [spec.name or name for spec, name in zip(specs, inputs, strict=True)]
    if outputs is None and isinstance(endpoint.outputs, dict):
        outputs = names_of(endpoint.outputs, "output")
    outputs = outputs or [f"output_{at}" for at in range(len(results))]
    if len(set(names)) < len(names) or len(outputs) != len(results):
        raise ExportError(
            f"The signature '{endpoint.name}' must take tensors of different names, and give tensors."
        )

    def by_name(keys: Sequence[str], items: Sequence[Any]) -> list[Any]:
        return [items[keys.index(key)] for key in sorted(keys)]

    def named(keys: Sequence[str], items: Sequence[TensorSpec]) -> dict[str, TensorSpec]:
        return {key: TensorSpec(x.shape, x.dtype, key) for key, x in zip(keys, items, strict=True)}

    ordered = Graph(tuple(by_name(names, graph.inputs)), graph.nodes, tuple(by_name(outputs, graph.outputs)))
    return Endpoint(endpoint.name, ((), named(names, specs)), named(outputs, results), ordered)


def signature_of(name: str, function: Any) -> Endpoint:
    code, parameters, calls = _unwrapped(function) or (function, None, [])
    if parameters is None or len(calls) != 1:
        raise ValueError(
            f"The signature '{name}' must be a tf.function with an `input_signature`, or a concrete function, "
            f"not {function!r}."
        )
    (endpoint,) = overloads(name, code, parameters, calls).endpoints
    return as_signature(endpoint, argument_names(parameters, endpoint.inputs))


def argument_names(parameters: inspect.Signature, call: Call) -> list[str]:
    """For each spec, its parameter's name, and its place in that argument."""
    args, kwargs = call
    stems = [x.name for x in parameters.parameters.values() if x.kind <= x.POSITIONAL_OR_KEYWORD]
    stems += [f"args_{at}" for at in range(len(args))]
    pairs = [*zip(stems, args, strict=False), *sorted(kwargs.items())]
    names = [name for stem, value in pairs for name in names_of(value, stem)]
    return [name for name, leaf in zip(names, nest.flatten(call), strict=True) if isinstance(leaf, TensorSpec)]


def signatures_for(root: Any, given: Any) -> dict[str, Endpoint]:
    """By default, the object's own `signatures`, or else its only function that takes one kind of arguments."""
    given = getattr(root, "signatures", None) if given is None else given
    if given is None:
        fixed = [
            x
            for x in _compiled(root, vars(root)).values()
            if getattr(x, "input_signature", None) is not None or isinstance(x, _concrete.ConcreteFunction)
        ]
        given = fixed[0] if len(fixed) == 1 else {}
    named = given if isinstance(given, Mapping) else {"serving_default": given}
    return {name: signature_of(name, function) for name, function in named.items()}
