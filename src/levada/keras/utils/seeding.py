"""Making a run repeat."""

import random

import numpy as np

from levada import ops


def set_random_seed(seed: int) -> None:
    """Seed Python, NumPy and Levada."""
    random.seed(seed)
    np.random.seed(seed)
    ops.random.set_seed(seed)
