"""A cluster's tasks as ranks. Each keeps variables by name, and runs the parts of graphs that it is sent."""

from __future__ import annotations

import functools
import itertools
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada.core.device import Device
from levada.core.dtypes import as_dtype
from levada.core.errors import ShapeError
from levada.core.graph import Graph
from levada.core.locks import state_lock
from levada.core.places import DeviceError, Place
from levada.core.rewriting import execute
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable, variables_of
from levada.distribute.world import NAP_SECONDS, MpiWorld
from levada.formats import graphs
from levada.nn.graph_vocabulary import LAYERS
from levada.runtime import devices

_REQUEST = 0
_TAGS = 2**15 - 1
"""The fewest that MPI promises. An answer has its request's."""


class Task(NamedTuple):
    job: str
    number: int


class Name(NamedTuple):
    """What tells a variable of a cluster."""

    name: str
    dtype: str
    shape: Any


class Host:
    """What this process keeps for the cluster. Other ranks call its methods."""

    def __init__(self) -> None:
        self._variables: dict[str, Variable] = {}
        self._initialized: set[str] = set()
        self._things: dict[Hashable, Any] = {}
        self._programs: list[Callable[[Sequence[Tensor]], Sequence[Tensor]]] = []
        self._lock = threading.RLock()

    def variable(self, name: Name) -> Variable:
        type = TensorType(as_dtype(name.dtype), name.shape)
        with self._lock:
            if name.name not in self._variables:
                self._variables[name.name] = Variable.blank(type, name.name)
            if (found := self._variables[name.name]).type != type:
                raise ShapeError(
                    f"The tasks have built different models: '{name.name}' is {found.type} and {type}."
                )
            return found

    def read(self, name: Name) -> np.ndarray:
        return self.variable(name).cell.read()

    def write(self, name: Name, array: np.ndarray) -> None:
        self.variable(name).cell.replace(array)

    def mark(self, name: Name) -> None:
        self._initialized.add(name.name)

    def is_initialized(self, name: Name) -> bool:
        self.variable(name)
        return name.name in self._initialized

    def resolve(self, place: Place, soft: bool) -> Place:
        return devices.resolve(place, soft)

    def load(self, graph_def: bytes, names: Sequence[Name], place: Place) -> int:
        graph = graphs.parse(graph_def, list(map(self.variable, names)), LAYERS)
        with self._lock:
            self._programs.append(functools.partial(execute, graph, device=devices.find(place)))
            return len(self._programs) - 1

    def run(self, program: int, arrays: Sequence[np.ndarray]) -> list[Any]:
        return [y.array for y in self._programs[program]([Tensor.of(array) for array in arrays])]

    def thing(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Shared state other than a variable, such as a queue."""
        with self._lock:
            if key not in self._things:
                self._things[key] = make()
            return self._things[key]

    def use(self, key: Hashable, make: Callable[[], Any], method: str, arguments: Sequence[Any]) -> Any:
        return getattr(self.thing(key, make), method)(*arguments)


class Cluster:
    """Making one is collective. A rank without a task is only a client."""

    def __init__(self, world: MpiWorld, own: Task | None, address: str | None) -> None:
        self.world, self.own, self.host = world, own, Host()
        members = world.gather((own, address))
        self.addresses = {address: task for task, address in members if task}
        self._ranks = {task: rank for rank, (task, _) in enumerate(members) if task}
        if twice := [task for rank, (task, _) in enumerate(members) if task and self._ranks[task] != rank]:
            raise DeviceError(f"Several processes say that they are task {twice[0].number} of {twice[0].job!r}.")
        self._tags, self._is_open = itertools.count(), True
        self._devices: dict[Place, Remote] = {}
        server = threading.Thread(target=self._serve, name="cluster", daemon=True)
        server.start()
        world.after_leaving += [lambda: setattr(self, "_is_open", False), server.join]
        devices.elsewhere = self._device

    def task_of(self, place: Place, default: Task) -> Task:
        """The task that a place names. What it leaves open is `default`'s, or else the first's."""
        job = default.job if place.job in (None, "localhost") else str(place.job)
        task = Task(job, (default.number if job == default.job else 0) if place.task is None else place.task)
        if task not in self._ranks:
            running = ", ".join(str(Place(job, task=number)) for job, number in self._ranks)
            raise DeviceError(
                f"There is no task {Place(task.job, task=task.number)}. Those that run are {running}."
            )
        return task

    def _device(self, place: Place) -> Remote | None:
        if (task := Task(str(place.job), place.task or 0)) == self.own or task not in self._ranks:
            return None
        if place not in self._devices:
            self._devices[place] = Remote(self, task, place)
        return self._devices[place]

    def call(self, task: Task, method: str, *arguments: Any) -> Any:
        """One of the methods of that task's host."""
        if task == self.own:
            return getattr(self.host, method)(*arguments)
        rank, tag = self._ranks[task], 1 + next(self._tags) % _TAGS
        sending = self.world.messages.isend((tag, method, arguments), rank, _REQUEST)
        has_failed, outcome = self._receive(rank, tag)
        sending.wait()
        if has_failed:
            raise outcome
        return outcome

    def _receive(self, rank: int, tag: int, status: Any = None) -> Any:
        """The longer nothing comes, the less often it asks. It gives None once all ranks have ended."""
        start = time.monotonic()
        while self._is_open:
            if (message := self.world.messages.improbe(rank, tag, status)) is not None:
                return message.recv()
            time.sleep(min((time.monotonic() - start) / 50, 10 * NAP_SECONDS))
        return None

    def _serve(self) -> None:
        """A request may wait for a later one, as a dequeue does, so each has a thread."""
        status = self.world.mpi.Status()
        while (request := self._receive(self.world.mpi.ANY_SOURCE, _REQUEST, status)) is not None:
            threading.Thread(target=self._answer, args=(status.source, *request), daemon=True).start()

    def _answer(self, rank: int, tag: int, method: str, arguments: Sequence[Any]) -> None:
        try:
            answer = False, getattr(self.host, method)(*arguments)
        except Exception as error:
            answer = True, error
        if self._is_open:
            self.world.messages.send(answer, rank, tag)


class Remote(Device):
    """A device of another task."""

    def __init__(self, cluster: Cluster, task: Task, place: Place) -> None:
        super().__init__()
        self._cluster, self._task, self.place = cluster, task, place

    def executable(self, graph: Graph) -> Callable[[Sequence[np.ndarray]], list[np.ndarray]]:
        names = [variable.cell.name for variable in variables_of(graph)]  # type: ignore[attr-defined]
        program = self._cluster.call(self._task, "load", graphs.serialize(graph, LAYERS), names, self.place.local)
        return lambda arrays: self._cluster.call(self._task, "run", program, list(arrays))


class RemoteCell(NamedTuple):
    """Stands for the cell of another task's variable. Compiled code never meets it, since it runs there."""

    cluster: Cluster
    task: Task
    name: Name

    @property
    def lock(self) -> Any:
        return state_lock

    def read(self) -> np.ndarray:
        return self.cluster.call(self.task, "read", self.name)

    def replace(self, array: np.ndarray) -> None:
        self.cluster.call(self.task, "write", self.name, array)


class RemoteThing:
    """Stands for what `Host.thing` keeps in another task. Only its methods can be used."""

    def __init__(self, cluster: Cluster, task: Task, key: Hashable, make: Callable[[], Any]) -> None:
        self._use = lambda method, arguments: cluster.call(task, "use", key, make, method, arguments)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._use(method, arguments)
