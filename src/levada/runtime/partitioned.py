"""Run a graph that is partitioned across several devices."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from levada.compiler.partition import HOST, partition
from levada.core.forking import at_fork, fork_safe_lock
from levada.core.graph import Graph, Node
from levada.core.rewriting import evaluate
from levada.core.tensor import Tensor

_submitting = fork_safe_lock()
"""Makes all of a call's parts join their queues atomically, so that two calls cannot deadlock."""


@functools.cache
def _queue(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, name)


at_fork(after_in_child=_queue.cache_clear)


class Partitioned:
    """Runs each device's parts on that device's own thread, as soon as their inputs are ready.

    Tensors pass between devices through host memory: a device copies them in and out like any other arguments.
    """

    def __init__(self, graph: Graph, device_of: Callable[[Node], Any], caller: object) -> None:
        self._inputs, self._outputs = graph.inputs, graph.outputs
        self.parts = partition(graph, device_of)
        self._calls = [_on_host(x.graph) if x.lane is HOST else x.lane.executable(x.graph) for x in self.parts]
        self._queues = [None if part.lane in (HOST, caller) else str(part.lane.place) for part in self.parts]

    def __call__(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        values = dict(zip(self._inputs, arrays, strict=True))
        done: list[Future[None]] = [Future() for _ in self.parts]

        def run(number: int) -> None:
            part, call, own = self.parts[number], self._calls[number], done[number]
            try:
                for earlier in part.after:
                    done[earlier].result()
                values.update(zip(part.gives, call([values[x] for x in part.takes]), strict=True))
            except BaseException as error:
                own.set_exception(error)
            else:
                own.set_result(None)

        with _submitting:
            for number, queue in enumerate(self._queues):
                if queue is not None:
                    _queue(queue).submit(run, number)
        for number, queue in enumerate(self._queues):
            if queue is None:
                run(number)
        wait(done)
        for outcome in done:
            outcome.result()
        return [values[y] if y.array is None else y.array for y in self._outputs]


def _on_host(graph: Graph) -> Callable[[Sequence[np.ndarray]], list[Any]]:
    def call(arrays: Sequence[np.ndarray]) -> list[Any]:
        inputs = [Tensor(x.type, array) for x, array in zip(graph.inputs, arrays, strict=True)]
        return [y.array for y in evaluate(graph, inputs)]

    return call
