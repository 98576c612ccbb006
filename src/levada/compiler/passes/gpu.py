"""Lowering for a GPU: products become cuBLAS and cuDNN calls, and long reductions are split among many threads."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from levada import ops
from levada.compiler.machine import GPU
from levada.compiler.passes.products import Lowering
from levada.core import dtypes
from levada.core.graph import Node
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.host import Foreign
from levada.ops.products import MatMul
from levada.ops.reduction import Reduce, identity_of
from levada.ops.shaping import Transpose
from levada.ops.windows import Window

BUSY_THREADS = 2**16
"""About how many threads a large GPU runs at once."""

WARP = 32
"""This many neighbouring threads should read neighbouring elements, so that their loads coalesce."""

SHORT_SUM = 128
"""The most terms that one thread adds up when there are few threads."""

_TO_LIBRARY, _FROM_LIBRARY = (3, 0, 1, 2), (1, 2, 3, 0)
"""cuDNN's filters have their outputs first."""


@dataclass(frozen=True)
class Gemm(Foreign):
    """A batched matrix product. Either operand may be stored transposed."""

    transposed: tuple[bool, bool]

    def infer(self, a: TensorType, b: TensorType) -> TensorType:
        return a.with_shape((a.dims[0], a.dims[1 + self.transposed[0]], b.dims[2 - self.transposed[1]]))

    def reference(self, *operands: np.ndarray) -> Any:
        return np.matmul(*(x.mT if flag else x for x, flag in zip(operands, self.transposed, strict=True)))


@dataclass(frozen=True)
class Convolve(Foreign):
    """A 2-D convolution with symmetric padding, or one of its gradients, with filters in cuDNN's layout."""

    op: Conv | ConvTranspose | ConvFilter

    def infer(self, first: TensorType, second: TensorType) -> TensorType:
        if isinstance(self.op, ConvFilter):
            return first.with_shape(self.op.infer(first, second).dims[axis] for axis in _TO_LIBRARY)
        return self.op.infer(first, second.with_shape(second.dims[axis] for axis in _FROM_LIBRARY))

    def reference(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        if isinstance(self.op, ConvFilter):
            return self.op.reference(first, second).transpose(_TO_LIBRARY)
        return self.op.reference(first, second.transpose(_FROM_LIBRARY))


def lower_product(node: Node) -> Tensor:
    op, (first, second), (result,) = node.primitive, node.inputs, node.outputs
    if isinstance(op, MatMul) and result.dtype.is_floating:
        return ops.reshape(_matmul(first, second, result.dims[:-2]), result.dims)
    if result.dtype is not dtypes.float32 or result.rank > 4:  # cuDNN has few of these with the channels last.
        return _AsSums(GPU)(node)
    assert isinstance(op, Conv | ConvTranspose | ConvFilter)
    if result.rank == 3:
        op, first, second = (
            _with_columns(op),
            ops.expand_dims(first, -2),
            ops.expand_dims(second, 2 if isinstance(op, ConvFilter) else 1),
        )
    return ops.reshape(_convolve(op, first, second), result.dims)


def _matmul(a: Tensor, b: Tensor, batch: tuple[int, ...]) -> Tensor:
    if b.rank == 2 < a.rank:
        a, batch = ops.reshape(a, (-1, a.dims[-1])), ()
    operands, transposed = [], []
    for x in a, b:
        source = x
        if x.node is not None and x.node.primitive == Transpose((*range(x.rank - 2), x.rank - 1, x.rank - 2)):
            source = x.node.inputs[0]
        operands.append(ops.reshape(ops.broadcast_to(source, (*batch, *source.dims[-2:])), (-1, *source.dims[-2:])))
        transposed.append(source is not x)
    return Gemm((transposed[0], transposed[1]))(*operands)


def _with_columns(op: Any) -> Any:
    """Turn a 1-D convolution into a 2-D one, on images that are one pixel wide."""
    old = op.window
    window = Window((*old.sizes, 1), (*old.strides, 1), (*old.dilations, 1), (*old.padding, (0, 0)))
    return replace(op, window=window, **{"extents": (*op.extents, 1)} if isinstance(op, ConvTranspose) else {})


def _convolve(op: Any, first: Tensor, second: Tensor) -> Tensor:
    """Call cuDNN with symmetric padding. The asymmetric remainder is padded before, or sliced off after."""
    even = replace(op.window, padding=tuple((min(pair),) * 2 for pair in op.window.padding))
    rest = replace(op.window, padding=tuple((a - min(a, b), b - min(a, b)) for a, b in op.window.padding))
    if isinstance(op, ConvFilter):
        return ops.transpose(Convolve(replace(op, window=even))(rest.pad(first), second), _FROM_LIBRARY)
    filters = ops.transpose(second, _TO_LIBRARY)
    if isinstance(op, Conv):
        return Convolve(replace(op, window=even))(rest.pad(first), filters)
    padded = Convolve(replace(op, window=even, extents=rest.padded(op.extents)))(first, filters)
    return padded[rest.interior(op.extents)]


class _AsSums(Lowering):
    """Lowers a product to a multiplication and a sum, so that one thread's loop computes each element."""

    def contract(self, left: Tensor, right: Tensor, blocks: Dims, tiled: int) -> Tensor:
        return ops.reduce_sum(ops.expand_dims(left, -1) * right, range(left.rank - len(blocks), left.rank))


def split_reduction(reduction: Reduce, x: Tensor, result: Tensor) -> Tensor | None:
    """Split a reduction in stages: threads reduce interleaved parts, and later kernels combine them. None waits."""
    terms, last = x.type.size // result.type.size, max(reduction.axes, default=0)
    inner = math.prod(x.dims[last + 1 :])
    parts = min(terms // 4, max(BUSY_THREADS // result.type.size, WARP // inner))
    if parts < 2 or terms <= WARP:
        return None
    outer = [axis for axis in range(last) if axis not in reduction.axes]
    ordered = ops.transpose(x, [*outer, *sorted(reduction.axes), *range(last + 1, x.rank)])
    partial = _in_parts(reduction.kind, ops.reshape(ordered, (-1, terms, inner)), parts)
    while partial.dims[1] > SHORT_SUM:
        partial = _in_parts(reduction.kind, partial, partial.dims[1] // WARP)
    return ops.reshape(ops.reduce(reduction.kind, partial, 1), result.dims)


def _in_parts(kind: str, x: Tensor, most: int) -> Tensor:
    """Reduce (outer, terms, inner) to the partial results (outer, parts, inner)."""
    outer, terms, inner = x.dims
    parts = next((count for count in range(most, most // 2, -1) if terms % count == 0), most)
    filling = Tensor.of(np.array(identity_of(kind, x.dtype), x.dtype.numpy))
    padded = ops.pad(x, [(0, 0), (0, -terms % parts), (0, 0)], filling)
    return ops.reduce(kind, ops.reshape(padded, (outer, -1, parts, inner)), 1)


def any_of(flags: Tensor) -> Tensor:
    result = ops.reduce_max(flags)
    match result.node:
        case Node(Reduce() as reduction, [x]) if (
            x.type.size and (split := split_reduction(reduction, x, result)) is not None
        ):
            return split
    return result
