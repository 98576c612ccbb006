"""Strategies, and what a replica sees of its own."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from levada import ops, runtime
from levada.autograph import converted
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.places import Place
from levada.core.tensor import Tensor
from levada.distribute.launching import JobError
from levada.distribute.replicas import Replica, all_sum, current, within
from levada.distribute.team import Team
from levada.distribute.world import World, world
from levada.runtime import devices, placement
from levada.tf.distribute._inputs import DistributedDataset, InputContext
from levada.tf.distribute._values import ReduceOp, apart, together
from levada.tf.distribute.cluster_resolver import TFConfigClusterResolver


class ValueContext(NamedTuple):
    replica_id_in_sync_group: int = 0
    num_replicas_in_sync: int = 1


class CrossDeviceOps:
    """How TensorFlow is to add across devices. Levada has one way, so the arguments change no result."""

    def __init__(self, num_packs: int = 1, reduce_to_device: Any = None) -> None:
        pass


class Strategy(Team):
    cluster_resolver: Any = None

    def __init__(self, places: Sequence[Place | None], ranks: World) -> None:
        super().__init__(places, ranks)
        self.share_randomness()
        self.num_replicas_in_sync = self.size
        names = tuple((place or context.device.place).full_name for place in places)
        self.extended = SimpleNamespace(
            worker_devices=names,
            parameter_devices=names,
            should_checkpoint=self.is_chief,
            should_save_summary=self.is_chief,
            _in_multi_worker_mode=lambda: ranks.size > 1,
        )
        self._compiled: weakref.WeakKeyDictionary[Any, runtime.Function] = weakref.WeakKeyDictionary()

    @contextmanager
    def scope(self) -> Iterator[Strategy]:
        with within(self):
            yield self

    def run(self, fn: Callable[..., Any], args: Sequence[Any] = (), kwargs: Any = None, options: Any = None) -> Any:
        """With several replicas `fn` is traced. It is compiled if it, or its caller, is a `tf.function`."""
        if not isinstance(fn, runtime.Function) or context.trace is not None or self.size == 1:
            return self._run(fn, args, kwargs or {})
        if fn not in self._compiled:
            self._compiled[fn] = runtime.Function(functools.partial(self._run, weakref.proxy(fn)))
        return self._compiled[fn](tuple(args), kwargs or {})

    experimental_run_v2 = run

    def _run(self, fn: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        calls = apart((tuple(args), kwargs), len(self.places))
        return together(self.replicate(lambda args, kwargs: converted(fn)(*args, **kwargs), calls))

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        values = apart(value, len(self.places))
        return (value,) if len(nest.flatten(values[0])) == len(nest.flatten(value)) else tuple(values)

    unwrap = experimental_local_results

    def reduce(self, reduce_op: Any, value: Any, axis: int | None = None) -> Any:
        """A mean along an axis is over all the elements, however unevenly the replicas have them."""
        parts = apart(value, len(self.places))

        def addends(part: Any) -> Iterator[Tensor]:
            for x in map(convert, nest.flatten(part)):
                yield x if axis is None else ops.reduce_sum(x, axis)
                if is_mean:
                    yield ops.cast(1 if axis is None else ops.shape(x)[axis], x.dtype)

        is_mean = ReduceOp(reduce_op) is ReduceOp.MEAN
        totals = self.total([list(addends(part)) for part in parts])
        return nest.pack_like(parts[0], map(ops.divide, totals[::2], totals[1::2]) if is_mean else totals)

    def gather(self, value: Any, axis: int) -> Any:
        def joined(*parts: Any) -> Tensor:
            own = ops.concat(list(parts), axis)
            sizes = [None if n == axis % own.rank else size for n, size in enumerate(own.dims)]
            if self.world.size == 1:
                return own
            return ops.host_call(
                lambda x: np.concatenate(self.world.gather(x), axis), [own], [own.type.with_shape(sizes)]
            )[0]

        return nest.map_structure(joined, *apart(value, len(self.places)))

    def experimental_distribute_dataset(self, dataset: Any, options: Any = None) -> DistributedDataset:
        return DistributedDataset(dataset, self, is_own=False)

    def distribute_datasets_from_function(
        self, dataset_fn: Callable[..., Any], options: Any = None
    ) -> DistributedDataset:
        """Unless the program has set a seed, each rank's dataset is shuffled in an order of its own."""
        state, offset = ops.random.generator().state, 0 if ops.random.is_seeded() else self.world.rank
        state.assign_add(np.uint64(ops.random.stream_offset(offset)))
        try:
            return DistributedDataset(dataset_fn(InputContext.of(self)), self, is_own=True)
        finally:
            state.assign_sub(np.uint64(ops.random.stream_offset(offset)))

    experimental_distribute_datasets_from_function = distribute_datasets_from_function

    def experimental_distribute_values_from_function(self, value_fn: Callable[[ValueContext], Any]) -> Any:
        return together([value_fn(ValueContext(number, self.size)) for number in self.numbers])


def _resolved(names: Sequence[Any]) -> list[Place | None]:
    """Two missing devices may both be stood in for by one, and are still two replicas."""
    asked = [Place.parse(getattr(name, "name", name)).local for name in names]
    if not asked or len(set(asked)) < len(asked):
        raise ValueError(f"A strategy needs a list of devices without repeats, not {list(names)}.")
    return list(map(devices.resolve, asked))


def _all_gpus() -> list[Place | None]:
    return list(devices.listed("GPU")) or [None]


class MirroredStrategy(Strategy):
    """One replica on each of `devices`: by default on every GPU, or else on the CPU."""

    def __init__(
        self, devices: Sequence[Any] | None = None, cross_device_ops: Any = None, *, num_gpus: int | None = None
    ) -> None:
        names = [f"GPU:{number}" for number in range(num_gpus)] if num_gpus else devices
        super().__init__(_all_gpus() if names is None else _resolved(names), World())


class OneDeviceStrategy(Strategy):
    def __init__(self, device: str) -> None:
        super().__init__(_resolved([device]), World())

    @contextmanager
    def scope(self) -> Iterator[Strategy]:
        with placement.on(self.places[0]), super().scope():
            yield self


class MultiWorkerMirroredStrategy(Strategy):
    """Each rank of the MPI job is a worker, with a replica on each of its GPUs, or else on its CPU."""

    def __init__(
        self, cluster_resolver: Any = None, communication_options: Any = None, *, communication: Any = None
    ) -> None:
        self.cluster_resolver = (
            cluster_resolver if hasattr(cluster_resolver, "cluster_spec") else TFConfigClusterResolver()
        )
        cluster = self.cluster_resolver.cluster_spec()
        workers = sum(cluster.num_tasks(job) for job in cluster.jobs if job in ("chief", "worker"))
        if workers > 1 and workers != world().size:
            raise JobError(
                f"The cluster has {workers} workers, but this job has {world().size} process(es).",
                remedy=f"Start all of them at once, with `levada run -n {workers} SCRIPT`.",
            )
        if workers > 1 and self.cluster_resolver.task_type == "worker" and "chief" not in cluster.jobs:
            self.cluster_resolver.task_id = world().rank
        ranks = world()  # Which cards are this rank's is settled when MPI starts.
        super().__init__(_all_gpus(), ranks)


@functools.cache
def _default() -> Strategy:
    return Strategy([None], World())


def get_strategy() -> Any:
    return current.team or _default()


def has_strategy() -> bool:
    return current.team is not None


def in_cross_replica_context() -> bool:
    return current.team is not None and current.replica is None


def experimental_set_strategy(strategy: Strategy | None) -> None:
    current.team = strategy


class ReplicaContext:
    def __init__(self, replica: Replica) -> None:
        self.strategy, self.num_replicas_in_sync = replica.team, replica.team.size
        self._number = replica.number

    @property
    def replica_id_in_sync_group(self) -> Tensor:
        return convert(self._number)

    def all_reduce(self, reduce_op: Any, value: Any, options: Any = None) -> Any:
        totals = all_sum([convert(x) for x in nest.flatten(value)])
        is_mean = ReduceOp(reduce_op) is ReduceOp.MEAN
        return nest.pack_like(value, [x / self.num_replicas_in_sync if is_mean else x for x in totals])

    def all_gather(self, value: Any, axis: int, options: Any = None) -> Any:
        """The replicas' values must be of one shape."""
        owns = [number == self._number for number in range(self.num_replicas_in_sync)]
        spread = nest.map_structure(
            lambda x: ops.concat([x if own else ops.zeros_like(x) for own in owns], axis), value
        )
        return self.all_reduce(ReduceOp.SUM, spread)


def get_replica_context() -> ReplicaContext | None:
    return None if in_cross_replica_context() else ReplicaContext(current.replica or Replica(_default(), 0, 1))
