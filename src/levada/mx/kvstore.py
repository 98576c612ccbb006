"""A store of arrays by key, within one process."""

from collections.abc import Iterator
from typing import Any

from levada.mx import nd, optimizer
from levada.mx.base import as_list, choose


def check_local(kvstore: Any) -> None:
    if isinstance(kvstore, str):
        choose("kvstore", kvstore, ("local", "device", "nccl", "local_allreduce_cpu", "local_allreduce_device"))


def _by_key(key: Any, value: Any) -> Iterator[tuple[Any, list[Any]]]:
    return (
        zip(key, map(as_list, value), strict=True)
        if isinstance(key, list | tuple)
        else iter([(key, as_list(value))])
    )


class KVStore:
    rank, num_workers = 0, 1

    def __init__(self, name: str = "local") -> None:
        check_local(name)
        self.type = name
        self._values: dict[Any, Any] = {}
        self._set_updater(lambda key, pushed, stored: pushed.copyto(stored))

    def _set_updater(self, updater: Any) -> None:
        self._updater = updater

    def set_optimizer(self, chosen: optimizer.Optimizer) -> None:
        self._set_updater(optimizer.get_updater(chosen))

    def init(self, key: Any, value: Any) -> None:
        self._values.update({one: arrays[0].copy() for one, arrays in _by_key(key, value)})

    def push(self, key: Any, value: Any, priority: int = 0) -> None:
        """Several arrays for one key are summed."""
        for one, arrays in _by_key(key, value):
            self._updater(one, nd.add_n(*arrays), choose("key", one, self._values))

    def pull(self, key: Any, out: Any = None, priority: int = 0) -> None:
        for one, arrays in _by_key(key, out):
            for array in arrays:
                choose("key", one, self._values).copyto(array)


create = KVStore
