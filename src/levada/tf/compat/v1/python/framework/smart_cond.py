"""A branch on a tensor or on a Python value."""

from typing import Any

from levada.core.tensor import Operand
from levada.tf.compat.v1._control import cond


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """`cond`, which also takes a Python value."""
    if isinstance(pred, Operand):
        return cond(pred, true_fn, false_fn, name=name)
    return true_fn() if pred else false_fn()
