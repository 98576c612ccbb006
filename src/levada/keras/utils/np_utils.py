"""Preparing NumPy arrays."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Operand
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings


def _is_symbolic(x: Operand) -> bool:
    return x.as_tensor().array is None


def to_categorical(x: Any = None, num_classes: int | None = None, dtype: Any = None, *, y: Any = None) -> Any:
    """One-hot rows for class numbers. A last axis of size 1 is replaced. Keras 2 calls the first argument `y`."""
    labels = y if x is None else x
    if is_tensor := isinstance(labels, Operand) and (_is_symbolic(labels) or differences.UTILITIES_GIVE_TENSORS()):
        labels = ops.cast(labels, "int64")
    else:
        labels = np.asarray(labels).astype(np.int64)
    if len(labels.shape) > 1 and labels.shape[-1] == 1:
        labels = labels[..., 0]
    count = num_classes or int(np.max(labels)) + 1
    if is_tensor:
        return ops.cast(ops.one_hot(labels, count), dtype or settings.floatx)
    if labels.size and not -count <= labels.min() <= labels.max() < count:
        raise IndexError(f"The labels run from {labels.min()} to {labels.max()}, but num_classes is {count}.")
    rows = np.zeros((*labels.shape, count), dtype or differences.ONE_HOT_ARRAYS.quietly())
    np.put_along_axis(rows, labels[..., None], 1, -1)
    return rows


def normalize(x: Any, axis: int = -1, order: int = 2) -> Any:
    """Each vector along the axis divided by its norm, unless that is 0."""
    if not isinstance(x, np.ndarray) and differences.UTILITIES_GIVE_TENSORS():
        from levada.keras import ops as keras_ops  # Most programs never load them.

        return keras_ops.normalize(convert(x), axis, order)
    norms = np.linalg.norm(x, order, axis, keepdims=True)
    if norms.ndim == 1 and differences.NORMALIZED_VECTOR_IS_A_ROW():
        norms = norms[None]
    return x / np.where(norms == 0, 1, norms)
