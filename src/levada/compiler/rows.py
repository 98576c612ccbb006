"""Row-wise kernels, in which an element depends on the rest of its row: sorts, top-k and prefix scans.

Their inputs are stored. No length in these descriptions decides anything in the code that is generated from them.
"""

import math
from typing import NamedTuple

from levada.compiler.machine import Machine, elements_of
from levada.compiler.materialization import storage_of
from levada.compiler.tasks import Task
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.graph import Node
from levada.core.shapes import TensorType
from levada.core.sizes import Extent, estimate
from levada.core.tensor import Tensor
from levada.ops.running import Cumulative
from levada.ops.sorting import ArgSort, TopK

SPARE_CANDIDATES = 32
"""Top-k keeps this many candidates more than twice k, so that it seldom sorts them even if k is small."""


class Sort(NamedTuple):
    """A sort kernel: it finds the first `kept` positions of each row of `length` elements, in sorted order.

    Whenever there are `room` candidates, they are sorted and all but `kept` are dropped. The buffers are the rows,
    scratch memory for the candidates' keys and for their positions, the result, and its values if `has_values`.
    """

    dtype: DType
    lanes: int
    descending: bool
    has_values: bool
    length: Extent
    kept: Extent
    room: Extent


class Accumulation(NamedTuple):
    """A prefix scan along the middle axis of (rows, length, columns), in order, `width` columns at a time.

    Threads share the rows, or the columns of the only row if `by_columns`.
    """

    kind: str
    dtype: DType
    width: int
    by_columns: bool
    length: Extent
    columns: Extent


def key_dtype(dtype: DType) -> DType:
    """The unsigned integer type of these elements' sort keys."""
    return dtypes.as_dtype(f"uint{8 * dtype.size}")


def row_task(node: Node, machine: Machine) -> Task:
    match node.primitive:
        case Cumulative(kind, axis):
            return _accumulation_task(node, kind, axis, machine)
        case TopK(count):
            return _sort_task(node, True, 2 * count + SPARE_CANDIDATES, machine)
    assert isinstance(node.primitive, ArgSort) and node.primitive.axis == node.inputs[0].rank - 1
    return _sort_task(node, node.primitive.descending, node.inputs[0].dims[-1], machine)


def _sort_task(node: Node, descending: bool, room: Extent, machine: Machine) -> Task:
    (x,), (*values, positions) = node.inputs, node.outputs
    rows, length, lanes = math.prod(x.dims[:-1]), x.dims[-1], machine.lanes(x.dtype)
    scratch = [Tensor(TensorType(dtype, (rows, 2, room + lanes))) for dtype in (key_dtype(x.dtype), dtypes.int32)]
    buffers = [storage_of(x), *scratch, positions, *values]
    return Task(
        nodes=[node],
        buffers=buffers,
        reads={buffers[0]},
        writes=set(buffers[1:]),
        kernel=Sort(x.dtype, lanes, descending, bool(values), length, positions.dims[-1], room),
        rows=rows,
        local=set(buffers),
        cycles=estimate(rows * (length + 8 * x.dtype.size * room)),
        volume=x.type.size,
    )


def _accumulation_task(node: Node, kind: str, axis: int, machine: Machine) -> Task:
    (x,), (y,) = node.inputs, node.outputs
    rows, columns = math.prod(x.dims[:axis]), math.prod(x.dims[axis + 1 :])
    width = 1 if columns == 1 else machine.lanes(x.dtype)
    by_columns = rows == 1 and width > 1
    buffers = [storage_of(x), y]
    return Task(
        nodes=[node],
        buffers=buffers,
        reads={buffers[0]},
        writes={y},
        kernel=Accumulation(kind, x.dtype, width, by_columns, x.dims[axis], columns),
        rows=columns if by_columns else rows,
        grain=width if by_columns else 1,
        local=set() if by_columns else set(buffers),
        cycles=4 * elements_of(x) / width,
        flops=elements_of(x) * x.dtype.is_floating,
        volume=x.type.size,
    )
