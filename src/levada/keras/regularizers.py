"""Penalties on weights and activations."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.keras.dialects import with_defaults
from levada.keras.engine import serialization
from levada.keras.engine.serialization import Configurable, serialize as serialize
from levada.nn.normalization import l2_normalize


class Regularizer(Configurable):
    """A subclass defines `__call__(x)`, which returns a scalar."""

    def __call__(self, x: Any) -> Tensor:
        return convert(0.0)


def _factor(name: str, value: Any, default: float = 0.0) -> float:
    if not math.isfinite(value := default if value is None else float(value)) or value < 0:
        raise ValueError(f"`{name}` must be a finite number that is not negative, not {value}.")
    return value


class L1L2(Regularizer):
    def __init__(self, l1: float = 0.0, l2: float = 0.0) -> None:
        self.l1, self.l2 = _factor("l1", l1), _factor("l2", l2)

    def __call__(self, x: Any) -> Tensor:
        if isinstance(x, Variable) and context.trace is None and context.graph is not None and not context.tapes:
            return context.graph.apply(
                "Regularizer", self, [x]
            )  # It must follow the weight, as TensorFlow 1's does.
        x, terms = convert(x), ((self.l1, ops.absolute), (self.l2, ops.square))
        penalties = [factor * ops.reduce_sum(size(x)) for factor, size in terms if factor]
        return ops.add_n(penalties) if penalties else ops.zeros((), x.dtype)


class L1(L1L2):
    def __init__(self, l1: float = 0.01, **old: float) -> None:
        super().__init__(l1=_factor("l1", old.pop("l", l1), 0.01), **old)

    def get_config(self) -> dict[str, Any]:
        return {"l1": self.l1}


class L2(L1L2):
    """A penalty of `l2` times the sum of the squared weights."""

    def __init__(self, l2: float = 0.01, **old: float) -> None:
        super().__init__(l2=_factor("l2", old.pop("l", l2), 0.01), **old)

    def get_config(self) -> dict[str, Any]:
        return {"l2": self.l2}


class OrthogonalRegularizer(Regularizer):
    """The mean absolute cosine between a matrix's rows, or its columns."""

    def __init__(self, factor: float = 0.01, mode: str = "rows") -> None:
        if mode not in ("rows", "columns"):
            raise ValueError(f"`mode` must be 'rows' or 'columns', not {mode!r}.")
        self.factor, self.mode = _factor("factor", factor), mode

    def __call__(self, x: Any) -> Tensor:
        x = convert(x) if self.mode == "rows" else ops.transpose(x)
        units = l2_normalize(x, 1, 1e-14)
        count = x.dims[0]
        cosines = ops.matmul(units, units, transpose_b=True) * (1 - ops.eye(count, dtype=x.dtype))
        return self.factor * ops.reduce_sum(abs(cosines)) / (count * (count - 1))


class l1_l2(L1L2):
    """Makes an `L1L2`. Before Keras 3, both of its penalties are 0.01 by default."""

    @partial(with_defaults, name="l1_l2")
    def __new__(cls, l1: float = 0.0, l2: float = 0.0) -> Any:
        return L1L2(l1, l2)


l1l2 = L1L2
l1 = L1
l2 = L2
orthogonal_regularizer = OrthogonalRegularizer


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "regularizers")


def get(identifier: Any) -> Any:
    """A regularizer, for a name, a config, a class or itself. None stays None."""
    return serialization.identify(identifier, "regularizers")
