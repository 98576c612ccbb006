"""Layers that make one tensor of a list."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.backend._arithmetic import batch_dot
from levada.keras.dialects import differences
from levada.keras.engine.symbolic import mask_of, masks_of
from levada.keras.layers._arguments import listed
from levada.keras.layers._base import BuiltinLayer
from levada.nn.normalization import l2_normalize, with_rank


class _Merge(BuiltinLayer):
    supports_masking = True
    _arity: int | None = None

    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        raise NotImplementedError

    def call(self, inputs: Any) -> Tensor:
        if not isinstance(inputs, list | tuple) or len(inputs) != (self._arity or len(inputs) or 1):
            raise ShapeError(f"{type(self).__name__} takes a list of {self._arity or 'one or more'} tensors.")
        return self._merged(inputs)


class _Elementwise(_Merge):
    """An input of lower rank gains axes after its batch axis.

    A step is masked if it is in every input or, before Keras 3, in any.
    """

    def call(self, inputs: Any) -> Tensor:
        if isinstance(inputs, list | tuple):
            rank = max((x.rank for x in inputs), default=0)
            inputs = [x[(slice(None), *[None] * (rank - x.rank))] if 0 < x.rank < rank else x for x in inputs]
        return super().call(inputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if not (masks := [ops.cast(m, bool) for m in mask or () if m is not None]):
            return None
        if len(masks) == len(mask) and all(m is masks[0] for m in masks):
            return masks[0]
        if differences.MERGING_NEEDS_EVERY_MASK(self._dialect):
            return functools.reduce(operator.and_, masks)
        return functools.reduce(operator.or_, masks) if len(masks) == len(mask) else None


def _skipping_masked(combine: Callable[[Any, Any], Tensor], inputs: Sequence[Tensor]) -> Tensor:
    """Combine the inputs, leaving out each one's masked steps. A step that all mask is the first input's."""
    if masks_of(inputs) is None or differences.MERGING_NEEDS_EVERY_MASK():
        return functools.reduce(combine, inputs)
    result, valid = inputs[0], mask_of(inputs[0])
    for x in inputs[1:]:
        both, mask = combine(result, x), mask_of(x)
        both = both if valid is None else ops.where(with_rank(valid, both.rank), both, x)
        result = both if mask is None else ops.where(with_rank(mask, both.rank), both, result)
        valid = None if valid is None or mask is None else valid | mask
    return result


class Add(_Elementwise):
    """The sum of a list of inputs."""

    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return ops.add_n(inputs)


class Subtract(_Elementwise):
    _arity = 2

    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return inputs[0] - inputs[1]


class Average(_Elementwise):
    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return ops.add_n(inputs) / len(inputs)


class Multiply(_Elementwise):
    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        product, mask = (
            _skipping_masked(ops.multiply, inputs),
            self.compute_mask(inputs, list(map(mask_of, inputs))),
        )
        if mask is None or differences.MERGING_NEEDS_EVERY_MASK(self._dialect):
            return product
        return ops.where(with_rank(mask, product.rank), product, 0)


class Maximum(_Elementwise):
    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return _skipping_masked(ops.maximum, inputs)


class Minimum(_Elementwise):
    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return _skipping_masked(ops.minimum, inputs)


class Concatenate(_Merge):
    """Joins a list of inputs along `axis`."""

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        return ops.concat(inputs, self.axis)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if all(m is None for m in mask or ()):
            return None
        masks = [
            ops.ones(ops.dims_of(x)[:-1], bool) if m is None else ops.cast(m, bool)
            for x, m in zip(inputs, mask, strict=True)
        ]
        combine = ops.reduce_min if differences.MERGING_NEEDS_EVERY_MASK(self._dialect) else ops.reduce_max
        return combine(ops.concat([with_rank(m, inputs[0].rank) for m in masks], self.axis), -1)


class Dot(_Merge):
    _arity = 2

    def __init__(self, axes: Any, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axes, self.normalize = axes, normalize

    def _merged(self, inputs: Sequence[Tensor]) -> Tensor:
        axes = (listed(self.axes) * 2)[:2]
        x, y = (l2_normalize(x, axis) if self.normalize else x for x, axis in zip(inputs, axes, strict=True))
        return batch_dot(x, y, axes)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None


def add(inputs: Any, **kwargs: Any) -> Tensor:
    """Call a new `Add` layer on a list of inputs."""
    return Add(**kwargs)(inputs)


def subtract(inputs: Any, **kwargs: Any) -> Tensor:
    return Subtract(**kwargs)(inputs)


def average(inputs: Any, **kwargs: Any) -> Tensor:
    return Average(**kwargs)(inputs)


def multiply(inputs: Any, **kwargs: Any) -> Tensor:
    return Multiply(**kwargs)(inputs)


def maximum(inputs: Any, **kwargs: Any) -> Tensor:
    return Maximum(**kwargs)(inputs)


def minimum(inputs: Any, **kwargs: Any) -> Tensor:
    return Minimum(**kwargs)(inputs)


def concatenate(inputs: Any, axis: int = -1, **kwargs: Any) -> Tensor:
    """Call a new `Concatenate` layer on a list of inputs."""
    return Concatenate(axis, **kwargs)(inputs)


def dot(inputs: Any, axes: Any = -1, normalize: bool = False, **kwargs: Any) -> Tensor:
    return Dot(axes, normalize, **kwargs)(inputs)
