"""Give every temporary a fixed offset, such that those which are alive together do not overlap."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from levada.compiler.machine import round_up
from levada.core.cell import ALIGNMENT

Key = TypeVar("Key", bound=Hashable)


class Lifetime(NamedTuple):
    first: int
    last: int
    size: int


def allocate(lifetimes: Mapping[Key, Lifetime]) -> tuple[dict[Key, int], int]:
    """The offsets and the total. In order of birth, each takes the lowest gap that fits, the larger ones first."""
    offsets: dict[Key, int] = {}
    alive: list[tuple[int, int, int]] = []  # The start, the end and the last use.
    total = 0
    for key, (first, last, size) in sorted(lifetimes.items(), key=lambda item: (item[1].first, -item[1].size)):
        alive = sorted(block for block in alive if block[2] >= first)
        size, start = round_up(size, ALIGNMENT), 0
        for taken, end, _ in alive:
            if taken - start >= size:
                break
            start = max(start, end)
        offsets[key] = start
        alive.append((start, start + size, last))
        total = max(total, start + size)
    return offsets, total
