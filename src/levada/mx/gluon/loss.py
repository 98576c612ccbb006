"""Losses. Each gives one number for each sample, unless it says otherwise."""

import math
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.mx import nd
from levada.mx._arrays import invoke
from levada.mx._operators import clipped_positions
from levada.mx.base import choose
from levada.mx.gluon.hybrid import HybridBlock
from levada.mx.nd._heads import ctc_loss
from levada.mx.nd._reductions import axes_of
from levada.mx.nd._shapes import pick
from levada.mx.sym._symbol import of_function
from levada.nn import losses

_TINY = 1e-12


def _apply_weighting(F: Any, loss: Any, weight: float | None = None, sample_weight: Any = None) -> Any:
    """For arrays and for tensors. Programs' own losses import it."""
    loss = loss if sample_weight is None else loss * sample_weight
    return loss if weight in (None, 1) else loss * weight


def _reshape_like(F: Any, x: Any, y: Any) -> Any:
    return F.reshape_like(x, y)


def _of_logits(label: Any, pred: Tensor) -> Tensor:
    """Binary cross-entropy. MXNet's formula has a kink at a logit of 0, where its gradient is `-label`."""
    return ops.sigmoid_cross_entropy(label, pred) - ops.where(ops.equal(pred, 0), pred / 2, 0)


class Loss(HybridBlock):
    def __init__(self, weight: float | None, batch_axis: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._weight, self._batch_axis = weight, batch_axis

    def __repr__(self) -> str:
        return f"{type(self).__name__}(batch_axis={self._batch_axis}, w={self._weight})"


class _OfTensors(Loss):
    """The mean over each sample of `_terms`, weighted. The whole loss is one step of the record."""

    def __init__(self, weight: float | None = None, batch_axis: int = 0, **kwargs: Any) -> None:
        super().__init__(weight, batch_axis, **kwargs)

    def hybrid_forward(self, F: Any, *args: Any) -> Any:
        return invoke(self._loss, args) if F is nd else of_function(self._loss, args, "loss")

    def _terms(self, *args: Any, **kwargs: Any) -> Tensor:
        raise NotImplementedError

    def _loss(self, pred: Tensor, label: Tensor, sample_weight: Any = None, *others: Any) -> Tensor:
        terms = self._terms(pred, ops.reshape(ops.cast(label, pred.dtype), pred.dims), *others)
        return self._by_sample(self._weighted(terms, sample_weight))

    def _weighted(self, terms: Tensor, sample_weight: Any) -> Tensor:
        return _apply_weighting(
            None, terms, self._weight, None if sample_weight is None else ops.cast(sample_weight, terms.dtype)
        )

    def _by_sample(self, terms: Tensor, reduce: Any = ops.reduce_mean) -> Tensor:
        axes = axes_of(terms, self._batch_axis, exclude=True)
        return reduce(terms, axes) if axes else terms


class L2Loss(_OfTensors):
    """Half the mean of each sample's squared differences."""

    def __init__(self, weight: float = 1.0, batch_axis: int = 0, **kwargs: Any) -> None:
        super().__init__(weight, batch_axis, **kwargs)

    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return ops.square(label - pred) / 2


class L1Loss(_OfTensors):
    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return abs(label - pred)


class HuberLoss(_OfTensors):
    def __init__(self, rho: float = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rho = rho

    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return losses.huber(label - pred, self._rho) / self._rho


class HingeLoss(_OfTensors):
    def __init__(self, margin: float = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._margin = margin

    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return ops.relu(losses.hinge(label, pred, self._margin))  # At the margin, the gradient is 0.


class SquaredHingeLoss(HingeLoss):
    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return ops.square(super()._terms(pred, label))


class TripletLoss(HingeLoss):
    def _loss(self, pred: Tensor, label: Tensor, sample_weight: Any = None, *others: Any) -> Tensor:
        """It takes the anchor, the positive and the negative."""
        near, far = (ops.square(ops.reshape(x, pred.dims) - pred) for x in (label, sample_weight))
        return self._weighted(ops.relu(self._by_sample(near - far, ops.reduce_sum) + self._margin), None)


class LogisticLoss(_OfTensors):
    def __init__(
        self, weight: Any = None, batch_axis: int = 0, label_format: str = "signed", **kwargs: Any
    ) -> None:
        super().__init__(weight, batch_axis, **kwargs)
        self._is_signed = choose("label_format", label_format, {"signed": True, "binary": False})

    def _terms(self, pred: Tensor, label: Tensor) -> Tensor:
        return _of_logits((label + 1) / 2 if self._is_signed else label, pred)


class SigmoidBinaryCrossEntropyLoss(_OfTensors):
    """Cross-entropy against labels from 0 to 1. It takes logits, unless `from_sigmoid`."""

    def __init__(self, from_sigmoid: bool = False, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._from_sigmoid = from_sigmoid

    def _terms(self, pred: Tensor, label: Tensor, pos_weight: Any = None) -> Tensor:
        if self._from_sigmoid:
            return losses.log_loss(label, pred, _TINY, pos_weight)
        if pos_weight is None:
            return _of_logits(label, pred)
        return (1 - label) * pred + (1 + (pos_weight - 1) * label) * _of_logits(0, -pred)


class SoftmaxCrossEntropyLoss(_OfTensors):
    """`from_logits` says that the predictions are log-probabilities already."""

    def __init__(
        self, axis: int = -1, sparse_label: bool = True, from_logits: bool = False, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._axis, self._sparse_label, self._from_logits = axis, sparse_label, from_logits

    def _loss(self, pred: Tensor, label: Tensor, sample_weight: Any = None, *others: Any) -> Tensor:
        if not self._sparse_label:
            logs = pred if self._from_logits else ops.log_softmax(pred, self._axis)
            terms = -ops.reduce_sum(logs * ops.reshape(ops.cast(label, pred.dtype), pred.dims), self._axis)
        elif self._from_logits:
            terms = -pick.on_tensors(pred, label, self._axis)
        else:
            logits = pred if self._axis == -1 else ops.move_axis(pred, self._axis, -1)
            classes = clipped_positions(label, logits.dims[-1])
            fits = classes.type.size == math.prod(logits.dims[:-1])
            terms = ops.sparse_softmax_cross_entropy(
                ops.reshape(classes, logits.dims[:-1]) if fits else classes, logits
            )
        if sample_weight is not None or not terms.rank or self._axis % pred.rank <= self._batch_axis % pred.rank:
            terms = ops.expand_dims(terms, self._axis)
        return self._by_sample(self._weighted(terms, sample_weight))


SigmoidBCELoss, SoftmaxCELoss = SigmoidBinaryCrossEntropyLoss, SoftmaxCrossEntropyLoss


class KLDivLoss(_OfTensors):
    def __init__(self, from_logits: bool = True, axis: int = -1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._from_logits, self._axis = from_logits, axis

    def _loss(self, pred: Tensor, label: Tensor, sample_weight: Any = None, *others: Any) -> Tensor:
        logs = pred if self._from_logits else ops.log_softmax(pred, self._axis)
        return self._by_sample(
            self._weighted(label * (ops.log(label + _TINY) - logs), sample_weight), ops.reduce_sum
        )


class PoissonNLLLoss(_OfTensors):
    """It gives one number for the whole batch."""

    def __init__(
        self,
        weight: Any = None,
        from_logits: bool = True,
        batch_axis: int = 0,
        compute_full: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(weight, batch_axis, **kwargs)
        self._from_logits, self._compute_full = from_logits, compute_full

    def _terms(self, pred: Tensor, label: Tensor, epsilon: float = 1e-8) -> Tensor:
        terms = losses.log_poisson(label, pred) if self._from_logits else losses.poisson(label, pred, epsilon)
        return terms + losses.stirling(label) if self._compute_full else terms

    def _by_sample(self, terms: Tensor, reduce: Any = ops.reduce_mean) -> Tensor:
        return ops.reduce_mean(terms)


class CosineEmbeddingLoss(_OfTensors):
    def __init__(self, weight: Any = None, batch_axis: int = 0, margin: float = 0, **kwargs: Any) -> None:
        super().__init__(weight, batch_axis, **kwargs)
        self._margin = margin

    def _loss(self, *args: Any) -> Tensor:
        """It takes two batches of vectors, and for each pair 1 if they should be alike or -1 if not."""
        first, second, label = ops.reshape(args[0], args[1].dims), args[1], ops.reshape(args[2], (-1, 1))
        lengths = ops.maximum(ops.norm(first, axis=-1) * ops.norm(second, axis=-1), _TINY)
        cosine = ops.reshape(ops.reduce_sum(first * second, -1) / lengths, (-1, 1))
        terms = ops.where(label == 1, 1 - cosine, ops.where(label == -1, ops.relu(cosine - self._margin), 0))
        return self._weighted(terms, args[3] if len(args) > 3 else None)


class SDMLLoss(_OfTensors):
    """It takes two batches of vectors, whose rows of the same number should be the nearest."""

    def __init__(
        self, smoothing_parameter: float = 0.3, weight: float = 1.0, batch_axis: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(weight, batch_axis, **kwargs)
        self._smoothing = smoothing_parameter

    def _loss(self, *args: Any) -> Tensor:
        (first, second), count = args, len(args[0])
        logs = ops.log_softmax(-ops.reduce_sum(ops.square(first[:, None] - second), -1))
        target = losses.smoothed(ops.eye(count, dtype=logs.dtype), self._smoothing * count / (count - 1), count)
        return ops.reduce_sum(target * (ops.log(target + _TINY) - logs), 1)


class CTCLoss(_OfTensors):
    """The blank is the last class, and labels are padded with -1."""

    def __init__(self, layout: str = "NTC", label_layout: str = "NT", weight: Any = None, **kwargs: Any) -> None:
        super().__init__(weight, choose("label_layout", label_layout, {"NT": 0, "TN": 1}), **kwargs)
        self._time_axis = choose("layout", layout, {"NTC": 1, "TNC": 0})

    def _loss(self, *args: Any) -> Tensor:
        pred, label, frames, lengths, sample_weight = (*args, None, None, None)[:5]
        data, label = ops.move_axis(pred, self._time_axis, 0), ops.move_axis(label, self._batch_axis, 0)
        terms = ctc_loss.on_tensors(data, label, frames, lengths, frames is not None, lengths is not None, "last")
        return self._weighted(terms, sample_weight)
