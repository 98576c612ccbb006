"""What the arrays of `mx.nd` and `mx.np` have in common, and how a function of tensors is applied to them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from levada import ops
from levada.core.dispatch import context
from levada.core.dtypes import as_dtype
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx import _history, _keys
from levada.mx._history import Leaf, Origin, RecordedOp
from levada.mx._stores import Store, View
from levada.mx.base import ArgumentError, StateError, choose, modes
from levada.mx.context import Context, usable

VIEW_DEPTH = 32
"""Past this many views of views, a slice is a copy, so that reading it stays cheap."""


class Array:
    __slots__ = ("__weakref__", "_ctx", "_origin", "_store")
    __array_priority__ = 1000
    __hash__ = object.__hash__
    stype = "default"
    has_scalars = True
    """Whether a result may have rank 0. In `mx.nd` it has the shape (1,) instead."""
    has_masks = True
    """Whether booleans in a key are a mask. In `mx.nd` they are the positions 0 and 1."""

    if TYPE_CHECKING:  # Each kind of array has a `dtype`, and installs its operators.

        def _binary(self, other: Any, /) -> Any: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _binary
        __truediv__ = __rtruediv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = _binary
        __lt__ = __le__ = __gt__ = __ge__ = _binary

        @property
        def dtype(self) -> Any: ...

    def __init__(self, store: Store, ctx: Context, origin: Origin | Leaf | None = None) -> None:
        self._store, self._ctx, self._origin = store, ctx, origin

    @classmethod
    def _of(cls, value: Tensor | np.ndarray, ctx: Context | None = None) -> Self:
        """A NumPy array is not copied, and must not change."""
        return cls(Store(value if isinstance(value, Tensor) else Tensor.of(value)), usable(ctx))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._store.type.dims

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def context(self) -> Context:
        return self._ctx

    ctx = context

    def _as_tensor(self) -> Tensor:
        return self._store.read()

    def _with_tensor(self, tensor: Tensor) -> Self:
        return self._of(tensor, self._ctx)

    def _values(self, purpose: str) -> np.ndarray:
        return self._store.read().values_for(purpose)

    def asnumpy(self) -> np.ndarray:
        """A copy for NumPy."""
        return np.array(self._values("asnumpy()"), order="C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._values("NumPy"), dtype, order="C")

    def asscalar(self) -> Any:
        """The only element, as a number."""
        if self.size != 1:
            raise ShapeError(f"An array of shape {self.shape} is not one number.", remedy="Take its sum or mean.")
        return self._values("A Python number").reshape(())[()]

    def __bool__(self) -> bool:
        return bool(self.size and self.asscalar())

    def __float__(self) -> float:
        return float(self.asscalar())

    def __int__(self) -> int:
        return int(self.asscalar())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A scalar array has no len().")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self.asnumpy(), self._ctx)

    def wait_to_read(self) -> None:
        """Every op has finished when it returns."""

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        dtype = np.dtype(dtype)
        return self if not copy and dtype == self.dtype else invoke(converted, (self, dtype))

    def copy(self) -> Any:
        return invoke(ops.identity, (self,))

    def copyto(self, other: Any) -> Any:
        if isinstance(other, Context):
            return invoke(ops.identity, (self,), ctx=usable(other))
        if other.shape != self.shape:
            raise ShapeError(f"copyto: cannot copy shape {self.shape} into shape {other.shape}.")
        return other._become(self)

    def as_in_context(self, context: Context) -> Any:
        """This array if it is in that context, or else a copy there."""
        return self if context == self._ctx else self.copyto(context)

    as_in_ctx = as_in_context

    def _view(self, key: Any, take: Callable[[Tensor], Tensor]) -> Any:
        """`take` of this array, sharing its memory unless that is being recorded or traced."""
        if is_nested() or (modes.recording and self._is_recorded) or self._store.depth >= VIEW_DEPTH:
            return invoke(take, (self,))
        fitted = take if self.has_scalars else lambda x: _at_least_vector(take(x))
        return type(self)(View(self._store, key, fitted), self._ctx)

    def __getitem__(self, key: Any) -> Any:
        items = _key_items(key, self.has_masks)
        if _keys.is_block(items, self.shape):
            return self._view(items, lambda x: ops.index(x, items))
        return invoke(_keys.pick, (self, items))

    def __setitem__(self, key: Any, value: Any) -> None:
        items = _key_items(key, self.has_masks)
        if not isinstance(value, Array):
            value = self._of(np.asarray(value).astype(self.dtype))
        if _keys.is_whole(items) or is_nested() or (modes.recording and (value._is_recorded or self._is_recorded)):
            self._become(invoke(_keys.replace, (self, items, value)))
        else:
            self._store.write_part(*_keys.fitted(self.shape, items, value._values("An assignment")))

    def _become(self, result: Array) -> Self:
        """Take the values of `result`, and its history."""
        if modes.recording and not is_nested() and self._is_recorded:
            raise StateError(
                f"Cannot write in place to this array of shape {self.shape}, since autograd is recording it.",
                remedy="Write `x = x + y` for `x += y`, or make the change under autograd.pause().",
            )
        if result.shape != self.shape and (result.size, self.size) != (1, 1):
            raise ShapeError(f"Cannot write a result of shape {result.shape} to an array of shape {self.shape}.")
        if result._store.type != self._store.type:
            result = invoke(lambda x: ops.reshape(converted(x, self.dtype), self.shape), (result,))
        self._store.write(result._store.read())
        if modes.recording and result._is_recorded:
            self._origin = invoke(ops.identity, (result,))._origin
        return self

    @property
    def _is_recorded(self) -> bool:
        return isinstance(self._origin, Leaf) or (self._origin is not None and not self._origin.step.is_freed)

    def attach_grad(self, grad_req: str = "write", stype: str | None = None) -> None:
        """A gradient is dense whatever its `stype`."""
        choose("stype", stype, (None, "default", "row_sparse", "csr"))
        is_wanted = choose("grad_req", grad_req, ("write", "add", "null")) != "null"
        self._origin = Leaf(Store(Tensor.of(np.zeros(self.shape, self.dtype))), grad_req) if is_wanted else None

    @property
    def grad(self) -> Any:
        return type(self)(self._origin.store, self._ctx) if isinstance(self._origin, Leaf) else None

    def detach(self) -> Any:
        return invoke(ops.stop_gradient, (self,)) if is_nested() else type(self)(self._store, self._ctx)

    def backward(self, out_grad: Any = None, retain_graph: bool = False, train_mode: bool = True) -> None:
        _history.accumulate(*seeded([self], [out_grad]), retain_graph, train_mode)


def converted(x: Tensor, dtype: Any) -> Tensor:
    """As in C, a float that does not fit in 8 bits wraps around."""
    dtype = as_dtype(dtype)
    is_narrowed = x.dtype.is_floating and dtype.is_integer and dtype.size == 1
    return ops.cast(ops.cast(x, "int32") if is_narrowed else x, dtype)


def _key_items(key: Any, has_masks: bool) -> tuple[Any, ...]:
    def plain(item: Any) -> Any:
        if isinstance(item, slice):
            return slice(*(bound if bound is None else int(bound) for bound in (item.start, item.stop, item.step)))
        if isinstance(item, Array):
            found = item._store.read()
        elif isinstance(item, list | tuple | range | np.ndarray) or (has_masks and isinstance(item, bool)):
            found = Tensor.of(np.array(item))
        else:
            return item if item is None or item is ... else operator.index(item)
        return ops.cast(found, "int32") if found.dtype.is_bool and not has_masks else found

    return tuple(map(plain, key if isinstance(key, tuple) else (key,)))


def seeded(heads: Sequence[Array], head_grads: Sequence[Any]) -> tuple[RecordedOp, list[tuple[Tensor, Tensor]]]:
    """The step at which a backward pass starts, and each head with its gradient."""
    if len(heads) != len(head_grads):
        raise ArgumentError(f"backward: there are {len(heads)} heads, but {len(head_grads)} head gradients.")
    step, seeds = RecordedOp(), []
    for head, given in zip(heads, head_grads, strict=True):
        if head._origin is None:
            raise StateError(
                "backward: nothing was recorded for this array.",
                remedy="Compute it under `with autograd.record():`, from parameters or arrays with attach_grad().",
            )
        if not head._is_recorded:
            raise _history.freed()
        if given is not None and given.shape != head.shape:
            raise ShapeError(f"backward: a head of shape {head.shape} got a gradient of shape {given.shape}.")
        value, step.ctx = step.take(head._store.read(), head._origin), head._ctx
        if given is None:
            seeds.append((value, Tensor.of(np.ones(head.shape, head.dtype))))
        else:
            given = given.astype(head.dtype, copy=False)
            seeds.append((value, step.take(given._store.read(), given._origin if modes.recording else None)))
    return step, seeds


def is_nested() -> bool:
    """Whether this is part of a larger op, which is being traced or recorded as a whole."""
    return context.trace is not None or bool(context.tapes)


def _at_least_vector(x: Tensor) -> Tensor:
    return x if x.type.shape else ops.reshape(x, (1,))


def _unwrapped(value: Any, step: RecordedOp | None, arrays: list[Array]) -> Any:
    if isinstance(value, Array):
        arrays.append(value)
        return value._store.read() if step is None else step.take(value._store.read(), value._origin)
    return (
        type(value)([_unwrapped(item, step, arrays) for item in value]) if type(value) in (list, tuple) else value
    )


def _wrapped(value: Any, step: RecordedOp | None, kind: type[Array], ctx: Context) -> Any:
    if isinstance(value, Tensor):
        value = value if kind.has_scalars else _at_least_vector(value)
        return kind(Store(value), ctx, Origin(step, value) if step is not None and step.is_needed else None)
    return (
        type(value)([_wrapped(item, step, kind, ctx) for item in value]) if type(value) in (list, tuple) else value
    )


def invoke(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: dict[str, Any] | None = None,
    kind: type[Array] | None = None,
    ctx: Context | None = None,
) -> Any:
    """Call a function of tensors on arrays, which may also be in lists. Results are of the first one's kind."""
    step = RecordedOp() if modes.recording and not is_nested() else None
    arrays: list[Array] = []
    args = [_unwrapped(value, step, arrays) for value in args]
    kwargs = {name: _unwrapped(value, step, arrays) for name, value in kwargs.items()} if kwargs else {}
    kind, ctx = kind or type(arrays[0]), ctx or (arrays[0]._ctx if arrays else usable(None))
    if step is None:
        with ctx.computing():
            return _wrapped(function(*args, **kwargs), None, kind, ctx)
    step.ctx = ctx
    with step, ctx.computing():
        return _wrapped(function(*args, **kwargs), step, kind, ctx)
