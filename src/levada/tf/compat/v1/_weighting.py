"""How losses and metrics fit labels and weights to predictions."""

from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.deferred import needs_rank
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor


def alike(where: str, labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    """Both, of the predictions' type. Broadcasting would hide the mistake of a column against a row."""
    predictions = convert(predictions)
    labels = ops.cast(labels, predictions.dtype)
    if not labels.shape.is_compatible_with(predictions.shape):
        raise ShapeError(f"{where}: Shapes {predictions.shape} and {labels.shape} are incompatible.")
    return labels, predictions


@needs_rank
def squeezed_beside(x: Tensor, other: Tensor, fewer: int = 0) -> Tensor:
    """Without a last axis of size 1, if it is one too many. `x` should have `fewer` axes than `other`."""
    return ops.squeeze(x, -1) if x.rank == other.rank - fewer + 1 and x.dims[-1] in (1, None) else x


@needs_rank
def ranked_as(weights: Tensor, values: Tensor) -> Tensor:
    """Weights that have, or lack, a last axis of size 1, with the rank of the values. A scalar stays."""
    weights = squeezed_beside(weights, values)
    return ops.expand_dims(weights, -1) if weights.rank and weights.rank + 1 == values.rank else weights


def spread(weights: Any, values: Tensor) -> Tensor:
    """A weight for each value, from a scalar or from a tensor of their rank."""
    weights = ops.cast(weights, values.dtype)
    if weights.ndim and values.ndim is not None and weights.ndim != values.ndim:
        raise ShapeError(
            f"weights can not be broadcast to values: their shapes are {weights.shape} and {values.shape}."
        )
    return ops.broadcast_to(weights, ops.shape(values))
