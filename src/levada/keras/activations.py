"""Activation functions, which layers also take by name."""

# ruff: noqa: F401, F811

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, with_defaults
from levada.keras.engine.serialization import Family
from levada.keras.engine.symbolic import with_logits
from levada.nn import activations as _formulas
from levada.nn.activations import (
    celu,
    elu,
    gelu,
    glu,
    hard_shrink,
    hard_silu,
    hard_tanh,
    log_sigmoid,
    mish,
    relu6,
    selu,
    silu,
    soft_shrink,
    softsign,
    sparse_plus,
    sparse_sigmoid,
    sparsemax,
    squareplus,
    tanh_shrink,
    threshold,
)
from levada.ops import softplus

swish, hard_swish = silu, hard_silu


def linear(x: Any) -> Any:
    return x


def relu(
    x: Any, negative_slope: float = 0.0, max_value: Any = None, threshold: float = 0.0, *, alpha: float = 0.0
) -> Tensor:
    """`alpha` is Keras 2's name for `negative_slope`."""
    return _formulas.clipped_relu(x, negative_slope or alpha, max_value, threshold)


def leaky_relu(x: Any, negative_slope: float = 0.2) -> Tensor:
    return _formulas.leaky_relu(x, negative_slope)


def sigmoid(x: Any) -> Tensor:
    return with_logits(ops.sigmoid(x), x)


@with_defaults
def hard_sigmoid(x: Any, slope: float = 1 / 6) -> Tensor:
    """A line through (0, 1/2), kept within [0, 1]. Its slope is 1/6 in Keras 3, and 0.2 before."""
    return _formulas.hard_sigmoid(x, slope)


def softmax(x: Any, axis: Any = -1) -> Tensor:
    if axis in (0, -2) and convert(x).rank == 2 and not differences.SOFTMAX_OF_A_MATRIX_HAS_AN_AXIS():
        axis = -1
    probabilities = _formulas.softmax(x, axis)
    return with_logits(probabilities, x) if axis == -1 else probabilities


def log_softmax(x: Any, axis: Any = -1) -> Tensor:
    """Over one axis, several, or with None, all."""
    x = convert(x)
    return ops.log_softmax(x, axis) if isinstance(axis, int) else x - ops.logsumexp(x, axis, keepdims=True)


def tanh(x: Any) -> Tensor:
    return ops.tanh(x)


def exponential(x: Any) -> Tensor:
    return ops.exp(x)


_family = Family("activations")
serialize, deserialize = _family.serialize, _family.deserialize


def get(identifier: Any) -> Callable[..., Any]:
    """The activation that a name, a config or a function stands for."""
    return linear if identifier is None else _family.get(identifier)
