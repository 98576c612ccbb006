"""Initializers and regularizers."""

from collections.abc import Callable, Sequence
from typing import Any

from levada import ops, tf
from levada.core import dtypes
from levada.core.tensor import Operand
from levada.tf._conventions import graph_op
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._graph import GraphKeys, add_to_collection, get_collection

Regularizer = Callable[[Any], Any]
_TRUNCATED_DEVIATION = 0.87962566103423978


def variance_scaling_initializer(
    factor: float = 2.0, mode: str = "FAN_IN", uniform: bool = False, seed: Any = None, dtype: Any = dtypes.float32
) -> Any:
    """This one makes up for truncating a normal distribution with a round factor, 1.3."""
    if mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(f"Unknown mode {mode} [FAN_IN, FAN_OUT, FAN_AVG]")
    scale = factor if uniform else factor * 1.3 * _TRUNCATED_DEVIATION**2
    return initializers.variance_scaling(scale, mode.lower(), "uniform" if uniform else "normal", seed, dtype)


def xavier_initializer(uniform: bool = True, seed: Any = None, dtype: Any = dtypes.float32) -> Any:
    """An initializer whose variance is 2 over the sum of a weight's inputs and outputs."""
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


def _regularizer(name: str, each: Callable[[Any], Any], scale: Any) -> Regularizer:
    """With a scale of 0 it gives None, and so adds no loss."""
    if isinstance(scale, int):
        raise ValueError(f"scale cannot be an integer: {scale}")
    if not isinstance(scale, Operand) and scale < 0:
        raise ValueError(f"Setting a scale less than 0 on a regularizer: {scale}.")
    if not isinstance(scale, Operand) and scale == 0:
        return lambda weights: None
    penalty = graph_op(name)(lambda weights, scale: ops.reduce_sum(each(weights)) * scale)
    return lambda weights: penalty(weights, scale, name=name)


def l1_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    return _regularizer(scope or "l1_regularizer", ops.absolute, scale)


def l2_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    return _regularizer(scope or "l2_regularizer", lambda x: ops.square(x) / 2, scale)


def l1_l2_regularizer(scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None) -> Regularizer:
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope or "l1_l2_regularizer")


def sum_regularizer(regularizer_list: Sequence[Regularizer | None], scope: str | None = None) -> Regularizer:
    def total(weights: Any) -> Any:
        terms = [term for each in filter(None, regularizer_list) if (term := each(weights)) is not None]
        return tf.add_n(terms, name=scope or "sum_regularizer") if terms else None

    return total


def apply_regularization(regularizer: Regularizer, weights_list: Sequence[Any] | None = None) -> Any:
    if not (weights := weights_list or get_collection(GraphKeys.WEIGHTS)):
        raise ValueError("No weights to regularize.")
    terms = [0.0 if term is None else term for term in map(regularizer, weights)]
    add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total := tf.add_n(terms, name="get_regularization_penalty"))
    return total
