"""Activation functions, which layers also take by name."""

from collections.abc import Callable, Mapping
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, with_defaults
from levada.keras.engine import serialization
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.engine.symbolic import with_logits
from levada.keras.ops._promotion import floating
from levada.nn import activations as _formulas
from levada.nn.activations import (
    celu as celu,
    elu as elu,
    gelu as gelu,
    glu as glu,
    hard_tanh as hard_tanh,
    log_sigmoid as log_sigmoid,
    mish as mish,
    relu6 as relu6,
    silu as silu,
    sparsemax as sparsemax,
    tanh_shrink as tanh_shrink,
    threshold as threshold,
)
from levada.ops import softplus as softplus


def linear(x: Any) -> Any:
    return x


def relu(
    x: Any, negative_slope: float = 0.0, max_value: Any = None, threshold: float = 0.0, *, alpha: float = 0.0
) -> Tensor:
    """`alpha` is Keras 2's name for `negative_slope`."""
    return _formulas.clipped_relu(x, negative_slope or alpha, max_value, threshold)


def leaky_relu(x: Any, negative_slope: float = 0.2) -> Tensor:
    return _formulas.leaky_relu(floating(x), negative_slope)


def selu(x: Any) -> Tensor:
    return _formulas.selu(floating(x))


def sigmoid(x: Any) -> Tensor:
    x = floating(x)
    return with_logits(ops.sigmoid(x), x) if differences.ACTIVATIONS_KEEP_LOGITS.quietly() else ops.sigmoid(x)


@with_defaults
def hard_sigmoid(x: Any, slope: float = 1 / 6) -> Tensor:
    """A line through (0, 1/2), kept within [0, 1]. Its slope is 1/6 in Keras 3, and 0.2 before."""
    return _formulas.hard_sigmoid(floating(x), slope)


def sparse_sigmoid(x: Any) -> Tensor:
    return _formulas.sparse_sigmoid(floating(x))


def hard_silu(x: Any) -> Tensor:
    return _formulas.hard_silu(floating(x))


def hard_shrink(x: Any, threshold: float = 0.5) -> Tensor:
    return _formulas.hard_shrink(floating(x), threshold)


def soft_shrink(x: Any, threshold: float = 0.5) -> Tensor:
    return _formulas.soft_shrink(floating(x), threshold)


def softsign(x: Any) -> Tensor:
    return _formulas.softsign(floating(x))


def sparse_plus(x: Any) -> Tensor:
    return _formulas.sparse_plus(floating(x))


def squareplus(x: Any, b: float = 4) -> Tensor:
    return _formulas.squareplus(floating(x), b)


def softmax(x: Any, axis: Any = -1) -> Tensor:
    """Over one axis, several, or with None, all."""
    x = floating(x)
    if x.ndim == 2 and axis in (0, -2) and not differences.SOFTMAX_OF_A_MATRIX_HAS_AN_AXIS():
        axis = -1
    row = differences.ACTIVATIONS_KEEP_LOGITS if x.ndim == 2 else differences.SOFTMAX_OF_ANY_RANK_KEEPS_LOGITS
    probabilities = _formulas.softmax(x, list(range(x.rank)) if axis is None else axis)
    return with_logits(probabilities, x) if isinstance(axis, int) and row.quietly() else probabilities


def log_softmax(x: Any, axis: Any = -1) -> Tensor:
    """Over one axis, several, or with None, all."""
    x = floating(x)
    return ops.log_softmax(x, axis) if isinstance(axis, int) else x - ops.logsumexp(x, axis, keepdims=True)


def tanh(x: Any) -> Tensor:
    return ops.tanh(floating(x))


def exponential(x: Any) -> Tensor:
    return ops.exp(floating(x))


swish, hard_swish = silu, hard_silu


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "activations")


def get(identifier: Any) -> Callable[..., Any]:
    """The activation that a name, a config or a function stands for."""
    return linear if identifier is None else serialization.identify(identifier, "activations")
