"""The standard losses as functions, which reduce the last axis and leave a value for each sample."""

from typing import Any

from levada import ops
from levada.core import dtypes, shapes
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, with_defaults
from levada.keras.engine.settings import settings
from levada.keras.engine.symbolic import logits_of, set_mask
from levada.keras.losses.base import same_rank
from levada.nn import losses
from levada.nn.normalization import l2_normalize


def _floats(y_true: Any, y_pred: Any) -> tuple[Tensor, Tensor]:
    y_pred = convert(y_pred)
    y_pred = y_pred if y_pred.dtype.is_floating else ops.cast(y_pred, settings.floatx)
    return ops.cast(y_true, y_pred.dtype), y_pred


def _pair(y_true: Any, y_pred: Any) -> tuple[Tensor, Tensor]:
    return same_rank(*_floats(y_true, y_pred), differences.FORMULA_RANKS)


def _error(y_true: Any, y_pred: Any) -> Tensor:
    y_true, y_pred = _pair(y_true, y_pred)
    return y_pred - y_true


def _mean(values: Tensor, axis: int = -1) -> Tensor:
    return values if values.type.shape == () else ops.reduce_mean(values, axis)


def mean_squared_error(y_true: Any, y_pred: Any) -> Tensor:
    """The mean of the squared differences, over the last axis."""
    return _mean(_error(y_true, y_pred) ** 2)


def mean_absolute_error(y_true: Any, y_pred: Any) -> Tensor:
    return _mean(abs(_error(y_true, y_pred)))


def mean_absolute_percentage_error(y_true: Any, y_pred: Any) -> Tensor:
    y_true, y_pred = _pair(y_true, y_pred)
    return 100 * _mean(abs((y_true - y_pred) / ops.maximum(abs(y_true), settings.epsilon)))


def mean_squared_logarithmic_error(y_true: Any, y_pred: Any) -> Tensor:
    return mean_squared_error(*(ops.log1p(ops.maximum(x, settings.epsilon)) for x in _pair(y_true, y_pred)))


def huber(y_true: Any, y_pred: Any, delta: float = 1.0) -> Tensor:
    values = losses.huber(_error(y_true, y_pred), delta)
    return values if differences.HUBER_IS_OF_EACH_ELEMENT() else _mean(values)


def log_cosh(y_true: Any, y_pred: Any) -> Tensor:
    return _mean(losses.log_cosh(_error(y_true, y_pred)))


def _cosine(y_true: Any, y_pred: Any, axis: int) -> Tensor:
    floor = settings.epsilon**2 if differences.COSINE_EPSILON_IS_KERAS_S() else 1e-12
    y_true, y_pred = (l2_normalize(x, axis, floor) for x in _pair(y_true, y_pred))
    return ops.reduce_sum(y_true * y_pred, axis)


def cosine_similarity(y_true: Any, y_pred: Any, axis: int = -1) -> Tensor:
    """The negative of the cosine, so that less is better; but the cosine itself in TensorFlow 1.14."""
    return _cosine(y_true, y_pred, axis) * differences.COSINE_LOSS_SIGN()


def _margins(y_true: Any, y_pred: Any) -> Tensor:
    """Labels that are all 0 or 1 count as -1 and 1."""
    y_true, y_pred = _floats(y_true, y_pred)
    if differences.HINGE_TAKES_BINARY_LABELS():
        is_binary = ops.equal(ops.reduce_sum(abs(y_true * (y_true - 1))), 0)
        y_true = ops.where(is_binary, 2 * y_true - 1, y_true)
    return losses.hinge(y_true, y_pred)


def hinge(y_true: Any, y_pred: Any) -> Tensor:
    return _mean(_margins(y_true, y_pred))


def squared_hinge(y_true: Any, y_pred: Any) -> Tensor:
    return _mean(_margins(y_true, y_pred) ** 2)


def categorical_hinge(y_true: Any, y_pred: Any) -> Tensor:
    y_true, y_pred = _floats(y_true, y_pred)
    return ops.maximum(ops.reduce_max((1 - y_true) * y_pred, -1) - ops.reduce_sum(y_true * y_pred, -1) + 1, 0)


def kl_divergence(y_true: Any, y_pred: Any) -> Tensor:
    return ops.reduce_sum(losses.kl_divergence(*_floats(y_true, y_pred), settings.epsilon), -1)


def poisson(y_true: Any, y_pred: Any) -> Tensor:
    return _mean(losses.poisson(*_floats(y_true, y_pred), settings.epsilon))


def _logits(y_pred: Tensor, from_logits: bool) -> Tensor | None:
    """Probabilities that an activation has just made are traded for its input, which loses no digits."""
    known = logits_of(y_pred)
    return y_pred if from_logits and (known is None or differences.FROM_LOGITS_IS_BELIEVED()) else known


def _matching(loss: str, y_true: Any, y_pred: Any, remedy: str) -> tuple[Tensor, Tensor]:
    y_true, y_pred = _floats(y_true, y_pred)
    if not shapes.compatible(y_true.type.shape, y_pred.type.shape):
        raise ShapeError(
            f"{loss}: targets of shape {y_true.shape} do not fit an output of shape {y_pred.shape}.", remedy=remedy
        )
    return y_true, y_pred


def _one_hot_pair(y_true: Any, y_pred: Any, label_smoothing: float, axis: int) -> tuple[Tensor, Tensor]:
    remedy = "For integer labels, use sparse_categorical_crossentropy, or keras.utils.to_categorical."
    y_true, y_pred = _floats(y_true, y_pred)
    if y_true.type.shape is not None and y_pred.type.shape == (1, *y_true.type.shape):
        y_true = ops.expand_dims(y_true, 0)  # Early TensorFlow takes one sample's target without its axis.
    y_true, y_pred = _matching("categorical_crossentropy", y_true, y_pred, remedy)
    if label_smoothing and (y_pred.ndim or 0) > 2 and axis == -1 and differences.SMOOTHING_COUNTS_AXIS_1():
        axis = 1
    return losses.smoothed(y_true, label_smoothing, ops.dims_of(y_pred)[axis]), y_pred


def _log_probabilities(y_pred: Tensor, from_logits: bool, axis: int) -> Tensor:
    if (logits := _logits(y_pred, from_logits)) is not None:
        return ops.log_softmax(logits, axis)
    return ops.log(losses.distribution(y_pred, axis, settings.epsilon))


def categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0.0, axis: int = -1
) -> Tensor:
    """Each sample's cross-entropy against a one-hot label."""
    y_true, y_pred = _one_hot_pair(y_true, y_pred, label_smoothing, axis)
    if (logits := _logits(y_pred, from_logits)) is not None:
        return ops.softmax_cross_entropy(y_true, logits, axis)
    return -ops.reduce_sum(y_true * _log_probabilities(y_pred, from_logits, axis), axis)


def categorical_focal_crossentropy(
    y_true: Any,
    y_pred: Any,
    alpha: Any = 0.25,
    gamma: float = 2.0,
    from_logits: bool = False,
    label_smoothing: float = 0.0,
    axis: int = -1,
) -> Tensor:
    y_true, y_pred = _one_hot_pair(y_true, y_pred, label_smoothing, axis)
    shares = losses.distribution(ops.softmax(y_pred, axis) if from_logits else y_pred, axis, settings.epsilon)
    return -ops.reduce_sum((1 - shares) ** gamma * alpha * y_true * ops.log(shares), axis)


@with_defaults
def sparse_categorical_crossentropy(
    y_true: Any,
    y_pred: Any,
    from_logits: bool = False,
    ignore_class: int | None = None,
    axis: int = -1,
    label_smoothing: float = 0.0,
) -> Tensor:
    """Each sample's cross-entropy against the number of its class."""
    labels, y_pred = ops.cast(y_true, dtypes.int32), convert(y_pred)
    if labels.ndim == y_pred.ndim and labels.shape[axis] == 1:
        labels = ops.squeeze(labels, axis)
    if (logits := _logits(y_pred, from_logits)) is None:
        logits = ops.log(ops.clip(y_pred, settings.epsilon, 1 - settings.epsilon))
    if axis != -1:
        logits = ops.move_axis(logits, axis, -1)
    if labels.type.shape is not None and logits.type.shape and not shapes.compatible(labels.dims, logits.dims[:-1]):
        raise ShapeError(
            f"sparse_categorical_crossentropy: labels of shape {labels.shape} do not fit an output of shape "
            f"{y_pred.shape}.",
            remedy="Give one integer for each row of classes. For one-hot targets, use categorical_crossentropy.",
        )
    counts = None if ignore_class is None else ops.not_equal(labels, ignore_class)
    values = ops.sparse_softmax_cross_entropy(labels if counts is None else ops.where(counts, labels, 0), logits)
    if label_smoothing:
        uniform = -ops.reduce_mean(_log_probabilities(y_pred, from_logits, axis), axis)
        values = (1 - label_smoothing) * values + label_smoothing * uniform
    if counts is not None:
        values = ops.where(counts, values, 0)
        set_mask(values, counts)
    return values


def _binary_pair(y_true: Any, y_pred: Any, from_logits: bool, label_smoothing: float) -> tuple[Tensor, Tensor]:
    y_true, y_pred = _floats(y_true, y_pred)
    matched = _matching("binary_crossentropy", *same_rank(y_true, y_pred), "Give one target for each output unit.")
    y_true, y_pred = _pair(y_true, y_pred) if _logits(y_pred, from_logits) is None else matched
    return losses.smoothed(y_true, label_smoothing, 2), y_pred


def _binary(y_true: Tensor, y_pred: Tensor, from_logits: bool) -> Tensor:
    if (logits := _logits(y_pred, from_logits)) is not None:
        return ops.sigmoid_cross_entropy(y_true, logits)
    if differences.CROSSENTROPY_ADDS_EPSILON():
        return losses.log_loss(y_true, ops.clip(y_pred, settings.epsilon, 1 - settings.epsilon), settings.epsilon)
    return losses.binary_cross_entropy(y_true, y_pred, settings.epsilon)


def binary_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0.0, axis: int = -1
) -> Tensor:
    """Cross-entropy against labels from 0 to 1, averaged over the last axis."""
    return _mean(_binary(*_binary_pair(y_true, y_pred, from_logits, label_smoothing), from_logits), axis)


def binary_focal_crossentropy(
    y_true: Any,
    y_pred: Any,
    apply_class_balancing: bool = False,
    alpha: float = 0.25,
    gamma: float = 2.0,
    from_logits: bool = False,
    label_smoothing: float = 0.0,
    axis: int = -1,
) -> Tensor:
    y_true, y_pred = _binary_pair(y_true, y_pred, from_logits, label_smoothing)
    chance = ops.sigmoid(y_pred) if from_logits else y_pred
    values = (y_true * (1 - chance) + (1 - y_true) * chance) ** gamma * _binary(y_true, y_pred, from_logits)
    return _mean(values * (y_true * alpha + (1 - y_true) * (1 - alpha)) if apply_class_balancing else values, axis)


def categorical_generalized_cross_entropy(y_true: Any, y_pred: Any, q: float = 0.5) -> Tensor:
    """`y_true` holds integer labels."""
    y_pred = convert(y_pred)
    is_label = ops.one_hot(ops.cast(y_true, dtypes.int32), y_pred.dims[-1], True, False)
    return (1 - ops.reduce_sum(ops.where(is_label, y_pred, 0), -1) ** q) / q


def ctc(y_true: Any, y_pred: Any) -> Tensor:
    """Class 0 is the blank, and pads the labels."""
    labels, logits = ops.cast(y_true, dtypes.int32), convert(y_pred)
    lengths = ops.reduce_sum(ops.sign(labels), -1)
    return losses.ctc(labels, logits, lengths, ops.zeros_like(lengths) + ops.dims_of(logits)[1], blank=0)


def tversky(y_true: Any, y_pred: Any, alpha: float = 0.5, beta: float = 0.5, axis: Any = None) -> Tensor:
    y_true, y_pred = _floats(y_true, y_pred)
    shared = ops.reduce_sum(y_true * y_pred, axis)
    wrong = ops.reduce_sum(alpha * (1 - y_true) * y_pred + beta * y_true * (1 - y_pred), axis)
    return 1 - shared / (shared + wrong + settings.epsilon)


def dice(y_true: Any, y_pred: Any, axis: Any = None) -> Tensor:
    y_true, y_pred = _floats(y_true, y_pred)
    return 1 - 2 * ops.reduce_sum(y_true * y_pred, axis) / (
        ops.reduce_sum(y_true + y_pred, axis) + settings.epsilon
    )


mse = MSE = mean_squared_error
mae = MAE = mean_absolute_error
mape = MAPE = mean_absolute_percentage_error
msle = MSLE = mean_squared_logarithmic_error
kld = KLD = kullback_leibler_divergence = kl_divergence
bce = BCE = binary_crossentropy
cce = CCE = categorical_crossentropy
cosine = cosine_proximity = cosine_similarity
logcosh, huber_loss = log_cosh, huber

__all__ = [
    "BCE",
    "CCE",
    "KLD",
    "MAE",
    "MAPE",
    "MSE",
    "MSLE",
    "bce",
    "binary_crossentropy",
    "binary_focal_crossentropy",
    "categorical_crossentropy",
    "categorical_focal_crossentropy",
    "categorical_generalized_cross_entropy",
    "categorical_hinge",
    "cce",
    "cosine",
    "cosine_proximity",
    "cosine_similarity",
    "ctc",
    "dice",
    "hinge",
    "huber",
    "huber_loss",
    "kl_divergence",
    "kld",
    "kullback_leibler_divergence",
    "log_cosh",
    "logcosh",
    "mae",
    "mape",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_squared_error",
    "mean_squared_logarithmic_error",
    "mse",
    "msle",
    "poisson",
    "sparse_categorical_crossentropy",
    "squared_hinge",
    "tversky",
]
