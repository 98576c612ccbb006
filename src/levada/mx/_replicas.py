"""A module's executors: one for each context, on its own part of every batch."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from levada.core.errors import ShapeError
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
        self._loads, dtypes = loads, {one.name: one.dtype for one in inputs}
        self.axes = {one.name: DataDesc.get_batch_axis(one.layout) for one in inputs}
        self.output_axes = [DataDesc.get_batch_axis(head.attr("__layout__")) for head in symbol]
        shapes = {one.name: self._shapes(one.shape, self.axes[one.name]) for one in inputs}
        self.executors = [
            symbol.simple_bind(None, requests, dtypes, **{name: parts[number] for name, parts in shapes.items()})
            for number in range(len(loads))
        ]
        self.weights = {name: self.executors[0].arg_dict[name] for name in weights}
        for executor in self.executors:
            executor.arg_dict.update(self.weights)

    def share(self, owner: "Replicas") -> None:
        """Use the weights, gradients and statistics that `owner` has under the same names."""
        for name, x in self.weights.items():
            if name not in owner.weights or owner.weights[name].shape != x.shape:
                raise ShapeError(f"The module to share with has no '{name}' of shape {x.shape}.")
        self.weights = {name: owner.weights[name] for name in self.weights}
        for own, other in zip(self.executors, owner.executors, strict=True):
            own.arg_dict.update(self.weights)
            own.aux_dict.update({name: other.aux_dict[name] for name in own.aux_dict})
            for name in own.grad_dict.keys() & other.grad_dict.keys() & self.weights.keys():
                own.grad_dict[name] = other.grad_dict[name]

    def _bounds(self, size: int) -> list[tuple[int, int]]:
        counts = [round(load * size / sum(self._loads)) for load in self._loads[:-1]]
        return list(itertools.pairwise([0, *(min(end, size) for end in itertools.accumulate(counts)), size]))

    def _shapes(self, shape: Sequence[int], axis: int) -> list[tuple[int, ...]]:
        if axis < 0:
            return [tuple(shape)] * len(self._loads)
        return [(*shape[:axis], end - start, *shape[axis + 1 :]) for start, end in self._bounds(shape[axis])]

    def split(self, batch: Any, axis: int = 0) -> list[Any]:
        """A list is in parts already."""
        if isinstance(batch, list):
            return batch
        if len(self._loads) == 1 or axis < 0:
            return [batch] * len(self._loads)
        return [batch.slice_axis(axis, start, end) for start, end in self._bounds(batch.shape[axis])]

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
        parts = {name: self.split(x.as_nd_ndarray(), self.axes.get(name, 0)) for name, x in inputs.items()}
        for number, executor in enumerate(self.executors):
            arrays, own = executor.arg_dict, {name: found[number] for name, found in parts.items()}
            first = next(iter(own))
            rows = own[first].shape[self.axes.get(first, 0)]
            arrays.update({name: x.astype(arrays[name].dtype, copy=False) for name, x in own.items()})
            for name in unlabelled:
                shape = [rows if axis == self.axes.get(name, 0) else n for axis, n in enumerate(arrays[name].shape)]
                arrays[name] = nd.zeros(shape, dtype=arrays[name].dtype)
            for name in own.keys() & executor.grad_dict.keys():
                if executor.grad_dict[name].shape != arrays[name].shape:
                    executor.grad_dict[name] = nd.zeros_like(arrays[name])
            executor.forward(is_train)

    def backward(self, out_grads: Any) -> None:
        parts = list(map(self.split, as_list(out_grads), self.output_axes))
        for number, executor in enumerate(self.executors):
            executor.backward([found[number] for found in parts])

    def total_gradient(self, name: str) -> Any:
        parts = [one.grad_dict[name] for one in self.executors]
        return nd.add_n(*parts) if len(parts) > 1 else parts[0]


def joined(parts: Sequence[Any], merge: bool = True, axis: int = 0) -> Any:
    """The replicas' parts of a batch as one array, or without `merge`, as a list."""
    return list(parts) if not merge else nd.concat(*parts, dim=axis) if len(parts) > 1 and axis >= 0 else parts[0]
