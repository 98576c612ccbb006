"""Losses, and accuracy."""

import math
from typing import Any

import numpy as np

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import axis_of, fitted, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.formats import guard
from levada.formats.caffe import weights
from levada.formats.caffe.strings import as_path
from levada.nn import losses
from levada.ops.checks import InRange

_LARGEST_TERM = -math.log(np.finfo(np.float32).tiny)
_LEAST_PROBABILITY = 1e-20


def _is_counted(param: Any, labels: Tensor) -> Tensor:
    if param.HasField("ignore_label"):
        return ops.not_equal(ops.cast(labels, "int32"), param.ignore_label)
    return ops.ones_like(labels, bool)


def _classes(param: Any, x: Tensor, labels: Tensor, axis: int) -> tuple[Tensor, Tensor, Tensor]:
    """The scores with their classes last, the labels as integers, and which of them count."""
    scores = ops.move_axis(x, axis_of(x, axis), -1)
    labels = fitted(labels, scores.dims[:-1], "labels")
    is_counted = _is_counted(param, labels)
    return scores, ops.where(is_counted, ops.cast(labels, "int32"), 0), is_counted


def _is_label(labels: Tensor, scores: Tensor) -> Tensor:
    return ops.one_hot(InRange("its second bottom", scores.dims[-1], "label")(labels), scores.dims[-1], True, False)


def _normalized(param: Any, terms: Tensor, is_counted: Tensor, batch: int, default: str) -> Tensor:
    mode = default
    if param.HasField("normalization"):
        mode = param.NormalizationMode.Name(param.normalization)
    elif param.HasField("normalize"):
        mode = "VALID" if param.normalize else "BATCH_SIZE"
    valid = ops.reduce_sum(ops.cast(is_counted, terms.dtype))
    divisor = {"FULL": terms.type.size, "VALID": valid, "BATCH_SIZE": batch, "NONE": 1}[mode]
    return ops.reduce_sum(ops.where(is_counted, terms, 0)) / ops.maximum(ops.cast(divisor, terms.dtype), 1)


def _limited(terms: Tensor, most: float) -> Tensor:
    """Caffe keeps a probability from 0 in the loss, and not in its gradient."""
    return ops.with_gradient([ops.minimum(terms, most)], [terms], lambda upstream: [upstream])[0]


def _with_probabilities(layer: Call, terms: Tensor, is_counted: Tensor, x: Tensor, axis: int) -> list[Tensor]:
    batch = math.prod(x.dims[: axis_of(x, axis)])
    loss = _normalized(layer.definition.loss_param, terms, is_counted, batch, "VALID")
    return [loss, ops.stop_gradient(ops.softmax(x, axis))][: layer.tops]


@register_layer("SoftmaxWithLoss", "softmax_param", loss=True)
def softmax_loss(layer: Call, x: Tensor, label: Tensor) -> list[Tensor]:
    scores, labels, is_counted = _classes(layer.definition.loss_param, x, label, layer.param.axis)
    terms = _limited(ops.sparse_softmax_cross_entropy(labels, scores), _LARGEST_TERM)
    return _with_probabilities(layer, terms, is_counted, x, layer.param.axis)


@register_layer("InfogainLoss", loss=True)
def infogain_loss(layer: Call, x: Tensor, label: Tensor, gains: Any = None) -> list[Tensor]:
    scores, labels, is_counted = _classes(layer.definition.loss_param, x, label, layer.param.axis)
    if gains is None:
        require(layer.param.source, "it needs its matrix, as a source or as a third bottom.")
        guard.check_reach(source := as_path(layer.param.source), "Name blobs before it as the outputs.")
        gains = weights.read_blob(source)
    rows = ops.gather(fitted(ops.stop_gradient(gains), [scores.dims[-1]] * 2, "gains"), labels)
    terms = ops.reduce_sum(rows * _limited(-ops.log_softmax(scores), -math.log(_LEAST_PROBABILITY)), -1)
    return _with_probabilities(layer, terms, is_counted, x, layer.param.axis)


@register_layer("SigmoidCrossEntropyLoss", "loss_param", loss=True)
def sigmoid_loss(layer: Call, x: Tensor, target: Tensor) -> Tensor:
    target = fitted(ops.stop_gradient(target), x.dims, "targets")
    terms = ops.sigmoid_cross_entropy(target, x)
    return _normalized(layer.param, terms, _is_counted(layer.param, target), x.dims[0], "BATCH_SIZE")


def _rows_and_labels(x: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    rows = ops.flatten(x, 1)
    return rows, _is_label(ops.cast(fitted(label, x.dims[:1], "labels"), "int32"), rows)


@register_layer("MultinomialLogisticLoss", loss=True)
def multinomial_loss(layer: Call, x: Tensor, label: Tensor) -> Tensor:
    rows, is_label = _rows_and_labels(x, label)
    own = ops.reduce_sum(ops.where(is_label, rows, 0), 1)
    return ops.reduce_mean(-ops.log(-_limited(-own, -_LEAST_PROBABILITY)))


@register_layer("HingeLoss", loss=True)
def hinge_loss(layer: Call, x: Tensor, label: Tensor) -> Tensor:
    rows, is_label = _rows_and_labels(x, label)
    terms = ops.relu(losses.hinge(ops.where(is_label, 1.0, -1.0), rows))  # At the margin, the gradient is 0.
    return ops.reduce_sum(terms if layer.param.norm == layer.param.L1 else terms * terms) / x.dims[0]


def _squared_distances(x: Tensor, y: Tensor) -> Tensor:
    if x.dims[:1] != y.dims[:1] or x.type.size != y.type.size or not x.rank:
        raise ShapeError(f"its bottoms must have as many rows, of one size, but are {x.dims} and {y.dims}.")
    return ops.reduce_sum(ops.square(x - ops.reshape(y, x.dims)), list(range(1, x.rank)))


@register_layer("EuclideanLoss", loss=True)
def euclidean_loss(layer: Call, x: Tensor, target: Tensor) -> Tensor:
    return ops.reduce_mean(_squared_distances(x, target)) / 2


@register_layer("ContrastiveLoss", loss=True)
def contrastive_loss(layer: Call, x: Tensor, y: Tensor, similar: Tensor) -> Tensor:
    is_similar = ops.not_equal(ops.cast(fitted(similar, x.dims[:1], "labels"), "int32"), 0)
    terms = losses.contrastive(_squared_distances(x, y), is_similar, layer.param.margin, layer.param.legacy_version)
    return ops.reduce_mean(terms) / 2


@register_layer("Accuracy")
def accuracy(layer: Call, x: Tensor, label: Tensor) -> list[Tensor]:
    """Its second top is the accuracy on each class. Of classes with equal scores, the last ranks first."""
    param = layer.param
    scores, labels, is_counted = _classes(param, x, label, param.axis)
    require(1 <= param.top_k <= scores.dims[-1], f"its top_k must be from 1 to {scores.dims[-1]}.")
    is_label, is_later = _is_label(labels, scores), ops.iota(scores.dims[-1]) > ops.expand_dims(labels, -1)
    own = ops.reduce_sum(ops.where(is_label, scores, 0), -1, keepdims=True)
    ranks = ops.reduce_sum(ops.cast(~ops.where(is_later, scores < own, scores <= own), "int32"), -1, keepdims=True)
    members = ops.cast(is_label & ops.expand_dims(is_counted, -1), x.dtype)
    hits = ops.where(ranks < param.top_k, members, 0)
    sums = [None, list(range(labels.rank))][: layer.tops]
    return [ops.divide_no_nan(ops.reduce_sum(hits, axes), ops.reduce_sum(members, axes)) for axes in sums]
