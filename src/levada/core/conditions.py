"""A family's guards as plain data, which another process can impose on a family of its own."""

from collections.abc import Sequence
from typing import NamedTuple

from levada.core.formulas import Formulas
from levada.core.sizes import RELATIONS, Family, Size, structurally
from levada.core.substitution import SYMBOLIC_OPERATIONS


class Condition(NamedTuple):
    """The one result of `formulas` stands in `relation` to 0."""

    formulas: Formulas
    relation: str

    def holds(self, symbols: Sequence[int]) -> bool:
        return bool(RELATIONS[self.relation](self.formulas(symbols)[0], 0))


def conditions_of(family: Family, first: int = 0) -> list[Condition]:
    """Return a family's guards in the order in which they were added, starting at the number `first`."""
    return [Condition(Formulas.of([size]), relation) for size, relation in list(family.guards)[first:]]


def impose(family: Family, conditions: Sequence[Condition]) -> bool:
    """Add the conditions as guards and return True, unless the family's example fails one.

    They are taken in order, since a divisor is known to be positive only from an earlier one.
    """
    examples = [symbol.example for symbol in family.symbols]
    if not all(condition.holds(examples) for condition in conditions):
        return False
    for formulas, relation in conditions:
        with structurally():
            (size,) = formulas(family.symbols, SYMBOLIC_OPERATIONS)
        if isinstance(size, Size):
            family.require(size, relation)
    return True
