"""`tf.losses`. Each loss is weighted, reduced in float32, and listed in a collection."""

from collections.abc import Callable
from typing import Any

from levada import ops, tf
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.distribute.replicas import own_share
from levada.nn import losses
from levada.nn.normalization import with_rank
from levada.tf._conventions import active_graph, graph_op
from levada.tf.compat.v1._graph import GraphKeys, add_to_collection, get_collection, name_scope
from levada.tf.compat.v1._weighting import alike, spread, squeezed_beside

lazy.attach(__name__, "tf.losses")


class Reduction:
    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        return cls.NONE, cls.SUM, cls.MEAN, cls.SUM_OVER_BATCH_SIZE, cls.SUM_OVER_NONZERO_WEIGHTS, _USUAL

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in cls.all():
            raise ValueError(f"Invalid Reduction Key {key}. It must be one of {cls.all()}.")


_LOSSES, _USUAL = GraphKeys.LOSSES, Reduction.SUM_BY_NONZERO_WEIGHTS


def _reduced(values: Tensor, weights: Any, reduction: str) -> Tensor:
    Reduction.validate(reduction)
    each = ops.cast(values, dtypes.float32)
    if isinstance(weights, int | float) and weights == 1:
        weights = present = None
    else:
        weights = spread(weights, each)
        each, present = each * weights, ops.cast(ops.not_equal(weights, 0), dtypes.float32)
    if reduction not in (Reduction.NONE, Reduction.SUM):
        counted = {Reduction.MEAN: weights, _USUAL: present}.get(reduction)
        count = ops.cast(ops.size(each), dtypes.float32) if counted is None else ops.reduce_sum(counted)
        return ops.cast(ops.divide_no_nan(ops.reduce_sum(each), count), values.dtype)
    return ops.cast(each if reduction == Reduction.NONE else ops.reduce_sum(each), values.dtype)


def _loss(name: str, each: Callable[..., Any], operands: Any, weights: Any, *options: Any) -> Any:
    """`each` gives the losses of `operands`, element by element. `options` are scope, collection and reduction."""
    scope, collection, reduction = options
    if any(x is None for x in operands):
        raise ValueError(f"{name}: the labels and the predictions must not be None.")
    with name_scope(scope, name):
        weighted = graph_op("value")(lambda operands, weights: _reduced(each(*operands), weights, reduction))
        loss = weighted(
            operands, weights, name={Reduction.NONE: "Mul", Reduction.SUM: "Sum"}.get(reduction, "value")
        )
    add_loss(loss, collection)
    if (graph := active_graph()) is not None:
        graph.stash[Reduction] = reduction
    return loss


def replica_weight() -> Any:
    """What a replica's loss counts for. As in TensorFlow, they are averaged unless the last loss is a sum."""
    return 1 if active_graph().stash.get(Reduction) == Reduction.SUM else own_share() or 1


def _floats(name: str, labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    return alike(name, ops.cast(labels, dtypes.float32), ops.cast(predictions, dtypes.float32))


def _of_floats(name: str, each: Callable[..., Any], labels: Any, predictions: Any, *rest: Any) -> Any:
    return _loss(name, lambda *pair: each(*_floats(name, *pair)), (labels, predictions), *rest)


def compute_weighted_loss(
    losses: Any, weights: Any = 1.0, scope: Any = None, loss_collection: Any = _LOSSES, reduction: str = _USUAL
) -> Any:
    return _loss("weighted_loss", convert, [losses], weights, scope, loss_collection, reduction)


def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    options = weights, scope, loss_collection, reduction
    return _of_floats(
        "absolute_difference", lambda labels, y: ops.absolute(y - labels), labels, predictions, *options
    )


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The weighted mean of the squared differences, which joins the graph's losses."""
    options = weights, scope, loss_collection, reduction
    return _of_floats("mean_squared_error", lambda labels, y: ops.square(y - labels), labels, predictions, *options)


def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    options = weights, scope, loss_collection, reduction
    return _of_floats(
        "huber_loss", lambda labels, y: losses.huber(y - labels, delta), labels, predictions, *options
    )


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    options = weights, scope, loss_collection, reduction
    return _of_floats("hinge_loss", lambda labels, y: losses.hinge(2 * labels - 1, y), labels, logits, *options)


def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-7,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    def each(labels: Tensor, y: Tensor) -> Tensor:
        return losses.log_loss(labels, y, epsilon)

    return _of_floats("log_loss", each, labels, predictions, weights, scope, loss_collection, reduction)


def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: int | None = None,
    weights: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
    dim: int | None = None,
) -> Any:
    """Both are taken to have unit length."""
    if (axis is None) == (dim is None):
        raise ValueError("cosine_distance: give one of `axis` and `dim`.")

    def each(labels: Tensor, y: Tensor) -> Tensor:
        return 1 - ops.reduce_sum(labels * y, dim if axis is None else axis, keepdims=True)

    return _of_floats("cosine_distance_loss", each, labels, predictions, weights, scope, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: Any, predictions: Any, weights: Any = 1.0, scope: Any = None, loss_collection: Any = _LOSSES
) -> Any:
    """Over the pairs of a sample's elements. Unweighted, it is twice the unbiased variance of the errors."""

    @graph_op("value")
    def total(labels: Any, predictions: Any, weights: Any) -> Tensor:
        errors = ops.subtract(*_floats("mean_pairwise_squared_error", labels, predictions))
        weights, axes = ops.cast(weights, errors.dtype), list(range(1, errors.rank))
        weights = with_rank(weights, errors.rank) if weights.ndim == 1 else weights
        present = ops.cast(ops.not_equal(spread(weights, errors), 0), errors.dtype)
        count, sums, squares = (ops.reduce_sum(x, axes, keepdims=True) for x in (present, errors, errors**2))
        spreads = squares - ops.divide_no_nan(sums**2, count)
        return ops.reduce_sum(2 * ops.divide_no_nan(spreads, ops.maximum(count - 1, 0)) * weights)

    with name_scope(scope, "mean_pairwise_squared_error"):
        add_loss(loss := total(labels, predictions, weights, name="value"), loss_collection)
    return loss


def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    def each(labels: Any, logits: Any) -> Tensor:
        labels, logits = alike("sigmoid_cross_entropy", labels, logits)
        return ops.sigmoid_cross_entropy(losses.smoothed(labels, label_smoothing, 2), logits)

    options = weights, scope, loss_collection, reduction
    return _loss("sigmoid_cross_entropy_loss", each, (multi_class_labels, logits), *options)


def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    def each(labels: Any, logits: Any) -> Tensor:
        labels, logits = alike("softmax_cross_entropy", labels, logits)
        labels = losses.smoothed(labels, label_smoothing, ops.shape(labels)[-1])
        return tf.nn.softmax_cross_entropy_with_logits(ops.stop_gradient(labels), logits)

    options = weights, scope, loss_collection, reduction
    return _loss("softmax_cross_entropy_loss", each, (onehot_labels, logits), *options)


@graph_op("Squeeze")
def _as_indices(x: Any, logits: Any) -> Tensor:
    return squeezed_beside(convert(x), convert(logits), 1)


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: Any = None,
    loss_collection: Any = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """Labels and weights may have a last axis of size 1."""

    def each(labels: Any, logits: Any) -> Tensor:
        return ops.sparse_softmax_cross_entropy(_as_indices(labels, logits), logits)

    weights = weights if isinstance(weights, int | float) else _as_indices(weights, logits)
    options = weights, scope, loss_collection, reduction
    return _loss("sparse_softmax_cross_entropy_loss", each, (labels, logits), *options)


def add_loss(loss: Any, loss_collection: Any = _LOSSES) -> None:
    if loss_collection and active_graph() is not None:
        add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: Any = _LOSSES) -> list[Any]:
    return get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    return get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Any:
    return tf.add_n(get_regularization_losses(scope) or [0.0], name=name)


def get_total_loss(add_regularization_losses: bool = True, name: str = "total_loss") -> Any:
    terms = get_losses() + (get_regularization_losses() if add_regularization_losses else [])
    if not terms:
        raise ValueError("get_total_loss: the graph has no losses in its collections.")
    return tf.add_n(terms, name=name)
