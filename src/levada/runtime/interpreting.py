"""A small graph as a list of eager kernels, which needs no compiling and repeats no dispatch."""

import itertools
from typing import Any

import numpy as np

from levada.core.device import Kernel
from levada.core.dispatch import kernel_for
from levada.core.graph import Graph
from levada.core.primitive import Alias


class InterpretedOp:
    """A kernel that gives the bits of applying the graph's ops one by one. The graph is static and has no state."""

    def __init__(self, graph: Graph) -> None:
        constants = graph.free_tensors()
        numbers = {x: number for number, x in enumerate((*graph.inputs, *constants))}
        fresh = itertools.count(len(numbers))
        self._constants = [x.array for x in constants]
        self._steps: list[tuple[Kernel, list[int], list[np.dtype]]] = []
        for node in graph.nodes:
            operands = [numbers[x] for x in node.inputs]
            if isinstance(node.primitive, Alias):
                numbers[node.outputs[0]] = operands[0]
            else:
                kernel = kernel_for(node.primitive, node.inputs)
                self._steps.append((kernel, operands, [y.dtype.numpy for y in node.outputs]))
                numbers.update(zip(node.outputs, fresh, strict=False))
        self._outputs = [numbers[y] for y in graph.outputs]

    def __call__(self, *arrays: np.ndarray) -> Any:
        values: list[Any] = [*arrays, *self._constants]
        value = values.__getitem__
        for kernel, operands, dtypes in self._steps:
            results = kernel(*map(value, operands))
            if isinstance(results, tuple):
                values += map(np.asarray, results, dtypes)
            else:
                values.append(np.asarray(results, dtypes[0]))
        return value(self._outputs[0]) if len(self._outputs) == 1 else tuple(map(value, self._outputs))
