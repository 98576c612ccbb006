"""Intersection over union, from a confusion matrix."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.tensor import Tensor
from levada.keras.losses.base import weights_for
from levada.keras.metrics.base import Metric


class IoU(Metric):
    """The mean over those of the target classes that occur."""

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
        super().__init__(name, dtype)
        self.num_classes, self.target_class_ids, self.ignore_class = (
            num_classes,
            list(target_class_ids),
            ignore_class,
        )
        self.sparse_y_true, self.sparse_y_pred, self.axis = sparse_y_true, sparse_y_pred, axis
        self.total_cm = self.add_weight(shape=(num_classes, num_classes), name="total_confusion_matrix")

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        truth, guess = (
            ops.cast(x if is_sparse else ops.argmax(x, self.axis), dtypes.int32)
            for x, is_sparse in ((y_true, self.sparse_y_true), (y_pred, self.sparse_y_pred))
        )
        weights = weights_for(ops.cast(truth, self.dtype), sample_weight)
        truth, guess, weights = (ops.flatten(part) for part in (truth, guess, weights))
        if self.ignore_class is not None:
            counts = ops.not_equal(truth, self.ignore_class)
            truth, guess, weights = (ops.where(counts, part, 0) for part in (truth, guess, weights))
        self.total_cm.assign(ops.scatter_nd(self.total_cm, ops.stack([truth, guess], 1), weights, "sum"))

    def result(self) -> Tensor:
        shared = ops.diagonal(self.total_cm)
        union = ops.reduce_sum(self.total_cm, 0) + ops.reduce_sum(self.total_cm, 1) - shared
        shared, union = ops.gather(shared, self.target_class_ids), ops.gather(union, self.target_class_ids)
        occurring = ops.reduce_sum(ops.cast(union > 0, self.dtype))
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

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        super().update_state(y_true, ops.cast(y_pred, self.dtype) >= self.threshold, sample_weight)
