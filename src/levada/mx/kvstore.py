"""A store of arrays by key, for one process's contexts or, as `dist_sync`, for the ranks of an MPI job."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from levada.core.dispatch import eagerly
from levada.distribute.collectives import sum_over_ranks
from levada.distribute.team import Team
from levada.distribute.world import World, world
from levada.mx import nd, optimizer
from levada.mx.base import as_list, choose, refuse
from levada.runtime import Function

_LOCAL = ("local", "device", "nccl", "local_allreduce_cpu", "local_allreduce_device")
_DISTRIBUTED = ("dist", "dist_sync", "dist_device_sync", "dist_sync_device")


def _by_key(key: Any, value: Any) -> Iterator[tuple[Any, list[Any]]]:
    return (
        zip(key, map(as_list, value), strict=True)
        if isinstance(key, list | tuple)
        else iter([(key, as_list(value))])
    )


def _overwrite(key: Any, pushed: Any, stored: Any) -> None:
    pushed.copyto(stored)


class KVStore:
    """There are no servers: every rank keeps all values, and makes the same updates."""

    def __init__(self, name: str = "local") -> None:
        self.type = choose("kvstore", name, _LOCAL + _DISTRIBUTED)
        ranks = world() if name in _DISTRIBUTED else World()
        self.rank, self.num_workers, self._team = ranks.rank, ranks.size, Team([None], ranks)
        self._values: dict[Any, Any] = {}
        self._set_updater(_overwrite)

    @functools.cached_property
    def _sum(self) -> Function:
        ranks = self._team.world
        return Function(lambda *tensors: sum_over_ranks(ranks, tensors))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_sum"}

    def _set_updater(self, updater: Any) -> None:
        self._updater = updater

    def set_optimizer(self, chosen: optimizer.Optimizer) -> None:
        self._set_updater(optimizer.get_updater(chosen))

    def set_gradient_compression(self, compression_params: Any) -> None:
        refuse("KVStore", compression_params=compression_params)

    def _synchronize(self, arrays: Sequence[Any]) -> None:
        """Give the first rank's values to those that have not had them yet."""
        if self.num_workers > 1:
            self._team.synchronize(x._store.variable() for x in arrays)

    def _add_up(self, arrays: Sequence[Any]) -> None:
        """Replace each by its sum over the ranks."""
        if self.num_workers > 1 and arrays:
            with eagerly():
                for array, total in zip(arrays, self._sum(*[x._store.read() for x in arrays]), strict=True):
                    array._store.write(total)

    def _barrier(self) -> None:
        self._team.world.barrier()

    def init(self, key: Any, value: Any) -> None:
        new = {one: arrays[0].copy() for one, arrays in _by_key(key, value)}
        self._synchronize(list(new.values()))
        self._values |= new

    def push(self, key: Any, value: Any, priority: int = 0) -> None:
        """The arrays for one key are summed, over all ranks."""
        groups: dict[Any, list[Any]] = {}
        for one, arrays in _by_key(key, value):
            groups.setdefault(one, []).extend(arrays)
        pushed = [(one, nd.add_n(*arrays)) for one, arrays in groups.items()]
        self._add_up([total for _, total in pushed])
        for one, total in pushed:
            self._updater(one, total, choose("key", one, self._values))

    def pull(self, key: Any, out: Any = None, priority: int = 0) -> None:
        for one, arrays in _by_key(key, out):
            for array in arrays:
                choose("key", one, self._values).copyto(array)

    def pushpull(self, key: Any, value: Any, out: Any = None, priority: int = 0) -> None:
        self.push(key, value)
        self.pull(key, value if out is None else out)


create = KVStore


def store_of(kvstore: Any) -> KVStore:
    """From the `kvstore` argument of a trainer."""
    return kvstore if isinstance(kvstore, KVStore) else KVStore(kvstore or "local")
