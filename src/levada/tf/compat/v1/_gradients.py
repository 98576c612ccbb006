"""Symbolic gradients: the engine's reverse pass, over the nodes that lead to a tensor."""

from collections.abc import Iterable, Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.graph import Node
from levada.core.tape import Tape
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Read
from levada.tf._gradients import UnconnectedGradients
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph


class AggregationMethod:
    """Orders in which to add gradients up, among which the compiler chooses by itself."""

    ADD_N = DEFAULT = 0
    EXPERIMENTAL_TREE, EXPERIMENTAL_ACCUMULATE_N = 1, 2


def leading_to(results: Iterable[Tensor], ends: Iterable[Tensor] = ()) -> list[Node]:
    """The nodes that `results` are computed by, after `ends`, in an order in which they can run."""
    order: list[Node] = []
    seen: set[Node | None] = {None}
    ends = set(ends)
    waiting = [(y.node, False) for y in results if y not in ends][::-1]
    while waiting:
        node, is_ready = waiting.pop()
        if node is not None and is_ready:
            order.append(node)
        elif node is not None and node not in seen:
            seen.add(node)
            waiting += [(node, True), *((x.node, False) for x in reversed(node.inputs) if x not in ends)]
    return order


def _tape(ys: Sequence[Tensor], xs: Sequence[Operand], stops: Sequence[Operand] = ()) -> Tape:
    """What a tape would hold, had it watched `xs` while `ys` were built."""
    tape = Tape()
    tape.nodes = leading_to(ys, [x for x in stops if isinstance(x, Tensor)])
    tape.tracked.update(x for x in xs if isinstance(x, Tensor))
    for node in tape.nodes:
        if isinstance(node.primitive, Read):
            tape.reads.setdefault(node.primitive.variable, []).extend(node.outputs)
    return tape


def _differentiate(ys: Any, xs: Any, seeds: Any, stops: Any, zero: bool) -> list[Operand | None]:
    ys = [convert(y) for y in ys]
    pairs = [
        (y, ops.ones_like(y) if seed is None else ops.broadcast_to(convert(seed, y.dtype), ops.shape(y)))
        for y, seed in zip(ys, seeds, strict=True)
        if y.dtype.is_floating
    ]
    found = _tape(ys, xs, stops).gradients(pairs, xs)
    return [
        ops.zeros_like(x) if gradient is None and zero else gradient for gradient, x in zip(found, xs, strict=True)
    ]


def _recorded(kind: str, function: Any, name: str | None, ys: Any, xs: Any, *others: Any) -> Any:
    """Even a Keras model's tensors join the graph here, which has the gradients of their layers."""
    ys, xs = _listed(ys), _listed(xs)
    graph = next((x.graph for x in (*ys, *xs) if isinstance(x, InGraph)), None)
    if graph is None and context.graph is None:
        raise RuntimeError(
            f"tf.{kind} is not supported when eager execution is enabled. Use tf.GradientTape instead."
        )
    if invalid := [x for x in (*ys, *xs) if not isinstance(x, Operand)]:
        raise TypeError(f"{kind}: {invalid[0]!r} is not a tensor or a variable.")
    return (graph or get_default_graph()).recording.record(kind, function, (ys, xs, *others), {}, name)


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple) else [values]


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = "none",
) -> list[Any]:
    """For each of `xs`, the gradient of the sum of `ys`; None where no path joins them."""
    seeds = [None] * len(_listed(ys)) if grad_ys is None else _listed(grad_ys)
    if len(seeds) != len(_listed(ys)):
        raise ValueError(f"Passed {len(seeds)} grad_ys for {len(_listed(ys))} ys.")
    stops = [] if stop_gradients is None else _listed(stop_gradients)
    zero = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
    return _recorded("gradients", _differentiate, name, ys, xs, seeds, stops, zero)


def _second_order(ys: Any, xs: Any) -> list[Tensor | None]:
    firsts = [convert(first) for first in _differentiate(ys, xs, [None] * len(ys), (), zero=True)]
    return [ops.jacobian(_tape([first], [x]), first, [x])[0] for first, x in zip(firsts, xs, strict=True)]


def hessians(
    ys: Any,
    xs: Any,
    name: str | None = "hessians",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
) -> list[Any]:
    return _recorded("hessians", _second_order, name, ys, xs)
