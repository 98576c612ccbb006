"""The engine's graphs as GraphDef messages whose op types are the terms of a vocabulary.

Version 2 of the format, which `versions.producer` gives. `graph_migration.py` reads version 1.

- A node is named by its position, and comes after its inputs, which are written `position:result`.
- `Input`, `Variable` and `Const` nodes are the sources; the last node, `Output`, takes the graph's results. Inputs
  and variables are bound in the order of their nodes. A `Const` has the attribute `value`.
- Any other op type is a term of the vocabulary (`graph_vocabulary.py`), or `Unwritten` for what has none, such as a
  call of the program's own Python. That one keeps the op's name, and raises if it runs.
- `json` holds `[types, attributes]`: a `[dtype, shape]` for each result, and the term's attributes by name.
- `parts` lists what JSON cannot hold: bytes, and serialized TensorProto and GraphDef messages.
- `layer`, if it is there, holds the name and the kind of the layer that made the node.

In an attribute, a JSON list is a tuple, and an object has one key that says what it is:

    list, dict, dtype, shape, ellipsis    What they say
    make                                  [term, attributes]: an op, a record, or a function with those arguments
    input                                 In a `Deferred` op's call, the op's input of that number
    variable                              The position of a `Variable` node
    array, number, bytes, graph           A position in `parts`
    table                                 A dict whose keys are not text, as an array of keys and one of values
"""

import dataclasses
import json
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core.deferred import Slot
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import LayerName, Location
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful, Variable, variables_of
from levada.formats import graph_checks, graph_messages, guard, limits, tensors
from levada.formats.errors import DataLossError
from levada.formats.graph_migration import upgraded
from levada.formats.graph_terms import Vocabulary
from levada.formats.graph_vocabulary import ENGINE, Failing
from levada.ops.host import HostCall
from levada.ops.subgraphs import HigherOrder

VERSION = 2


def encode(graph: Graph, vocabulary: Vocabulary = ENGINE) -> Any:
    """A GraphDef. The values of variables are not part of it."""
    return _Writer(vocabulary).graph(graph)


def decode(graph_def: Any, variables: Sequence[Variable | Tensor] = (), vocabulary: Vocabulary = ENGINE) -> Graph:
    """A tensor in place of a variable freezes it: every read gives that tensor."""
    with guard.blaming("the graph"):
        return _Reader(vocabulary, variables).graph(graph_def)


def serialize(graph: Graph, vocabulary: Vocabulary = ENGINE) -> bytes:
    return bytes(encode(graph, vocabulary).SerializeToString(deterministic=True))


def parse(content: bytes, variables: Sequence[Variable] = (), vocabulary: Vocabulary = ENGINE) -> Graph:
    with guard.blaming("the graph"):
        return decode(graph_messages.GraphDef.FromString(content), variables, vocabulary)


def innermost_nodes(graph: Graph) -> list[Node]:
    """The graph's nodes, with those of its branches and loops in place of the nodes that hold them."""
    found = []
    for node in graph.nodes:
        if isinstance(node.primitive, HigherOrder):
            found += [x for inner in node.primitive.graphs for x in innermost_nodes(inner)]
        else:
            found.append(node)
    return found


def unwritable(graph: Graph, vocabulary: Vocabulary) -> list[Node]:
    """The nodes that a file would hold as `Unwritten`."""
    return [node for node in innermost_nodes(graph) if not _Writer(vocabulary).can_write(node.primitive)]


@dataclasses.dataclass(frozen=True)
class WithEquivalent:
    """A function with state of its own. A file holds what `equivalent` gives instead, unless that is None."""

    func: Callable[..., Any]
    equivalent: Callable[[], Any]

    def __call__(self, *arrays: Any) -> Any:
        return self.func(*arrays)


class _Unnamed(Exception):
    """A value is not in the vocabulary."""


class _Writer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._message = graph_messages.GraphDef(versions={"producer": VERSION})
        self._names: dict[Tensor, str] = {}
        self._variables: dict[Variable, int] = {}
        self._parts: list[bytes] = []

    def graph(self, graph: Graph) -> Any:
        for x in graph.inputs:
            self._add("Input", (), [x])
        for variable in variables_of(graph):
            self._variables[variable] = len(self._message.node)
            self._add("Variable", (), [Tensor(variable.type)], {"name": variable.name})
        for x in graph.free_tensors():
            value = tensors.fields(x.values_for("Saving a graph"))
            self._add("Const", (), [x]).attr["value"].MergeFrom(graph_messages.AttrValue(tensor=value))
        for node in graph.nodes:
            try:
                op, attributes = self._described(node.primitive)
            except _Unnamed:
                op, attributes = "Unwritten", {"name": node.primitive.name, "pure": not node.primitive.effectful}
            added = self._add(op, node.inputs, node.outputs, attributes)
            if node.location and node.location.layer:
                added.attr["layer"].list.s.extend(part.encode() for part in node.location.layer)
        self._add("Output", graph.outputs, ())
        return self._message

    def can_write(self, primitive: Primitive) -> bool:
        if isinstance(primitive, Stateful):
            self._variables[primitive.variable] = 0
        try:
            self._described(primitive)
        except _Unnamed:
            return False
        return True

    def _add(self, op: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor], attributes: Any = None) -> Any:
        name = str(len(self._message.node))
        node = self._message.node.add(name=name, op=op, input=[self._names[x] for x in inputs])
        types = [[y.dtype.name, y.type.shape] for y in outputs]
        node.attr["json"].s = json.dumps([types, attributes or {}], separators=(",", ":"), default=int).encode()
        if self._parts:
            node.attr["parts"].list.s.extend(self._parts)
            self._parts = []
        self._names.update({y: f"{name}:{number}" for number, y in enumerate(outputs)})
        return node

    def _described(self, thing: Any) -> tuple[str, dict[str, Any]]:
        if (term := self._vocabulary.term_for(thing)) is None or isinstance(thing, type):
            raise _Unnamed
        return term.name, {key: self._value(value) for key, value in term.attributes_of(thing).items()}

    def _part(self, content: bytes) -> int:
        self._parts.append(content)
        return len(self._parts) - 1

    def _value(self, value: Any) -> Any:
        match value:
            case np.ndarray() | np.generic():
                kind = "array" if isinstance(value, np.ndarray) else "number"
                return {kind: self._part(tensors.serialize(np.asarray(value)))}
            case None | bool() | int() | float() | str():
                return value
            case tuple() | range() if self._vocabulary.term_for(value) is None:
                return list(map(self._value, value))
            case list():
                return {"list": list(map(self._value, value))}
            case WithEquivalent():
                if (plain := value.equivalent()) is None:
                    raise _Unnamed
                return self._value(plain)
            case bytes():
                return {"bytes": self._part(value)}
            case dict() if not all(isinstance(key, str) for key in value):
                return {"table": [self._value(_column(list(side))) for side in (value, value.values())]}
            case dict():
                return {"dict": {key: self._value(item) for key, item in value.items()}}
            case DType() | np.dtype():
                return {"dtype": as_dtype(value).name}
            case TensorShape():
                return {"shape": value.sizes}
            case Variable():
                return {"variable": self._variables[value]}
            case Graph():
                return {"graph": self._part(serialize(value, self._vocabulary))}
            case Slot(number):
                return {"input": number}
        return {"ellipsis": None} if value is ... else {"make": self._described(value)}


def _column(items: list[Any]) -> np.ndarray:
    if all(isinstance(item, bytes) for item in items):
        return np.array(items, object)
    if not all(isinstance(item, int | float) for item in items):
        raise _Unnamed
    return np.array(items)


class _Reader:
    def __init__(self, vocabulary: Vocabulary, variables: Sequence[Variable | Tensor], depth: int = 0) -> None:
        limits.check_depth(depth, "The graph's branches and loops")
        self._vocabulary, self._depth = vocabulary, depth
        self._unbound = iter(variables)
        self._variables: dict[int, Variable | Tensor] = {}
        self._parts: Sequence[bytes] = ()

    def graph(self, graph_def: Any) -> Graph:
        version = _version_of(graph_def)
        inputs: list[Tensor] = []
        nodes: list[Node] = []
        named: dict[str, Tensor] = {}
        for position, node in enumerate(graph_def.node):
            types, attributes = limits.parse_json(node.attr["json"].s)
            taken = tuple(named[name] for name in node.input)
            given = tuple(Tensor(_declared(dtype, self._value(shape))) for dtype, shape in types)
            self._parts = node.attr["parts"].list.s if "parts" in node.attr else ()
            match node.op:
                case "Output":
                    return Graph(tuple(inputs), tuple(nodes), taken)
                case "Input":
                    inputs += given
                case "Variable":
                    self._variables[position] = self._bound()
                case "Const":
                    given = (Tensor.of(tensors.array_of(node.attr["value"].tensor)),)
                case _:
                    layer = [part.decode() for part in node.attr["layer"].list.s] if "layer" in node.attr else ()
                    location = Location("", 0, LayerName(*layer)) if layer else None
                    op, attributes = (
                        upgraded(node.op, attributes, self._vocabulary) if version == 1 else (node.op, attributes)
                    )
                    read = Node(self._primitive(op, attributes, given), taken, given, location)
                    for made in (x for kept in _unless_frozen(read) for x in graph_checks.checked(kept)):
                        nodes.append(made)
                        for y in made.outputs:
                            y.node = made
            named.update({f"{position}:{number}": y for number, y in enumerate(given)})
        raise ValueError("it has no Output node")

    def _bound(self) -> Variable | Tensor:
        if (variable := next(self._unbound, None)) is None:
            raise ValueError("it has more variables than are given")
        return variable

    def _primitive(self, op: str, attributes: dict[str, Any], results: Sequence[Tensor]) -> Primitive:
        if op == "Unwritten":
            message = f"The op `{attributes['name']}` ran Python code, which a graph file does not hold."
            return HostCall(
                Failing(attributes["name"], message), tuple(y.type for y in results), attributes["pure"]
            )
        if not isinstance(made := self._made(op, attributes), Primitive):
            raise TypeError(f"{op} is not an op")
        return made

    def _made(self, name: str, attributes: dict[str, Any]) -> Any:
        return self._vocabulary[name].make({key: self._value(value) for key, value in attributes.items()})

    def _value(self, written: Any) -> Any:
        match written:
            case list():
                return tuple(map(self._value, written))
            case {"list": items}:
                return list(map(self._value, items))
            case {"dict": dict(items)}:
                return {key: self._value(item) for key, item in items.items()}
            case {"bytes": position}:
                return self._parts[position]
            case {"table": [keys, values]}:
                return dict(zip(self._value(keys).tolist(), self._value(values).tolist(), strict=True))
            case {"dtype": name}:
                return as_dtype(name)
            case {"shape": sizes}:
                return TensorShape(sizes)
            case {"ellipsis": _}:
                return ...
            case {"input": int(number)}:
                return Slot(number)
            case {"make": [name, dict(attributes)]}:
                return self._made(name, attributes)
            case {"variable": position}:
                return self._variables[position]
            case {"array": position}:
                return tensors.parse(self._parts[position])
            case {"number": position}:
                return tensors.parse(self._parts[position])[()]
            case {"graph": position}:
                inner = graph_messages.GraphDef.FromString(self._parts[position])
                return _Reader(self._vocabulary, (), self._depth + 1).graph(inner)
            case dict():
                raise ValueError(f"{written} is no value")
        return written


def _version_of(graph_def: Any) -> int:
    version: int = graph_def.versions.producer
    if version < 1:
        raise ValueError("it does not say in which version of Levada's format it is")
    if version > VERSION:
        raise DataLossError(
            f"The graph is in version {version} of Levada's format, and this release reads up to {VERSION}.",
            remedy="Upgrade Levada.",
        )
    return version


def _declared(dtype: str, shape: Any) -> TensorType:
    if not limits.is_shape([operator.index(size) for size in shape or () if size is not None]):
        raise ValueError(f"a tensor has the shape {shape}")
    return TensorType(as_dtype(dtype), shape if shape is None else tuple(shape))


def _unless_frozen(node: Node) -> list[Node]:
    """A read of a frozen variable gives its value, and an assignment leaves it as it is."""
    if not isinstance(node.primitive, Stateful) or not isinstance(value := node.primitive.variable, Tensor):
        return [node]
    return [Node(Alias(), (value,), node.outputs, None)] if isinstance(node.primitive, Read) else []
