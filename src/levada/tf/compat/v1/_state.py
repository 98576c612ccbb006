"""Ops that assign to variables. Each gives the value that it leaves. A run is atomic, so `use_locking` is moot."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import shapes
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.core.variable import Variable, exclusively
from levada.ops.gathering import scatter_into
from levada.tf._conventions import UnsupportedError, op
from levada.tf._functions import executing_eagerly
from levada.tf.compat.v1._placing import beside
from levada.tf.errors import OutOfRangeError


def write(ref: Variable, value: Any) -> None:
    if not isinstance(ref, Variable):
        raise TypeError(f"Only a variable can be assigned to, not {ref!r}.")
    Variable.assign(ref, value)


def written(ref: Variable, value: Any) -> Tensor:
    with using(tapes=()):
        write(ref, value)
        return ops.stop_gradient(ref)


@op
def assign(
    ref: Variable, value: Any, validate_shape: bool | None = None, use_locking: Any = None, name: str | None = None
) -> Tensor:
    """An op that replaces a variable's value, and gives the new one."""
    value = convert(value, ref.dtype)
    if validate_shape is False and not shapes.compatible(ref.type.shape, value.type.shape):
        raise UnsupportedError(
            "assign: `validate_shape=False` cannot change the shape of this variable.",
            remedy="Make the variable itself with `validate_shape=False`.",
        )
    return written(ref, value)


def changed(ref: Variable, change: Callable[..., Tensor], *operands: Any) -> Tensor:
    """The new value is computed where the variable is, so that no other task's update is lost."""
    with beside(ref), exclusively(ref):
        return written(ref, change(ref, *operands))


@op
def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Tensor:
    return changed(ref, ops.add, value)


@op
def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Tensor:
    return changed(ref, ops.subtract, value)


def _scatter(kind: str, ref: Variable, indices: Any, updates: Any, nd: bool = False) -> Any:
    updates = convert(updates, ref.dtype)
    if not executing_eagerly():
        return changed(ref, ops.scatter_nd if nd else ops.scatter, indices, updates, kind)
    scatter_into(ref, indices, updates, kind, nd)
    return ref  # Eager programs go on to assign to the result.


@op
def scatter_update(
    ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
) -> Any:
    return _scatter("set", ref, indices, updates)


@op
def scatter_add(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("sum", ref, indices, updates)


@op
def scatter_sub(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("sum", ref, indices, -convert(updates, ref.dtype))


@op
def scatter_mul(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("prod", ref, indices, updates)


@op
def scatter_div(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("prod", ref, indices, 1 / convert(updates, ref.dtype))


@op
def scatter_max(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("max", ref, indices, updates)


@op
def scatter_min(ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _scatter("min", ref, indices, updates)


@op
def scatter_nd_update(
    ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
) -> Any:
    return _scatter("set", ref, indices, updates, nd=True)


@op
def scatter_nd_add(
    ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
) -> Any:
    return _scatter("sum", ref, indices, updates, nd=True)


@op
def scatter_nd_sub(
    ref: Variable, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
) -> Any:
    return _scatter("sum", ref, indices, -convert(updates, ref.dtype), nd=True)


@op
def count_up_to(ref: Variable, limit: int, name: str | None = None) -> Tensor:
    """The count before this step."""

    def check(count: Any) -> None:
        if count >= limit:
            raise OutOfRangeError(f"Reached limit of {limit}.")

    with exclusively(ref):
        ops.host_call(check, [count := convert(ref)], [])
        write(ref, count + 1)
    return count
