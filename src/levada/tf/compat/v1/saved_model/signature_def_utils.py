"""Signatures: named inputs and outputs."""

from collections.abc import Mapping
from typing import Any

from levada.core import graph as engine, lazy
from levada.formats import graph_messages
from levada.tf.compat.v1._exporting import check_writable
from levada.tf.compat.v1._planning import needed_nodes
from levada.tf.compat.v1._requests import _source
from levada.tf.compat.v1.saved_model import signature_constants
from levada.tf.compat.v1.saved_model.utils import build_tensor_info

lazy.attach(__name__, "tf.saved_model.signature_def_utils")


def build_signature_def(inputs: Any = None, outputs: Any = None, method_name: str | None = None) -> Any:
    return graph_messages.SignatureDef(inputs=inputs, outputs=outputs, method_name=method_name)


def predict_signature_def(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    taken, given = ({key: build_tensor_info(x) for key, x in side.items()} for side in (inputs, outputs))
    return build_signature_def(taken, given, signature_constants.PREDICT_METHOD_NAME)


def check_signatures(graph: Any, signatures: Mapping[str, Any] | None) -> None:
    """Raise if one needs an op that a graph file cannot hold."""
    for signature in (signatures or {}).values():
        fed, wanted = (
            [_source(graph, graph.as_graph_element(x.name)) for x in side.values()]
            for side in (signature.inputs, signature.outputs)
        )
        check_writable(engine.Graph((), tuple(needed_nodes(graph.recording, wanted, fed)), ()))
