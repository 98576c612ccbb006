"""Adding a GraphDef's nodes to a graph, as its operations. The file may be Levada's or TensorFlow's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.rewriting import replay
from levada.core.shapes import TensorType
from levada.core.variable import Variable
from levada.formats import graph_messages, graphs
from levada.formats.errors import DataLossError
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import Operation, Symbol
from levada.tf.compat.v1._exporting import vocabulary
from levada.tf.compat.v1._functions import Library
from levada.tf.compat.v1._graph import Graph
from levada.tf.compat.v1._placeholders import placeholder_with_default
from levada.tf.compat.v1._store import RandomState, Stored
from levada.tf.compat.v1._text_op_types import TABLES
from levada.tf.compat.v1._translating import Translation, attribute, claimed
from levada.tf.compat.v1._variables import GraphVariable
from levada.tf.compat.v1._wiring import CONTROL, Output, Wiring, split


class ImportedVariable(GraphVariable):
    """Its initializer is another node of the file, which only a meta graph's collections point out."""

    def __init__(self, graph: Graph, name: str, type: TensorType) -> None:
        Stored.__init__(self, type, f"{name}:0")
        self.initializer = self.initial_value = self.first_initial_value = self.constraint = None
        self._snapshot = graph.apply("VariableV2", self.as_tensor, name=f"{name}/")
        self.op = self._snapshot.op


class Importer:
    """The nodes inside TensorFlow's branches and loops count towards the operation that ends them."""

    def __init__(self, graph: Graph, graph_def: Any, scope: str, input_map: Mapping[Any, Any] | None) -> None:
        if not hasattr(graph_def, "node"):
            raise TypeError(f"graph_def must be a GraphDef proto, not {type(graph_def).__name__}.")
        self._graph, self._wiring = graph, Wiring(graph_def)
        self._mapped = {split(key): value for key, value in (input_map or {}).items()}
        if unknown := [name for name, _ in self._mapped if name not in self._wiring.nodes]:
            raise ValueError(f"Attempted to map inputs that were not found in graph_def: {unknown}")
        self._values: dict[Output, Any] = {}
        self._translation = Translation(self._wiring, {}, Library(graph_def), {})
        self.operations: dict[str, Operation] = {}
        self.variables: list[ImportedVariable] = []
        with graph.as_default():
            with graph.name_scope(scope or f"{graph.get_name_scope()}/".removeprefix("/")) as self.prefix:
                names = {x: graph.unique_name(x) for x in self._wiring.nodes}
            for name in self._wiring.order:
                if not self._wiring.is_inner(name):
                    self._add(self._wiring.nodes[name], names[name])

    def element(self, reference: str) -> Operation | Symbol:
        name, number = split(reference)
        if name not in self.operations or number >= max(1, len(self.operations[name].outputs)):
            place = "inside a branch or a loop" if name in self._wiring.nodes else "not found in graph_def"
            raise ValueError(f"Requested return element '{reference}' is {place}.")
        return self.operations[name].outputs[number] if ":" in reference else self.operations[name]

    def _add(self, node: Any, name: str) -> None:
        kind = self._wiring.kinds[node.name]
        made: Any
        if kind in ("Variable", "VariableV2", "VarHandleOp"):
            type = TensorType(attribute(node, "dtype"), attribute(node, "shape"))
            self.variables.append(made := ImportedVariable(self._graph, name, type))
            self.operations[node.name] = self.variables[-1].op
        elif kind in TABLES:
            (made,) = self._translation.results(node.name)
        elif kind == "RandomState":
            made = RandomState(tuple(map(int, attribute(node, "seeds"))))
        elif kind == "HeldVariable":
            with eagerly():
                made = Variable(claimed(node), trainable=False, name=name)
        else:
            self._add_operation(node, name, self._translated if kind else self._replayed)
            return
        self._values[node.name, 0] = made

    def _add_operation(self, node: Any, name: str, build: Callable[..., Sequence[Any]]) -> None:
        needed = self._wiring.outside(node.name)
        sources = [x for x in needed if x[1] != CONTROL]
        controls = [self._mapped.get(x, self.operations.get(x[0])) for x in needed if x[1] == CONTROL]
        if absent := [x for x in sources if x not in self._values]:
            raise ValueError(f"Node '{node.name}' takes result {absent[0][1]} of '{absent[0][0]}', which has none.")
        results: list[Any] = []

        def operation(*inputs: Any) -> Any:
            results.extend(build(node, sources, inputs))
            return [convert(y) for y in results[: attribute(node, "_outputs")]] or None

        with self._graph.control_dependencies(controls):
            self._graph.apply(
                node.op, operation, [self._mapped.get(x, self._values[x]) for x in sources], name=f"{name}/"
            )
        added = self.operations[node.name] = self._graph.operations[name]
        added.type, added.is_late = node.op, attribute(node, "_late", added.is_late)
        results[: len(added.outputs)] = added.outputs
        self._values.update({(node.name, number): y for number, y in enumerate(results)})

    def _translated(self, node: Any, sources: Sequence[Output], inputs: Sequence[Any]) -> Sequence[Any]:
        self._translation.values.update(zip(sources, inputs, strict=True))
        self._translation.values.update({x: None for x in self._wiring.outside(node.name) if x[1] == CONTROL})
        return self._translation.results(node.name)

    def _replayed(self, node: Any, sources: Sequence[Output], inputs: Sequence[Any]) -> Sequence[Any]:
        from google.protobuf.message import DecodeError

        try:
            body = graph_messages.GraphDef.FromString(node.attr["_levada"].s)
        except DecodeError as error:
            raise DataLossError(f"Node '{node.name}' of the graph is damaged.") from error
        count = sum(x.op == "Input" for x in body.node)
        states = [x if isinstance(x, Variable) else convert(x) for x in inputs[count:]]
        graph = graphs.decode(body, states, vocabulary())
        results = replay(graph, list(map(convert, inputs[:count])), located=False)
        if node.op == "PlaceholderWithDefault":  # Replaying has made it a constant, as its default is.
            return [placeholder_with_default(results[0], graph.outputs[0].type.shape)]
        return results


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """The last two arguments describe attributes that ops do not know, which are ignored in any case."""
    importer = Importer(get_default_graph(), graph_def, "import" if name is None else name, input_map)
    return None if return_elements is None else list(map(importer.element, return_elements))
