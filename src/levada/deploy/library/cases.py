"""The few families of sizes that cover all of those within a library's bounds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from levada.core.errors import ShapeError, SymbolicValueError
from levada.core.formulas import Formulas
from levada.core.sizes import LEAST, OPERATIONS, RELATIONS, Extent, Family, Guard, Size, bounds
from levada.deploy.model import ExportError

MOST_CASES = 48
"""In how many ways a model may treat its sizes. Each that it accepts is a plan, with kernels of its own."""

MOST_TRIED = 2**20
"""At how many sets of sizes a formula may be worked out, to find its greatest value."""

_OVER_ARRAYS: dict[str, Any] = OPERATIONS | {
    "maximum": np.maximum,
    "minimum": np.minimum,
    "largest_divisor": np.vectorize(OPERATIONS["largest_divisor"]),
}

T = TypeVar("T")


class Served:
    """The sets of sizes, within the bounds, that a family serves."""

    def __init__(self, ranges: Sequence[range], sizes: Sequence[Extent], guards: Iterable[Guard]) -> None:
        grid = np.ix_(*map(np.array, ranges))
        self._symbols = [values for values, size in zip(grid, sizes, strict=True) if isinstance(size, Size)]
        self.mask = np.ones(list(map(len, ranges)), bool)
        for values, size in zip(grid, sizes, strict=True):
            self.mask &= values >= LEAST if isinstance(size, Size) else values == size
        for size, relation, _ in guards:
            with np.errstate(divide="ignore"):  # Some other guard fails there.
                self.mask &= RELATIONS[relation](Formulas.of([size])(self._symbols, _OVER_ARRAYS)[0], 0)

    def greatest(self, size: Extent) -> int:
        """A size's greatest value. Among too many sets it is that of interval arithmetic, which may be greater."""
        if not isinstance(size, Size) or np.count_nonzero(self.mask) > MOST_TRIED:
            return bounds(size)[1]
        formulas, columns = (
            Formulas.of([size]),
            [np.broadcast_to(x, self.mask.shape)[self.mask] for x in self._symbols],
        )
        parts = ([x[start : start + 2**12] for x in columns] for start in range(0, len(columns[0]), 2**12))
        return max(int(formulas(part, _OVER_ARRAYS)[0].max()) for part in parts)


def cover(
    name: str, ranges: Sequence[range], build: Callable[[Family, list[Extent]], T]
) -> Iterator[tuple[T, Served]]:
    """What `build` makes of each family, until each set of sizes is in one, or in one that it refuses as unfit.

    It is given a symbol for each size, or an int for one that is 1. The greatest sizes come first, and must fit.
    """
    left = np.ones(list(map(len, ranges)), bool)
    for count in range(MOST_CASES):
        place = np.unravel_index(left.size - 1 - left.ravel()[::-1].argmax(), left.shape)
        family, sizes = Family(shows_examples=False), list[Extent]()
        for values, number in zip(ranges, place, strict=True):
            size, least = values[number], max(values.start, LEAST)
            sizes.append(family.symbol(size, least, values[-1]) if size >= LEAST and least < values[-1] else size)
        try:
            built = [build(family, sizes)]
        except ShapeError:
            if not count:
                raise
            built = []
        except (SymbolicValueError, TypeError) as error:
            raise ExportError(f"{name} needs its sizes as numbers: {error}", remedy="Give it no bounds.") from error
        family.is_open = False
        served = Served(ranges, sizes, family.guards.values())
        yield from ((x, served) for x in built)
        left &= ~served.mask
        if not left.any():
            return
        if any(symbol.example > MOST_CASES for symbol in family.pinned) and not count:
            break
    equation = next((x for x in reversed(family.guards.values()) if x.relation == "=="), None)
    raise ExportError(
        f"{name} treats its sizes in too many ways, and a library needs a plan for each.",
        remedy="Leave out the smallest, as in `--bound length=32:512`, or fix a size that is needed as a number.",
        location=equation and equation.location,
    )
