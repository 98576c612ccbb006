"""`mx.random`: the seed, and the draws of `mx.nd.random`."""

from typing import Any

from levada import ops
from levada.mx.nd.random import *  # noqa: F403


def seed(seed_state: int, ctx: Any = "all") -> None:
    """All contexts share one generator."""
    ops.random.set_seed(seed_state)
