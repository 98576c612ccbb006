"""Branches, loops, calls of Python and gradients of the program's own, where TensorFlow 2 changed them."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from levada import tf
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.tf._control import control_dependencies, group, unpacked
from levada.tf._conventions import graph_op, op
from levada.tf.compat.v1._old_keywords import required
from levada.tf.compat.v1._recording import callback, hidden, thread


@contextmanager
def _undecided(*preds: Any) -> Iterator[Sequence[Any]]:
    """In a graph even a constant decides only when it runs, so every branch makes its variables and its updates.

    A branch that is never taken may divide by a constant 0, say. So nothing in it is computed ahead either.
    """
    if context.trace is None:
        yield preds
        return
    tensors, before = list(map(convert, preds)), thread.hides_constants
    thread.hides_constants |= any(x.array is not None for x in tensors)
    try:
        yield list(map(hidden, tensors))
    finally:
        thread.hides_constants = before


@graph_op("cond")
def _cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any], strict: bool) -> Any:
    if isinstance(pred, bool):
        raise TypeError("cond: `pred` must be a tensor, not a Python bool.")
    with _undecided(pred) as (pred,):
        return tf.cond(pred, lambda: unpacked(true_fn(), strict), lambda: unpacked(false_fn(), strict))


def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """The result of one of two functions. Unless it is `strict`, a list of one counts as its item."""
    return _cond(pred, required(true_fn=true_fn, fn1=fn1), required(false_fn=false_fn, fn2=fn2), strict, name=name)


@graph_op("case")
def _case(pairs: Sequence[Any], default: Any, exclusive: bool) -> Any:
    preds, branches = zip(*pairs, strict=True)
    with _undecided(*preds) as undecided:
        return tf.case(zip(undecided, branches, strict=True), default, exclusive, strict=True)


def case(
    pred_fn_pairs: Any, default: Any = None, exclusive: bool = False, strict: bool = False, name: Any = None
) -> Any:
    """The conditions of a plain dictionary are tried in the order of their names."""
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, dict) else pred_fn_pairs)
    if type(pred_fn_pairs) is dict:
        pairs.sort(key=lambda pair: getattr(pair[0], "name", ""))
    return unpacked(_case(pairs, default, exclusive, name=name), strict)


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    options = {"back_prop": back_prop, "maximum_iterations": maximum_iterations, "name": name}
    return unpacked(tf.while_loop(cond, body, loop_vars, shape_invariants, **options), return_same_structure)


@op
def py_func(
    func: Callable[..., Any], inp: Sequence[Any], Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    results = tf.numpy_function(func, inp, [] if Tout is None else Tout, stateful)
    return None if isinstance(results, list) and not results else results


def custom_gradient(f: Callable[..., Any]) -> Callable[..., Any]:
    def with_rule(*args: Any, **kwargs: Any) -> Any:
        result, rule = callback(f)(*args, **kwargs)
        return result, callback(rule)

    return functools.wraps(f)(graph_op("IdentityN")(tf.custom_gradient(with_rule)))


def together(tensors: Sequence[Any], name: str | None = None, control_inputs: Sequence[Any] = ()) -> list[Any]:
    """The same tensors, of which each waits for all."""
    with control_dependencies([group(*nest.flatten(tensors), *control_inputs or (), name=name or "tuple")]):
        return [None if x is None else tf.identity(x) for x in tensors]
