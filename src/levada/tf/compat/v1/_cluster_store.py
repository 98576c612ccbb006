"""The values of a session on a cluster: each variable and shared queue lives in its task, under its name."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from levada.core.places import Place
from levada.core.variable import Variable
from levada.distribute.tasks import Cluster, Name, RemoteCell, RemoteThing, Task
from levada.tf.compat.v1._store import RandomState, Store, Stored


class ClusterStore(Store):
    """`target` has the variables for which no task was asked."""

    def __init__(self, cluster: Cluster, target: Task) -> None:
        super().__init__()
        self._cluster, self._target = cluster, target
        self._resolve = functools.cache(lambda task, place, soft: cluster.call(task, "resolve", place, soft))

    def _home(self, variable: Variable) -> tuple[Task, Name] | None:
        if not isinstance(variable, Stored) or isinstance(variable, RandomState):
            return None
        name = Name(variable.name, variable.dtype.name, variable.type.shape)
        return self._cluster.task_of(variable.place or Place(), self._target), name

    def choose(self, place: Place | None, soft: bool) -> Place | None:
        """An op for which no task was asked runs in this process."""
        if place is None or (place.job is None and place.task is None):
            return super().choose(place, soft)
        if (task := self._cluster.task_of(place, self._target)) == self._cluster.own:
            return super().choose(place, soft)
        return self._resolve(task, place.local, soft)._replace(job=task.job, task=task.number)

    def _new_twin(self, variable: Stored) -> Variable:
        if (home := self._home(variable)) is None:
            return super()._new_twin(variable)
        task, name = home
        if task == self._cluster.own:
            return self._cluster.host.variable(name)
        twin = super()._new_twin(variable)
        twin.cell = RemoteCell(self._cluster, task, name)  # type: ignore[assignment]
        twin.place = self.choose(Place(task.job, task=task.number).within(variable.place), soft=True)
        return twin

    def is_initialized(self, variable: Variable) -> bool:
        if (home := self._home(variable)) is not None and self._cluster.call(home[0], "is_initialized", home[1]):
            self.initialized.add(variable)
        return super().is_initialized(variable)

    def mark(self, variables: Iterable[Variable]) -> None:
        for task, name in filter(None, map(self._home, set(variables) - self.initialized)):
            self._cluster.call(task, "mark", name)
        super().mark(variables)

    def shared(self, key: Any, place: Place | None, make: Callable[[], Any]) -> Any:
        if (task := self._cluster.task_of(place or Place(), self._target)) == self._cluster.own:
            return self._cluster.host.thing(key, make)
        return RemoteThing(self._cluster, task, key, make)
