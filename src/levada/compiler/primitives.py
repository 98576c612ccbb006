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
    """The same values, which are certain to be stored, in row-major order."""

    def infer(self, x: TensorType) -> TensorType:
        return x

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x


@dataclass(frozen=True)
class Guard(Primitive):
    """Passes on its first input, unless the second says that it fails `check`."""

    check: Check

    def infer(self, x: TensorType, failed: TensorType) -> TensorType:
        return x

    def reference(self, x: np.ndarray, failed: np.ndarray) -> np.ndarray:
        return self.check.reference(x)


@dataclass(frozen=True)
class Contract(Primitive):
    """Every product: (*free, *depth) by (*free, panels, *depth, width) gives (*free, columns).

    A free axis of the right operand may have size 1. Its panels lie side by side, and are cut to `columns`.
    The register tile is `vectors` wide, and so is each panel if there are several. `label` is for profiles.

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
    """Takes one element at a time, in its own type. That is how a Contract adds up its blocks."""


STRIDED = (Reshape, Transpose, BroadcastTo, Slice, Windows)
"""Views that only change how an index is worked out."""

POINTWISE = (Elementwise, Select, Cast, Bitcast)

INLINED = (*STRIDED, *POINTWISE, Pad, Gather, Iota, SizeValues)
"""What can be computed where it is used, one element at a time."""

PRODUCTS = (MatMul, Conv, ConvTranspose, ConvFilter)

ROWWISE = (ArgSort, TopK, Cumulative)
"""What has a kernel of its own, since an element depends on the rest of its row."""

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
    """The passes take a branch or a loop to be pure, so one with effects is driven from the host."""
    has_native_ends = all(is_native_type(x.type) for x in (*graph.inputs, *graph.outputs))
    return has_native_ends and all(is_native(node) and not node.primitive.effectful for node in graph.nodes)
