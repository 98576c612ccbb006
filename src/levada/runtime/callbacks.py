"""Branches and loops that hold host steps, as generated code that pauses for each of those steps.

The compiler takes a branch or a loop to be pure. So each host step becomes a `Callback`, and a token that is handed
from one to the next keeps them in order, and keeps any from being dropped, merged or moved out of a loop.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.compiler.primitives import is_native, is_native_type
from levada.core import dtypes
from levada.core.dispatch import add_node, apply_all, eagerly, tracing
from levada.core.errors import LevadaError, Location, ShapeError
from levada.core.graph import Closure, Graph, Node
from levada.core.primitive import Primitive, SizeValues
from levada.core.rewriting import close, rewrite
from levada.core.shapes import TensorType
from levada.core.substitution import SizeMap, sizes_in, symbols_of
from levada.core.tensor import Tensor
from levada.ops.branches import Cond
from levada.ops.effects import Synced
from levada.ops.handles import Acquire
from levada.ops.host import Foreign, HostCall, is_assertion
from levada.ops.loops import Scan
from levada.ops.repetition import While
from levada.ops.subgraphs import HigherOrder, run

TOKEN = TensorType(dtypes.int32, ())

Call = Callable[..., Sequence[np.ndarray]]


@dataclass(frozen=True, eq=False)
class Callback(Foreign):
    """Takes a token and the arguments of `call`, and gives the token and the results."""

    call: Call
    results: tuple[TensorType, ...]
    location: Location | None

    cacheable = False

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        return [TOKEN, *self.results]

    def reference(self, token: np.ndarray, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        try:
            results = self.call(*arrays)
            for array, type in zip(results, self.results, strict=True):
                if array.shape != type.shape:
                    raise ShapeError(f"A call of Python returned shape {array.shape}, but {type} was declared.")
        except LevadaError as error:
            error.locate(self.location)
            raise
        return token, *results


@dataclass(frozen=True, eq=False)
class Driven(Primitive):
    """A branch or a loop as a host step. Substitution cannot reach its graphs, so they keep their plans."""

    call: Call
    results: tuple[TensorType, ...]

    cacheable, effectful = False, True

    def infer(self, *inputs: TensorType) -> tuple[TensorType, ...]:
        return self.results

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(self.call(*arrays))


def fits_in_plan(node: Node, holds_locks: bool, is_nested: bool = False) -> bool:
    """Whether a node can be part of a plan. One that `holds_locks` cannot call Python that may use a variable."""
    if is_native(node):
        return not (is_nested and node.primitive.effectful)
    op = node.primitive
    if not isinstance(op, Cond | While | Scan) or not _are_native(*node.inputs, *node.outputs) or node.place:
        return False
    may_leave_whole = is_nested and isinstance(op, Cond) and not holds_locks
    return all(
        _are_native(*graph.inputs, *graph.outputs) and (may_leave_whole or _all_fit(graph, holds_locks))
        for graph in op.graphs
    )


def _are_native(*tensors: Tensor) -> bool:
    return all(is_native_type(x.type) for x in tensors)


def _all_fit(graph: Graph, holds_locks: bool) -> bool:
    def can_call_back(node: Node) -> bool:
        op, symbolic = node.primitive, (x for x in node.inputs if x.array is None)
        is_allowed = isinstance(op, HostCall) and op.is_isolated if holds_locks else not isinstance(op, Foreign)
        is_allowed &= not isinstance(op, Acquire)  # A copy of its handle would not keep the object alive.
        return is_allowed and not node.place and _are_native(*symbolic, *node.outputs)

    return all(fits_in_plan(node, holds_locks, is_nested=True) or can_call_back(node) for node in graph.nodes)


def with_callbacks(graph: Graph) -> Graph:
    """Make all nodes native, given that they fit in a plan. If any was not, the last output is a token."""
    if all(map(is_native, graph.nodes)):
        return graph
    threaded, token = _threaded(graph, Tensor.of(np.zeros((), np.int32)))
    return Graph(graph.inputs, threaded.nodes, (*threaded.outputs, token))


def _threaded(graph: Graph, token: Tensor) -> tuple[Graph, Tensor]:
    def thread(node: Node) -> Sequence[Tensor] | None:
        nonlocal token
        op = node.primitive
        if is_native(node):
            return None
        if isinstance(op, Cond | While | Scan) and fits_in_plan(node, holds_locks=False, is_nested=True):
            token, *results = op.with_token(node.inputs, token, _threaded_body)
        elif is_assertion(op):  # Python is needed only to word its failure.
            failed = ops.reduce_max(~node.inputs[0])
            token, results = ops.cond(failed, lambda: _call_back(token, node)[0], lambda: token), []
        else:
            token, *results = _call_back(token, node)
        return results

    return rewrite(graph, thread), token


def _threaded_body(graph: Graph, token: Tensor) -> tuple[Graph, Tensor]:
    """A branch with values that only the host can hold, such as strings, is one callback."""
    if _all_fit(graph, holds_locks=False):
        return _threaded(graph, token)
    with tracing() as built:
        (call, sizes), inputs = _subprogram(graph), [built.input(x.type) for x in graph.inputs]
        callback = Callback(_on_copies(call), tuple(y.type for y in graph.outputs), None)
        token, *results = apply_all(callback, [token, *inputs, sizes])
    return built.graph(results), token


def _call_back(token: Tensor, node: Node) -> Sequence[Tensor]:
    op, inputs = node.primitive, [x for x in node.inputs if x.array is None]
    if isinstance(op, HostCall):
        kernel = SizeMap(lambda size: None)(op).reference
        constants = [x.array for x in node.inputs]

        def call(*arrays: np.ndarray) -> Any:
            given = iter(arrays)
            return kernel(*[next(given) if x is None else x for x in constants])
    else:
        alone = _alone(node)
        call, sizes = _subprogram(alone.graph)
        inputs = [*alone.captured, sizes]
    results = tuple(y.type for y in node.outputs)
    callback = Callback(call if isinstance(op, Synced) else _on_copies(call), results, node.location)
    return add_node(callback, [token, *inputs], [TOKEN, *results]).outputs


def _on_copies(call: Call) -> Call:
    """A callback is given the plan's own memory, and Python may keep what it is given."""
    return lambda *arrays: call(*[array.copy() for array in arrays])


def _alone(node: Node) -> Closure:
    graph = Graph((), (node,), node.outputs)
    return close(graph, [x for x in graph.free_tensors() if x.array is None])


def carriers_for(graph: Graph) -> list[Tensor]:
    """An empty input for each symbol that the graph uses, and that is none of its inputs' sizes."""
    used = dict.fromkeys(symbol for size in sizes_in(graph) for symbol in size.symbols())
    told = symbols_of([x.type for x in graph.inputs])
    return [Tensor(TensorType(dtypes.bool_, (symbol, 0))) for symbol in used if symbol not in told]


def _told(call: Callable[[list[np.ndarray]], Any], carriers: Sequence[Tensor]) -> tuple[Call, Tensor]:
    """A function that takes its carriers' lengths as one last array, and the tensor of those lengths."""

    def with_carriers(*arrays: np.ndarray) -> Any:
        with eagerly():
            return call([*arrays[:-1], *(np.empty((length, 0), bool) for length in arrays[-1][1:])])

    lengths = [0, *(x.dims[0] for x in carriers)]
    return with_carriers, SizeValues.of(lengths, TensorType(dtypes.int64, (len(lengths),)))


def _subprogram(graph: Graph) -> tuple[Call, Tensor]:
    carriers = carriers_for(graph)
    return _told(functools.partial(run, Graph((*graph.inputs, *carriers), graph.nodes, graph.outputs)), carriers)


def with_driven(host: Graph) -> Graph:
    """Host steps, of which each loop that fits in a plan by itself is one, and none is compiled for each size."""

    def drive(node: Node) -> Sequence[Tensor] | None:
        op, inputs = node.primitive, node.inputs
        if isinstance(op, While | Scan) and fits_in_plan(node, holds_locks=False):
            graph, inputs = _alone(node)
            call, sizes = _subprogram(graph)
        elif isinstance(op, HigherOrder) and not isinstance(op, Scan) and sizes_in(op):
            types = list(dict.fromkeys(x.type for graph in op.graphs for x in carriers_for(graph)))
            told = op.with_operands(types)
            call, sizes = _told(lambda arrays: told.reference(*arrays), list(map(Tensor, types)))
        else:
            return None
        results = tuple(y.type for y in node.outputs)
        return add_node(Driven(call, results), [*inputs, sizes], results).outputs

    return rewrite(host, drive) if any(isinstance(node.primitive, HigherOrder) for node in host.nodes) else host
