"""NumPy's functions, on tensors. Those that `mx.nd` has too are its own, under NumPy's argument names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, of_numbers, sizes
from levada.mx.base import choose, numeric_types
from levada.mx.nd import _creation, _elementwise, _reductions, _shapes
from levada.mx.nd._reductions import REDUCTIONS, along, euclidean_norm, position_of
from levada.mx.np._array import BINARY, clip, floating, promoted

_KEEPING_INTEGERS = ("abs", "negative", "reciprocal", "sign", "square")
"""Of a plain integer, these give an integer."""


def _tensor(x: Any) -> Tensor:
    return x if isinstance(x, Tensor) else Tensor.of(np.array(x, np.float32))


def _unary(name: str, function: Callable[[Tensor], Tensor]) -> Callable[[Any], Any]:
    def op(x: Any) -> Any:
        """A number gives a number."""
        if isinstance(x, numeric_types):
            return of_numbers(function, x if name in _KEEPING_INTEGERS else float(x))
        x = _tensor(x)
        return function(floating(x) if x.dtype.is_bool else x)

    return op


def _reduction(name: str) -> Callable[..., Tensor]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
        x = floating(_tensor(a)) if name == "mean" and dtype is None else _tensor(a)
        kind = element_type(dtype, "int64" if x.dtype.is_bool and name in ("sum", "prod") else x.dtype)
        is_wide_enough = x.dtype.is_floating and (x.dtype.size >= kind.size or not kind.is_floating)
        x = x if is_wide_enough else ops.cast(x, kind)
        return ops.cast(x if axis == () else REDUCTIONS[name](x, axis, keepdims), kind)

    return reduce


def _moment(finish: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    """The variance, or a function of it. As in MXNet, it has the array's element type and no gradient."""

    def moment(a: Tensor, axis: Any = None, dtype: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
        variance = ops.moments(
            ops.cast(ops.stop_gradient(a), np.promote_types(a.dtype.numpy, "f4")), axis, keepdims
        )[1]
        count = a.type.size // max(variance.type.size, 1)
        unbiased = variance * count / max(count - ddof, 0) if ddof else variance
        return ops.cast(finish(unbiased), element_type(dtype, a.dtype))

    return moment


def _around(x: Any, decimals: int = 0) -> Any:
    return _unary("around", _elementwise.in_floats(lambda x: ops.rint(x * 10.0**decimals) / 10.0**decimals))(x)


def _cumsum(a: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    return _reductions.cumsum(a, axis, "int64" if dtype is None and a.dtype.is_bool else dtype)


def _norm(x: Tensor, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    if ord is None:
        return euclidean_norm(floating(x), axis, keepdims)
    return ops.norm(floating(x), ord, (0, 1) if axis is None and x.rank == 2 else axis, keepdims)


def _dot(a: Any, b: Any) -> Tensor:
    """The product of two arrays, as `numpy.dot` defines it."""
    a, b = map(_tensor, promoted(a, b))
    if a.rank >= 2 and b.rank == 2:
        return ops.matmul(a, b)
    return ops.tensordot(a, b, [[a.rank - 1], [max(b.rank - 2, 0)]]) if a.rank and b.rank else a * b


def _where(condition: Tensor, x: Any = None, y: Any = None) -> Any:
    holds = ops.cast(condition, "bool")
    return (
        tuple(ops.unstack(ops.nonzero(_with_rank(holds, 1)), 1)) if x is None else ops.where(holds, *promoted(x, y))
    )


def _split(ary: Tensor, indices_or_sections: Any, axis: int = 0, evenly: bool = True) -> list[Tensor]:
    cut = np.split if evenly else np.array_split
    return list(ops.split(ary, [len(part) for part in cut(np.arange(ary.dims[axis]), indices_or_sections)], axis))


def _concatenate(seq: Any, axis: int | None = 0) -> Tensor:
    """Join arrays along `axis`."""
    return ops.concat([along(x, axis)[0] for x in promoted(*seq)], axis or 0)


def _with_rank(x: Tensor, rank: int) -> Tensor:
    return ops.reshape(x, (1,) * (rank - x.rank) + x.dims)


def _pad(x: Tensor, pad_width: Any, mode: str = "constant", constant_values: float = 0) -> Tensor:
    return _shapes.pad(x, mode, np.broadcast_to(pad_width, (x.rank, 2)).ravel().tolist(), constant_values)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    value = fill_value if isinstance(fill_value, Tensor) else Tensor.of(np.array(fill_value))
    kind = element_type(dtype, value.dtype if isinstance(fill_value, Tensor | bool) else "float32")
    return ops.broadcast_to(ops.cast(value, kind), sizes(shape))


def _eye(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Tensor:
    return ops.eye(N, N if M is None else M, element_type(dtype), k)


def _linspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, retstep: bool = False, dtype: Any = None
) -> Any:
    points = _creation.linspace(start, stop, num, endpoint, dtype)
    return (points, (stop - start) / (num - 1)) if retstep else points


def _like(value: float) -> Callable[..., Tensor]:
    return lambda a, dtype=None: _full(a.dims, value, dtype or a.dtype.numpy)


def _meshgrid(*xi: Tensor, indexing: str = "xy") -> list[Tensor]:
    return list(ops.meshgrid(xi, choose("indexing", indexing, {"xy": True, "ij": False})))


def _triangle(keeps: Callable[[Any, Any], Tensor]) -> Callable[..., Tensor]:
    def triangle(m: Tensor, k: int = 0) -> Tensor:
        """A vector stands for a square matrix of such rows."""
        return ops.where(keeps(ops.iota(m.dims[-1]), ops.iota(m.dims[-2:][0])[:, None] + k), m, 0)

    return triangle


def _logical(combine: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    return lambda x1, x2: combine(ops.cast(x1, "bool"), ops.cast(x2, "bool"))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **BINARY,
    **{name: _unary(name, function) for name, function in _elementwise.UNARY.items()},
    **{name: _reduction(name) for name in REDUCTIONS},
    **{f"logical_{name}": _logical(getattr(ops, f"bitwise_{name}")) for name in ("and", "or", "xor")},
    "all": lambda a, axis=None, keepdims=False: ops.reduce_min(ops.cast(a, "bool"), axis, keepdims),
    "any": lambda a, axis=None, keepdims=False: ops.reduce_max(ops.cast(a, "bool"), axis, keepdims),
    "append": lambda arr, values, axis=None: _concatenate([arr, _tensor(values)], axis),
    "arange": lambda start, stop=None, step=1, dtype=None: _creation.arange(start, stop, step, dtype=dtype),
    "argmax": lambda a, axis=None: position_of(ops.argmax, a, axis, False),
    "argmin": lambda a, axis=None: position_of(ops.argmin, a, axis, False),
    "argsort": lambda a, axis=-1: _reductions.argsort(a, axis, dtype="int64"),
    "around": _around,
    "array_split": lambda ary, indices_or_sections, axis=0: _split(ary, indices_or_sections, axis, False),
    "broadcast_to": lambda array, shape: ops.broadcast_to(array, sizes(shape)),
    "clip": clip,
    "concatenate": _concatenate,
    "copy": lambda a: ops.identity(a),
    "cumsum": _cumsum,
    "diag": lambda v, k=0: _shapes.diag(v, k),
    "dot": _dot,
    "einsum": ops.einsum,
    "expand_dims": lambda a, axis: ops.expand_dims(a, axis),
    "eye": _eye,
    "flip": lambda m, axis=None: ops.reverse(m, range(m.rank) if axis is None else sizes(axis)),
    "full": _full,
    "full_like": lambda a, fill_value, dtype=None: _like(fill_value)(a, dtype),
    "hstack": lambda tup: _concatenate([_with_rank(x, 1) for x in tup], int(tup[0].rank > 1)),
    "identity": lambda n, dtype=None: _creation.eye(n, dtype=dtype),
    "isfinite": ops.is_finite,
    "isinf": ops.is_inf,
    "isnan": ops.is_nan,
    "linspace": _linspace,
    "logical_not": lambda x: ops.invert(ops.cast(x, "bool")),
    "meshgrid": _meshgrid,
    "moveaxis": lambda a, source, destination: _shapes.moveaxis(a, source, destination),
    "nonzero": lambda a: _where(a),
    "ones": _creation.ones,
    "ones_like": _like(1),
    "outer": lambda a, b: ops.reshape(a, (-1, 1)) * ops.reshape(b, (1, -1)),
    "pad": _pad,
    "ravel": lambda x: ops.reshape(x, [-1]),
    "repeat": lambda a, repeats, axis=None: _shapes.repeat(a, repeats, axis),
    "reshape": lambda a, newshape: ops.reshape(a, sizes(newshape)),
    "roll": lambda a, shift, axis=None: ops.reshape(
        ops.roll(along(a, axis)[0], sizes(shift), sizes(axis or 0)), a.dims
    ),
    "sort": lambda a, axis=-1: _reductions.sort(a, axis),
    "split": lambda ary, indices_or_sections, axis=0: _split(ary, indices_or_sections, axis),
    "squeeze": lambda x, axis=None: ops.squeeze(x, axis),
    "stack": lambda arrays, axis=0: ops.stack(promoted(*arrays), axis),
    "std": _moment(ops.sqrt),
    "swapaxes": lambda a, axis1, axis2: _shapes.swapaxes(a, axis1, axis2),
    "take": lambda a, indices, axis=None, mode="raise": _shapes.take(
        along(a, axis)[0], _tensor(indices), axis or 0, mode
    ),
    "tensordot": lambda a, b, axes=2: ops.tensordot(a, b, axes),
    "tile": lambda A, reps: _shapes.tile(A, reps),
    "trace": lambda a, offset=0: ops.reduce_sum(_shapes.diag(a, offset), -1),
    "transpose": lambda a, axes=None: ops.transpose(a, axes),
    "tril": _triangle(ops.less_equal),
    "triu": _triangle(ops.greater_equal),
    "unique": lambda ar: ops.sort(ops.unique(ops.reshape(ar, [-1]))[0]),
    "var": _moment(ops.identity),
    "vstack": lambda tup: _concatenate([_with_rank(x, 2) for x in tup]),
    "where": _where,
    "zeros": lambda shape, dtype=None: _creation.zeros(shape, dtype),
    "zeros_like": _like(0),
}
_ALIASES = """absolute=abs amax=max amin=min empty=zeros empty_like=zeros_like fabs=abs remainder=mod round=around
    true_divide=divide"""
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in (pair.split("=") for pair in _ALIASES.split())}

ORDERS = {
    **dict.fromkeys(("sum", "mean", "prod", "nansum", "nanprod"), "a axis dtype out keepdims"),
    **dict.fromkeys(("max", "min", "amax", "amin"), "a axis keepdims out"),
    **dict.fromkeys(("all", "any"), "a axis out keepdims"),
    **dict.fromkeys(("std", "var"), "a axis dtype out ddof keepdims"),
}
"""The positional arguments of the functions that have `out` among their own."""

LINALG: dict[str, Callable[..., Any]] = {
    "norm": _norm,
    **{name: getattr(ops.linalg, name) for name in ("cholesky", "det", "inv", "solve")},
}


def _draw(draw: Callable[..., Tensor], size: Any, dtype: Any, *parameters: Any) -> Tensor:
    shape = np.broadcast_shapes(*(getattr(x, "dims", ()) for x in parameters)) if size is None else sizes(size)
    return draw(ops.random.next_key(), shape, element_type(dtype), *parameters)


def _randint(low: int, high: int | None = None, size: Any = None, dtype: Any = None) -> Tensor:
    bounds = (0, low) if high is None else (low, high)
    return _creation.randint(*bounds, () if size is None else size, dtype or "int64")


def _multinomial(n: int, pvals: Any, size: Any = None) -> Tensor:
    chances = np.asarray(pvals, np.float64)
    return Tensor.of(_generator().multinomial(n, chances / max(chances.sum(), 1), size))


def _choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Tensor:
    chances = None if p is None else np.asarray(p, np.float64) / np.asarray(p, np.float64).sum()
    places = Tensor.of(np.asarray(_generator().choice(a if isinstance(a, int) else len(a), size, replace, chances)))
    return places if isinstance(a, int) else ops.gather(a, places)


def _generator() -> np.random.Generator:
    return np.random.default_rng(int(ops.random.next_key()))


RANDOM: dict[str, Callable[..., Any]] = {
    "uniform": lambda low=0.0, high=1.0, size=None, dtype=None: _draw(
        _creation.draw_uniform, size, dtype, low, high
    ),
    "normal": lambda loc=0.0, scale=1.0, size=None, dtype=None: _draw(
        _creation.draw_normal, size, dtype, loc, scale
    ),
    "rand": lambda *size: _creation.uniform(shape=size),
    "randn": lambda *size: _creation.normal(shape=size),
    "randint": _randint,
    "beta": lambda a, b, size=None, dtype=None: _draw(_creation.by_numpy("beta"), size, dtype, a, b),
    "exponential": lambda scale=1.0, size=None: _draw(_creation.draw_exponential, size, None, scale),
    "gamma": lambda shape, scale=1.0, size=None, dtype=None: _draw(
        _creation.by_numpy("gamma"), size, dtype, shape, scale
    ),
    "multinomial": _multinomial,
    "choice": _choice,
    "shuffle": _creation.shuffle,
}
