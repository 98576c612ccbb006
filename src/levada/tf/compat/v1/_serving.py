"""Which store a session's target means: that of servers in this process, or that of a cluster of MPI ranks."""

import functools
from typing import Any

from levada.distribute.launching import JobError, launched_size
from levada.tf.compat.v1._store import Store
from levada.tf.errors import NotFoundError

shared_stores: dict[str, Store] = {}
"""By target."""

advice: dict[str, str] = {}
"""For the targets of a cluster that lacks tasks, how to start all of them."""

_joined: list[Any] = []


def join_cluster(task: tuple[str, int] | None, target: str | None) -> Any:
    """Every rank does this once, with its server or its first session."""
    from levada.distribute.tasks import Cluster, Task
    from levada.distribute.world import world

    if not _joined:
        _joined.append(Cluster(world(), task and Task(*task), target))  # type: ignore[arg-type]
    elif task not in (None, _joined[0].own):
        raise JobError(
            f"This rank is already {_joined[0].own or 'a client'}.", remedy="Start one rank for each task."
        )
    return _joined[0]


@functools.cache
def _on_cluster(target: str) -> Store | None:
    from levada.tf.compat.v1._cluster_store import ClusterStore

    cluster = join_cluster(None, None)
    return ClusterStore(cluster, cluster.addresses[target]) if target in cluster.addresses else None


def store_for(target: str) -> Store:
    if not target:
        return Store()
    if store := shared_stores.get(target) or (_on_cluster(target) if launched_size() > 1 else None):
        return store
    raise NotFoundError(
        f"Nothing serves the target {target!r}.",
        remedy=advice.get(target, "Start a `tf.train.Server` for it, in this process or in this MPI job."),
    )
