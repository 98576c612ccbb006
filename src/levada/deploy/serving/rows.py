"""Whether a model treats each row of a batch alone, so that the rows of strangers may share one."""

from collections.abc import Sequence

import numpy as np

from levada.compiler.passes.inlining import inline
from levada.core import dtypes
from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.core.variable import Read
from levada.deploy.model import Model
from levada.ops.host import is_assertion
from levada.ops.loops import Scan
from levada.ops.products import MatMul
from levada.ops.reduction import Reduce
from levada.ops.running import Cumulative
from levada.ops.slicing import WHOLE, Concat, Slice
from levada.ops.sorting import ArgSort, TopK
from levada.ops.subgraphs import HigherOrder

_MARK = 1013
"""A prime that hardly any layer has for a size. With this batch, an axis whose size it divides holds the rows."""

_TRIED = 4


def has_batch_axes(model: Model) -> bool:
    return bool(model.inputs) and all(x.shape and x.shape[0] is None for x in model.inputs.values())


def keeps_rows_apart(model: Model, types: Sequence[TensorType]) -> bool:
    """For inputs like these, of any batch: no op works along the batch, and a trial bears that out."""
    try:
        graph = inline(model.graph([x.with_shape((_MARK, *x.dims[1:])) for x in types]))
        has_rows = all(y.type.is_static and y.dims[:1] == (_MARK,) for y in graph.outputs)
        return has_rows and not _mixes_rows(graph) and _passes_trial(model, types)
    except Exception:  # It takes no such batch, or code of its own refuses the made-up values.
        return False


def _mixes_rows(graph: Graph) -> bool:
    for node in graph.nodes:
        op = node.primitive
        if isinstance(op, HigherOrder):
            if any(map(_mixes_rows, op.graphs)):
                return True
        elif op.effectful and not (isinstance(op, Read) or is_assertion(op)):
            return True
        if not all(y.type.is_static for y in node.outputs) or any(n % _MARK == 0 for n in _sizes_crossed(node)):
            return True
    return False


def _sizes_crossed(node: Node) -> list[int]:
    """Of the axes along which an op combines or moves elements."""
    match node.primitive:
        case Reduce(axes=axes):
            return [node.inputs[0].dims[axis] for axis in axes]
        case Cumulative(axis=axis) | ArgSort(axis=axis) | Concat(axis=axis):
            return [x.dims[axis] for x in node.inputs]
        case Slice(bounds):
            return [size for size, cut in zip(node.inputs[0].dims, bounds, strict=True) if cut != WHOLE]
        case MatMul() | TopK():
            return [node.inputs[0].dims[-1]]
        case Scan(carries=carries) if carries:
            return [node.inputs[carries].dims[0]]
    return []


def _passes_trial(model: Model, types: Sequence[TensorType]) -> bool:
    random = np.random.default_rng(0)
    inputs = [_made_up(random, x.with_shape((_TRIED, *x.dims[1:]))) for x in types]
    together = model.predict(*inputs)
    for row in range(_TRIED):
        for name, alone in model.predict(*(x[row : row + 1] for x in inputs)).items():
            if not _agree(alone, together[name][row : row + 1]):
                return False
    return True


def _made_up(random: np.random.Generator, type: TensorType) -> np.ndarray:
    if type.dtype is dtypes.string:
        return random.choice(np.array([b"1", b"2", b"3"], object), type.dims)
    values = random.random(type.dims)
    return (values if type.dtype.is_floating else values.round()).astype(type.dtype.numpy)


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    if first.shape != second.shape or first.dtype.kind != "f":
        return np.array_equal(first, second)
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return np.allclose(first, second, rtol=0, atol=scale * max(1e-4, 4 * np.finfo(first.dtype).eps), equal_nan=True)
