"""Clusters. A server runs in its program's own process, so all tasks of a cluster must start there."""

import itertools
import threading
from collections.abc import Callable, Mapping
from typing import Any

from levada.tf._conventions import UnsupportedError
from levada.tf.compat.v1._session import shared_stores
from levada.tf.compat.v1._store import Store

_serial_numbers = itertools.count(1)
_started: set[str] = set()
"""The target of every server in this process."""


class ClusterSpec:
    def __init__(self, cluster: Any) -> None:
        jobs = cluster.as_dict() if isinstance(cluster, ClusterSpec) else cluster
        self._jobs = {job: dict(x if isinstance(x, Mapping) else enumerate(x)) for job, x in jobs.items()}

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def _tasks(self, job: str) -> dict[int, str]:
        if job not in self._jobs:
            raise ValueError(f"No such job in cluster: {job!r}.")
        return self._jobs[job]

    def num_tasks(self, job_name: str) -> int:
        return len(self._tasks(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        return sorted(self._tasks(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        if task_index not in self._tasks(job_name):
            raise ValueError(f"No task with index {task_index} in job {job_name!r}.")
        return self._jobs[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        tasks = self._tasks(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def as_dict(self) -> dict[str, Any]:
        return {job: x if None in self.job_tasks(job) else self.job_tasks(job) for job, x in self._jobs.items()}

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClusterSpec) and other._jobs == self._jobs

    def __repr__(self) -> str:
        return f"ClusterSpec({self.as_dict()})"


class Server:
    """Holds variables and queues for all sessions on its cluster. It opens no port."""

    def __init__(
        self,
        server_or_cluster_def: Any,
        job_name: str | None = None,
        task_index: int | None = None,
        protocol: Any = None,
        config: Any = None,
        start: bool = True,
    ) -> None:
        cluster = ClusterSpec(server_or_cluster_def)
        if job_name is None and len(cluster.jobs) != 1:
            raise ValueError(f"Must specify an explicit `job_name` for {cluster}.")
        job = job_name or cluster.jobs[0]
        if task_index is None and cluster.num_tasks(job) != 1:
            raise ValueError(f"Must specify an explicit `task_index` for job {job!r} of {cluster}.")
        address = cluster.task_address(job, cluster.task_indices(job)[0] if task_index is None else task_index)
        target = f"grpc://{address}" + (f".{next(_serial_numbers)}" if address.endswith(":0") else "")
        addresses = {x for name in cluster.jobs for x in cluster.job_tasks(name) if x}
        self._targets = {target, *(f"grpc://{x}" for x in addresses - {address})}
        _started.add(target)
        if self._targets <= _started:
            shared_stores.update(dict.fromkeys(self._targets, shared_stores.get(target) or Store()))
        self.target = target.encode()

    @staticmethod
    def create_local_server(config: Any = None, start: bool = True) -> "Server":
        return Server({"local": ["localhost:0"]})

    def start(self) -> None:
        """It serves from the moment that every task of its cluster has been made."""

    def join(self) -> None:
        """Wait for ever, as TensorFlow's does."""
        if elsewhere := ", ".join(sorted(self._targets - _started)):
            raise UnsupportedError(f"Levada's `tf.train.Server` cannot reach {elsewhere} in another process.")
        threading.Event().wait()


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Any = None,
    ps_strategy: Any = None,
) -> Callable[[Any], str]:
    """With one device, every choice comes to the same."""
    return lambda operation: worker_device
