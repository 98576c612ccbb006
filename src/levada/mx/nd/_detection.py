"""Boxes for detection. What picks among them runs on the host."""

import functools
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.mx._keys import as_indices
from levada.mx._operators import operator
from levada.mx.base import as_list, choose, refuse
from levada.mx.nd import _elementwise
from levada.nn import boxes, detection
from levada.nn.convolution import in_layout

_VARIANCES = (0.1, 0.1, 0.2, 0.2)


def _as_corners(x: Tensor, format: str) -> Tensor:
    if x.dims[-1] != 4:
        raise ShapeError(f"Boxes have 4 numbers along their last axis, but these have the shape {x.dims}.")
    return detection.to_corners(x) if choose("format", format, ("corner", "center")) == "center" else x


def _on_host(function: Any, settings: Any, inputs: Any, *shapes: Any) -> Any:
    """Integers that `function` chooses, after `settings`, for each sample of the inputs."""

    def each(*batches: np.ndarray) -> Any:
        results = [np.empty((len(batches[0]), *shape), np.int32) for shape in own]
        for number, sample in enumerate(zip(*batches, strict=True)):
            for result, part in zip(results, function(*settings, *sample), strict=True):
                result[number] = part
        return results[0] if len(results) == 1 else tuple(results)

    own = [tuple(map(int, shape)) for shape in shapes]
    types = [TensorType(dtypes.int32, (inputs[0].dims[0], *shape)) for shape in own]
    return ops.host_call(functools.wraps(function)(each), inputs, types, pure=True)


def _rows(table: Tensor, places: Tensor) -> Tensor:
    """Each sample's rows at `places`. A place of -1 gives a row of -1."""
    return ops.where(places[..., None] >= 0, ops.gather(table, ops.maximum(places, 0), 1, batch_dims=1), -1)


def _padded(places: np.ndarray, length: int) -> np.ndarray:
    return np.pad(places, (0, length - len(places)), constant_values=-1)


def _survivors(corners: np.ndarray, classes: np.ndarray, ranked: np.ndarray, limit: Any) -> np.ndarray:
    """Which of the boxes `ranked` no better one of the same class suppresses."""
    kept = np.zeros(len(ranked), bool)
    for kind in np.unique(classes[ranked]):
        kept[list(boxes.unsuppressed(corners[ranked], np.flatnonzero(classes[ranked] == kind), limit))] = True
    return kept


def _suppress(limit: float, least: float, topk: int, corners: Any, scores: Any, classes: Any) -> Any:
    ranked = boxes.ranked(scores, np.float32(least))[: topk if topk >= 0 else None]
    return [_padded(ranked[_survivors(corners, classes, ranked, limit)], len(scores))]


@operator("_contrib_box_nms", "_contrib_box_non_maximum_suppression")
def box_nms(
    data: Tensor,
    overlap_thresh: float = 0.5,
    valid_thresh: float = 0,
    topk: int = -1,
    coord_start: int = 2,
    score_index: int = 1,
    id_index: int = -1,
    background_id: int = -1,
    force_suppress: bool = False,
    in_format: str = "corner",
    out_format: str = "corner",
) -> Tensor:
    """The rows that are kept, best first, and then rows of -1."""
    table, own = ops.reshape(data, (-1, *data.dims[-2:])), slice(coord_start, coord_start + 4)
    corners, scores = _as_corners(table[..., own], in_format), table[..., score_index]
    classes = ops.zeros(scores.dims, "int32") if id_index < 0 else ops.cast(table[..., id_index], "int32")
    if id_index >= 0:
        scores = ops.where(ops.equal(classes, background_id), -np.inf, scores)
    inputs = corners, scores, classes * int(not force_suppress)
    kept = _rows(table, *_on_host(_suppress, (overlap_thresh, valid_thresh, topk), inputs, scores.dims[1:]))
    if choose("out_format", out_format, ("corner", "center")) != in_format:
        convert, old = detection.to_centres if in_format == "corner" else detection.to_corners, kept[..., own]
        new = ops.where(old[..., :1] < 0, old, convert(old))
        kept = ops.concat([kept[..., : own.start], new, kept[..., own.stop :]], -1)
    return ops.reshape(kept, data.dims)


@operator("_contrib_box_iou")
def box_iou(lhs: Tensor, rhs: Tensor, format: str = "corner") -> Tensor:
    """Of each box of `lhs` with each of `rhs`."""
    first = ops.reshape(_as_corners(lhs, format), (*lhs.dims[:-1], *[1] * (rhs.rank - 1), 4))
    return ops.stop_gradient(detection.intersection_over_union(first, _as_corners(rhs, format)))


@operator("_contrib_box_encode", outputs=2)
def box_encode(
    samples: Tensor, matches: Tensor, anchors: Tensor, refs: Tensor, means: Tensor, stds: Tensor
) -> list[Tensor]:
    """The offsets from each anchor to the box that it matches, and a mask of the positive samples."""
    matched = ops.gather(refs, ops.maximum(as_indices(matches), 0), 1, batch_dims=1)
    is_positive = ops.broadcast_to(samples[..., None] > 0.5, anchors.dims)
    targets = ops.where(is_positive, (detection.offsets_between(anchors, matched) - means) / stds, 0)
    return [ops.stop_gradient(targets), ops.cast(is_positive, anchors.dtype)]


@operator("_contrib_box_decode")
def box_decode(
    data: Tensor,
    anchors: Tensor,
    std0: float = 1,
    std1: float = 1,
    std2: float = 1,
    std3: float = 1,
    clip: float = -1,
    format: str = "center",
) -> Tensor:
    offsets = data * [float(std) for std in (std0, std1, std2, std3)]
    if clip > 0:
        offsets = ops.minimum(offsets, [np.inf, np.inf, clip, clip])
    return ops.stop_gradient(detection.moved(_as_corners(anchors, format), offsets))


def _match(least: float, topk: int, scores: np.ndarray) -> list[np.ndarray]:
    """Greedily, the column of each row and the row of each column."""
    columns, rows, left = np.full(len(scores), -1), np.full(scores.shape[1], -1), scores.astype(np.float64)
    for _ in range(min(*scores.shape, topk + 1 if topk > 0 else len(scores))):  # MXNet stops one match late.
        row, column = np.unravel_index(left.argmax(), left.shape)
        if not left[row, column] > np.float32(least):
            break
        columns[row], rows[column], left[row], left[:, column] = column, row, -np.inf, -np.inf
    return [columns, rows]


@operator("_contrib_bipartite_matching", outputs=2)
def bipartite_matching(data: Tensor, is_ascend: bool = False, threshold: float = 0, topk: int = -1) -> list[Tensor]:
    sign, (*batch, rows, columns) = -1 if is_ascend else 1, data.dims
    scores = ops.reshape(data, (-1, rows, columns)) * sign
    found = _on_host(_match, (threshold * sign, topk), [scores], [rows], [columns])
    return [ops.reshape(ops.cast(x, data.dtype), (*batch, -1)) for x in found]


@operator("_contrib_MultiBoxPrior")
def MultiBoxPrior(
    data: Tensor,
    sizes: Any = (1,),
    ratios: Any = (1,),
    clip: bool = False,
    steps: Any = (-1, -1),
    offsets: Any = (0.5, 0.5),
) -> Tensor:
    """Anchors around each pixel: each size in the first ratio, and the first size in each other ratio."""
    (height, width), sizes, ratios = map(int, data.dims[2:]), as_list(sizes), np.sqrt(as_list(ratios))
    pairs = [*((size, ratios[0]) for size in sizes), *((sizes[0], ratio) for ratio in ratios[1:])]
    ys, xs = (
        (np.arange(length) + offset) * (step if min(steps) > 0 else 1 / length)
        for length, offset, step in zip((height, width), offsets, steps, strict=True)
    )
    found = boxes.anchors(xs, ys, [(size * ratio * height / width, size / ratio) for size, ratio in pairs])[None]
    return Tensor.of((found.clip(0, 1) if clip else found).astype(data.dtype.numpy))


def _assign(least: float, ratio: float, most: float, overlaps: Any, classes: Any, background: Any) -> Any:
    """The box that each anchor is to predict; -1 for the background, and -2 for none."""
    overlaps = overlaps[:, : np.append(classes == -1, True).argmax()]
    if not overlaps.size:
        return [-2]
    owners, best = _match(1e-6, -1, overlaps)[0], overlaps.max(1)
    if least > 0:
        owners = np.where((owners < 0) & (best > least), overlaps.argmax(1), owners)
    if ratio > 0:  # Only the hardest negatives count.
        wanted, candidates = int((owners >= 0).sum() * ratio), np.flatnonzero((owners < 0) & (best < most))
        owners[owners < 0] = -2
        owners[candidates[np.argsort(background[candidates], kind="stable")[:wanted]]] = -1
    return [owners]


@operator("_contrib_MultiBoxTarget", outputs=3)
def MultiBoxTarget(
    anchor: Tensor,
    label: Tensor,
    cls_pred: Tensor,
    overlap_threshold: float = 0.5,
    ignore_label: float = -1,
    negative_mining_ratio: float = -1,
    negative_mining_thresh: float = 0.5,
    minimum_negative_samples: int = 0,
    variances: Any = _VARIANCES,
) -> list[Tensor]:
    """Each anchor's offsets, their mask, and its class counted from 1. A label is a class and a box.

    As on MXNet's CPUs, `minimum_negative_samples` has no effect.
    """
    overlaps = detection.intersection_over_union(anchor[:, :, None], label[:, None, :, 1:5])
    settings = overlap_threshold, negative_mining_ratio, negative_mining_thresh
    inputs = overlaps, label[..., 0], ops.softmax(cls_pred, 1)[:, 0]
    (owners,) = _on_host(_assign, settings, inputs, anchor.dims[1:2])
    matched = _rows(label, ops.maximum(owners, -1))
    is_positive = ops.broadcast_to(owners[..., None] >= 0, (*owners.dims, 4))
    offsets = ops.where(is_positive, detection.offsets_between(anchor, matched[..., 1:5]) / list(variances), 0)
    classes = ops.where(owners < -1, float(ignore_label), matched[..., 0] + 1)
    found = ops.flatten(offsets, 1), ops.flatten(ops.cast(is_positive, label.dtype), 1), classes
    return list(map(ops.stop_gradient, found))


def _detect(least: float, limit: float, topk: int, corners: Any, scores: Any, classes: Any) -> Any:
    """The anchors in the order of the result, and which of them are not suppressed."""
    places = np.flatnonzero(scores >= np.float32(least))
    kept = np.ones(len(places), bool)
    if 0 < limit <= 1:
        ranked = places[np.argsort(-scores[places], kind="stable")][: topk if topk > 0 else None]
        places[: len(ranked)], kept[len(ranked) :] = ranked, False
        kept[: len(ranked)] = _survivors(corners, classes, ranked, np.nextafter(limit, 0))
    return _padded(places, len(scores)), _padded(kept.astype(int), len(scores))


@operator("_contrib_MultiBoxDetection")
def MultiBoxDetection(
    cls_prob: Tensor,
    loc_pred: Tensor,
    anchor: Tensor,
    clip: bool = True,
    threshold: float = 0.01,
    background_id: int = 0,
    nms_threshold: float = 0.5,
    force_suppress: bool = False,
    variances: Any = _VARIANCES,
    nms_topk: int = -1,
) -> Tensor:
    """Rows of a class, a score and a box, best first. The class of one that is suppressed is -1."""
    refuse("MultiBoxDetection", background_id=background_id)
    corners = detection.moved(anchor, ops.reshape(loc_pred, (loc_pred.dims[0], -1, 4)) * list(variances))
    corners = ops.clip(corners, 0, 1) if clip else corners
    scores, classes = ops.reduce_max(cls_prob[:, 1:], 1), ops.argmax(cls_prob[:, 1:], 1, "int32")
    inputs = corners, scores, classes * int(not force_suppress)
    places, kept = _on_host(_detect, (threshold, nms_threshold, nms_topk), inputs, *[scores.dims[1:]] * 2)
    table = _rows(ops.concat([ops.stack([ops.cast(classes, scores.dtype), scores], -1), corners], -1), places)
    return ops.stop_gradient(ops.concat([ops.where(kept[..., None] > 0, table[..., :1], -1), table[..., 1:]], -1))


@operator("_contrib_ROIAlign")
def ROIAlign(
    data: Tensor,
    rois: Tensor,
    pooled_size: Any,
    spatial_scale: float,
    sample_ratio: int = -1,
    position_sensitive: bool = False,
    aligned: bool = False,
) -> Tensor:
    """A region is an image's number and a box. One whose number is negative gives zeros."""
    rois = ops.stop_gradient(rois)
    owners, corners = as_indices(rois[:, 0]), rois[:, 1:] * spatial_scale - 0.5 * aligned
    extents = corners[:, 2:] - corners[:, :2]
    regions = ops.maximum(owners, 0), corners[:, :2], extents if aligned else ops.maximum(extents, 1)
    y = detection.roi_align(ops.move_axis(data, 1, -1), *regions, pooled_size, max(sample_ratio, 0))
    if position_sensitive:  # Each bin has channels of its own.
        bins = pooled_size[0] * pooled_size[1]
        by_bin = ops.transpose(ops.reshape(y, (y.dims[0], bins, -1, bins)), (0, 2, 1, 3))
        y = ops.move_axis(ops.reshape(ops.diagonal(by_bin), (y.dims[0], -1, *pooled_size)), 1, -1)
    return ops.move_axis(ops.where(owners[:, None, None, None] >= 0, y, 0), -1, 1)


@operator()
def ROIPooling(data: Tensor, rois: Tensor, pooled_size: Any, spatial_scale: float) -> Tensor:
    corners = as_indices(_elementwise.round.on_tensors(ops.stop_gradient(rois[:, 1:]) * spatial_scale))
    return in_layout(True, detection.roi_max_pool, data, as_indices(rois[:, 0]), corners, pooled_size)
