"""Structural hashing of graphs: keys that are equal for graphs that compute the same thing in the same way."""

import dataclasses
import hashlib
import sys
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from levada.core.conditions import conditions_of
from levada.core.deferred import Deferred
from levada.core.dispatch import FOLDED_ELEMENTS
from levada.core.errors import Location
from levada.core.formulas import Formulas
from levada.core.graph import Graph
from levada.core.places import Place
from levada.core.sizes import Family, Size, structurally
from levada.core.tensor import Reference, Tensor
from levada.core.variable import Stateful, Variable

ENGINE_PACKAGES = ("core", "ops", "compiler", "backends")
"""A digest names only classes from these packages, so its meaning changes only with their source."""

_ENGINE_PREFIXES = tuple(f"levada.{package}." for package in ENGINE_PACKAGES)
_LITERALS = {type(None), bool, int, float, str, bytes}


def fingerprint(graph: Graph, *, located: bool = False) -> Hashable:
    """Return a key that is equal for graphs that apply the same ops to inputs of the same types.

    If `located`, the nodes must also have the same lines and places.
    """
    numbers = numbered(graph)

    def name(x: Tensor) -> Hashable:
        return numbers[x] if x in numbers else value_key(x) or x.ref()

    steps = tuple(
        (
            _op_key(node.primitive, located),
            (node.location, node.place) if located else None,
            *map(name, node.inputs),
            *(y.type for y in node.outputs),
        )
        for node in graph.nodes
    )
    return tuple(x.type for x in graph.inputs), steps, tuple(map(name, graph.outputs))


def numbered(graph: Graph) -> dict[Tensor, int]:
    """Number the tensors that a graph defines, in order."""
    tensors = (*graph.inputs, *(y for node in graph.nodes for y in node.outputs))
    return {tensor: number for number, tensor in enumerate(tensors)}


def value_key(x: Tensor) -> Hashable:
    """Return a key made of the value of a small numeric constant, or None for any other tensor."""
    if x.array is not None and x.array.size <= FOLDED_ELEMENTS and x.dtype.kind != "S":
        return x.type, x.array.tobytes()
    return None


def _op_key(op: Any, located: bool) -> Any:
    if isinstance(op, Graph):
        return fingerprint(op, located=located)
    if _holds_graphs(op):
        return type(op), *(_op_key(part, located) for part in vars(op).values())
    if isinstance(op, Stateful):
        return type(op), *(x.ref() if x is op.variable else x for x in vars(op).values())
    if isinstance(op, Deferred) and all(isinstance(leaf, Hashable) for leaf in op.leaves):
        return op.function, op.outline, op.leaves, tuple(map(type, op.leaves))
    return op


def _holds_graphs(op: Any) -> bool:
    """Whether the op has subgraphs. Such an op compares by identity, as the tensors of its graphs do."""
    if getattr(op, "cacheable", False) or not dataclasses.is_dataclass(op):
        return False
    return any(isinstance(part, Graph) or _holds_graphs(part) for part in vars(op).values())


class UnnameableError(Exception):
    """An object, such as a Python function, has no name that means the same in another process."""


class Digest(NamedTuple):
    text: str
    mentioned: list[Any]
    """The graph's variables, large constants, ops, types and lines. Those of equal digests correspond in order."""
    family: Family
    """The family of the graph's symbolic sizes. It is empty if there are none."""


def digest(graph: Graph, *, located: bool = False) -> Digest:
    """Hash a graph's fingerprint, with its subgraphs, to a cache key that is the same in every process.

    Constants count by their values, variables by their types, and if `located`, lines by which nodes share one.
    Symbolic sizes count by their formulas and their family's guards, and not by their examples.
    Raises `UnnameableError` rather than leave anything else out.
    """
    serializer = _Serializer(located)
    with structurally():
        text = serializer.serialize(fingerprint(graph, located=located))
    family = Family()
    if sizes := [x for x in serializer.mentioned if isinstance(x, Size)]:
        family = sizes[0].family
        if any(size.family is not family for size in sizes):
            raise UnnameableError(sizes)
        symbols = [(symbol.low, symbol.high, symbol.typical) for symbol in family.symbols]
        text += repr((Formulas.of(sizes), symbols, conditions_of(family)))
    return Digest(hashlib.sha256(text.encode()).hexdigest(), serializer.mentioned, family)


class _Serializer:
    """Writes each object in full where it is first mentioned, and as a back-reference from then on."""

    def __init__(self, located: bool) -> None:
        self._located = located
        self.mentioned: list[Any] = []
        self._numbers: dict[tuple[type, Any], str] = {}

    def serialize(self, value: Any) -> str:
        kind = type(value)
        if kind is tuple:
            return f"({','.join(map(self.serialize, value))})"
        if kind in _LITERALS:
            return repr(value)
        try:
            number = self._numbers.get((kind, value))
        except TypeError:
            raise UnnameableError(value) from None
        if number is not None:
            return number
        self._numbers[kind, value] = f"#{len(self.mentioned)}"
        self.mentioned.append(value := value.deref() if kind is Reference else value)
        return f"<{self._in_full(value)}>"

    def _in_full(self, value: Any) -> str:
        match value:
            case Location() | Place() | Size():
                return type(value).__name__
            case Variable():
                return f"variable {self.serialize(value.type)}"
            case Tensor(array=np.ndarray() as array) if not array.dtype.hasobject:
                content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
                return f"constant {self.serialize(value.type)} {hashlib.sha256(content.data).hexdigest()}"
            case Graph():
                return f"graph {self.serialize(fingerprint(value, located=self._located))}"
            case np.number() | np.bool_():
                return f"{value.dtype} {value.tobytes().hex()}"
            case type():
                return f"{value.__module__}.{_global_name(value, value.__module__)}"
            case tuple():
                return self.serialize((type(value), *value))
            case _ if dataclasses.is_dataclass(value):
                return self.serialize((type(value), *(getattr(value, x.name) for x in dataclasses.fields(value))))
        return f"{type(value).__module__}.{_global_name(value, type(value).__module__)}"


def _global_name(value: object, module: str) -> str:
    """The name of a class, an element type or an elementwise op in the module of the engine that defines it."""
    if module.startswith(_ENGINE_PREFIXES):
        for name, other in vars(sys.modules[module]).items():
            if other is value:
                return name
    raise UnnameableError(value)
