"""How losses and metrics fit labels and weights to predictions."""

from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor


def alike(where: str, labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    """Both, of the predictions' type. Broadcasting would hide the mistake of a column against a row."""
    predictions = convert(predictions)
    labels = ops.cast(labels, predictions.dtype)
    if not labels.shape.is_compatible_with(predictions.shape):
        raise ShapeError(f"{where}: Shapes {predictions.shape} and {labels.shape} are incompatible.")
    return labels, predictions


def squeezed_to(x: Tensor, rank: int | None) -> Tensor:
    """Without a last axis of size 1, if that is one too many."""
    return ops.squeeze(x, -1) if rank is not None and x.ndim == rank + 1 and x.dims[-1] in (1, None) else x


def spread(weights: Any, values: Tensor) -> Tensor:
    """A weight for each value, from a scalar or from a tensor of their rank."""
    weights = ops.cast(weights, values.dtype)
    if weights.ndim and values.ndim is not None and weights.ndim != values.ndim:
        raise ShapeError(
            f"weights can not be broadcast to values: their shapes are {weights.shape} and {values.shape}."
        )
    return ops.broadcast_to(weights, ops.shape(values))
