"""A graph as a GraphDef, with one node for each of the program's operations.

Placeholders, constants and variables are written as TensorFlow writes them. Any other node has the attribute
`_levada`, a serialized graph in the format of `formats.graphs`. The node's first inputs are that graph's inputs and
its last are that graph's variables. Of the graph's results, the first `_outputs` are the operation's own, and the
rest are what later operations, such as gradients, use of its insides. `_late` is `Operation.is_late`.

A `RandomState` node is a random op's stream, with its `seeds`, and a `HeldVariable` is other state that no
checkpoint has, with its `value`. Where operations were built in the middle of another, the earlier parts of that
one are nodes of their own.
"""

import itertools
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from levada.core import graph as engine
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable, variables_of
from levada.deploy.model import ExportError
from levada.formats import graph_messages, graphs, tensors
from levada.formats.bundle import DTYPE_CODES, shape_message
from levada.formats.graph_terms import Vocabulary
from levada.tf.compat.v1._elements import Operation
from levada.tf.compat.v1._graph import Graph, GraphKeys
from levada.tf.compat.v1._store import RandomState, Stored
from levada.tf.compat.v1._variables import GraphVariable, name_of


def vocabulary() -> Vocabulary:
    """Imported late, since it takes in modules that only a program which stores graphs needs."""
    from levada.tf.compat.v1._vocabulary import VOCABULARY

    return VOCABULARY


def check_writable(graph: engine.Graph) -> None:
    if nodes := graphs.unwritable(graph, vocabulary()):
        remedy = "Write it with TensorFlow's ops, or leave it out of the model."
        raise ExportError.of(
            nodes[0], "a SavedModel", "it is Python code or a custom op, which no graph file holds", remedy
        )


_told: list[Any] = []


def say_how_to_deploy(folder: Any) -> None:
    """Once in a process."""
    if not _told:
        _told.append(name := os.fsdecode(folder))
        print(
            f"{name} holds Levada's own graph, which TensorFlow cannot run. "
            f"For other runtimes: levada export {name} --to onnx -o model.onnx",
            file=sys.stderr,
        )


@dataclass(eq=False)
class _Piece:
    """An operation, or an earlier part of one: what becomes one node."""

    name: str
    operation: Operation
    nodes: Sequence[engine.Node]
    place: int
    results: dict[Tensor, int] = field(default_factory=dict)
    parts: Sequence["_Piece"] = ()

    @property
    def is_whole(self) -> bool:
        return self.name == self.operation.name

    def result(self, y: Tensor) -> str:
        number = self.results.setdefault(y, len(self.results))
        return f"{self.name}:{number}" if number else self.name


def _pieces(graph: Graph) -> list[_Piece]:
    places, pieces, latest = graph.recording.places, [], -1
    for operation in graph.get_operations():
        early = [node for node in operation.nodes if places[node][0] < latest]
        runs = itertools.groupby(enumerate(early), lambda item: places[item[1]][0] - item[0])
        parts = []
        for number, (_, run) in enumerate(runs):
            nodes = [node for _, node in run]
            parts.append(_Piece(f"{operation.name}/_part_{number}", operation, nodes, places[nodes[-1]][0]))
        rest = operation.nodes[len(early) :]
        latest = places[rest[-1]][0] if rest else latest
        results = {y.tensor: number for number, y in enumerate(operation.outputs)}
        pieces += [*parts, _Piece(operation.name, operation, rest, latest, results, parts)]
    return sorted(pieces, key=lambda piece: piece.place)


def _typed(type: TensorType) -> dict[str, Any]:
    return {"dtype": {"type": DTYPE_CODES[type.dtype]}, "shape": {"shape": shape_message(type.shape)}}


class _Exporter:
    def __init__(self, graph: Graph, with_bodies: bool) -> None:
        self._with_bodies = with_bodies
        self.message = graph_messages.GraphDef()
        self._states: dict[Variable, str] = {}
        self._sources: dict[Tensor, _Piece] = {}
        self._weights = {x for key in ("variables", GraphKeys.LOCAL_VARIABLES) for x in graph.get_collection(key)}
        for weight in graph.get_collection(GraphKeys.GLOBAL_VARIABLES):
            self._state(weight, "")
        # What a piece gives is known only once all that use it have been seen.
        for piece, body, inputs in [self._connected(piece) for piece in _pieces(graph)]:
            self._add(piece, body, inputs)

    def _connected(self, piece: _Piece) -> tuple[_Piece, engine.Graph, list[str]]:
        operation = piece.operation
        body = engine.Graph((), tuple(piece.nodes), tuple(piece.results))
        given = [x for x in operation.inputs if piece.is_whole]
        used = dict.fromkeys([*(x.tensor for x in given if not isinstance(x, Variable)), *body.free_tensors()])
        taken = tuple(x for x in used if x in self._sources)
        inputs = [self._sources[x].result(x) for x in taken]
        if operation.type != "VariableV2":
            inputs += [self._state(x, piece.name) for x in variables_of(body)]
        inputs += [f"^{x.name}" for x in dict.fromkeys(operation.control_inputs)]
        effects = set(operation.effects)
        inputs += [f"^{part.name}" for part in piece.parts if not effects.isdisjoint(part.nodes)]
        made = (*(y for node in piece.nodes for y in node.outputs), *piece.results)
        self._sources.update(dict.fromkeys(made, piece))
        return piece, engine.Graph(taken, body.nodes, ()), inputs

    def _state(self, variable: Variable, user: str) -> str:
        """The name of a variable's node. One that has no operation of its own gets a node here."""
        if isinstance(variable, GraphVariable):
            return variable.op.name
        if variable not in self._states:
            name, attributes = f"{user}/_state_{len(self._states)}", _typed(variable.type)
            if isinstance(variable, RandomState):
                op, attributes = "RandomState", {"seeds": {"list": {"s": [b"%d" % x for x in variable.seeds]}}}
            elif variable in self._weights or isinstance(variable, Stored):
                op, name = "VariableV2", name_of(variable)
            else:
                op, attributes = "HeldVariable", {"value": {"tensor": tensors.fields(variable.cell.read())}}
            self._states[variable] = self.message.node.add(name=name, op=op, attr=attributes).name
        return self._states[variable]

    def _add(self, piece: _Piece, body: engine.Graph, inputs: list[str]) -> None:
        operation, results = piece.operation, tuple(piece.results)
        op, attributes = operation.type if piece.is_whole else "Part", {}
        is_source = len(results) == 1 and not body.nodes and not body.inputs
        if op == "VariableV2":
            attributes = _typed(results[0].type)
        elif is_source and results[0].array is None:
            op, attributes = "Placeholder", _typed(results[0].type)
        elif self._with_bodies and is_source and op == "Const":
            value = tensors.fields(results[0].values_for("A constant"))
            attributes = {"dtype": {"type": value["dtype"]}, "value": {"tensor": value}}
        elif self._with_bodies:
            encoded = graphs.encode(engine.Graph(body.inputs, body.nodes, results), vocabulary())
            attributes = {
                "_levada": {"s": encoded.SerializeToString(deterministic=True)},
                "_outputs": {"i": len(operation.outputs) * piece.is_whole},
                "_late": {"b": operation.is_late},
            }
        attributes["_output_shapes"] = {"list": {"shape": [shape_message(y.type.shape) for y in results]}}
        self.message.node.add(name=piece.name, op=op, input=inputs, attr=attributes)


def graph_def(graph: Graph) -> Any:
    """A copy of its own for each caller. An unchanged graph is encoded only once."""
    state = graph.version, len(graph.get_collection(GraphKeys.GLOBAL_VARIABLES))
    if graph.stash.get(graph_def, (None,))[0] != state:
        graph.stash[graph_def] = state, _Exporter(graph, with_bodies=True).message.SerializeToString()
    return graph_messages.GraphDef.FromString(graph.stash[graph_def][1])


def outline(graph: Graph) -> Any:
    """What TensorBoard draws: the operations, their edges and their shapes."""
    return _Exporter(graph, with_bodies=False).message
