"""`tf.graph_util`: GraphDefs made from other GraphDefs."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from levada.core import lazy
from levada.formats import graph_messages, tensors
from levada.tf.compat.v1._importing import import_graph_def as import_graph_def
from levada.tf.compat.v1._variables import name_of
from levada.tf.compat.v1._wiring import split

lazy.attach(__name__, "tf.graph_util")


def extract_sub_graph(graph_def: Any, dest_nodes: Sequence[str]) -> Any:
    if isinstance(dest_nodes, str):
        raise TypeError("dest_nodes must be a list.")
    nodes, kept, waiting = {node.name: node for node in graph_def.node}, set(), list(dest_nodes)
    while waiting:
        if (name := waiting.pop()) not in nodes:
            raise AssertionError(f"{name} is not in graph")
        if name not in kept:
            kept.add(name)
            waiting += [split(x)[0] for x in nodes[name].input]
    return graph_messages.GraphDef(node=[x for x in graph_def.node if x.name in kept], versions=graph_def.versions)


def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Sequence[str],
    variable_names_whitelist: Collection[str] | None = None,
    variable_names_blacklist: Collection[str] | None = None,
) -> Any:
    """The part that the outputs need, with the session's values in place of variables."""
    frozen = extract_sub_graph(input_graph_def, output_node_names)
    weights = {name_of(x): x for x in sess.graph.get_collection("variables")}
    chosen = [
        node
        for node in frozen.node
        if node.op in ("Variable", "VariableV2", "VarHandleOp")
        and (variable_names_whitelist is None or node.name in variable_names_whitelist)
        and node.name not in (variable_names_blacklist or ())
    ]
    for node, value in zip(chosen, sess.run([weights.get(x.name, f"{x.name}:0") for x in chosen]), strict=True):
        fields = tensors.fields(np.asarray(value, object if isinstance(value, bytes) else None))
        attributes = {"dtype": {"type": fields["dtype"]}, "value": {"tensor": fields}}
        node.CopyFrom(graph_messages.NodeDef(name=node.name, op="Const", attr=attributes))
    return frozen
