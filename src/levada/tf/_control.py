"""Branches, loops and calls of Python that a graph can hold."""

import functools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.shapes import TensorShape, TensorType
from levada.core.tape import gradients_through
from levada.core.tensor import Tensor
from levada.tf._conventions import op
from levada.tf._tensor_array import Carrier, TensorArray

Branch = Callable[[], Any]


@op
def cond(pred: Any, true_fn: Branch, false_fn: Branch) -> Any:
    carrier, returned = Carrier(), []

    def packed(branch: Branch) -> Any:
        returned.append(branch())
        return nest.pack_like(returned[-1], carrier.pack(returned[-1]))

    results = ops.cond(pred, lambda: packed(true_fn), lambda: packed(false_fn))
    return carrier.unpack(returned[0], nest.flatten(results))


@op
def case(pred_fn_pairs: Any, default: Branch | None = None, exclusive: bool = False, strict: bool = False) -> Any:
    """The first branch whose condition holds. Without a default, one must."""
    pairs = list(pred_fn_pairs)
    count = ops.add_n(ops.cast(pred, "int32") for pred, _ in pairs)
    if exclusive:
        ops.require(count <= 1, "case: more than one condition holds, but `exclusive` is set.")
    if default is None:
        ops.require(count >= 1, "case: no condition holds, and there is no `default`.")
        default = pairs.pop()[1]
    for pred, branch in reversed(pairs):
        default = functools.partial(cond, pred, branch, default)
    return default()


@op
def switch_case(branch_index: Any, branch_fns: Any, default: Branch | None = None) -> Any:
    """An index out of range takes the default, or the last branch."""
    listed = branch_fns.items() if isinstance(branch_fns, dict) else branch_fns
    branches = dict(item if isinstance(item, tuple) else (index, item) for index, item in enumerate(listed))
    pairs = [(ops.equal(branch_index, index), branch) for index, branch in branches.items()]
    return case(pairs, default or branches[max(branches)])


@op
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
) -> Any:
    loop_vars = nest.map_structure(
        lambda x: x if x is None or isinstance(x, TensorArray) else convert(x), loop_vars
    )
    carrier = Carrier()

    def going(state: Any) -> Any:
        holds = cond(*carrier.unpack(loop_vars, state[1]))
        return holds if maximum_iterations is None else (state[0] < maximum_iterations) & convert(holds)

    def step(state: Any) -> Any:
        return state[0] + 1, carrier.pack(body(*carrier.unpack(loop_vars, state[1])))

    leaves, starts = nest.flatten(loop_vars), carrier.pack(loop_vars)
    declared = leaves if shape_invariants is None else nest.flatten(shape_invariants)
    invariants = [
        None if isinstance(leaf, TensorArray) else TensorShape(getattr(shape, "shape", shape)).sizes
        for leaf, shape in zip(leaves, declared, strict=True)
        if leaf is not None
    ]
    count = convert(0, getattr(maximum_iterations, "dtype", None))
    results = ops.while_loop(going, step, (count, starts), [(), *invariants])[1]
    return carrier.unpack(loop_vars, _finished(results, back_prop))


def _finished(results: Any, back_prop: bool) -> Any:
    return results if back_prop else nest.map_structure(lambda x: x if x is None else ops.stop_gradient(x), results)


def _fold(fn: Callable[[Any, Any], Any], elems: Any, start: Any, reverse: bool, keep: bool) -> Any:
    """The last value, or with `keep` all of them. Without a start, the first element is the first value."""

    def step(carried: Any, item: Any) -> tuple[Any, Any]:
        value = fn(carried, item)
        return value, value if keep else None

    elems = nest.map_structure(convert, elems)
    if start is not None:
        return ops.scan(step, start, elems, reverse)[keep]
    head, rest = (slice(-1, None), slice(-1)) if reverse else (slice(1), slice(1, None))
    first, others = (nest.map_structure(lambda x, part=part: x[part], elems) for part in (head, rest))
    folded = _fold(fn, others, nest.map_structure(lambda x: x[0], first), reverse, keep)
    if not keep:
        return folded
    return nest.map_structure(lambda *parts: ops.concat(parts[::-1] if reverse else parts, 0), first, folded)


@op
def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
) -> Any:
    return _finished(_fold(fn, elems, initializer, reverse, keep=True), back_prop)


def _folding(reverse: bool) -> Callable[..., Any]:
    @op
    def fold(
        fn: Callable[[Any, Any], Any],
        elems: Any,
        initializer: Any = None,
        parallel_iterations: int = 10,
        back_prop: bool = True,
        swap_memory: bool = False,
    ) -> Any:
        return _finished(_fold(fn, elems, initializer, reverse, keep=False), back_prop)

    return fold


foldl, foldr = _folding(reverse=False), _folding(reverse=True)


@op
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    *,
    fn_output_signature: Any = None,
) -> Any:
    """The types of the results follow from `fn`, so they need not be declared."""
    return _finished(ops.scan(lambda _, item: (None, fn(item)), None, elems)[1], back_prop)


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    return map_fn(fn, elems)


def _call_host(function: Callable[..., Any], inputs: Sequence[Any], declared: Any, pure: bool) -> Sequence[Tensor]:
    types = [
        getattr(x, "type", None) if hasattr(x, "shape") else TensorType(as_dtype(x), None)
        for x in nest.flatten(declared)
    ]

    def python_function(*arrays: Any) -> tuple[Any, ...]:
        values = function(*arrays)
        several = isinstance(values, tuple) or (
            isinstance(values, list) and (len(types) > 1 or nest.is_nested(declared))
        )
        return tuple(values) if several else (values,)

    return ops.host_call(python_function, inputs, types, pure=pure)


def _as_declared(results: Sequence[Tensor], declared: Any) -> Any:
    return list(results) if nest.is_nested(declared) else results[0]


def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: bool = True, name: Any = None
) -> Any:
    """Call `func` on NumPy arrays. Given `Tout` alone, this is a decorator."""
    if inp is None:
        return lambda *args: numpy_function(func, args, Tout) if func else numpy_function(args[0], None, Tout)
    return _as_declared(
        _call_host(lambda *arrays: func(*(x.copy()[()] for x in arrays)), inp, Tout, not stateful), Tout
    )


def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    """Call `func` on eager tensors. Its gradient runs it again. Given `Tout` alone, this is a decorator."""
    if inp is None:
        return lambda *args: py_function(func, args, Tout) if func else py_function(args[0], None, Tout)
    inputs = [convert(x) for x in inp]
    results = _call_host(lambda *arrays: func(*map(convert, arrays)), inputs, Tout, pure=False)
    wanted = [x.dtype.is_floating for x in inputs]

    def backward(*arrays: Any) -> tuple[Any, ...]:
        given = [convert(array) for array in arrays]
        sources, upstreams = given[: len(inputs)], given[len(inputs) :]
        found = gradients_through(
            lambda xs: list(map(convert, nest.flatten(func(*xs)))), sources, wanted, upstreams
        )
        return tuple(ops.zeros_like(x) if g is None else g for g, x in zip(found, sources, strict=True))

    def rule(*upstreams: Tensor) -> Sequence[Tensor]:
        return ops.host_call(backward, [*inputs, *upstreams], [x.type for x in inputs], pure=True)

    if any(wanted) and any(y.dtype.is_floating for y in results):
        results = ops.with_gradient(results, inputs, rule)
    return _as_declared(results, Tout)


def control_dependencies(control_inputs: Any) -> AbstractContextManager[None]:
    """Effects happen in the order in which they are written, so there is nothing to add."""
    return nullcontext()


def group(*inputs: Any, name: Any = None) -> None:
    """The effects of `inputs` happen whether or not anything depends on them."""


no_op = group
