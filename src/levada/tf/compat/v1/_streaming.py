"""What all of `tf.metrics` share: counters in local variables, and the ops that read and advance them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.tf._conventions import active_graph, graph_op
from levada.tf.compat.v1._graph import GraphKeys, add_to_collections
from levada.tf.compat.v1._scopes import variable_scope
from levada.tf.compat.v1._state import written
from levada.tf.compat.v1._variables import Variable
from levada.tf.compat.v1._weighting import alike, ranked_as, spread, squeezed_beside

Metric = tuple[Any, Any]


def streaming(
    default_name: str,
    counters: Mapping[str, np.ndarray],
    count: Callable[..., Sequence[Any]],
    value: Callable[..., Any],
    batch: Sequence[Any],
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
    *,
    updated: Callable[..., Any] | None = None,
) -> Metric:
    """`count(*batch)` gives what to add to each of `counters`. `value` and `updated` take them all."""
    if active_graph() is None:
        raise RuntimeError(f"tf.metrics.{default_name} is not supported when eager execution is enabled.")

    def update(totals: Sequence[Any], batch: Sequence[Any]) -> Any:
        pairs = zip(totals, count(*batch), strict=True)
        return (updated or value)(
            *(written(total, ops.add(total, ops.cast(more, total.dtype))) for total, more in pairs)
        )

    with variable_scope(name, default_name):
        keys = [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES]
        totals = [Variable(start, False, keys, name=key) for key, start in counters.items()]
        current = graph_op("value")(lambda totals: value(*map(convert, totals)))(totals, name="value")
        following = graph_op("update_op")(update)(totals, list(batch), name="update_op")
    add_to_collections(metrics_collections or (), current)
    add_to_collections(updates_collections or (), following)
    return current, following


def zeroed(names: Iterable[str], shape: Any = (), dtype: Any = np.float32) -> dict[str, np.ndarray]:
    return {name: np.zeros(shape, dtype) for name in names}


def weights_for(values: Tensor, weights: Any) -> Tensor:
    return spread(1.0 if weights is None else ranked_as(convert(weights), values), values)


def paired(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    labels, predictions = convert(labels), convert(predictions)
    return alike("metrics", squeezed_beside(labels, predictions), squeezed_beside(predictions, labels))
