"""The engine's graphs as GraphDef messages whose op types are its primitives.

Version 1 of the format, which `versions.producer` gives:

- A node is named by its position, and comes after its inputs, which are written `position:result`.
- `Input`, `Variable` and `Const` nodes are the sources; the last node, `Output`, takes the graph's results. Inputs
  and variables are bound in the order of their nodes. A `Const` has the attribute `value`.
- Any other op type is a name in the vocabulary, or `Unwritten` for what has none, such as a call of the program's
  own Python. That one keeps the op's name, and raises if it runs.
- The attribute `json` holds `[types, fields]`: a `[dtype, shape]` for each result, and the primitive's fields by
  name. In a field, a JSON list is a tuple, and an object has one key that says what it is: `list`, `dict`,
  `dtype`, `shape`, `ellipsis`, `name` (in the vocabulary), `make` (such a name, and fields), `variable` (a node's
  position), or `array`, `number` or `graph`, each a position in the attribute `parts`, which lists serialized
  TensorProto and GraphDef messages. `bytes` is a position there too. `table` is a dict whose keys are not text, as
  an array of keys and one of values; `make` with the name `partial` is a function with its first arguments.
- The attribute `layer`, if there is one, holds the name and the kind of the layer that made the node.
"""

import dataclasses
import functools
import json
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.deferred import Deferred
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import LayerName, Location
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful, Variable, variables_of
from levada.formats import graph_checks, graph_messages, graph_vocabulary, guard, limits, tensors
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.graph_vocabulary import Vocabulary
from levada.ops.differentiation import WithGradient
from levada.ops.host import Assertion, HostCall
from levada.ops.subgraphs import Holding

VERSION = 1


def encode(graph: Graph, vocabulary: Vocabulary | None = None) -> Any:
    """A GraphDef. The values of variables are not part of it."""
    return _Writer(vocabulary or graph_vocabulary.engine()).graph(graph)


def decode(
    graph_def: Any, variables: Sequence[Variable | Tensor] = (), vocabulary: Vocabulary | None = None
) -> Graph:
    """A tensor in place of a variable freezes it: every read gives that tensor."""
    if graph_def.versions.producer > VERSION:
        raise DataLossError(
            f"The graph is in version {graph_def.versions.producer} of Levada's format, and this release reads "
            f"up to version {VERSION}.",
            remedy="Upgrade Levada.",
        )
    with guard.blaming("the graph"):
        return _Reader(vocabulary or graph_vocabulary.engine(), variables).graph(graph_def)


def serialize(graph: Graph, vocabulary: Vocabulary | None = None) -> bytes:
    return bytes(encode(graph, vocabulary).SerializeToString(deterministic=True))


def parse(content: bytes, variables: Sequence[Variable] = (), vocabulary: Vocabulary | None = None) -> Graph:
    with guard.blaming("the graph"):
        return decode(graph_messages.GraphDef.FromString(content), variables, vocabulary)


def innermost_nodes(graph: Graph) -> list[Node]:
    """The graph's nodes, with those of its branches and loops in place of the nodes that hold them."""
    found = []
    for node in graph.nodes:
        if isinstance(node.primitive, Holding):
            found += [x for inner in node.primitive.graphs for x in innermost_nodes(inner)]
        else:
            found.append(node)
    return found


def unwritable(graph: Graph, vocabulary: Vocabulary) -> list[Node]:
    """The nodes that a file would hold as `Unwritten`."""
    return [node for node in innermost_nodes(graph) if not _Writer(vocabulary).can_write(node.primitive)]


@dataclasses.dataclass
class Failing:
    """A function that stands for an op, and raises only if that op is needed."""

    op: str
    message: str

    @property
    def __name__(self) -> str:
        return self.op

    def __call__(self, *arrays: Any) -> None:
        raise UnimplementedError(self.message)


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
                op, fields = self._described(node.primitive)
            except _Unnamed:
                op, fields = "Unwritten", {"name": node.primitive.name, "pure": not node.primitive.effectful}
            added = self._add(op, node.inputs, node.outputs, fields)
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

    def _add(self, op: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor], fields: Any = None) -> Any:
        name = str(len(self._message.node))
        node = self._message.node.add(name=name, op=op, input=[self._names[x] for x in inputs])
        types = [[y.dtype.name, y.type.shape] for y in outputs]
        node.attr["json"].s = json.dumps([types, fields or {}], separators=(",", ":"), default=int).encode()
        if self._parts:
            node.attr["parts"].list.s.extend(self._parts)
            self._parts = []
        self._names.update({y: f"{name}:{number}" for number, y in enumerate(outputs)})
        return node

    def _described(self, thing: Any) -> tuple[str, dict[str, Any]]:
        if (name := self._vocabulary.name_of(thing)) is not None:
            return name, {}
        if isinstance(thing, functools.partial) and not thing.keywords:
            return "partial", {"function": self._value(thing.func), "arguments": self._value(thing.args)}
        if (name := self._vocabulary.name_of(type(thing))) is None:
            raise _Unnamed
        names = getattr(thing, "_fields", None) or [field.name for field in dataclasses.fields(thing)]
        fields = {key: getattr(thing, key) for key in names}
        if isinstance(thing, Deferred):
            fields["call"] = nest.unflatten(fields.pop("outline"), fields.pop("leaves"))
        if isinstance(thing, WithGradient):
            del fields["rule"]
        if isinstance(thing, Assertion) and callable(thing.message):
            fields["message"] = "An assertion of an imported graph does not hold."
        return name, {key: self._value(value) for key, value in fields.items()}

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
            case tuple() | range() if self._vocabulary.name_of(type(value)) is None:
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
        if value is ...:
            return {"ellipsis": None}
        name = self._vocabulary.name_of(value)
        return {"make": self._described(value)} if name is None else {"name": name}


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
        inputs: list[Tensor] = []
        nodes: list[Node] = []
        named: dict[str, Tensor] = {}
        for position, node in enumerate(graph_def.node):
            types, fields = limits.parse_json(node.attr["json"].s)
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
                    read = Node(self._primitive(node.op, fields, given), taken, given, location)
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

    def _primitive(self, op: str, fields: dict[str, Any], results: Sequence[Tensor]) -> Primitive:
        if op == "Unwritten":
            message = f"The op `{fields['name']}` ran Python code, which a graph file does not hold."
            return HostCall(Failing(fields["name"], message), tuple(y.type for y in results), fields["pure"])
        if not isinstance(made := self._made(op, fields), Primitive):
            raise TypeError(f"{op} is not an op")
        return made

    def _named(self, name: str) -> Any:
        if name not in self._vocabulary.named:
            raise DataLossError(f"The graph uses {name!r}, which this release of Levada does not have.")
        return self._vocabulary.named[name]

    def _made(self, name: str, written: dict[str, Any]) -> Any:
        if name == "partial":
            return functools.partial(self._value(written["function"]), *self._value(written["arguments"]))
        if not isinstance(kind := self._named(name), type):
            return kind
        fields = {key: self._value(value) for key, value in written.items()}
        if kind is Deferred:
            call = fields.pop("call")
            fields |= {"outline": nest.structure(call), "leaves": tuple(nest.flatten(call))}
        if kind is WithGradient:
            fields["rule"] = Failing("rule", "A custom gradient is Python code, which a graph file does not hold.")
        return kind(**fields)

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
            case {"name": name}:
                return self._named(name)
            case {"make": [name, dict(fields)]}:
                return self._made(name, fields)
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


def _declared(dtype: str, shape: Any) -> TensorType:
    if not limits.is_shape([operator.index(size) for size in shape or () if size is not None]):
        raise ValueError(f"a tensor has the shape {shape}")
    return TensorType(as_dtype(dtype), shape if shape is None else tuple(shape))


def _unless_frozen(node: Node) -> list[Node]:
    """A read of a frozen variable gives its value, and an assignment leaves it as it is."""
    if not isinstance(node.primitive, Stateful) or not isinstance(value := node.primitive.variable, Tensor):
        return [node]
    return [Node(Alias(), (value,), node.outputs, None)] if isinstance(node.primitive, Read) else []
