"""Lower matmuls, convolutions and their gradients to contractions of strided views (implicit GEMM).

The blocks of a sum are a formula of the sizes. Tiling, packing and split-K change no bits, and follow estimates.
"""

import math
from collections.abc import Container

from levada import ops
from levada.compiler.contractions import best_vectors
from levada.compiler.machine import L1_BYTES, L2_BYTES, Machine, elements_of
from levada.compiler.primitives import STRIDED, Contract, Copy, SerialReduce
from levada.core.graph import Node
from levada.core.shapes import Dims
from levada.core.sizes import Extent, ceil_div, estimate, exact_quotient, largest_divisor, maximum, minimum, same
from levada.core.tensor import Tensor
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.shaping import Transpose
from levada.ops.windows import Overlap, Window, Windows

CONFLICTING_BYTES = 1024
"""Rows that are a multiple of this many bytes apart map to the same few cache sets, and cause conflict misses."""

GRADIENT_STEPS = 256, 512
FILTER_STEPS = 1024
"""The longest K blocks in the gradient of a small and of a large matrix, and in that of a convolution's filters."""

LEAST_PARTS = 8


def _windows(x: Tensor, window: Window, groups: int) -> Tensor:
    """The im2col view of `x`, shaped (batch, *positions, *window, groups, channels of a group)."""
    view = Windows(window.unpadded)(window.pad(x))
    return ops.reshape(view, (*view.dims[:-1], groups, view.dims[-1] // groups))


def _moves_last_axis(x: Tensor) -> bool:
    """Whether a transpose has moved another axis to the end, so that `x` has to be copied anyway."""
    while x.node is not None and isinstance(x.node.primitive, STRIDED):
        if isinstance(x.node.primitive, Transpose) and x.node.primitive.order[-1] != x.rank - 1:
            return True
        x = x.node.inputs[0]
    return False


def _viewed(x: Tensor) -> Tensor:
    while x.node is not None and isinstance(x.node.primitive, STRIDED):
        x = x.node.inputs[0]
    return x


def _block(length: Extent, most: Extent) -> Extent:
    """Choose the block length for an axis: one that divides it evenly, unless that would be far below `most`."""
    most = maximum(most, 1)
    return minimum(length, maximum(largest_divisor(length, most), ceil_div(most, 2)))


def _parts(depth: Dims, blocks: Dims) -> list[Extent] | None:
    """Count the blocks of each axis, or return None unless they are equal at all sizes."""
    counts = list(map(exact_quotient, depth, blocks))
    return None if None in counts else counts


class Lowering:
    """Lowers one graph's products. If that is `repeated`, as a loop's body is, packing is hoisted out of it."""

    def __init__(self, machine: Machine, repeated: bool = False, read_only: Container[Tensor] = ()) -> None:
        self.machine, self.repeated, self.read_only, self.label = machine, repeated, read_only, ""
        self._packed: dict[Tensor, tuple[Tensor, int]] = {}
        """For each matrix that has been packed, the packed copy and the width of its panels in vectors."""

    def __call__(self, node: Node) -> Tensor:
        (first, second), shape, self.label = node.inputs, node.outputs[0].dims, node.primitive.name
        match node.primitive:
            case Conv(window, groups):
                result = self.conv(first, second, window, groups)
            case ConvTranspose(window, groups, extents):
                result = self.conv_transpose(first, second, window, groups, extents)
            case ConvFilter(window, groups):
                result = self.conv_filter(first, second, window, groups)
            case _:
                result = self.matmul(first, second, shape[:-2])
        return ops.reshape(result, shape)

    def _packs(self, right: Tensor, rows: int) -> bool:
        """Whether to pack the right operand into contiguous panels. Packing costs about as much as a dozen rows."""
        if self.repeated or _moves_last_axis(right):
            return True
        source = _viewed(right)
        # A variable that this graph only reads is packed when it changes, which at worst is before every call.
        if source in self.read_only and (rows >= 96 or source.array is not None):
            return True
        return rows >= (48 if estimate(right.dims[-1]) * right.dtype.size % CONFLICTING_BYTES == 0 else 384)

    def _blocks(self, depth: Dims) -> Dims:
        """Block the first depth axis that is longer than 1, so that the widest panel of a block stays in cache."""
        steps = L2_BYTES // 4 // (self.machine.registers // 8 * self.machine.vector_bytes)
        first = next((axis for axis, size in enumerate(depth) if size != 1), 0)
        return (*depth[:first], ceil_div(depth[first], ceil_div(math.prod(depth), steps)), *depth[first + 1 :])

    def contract(self, left: Tensor, right: Tensor, blocks: Dims, tiled: Extent) -> Tensor:
        """Emit a Contract. `right` is (*free, *depth, columns), and `tiled` is the length of the tiled axis."""
        free, columns = left.rank - len(blocks), right.dims[-1]
        right = ops.reshape(right, (1,) * (left.rank + 1 - right.rank) + right.dims)
        panel = estimate(math.prod(right.dims[free:])) * right.dtype.size
        vectors = best_vectors(
            self.machine,
            left.dtype,
            self.machine.packing_rows or tiled,
            columns,
            estimate(math.prod(left.dims[free:])),
        )
        width = vectors * self.machine.lanes(left.dtype)
        rows = estimate(math.prod(left.dims[:free])) // estimate(math.prod(right.dims[:free]))
        if estimate(columns) > width and panel > L1_BYTES and self._packs(right, rows):
            panels = ceil_div(columns, width)
            padded = ops.pad(right, [*[(0, 0)] * (right.rank - 1), (0, panels * width - columns)])
            right = Copy()(ops.move_axis(ops.reshape(padded, (*right.dims[:-1], panels, width)), -2, free))
        else:
            right = ops.expand_dims(right, free)
        return Contract(tuple(blocks), columns, vectors, self.label)(left, right)

    def matmul(self, a: Tensor, b: Tensor, batch: tuple[int, ...]) -> Tensor:
        (rows, depth), columns = a.dims[-2:], b.dims[-1]
        blocks, parts = self._blocks((depth,)), None
        if not batch and a.node is not None and isinstance(a.node.primitive, Transpose):
            # A weight's gradient sums over the batch. Its blocks are long enough to keep their sums small.
            least, most = GRADIENT_STEPS
            is_large = minimum(2 * rows * columns // (rows + columns) // (least + 1), 1)
            blocks = (_block(depth, least + is_large * (most - least)),)
            parts = _parts((depth,), blocks)
        if not batch and b in self._packed:  # One copy for two products saves more than a better tile would.
            right, vectors = self._packed[b]
            return Contract(blocks, columns, vectors, self.label)(a, right)
        # Split-K: in parts, the product can share a region with the kernels that make its operands.
        if parts and LEAST_PARTS <= estimate(parts[0]) <= (elements_of(a) + elements_of(b)) // estimate(
            2 * rows * columns
        ):
            a = ops.move_axis(ops.reshape(a, (rows, *parts, *blocks)), 1, 0)
            return SerialReduce("sum", (0,))(
                self.contract(a, ops.reshape(b, (*parts, 1, *blocks, columns)), blocks, rows)
            )
        tiled = rows if b.rank > 2 else math.prod(a.dims[:-1])
        result = self.contract(ops.broadcast_to(a, (*batch, rows, depth)), ops.expand_dims(b, -3), blocks, tiled)
        match result.node:
            case Node(Contract(vectors=vectors), [_, Tensor(node=Node(Copy())) as right]) if not batch:
                self._packed[b] = right, vectors
        return result

    def conv(self, x: Tensor, w: Tensor, window: Window, groups: int) -> Tensor:
        view, spatial = _windows(x, window, groups), len(window.sizes)
        if groups > 1 and w.dims[-2] == 1:
            return ops.reduce_sum(view * ops.reshape(w, (*window.sizes, groups, -1)), self._taps(spatial))
        filters = ops.move_axis(ops.reshape(w, (*w.dims[:-1], groups, -1)), -2, 0)
        tiled = math.prod(x.dims[:-1]) if same(view.type.size, x.type.size) else view.dims[spatial]
        return self.contract(ops.move_axis(view, -2, spatial + 1), filters, self._blocks(w.dims[:-1]), tiled)

    def conv_transpose(self, y: Tensor, w: Tensor, window: Window, groups: int, extents: tuple[int, ...]) -> Tensor:
        spatial, positions = len(extents), y.dims[1:-1]
        filters = ops.reshape(w, (*w.dims[:-1], groups, -1))
        margins = [(span - 1 - a, span - 1 - b) for span, (a, b) in zip(window.spans, window.padding, strict=True)]
        # With stride 1 this is a convolution by the flipped filters, unless much of that would meet padding.
        is_dense = max(window.strides) == 1 and min(map(min, margins)) >= 0
        if is_dense and (spatial == 1 or 10 * math.prod(extents) <= 13 * math.prod(positions)):
            flipped = ops.reverse(ops.transpose(filters, [*range(spatial), -1, -2, -3]), range(spatial))
            full = Window(window.sizes, window.strides, window.dilations, tuple(margins))
            return self.conv(y, ops.reshape(flipped, (*flipped.dims[:-2], -1)), full, groups)
        if groups > 1 and w.dims[-2] == 1:
            terms = ops.reshape(y, (*y.dims[:-1], *[1] * spatial, groups, -1)) * filters[..., 0, :, :]
            spread = terms if terms.dims[-1] == 1 else ops.reduce_sum(terms, -1)
        else:
            by_group = ops.reshape(
                ops.transpose(filters, [-2, -1, *range(spatial + 1)]), (groups, filters.dims[-1], -1)
            )
            count = math.prod(y.dims[:-1])
            rows = ops.reshape(y, (count, groups, filters.dims[-1]))
            spread = self.contract(rows, by_group, self._blocks(rows.dims[-1:]), count)
            spread = ops.reshape(spread, (count, groups, -1, w.dims[-2]))
            spread = ops.move_axis(spread, 1, 2)
        spread = ops.reshape(spread, (*y.dims[:-1], *window.sizes, -1))
        return Overlap(window.unpadded, window.padded(extents))(spread)[window.interior(extents)]

    def conv_filter(self, x: Tensor, y: Tensor, window: Window, groups: int) -> Tensor:
        view, spatial = _windows(x, window, groups), len(window.sizes)
        if groups > 1 and view.dims[-1] == 1:
            # Each tap goes over the pixels again, so sum as many at a time as stay in cache.
            terms = view * ops.reshape(y, (*y.dims[:-1], *[1] * spatial, groups, -1))
            outer = 1 if spatial == 1 or math.prod(x.dims[1:]) * x.dtype.size <= L2_BYTES // 4 else 2
            return ops.reduce_sum(ops.reduce_sum(terms, range(outer, spatial + 1)), range(outer))
        # A block is some images, or some rows of one.
        (images, rows, *rest), row = y.dims[:-1], math.prod(y.dims[2:-1])
        blocks = _block(images, FILTER_STEPS // (rows * row)), _block(rows, FILTER_STEPS // row), *rest
        size = math.prod(window.sizes) * view.dims[-1] * y.dims[-1]
        parts = _parts((images, rows), blocks[:2])
        if parts is None or estimate(math.prod(parts) * size) > elements_of(x) + elements_of(y):
            parts = [1, 1]
        cut = parts[0], images // parts[0], parts[1], rows // parts[1], *rest
        pixels, taps = [1, *range(3, spatial + 3)], range(spatial + 3, 2 * spatial + 3)
        left = ops.transpose(ops.reshape(view, (*cut, *view.dims[spatial + 1 :])), [0, 2, *taps, -1, -2, *pixels])
        right = ops.transpose(ops.reshape(y, (*cut, groups, y.dims[-1] // groups)), [0, 2, -2, *pixels, -1])
        right = ops.reshape(right, (*parts, *[1] * (spatial + 1), *right.dims[2:]))
        is_dense = groups == 1 and window.dilations[-1] == 1
        partial = self.contract(left, right, blocks, view.dims[-1] * (window.sizes[-1] if is_dense else 1))
        return SerialReduce("sum", (0, 1))(partial) if parts != [1, 1] else partial

    @staticmethod
    def _taps(spatial: int) -> range:
        return range(spatial + 1, 2 * spatial + 1)
