"""Where Keras's random draws get their keys."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.core.dispatch import context, eagerly
from levada.core.dtypes import as_dtype
from levada.core.tensor import Tensor
from levada.keras.dialects import Dialect, current, differences
from levada.keras.engine.settings import call_state, settings


@dataclass(frozen=True)
class Op:
    """The seed of a function of `keras.backend`, which stands for one of TensorFlow's random ops."""

    seed: int | None
    kind: str
    dtype: Any

    def next_key(self) -> Tensor:
        dialect, seed = current(), self.seed
        if seed is None and differences.SOURCE_OF_SEEDS.value_in(dialect) == "numpy":
            if context.trace is None:
                return unseeded_key(dialect)
            seed = default_seed(dialect)
        is_alone = context.trace is None and not call_state.depth
        if seed is not None and is_alone and differences.EACH_CALL_MAKES_AN_OP(dialect):
            return key_of(seed)
        return ops.random.op_key(seed, self.kind, as_dtype(self.dtype or settings.floatx))


def key_of(seed: Any) -> Tensor:
    """An integer always gives the same key. A generator gives its next, and None that of the shared stream."""
    if isinstance(seed, ops.random.Generator | Op):
        return seed.next_key()
    return ops.random.next_key() if seed is None else ops.random.key_from(seed)


def numpy_seed() -> int:
    return int(np.random.randint(10**7))


def default_seed(dialect: Dialect) -> int | None:
    """The seed that this Keras picks when it is given none, or None where the shared stream serves.

    Keras 2 asks NumPy, so `np.random.seed` makes a run repeat. Keras 3 asks Python's `random`, and so does Levada
    until the shared stream has a seed. No result but the values of draws depends on this, so a guess never warns.
    """
    match differences.SOURCE_OF_SEEDS.value_in(dialect):
        case "numpy":
            return numpy_seed()
        case "python" if not ops.random.is_seeded():
            return random.randint(1, 10**9)
    return None


def unseeded_key(dialect: Dialect) -> Tensor:
    """A new key. Where Keras picks the seed, it is a constant even while a graph is being built."""
    if differences.SOURCE_OF_SEEDS.value_in(dialect) == "tensorflow":
        return ops.random.next_key()
    with eagerly():
        return key_of(default_seed(dialect))
