"""The machine model: what the compiler knows of the processor that it plans for."""

from collections.abc import Iterable
from typing import NamedTuple

from levada.core.dtypes import DType
from levada.core.sizes import estimate
from levada.core.tensor import Tensor


class Machine(NamedTuple):
    """A target's parameters. Only `threads` varies on one kind of processor, and it never changes a sum's order."""

    vector_bytes: int
    registers: int
    has_masks: bool
    """Whether a masked load or store costs no more than a full one."""
    threads: int = 1
    is_gpu: bool = False
    """Whether each element has a thread of its own, and libraries compute the products."""
    packing_rows: int = 0
    """If not 0, the rows for which the width of every product's panels is chosen, whatever rows it has."""

    def lanes(self, dtype: DType) -> int:
        return max(1, self.vector_bytes // max(dtype.size, 4))


GPU = Machine(vector_bytes=4, registers=255, has_masks=True, is_gpu=True)


# Sizes that hold, or nearly, for the cores of the last ten years.
CACHE_LINE = 64
L1_BYTES = 32 * 1024
L2_BYTES = 1024 * 1024
L2_BYTES_PER_CYCLE = 24
L3_BYTES_PER_CYCLE = 16

LONG_CYCLES = 10**9
"""About a third of a second, after which a native call yields to Python so that Ctrl-C is seen. It yields no sooner
because it may then wait milliseconds for the GIL."""


def elements_of(x: Tensor) -> int:
    """The number of elements of `x`, estimated if its sizes are symbolic."""
    return estimate(x.type.size)


def bytes_of(tensors: Iterable[Tensor]) -> int:
    """The total bytes of the tensors, estimated if their sizes are symbolic."""
    return sum([estimate(x.type.nbytes) for x in tensors])
