"""How MXNet's ops are defined. Each is written once, on tensors, and serves `nd`, `npx`, `sym` and symbol files."""

import functools
import inspect
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any, ParamSpec, Protocol, TypeVar

import numpy as np

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.dtypes import DType, as_dtype
from levada.core.shapes import Dims
from levada.core.sizes import Size
from levada.core.tensor import Tensor
from levada.mx._arrays import Array, invoke
from levada.mx._keys import as_indices
from levada.mx._stores import Pending
from levada.mx.base import as_list, modes
from levada.mx.context import usable

P = ParamSpec("P")
R = TypeVar("R")

Weights = Callable[..., dict[str, Dims]]
"""Takes the data's shape and an op's arguments by name, and gives the shapes of the weights that it needs."""

Outputs = int | Callable[..., int]
"""How many results an op has, or a function of its arguments by name that tells."""


class Operator:
    """Parameters annotated as Tensor are its inputs. Those annotated as Store are state, which it may change."""

    def __init__(
        self, function: Callable[..., Any], name: str, weights: Weights | None = None, outputs: Outputs = 1
    ) -> None:
        self.function, self.name, self.weights, self._outputs = function, name, weights, outputs

    def count_outputs(self, arguments: dict[str, Any]) -> int:
        return self._outputs if isinstance(self._outputs, int) else self._outputs(**self.defaults | arguments)

    @functools.cached_property
    def parameters(self) -> dict[str, Parameter]:
        return dict(inspect.signature(self.function).parameters)

    def _annotated(self, *words: str) -> list[str]:
        return [name for name, p in self.parameters.items() if any(word in str(p.annotation) for word in words)]

    @functools.cached_property
    def inputs(self) -> list[str]:
        return self._annotated("Tensor", "Store")

    @functools.cached_property
    def state(self) -> list[str]:
        return self._annotated("Store")

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: p.default for name, p in self.parameters.items() if p.default is not p.empty}

    def __call__(self, args: Sequence[Any], kwargs: dict[str, Any], kind: type[Array] | None = None) -> Any:
        out, ctx = kwargs.pop("out", None), kwargs.pop("ctx", None)
        kwargs.pop("name", None)  # Only a symbol keeps it.
        if out is not None and not self.inputs:
            kwargs = self._fitting(out, len(args)) | kwargs
        if self.weights is not None:
            args, kwargs = (), dict(zip(self.parameters, args, strict=False), **kwargs)
            self._settle(kwargs)
        result = invoke(self.function, args, kwargs, kind, ctx and usable(ctx))
        if modes.numpy_shape and not self.inputs and isinstance(shape := kwargs.get("shape"), tuple) and not shape:
            result = result._with_tensor(ops.reshape(result._store.read(), ()))
        if isinstance(out, list | tuple):
            return [one._become(y) for one, y in zip(out, as_list(result), strict=True)]
        return result if out is None else out._become(result)

    def _fitting(self, out: Array, given: int) -> dict[str, Any]:
        """An op that makes an array takes the shape and the element type of `out`, unless it is told others."""
        implied = {"shape": out.shape, "dtype": out.dtype}
        return {name: implied[name] for name in list(self.parameters)[given:] if name in implied}

    def _settle(self, given: dict[str, Any]) -> None:
        """Make the weights that were waiting for their shapes, and hand state over as stores."""
        assert self.weights is not None
        waiting = [name for name, x in given.items() if isinstance(x, Array) and isinstance(x._store, Pending)]
        if waiting:
            shapes = self.weights(given["data"].shape, **self.defaults | given)
            for name in filter(shapes.__contains__, waiting):
                given[name]._store, given[name]._origin = given[name]._store.make(shapes[name])
        given.update({name: given[name]._store for name in self.state})


class Op(Protocol[P, R]):
    """A function of arrays. Beside the parameters of its definition, it takes `out`, `ctx` and `name`."""

    __name__: str
    operator: Operator
    on_tensors: Callable[P, R]
    """The function as it is written, for other ops to call."""
    __call__: Callable[..., Any]


AnyOp = TypeVar("AnyOp", bound=Op[..., Any])

KINDS: dict[str, type[Array]] = {}
"""The classes of the arrays of "nd" and of "np". They come after the ops, which are their methods."""

IN_FILES: dict[str, Operator] = {}
"""The ops under the names that `operator` was given. A symbol file may use these, and those of `mx.nd`."""


def operator(
    *in_files: str, weights: Weights | None = None, order: str = "", outputs: Outputs = 1
) -> Callable[[Callable[P, R]], Op[P, R]]:
    """Makes an op of `mx.nd` from a function of tensors. Its results are of the kind of its first array.

    Symbol files have the op under the first of `in_files`, or else under its own name. `order` names the
    positional arguments, where MXNet has `ctx` or `out` among the op's own.
    """

    def define(function: Callable[P, R]) -> Op[P, R]:
        entry = Operator(function, in_files[0] if in_files else function.__name__, weights, outputs)
        IN_FILES.update(dict.fromkeys(in_files, entry))
        return _on_arrays(entry, order, is_numpy=False)

    return define


def numpy_function(order: str = "") -> Callable[[Callable[P, R]], Op[P, R]]:
    """As `operator`, for a function of `mx.np`. Its results are always arrays of `mx.np`."""
    return lambda function: _on_arrays(Operator(function, function.__name__), order, is_numpy=True)


def for_numpy(op: AnyOp) -> AnyOp:
    """An op of `mx.nd`, with results that are always arrays of `mx.np`."""
    return _on_arrays(op.operator, "", is_numpy=True)


def with_order(op: AnyOp, order: str) -> AnyOp:
    """An op of `mx.nd`, with other positional arguments. "" is for those of its definition."""
    return _on_arrays(op.operator, order, is_numpy=False)


def _on_arrays(entry: Operator, order: str, is_numpy: bool) -> Any:
    positional = order.split()

    @functools.wraps(entry.function)
    def function(*args: Any, **kwargs: Any) -> Any:
        if 0 < len(args) <= len(positional):
            args, kwargs = (), dict(**dict(zip(positional, args, strict=False)), **kwargs)
        if is_numpy:
            return entry(args, kwargs, KINDS["np"])
        first = args[0] if args else next((x for x in kwargs.values() if isinstance(x, Array)), None)
        return entry(args, kwargs, type(first) if isinstance(first, Array) else KINDS["nd"])

    vars(function).update(operator=entry, on_tensors=entry.function)
    if positional:
        vars(function)["__signature__"] = _reordered(entry, positional)
    return function


def _reordered(entry: Operator, positional: Sequence[str]) -> inspect.Signature:
    own = entry.parameters
    first = [own.get(name, Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None)) for name in positional]
    rest = [one.replace(kind=Parameter.KEYWORD_ONLY) for name, one in own.items() if name not in positional]
    return inspect.Signature([*first, *rest])


def element_type(dtype: Any, default: Any = "float32") -> DType:
    is_absent = dtype is None or (isinstance(dtype, str) and dtype == "None")  # NumPy's float64 equals None.
    return as_dtype(default if is_absent else np.dtype(dtype))


def sizes(shape: Any) -> Dims:
    return tuple(n if isinstance(n, Size) else int(n) for n in (shape if np.iterable(shape) else [shape]))


def like(value: Any, model: Tensor) -> Any:
    """A number as an operand beside `model`, whose element type it takes even if that cuts a fraction off."""
    if isinstance(value, Tensor):
        return value
    if not isinstance(value, int | float | np.generic):
        raise TypeError(f"An operand must be an array or a number, not {type(value).__name__}.")
    return float(value) if model.dtype.is_floating else ops.cast(np.asarray(value), model.dtype)


def of_numbers(function: Callable[..., Tensor], *numbers: Any) -> Any:
    """An op on plain numbers gives a plain number."""
    with eagerly():
        return function(*(Tensor.of(np.asarray(x)) for x in np.array(numbers))).numpy()


def clipped_positions(indices: Tensor, length: int, mode: str = "clip") -> Tensor:
    """Indices of any element type as integers. `mode` is clip, wrap, or raise to leave them to be checked."""
    whole = as_indices(indices)
    return ops.clip(whole, 0, length - 1) if mode == "clip" else ops.mod(whole, length) if mode == "wrap" else whole
