"""The SSD fork's layers for boxes, which are (xmin, ymin, xmax, ymax) as fractions of the image."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.caffe.blob import Blob
from levada.caffe.layer import Layer, register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import check_rank, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.formats.caffe.schema import messages
from levada.nn import boxes


def _prior_sizes(param: Any) -> list[tuple[float, float]]:
    require(min(param.min_size, default=0) > 0, "it needs a positive min_size.")
    require(
        len(param.max_size) in (0, len(param.min_size)), "it needs as many of max_size as of min_size, or none."
    )
    require(min(param.aspect_ratio, default=1) > 0, "its aspect_ratio must be positive.")
    ratios = [1.0]
    for ratio in param.aspect_ratio:
        if all(abs(ratio - other) >= 1e-6 for other in ratios):
            ratios += [ratio, 1 / ratio] if param.flip else [ratio]
    sizes = []
    for number, least in enumerate(param.min_size):
        between = [math.sqrt(least * most) for most in param.max_size[number : number + 1]]
        sizes += [(side, side) for side in (least, *between)]
        sizes += [(least * math.sqrt(ratio), least / math.sqrt(ratio)) for ratio in ratios[1:]]
    return sizes


@register_layer("PriorBox")
def prior_box(layer: Call, features: Tensor, image: Tensor) -> np.ndarray:
    """A row of boxes and a row of their variances. Only the bottoms' shapes count."""
    param = layer.param
    for x in features, image:
        check_rank(x, 4, "num, channels, height, width")
    require(len(param.variance) in (0, 1, 4), f"it takes 1 or 4 of variance, not {len(param.variance)}.")
    height, width = param.img_h or param.img_size or image.dims[2], param.img_w or param.img_size or image.dims[3]
    xs, ys = (
        (np.arange(count) + param.offset) * (step or param.step or extent / count)
        for count, step, extent in (
            (features.dims[3], param.step_w, width),
            (features.dims[2], param.step_h, height),
        )
    )
    priors = boxes.anchors(xs, ys, _prior_sizes(param)) / [width, height, width, height]
    variances = np.broadcast_to(list(param.variance) or 0.1, priors.shape)
    return np.array([priors.clip(0, 1) if param.clip else priors, variances], np.float32).reshape(1, 2, -1)


@register_layer("DetectionOutput")
class DetectionOutput(Layer):
    """A row of (image, class, score, xmin, ymin, xmax, ymax) for each detection."""

    def setup(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        self._param = param = self._definition.detection_output_param
        require(len(bottom) >= 3 and len(top) == 1, "it takes offsets, scores and priors, and has one top.")
        require(param.num_classes, "it needs num_classes.")
        require(not param.visualize, "visualize is not supported. Draw the rows of its top.")
        require(not param.save_output_param.output_directory, "save_output_param is not supported. Save its top.")
        top[0].reshape(1, 1, 1, 7)

    def reshape(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        param, count = self._param, bottom[0].num * (math.prod(bottom[2].shape[2:]) // 4)
        needed = [count * 4 * (1 if param.share_location else param.num_classes), count * param.num_classes]
        if [blob.count for blob in bottom[:2]] != needed:
            shapes = ", ".join(str(blob.shape) for blob in bottom)
            raise ShapeError(f"its priors need {needed[0]} offsets and {needed[1]} scores, in {shapes}.")

    def forward(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        param, images = self._param, bottom[0].num
        priors, variances = bottom[2]._data.array()[0].reshape(2, -1, 1, 4)
        offsets = bottom[0]._data.array().reshape(images, len(priors), -1, 4)
        coding = messages.PriorBoxParameter.CodeType.Name(param.code_type).lower()
        found = boxes.decoded(offsets if param.variance_encoded_in_target else offsets * variances, priors, coding)
        scores = bottom[1]._data.array().reshape(images, len(priors), -1)
        rows = [[image, *row] for image in range(images) for row in self._detections(found[image], scores[image])]
        top[0]._data.put(np.array([[rows or [[image, *[-1] * 6] for image in range(images)]]], np.float32))

    def _detections(self, found: np.ndarray, scores: np.ndarray) -> list[list[float]]:
        """Those of one image, by class and then by score."""
        param, nms, rows = self._param, self._param.nms_param, list[list[float]]()
        least = param.confidence_threshold if param.HasField("confidence_threshold") else -math.inf
        most = nms.top_k if nms.HasField("top_k") and nms.top_k >= 0 else None
        for label in range(param.num_classes):
            if label != param.background_label_id:
                own, waiting = found[:, 0 if param.share_location else label], boxes.ranked(scores[:, label], least)
                kept = boxes.unsuppressed(own, waiting[:most], nms.nms_threshold, nms.eta)
                rows += [[label, scores[prior, label], *own[prior]] for prior in kept]
        if param.keep_top_k >= 0:
            rows = sorted(sorted(rows, key=lambda row: -row[1])[: param.keep_top_k], key=lambda row: row[0])
        return rows
