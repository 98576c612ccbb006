"""Joining consecutive elements into batches. Each function gives the arguments of a Pipeline."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest, shapes
from levada.core.errors import ShapeError
from levada.core.shapes import TensorShape
from levada.data import stages
from levada.data.pipeline import Length, Pipeline, Run
from levada.data.ragged import RaggedTensorSpec
from levada.data.sources import Recipe
from levada.data.sparse import filling
from levada.data.specs import Element, Spec, TensorSpec, flatten_like


def _batches(
    source: Pipeline, size: Any, drop_remainder: bool, specs: Sequence[Spec], joins: Sequence[Callable[[Any], Any]]
) -> Recipe:
    """`specs` describe one row of each component, and `joins` make the components from their rows."""

    def joined(chunk: list[Element]) -> list[Element]:
        return [[join(rows) for join, rows in zip(joins, zip(*chunk, strict=True), strict=True)]]

    def batches(run: Run) -> Iterator[Any]:
        return stages.each(joined, stages.batches(source.elements(run), size, drop_remainder))

    length: Length = None if size is None else source.length
    if length not in (None, math.inf):
        length = length // size if drop_remainder else -(-length // size)
    batched = [spec.batched(size if drop_remainder else None) for spec in specs]
    return nest.pack_like(source.element_spec, batched), batches, length, source.streams


def stacked(source: Pipeline, size: Any, drop_remainder: bool) -> Recipe:
    specs = source.specs
    spec, batches, length, streams = _batches(source, size, drop_remainder, specs, [spec.stack for spec in specs])
    if source.columns is None or not all(spec.type.is_static for spec in specs):
        return spec, batches, length, streams

    def indices(run: Run) -> Iterator[np.ndarray]:
        return map(np.array, stages.chunks(source.source(run), size, drop_remainder))

    return spec, indices, length, streams, source.columns


def padded(source: Pipeline, size: Any, drop_remainder: bool, padded_shapes: Any, values: Any) -> Recipe:
    specs = source.specs
    targets = _target_shapes(source, padded_shapes)
    fills = flatten_like(source.element_spec, values) if nest.is_nested(values) else [values] * len(specs)
    joins = []
    for spec, target, fill in zip(specs, targets, fills, strict=True):
        if not shapes.compatible(spec.loosened().type.shape, target):
            raise ShapeError(f"An element of shape {spec.shape} cannot be padded to shape {target}.")
        joins.append(partial(stages.padded, shape=target, value=np.asarray(filling(spec.dtype, fill))))
    rows = [spec.with_shape(target) for spec, target in zip(specs, targets, strict=True)]
    return _batches(source, size, drop_remainder, rows, joins)


def bounded_shapes(source: Pipeline, padded_shapes: Any, length: int) -> Any:
    """`padded_shapes` with `length` for each size that is open."""
    shapes = (TensorShape([length if n is None else n for n in x]) for x in _target_shapes(source, padded_shapes))
    return nest.pack_like(source.element_spec, shapes)


def _target_shapes(source: Pipeline, padded_shapes: Any) -> list[tuple[int | None, ...]]:
    if padded_shapes is None:
        return [spec.type.dims for spec in source.specs]
    return list(map(_target_shape, flatten_like(source.element_spec, padded_shapes)))


def _target_shape(shape: Any) -> tuple[int | None, ...]:
    """None and -1 both stand for the largest size in the batch."""
    sizes = shape if isinstance(shape, list | tuple | TensorShape) else ops.integers(shape) or ()
    return tuple(None if size is None or size == -1 else int(size) for size in sizes)


def ragged(source: Pipeline, size: Any, drop_remainder: bool) -> Recipe:
    def row(spec: Any) -> Spec:
        varies = isinstance(spec, TensorSpec) and not spec.type.is_static
        return RaggedTensorSpec(spec.shape, spec.dtype, ragged_rank=0) if varies else spec

    specs = list(map(row, source.specs))
    return _batches(source, size, drop_remainder, specs, [spec.stack for spec in specs])


def unbatched(source: Pipeline) -> Recipe:
    spec = nest.map_structure(lambda spec: spec.unbatched(), source.element_spec)
    size = source.specs[0].shape[0]
    length = None if None in (size, source.length) else size and size * source.length
    return spec, lambda run: stages.each(stages.rows, source.elements(run)), length, source.streams
