"""Running sums, products and extremes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core.conversion import convert
from levada.core.deferred import needs_rank
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType, normalize_axis
from levada.core.tensor import Tensor
from levada.ops import slicing
from levada.ops.complexes import conj
from levada.ops.creation import iota, zeros_like
from levada.ops.elementwise import NUMERIC, common_dtype, where
from levada.ops.gathering import scatter_along_axis
from levada.ops.loops import traced_scan
from levada.ops.reduction import COMBINERS, identity_of
from levada.ops.shaping import move_axis, reshape


@dataclass(frozen=True)
class Cumulative(Primitive):
    """Element i combines the elements up to and including i. `kind` is as for Reduce."""

    kind: str
    axis: int

    @property
    def name(self) -> str:
        return f"cum{self.kind}"

    def infer(self, x: TensorType) -> TensorType:
        common_dtype(self.name, NUMERIC, x)
        return x

    def reference(self, x: np.ndarray) -> np.ndarray:
        return COMBINERS[self.kind].accumulate(x, self.axis, x.dtype)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        if self.kind == "sum":
            return cumulative("sum", upstream, self.axis, reverse=True)
        before = _shifted(result, self.axis, identity_of(self.kind, x.dtype))
        if self.kind == "prod":
            return conj(before) * self._weighted_by_later_factors(upstream, conj(x))
        positions = reshape(iota(x.dims[self.axis]), [-1, *[1] * (x.rank - self.axis - 1)])
        source = cumulative("max", where(result != before, positions, 0), self.axis)
        return scatter_along_axis(zeros_like(x), source, upstream, self.axis, "sum")

    def _weighted_by_later_factors(self, upstream: Tensor, x: Tensor) -> Tensor:
        """Element i is the sum over j >= i of upstream[j] * x[i + 1] * ... * x[j]."""

        def step(later: Tensor, items: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
            total = later + items[0]
            return total * items[1], total

        items = move_axis(upstream, self.axis, 0), move_axis(x, self.axis, 0)
        start = zeros_like(reshape(items[1][:1], items[1].dims[1:])) if x.type.size else None
        return x if start is None else move_axis(traced_scan(step, start, items, reverse=True)[1], 0, self.axis)


def _shifted(x: Tensor, axis: int, first: Any) -> Tensor:
    widths = [(int(other == axis), 0) for other in range(x.rank)]
    return slicing.slice_axis(slicing.pad(x, widths, first), axis, 0, -1)


@needs_rank
def cumulative(kind: str, x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """A running sum, prod, max or min. If `exclusive`, each element leaves itself out."""
    x = convert(x)
    axis = normalize_axis(f"cum{kind}", axis, x.dims)
    if reverse:
        return slicing.reverse(cumulative(kind, slicing.reverse(x, axis), axis, exclusive), axis)
    return Cumulative(kind, axis)(_shifted(x, axis, identity_of(kind, x.dtype)) if exclusive else x)
