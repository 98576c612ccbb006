"""Buffer assignment: give each temporary an offset in an arena, and reuse memory where live ranges are disjoint."""

import bisect
import heapq
import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from levada.core.cell import ALIGNMENT
from levada.core.sizes import Extent, Size, estimate, grouped_sum, maximum, round_up

Key = TypeVar("Key", bound=Hashable)

_ENDLESS = 2**1024
"""The end of the last gap. Even a tensor that no memory could hold gets an offset, and fails when it is run."""


class Lifetime(NamedTuple):
    first: int
    last: int
    size: Extent


def allocate(lifetimes: Mapping[Key, Lifetime]) -> tuple[dict[Key, Extent], Extent]:
    """Return each buffer's offset, and the size of the arena."""
    is_symbolic = any(isinstance(lifetime.size, Size) for lifetime in lifetimes.values())
    return _in_slots(lifetimes) if is_symbolic else _first_fit(lifetimes)


def _in_slots(lifetimes: Mapping[Key, Lifetime]) -> tuple[dict[Key, Extent], Extent]:
    """For symbolic sizes: buffers of one size class reuse a slot that fits the largest, so any sizes fit."""
    slots: dict[Key, int] = {}
    sizes: list[Extent] = []
    alive: list[tuple[int, int, int]] = []  # A heap of the last use, the slot and its class.
    idle: dict[int, list[int]] = defaultdict(list)
    for key, (first, last, size) in sorted(lifetimes.items(), key=lambda item: item[1].first):
        while alive and alive[0][0] < first:
            _, slot, kind = heapq.heappop(alive)
            idle[kind].append(slot)
        kind = estimate(size).bit_length()
        if not idle[kind]:
            idle[kind].append(len(sizes))
            sizes.append(0)
        slots[key] = slot = idle[kind].pop()
        sizes[slot] = maximum(sizes[slot], round_up(size, ALIGNMENT))
        heapq.heappush(alive, (last, slot, kind))
    starts = list(itertools.accumulate(sizes, grouped_sum, initial=0))
    return {key: starts[slot] for key, slot in slots.items()}, starts[-1]


def _first_fit(lifetimes: Mapping[Key, Lifetime]) -> tuple[dict[Key, int], int]:
    """For fixed sizes: in order of first use, larger ones first, each buffer takes the lowest gap that fits."""
    offsets: dict[Key, int] = {}
    alive: list[tuple[int, int, int]] = []  # A heap of the last use, the start and the end.
    gaps = [(0, _ENDLESS)]  # The start and the end, in order.
    total = 0
    for key, (first, last, size) in sorted(lifetimes.items(), key=lambda item: (item[1].first, -item[1].size)):
        while alive and alive[0][0] < first:
            _release(gaps, *heapq.heappop(alive)[1:])
        size, offsets[key] = round_up(size, ALIGNMENT), 0
        if size:
            number = next(number for number, (start, end) in enumerate(gaps) if end - start >= size)
            start, end = gaps[number]
            gaps[number : number + 1] = [(start + size, end)] if start + size < end else []
            heapq.heappush(alive, (last, start, start + size))
            offsets[key], total = start, max(total, start + size)
    return offsets, total


def _release(gaps: list[tuple[int, int]], start: int, end: int) -> None:
    """Return a block to the free list, and coalesce it with adjacent gaps."""
    first = last = bisect.bisect(gaps, (start, end))
    if first and gaps[first - 1][1] == start:
        first, start = first - 1, gaps[first - 1][0]
    if gaps[last][0] == end:
        last, end = last + 1, gaps[last][1]
    gaps[first:last] = [(start, end)]
