"""The variables of layers, metrics and optimizers."""

import functools
import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import variable
from levada.core.dispatch import eagerly
from levada.core.dtypes import as_dtype
from levada.core.shapes import TensorShape
from levada.core.tensor import Tensor
from levada.formats import guard
from levada.keras import initializers
from levada.keras.engine.settings import auto_name, settings


class Variable(variable.Variable):
    """`initializer` is a value, or with a `shape`, an initializer."""

    regularizer: Callable[[Any], Tensor] | None = None
    constraint: Callable[[Any], Tensor] | None = None
    draw: Callable[[], Any] | None = None
    """What gives it a new first value, when a TensorFlow 1 session runs its initializer."""

    def __init__(
        self,
        initializer: Any,
        shape: Any = None,
        dtype: Any = None,
        trainable: bool = True,
        autocast: bool = True,
        aggregation: Any = None,
        name: str | None = None,
    ) -> None:
        name = name or auto_name("variable")
        with eagerly():
            value = initializer
            if isinstance(initializer, str | dict) or callable(initializer):
                sizes = TensorShape(shape).sizes
                if sizes is None or None in sizes:
                    raise ValueError(f"The shape of variable '{name}' must be fully known, but is {shape}.")
                dtype = dtype or settings.floatx
                guard.claim(math.prod(sizes) * as_dtype(dtype).size, f"the weight '{name}' of shape {sizes}")
                self.draw = functools.partial(initializers.get(initializer), sizes, dtype=dtype)
                value = self.draw()
            super().__init__(value if dtype is None else ops.cast(value, dtype), trainable, name)
        self.path = name
        self.aggregate_by(aggregation)

    @property
    def value(self) -> Tensor:
        return self.as_tensor()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"draw": None}

    def __repr__(self) -> str:
        return f"<Variable path={self.path}, shape={self.shape}, dtype={self.dtype.name}, value={self.cell.read()}>"
