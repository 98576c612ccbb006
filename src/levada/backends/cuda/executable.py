"""Executables for a GPU: compile a graph, and call it."""

import functools
import itertools
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from levada.backends.cuda.card import Array, Card
from levada.backends.cuda.launches import Launches, Steps
from levada.compiler.compilation import compile_graph
from levada.compiler.machine import GPU
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.errors import OpError
from levada.core.graph import Graph
from levada.core.locks import JointLock
from levada.core.rewriting import evaluate
from levada.core.sizes import round_up
from levada.core.tensor import Tensor

ALIGNMENT = 256
"""The alignment of CUDA's own allocations."""


class Executable:
    """A compiled static graph. Arguments and results have static buffers, since a CUDA graph holds addresses."""

    def __init__(self, graph: Graph, card: Card) -> None:
        (self._pure, self._used, assigned), self.plan, _ = compile_graph(graph, GPU)
        written = set(assigned)
        self._cells = [(variable.cell, variable in written) for variable in self._used]
        self._lock = JointLock([variable.cell for variable in self._used])
        self._results = [y.type for y in self._pure.outputs[: len(graph.outputs)]]
        sizes = [round_up(x.nbytes, ALIGNMENT) for x in (*(x.type for x in graph.inputs), *self._results)]
        *self._offsets, self._fixed = itertools.accumulate(sizes, initial=0)
        self._card, self._launches = card, Launches(card)
        self.stale = True
        """Whether a variable's values may have changed on the host, or have been read there."""
        self._variables: list[int] = []
        self._addresses: tuple[int, list[int]] | None = None

    def __call__(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self._lock.call(self._run, arrays) if self._cells else self._run(arrays)

    def _run(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        card = self._card
        with card:
            if self.stale:
                self._upload()
            base = card.arena(self._fixed + self.plan.arena_size)
            inputs = [base + offset for offset in self._offsets[: len(arrays)]]
            outputs = [base + offset for offset in self._offsets[len(arrays) :]]
            if self._addresses != (base, self._variables):
                arguments = [*inputs, *self._variables, *outputs]
                self._steps = Steps(card, self._launches.of(self.plan, arguments, base + self._fixed))
                self._addresses = base, self._variables
            for address, array in zip(inputs, arrays, strict=True):
                card.upload(address, array)
            self._steps()
            results = [
                card.download(at, y.dims, y.dtype.numpy) for at, y in zip(outputs, self._results, strict=True)
            ]
            if card.failed.get():
                self._raise(arrays)
            for cell, _ in self._cells if self.stale else ():
                cell.sync_view()
        return results

    def _upload(self) -> None:
        make = functools.partial(Array, self._card)
        buffers = [cell.upload(self, self._card, make, is_written) for cell, is_written in self._cells]
        self._variables = [buffer.address for buffer in buffers]
        self.stale = any(cell.is_exposed for cell, _ in self._cells)

    def _raise(self, arrays: Sequence[np.ndarray]) -> NoReturn:
        """Raise a failed check's error. Nothing was assigned, so rerunning on NumPy meets the same fault."""
        self._card.failed.put(np.array(False))
        values = [*arrays, *(variable.cell.read() for variable in self._used)]
        with using(device=Device()):
            evaluate(_without_effects(self._pure), [Tensor.of(array) for array in values])
        raise OpError("A check of an index or a divisor has failed on the GPU.")


def _without_effects(graph: Graph) -> Graph:
    """Drop the effects and all that depends on them, since a collective with another process must not run twice."""
    skipped: set[Tensor] = set()
    nodes = []
    for node in graph.nodes:
        if node.primitive.effectful or not skipped.isdisjoint(node.inputs):
            skipped.update(node.outputs)
        else:
            nodes.append(node)
    return Graph(graph.inputs, tuple(nodes), ())
