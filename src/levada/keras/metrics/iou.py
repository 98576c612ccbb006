"""Intersection over union, from a confusion matrix."""

import warnings
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.losses.base import weights_for
from levada.keras.metrics.base import Metric
from levada.ops.gathering import scatter_into


class IoU(Metric):
    """The mean over those of the target classes that occur. Keras 3 counts in integers, weights included."""

    _direction = "up"
    _is_integral = False

    def __init__(
        self,
        num_classes: int,
        target_class_ids: Sequence[int],
        name: str | None = None,
        dtype: Any = None,
        ignore_class: int | None = None,
        sparse_y_true: bool = True,
        sparse_y_pred: bool = True,
        axis: int = -1,
    ) -> None:
        if max(target_class_ids) >= num_classes:
            raise ValueError(f"`target_class_ids` {target_class_ids} must be below `num_classes`, {num_classes}.")
        self._is_integral = differences.IOU_COUNTS_IN_INTEGERS.value_in(self._dialect)
        super().__init__(name, dtype or ("int64" if self._is_integral else None))
        self.num_classes, self.target_class_ids, self.ignore_class = (
            num_classes,
            list(target_class_ids),
            ignore_class,
        )
        self.sparse_y_true, self.sparse_y_pred, self.axis = sparse_y_true, sparse_y_pred, axis
        self.total_cm = self.add_weight(shape=(num_classes, num_classes), name="total_confusion_matrix")

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Tensor:
        truth, guess = (
            ops.cast(x if is_sparse else ops.argmax(x, self.axis), dtypes.int32)
            for x, is_sparse in ((y_true, self.sparse_y_true), (y_pred, self.sparse_y_pred))
        )
        if sample_weight is not None and self._truncates(sample_weight):
            warnings.warn(f"{self.name} cuts its weights to integers. Give it a floating `dtype`.", stacklevel=2)
        weights = weights_for(ops.cast(truth, self.dtype), sample_weight)
        truth, guess, weights = (ops.flatten(part) for part in (truth, guess, weights))
        conditions = [] if self.ignore_class is None else [ops.not_equal(truth, self.ignore_class)]
        if self._is_integral:
            conditions += [(x >= 0) & (x < self.num_classes) for x in (truth, guess)]
        for counts in conditions:
            truth, guess, weights = (ops.where(counts, part, 0) for part in (truth, guess, weights))
        scatter_into(self.total_cm, ops.stack([truth, guess], 1), weights, "sum", nd=True)
        return self.total_cm.as_tensor()

    def _truncates(self, sample_weight: Any) -> bool:
        return convert(sample_weight).dtype.is_floating and not self.total_cm.dtype.is_floating

    def result(self) -> Tensor:
        counts = ops.cast(self.total_cm, self.dtype if self.total_cm.dtype.is_floating else dtypes.float32)
        shared = ops.diagonal(counts)
        union = ops.reduce_sum(counts, 0) + ops.reduce_sum(counts, 1) - shared
        shared, union = ops.gather(shared, self.target_class_ids), ops.gather(union, self.target_class_ids)
        occurring = ops.reduce_sum(ops.cast(union > 0, counts.dtype))
        return ops.divide_no_nan(ops.reduce_sum(ops.divide_no_nan(shared, union)), occurring)


class MeanIoU(IoU):
    def __init__(self, num_classes: int, name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(num_classes, range(num_classes), name, dtype, **kwargs)


class OneHotIoU(IoU):
    def __init__(
        self, num_classes: int, target_class_ids: Sequence[int], name: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(
            num_classes, target_class_ids, name, sparse_y_true=False, **{"sparse_y_pred": False} | kwargs
        )


class OneHotMeanIoU(OneHotIoU):
    def __init__(self, num_classes: int, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(num_classes, range(num_classes), name, **kwargs)


class BinaryIoU(IoU):
    def __init__(
        self,
        target_class_ids: Sequence[int] = (0, 1),
        threshold: float = 0.5,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(2, target_class_ids, name, dtype)
        self.threshold = threshold

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Tensor:
        return super().update_state(y_true, ops.cast(y_pred, dtypes.float32) >= self.threshold, sample_weight)
