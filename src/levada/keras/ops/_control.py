"""Branches, loops and control of gradients."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.tape import Tape
from levada.core.tensor import Tensor
from levada.keras.engine.converting import converted

Function = Callable[..., Any]


def cond(pred: Any, true_fn: Function, false_fn: Function) -> Any:
    return ops.cond(pred, converted(true_fn), converted(false_fn))


def switch(index: Any, branches: Sequence[Function], *operands: Any) -> Any:
    """An index out of range chooses the nearest branch."""
    first, *rest = (converted(branch) for branch in branches)
    if not rest:
        return first(*operands)
    return ops.cond(convert(index) <= 0, lambda: first(*operands), lambda: switch(index - 1, rest, *operands))


def while_loop(cond: Function, body: Function, loop_vars: Any, maximum_iterations: Any = None) -> Any:
    several = isinstance(loop_vars, list | tuple)

    def going(state: Any) -> Any:
        wanted = converted(cond)(*state[1])
        return wanted if maximum_iterations is None else (state[0] < maximum_iterations) & wanted

    def step(state: Any) -> Any:
        return state[0] + 1, converted(body)(*state[1])

    _, values = ops.while_loop(going, step, (0, tuple(loop_vars) if several else (loop_vars,)))
    return values if several else values[0]


def fori_loop(lower: Any, upper: Any, body_fun: Function, init_val: Any) -> Any:
    return while_loop(
        lambda i, _: i < upper, lambda i, value: (i + 1, converted(body_fun)(i, value)), (lower, init_val)
    )[1]


def scan(f: Function, init: Any, xs: Any = None, length: Any = None, reverse: bool = False, unroll: Any = 1) -> Any:
    counter = None if length is None else ops.iota(length)
    return ops.scan(lambda carried, item: converted(f)(carried, item[0]), init, (xs, counter), reverse)


def map(f: Function, xs: Any) -> Any:
    return ops.scan(lambda _, item: (None, converted(f)(item)), None, xs)[1]


def vectorized_map(function: Function, elements: Any) -> Any:
    return map(function, elements)


def associative_scan(f: Function, elems: Any, reverse: bool = False, axis: int = 0) -> Any:
    """In a logarithmic number of calls of `f`, each of which combines elements twice as far apart."""
    each = nest.map_structure
    values = each(lambda x: ops.reverse(x, axis) if reverse else convert(x), elems)

    def part(start: int, stop: int | None) -> Any:
        return each(lambda x: ops.slice_axis(x, axis, start, stop), values)

    for distance in (1 << power for power in range((nest.flatten(values)[0].dims[axis] - 1).bit_length())):
        combined = nest.pack_like(values, nest.flatten(f(part(0, -distance), part(distance, None))))
        values = each(lambda done, rest: ops.concat([done, rest], axis), part(0, distance), combined)
    return each(lambda x: ops.reverse(x, axis), values) if reverse else values


def stop_gradient(variable: Any) -> Tensor:
    return ops.stop_gradient(variable)


def custom_gradient(f: Function) -> Function:
    """`f` returns its result, and a function from that result's gradient to its arguments'."""

    @functools.wraps(f)
    def differentiable(*args: Any) -> Any:
        inputs = [convert(x) for x in args]
        with Tape() as reader:
            result, gradient = f(*inputs)
        if reader.reads:
            raise TypeError(f"'{f.__name__}' reads a trainable variable. Pass that as an argument.")
        results = ops.with_gradient(
            nest.flatten(result), inputs, lambda *upstream: nest.flatten(gradient(*upstream))
        )
        return nest.pack_like(result, results)

    return differentiable
