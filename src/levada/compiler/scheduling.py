"""Scheduling: chain tasks into regions, which is tiling and fusion across kernels, and divide them among threads.

A region's rows are cut into chunks, and a thread takes a chunk through all of the region's kernels. So what one
kernel writes is still in that core's cache for the next, and the only barriers are between regions.
"""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from levada.compiler.machine import L1_BYTES, L2_BYTES, L3_BYTES_PER_CYCLE, LONG_CYCLES, Machine, bytes_of
from levada.compiler.tasks import Task
from levada.core.sizes import Extent, Size, ceil_div, estimate, exact_quotient, gcd, maximum, minimum, round_up
from levada.core.tensor import Tensor

FORK_CYCLES = 4000
"""The fork-join overhead: starting other threads on a region, moving its data to them, and waiting for them."""

CALL_CYCLES = 60
SMALL_CYCLES = 16 * FORK_CYCLES

LOAD_PER_CYCLE = 4096
"""The units of `Region.load` in a cycle. They are so fine that one element of any task costs a whole number."""

_CHUNKS_PER_THREAD = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 256)


class _Work(NamedTuple):
    """The cost model of a region, at estimated sizes."""

    units: int
    cycles: float
    per_chunk: float
    """The overhead of each chunk, in cycles: calling the kernels, and fetching their weights again."""
    footprint: int
    """The largest working set of one task, in bytes, counting only the buffers that its rows divide."""
    handed: int = 0
    """The bytes that tasks pass to one another, which cost time unless a chunk's part of them stays in cache."""

    @staticmethod
    def of(task: Task) -> "_Work":
        common = bytes_of(task.reads - task.local)
        fetching = common / 2 / L3_BYTES_PER_CYCLE if common > L1_BYTES else 0
        return _Work(estimate(task.rows), task.cycles, CALL_CYCLES + fetching, bytes_of(task.local))

    def joined(self, other: "_Work", units: int, handed: int) -> "_Work":
        footprint = max(self.footprint, other.footprint)
        return _Work(
            units, self.cycles + other.cycles, self.per_chunk + other.per_chunk, footprint, self.handed + handed
        )

    def spill(self, size: int, share: float) -> float:
        return 2 * size * min(1, self.footprint * share / L2_BYTES) / L3_BYTES_PER_CYCLE

    def time(self, step: int, threads: int, waste: float = 0) -> float:
        share = step / self.units
        chunk = self.per_chunk + waste + (self.cycles + self.spill(self.handed, share)) * share
        # A straggler delays the other threads by a part of a chunk.
        return chunk * ceil_div(ceil_div(self.units, step), threads) + (FORK_CYCLES + chunk / 16) * (threads > 1)

    def divisions(self, threads: int, multiple: int = 1) -> set[tuple[int, int]]:
        """The candidate pairs of a chunk size and a number of threads."""
        counts = [threads * count for count in _CHUNKS_PER_THREAD] if self.cycles > FORK_CYCLES else []
        steps = {min(round_up(ceil_div(self.units, count), multiple), self.units) for count in counts}
        return {(self.units, 1), *((step, threads) for step in steps)}

    def best_time(self, threads: int) -> float:
        return min(self.time(*division) for division in self.divisions(threads))

    def is_worth_cutting(self, handed: int, threads: int) -> bool:
        """Whether one chunk would delay Ctrl-C, and spilling `handed` bytes instead costs next to nothing."""
        if self.cycles <= max(LONG_CYCLES, 1000 * self.spill(handed, 1)):
            return False
        step, _ = min(self.divisions(threads), key=lambda division: self.time(*division))
        return self.cycles * step / self.units > LONG_CYCLES


class Region:
    """Tasks that run together chunk by chunk. Their rows divide into `units` equal parts; a chunk has `step`."""

    def __init__(self, task: Task, aliases: Mapping[Tensor, Tensor]) -> None:
        self.tasks = [task]
        self.work = _Work.of(task)
        self.units = self.step = task.rows
        self.threads = 1
        self._aliases = aliases
        self.touched, self.written, self._shared = self._memory(task)

    @property
    def chunks(self) -> Extent:
        return ceil_div(self.units, self.step)

    @property
    def is_fixed(self) -> bool:
        return not any(isinstance(task.volume, Size) or isinstance(task.rows, Size) for task in self.tasks)

    @property
    def load(self) -> Extent:
        """The region's cost, as an expression of the symbolic sizes."""
        return sum(math.ceil(LOAD_PER_CYCLE * x.cycles / estimate(x.volume)) * x.volume for x in self.tasks)

    def _memory(self, task: Task) -> list[set[Tensor]]:
        """The buffers that the task accesses, that it writes, and that it accesses outside a row's own slice."""
        parts = task.buffers, task.writes, set(task.buffers) - task.local
        return [{self._aliases.get(x, x) for x in part} for part in parts]

    def take(self, task: Task, threads: int, first: bool = False) -> bool:
        """Add a task at the end, or the start, if that is legal and no slower. Return whether it was added."""
        if task.kernel is None or self.tasks[0].kernel is None:
            return False
        touched, written, shared = self._memory(task)
        contested = touched & self.written | written & self.touched
        if contested & (shared | self._shared):
            return False
        own, units, handed = _Work.of(task), gcd(self.units, task.rows), bytes_of(contested)
        together = self.work.joined(own, estimate(units), handed)
        apart = self.work.best_time(threads) + own.best_time(threads) + together.spill(handed, 1 / threads)
        if together.best_time(threads) > apart + CALL_CYCLES or together.is_worth_cutting(handed, threads):
            return False
        self.tasks.insert(0 if first else len(self.tasks), task)
        self.work, self.units, self.step = together, units, units
        self.touched |= touched
        self.written |= written
        self._shared |= shared
        return True

    def divide(self, threads: int) -> None:
        """Choose the chunk size, and whether the region runs in parallel."""
        work, shares = self.work, {task: estimate(exact_quotient(task.rows, self.units)) for task in self.tasks}
        heaviest = max(self.tasks, key=lambda task: task.cycles)

        def time(division: tuple[int, int]) -> tuple[float, int]:
            waste = sum(x.cycles / estimate(x.rows) * (-division[0] * shares[x] % x.grain) for x in self.tasks)
            return work.time(*division, waste), division[0]

        multiple = heaviest.grain // math.gcd(heaviest.grain, shares[heaviest])
        self.step, self.threads = min(work.divisions(threads) | work.divisions(threads, multiple), key=time)
        if not self.is_fixed:
            self._divide_symbolically(threads, heaviest)

    def _divide_symbolically(self, threads: int, heaviest: Task) -> None:
        """Generalize that choice to symbolic sizes: go parallel once it pays, and keep the cost of a chunk."""
        load, likely = self.load, estimate(self.load)
        least = 3 * FORK_CYCLES * LOAD_PER_CYCLE
        least = min(least, likely) if self.threads > 1 else max(least, 2 * likely)
        rounds = ceil_div(ceil_div(self.work.units, self.step), threads)
        roomy = max(likely, likely * threads * (L2_BYTES // 4) // max(self.work.footprint, 1))
        helpers = minimum(load // least, 1) * (threads - 1)
        chunks = (1 + helpers) * ceil_div(load, ceil_div(likely, rounds) if rounds > 1 else roomy)
        # A chunk takes as many units as fit in its last tile. Rounding up further could leave threads idle.
        share = maximum(exact_quotient(heaviest.rows, self.units), 1)
        step = minimum(round_up(ceil_div(self.units, chunks) * share, heaviest.grain) // share, self.units)
        self.step, self.threads = maximum(step, 1), threads


Wave = list[Region]
"""The work between two barriers: one region, or several independent ones that each run on a single thread."""


def _levels(regions: Iterable[Region]) -> list[Wave]:
    """Group regions by dependency level. Each follows the last with which it has a read or write hazard."""
    levels: list[Wave] = []
    touched: dict[Tensor, int] = {}  # How many levels it takes until each tensor has been touched, or written.
    written: dict[Tensor, int] = {}
    for region in regions:
        level = max([0, *(written.get(x, 0) for x in region.touched), *(touched.get(y, 0) for y in region.written)])
        if level == len(levels):
            levels.append([])
        levels[level].append(region)
        touched.update({x: max(level + 1, touched.get(x, 0)) for x in region.touched})
        written.update(dict.fromkeys(region.written, level + 1))
    return levels


def _waves(regions: Sequence[Region], threads: int) -> Iterator[Wave]:
    """Inter-op parallelism: run independent neighbours side by side if they are too small to fill the cores."""
    for is_small, neighbours in itertools.groupby(
        regions, lambda x: 0 < x.work.cycles < SMALL_CYCLES and x.is_fixed
    ):
        for wave in _levels(neighbours) if is_small else ([region] for region in neighbours):
            cycles = [region.work.cycles for region in wave]
            together = max(*cycles, sum(cycles) / threads) + FORK_CYCLES
            if len(wave) > 1 and together < sum(region.work.best_time(threads) for region in wave):
                yield wave
                continue
            for region in wave:
                region.divide(threads)
                yield [region]


def _predecessors(tasks: Sequence[Task], aliases: Mapping[Tensor, Tensor]) -> dict[Task, list[Task]]:
    readers: dict[Tensor, list[Task]] = defaultdict(list)
    writers: dict[Tensor, list[Task]] = defaultdict(list)
    fallible: list[Task] = []
    last_effect: list[Task] = []
    found = {}
    for task in tasks:
        before = [writer for x in task.buffers for writer in writers[aliases.get(x, x)]]
        for old in (aliases[y] for y in task.buffers if y in task.writes and y in aliases):
            before += readers[old] + fallible
        if task.nodes[0].primitive.effectful:
            before, last_effect = before + last_effect, [task]
        found[task] = list(dict.fromkeys(before))
        for x in task.buffers:
            (writers if x in task.writes else readers)[aliases.get(x, x)].append(task)
        if task.kernel is None:
            fallible.append(task)
    return found


class _Order:
    """An ordered list of regions. Each has a rank between its neighbours', so bisection finds its position."""

    def __init__(self) -> None:
        self.items: list[Region] = []
        self._ranks: dict[Region, Fraction] = {}

    def insert(self, position: int, region: Region) -> None:
        around = [self._ranks[other] for other in self.items[max(position - 1, 0) : position + 1]]
        if len(around) == 2:
            self._ranks[region] = (around[0] + around[1]) / 2
        else:
            self._ranks[region] = sum(around, Fraction(1 if position else -1))
        self.items.insert(position, region)

    def last_of(self, regions: Iterable[Region]) -> int:
        """Return the position of the last of these regions, or -1 if there are none."""
        last = max((self._ranks[region] for region in regions), default=None)
        return -1 if last is None else bisect.bisect_left(self.items, last, key=self._ranks.__getitem__)


def schedule(tasks: Sequence[Task], aliases: Mapping[Tensor, Tensor], machine: Machine) -> list[Wave]:
    """Group tasks into regions and waves. `aliases` maps each tensor written in place to the one it overwrites."""
    if machine.is_gpu:
        return [[Region(task, aliases)] for task in tasks]
    predecessors, threads = _predecessors(tasks, aliases), machine.threads
    needed = {earlier for before in predecessors.values() for earlier in before}
    regions = _Order()
    homes: dict[Task, Region] = {}
    for task in tasks:
        if task in needed and not predecessors[task] and task.kernel is not None:
            continue  # A source task, such as weight packing, waits for its first user, so no chain is broken.
        latest = regions.last_of(homes[earlier] for earlier in predecessors[task] if earlier in homes)
        if latest < 0 or not regions.items[latest].take(task, threads):
            # A task with small outputs runs early: that frees its inputs, and its users may join a chain.
            made, used = bytes_of(task.writes), bytes_of(task.reads)
            latest = latest + 1 if 2 * made <= max(used, L1_BYTES) else len(regions.items)
            regions.insert(latest, Region(task, aliases))
        home = homes[task] = regions.items[latest]
        for waiting in (earlier for earlier in predecessors[task] if earlier not in homes):
            homes[waiting] = home if home.take(waiting, threads, first=True) else Region(waiting, aliases)
            if homes[waiting] is not home:
                regions.insert(latest, homes[waiting])
    return list(_waves(regions.items, threads))
