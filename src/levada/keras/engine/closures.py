"""Losses, metrics and Lambdas that use a model's symbolic tensors beside their arguments, as old programs' do."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from levada.core.dispatch import context
from levada.core.graph import Graph
from levada.core.rewriting import replay
from levada.core.tensor import Tensor


class _Step(threading.local):
    values: dict[Tensor, Tensor] | None = None


_step = _Step()


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Tensor) and value.array is None and value.trace is None


@contextmanager
def noting_values() -> Iterator[None]:
    """Remember what symbolic tensors stand for, until the end of a step."""
    before, _step.values = _step.values, {}
    try:
        yield
    finally:
        _step.values = before


def note(symbols: Iterable[Tensor], values: Iterable[Tensor]) -> None:
    if _step.values is not None:
        _step.values.update(zip(symbols, values, strict=False))


def _value_of(x: Tensor, values: dict[Tensor, Tensor]) -> Tensor:
    if is_symbolic(x) and x not in values:
        if x.node is None or not x.node.inputs:
            raise ValueError(f"A function uses an input, {x.type}, that is not one of the model's.")
        results = x.node.primitive.rebuild([_value_of(source, values) for source in x.node.inputs])
        values.update(zip(x.node.outputs, results, strict=True))
    return values.get(x, x)


def with_values(compute: Callable[[], Any]) -> Any:
    """What `compute` returns, with this step's values in place of the symbolic tensors that it used."""
    built = [] if context.trace is None else context.trace.nodes
    start, result = len(built), compute()
    if _step.values is None or not isinstance(result, Tensor):
        return result
    graph = Graph((), tuple(built[start:]), (result,)).pruned(effects=False)
    if not (symbols := [x for x in graph.free_tensors() if is_symbolic(x)]):
        return result
    return replay(Graph(tuple(symbols), graph.nodes, (result,)), [_value_of(x, _step.values) for x in symbols])[0]
