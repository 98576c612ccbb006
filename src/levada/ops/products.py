"""Matrix products, and the contractions that become them."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.composite import as_one_op
from levada.core.conversion import convert_together
from levada.core.deferred import defer, needs_rank
from levada.core.errors import ShapeError
from levada.core.graph import Node
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import TensorType, broadcast, normalize_axis
from levada.core.tensor import Tensor
from levada.ops.complexes import conj
from levada.ops.creation import iota, one_hot
from levada.ops.elementwise import NUMERIC, common_dtype, where
from levada.ops.reduction import reduce_sum, sum_to
from levada.ops.shaping import Transpose, broadcast_to, reshape, transpose
from levada.ops.sizes import integers


@dataclass(frozen=True)
class MatMul(Primitive):
    """The product over the last two axes. The axes before them broadcast."""

    @property
    def name(self) -> str:
        return "matmul"

    def infer(self, a: TensorType, b: TensorType) -> TensorType:
        dtype = common_dtype("matmul", NUMERIC, a, b)
        if None not in (inner := (a.dims[-1], b.dims[-2])) and inner[0] != inner[1]:
            raise ShapeError(
                f"matmul: cannot multiply {a.shape} by {b.shape}.",
                remedy=f"The inner sizes must match, but are {inner[0]} and {inner[1]}.",
            )
        batch = broadcast("matmul", a.dims[:-2], b.dims[:-2]) or ()
        return TensorType(dtype, (*batch, a.dims[-2], b.dims[-1]))

    def reference(self, a: np.ndarray, b: np.ndarray) -> Any:
        return np.matmul(a, b)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, a: Tensor, b: Tensor) -> Tensor:
        if a.type.dtype.is_complex:
            a, b = conj(a), conj(b)
        if which == 0:
            return sum_to(matmul(upstream, b, transpose_b=True), a.dims)
        if b.rank == 2 < a.rank:  # One product over all rows, rather than a sum of products.
            rows = math.prod(a.dims[:-1])
            a, upstream = reshape(a, (rows, a.dims[-1])), reshape(upstream, (rows, b.dims[-1]))
        if b.rank == 2 and _is_transposed(b):  # The gradient then lies as the weight does, and needs no copy.
            return _transposed(matmul(upstream, a, transpose_a=True))
        return sum_to(matmul(a, upstream, transpose_a=True), b.dims)


@needs_rank
def matmul(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False) -> Tensor:
    a, b = convert_together(a, b)
    if a.rank < 2 or b.rank < 2:
        raise ShapeError(f"matmul: cannot multiply {a.dims} by {b.dims}; each needs at least two axes.")
    return MatMul()(_transposed(a) if transpose_a else a, _transposed(b) if transpose_b else b)


def _is_transposed(matrix: Tensor) -> bool:
    if matrix.array is not None:
        return matrix.array.flags.f_contiguous and not matrix.array.flags.c_contiguous
    match matrix.node:
        case Node(Alias(), [source, *_]):
            return _is_transposed(source)
    return matrix.node is not None and isinstance(matrix.node.primitive, Transpose)


def _transposed(x: Tensor) -> Tensor:
    return x if x.rank < 2 else Transpose((*range(x.rank - 2), x.rank - 1, x.rank - 2))(x)


@needs_rank
def tensordot(a: Any, b: Any, axes: Any) -> Tensor:
    """Contract the last `axes` axes of `a` with the first of `b`. `axes` may also list the axes of each."""
    a, b = convert_together(a, b)
    listed = integers(axes) or ()
    if isinstance(axes, int) or len(listed) == 1:
        listed = (*range(-listed[0], 0), *range(listed[0]))
    letters = iter(string.ascii_letters)
    left, right = [next(letters) for _ in a.dims], [next(letters) for _ in b.dims]
    for i, j in zip(listed[: len(listed) // 2], listed[len(listed) // 2 :], strict=True):
        right[normalize_axis("tensordot", j, b.dims)] = left[normalize_axis("tensordot", i, a.dims)]
    free = [letter for letter in left + right if (letter in left) != (letter in right)]
    return einsum(f"{''.join(left)},{''.join(right)}->{''.join(free)}", a, b)


@needs_rank
def einsum(equation: str, *operands: Any) -> Tensor:
    """Einstein summation. Operands are contracted from left to right, each pair as one matrix product."""
    return as_one_op(_einsum, (equation,), convert_together(*operands))


def _einsum(equation: str, *tensors: Tensor) -> Tensor:
    terms, output = _parse(equation, tensors)
    sizes = _sizes(equation, terms, tensors)
    if not all(x.type.is_static for x in tensors):
        return defer(einsum, (equation, *tensors), tensors[0].type.with_shape(sizes[c] for c in output))
    result, labels = _without_repeats(tensors[0], terms[0], sizes)
    for position in range(1, len(tensors)):
        needed = output + "".join(terms[position + 1 :])
        other = _without_repeats(tensors[position], terms[position], sizes)
        result, labels = _contract((result, labels), other, needed, sizes)
    return _arranged(result, labels, [output], sizes, join=False)


def _parse(equation: str, tensors: Sequence[Tensor]) -> tuple[list[str], str]:
    """The labels of each operand and of the output, with digits for the axes of an ellipsis."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms, widest = inputs.split(","), ""
    named = inputs.replace("...", "").replace(",", "")
    if len(terms) != len(tensors) or not set(named + output.replace("...", "")) <= set(string.ascii_letters):
        raise ShapeError(f"einsum: {equation!r} is not an equation for {len(tensors)} operands.")
    for position, x in enumerate(tensors):
        hidden = (
            string.digits[: max(0, x.rank - len(terms[position]) + 3)][::-1] if "..." in terms[position] else ""
        )
        terms[position], widest = terms[position].replace("...", hidden, 1), max(widest, hidden, key=len)
        if len(terms[position]) != x.rank:
            raise ShapeError(f"einsum: operand {position} of {equation!r} cannot have shape {x.dims}.")
    if not arrow:
        output = "..." + "".join(sorted(label for label in named if named.count(label) == 1))
    output = output.replace("...", widest, 1)
    if len(set(output)) < len(output) or not set(output) <= set(named + widest):
        raise ShapeError(f"einsum: each output label of {equation!r} must be an input label, and appear once.")
    return terms, output


def _sizes(equation: str, terms: Sequence[str], tensors: Sequence[Tensor]) -> dict[str, Any]:
    sizes: dict[str, Any] = {}
    for term, x in zip(terms, tensors, strict=True):
        for label, size in zip(term, x.dims, strict=True):
            known = sizes.setdefault(label, size)
            if known is None or (label.isdigit() and known == 1):
                sizes[label] = None if known is None and size == 1 and label.isdigit() else size
            elif size not in (known, None) and not (label.isdigit() and size == 1):
                shapes = " and ".join(str(x.dims) for x in tensors)
                raise ShapeError(f"einsum: in {equation!r} on {shapes}, one axis has sizes {known} and {size}.")
    return sizes


def _without_repeats(x: Tensor, labels: str, sizes: dict[str, int]) -> tuple[Tensor, str]:
    """Stretch broadcast axes, and take the diagonal where a label comes twice."""
    x = broadcast_to(x, [sizes[label] for label in labels])
    while (repeated := next((label for label in labels if labels.count(label) > 1), None)) is not None:
        first, last, size = labels.index(repeated), labels.rindex(repeated), sizes[repeated]
        diagonal = one_hot(iota(size), size, True, False)
        diagonal = reshape(diagonal, [size if i in (first, last) else 1 for i in range(x.rank)])
        x = reduce_sum(where(diagonal, x, 0), last)
        labels = labels[:last] + labels[last + 1 :]
    return x, labels


def _arranged(x: Tensor, labels: str, groups: Sequence[str], sizes: dict[str, int], join: bool = True) -> Tensor:
    """Sum over the labels that are in no group, order the rest as the groups do, and make each one axis."""
    wanted = "".join(groups)
    if summed := [axis for axis, label in enumerate(labels) if label not in wanted]:
        x, labels = reduce_sum(x, summed), "".join(label for label in labels if label in wanted)
    if labels != wanted:
        x = transpose(x, [labels.index(label) for label in wanted])
    return reshape(x, [math.prod(sizes[label] for label in group) for group in groups]) if join else x


def _contract(
    left: tuple[Tensor, str], right: tuple[Tensor, str], needed: str, sizes: dict[str, int]
) -> tuple[Tensor, str]:
    batch = "".join(label for label in left[1] if label in right[1] and label in needed)
    depth = "".join(label for label in left[1] if label in right[1] and label not in needed)
    rows, columns = ("".join(c for c in side[1] if c in needed and c not in batch) for side in (left, right))
    a, b = _arranged(*left, [*batch, rows, depth], sizes), _arranged(*right, [*batch, depth, columns], sizes)
    labels = batch + rows + columns
    return reshape(matmul(a, b), [sizes[label] for label in labels]), labels
