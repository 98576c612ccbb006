"""Where ops are computed."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from levada.core.places import FIRST_CPU
from levada.core.shapes import TensorType

if TYPE_CHECKING:
    from levada.core.graph import Graph
    from levada.core.primitive import Primitive
    from levada.core.tensor import Tensor

T = TypeVar("T")

Kernel = Callable[..., Any]
"""Takes one array for each input, and returns an array or a tuple of them."""

Program = Callable[[Sequence["Tensor"]], Sequence["Tensor"]]
"""Runs a graph on eager tensors."""

# Overflow and division by zero have IEEE results, as in generated code, and are not worth a warning. NumPy keeps
# that setting in a context variable, and entering a ready context is much quicker than `errstate`.
_QUIET, _UNTIL_UNDERFLOW = contextvars.Context(), contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
_UNTIL_UNDERFLOW.run(np.seterr, all="ignore", under="raise")


def reference_kernel(primitive: Primitive) -> Kernel:
    """A pure primitive's reference, whose results are flushed to zero where they underflow, as in generated code.

    The processor's flag tells when that has happened, so all other calls pay nothing for it.
    """
    reference = primitive.reference
    if primitive.rearranges:
        return reference

    def kernel(*arrays: np.ndarray) -> Any:
        try:
            return _UNTIL_UNDERFLOW.copy().run(reference, *arrays)
        except FloatingPointError:
            return _QUIET.copy().run(lambda: _flushed(reference(*arrays)))

    return kernel


def _flushed(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_flushed, result))
    if (result := np.asarray(result)).dtype not in (np.float32, np.float64):
        return result
    return result * (abs(result) >= np.finfo(result.dtype).smallest_normal)


class Device:
    """Computes with the NumPy references. Other devices override what they do faster."""

    place = FIRST_CPU

    remembers_lines = False
    """Whether tapes record the user's line of each eager op, for errors in the backward pass. It costs time."""

    interpreted_elements = -1
    """Up to which size the ops of a composite or of a gradient rule are worked out once, and then only run."""

    def __init__(self) -> None:
        self.dispatch_cache: dict[Any, Any] = {}

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        """How to compute one eager op on inputs of these types."""
        if primitive.effectful or not primitive.cacheable:  # It may call the user's code, in the user's context.
            return np.errstate(all="ignore")(primitive.reference)
        return reference_kernel(primitive)

    def gradient_op(
        self, primitive: Primitive, wanted: tuple[bool, ...], seeded: tuple[bool, ...], types: Sequence[TensorType]
    ) -> Primitive | None:
        """One op that does the work of an eager op's gradient rule. None leaves the rule to run op by op.

        Its inputs, which have these types, are the upstream gradients of the seeded results, all results and the
        inputs. It gives the gradients of the wanted inputs.
        """
        return None

    def compile(self, graph: Graph) -> Program | None:
        """How to run a graph, whose shapes may be partly unknown. None leaves it to run op by op."""
        return None

    def fetching_ahead(self, items: Iterable[T], tensors_of: Callable[[T], Sequence[Any]]) -> Iterable[T]:
        """The same items. A device with its own memory prefetches each one's tensors during the one before."""
        return items

    def program(self, graph: Graph) -> Program | None:
        """The graph's program on this device, made once."""
        if self not in graph.derived:
            graph.derived[self] = self.compile(graph)
        program: Program | None = graph.derived[self]
        return program
