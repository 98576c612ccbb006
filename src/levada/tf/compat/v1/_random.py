"""A graph's seed, and the random ops that had other names."""

from typing import Any

from levada import ops, tf
from levada.core.tensor import Tensor
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._old_keywords import one_of


def multinomial(
    logits: Any,
    num_samples: Any,
    seed: Any = None,
    name: str | None = None,
    output_dtype: Any = None,
    *,
    dtype: Any = None,
) -> Tensor:
    """Draw `num_samples` classes for each row of logits."""
    return tf.random.categorical(logits, num_samples, one_of(output_dtype=output_dtype, dtype=dtype), seed, name)


def poisson(lam: Any, shape: Any, dtype: Any = tf.float32, seed: Any = None, name: str | None = None) -> Tensor:
    return tf.random.poisson(shape, lam, dtype, seed, name)


def set_random_seed(seed: int | None) -> None:
    """For the ops that the default graph gets from now on, and for eager code."""
    get_default_graph().seed = seed
    ops.random.set_seed(seed)
