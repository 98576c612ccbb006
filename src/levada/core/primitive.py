"""Primitives: the ops that graphs and tapes hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dispatch
from levada.core.errors import NoGradientError
from levada.core.shapes import TensorType
from levada.core.sizes import Extent, Size
from levada.core.tensor import Operand, Tensor


class Primitive:
    """An op with its attributes: a shape rule, a NumPy reference and a gradient.

    Subclasses are frozen dataclasses, since equal primitives share kernels and are merged in graphs. Each
    method takes one argument for each input, and returns one result or a tuple of them.
    """

    effectful = False
    """Whether the op has side effects. Such a node is never dropped, merged or reordered."""

    cacheable = True
    """False if the primitive holds graphs, functions or state, which the dispatch cache must not keep alive."""

    gradient_needs_shapes = True
    """Whether the gradient rule waits until all shapes are static."""

    passes_gradient = False
    """Whether the upstream gradient goes to the differentiable inputs unchanged, so a sparse one stays sparse."""

    sizes: np.ndarray | None = None
    """The result as an array of objects, if it is a tensor of symbolic sizes."""

    rearranges = False
    """Whether the reference only moves elements, and so works on an array of symbolic sizes too."""

    @property
    def name(self) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()

    def infer(self, *args: Any, **kwargs: Any) -> Any:
        """The types of the results, from those of the inputs. Raises if they do not fit."""
        raise NotImplementedError

    def reference(self, *args: Any, **kwargs: Any) -> Any:
        """The results, computed with NumPy. It serves every element type and is the oracle for kernels."""
        raise NotImplementedError

    def on_sizes(self, *args: Any, **kwargs: Any) -> Any:
        """`reference`, for arrays of objects that are ints or symbolic sizes. None leaves the op to run time."""
        return self.reference(*args) if self.rearranges else None

    def fold_sizes(self, inputs: Sequence[Tensor], result: TensorType) -> Tensor | None:
        """The result for inputs that are all known, some as symbolic sizes."""
        if not all(x.dtype.kind in "bi" for x in (*(x.type for x in inputs), result)) or (
            result.dtype.is_integer and result.dtype.size < 4
        ):
            return None
        values = self.on_sizes(*(x.sizes if x.array is None else x.array.astype(object) for x in inputs))
        return (
            None
            if values is None
            else SizeValues.of(values.flat if isinstance(values, np.ndarray) else [values], result)
        )

    def gradient(self, *args: Any, **kwargs: Any) -> Any:
        """Given `(which, upstream, result, *inputs)`, the gradient of input number `which`, written in ops."""
        raise NoGradientError(f"{self.name} has no gradient.", remedy="Use stop_gradient or custom_gradient.")

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        """The gradients of all wanted inputs. Override this where they share work, or for several results.

        A result that nothing depends on has None for its upstream.
        """
        return [
            self.gradient(which, upstreams[0], results[0], *inputs) if is_wanted else None
            for which, is_wanted in enumerate(wanted)
        ]

    def differentiable(self, which: int) -> bool:
        """Whether a gradient flows to input number `which` at all, if it is of a floating type."""
        return True

    def deciders(self, inputs: Sequence[Tensor], results: Sequence[Tensor]) -> Sequence[Tensor]:
        """The integer tensors whose values must be known before the gradient can be written."""
        return ()

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        """Apply this op again, to inputs whose shapes or values may be better known than when it was traced."""
        return dispatch.apply_all(self, inputs)

    def __call__(self, *args: Any, **kwargs: Any) -> Tensor:
        """Apply an op that has one result to tensors."""
        return dispatch.apply_all(self, args)[0]


@dataclass(frozen=True)
class Alias(Primitive):
    """The identity, as a new tensor. If it is not `transparent`, it stops gradients."""

    transparent: bool = True

    passes_gradient = rearranges = True

    def infer(self, x: TensorType, *others: TensorType) -> TensorType:
        return x

    def reference(self, x: np.ndarray, *others: np.ndarray) -> np.ndarray:
        return x

    def differentiable(self, which: int) -> bool:
        return self.transparent


@dataclass(frozen=True)
class SizeValues(Primitive):
    """A small tensor of symbolic sizes, such as a shape. With fixed sizes it would be a constant."""

    values: tuple[Extent, ...]
    type: TensorType

    @staticmethod
    def of(values: Iterable[Extent], type: TensorType) -> Tensor:
        """A constant, if none of the values is symbolic."""
        op = SizeValues(tuple(values), type)
        return op() if any(isinstance(value, Size) for value in op.values) else Tensor(type, op.reference())

    @property
    def sizes(self) -> np.ndarray:  # type: ignore[override]
        return np.fromiter(self.values, object).reshape(self.type.dims)

    def infer(self) -> TensorType:
        return self.type

    def reference(self) -> np.ndarray:
        return np.array(self.values).astype(self.type.dtype.numpy).reshape(self.type.dims)

    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return [self.of(self.values, self.type)]
