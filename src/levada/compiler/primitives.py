"""The primitives that lowering introduces, and which primitives become machine code."""

from dataclasses import dataclass

import numpy as np

from levada.core import dtypes
from levada.core.graph import Graph, Node
from levada.core.primitive import Primitive, SizeValues
from levada.core.shapes import TensorType
from levada.core.sizes import Extent
from levada.core.variable import Stateful
from levada.ops.checks import Check
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.creation import Iota
from levada.ops.elementwise import Bitcast, Cast, Elementwise, Select, raised
from levada.ops.gathering import Gather, Scatter
from levada.ops.host import Foreign
from levada.ops.products import MatMul
from levada.ops.reduction import Reduce
from levada.ops.running import Cumulative
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.slicing import Concat, Pad, Slice
from levada.ops.sorting import ArgSort, TopK
from levada.ops.subgraphs import HigherOrder
from levada.ops.windows import Overlap, Windows


@dataclass(frozen=True)
class Copy(Primitive):
    """An identity whose result is always materialized, contiguous and in row-major order."""

    def infer(self, x: TensorType) -> TensorType:
        return x

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x


@dataclass(frozen=True)
class Guard(Primitive):
    """A run-time check. It returns its first input, unless the second says that `check` has failed."""

    check: Check

    def infer(self, x: TensorType, failed: TensorType) -> TensorType:
        return x

    def reference(self, x: np.ndarray, failed: np.ndarray) -> np.ndarray:
        return self.check.reference(x)


@dataclass(frozen=True)
class Contract(Primitive):
    """The tensor contraction behind all products: (*free, *depth) by (*free, panels, *depth, width).

    The result is (*free, columns): the right operand's panels lie side by side, and are cut to `columns`. Its free
    axes may broadcast. The register tile is `vectors` wide, as is each of several panels. `label` is for profiles.

    `blocks` has a length for each depth axis, and these alone fix the order of the sums: each block is one chain of
    multiply-adds, and the blocks' sums are added in order.
    """

    blocks: tuple[Extent, ...]
    columns: Extent
    vectors: int
    label: str

    @property
    def name(self) -> str:
        return self.label

    @property
    def depth(self) -> int:
        return len(self.blocks)

    def infer(self, left: TensorType, right: TensorType) -> TensorType:
        return left.with_shape((*left.dims[: left.rank - self.depth], self.columns))

    def reference(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        free = left.ndim - self.depth
        rows = left.reshape(*left.shape[:free], 1, 1, -1)
        panels = rows @ right.reshape(*right.shape[: free + 1], rows.shape[-1], -1)
        return np.asarray(panels.reshape(*left.shape[:free], -1)[..., : self.columns])


class SerialReduce(Reduce):
    """A reduction that takes its terms in order, in their own dtype. That is how a Contract adds up its blocks."""


STRIDED = (Reshape, Transpose, BroadcastTo, Slice, Windows)
"""Views, or movement ops: they change only the index at which their source is read."""

POINTWISE = (Elementwise, Select, Cast, Bitcast)

INLINED = (*STRIDED, *POINTWISE, Pad, Gather, Iota, SizeValues)
"""The fusible primitives, which can be computed where they are used, one element at a time."""

PRODUCTS = (MatMul, Conv, ConvTranspose, ConvFilter)

ROWWISE = (ArgSort, TopK, Cumulative)
"""The primitives that need a kernel of their own, since each element depends on the rest of its row."""

_NATIVE = (*INLINED, *PRODUCTS, *ROWWISE, Concat, Reduce, Scatter, Overlap, Check, Foreign)
_RARE = {dtypes.float16, dtypes.bfloat16, dtypes.complex64, dtypes.complex128, dtypes.string}


def is_native_type(type: TensorType) -> bool:
    return type.is_static and type.dtype not in _RARE


def is_native(node: Node) -> bool:
    """Whether a node of a graph without composites can run as generated code, rather than on the host."""
    primitive = node.primitive
    if not all(is_native_type(x.type) for x in (*node.inputs, *node.outputs)):
        return False
    if isinstance(primitive, Stateful):
        return is_native_type(primitive.variable.type)
    if isinstance(primitive, HigherOrder):
        return all(map(_is_all_native, primitive.graphs))
    if primitive is raised:
        return node.outputs[0].dtype.is_floating
    return isinstance(primitive, _NATIVE)


def _is_all_native(graph: Graph) -> bool:
    """Whether a subgraph can be compiled. Passes assume that it is pure, so one with effects runs from the host."""
    has_native_ends = all(is_native_type(x.type) for x in (*graph.inputs, *graph.outputs))
    return has_native_ends and all(is_native(node) and not node.primitive.effectful for node in graph.nodes)
