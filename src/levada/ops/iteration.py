"""`for` loops over what only gives its items when a graph runs, such as a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.shapes import Dims


class Traversable:
    """What a graph can loop over, though it is not a tensor."""

    def for_each(
        self,
        step: Callable[[Any, Any], Any],
        start: Any,
        condition: Callable[[Any], Any] | None = None,
        invariants: Sequence[Dims | None] | None = None,
    ) -> Any:
        """Replace a nest with `step` of it and of each item, as `while_loop` would, and return the last one.

        `step` is traced once. No further item is taken once `condition` of the nest fails.
        """
        raise NotImplementedError

    def zipped(self, *others: Any) -> "Traversable":
        """What the builtin `zip` gives in a graph."""
        raise NotImplementedError

    def enumerated(self, start: Any = 0) -> "Traversable":
        """What the builtin `enumerate` gives in a graph. The numbers are int64."""
        return _Enumerated(self, start)


@dataclass(frozen=True)
class _Enumerated(Traversable):
    items: Traversable
    first: Any

    def for_each(
        self,
        step: Callable[[Any, Any], Any],
        start: Any,
        condition: Callable[[Any], Any] | None = None,
        invariants: Sequence[Dims | None] | None = None,
    ) -> Any:
        return self.items.for_each(
            lambda state, item: (state[0] + 1, step(state[1], (state[0], item))),
            (convert(self.first, dtypes.int64), start),
            condition and (lambda state: condition(state[1])),
            None if invariants is None else [(), *invariants],
        )[1]
