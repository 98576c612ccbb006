"""Starting values, as a FillerParameter describes them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.caffe.blob import Shape
from levada.core.dispatch import eagerly
from levada.core.tensor import Tensor
from levada.formats.caffe.errors import DefinitionError
from levada.nn import initializers


def _gaussian(filler: Any, key: Tensor, shape: Shape) -> Tensor:
    values = ops.random.normal(key, [math.prod(shape)]) * filler.std + filler.mean
    if filler.sparse < 0:
        return values
    is_kept = ops.random.uniform(ops.random.key_from(key), values.dims) < filler.sparse / shape[0]
    return ops.where(is_kept, values, 0)


def _positive_unitball(filler: Any, key: Tensor, shape: Shape) -> Tensor:
    rows = ops.reshape(ops.random.uniform(key, [math.prod(shape)]), [*shape[:1], -1])
    return rows / ops.reduce_sum(rows, -1, keepdims=True)


def _scaled(gain: float, distribution: str) -> Callable[..., Tensor]:
    def draw(filler: Any, key: Tensor, shape: Shape) -> Tensor:
        fan_in, fan_out = (math.prod(shape) / size for size in (*shape, 1, 1)[:2])
        fan = (fan_in, fan_out, (fan_in + fan_out) / 2)[filler.variance_norm]
        return initializers.with_variance(key, (math.prod(shape),), "float32", gain / fan, distribution)

    return draw


# Draws are flat, so that weights of all shapes share their machine code.
_FILLERS: dict[str, Callable[[Any, Tensor, Shape], Any]] = {
    "constant": lambda filler, key, shape: np.full(shape, filler.value),
    "uniform": lambda f, key, shape: ops.random.uniform(key, [math.prod(shape)]) * (f.max - f.min) + f.min,
    "gaussian": _gaussian,
    "positive_unitball": _positive_unitball,
    "xavier": _scaled(1, "uniform"),
    "msra": _scaled(2, "normal"),
    "bilinear": lambda filler, key, shape: np.broadcast_to(initializers.bilinear(shape[-1]), shape),
}


def planned(filler: Any, shape: Shape) -> Callable[[], np.ndarray]:
    """What makes the values. Their key is drawn now, so that it does not matter when, or whether, it is called."""
    if filler.type not in _FILLERS:
        raise DefinitionError(f'there is no filler "{filler.type}".', remedy=f"Use one of {', '.join(_FILLERS)}.")
    if filler.sparse >= 0 and filler.type != "gaussian":
        raise DefinitionError("only the gaussian filler can be sparse.")
    if filler.type == "bilinear" and (len(shape) != 4 or shape[2] != shape[3]):
        raise DefinitionError(f"the bilinear filler needs square filters, not a weight of shape {shape}.")
    with eagerly():
        key = ops.random.next_key()

    def fill() -> np.ndarray:
        with eagerly():
            return np.asarray(_FILLERS[filler.type](filler, key, shape), np.float32).reshape(shape)

    return fill
