"""What those who write layers and training steps borrow from `tf.keras`."""

import functools
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.shapes import TensorShape
from levada.core.tensor import Operand
from levada.keras.engine.symbolic import map_shapes


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    if isinstance(pred, Operand):
        return ops.cond(ops.cast(pred, "bool"), true_fn, false_fn)
    return true_fn() if pred else false_fn()


def shape_type_conversion(fn: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """For a method that takes and gives shapes as tuples, where its callers have TensorShapes."""

    @functools.wraps(fn)
    def converting(instance: Any, input_shape: Any) -> Any:
        return map_shapes(TensorShape, fn(instance, map_shapes(tuple, input_shape)))

    return converting


def expand_1d(data: Any) -> Any:
    """Each vector in a nest as a column."""
    return nest.map_structure(lambda x: convert(x)[:, None] if isinstance(x, Operand) and x.ndim == 1 else x, data)
