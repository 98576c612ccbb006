"""Branches and loops that a graph can hold."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from levada import ops
from levada.autograph import converted, discarded
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.shapes import Dims, TensorShape
from levada.core.tensor import Operand, Tensor
from levada.ops.subgraphs import packed, tensors_of
from levada.tf._conventions import active_graph, op

Branch = Callable[[], Any]


@op
def cond(pred: Any, true_fn: Branch, false_fn: Branch, name: str | None = None) -> Any:
    """In a graph both functions are traced, even if `pred` is a constant."""
    true_fn, false_fn = converted(true_fn), converted(false_fn)
    if context.trace is None or not isinstance(pred, Tensor) or pred.array is None:
        return ops.cond(pred, true_fn, false_fn)
    results = {}
    for value, branch in (True, true_fn), (False, false_fn):
        with nullcontext() if value == bool(pred) else discarded():
            results[value] = branch()
    return results[bool(pred)]


@op
def case(
    pred_fn_pairs: Any,
    default: Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = None,
) -> Any:
    """The first branch whose condition holds. Without a default, one must.

    Unless it is `strict`, a list of one counts as its item; but only in eager code, as in TensorFlow.
    """
    pairs = list(pred_fn_pairs)
    count = ops.add_n(ops.cast(pred, "int32") for pred, _ in pairs)
    if exclusive:
        ops.require(count <= 1, "case: more than one condition holds, but `exclusive` is set.")
    if default is None:
        ops.require(count >= 1, "case: no condition holds, and there is no `default`.")
        default = pairs.pop()[1]
    for pred, branch in reversed(pairs):
        default = functools.partial(cond, pred, branch, default)
    return unpacked(default(), strict or context.trace is not None)


def unpacked(result: Any, strict: bool) -> Any:
    is_single = isinstance(result, list | tuple) and len(result) == 1 and not hasattr(result, "_fields")
    return result[0] if is_single and not strict else result


@op
def switch_case(branch_index: Any, branch_fns: Any, default: Branch | None = None, name: str | None = None) -> Any:
    """An index out of range takes the default, or the last branch."""
    listed = branch_fns.items() if isinstance(branch_fns, dict) else branch_fns
    branches: dict[int, Branch] = dict(
        item if isinstance(item, tuple) else (index, item) for index, item in enumerate(listed)
    )
    default = default or branches.pop(max(branches))
    pairs = [(ops.equal(branch_index, index), branch) for index, branch in branches.items()]
    return case(pairs, default, strict=True) if pairs else converted(default)()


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
    name: str | None = None,
) -> Any:
    def going(state: Any) -> Any:
        holds = converted(cond)(*state[1])
        return holds if maximum_iterations is None else (state[0] < maximum_iterations) & convert(holds)

    invariants = None
    if shape_invariants is not None:
        pairs = zip(nest.flatten(loop_vars), nest.flatten(shape_invariants), strict=True)
        invariants = [(), *(_invariant(leaf, shape) for leaf, shape in pairs if leaf is not None)]
    start = convert(0, getattr(maximum_iterations, "dtype", None)), loop_vars
    results = ops.while_loop(going, lambda state: (state[0] + 1, converted(body)(*state[1])), start, invariants)[1]
    return _finished(results, back_prop)


def _invariant(leaf: Any, declared: Any) -> Dims | None:
    return None if isinstance(leaf, ops.Carried) else TensorShape(getattr(declared, "shape", declared)).sizes


def _finished(results: Any, back_prop: bool) -> Any:
    if back_prop:
        return results
    return packed(results, [ops.stop_gradient(x) for x in tensors_of(results)])


def _fold(fn: Callable[[Any, Any], Any], elems: Any, start: Any, reverse: bool, keep: bool) -> Any:
    """The last value, or with `keep` all of them. Without a start, the first element is the first value."""

    def step(carried: Any, item: Any) -> tuple[Any, Any]:
        value = converted(fn)(carried, item)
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
    name: str | None = None,
) -> Any:
    return _finished(_fold(fn, elems, initializer, reverse, keep=True), back_prop)


@op
def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    return _finished(_fold(fn, elems, initializer, reverse=False, keep=False), back_prop)


@op
def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    return _finished(_fold(fn, elems, initializer, reverse=True, keep=False), back_prop)


@op
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    *,
    fn_output_signature: Any = None,
) -> Any:
    """Results that are not tensors take the declared types, or those of `elems`. Tensors keep their own."""
    declared = dtype if fn_output_signature is None else fn_output_signature

    def typed(item: Any) -> Any:
        result, model = converted(fn)(item), item if declared is None else declared
        if not nest.same_structure(result, model):
            return result
        return nest.map_structure(
            lambda y, like: y if isinstance(y, Operand) else convert(y, getattr(like, "dtype", like)), result, model
        )

    return _finished(_mapped(typed, elems), back_prop)


def _mapped(fn: Callable[[Any], Any], elems: Any) -> Any:
    return ops.scan(lambda _, item: (None, converted(fn)(item)), None, elems)[1]


@op
def vectorized_map(
    fn: Callable[[Any], Any],
    elems: Any,
    fallback_to_while_loop: bool = True,
    warn: bool = True,
    name: str | None = None,
) -> Any:
    return _mapped(fn, elems)


def control_dependencies(control_inputs: Any) -> AbstractContextManager[None]:
    """Outside a graph, effects happen in the order in which they are written, so there is nothing to add."""
    return nullcontext() if (graph := active_graph()) is None else graph.control_dependencies(control_inputs)


def group(*inputs: Any, name: Any = None) -> Any:
    """One op that runs all of these."""
    with control_dependencies([x for x in nest.flatten(inputs) if x is not None]):
        return no_op(name=name or "group_deps")


@op
def no_op(name: str | None = None) -> Any:
    """An op that does nothing but wait for its control dependencies."""
