"""The table of MXNet's ops. Each is written once, on tensors, and serves `nd`, `npx`, `sym` and symbol files."""

import functools
import inspect
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any

import numpy as np

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.dtypes import DType, as_dtype
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._arrays import Array, invoke
from levada.mx._keys import as_indices
from levada.mx._stores import Pending
from levada.mx.base import as_list
from levada.mx.context import usable

Weights = Callable[..., dict[str, Dims]]
"""Takes the data's shape and an op's arguments by name, and gives the shapes of the weights that it needs."""


class Operator:
    """Parameters annotated as Tensor are its inputs. Those annotated as Store are state, which it may change."""

    def __init__(self, function: Callable[..., Any], name: str, weights: Weights | None = None) -> None:
        self.function, self.name, self.weights = function, name, weights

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


OPERATORS: dict[str, Operator] = {}


def operator(*names: str, weights: Weights | None = None) -> Callable[[Any], Any]:
    """Enter a function of tensors in the table, under these names or else its own. The first goes in files."""

    def enter(function: Any) -> Any:
        known_as = names or (function.__name__,)
        OPERATORS.update(dict.fromkeys(known_as, Operator(function, known_as[0], weights)))
        return function

    return enter


def exposed(
    entry: Operator, name: str, kind: type[Array], always: bool = False, order: str = ""
) -> Callable[..., Any]:
    """An op as a function of arrays. Its results are of `kind` if `always`, or else only if it takes no array.

    `order` names the positional arguments, where MXNet has `ctx` or `out` among the op's own.
    """
    positional = order.split()

    def function(*args: Any, **kwargs: Any) -> Any:
        if 0 < len(args) <= len(positional):
            args, kwargs = (), dict(**dict(zip(positional, args, strict=False)), **kwargs)
        first = args[0] if args else next((x for x in kwargs.values() if isinstance(x, Array)), None)
        return entry(args, kwargs, type(first) if isinstance(first, Array) and not always else kind)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = entry.function.__doc__
    vars(function)["__wrapped__"] = entry.function  # It shows the op's parameters.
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
    return (int(shape),) if isinstance(shape, int | np.integer) else tuple(map(int, shape))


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
