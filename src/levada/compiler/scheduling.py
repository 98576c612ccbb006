"""Chain tasks into regions.

Threads share a region in chunks of rows, and each takes a chunk through all of the region's kernels. So what
one kernel writes is still in that core's cache for the next, and threads wait for each other only between regions.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from levada.compiler.machine import CORE_CACHE, NEAR_CACHE, SHARED_CACHE_BYTES_PER_CYCLE, ceil_div, round_up
from levada.compiler.tasks import Task
from levada.core.tensor import Tensor

FORK_CYCLES = 4000
"""What it costs to start other threads on a region, to move its data to them, and to wait for them."""

CALL_CYCLES = 60


class Region:
    """Tasks whose rows divide into `units` equal parts, of which a chunk has `step`."""

    def __init__(self, task: Task, aliases: Mapping[Tensor, Tensor]) -> None:
        self.tasks: list[Task] = []
        self.units = self.step = task.rows
        self.threads = 1
        self.cycles = 0.0
        self._aliases = aliases
        self._touched: set[Tensor] = set()
        self._written: set[Tensor] = set()
        self._shared: set[Tensor] = set()
        self.add(task)

    def _memory(self, tensors: Iterable[Tensor]) -> set[Tensor]:
        return {self._aliases.get(x, x) for x in tensors}

    def add(self, task: Task, first: bool = False) -> None:
        self.tasks.insert(0 if first else len(self.tasks), task)
        self.units = math.gcd(self.units, task.rows)
        self.cycles += task.cycles
        self._touched |= self._memory(task.buffers)
        self._written |= self._memory(task.writes)
        self._shared |= self._memory(set(task.buffers) - task.local)

    def welcomes(self, task: Task, threads: int) -> bool:
        if task.kernel is None or self.tasks[0].kernel is None:
            return False
        contested = self._memory(task.buffers) & self._written | self._memory(task.writes) & self._touched
        if contested & (self._shared | self._memory(set(task.buffers) - task.local)):
            return False

        def time(cycles: float, units: int) -> float:
            return min(cycles, cycles * ceil_div(units, threads) / units + FORK_CYCLES)

        together = time(self.cycles + task.cycles, math.gcd(self.units, task.rows))
        return together <= 1.05 * (time(self.cycles, self.units) + time(task.cycles, task.rows))

    def divide(self, threads: int) -> None:
        """Choose the size of a chunk, and whether other threads help."""
        self.step = self.units
        if self.cycles < FORK_CYCLES:
            return
        grain = max(self.tasks, key=lambda task: task.cycles)
        multiple = grain.grain // math.gcd(grain.grain, grain.rows // self.units)
        counts = [threads * count for count in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 512)]
        steps = {min(round_up(ceil_div(self.units, count), multiple), self.units) for count in counts}
        sizes = [_sizes(task) for task in self.tasks]
        options = [(self._time(step, workers, sizes), step, workers) for step in steps for workers in {1, threads}]
        _, self.step, self.threads = min([*options, (self._time(self.units, 1, sizes), self.units, 1)])

    def _time(self, step: int, threads: int, sizes: Sequence[tuple[int, int]]) -> float:
        chunk, chunks = 0.0, ceil_div(self.units, step)
        for task, (own, common) in zip(self.tasks, sizes, strict=True):
            chunk += CALL_CYCLES + task.cycles * round_up(step * task.rows // self.units, task.grain) / task.rows
            # Every chunk fetches the weights again, and one that overflows the cache fetches its own rows again.
            fetched = common / 2 if common > NEAR_CACHE else 0
            if len(self.tasks) > 1:
                share = own * step / self.units
                fetched += share * min(1, share / CORE_CACHE)
            chunk += fetched / SHARED_CACHE_BYTES_PER_CYCLE
        # A thread that is held up delays the others by a part of a chunk.
        return chunk * ceil_div(chunks, threads) + (FORK_CYCLES + chunk / 16 if threads > 1 else 0)


def _sizes(task: Task) -> tuple[int, int]:
    """The bytes that the task's rows divide among themselves, and those that all of them need."""
    return sum(x.type.nbytes for x in task.local), sum(x.type.nbytes for x in task.reads - task.local)


def _predecessors(tasks: Sequence[Task], aliases: Mapping[Tensor, Tensor]) -> dict[Task, list[Task]]:
    readers: dict[Tensor, list[Task]] = defaultdict(list)
    writers: dict[Tensor, list[Task]] = defaultdict(list)
    fallible, found = [], {}
    for task in tasks:
        before = [writer for x in task.buffers for writer in writers[x]]
        for old in (aliases[y] for y in task.buffers if y in task.writes and y in aliases):
            before += readers[old] + fallible
        found[task] = list(dict.fromkeys(before))
        for x in task.buffers:
            (writers if x in task.writes else readers)[x].append(task)
        if task.kernel is None:
            fallible.append(task)
    return found


def schedule(tasks: Sequence[Task], aliases: Mapping[Tensor, Tensor], threads: int) -> list[Region]:
    """`aliases` gives, for each tensor that is written in place, the one that it overwrites."""
    predecessors = _predecessors(tasks, aliases)
    needed = {earlier for before in predecessors.values() for earlier in before}
    regions: list[Region] = []
    homes: dict[Task, Region] = {}
    for task in tasks:
        if task in needed and not predecessors[task] and task.kernel is not None:
            continue  # Such as packing a weight: it waits for its first user, so as not to break a chain.
        placed = {homes[earlier] for earlier in predecessors[task] if earlier in homes}
        latest = next((region for region in reversed(regions) if region in placed), None) if placed else None
        if latest is not None and latest.welcomes(task, threads):
            latest.add(task)
        else:
            regions.append(latest := Region(task, aliases))
        homes[task] = latest
        for waiting in (earlier for earlier in predecessors[task] if earlier not in homes):
            if latest.welcomes(waiting, threads):
                latest.add(waiting, first=True)
                homes[waiting] = latest
            else:
                homes[waiting] = Region(waiting, aliases)
                regions.insert(regions.index(latest), homes[waiting])
    for region in regions:
        region.divide(threads)
        for task in region.tasks:
            task.chunks = ceil_div(region.units, region.step)
    return regions
