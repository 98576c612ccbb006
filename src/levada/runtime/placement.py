"""Device placement: this process's devices, which one a place names, and where a graph's nodes run."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from levada.core.device import Device
from levada.core.dispatch import Context, context, using
from levada.core.graph import Graph, Node
from levada.core.places import FIRST_CPU, DeviceError, Place
from levada.core.sizes import FreeSizeError
from levada.core.substitution import sizes_in
from levada.core.variable import Stateful
from levada.runtime.device import Compiling, Cpu, Gpu

if TYPE_CHECKING:
    from levada.runtime.program import Executable

MOST_CPUS = 256


class SoftPlacementWarning(UserWarning):
    """A device is missing, and another does its work."""


class Devices:
    def __init__(self) -> None:
        self.cpus = 1
        """The number of logical CPU devices, among which the threads are divided."""
        self.threads: int | None = None
        """The threads of all CPU devices together. None means as many as the environment allows."""
        self.visible_cards: list[int] | None = None
        """The physical GPUs that are GPU:0, GPU:1 and so on. None means this process's share of them all."""
        self.turn = 0, 1
        """This process's local rank, and the number of ranks on this machine."""
        self.is_soft = True
        """Soft placement: whether a missing device is replaced by another, unless the caller says otherwise."""
        self.make_cpu: Callable[..., Cpu] = Cpu
        self.elsewhere: Callable[[Place], Device | None] = lambda place: None
        """Returns the remote device that a place names, or None if the place is in this process."""
        self.made: dict[tuple[Any, ...], Device] = {}

    def configure(self, cpus: int | None = None, threads: int | None = None) -> None:
        """Set the number of CPU devices and of threads (0 for the default). Functions are then compiled again."""
        if cpus is not None and not 1 <= cpus <= MOST_CPUS:
            raise DeviceError(f"There can be 1 to {MOST_CPUS} logical CPU devices, not {cpus}.")
        if threads is not None and threads < 0:
            raise DeviceError(f"The number of threads cannot be {threads}.")
        settings = cpus or self.cpus, self.threads if threads is None else threads or None
        if settings != (self.cpus, self.threads):
            self.cpus, self.threads = settings
            if Context.device.place.kind == "CPU":
                self.use(FIRST_CPU)

    def all_cards(self) -> range:
        from levada.backends.cuda import card

        return range(card.survey().cards)

    def cards(self) -> list[int]:
        """This process's GPUs. Each rank takes equally many; if there are more ranks than GPUs, they share."""
        if self.visible_cards is not None:
            return self.visible_cards
        (own, ranks), count = self.turn, len(self.all_cards())
        each = max(1, count // ranks)
        return [(own * each + number) % count for number in range(each if count else 0)]

    def take_turn(self, own: int, ranks: int) -> None:
        self.turn = own, ranks
        if Context.device.place.kind == "GPU":
            self.use(Context.device.place)

    def listed(self, kind: str | None = None) -> list[Place]:
        kinds = [x for x in ("CPU", "GPU") if kind in (None, x)]
        return [Place(kind=x, number=n) for x in kinds for n in range(self._count(x))]

    def _count(self, kind: str) -> int:
        return self.cpus if kind == "CPU" else len(self.cards()) if kind == "GPU" else 0

    def resolve(self, place: Place, soft: bool | None = None) -> Place:
        """Find the local device that does a place's work. A place without a kind means the default device."""
        default = Context.device.place
        if place.kind is None:
            return default
        wanted = Place(kind=place.kind.removeprefix("XLA_"), number=place.number or 0)
        if (wanted.number or 0) < self._count(wanted.kind or ""):
            return wanted
        problem, remedy = self._lacking(wanted)
        if not (self.is_soft if soft is None else soft) and os.environ.get("LEVADA_SOFT_PLACEMENT") != "1":
            raise DeviceError(problem, remedy=f"{remedy}\n  Or use another device: `levada run --soft-placement`.")
        other = wanted._replace(number=0) if self._count(wanted.kind or "") else default
        warnings.warn(f"{problem} Its ops run on {other}. {remedy}", SoftPlacementWarning, stacklevel=2)
        return other

    def _lacking(self, place: Place) -> tuple[str, str]:
        from levada.backends.cuda import card

        problem = f"There is no device {place}"
        if place.kind == "CPU":
            return f"{problem}.", "Make more with `tf.config.set_logical_device_configuration`, or `device_count`."
        if place.kind == "GPU" and not (survey := card.survey()).cards:
            return f"{problem}: {survey.problem}", survey.remedy
        return f"{problem}.", f"There are {', '.join(map(str, self.listed()))}."

    def find(self, place: Place, soft: bool | None = None) -> Device:
        if place.job is not None and (device := self.elsewhere(place)) is not None:
            return device
        place = self.resolve(place, soft)
        return Context.device if place == Context.device.place else self._device(place)

    def _device(self, place: Place) -> Device:
        key: tuple[Any, ...]
        if place.kind == "GPU":
            key = Gpu, place, self.cards()[place.number or 0]
        else:
            key = self.make_cpu, None, self.threads, place, self.cpus
        if key not in self.made:
            self.made[key] = key[0](*key[1:])
        return self.made[key]

    def use(self, place: Place, soft: bool = False) -> None:
        """Make a device the default of every thread."""
        Context.device = self._device(self.resolve(place, soft))


devices = Devices()


@contextmanager
def on(place: Place | None, soft: bool | None = None) -> Iterator[None]:
    """A device scope: eager ops in the block run there, and new nodes remember it. None clears the request."""
    place = place and place.within(context.place)
    device = devices.find((place or Place()).local, soft) if context.is_eager else context.device
    with using(place=place, device=device):
        yield


def placed(graph: Graph, caller: Compiling) -> Executable:
    """Compile a static graph of native nodes for the devices that they ask for. Unplaced ones go to `caller`."""
    variables = [node.primitive.variable for node in graph.nodes if isinstance(node.primitive, Stateful)]
    homes = {x.place for x in variables if x.place is not None and x.place.job is not None}
    remote = {place: device for place in homes if (device := devices.elsewhere(place)) is not None}
    found: dict[Place | None, Any] = {None: caller}
    for place in {node.place for node in graph.nodes if node.place and not node.primitive.effectful}:
        device = devices.find(place)
        is_open = place.kind is None and device.place.job is None
        found[place] = caller if is_open or device.place == caller.place else device

    def device_of(node: Node) -> Any:
        if isinstance(node.primitive, Stateful):
            return remote.get(node.primitive.variable.place)  # type: ignore[arg-type]
        return None if node.primitive.effectful else found[node.place]

    used = {found[node.place] for node in graph.nodes if not node.primitive.effectful} or {caller}
    if (len(used) > 1 or remote or not getattr(next(iter(used)), "has_free_sizes", False)) and sizes_in(graph):
        raise FreeSizeError("Only a graph that runs on one CPU device can have free sizes.")
    if Compiling.logs:
        for node in graph.nodes:
            Compiling.log(node.primitive, (device_of(node) or caller).place)
    if len(used) == 1 and not remote and (only := used.pop()).place.job is None:
        return only.executable(graph)

    from levada.runtime.partitioned import Partitioned

    return Partitioned(graph, device_of, caller)
