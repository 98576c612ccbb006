"""Tensors, as signatures name them."""

from typing import Any

from levada.core import lazy
from levada.formats import graph_messages
from levada.formats.bundle import DTYPE_CODES, shape_message
from levada.tf.compat.v1._defaults import get_default_graph

lazy.attach(__name__, "tf.saved_model.utils")


def build_tensor_info(tensor: Any) -> Any:
    shape = shape_message(tensor.type.shape)
    return graph_messages.TensorInfo(name=tensor.name, dtype=DTYPE_CODES[tensor.dtype], tensor_shape=shape)


def get_tensor_from_tensor_info(tensor_info: Any, graph: Any = None, import_scope: str | None = None) -> Any:
    name = f"{import_scope}/{tensor_info.name}" if import_scope else tensor_info.name
    return (graph or get_default_graph()).get_tensor_by_name(name)
