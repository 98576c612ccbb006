"""The activations and cross-entropies whose gradients are more exact or cheaper than their formulas'."""

from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer, needs_rank
from levada.core.errors import ShapeError
from levada.core.shapes import compatible, normalize_axis
from levada.core.tensor import Tensor
from levada.ops.checks import InRange
from levada.ops.creation import iota
from levada.ops.elementwise import FLOATING, cast, common_dtype, equal, exp, log, log1p, maximum, sigmoid, where
from levada.ops.reduction import reduce_max, reduce_sum, sum_to
from levada.ops.shaping import expand_dims


@dataclass(frozen=True)
class Relu(Composite):
    def body(self, x: Tensor) -> Tensor:
        return maximum(x, 0)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return where(result > 0, upstream, 0)


def relu(x: Any) -> Tensor:
    return Relu()(convert(x))


@dataclass(frozen=True)
class Softplus(Composite):
    def body(self, x: Tensor) -> Tensor:
        return maximum(x, 0) + log1p(exp(-abs(x)))

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return upstream * sigmoid(x)


def softplus(x: Any) -> Tensor:
    return Softplus()(convert(x))


@dataclass(frozen=True)
class Softsign(Composite):
    def body(self, x: Tensor) -> Tensor:
        return x / (1 + abs(x))

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return upstream / (1 + abs(x)) ** 2


def softsign(x: Any) -> Tensor:
    return Softsign()(convert(x))


def _shifted(logits: Tensor, axis: int) -> Tensor:
    common_dtype("softmax", FLOATING, logits.type)
    return logits - reduce_max(logits, axis, keepdims=True)


@dataclass(frozen=True)
class Softmax(Composite):
    axis: int

    def body(self, logits: Tensor) -> Tensor:
        powers = exp(_shifted(logits, self.axis))
        return powers * (1 / reduce_sum(powers, self.axis, keepdims=True))

    def gradient(self, which: int, upstream: Tensor, result: Tensor, logits: Tensor) -> Tensor:
        return (upstream - reduce_sum(upstream * result, self.axis, keepdims=True)) * result


@needs_rank
def softmax(logits: Any, axis: int = -1) -> Tensor:
    logits = convert(logits)
    return Softmax(normalize_axis("softmax", axis, logits.dims))(logits)


@dataclass(frozen=True)
class LogSoftmax(Composite):
    axis: int

    def body(self, logits: Tensor) -> Tensor:
        shifted = _shifted(logits, self.axis)
        return shifted - log(reduce_sum(exp(shifted), self.axis, keepdims=True))

    def gradient(self, which: int, upstream: Tensor, result: Tensor, logits: Tensor) -> Tensor:
        return upstream - Softmax(self.axis)(logits) * reduce_sum(upstream, self.axis, keepdims=True)


@needs_rank
def log_softmax(logits: Any, axis: int = -1) -> Tensor:
    logits = convert(logits)
    return LogSoftmax(normalize_axis("log_softmax", axis, logits.dims))(logits)


def _widened(x: Tensor) -> Tensor:
    """A 16-bit tensor as float32, since a sum over many classes may overflow 16 bits."""
    return cast(x, dtypes.float32) if x.dtype.is_floating and x.dtype.size < 4 else x


@dataclass(frozen=True)
class SoftmaxCrossEntropy(Composite):
    """`axis` counts from the end, so that it suits operands of different ranks."""

    axis: int

    def body(self, labels: Tensor, logits: Tensor) -> Tensor:
        return -reduce_sum(labels * log_softmax(logits, self.axis), self.axis)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        upstream = expand_dims(upstream, self.axis)
        if which == 0:
            return sum_to(-upstream * log_softmax(logits, self.axis), labels.dims)
        return sum_to(upstream * (softmax(logits, self.axis) - labels), logits.dims)


def softmax_cross_entropy(labels: Any, logits: Any, axis: int = -1) -> Tensor:
    """The loss of each distribution along `axis`.

    As in TensorFlow, the logits' gradient is `softmax(logits) - labels` even for labels whose sum is not 1.
    """
    logits, labels = convert_together(logits, labels)
    if None in (logits.type.shape, labels.type.shape):
        return defer(softmax_cross_entropy, (labels, logits, axis), logits.type.with_shape(None))
    common_dtype("softmax_cross_entropy", FLOATING, labels.type, logits.type)
    from_end = normalize_axis("softmax_cross_entropy", axis, logits.dims) - logits.rank
    return cast(SoftmaxCrossEntropy(from_end)(_widened(labels), _widened(logits)), logits.dtype)


@dataclass(frozen=True)
class SparseSoftmaxCrossEntropy(Composite):
    def _is_label(self, labels: Tensor, logits: Tensor) -> Tensor:
        classes = logits.dims[-1]
        checked = InRange("sparse_softmax_cross_entropy", classes, "label")(labels)
        return equal(expand_dims(cast(checked, dtypes.int32), -1), iota(classes))

    def body(self, labels: Tensor, logits: Tensor) -> Tensor:
        shifted = _shifted(logits, -1)
        picked = reduce_sum(where(self._is_label(labels, logits), shifted, 0), -1)
        return log(reduce_sum(exp(shifted), -1)) - picked

    def gradient(self, which: int, upstream: Tensor, result: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        return (softmax(logits) - cast(self._is_label(labels, logits), logits.dtype)) * expand_dims(upstream, -1)


def sparse_softmax_cross_entropy(labels: Any, logits: Any) -> Tensor:
    """The loss of each integer label, whose class is along the last axis of `logits`."""
    labels, logits = convert(labels), convert(logits)
    if logits.type.shape is not None and not (logits.rank and compatible(labels.type.shape, logits.dims[:-1])):
        raise ShapeError(
            f"sparse_softmax_cross_entropy: labels of shape {labels.shape} do not fit logits of shape "
            f"{logits.dims}.",
            remedy="The labels must have the shape of the logits without their last axis.",
        )
    if not (labels.type.is_static and logits.type.is_static):
        shape = labels.type.shape if logits.type.shape is None else logits.dims[:-1]
        return defer(sparse_softmax_cross_entropy, (labels, logits), logits.type.with_shape(shape))
    return cast(SparseSoftmaxCrossEntropy()(labels, _widened(logits)), logits.dtype)


def sigmoid_cross_entropy(labels: Any, logits: Any) -> Tensor:
    """The loss of each element."""
    logits, labels = convert_together(logits, labels)
    positive = logits >= 0  # Choosing by one condition keeps the gradient right at 0.
    # The small term comes first, so that its gradient is added after the two large ones have cancelled.
    return log1p(exp(where(positive, -logits, logits))) + (where(positive, logits, 0) - logits * labels)
