"""The variable that counts a graph's training steps."""

from typing import Any

from levada.core import dtypes
from levada.tf._conventions import active_graph
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._graph import Graph, GraphKeys
from levada.tf.compat.v1._scopes import get_variable


def get_global_step(graph: Graph | None = None) -> Any:
    """The one in its collection, or else a variable of that name; None if there is neither."""
    graph = graph or get_default_graph()
    named = graph.get_collection(GraphKeys.GLOBAL_VARIABLES, "global_step:0")
    return next(iter(graph.get_collection(GraphKeys.GLOBAL_STEP) or named), None)


def create_global_step(graph: Graph | None = None) -> Any:
    if get_global_step(graph) is not None:
        raise ValueError('"global_step" already exists.')
    if graph is not None and graph is not active_graph():
        with graph.as_default():
            return create_global_step()
    step = get_variable(GraphKeys.GLOBAL_STEP, (), dtypes.int64, initializers.zeros, trainable=False)
    get_default_graph().add_to_collection(GraphKeys.GLOBAL_STEP, step)
    return step


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


def global_step(sess: Any, global_step_tensor: Any) -> int:
    return int(global_step_tensor if sess is None else sess.run(global_step_tensor))
