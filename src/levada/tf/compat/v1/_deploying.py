"""Part of a session's graph, or a frozen graph's file, as a model that can be run, exported and served."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from levada.core import graph as engine, nest
from levada.core.dispatch import eagerly
from levada.core.errors import LayerName, Location
from levada.core.graph import Node
from levada.core.rewriting import replay, trace
from levada.core.variable import variables_of
from levada.deploy.adapting import OptionError, check_names, listed
from levada.deploy.model import Model
from levada.formats import graph_messages
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.graph_vocabulary import Failing
from levada.ops.host import HostCall
from levada.tf.compat.v1._defaults import sessions
from levada.tf.compat.v1._elements import Operation
from levada.tf.compat.v1._graph import Graph
from levada.tf.compat.v1._importing import Importer
from levada.tf.compat.v1._planning import check_fed, subgraph
from levada.tf.compat.v1._requests import _source
from levada.tf.compat.v1._session import Session
from levada.tf.compat.v1._store import RandomState, Stored
from levada.tf.compat.v1._wiring import split
from levada.tf.compat.v1.graph_util import extract_sub_graph

_NEVER_OUTPUTS = """
    Assert Assign AssignAdd AssignSub AssignVariableOp Const HeldVariable HistogramSummary MergeSummary NoOp
    Placeholder PlaceholderWithDefault RandomState ScalarSummary Switch VarHandleOp Variable VariableV2
""".split()


def _by_name(graph: Graph, given: Any) -> dict[str, Any]:
    """Tensors, or the names of tensors or of their operations. A dict gives them other names."""

    def tensor(item: Any) -> Any:
        if isinstance(item, str):
            check_names([split(item)[0]], graph.operations, "The graph", "node")
        try:
            found = graph.as_graph_element(item)
            return found.outputs[0] if isinstance(found, Operation) else found
        except LookupError as error:
            raise OptionError(f"The graph has no tensor {item!r}.") from error

    if isinstance(given, Mapping):
        return {name: tensor(item) for name, item in given.items()}
    return {x.name.removesuffix(":0"): x for x in map(tensor, nest.flatten(given))}


def model_of(session: Session, inputs: Any, outputs: Any, name: str = "graph") -> Model:
    """The fetches `outputs`, on the session's variables. The placeholders that they need are inputs too."""
    if outputs is None or not nest.flatten(outputs):
        raise OptionError("A session needs `outputs`: the tensors to fetch, or their names.")
    session.check_open()
    graph, recording = session.graph, session.graph.recording
    fetched = _by_name(graph, outputs)
    with eagerly():
        fed = {key: _source(graph, x) for key, x in _by_name(graph, () if inputs is None else inputs).items()}
        results = [_source(graph, y) for y in fetched.values()]
    free = set(subgraph(recording, results, [], list(fed.values())).free_tensors())
    fed |= {x.name.removesuffix(":0"): t for t, x in recording.symbols.items() if t.array is None and t in free}
    needed = subgraph(recording, results, [], list(fed.values()))
    check_fed(recording, needed)
    stored = [x for x in variables_of(needed) if isinstance(x, Stored) and not isinstance(x, RandomState)]
    session.store.check_initialized(stored)

    def portable(node: Node) -> Node:
        """On the session's values, on no particular device, and with its operation as its layer."""
        location = node.location or Location("", 0)
        if location.layer is None and node in recording.places:
            operation = recording.places[node][1]
            location = location._replace(layer=LayerName(operation.name, operation.type))
        primitive = session.store.bound(node).primitive
        if isinstance(primitive, HostCall) and primitive.effectful:
            primitive = replace(primitive, function=_within(session, primitive.function))
        return Node(primitive, node.inputs, node.outputs, location)

    bound = engine.Graph(needed.inputs, tuple(map(portable, needed.nodes)), needed.outputs)
    types = {key: x.type for key, x in fed.items()}
    return Model(lambda *xs: replay(bound, xs), types, list(fetched), name, (), variables_of(bound), "TensorFlow")


def _within(session: Session, function: Callable[..., Any]) -> Callable[..., Any]:
    """A lookup table, say, finds its contents through the session that is running."""

    @functools.wraps(function)
    def call(*arrays: Any) -> Any:
        outer, sessions.running = sessions.running, session
        try:
            return function(*arrays)
        finally:
            sessions.running = outer

    return call


def open_model(path: Path, inputs: Sequence[str], outputs: Sequence[str]) -> Model:
    """Unless they are named, the outputs are the nodes that nothing uses."""
    graph_def = graph_messages.read(path, "GraphDef")
    if not graph_def.node or not all(node.name and node.op for node in graph_def.node):
        raise DataLossError(f"{path} is cut short, damaged or not a TensorFlow graph.")
    outputs = outputs or _unused(graph_def)
    if not outputs:
        raise DataLossError(f"{path} computes nothing.", remedy="It may be cut short.")
    nodes = dict.fromkeys(node.name for node in graph_def.node)
    check_names([split(name)[0] for name in (*inputs, *outputs)], nodes, path, "node")
    try:
        graph_def = extract_sub_graph(graph_def, [split(name)[0] for name in (*inputs, *outputs)])
        importer = Importer(graph := Graph(), graph_def, "", None)
    except (AssertionError, ValueError) as error:
        raise DataLossError(f"{path} is cut short or damaged: {getattr(error, 'message', error)}") from error
    if importer.variables:
        raise DataLossError(
            f"{path} is not frozen: it has no values for {listed([x.op.name for x in importer.variables])}.",
            remedy="Freeze it with tf.graph_util.convert_variables_to_constants, or save a SavedModel.",
        )
    model = model_of(Session(graph=graph), inputs, outputs, path.stem)
    check_runnable(trace(model.function, model.inputs.values()).pruned().nodes, path)
    return model


def check_runnable(nodes: Iterable[Node], source: object) -> None:
    """Importing leaves a node that raises in place of one that cannot run. A model must need none of those."""
    for node in nodes:
        function = inspect.unwrap(node.primitive.function) if isinstance(node.primitive, HostCall) else None
        if isinstance(function, Failing):
            raise UnimplementedError(f"{source}: {function.message}")


def _unused(graph_def: Any) -> list[str]:
    nodes = {node.name: node for node in graph_def.node}
    computing = [
        node for node in graph_def.node if node.op not in _NEVER_OUTPUTS or node.op in ("Assert", "Switch")
    ]
    used = {split(x)[0] for node in computing for x in node.input}

    def is_result(node: Any) -> bool:
        """Freezing leaves a read of each constant, and a branch a mark of each side, that nothing may use."""
        source = nodes.get(split(node.input[0])[0]) if node.op == "Identity" and node.input else None
        is_leftover = source is not None and source.op in ("Const", "Switch")
        return node.op not in (*_NEVER_OUTPUTS, "Rank", "Shape", "Size") and not is_leftover

    return [node.name for node in computing if node.name not in used and is_result(node)]
