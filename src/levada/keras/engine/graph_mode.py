"""What Keras asks of TensorFlow 1. `tf.compat.v1` implements it, so Keras need not import that package."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, cast, runtime_checkable

from levada.core import nest
from levada.core.dispatch import context
from levada.core.tensor import Operand, Tensor


class Session(Protocol):
    @property
    def graph(self) -> "Graph": ...

    def run(self, fetches: Any, /) -> Any: ...


class GraphMode(Protocol):
    """Keras's part of one graph. Layers, weights and the graph's own tensors pass through it as they are."""

    def get_session(self) -> Session:
        """The default session, or else Keras's own."""

    def set_session(self, session: Any) -> None: ...

    def clear(self) -> None:
        """Forget Keras's session, and reset the graph if it is the global one."""

    def learning_phase(self) -> Any:
        """The placeholder that tells layers whether they are being trained."""

    def in_train_phase(self, x: Any, alt: Any, training: Any) -> Any: ...

    def call(self, layer: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call a layer on the graph's tensors, as one operation."""

    def enlist(self, layer: Any) -> None:
        """Add the weights of a layer that has been called on a model's tensors to the graph's collections."""

    def stand_for(self, described: Tensor, symbol: Any) -> None:
        """Let a model's input be a tensor of the graph."""

    def updates(self, layer: Any, inputs: Any = None) -> list[Any]:
        """The update ops of a layer and of those in it; with `inputs`, only those that depend on them."""

    def penalty(self, weight: Any) -> Any:
        """A weight's regularization loss, as part of the graph if the weight is."""

    def lasting(self, loss: Any) -> Any:
        """A loss that the graph computes from weights alone, as a function for a model to call. Others stay."""

    def function(self, inputs: Sequence[Any], outputs: Any, updates: Sequence[Any]) -> Callable[[Any], Any]: ...

    def gradients(self, loss: Any, variables: Any, /) -> list[Any]: ...


class Graph(Protocol):
    @property
    def keras(self) -> GraphMode: ...


@runtime_checkable
class GraphOptimizer(Protocol):
    """An optimizer of `tf.train`."""

    def for_keras(self) -> Any:
        """A Keras optimizer that applies it."""


def graph_mode() -> GraphMode | None:
    """That of the default graph, or None without one."""
    return None if context.graph is None else cast(Graph, context.graph).keras


def graph_mode_of(values: Any) -> GraphMode | None:
    """That of the graph which any of a nest of values belongs to, or None."""
    graphs = (x.graph for x in nest.flatten(values) if isinstance(x, Operand) and hasattr(x, "graph"))
    graph: Graph | None = next(graphs, None)
    return None if graph is None else graph.keras
