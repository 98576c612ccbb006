"""A graph's seed, and the random ops that had other names."""

from levada import ops, tf
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._spelling import respelled

multinomial = respelled(tf.random.categorical, "logits num_samples seed name output_dtype=dtype")
poisson = respelled(tf.random.poisson, "lam shape dtype seed name")


def set_random_seed(seed: int | None) -> None:
    """For the ops that the default graph gets from now on, and for eager code."""
    get_default_graph().seed = seed
    ops.random.set_seed(seed)
