"""What Python's builtins do to tensors and datasets in converted code. Anything else goes to the builtin itself."""

import builtins
import functools
import sys
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.autograph import sequences
from levada.autograph.sequences import Derived
from levada.autograph.syntax import PREFIX
from levada.core import dtypes
from levada.core.conversion import convert_together
from levada.core.dispatch import context
from levada.core.tensor import Operand, Tensor
from levada.ops.branches import predicate
from levada.ops.iteration import Traversable
from levada.ops.operators import can_unroll

Overload = Callable[..., Any]
"""Takes the builtin's arguments, and may return NotImplemented."""


def overloaded(builtin: Callable[..., Any], is_traced: Callable[[Any], bool]) -> Callable[..., Any]:
    """`is_traced` says whether a value is a tensor that the graph is to work on.

    A class of a front end takes part with a function such as `_builtin_len`, which gets the builtin's arguments.
    """
    if builtin is builtins.locals:
        return _locals
    name, overload = f"_builtin_{builtin.__name__}", OVERLOADS[builtin]
    on_tensors = overload and functools.partial(overload, is_traced)

    def call(*args: Any, **kwargs: Any) -> Any:
        own = next((getattr(type(x), name) for x in args if hasattr(type(x), name)), on_tensors)
        result = NotImplemented if own is None or context.trace is None else own(*args, **kwargs)
        return builtin(*args, **kwargs) if result is NotImplemented else result

    return call


def _locals() -> dict[str, Any]:
    return {name: value for name, value in sys._getframe(1).f_locals.items() if not name.startswith(PREFIX)}


def _cast(dtype: dtypes.DType, is_traced: Any, *args: Any, **kwargs: Any) -> Any:
    if len(args) != 1 or kwargs or not is_traced(args[0]):
        return NotImplemented
    if args[0].dtype is dtypes.string:
        return ops.host_call(
            functools.partial(_parsed, dtype), args, [args[0].type._replace(dtype=dtype)], pure=True
        )[0]
    return ops.cast(args[0], dtype)


def _parsed(dtype: dtypes.DType, texts: Any) -> Any:
    return texts.astype(bytes).astype(dtype.numpy)


def _len(is_traced: Any, x: Any, /) -> Any:
    is_unknown = is_traced(x) and x.type.shape != () and (x.type.shape is None or x.dims[0] is None)
    return ops.shape(x)[0] if is_unknown else NotImplemented


def _range(is_traced: Any, *bounds: Any) -> Any:
    if not any(map(is_traced, bounds)) or len(bounds) > 3:
        return NotImplemented
    start, limit, step = convert_together(*((0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]))
    return ops.arange(start, ops.where(step > 0, ops.maximum(start, limit), ops.minimum(start, limit)), step)


def _is_walked(is_traced: Any, value: Any) -> bool:
    """Whether only a graph's loop can walk it. Python unrolls a short tensor, and then counts in ints."""
    return isinstance(value, Derived) or (is_traced(value) and not can_unroll(value))


def _enumerate(is_traced: Any, iterable: Any, start: Any = 0) -> Any:
    if isinstance(iterable, Traversable):
        return iterable.enumerated(start)
    if not _is_walked(is_traced, iterable):
        return NotImplemented
    return Derived(lambda: sequences.enumerated(iterable, start), lambda: enumerate(iterable, start))


def _zip(is_traced: Any, *iterables: Any, strict: bool = False) -> Any:
    if iterables and all(isinstance(x, Traversable) for x in iterables):
        return iterables[0].zipped(*iterables[1:])
    are_tensors = all(isinstance(x, Operand | Derived) for x in iterables)
    if strict or not are_tensors or not any(_is_walked(is_traced, x) for x in iterables):
        return NotImplemented
    return Derived(lambda: sequences.zipped(iterables), lambda: zip(*iterables, strict=False))


def _extreme(pairwise: Any, reduce: Any, is_traced: Any, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and is_traced(args[0]) and args[0].ndim == 1 and not kwargs:
        return reduce(args[0])
    items = args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
    if kwargs or len(items) < 2 or not any(is_traced(x) and not x.as_tensor().is_known for x in items):
        return NotImplemented
    tensors = convert_together(*items)
    return functools.reduce(pairwise, tensors) if all(x.ndim == 0 for x in tensors) else NotImplemented


def _quantified(is_any: bool, is_traced: Any, iterable: Any, /) -> Any:
    """From the first symbolic item on, no item can end the search."""
    if is_traced(iterable) and iterable.ndim == 1:
        return (ops.reduce_max if is_any else ops.reduce_min)(ops.cast(iterable, dtypes.bool_))
    result: Tensor | None = None
    for item in iterable:
        if is_traced(item) and (test := predicate(item)).array is None:
            result = test if result is None else result | test if is_any else result & test
        elif bool(item) is is_any:
            return is_any
    return not is_any if result is None else result


def _sorted(is_traced: Any, x: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    if not is_traced(x) or x.ndim is None or (key is None and x.ndim != 1):
        return NotImplemented
    keys = x if key is None else ops.scan(lambda _, row: (None, key(row)), None, x)[1]
    return ops.gather(x, ops.argsort(keys, descending=bool(reverse)))


OVERLOADS: dict[Any, Overload | None] = {
    builtins.all: functools.partial(_quantified, False),
    builtins.any: functools.partial(_quantified, True),
    builtins.enumerate: _enumerate,
    builtins.filter: None,
    builtins.float: functools.partial(_cast, dtypes.float32),
    builtins.int: functools.partial(_cast, dtypes.int32),
    builtins.len: _len,
    builtins.locals: None,
    builtins.map: None,
    builtins.max: functools.partial(_extreme, ops.maximum, ops.reduce_max),
    builtins.min: functools.partial(_extreme, ops.minimum, ops.reduce_min),
    builtins.range: _range,
    builtins.sorted: _sorted,
    builtins.zip: _zip,
}
