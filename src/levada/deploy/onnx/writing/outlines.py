"""Telling whether the steps of two traces are the same at some sizes, though their expressions may differ."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from levada.core import dtypes
from levada.core.graph import Node
from levada.core.sizes import Extent
from levada.deploy.onnx.writing.points import evaluate
from levada.deploy.onnx.writing.steps import NO_NODE, Body, Value


class Entry(NamedTuple):
    """What there is to compare of one step."""

    origin: Node
    form: list[Any]
    """The op, its attributes, and where each operand comes from."""
    sizes: list[Extent]
    arrays: list[np.ndarray]


def outline(body: Body, with_shapes: bool) -> list[Entry]:
    """An entry for each step. If `with_shapes`, those of its results count too."""
    numbers: dict[Value, int] = {}

    def entry(origin: Node, form: list[Any], values: list[Any], shaped: list[Value]) -> Entry:
        found = Entry(origin, form, [], [])
        for x in values:
            if x is None or (x.array is None and x.sizes is None):
                form.append(x and numbers.setdefault(x, len(numbers)))
                continue
            form.append((x.dtype, x.shape))
            if x.sizes is not None or (x.dtype is dtypes.int64 and len(x.dims) < 2):
                found.sizes.extend((x.array if x.sizes is None else x.sizes).ravel().tolist())
            else:
                found.arrays.append(x.array)
        for x in shaped:
            form.append([size is None for size in x.shape or ()])
            found.sizes.extend(size for size in x.shape or () if size is not None)
        return found

    def entries(body: Body, origin: Node) -> Iterator[Entry]:
        yield entry(origin, [], body.inputs, [])
        for step in body.steps:
            plain = {name: value for name, value in step.attributes.items() if not isinstance(value, Body)}
            yield entry(step.origin, [step.op, plain], step.inputs + step.outputs, step.outputs * with_shapes)
            for inner in step.bodies:
                yield from entries(inner, step.origin)
        yield entry(origin, [], body.outputs, [])

    return list(entries(body, NO_NODE))


def difference(first: list[Entry], second: list[Entry], points: np.ndarray) -> tuple[Node, np.ndarray] | None:
    """The first op whose steps differ at one of the points, and that point."""
    pairs = list(itertools.zip_longest(first, second, fillvalue=Entry(NO_NODE, [None], [], [])))
    sizes = [list({size: None for entry in side for size in entry.sizes}) for side in (first, second)]
    left, right = (dict(zip(own, evaluate(own, points), strict=True)) for own in sizes)
    agreeing = set[tuple[Extent, Extent]]()
    for a, b in pairs:
        origin = b.origin if a.origin is NO_NODE else a.origin
        if a.form != b.form or len(a.sizes) != len(b.sizes) or not all(map(_same_bits, a.arrays, b.arrays)):
            return origin, points[0]
        for pair in itertools.filterfalse(agreeing.__contains__, zip(a.sizes, b.sizes, strict=True)):
            if (differs := left[pair[0]] != right[pair[1]]).any():
                return origin, points[differs.argmax()]
            agreeing.add(pair)
    return None


def _same_bits(a: np.ndarray, b: np.ndarray) -> bool:
    return a is b or (np.array_equal(a, b) if a.dtype.hasobject else a.tobytes() == b.tobytes())
