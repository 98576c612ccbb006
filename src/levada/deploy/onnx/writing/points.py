"""Many values for the free sizes of a model, on which conditions and expressions are computed all at once."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from levada.core.formulas import Formulas
from levada.core.sizes import OPERATIONS, RELATIONS, Extent, Guard

MOST = 2**31 - 1
"""The largest free size."""

DENSE = 4100
"""Along each axis, every size up to this one is among the points."""

USUAL = (64, 32, 224, 8)
"""The sizes that a model is likeliest to take."""

_ON_ARRAYS: dict[str, Any] = OPERATIONS | {
    "maximum": np.maximum,
    "minimum": np.minimum,
    "floor_divide": lambda a, b: a // np.maximum(b, 1),
}
_SIZES = (*USUAL, *range(65, DENSE), *(2**power + 1 for power in range(12, 21)), *range(63, 0, -1))
"""The small ones come last, since they are the likeliest to be special."""


def sample(count: int) -> np.ndarray:
    """Rows of so many sizes. The first are the least likely to be a special case, with none equal or 1."""
    chance = np.random.default_rng(0)
    mixed = [chance.integers(1, most, (1000 * count, count)) for most in (4, 12, 40, 300)]
    staggered = np.outer(USUAL, range(1, count + 1))
    return np.concatenate([staggered, diagonal(count), around([USUAL[0]] * count, _SIZES), *mixed])


def diagonal(count: int) -> np.ndarray:
    """Rows of equal sizes, whose products fit in int64."""
    return np.outer([size for size in _SIZES if size < 2**15], np.ones(count, np.int64))


def around(point: Sequence[int], sizes: Iterable[int]) -> np.ndarray:
    """Each of `sizes` for each axis in turn, while the others are those of `point`, or 1."""
    column, is_moving = np.fromiter(sizes, np.int64)[:, None], np.eye(len(point), dtype=bool)
    return np.concatenate([np.where(axis, column, others) for others in (point, 1) for axis in is_moving])


def landmarks(guards: Iterable[Guard]) -> list[int]:
    """The larger sizes at which a guard may turn: those beside its constants, and beside their quotients."""
    constants = [{1, *map(abs, Formulas.of([guard.size]).constants)} - {0} for guard in guards]
    turns = {a // b for own in constants for a, b in itertools.permutations(own, 2)}
    return sorted({turn + step for turn in turns for step in (-1, 0, 1) if DENSE <= turn + step <= MOST})


def evaluate(sizes: Iterable[Extent], points: np.ndarray) -> list[np.ndarray]:
    """Each size at every point, whose columns are the symbols."""
    return [np.broadcast_to(values, len(points)) for values in Formulas.of(sizes)(list(points.T), _ON_ARRAYS)]


def passing(guards: Sequence[Guard], points: np.ndarray) -> np.ndarray:
    """Whether all of the guards hold at each point."""
    holds = np.ones(len(points), bool)
    for guard, values in zip(guards, evaluate([guard.size for guard in guards], points), strict=True):
        holds &= RELATIONS[guard.relation](values, 0)
    return holds
