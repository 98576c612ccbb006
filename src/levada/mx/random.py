"""`mx.random`: the seed, and the draws of `mx.nd.random`."""

from typing import Any

from levada import ops
from levada.mx import nd

globals().update(vars(nd.random))


def seed(seed_state: int, ctx: Any = "all") -> None:
    """All contexts share one generator."""
    ops.random.set_seed(seed_state)
