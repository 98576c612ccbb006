"""What generated code takes on trust, checked for each node that comes from a file.

An op checks its arguments and then applies primitives, but a file names the primitives themselves. One that did
not fit its operands would make a kernel read or write outside its buffers.
"""

import inspect
from collections.abc import Sequence
from typing import Any

from levada.core import dtypes, shapes
from levada.core.deferred import Deferred, Slot
from levada.core.dispatch import result_types
from levada.core.graph import Graph, Node
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Stateful
from levada.ops.branches import Cond
from levada.ops.checks import InRange
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.elementwise import Elementwise
from levada.ops.gathering import Gather, Scatter
from levada.ops.loops import Scan
from levada.ops.reduction import COMBINERS, Reduce
from levada.ops.repetition import While
from levada.ops.slicing import Concat
from levada.ops.subgraphs import HigherOrder
from levada.ops.windows import Overlap, Window, Windows

_FLAG = TensorType(dtypes.bool_, ())


def checked(node: Node) -> list[Node]:
    """The node, after a check of its indices if it lacks one. A ValueError says that it does not fit."""
    op = node.primitive
    if isinstance(op, Stateful):  # These check their values whenever they are applied.
        return [node]
    fits = _holds(op, node.inputs) if isinstance(op, HigherOrder) else _fits(op, [x.type for x in node.inputs])
    if not fits or not _agree(result_types(op, node.inputs), [y.type for y in node.outputs]):
        taken, given = (", ".join(str(x.type) for x in side) for side in (node.inputs, node.outputs))
        raise ValueError(f"its op `{op.name}` cannot take ({taken}) and give ({given})")
    return _guarded(node) if isinstance(op, Gather | Scatter) else [node]


def _agree(first: Sequence[TensorType], second: Sequence[TensorType]) -> bool:
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(
        a.dtype is b.dtype and shapes.compatible(a.shape, b.shape) for a, b in pairs
    )


def _is_window(window: Window, rank: int) -> bool:
    steps = window.sizes, window.strides, window.dilations
    is_whole = all(len(field) == rank for field in (*steps, window.padding))
    return is_whole and min(map(min, steps)) >= 1 and min(map(min, window.padding)) >= 0


def _convolves(op: Any, x: Dims, w: Dims, y: Dims) -> bool:
    """Whether the images `x` and the filters `w` give `y`. Convolution and its gradients each lack one of them."""
    if op.groups < 1 or w[-1] % op.groups or w[:-2] != op.window.sizes:
        return False
    expected = (x[0], *op.window.positions("conv", x[1:-1]), w[-1])
    return shapes.compatible(x[-1:], (w[-2] * op.groups,)) and shapes.compatible(expected, y)


def _arity(function: Any) -> int:
    """A ufunc knows its own, and a wrapper that takes any arguments is of a function of one."""
    return getattr(function, "nin", 0) or len(inspect.getfullargspec(function).args) or 1


def _fits(op: Any, types: Sequence[TensorType]) -> bool:
    """What the shape rule leaves to the op that applies the primitive."""
    if isinstance(op, Conv | ConvFilter | ConvTranspose | Windows) and not _is_window(op.window, types[0].rank - 2):
        return False
    match op, types:
        case Conv() | ConvFilter() | ConvTranspose(), [a, b]:
            made = op.infer(a, b)
            x, w, y = {Conv: (a, b, made), ConvTranspose: (made, b, a), ConvFilter: (a, made, b)}[type(op)]
            return a.dtype is b.dtype and _convolves(op, x.dims, w.dims, y.dims)
        case Overlap(window, extents), [x]:
            if not _is_window(window, len(extents)):
                return False
            return shapes.compatible(x.dims[1:-1], (*window.positions("pool", extents), *window.sizes))
        case Gather(axis), [x, _]:
            return axis in range(x.rank) and x.dims[axis] is not None
        case Scatter(kind), [target, indices, updates] if kind in (*COMBINERS, "set"):
            return indices.rank == 1 and updates.dims == (*indices.dims, *target.dims[1:]) and target.is_static
        case Elementwise(), _:  # NumPy would take one operand more as the place for its result.
            return len(types) == _arity(op.reference)
        case Deferred(), _:
            taken = sorted(leaf.number for leaf in op.leaves if isinstance(leaf, Slot))
            return taken == list(range(len(types))) and set(op.deciding) <= set(taken)
        case Concat(axis), [first, *_]:
            return axis in range(first.rank)
        case Reduce(kind, axes), [x] if kind in COMBINERS:
            return len(set(axes)) == len(axes) and set(axes) <= set(range(x.rank))
    return not isinstance(op, Reduce | Scatter)


def _holds(op: HigherOrder, inputs: Sequence[Tensor]) -> bool:
    """Whether an op's graphs take what it hands them, and a loop's body gives what it takes."""
    types = [x.type for x in inputs]
    match op:
        case Cond():
            return _agree(types[:1], [_FLAG]) and all(_agree(types[1:], _taken(x)) for x in op.graphs)
        case While(body):
            carries, sequences = op.carries, 0
            if carries < 2 or not _agree(types[:1], [_FLAG]):
                return False
        case Scan(body, carries, sequences):
            if carries not in range(len(body.outputs) + 1) or sequences not in range(1, len(types) - carries + 1):
                return False
        case _:
            return False
    taken, items = _taken(body), slice(carries, carries + sequences)
    handed = list(taken)
    handed[items] = [x if x.shape is None else x.with_shape((None, *x.shape)) for x in taken[items]]
    if not _agree(types, handed) or not _agree(taken[:carries], [y.type for y in body.outputs[:carries]]):
        return False
    for x, type in zip(inputs, handed, strict=True):  # A static body is not specialized, so hold them to it.
        x.set_shape(type.shape)
    return True


def _taken(graph: Graph) -> list[TensorType]:
    return [x.type for x in graph.inputs]


def _guarded(node: Node) -> list[Node]:
    x, indices, *rest = node.inputs
    limit = x.dims[node.primitive.axis if isinstance(node.primitive, Gather) else 0]
    match indices.node:
        case Node(InRange(_, checked_limit)) if checked_limit <= limit:
            return [node]
    check = Node(InRange(node.primitive.name, limit), (indices,), (), node.location)
    check.outputs = (Tensor(result_types(check.primitive, [indices])[0], None, check),)
    return [check, Node(node.primitive, (x, *check.outputs, *rest), node.outputs, node.location)]
