"""Ops that assign to variables. Each gives the value that it leaves. A run is atomic, so `use_locking` is moot."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import shapes
from levada.core.cell import state_lock
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.ops.gathering import scatter_into
from levada.tf._conventions import UnsupportedError, name_functions, op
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
def assign(ref: Variable, value: Any, validate_shape: bool | None = None, use_locking: Any = None) -> Tensor:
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
    with beside(ref), state_lock:
        return written(ref, change(ref, *operands))


assign_add = op(lambda ref, value, use_locking=None: changed(ref, ops.add, value))
assign_sub = op(lambda ref, value, use_locking=None: changed(ref, ops.subtract, value))


def _scattering(kind: str, change: Any = ops.identity, nd: bool = False) -> Callable[..., Tensor]:
    @op
    def update(ref: Variable, indices: Any, updates: Any, use_locking: Any = None) -> Any:
        updates = change(convert(updates, ref.dtype))
        if not executing_eagerly():
            return changed(ref, ops.scatter_nd if nd else ops.scatter, indices, updates, kind)
        scatter_into(ref, indices, updates, kind, nd)
        return ref  # Eager programs go on to assign to the result.

    return update


scatter_update, scatter_add, scatter_mul, scatter_max, scatter_min = map(
    _scattering, ("set", "sum", "prod", "max", "min")
)
scatter_sub, scatter_div = _scattering("sum", ops.negative), _scattering("prod", lambda x: 1 / x)
scatter_nd_update, scatter_nd_add = _scattering("set", nd=True), _scattering("sum", nd=True)
scatter_nd_sub = _scattering("sum", ops.negative, nd=True)


@op
def count_up_to(ref: Variable, limit: int) -> Tensor:
    """The count before this step."""

    def check(count: Any) -> None:
        if count >= limit:
            raise OutOfRangeError(f"Reached limit of {limit}.")

    with state_lock:
        ops.host_call(check, [count := convert(ref)], [])
        write(ref, count + 1)
    return count


name_functions(globals())
