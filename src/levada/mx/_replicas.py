"""A module's executors: one for each context, on its own part of every batch."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from levada.mx import nd
from levada.mx.base import as_list
from levada.mx.io import DataDesc


class Replicas:
    """They share the weights. Each has its own inputs, gradients and running statistics.

    `inputs` describe a whole batch, and `loads` say how large a share of it each replica takes.
    """

    def __init__(
        self, symbol: Any, inputs: Sequence[DataDesc], requests: Any, weights: Sequence[str], loads: Sequence[float]
    ) -> None:
        self._loads = loads
        dtypes = {one.name: one.dtype for one in inputs}
        shapes = {one.name: self._shapes(one.shape) for one in inputs}
        self.executors = [
            symbol.simple_bind(None, requests, dtypes, **{name: parts[number] for name, parts in shapes.items()})
            for number in range(len(loads))
        ]
        self.weights = {name: self.executors[0].arg_dict[name] for name in weights}
        for executor in self.executors:
            executor.arg_dict.update(self.weights)

    def _ends(self, size: int) -> list[int]:
        counts = [round(load * size / sum(self._loads)) for load in self._loads[:-1]]
        return [0, *(min(end, size) for end in itertools.accumulate(counts)), size]

    def _shapes(self, shape: Sequence[int]) -> list[tuple[int, ...]]:
        return [(end - start, *shape[1:]) for start, end in itertools.pairwise(self._ends(shape[0]))]

    def split(self, batch: Any) -> list[Any]:
        if len(self._loads) == 1:
            return [batch]
        return [batch[start:end] for start, end in itertools.pairwise(self._ends(len(batch)))]

    def statistics(self) -> dict[str, Any]:
        """Their means over the replicas."""
        return {
            name: nd.add_n(*(one.aux_dict[name] for one in self.executors)) / len(self.executors)
            for name in self.executors[0].aux_dict
        }

    def set_statistics(self, values: Mapping[str, Any]) -> None:
        for executor, (name, x) in itertools.product(self.executors, values.items()):
            x.copyto(executor.aux_dict[name])

    def forward(self, inputs: Mapping[str, Any], unlabelled: Sequence[str], is_train: bool) -> None:
        """The labels named in `unlabelled` are zeros."""
        parts = {name: self.split(x.as_nd_ndarray()) for name, x in inputs.items()}
        for number, executor in enumerate(self.executors):
            arrays, own = executor.arg_dict, {name: found[number] for name, found in parts.items()}
            rows = len(next(iter(own.values())))
            arrays.update({name: x.astype(arrays[name].dtype, copy=False) for name, x in own.items()})
            arrays.update({k: nd.zeros((rows, *arrays[k].shape[1:]), dtype=arrays[k].dtype) for k in unlabelled})
            executor.forward(is_train)

    def backward(self, out_grads: Any) -> None:
        parts = [self.split(gradient) for gradient in as_list(out_grads)]
        for number, executor in enumerate(self.executors):
            executor.backward([found[number] for found in parts])

    def total_gradient(self, name: str) -> Any:
        parts = [one.grad_dict[name] for one in self.executors]
        return nd.add_n(*parts) if len(parts) > 1 else parts[0]


def joined(parts: Sequence[Any], merge: bool = True) -> Any:
    """The replicas' parts of a batch as one array, or without `merge`, as a list."""
    return list(parts) if not merge else nd.concat(*parts, dim=0) if len(parts) > 1 else parts[0]
