"""Python functions as ops."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.reverse import gradients_through
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.host import UserFunction
from levada.tf._conventions import op


def _types(declared: Any) -> list[TensorType]:
    """`Tout` is made of element types or specs."""
    return [
        x.type if isinstance(getattr(x, "type", None), TensorType) else TensorType(as_dtype(x), None)
        for x in nest.flatten(declared)
    ]


def _values(returned: Any, declared: Any) -> tuple[Any, ...]:
    """A list is several values only where a list of types was declared."""
    several = isinstance(returned, tuple) or (isinstance(returned, list) and nest.is_nested(declared))
    return tuple(returned) if several else (returned,)


def _as_declared(results: Sequence[Tensor], declared: Any) -> Any:
    return list(results) if nest.is_nested(declared) else results[0]


def _decorating(caller: Callable[..., Any], func: Any, **options: Any) -> Callable[..., Any]:
    """Without inputs, each of the two functions is a decorator."""
    if func is None:
        return functools.partial(caller, **options)
    return functools.wraps(func)(lambda *inputs: caller(func, inputs, **options))


@op
def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    """Call `func` on NumPy arrays of its own, and on NumPy scalars or bytes for tensors of rank 0."""
    if inp is None:
        return _decorating(numpy_function, func, Tout=Tout, stateful=stateful)

    def numpy_call(*arrays: Any) -> tuple[Any, ...]:
        return _values(func(*(array.copy()[()] for array in arrays)), Tout)

    return _as_declared(ops.host_call(UserFunction(numpy_call), inp, _types(Tout), pure=not stateful), Tout)


@op
def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    """Call `func` on eager tensors. Asking for its gradient calls it again."""
    if inp is None:
        return _decorating(py_function, func, Tout=Tout)
    inputs = [convert(x) for x in inp]
    types, wanted = [x.type for x in inputs], [x.dtype.is_inexact for x in inputs]

    def python_call(*arrays: Any) -> tuple[Any, ...]:
        return _values(func(*map(convert, arrays)), Tout)

    def backward(*arrays: Any) -> tuple[Any, ...]:
        tensors = [convert(array) for array in arrays]
        sources, upstreams = tensors[: len(types)], tensors[len(types) :]
        found = gradients_through(lambda xs: [convert(y) for y in python_call(*xs)], sources, wanted, upstreams)
        return tuple(ops.zeros_like(x) if g is None else g for g, x in zip(found, sources, strict=True))

    results: Sequence[Tensor] = ops.host_call(UserFunction(python_call), inputs, _types(Tout))
    if any(wanted) and any(y.dtype.is_inexact for y in results):
        results = ops.with_gradient(
            results, inputs, lambda *gs: ops.host_call(UserFunction(backward), [*inputs, *gs], types, pure=True)
        )
    return _as_declared(results, Tout)
