"""Calls that wait only for sizes, such as the length of a loop's growing cache, which ONNX finds as it runs.

The call is traced with symbols of its own. Its steps are used if they come out the same wherever a guard fails.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from levada.core.deferred import Deferred
from levada.core.errors import ShapeError
from levada.core.graph import Node
from levada.core.rewriting import trace
from levada.core.sizes import Family, Size
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.deploy.inference import simplify
from levada.deploy.onnx.writing import points
from levada.deploy.onnx.writing.builder import Builder
from levada.deploy.onnx.writing.formulas import compute_sizes
from levada.deploy.onnx.writing.outlines import difference, outline
from levada.deploy.onnx.writing.steps import Body, Value

MOST_SIZES, MOST_CASES = 6, 32

EXAMPLE = 101
"""The first symbol's example. It is longer than a window, and unlike a usual fixed size."""

Axis = tuple[int, int]
"""The number of an input, and one of its axes."""


class _Case:
    """The call's steps, with a symbol for each group of axes. None if it raises for sizes like `point`."""

    def __init__(self, b: Builder, node: Node, groups: Sequence[Sequence[Axis]], point: Sequence[int]) -> None:
        self.family, self.body = Family(is_exported=True), None
        free: dict[Axis, Any] = {}
        for group, size in zip(groups, point, strict=True):
            free.update(dict.fromkeys(group, self.family.symbol(int(size), 1, points.MOST)))
        constants = list(map(b.constant, node.inputs))
        types = [
            x.type.with_shape(free.get((number, axis), size) for axis, size in enumerate(x.dims))
            for number, x in enumerate(node.inputs)
        ]

        def call(*inputs: Tensor) -> Sequence[Tensor]:
            pairs = zip(inputs, constants, strict=True)
            return node.primitive.rebuild([x if array is None else Tensor.of(array) for x, array in pairs])

        try:
            graph = simplify(trace(call, types))
        except ShapeError:
            return
        except TypeError as error:
            raise b.refusal(f"it needs a size as a number: {error}") from error
        if not graph.is_static or any(isinstance(inner.primitive, Deferred) for inner in graph.nodes):
            raise b.refusal("its shape depends on the values of a tensor")
        self.body = Builder(b.origin).body(graph)


def with_own_symbols(b: Builder, op: Deferred, inputs: Sequence[Tensor]) -> list[Value] | None:
    """The results of the builder's current node. None if no one set of steps gives them at every size."""
    if sizes_in(op.leaves) or any(x.type.shape is None for x in inputs):
        return None
    axes: dict[object, list[Axis]] = {}
    for number, x in enumerate(inputs):
        for axis, size in enumerate(x.dims):
            if size is None or isinstance(size, Size):
                axes.setdefault((x, axis) if size is None else size, []).append((number, axis))
    if not 0 < len(axes) <= MOST_SIZES:
        return None
    for groups in sorted(_partitions(list(axes.values())), key=len, reverse=True):
        first = _Case(b, b.node, groups, range(EXAMPLE, EXAMPLE + 2 * len(groups), 2))
        if first.body is not None:
            return _spliced(b, first, inputs) if _serves_all(b, first, groups) else None
    return None


def _partitions(groups: Sequence[list[Axis]]) -> Iterator[list[list[Axis]]]:
    """Every way to join some of the groups, since the call may need some sizes to be equal."""
    if not groups:
        yield []
        return
    for rest in _partitions(groups[1:]):
        yield [groups[0], *rest]
        yield from ([*rest[:n], groups[0] + rest[n], *rest[n + 1 :]] for n in range(len(rest)))


def _serves_all(b: Builder, first: _Case, groups: Sequence[Sequence[Axis]]) -> bool:
    assert first.body is not None
    case, left, expected = first, points.sample(len(groups)), outline(first.body, with_shapes=False)
    for _ in range(MOST_CASES):
        is_served = points.passing(list(case.family.guards.values()), left)
        if case.body is not None and difference(expected, outline(case.body, with_shapes=False), left[is_served]):
            return False
        if not len(left := left[~is_served & (left.max(1) < points.MOST // 2**12)]):
            return True
        case = _Case(b, b.node, groups, left[0])
    return False


def _spliced(b: Builder, case: _Case, inputs: Sequence[Tensor]) -> list[Value]:
    assert case.body is not None
    compute_sizes(body := case.body, case.family.symbols)
    _forget_symbols(body)
    body.replace(dict(zip(body.inputs, map(b.get, inputs), strict=True)))
    b.steps += body.steps
    return body.outputs


def _forget_symbols(body: Body) -> None:
    for x in itertools.chain(body.inputs, *(step.outputs for step in body.steps)):
        x.shape = x.shape and tuple(None if isinstance(size, Size) else size for size in x.shape)
    for inner in (inner for step in body.steps for inner in step.bodies):
        _forget_symbols(inner)
