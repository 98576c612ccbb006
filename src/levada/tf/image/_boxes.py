"""Boxes, each given as (top, left, bottom, right)."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.nn import warping
from levada.nn.boxes import areas, overlaps, ranked, unsuppressed
from levada.tf._conventions import op
from levada.tf.image._random import key_for


@op
def crop_and_resize(
    image: Any,
    boxes: Any,
    box_indices: Any,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
) -> Tensor:
    image = ops.cast(image, dtypes.float32)
    corners = ops.unstack(ops.cast(boxes, dtypes.float32)[:, None], -1, 4)

    def positions(axis: int) -> Tensor:
        count, last = ops.integers(crop_size)[axis], ops.cast(ops.dims_of(image)[axis + 1] - 1, dtypes.float32)  # type: ignore[index]
        shares = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
        return (corners[axis] * (1 - shares) + corners[axis + 2] * shares) * last

    rows, columns = positions(0)[:, :, None], positions(1)[:, None]
    return warping.sample(
        image, rows, columns, method, "cutoff", extrapolation_value, ops.cast(box_indices, "int32")
    )


@op
def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -math.inf,
    name: str | None = None,
) -> Tensor:
    def suppress(boxes: np.ndarray, scores: np.ndarray, most: Any, overlap: Any, least: Any) -> list[int]:
        boxes = np.sort(boxes.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
        return list(itertools.islice(unsuppressed(boxes, ranked(scores, least), overlap), max(most, 0)))

    inputs = [boxes, scores, max_output_size, iou_threshold, score_threshold]
    return ops.host_call(suppress, inputs, [TensorType(dtypes.int32, (None,))], pure=True)[0]


class _Sample(NamedTuple):
    begin: Tensor
    size: Tensor
    bboxes: Tensor


@op
def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int = 0,
    min_object_covered: float = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> _Sample:
    """A random crop that covers enough of one of the boxes; the whole image if none is found."""
    ratios, shares = aspect_ratio_range or (0.75, 1.33), area_range or (0.05, 1)

    def sample(key: np.ndarray, sizes: np.ndarray, boxes: np.ndarray) -> tuple[Any, ...]:
        if not boxes.size and not use_image_if_no_bounding_boxes:
            raise InvalidArgumentError(
                "There are no bounding boxes, and use_image_if_no_bounding_boxes is not set."
            )
        generator, whole = np.random.default_rng(int(key)), sizes[:2].astype(int)
        objects = (boxes.reshape(-1, 4) if boxes.size else np.array([[0, 0, 1, 1]])) * np.tile(whole, 2)
        for _ in range(max_attempts or 100):
            ratio = generator.uniform(ratios[0], ratios[1])
            height = generator.uniform(*np.sqrt(np.multiply(shares, whole.prod() / ratio)).clip(1, whole[0]))
            size = np.rint([height, height * ratio]).astype(int)
            if (size <= whole).all() and shares[0] <= size.prod() / whole.prod() <= shares[1]:
                begin = generator.integers(whole - size + 1)
                if (overlaps(np.r_[begin, begin + size], objects) >= min_object_covered * areas(objects)).any():
                    break
        else:
            begin, size = 0 * whole, whole
        return np.r_[begin, 0], np.r_[size, -1], np.r_[begin / whole, (begin + size) / whole][None, None]

    corner = TensorType(convert(image_size).dtype, (3,))
    inputs = [key_for(seed or None), image_size, ops.cast(bounding_boxes, dtypes.float32)]
    return _Sample(
        *ops.host_call(sample, inputs, [corner, corner, TensorType(dtypes.float32, (1, 1, 4))], pure=True)
    )
