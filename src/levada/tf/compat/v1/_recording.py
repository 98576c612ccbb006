"""Recording calls of TensorFlow's functions as the operations of a graph.

A function runs on the engine's tensors, under one trace that is never closed. The program sees only symbols.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from levada import ops
from levada.core import nest, variable
from levada.core.conversion import by_registered, convert, registered
from levada.core.dispatch import add_node, context, eagerly, using
from levada.core.graph import Node, Trace
from levada.core.primitive import Alias, Primitive
from levada.core.tensor import Literal, Operand, Tensor
from levada.ops.random import NextKey
from levada.tf.compat.v1._bodies import Assignments, Body, has_effect
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph, Operation, Symbol
from levada.tf.compat.v1._names import name_and_type, result_name
from levada.tf.compat.v1._overrides import overridden
from levada.tf.compat.v1._placing import assign_device
from levada.tf.compat.v1._shapes import Dimension
from levada.tf.compat.v1._store import RandomState, Stored

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph

_PLAIN = {int, float, bool, str, bytes, type(None)}


@dataclasses.dataclass(frozen=True)
class _Frame:
    """The operations that are being recorded."""

    outermost: Operation
    """The graph's own. The nodes of a branch or a loop count towards it."""
    innermost: Operation
    trace: Trace
    """That of the innermost."""
    assignments: Assignments
    body: Body | None = None
    is_in_callback: bool = False


class _Thread(threading.local):
    frame: _Frame | None = None
    hides_constants = False
    """Whether ops in a branch take the graph's constants as values that are known only when it runs."""

    @property
    def is_in_callback(self) -> bool:
        return self.frame is not None and self.frame.is_in_callback


thread = _Thread()


def _frame() -> _Frame:
    assert thread.frame is not None
    return thread.frame


@contextmanager
def _within(frame: _Frame) -> Iterator[None]:
    before, thread.frame = thread.frame, frame
    try:
        yield
    finally:
        thread.frame = before


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Like `nest.map_structure`, but it enters slices and a dict's keys, and is quick on lists of numbers."""
    if isinstance(value, slice):
        return slice(*map(function, (value.start, value.stop, value.step)))
    if not nest.is_nested(value):
        return function(value)
    if isinstance(value, dict):
        return {function(key): mapped(function, item) for key, item in value.items()}
    if set(map(type, value)) <= _PLAIN:
        return value
    items = [mapped(function, item) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)


def is_floating(x: Any) -> bool:
    """Whether a tensor is symbolic and in no graph, as those that describe a Keras model are."""
    return isinstance(x, Tensor) and x.array is None and x.trace is None


def hidden(x: Tensor) -> Tensor:
    """A constant as a symbolic tensor, from which nothing is computed until the graph is specialized."""
    return x if x.array is None else add_node(Alias(), [x], [x.type]).outputs[0]


def callback(function: Callable[..., Any], keeps_effects: bool = False) -> Callable[..., Any]:
    """A function of the program's, for an operation to call: it takes symbols, and its ops are operations again.

    If it is traced as a branch or a loop body, it loses the effects that its results do not need.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        frame, trace = thread.frame, context.trace
        if context.graph is None or trace is None or frame is None or frame.is_in_callback:
            return function(*args, **kwargs)
        recording = get_default_graph().recording
        args, kwargs = mapped(recording.shown, (args, kwargs))
        is_body = trace is not frame.trace and not keeps_effects
        body = Body(trace) if is_body else frame.body
        with _within(dataclasses.replace(frame, body=body, is_in_callback=True)):
            result = function(*args, **kwargs)
        if is_body and body is not None:
            recording.prune(body, result)
        return mapped(recording.returned, result)

    return call


class Recording(Trace):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.owner = graph
        self.places: dict[Node, tuple[int, Operation]] = {}
        """Each node's position, and the operation that made it."""
        self.symbols: dict[Tensor, Symbol] = {}
        self.folded: dict[Tensor, Node] = {}
        """How each constant was computed, so that it follows when what it came from is fed."""
        self.unfeedable: set[Tensor] = set()
        self.adopted: dict[Tensor, Tensor] = {}
        """The graph's own tensor for each floating one that it has met."""
        self._draws = 0

    def add(self, node: Node) -> None:
        operation, primitive = _frame().outermost, node.primitive
        for x in node.inputs:
            self._check_owner(x)
        if any(map(is_floating, node.inputs)):
            node.inputs = tuple(map(self.own, node.inputs))
        self.places[node] = len(self.places), operation
        operation.nodes.append(node)
        if has_effect(node):
            operation.effects.append(node)
            operation.is_late = True
        if isinstance(primitive, variable.Read) and not isinstance(primitive.variable, Stored):
            from levada.tf.compat.v1._keras_weights import enlist_on_use

            enlist_on_use(self.owner, primitive.variable)

    def add_folded(self, primitive: Primitive, inputs: Sequence[Tensor], outputs: tuple[Tensor, ...]) -> None:
        if any(x in self.symbols or x in self.folded for x in inputs):
            self.add(node := Node(primitive, tuple(inputs), outputs, context.location))
            self.folded.update(dict.fromkeys(outputs, node))

    def next_key(self, seed: Any) -> Tensor:
        """Each random op has a stream of its own, which starts again in every session."""
        self._draws += 1
        shared = self.owner.seed
        seeds = (shared or 0, seed, 0) if seed is not None else () if shared is None else (shared, self._draws, 1)
        return NextKey(RandomState(seeds)).rebuild(())[0]

    def own(self, x: Tensor) -> Tensor:
        """`x` as a tensor of this graph."""
        if is_floating(x):
            from levada.tf.compat.v1._adopting import adopt

            return adopt(self.owner, x)
        self._check_owner(x)
        return x

    def _check_owner(self, x: Tensor) -> None:
        if x.trace is None or x.trace is self:
            return
        if isinstance(x.trace, Recording):
            raise ValueError(f"{x.trace.symbols.get(x, x)} must be from the same graph as the ops that use it.")
        if not x.trace.is_open:
            raise ValueError(f"{x} was made in a branch or a loop body, and cannot be used outside. Return it.")

    def operation_of(self, x: Any) -> Operation | None:
        """What a control dependency on `x` waits for. An eager result, such as None, has nothing to wait for."""
        if isinstance(x, Operand) and not isinstance(x, InGraph):
            x = self.owner.apply("identity", ops.identity, [x.values if isinstance(x, ops.Rows) else x])
        if x is None or isinstance(x, Tensor):
            return None
        element = self.owner.as_graph_element(x)
        return element if isinstance(element, Operation) else element.op

    def apply(
        self, kind: str, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], name: str | None
    ) -> Any:
        """Record in the arguments' graph. If they are only a Keras model's tensors, extend that model."""
        leaves: list[Any] = []
        mapped(leaves.append, (args, kwargs))
        if (graph := next((x.graph for x in leaves if isinstance(x, InGraph)), None)) is not None:
            return (graph.recording if context.trace is None else self).record(kind, function, args, kwargs, name)
        if context.trace is None and any(map(is_floating, leaves)):
            with eagerly():
                return function(*args, **kwargs)
        return self.record(kind, function, args, kwargs, name)

    def record(
        self, kind: str, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], name: str | None
    ) -> Any:
        graph, (default, type) = self.owner, name_and_type(kind)
        graph.check_open()
        trace = context.trace or self
        with using(graph=graph, trace=trace), graph.name_scope(name or default) as scope:
            inner = None if name and name.endswith("/") else result_name(kind)
            operation = Operation(graph, graph.unique_name(inner) if inner else scope[:-1], type)
            assign_device(operation, graph.scopes.devices)
            if trace is self:
                frame = _Frame(operation, operation, trace, Assignments())
            else:
                frame = dataclasses.replace(_frame(), innermost=operation, trace=trace, is_in_callback=False)
                operation.holder = frame.outermost
            start = len(trace.nodes)
            with _within(frame), using(place=operation.place):
                self._wait_for(graph.scopes.controls)
                args, kwargs = mapped(self._taken, (args, kwargs))
                result = function(*args, **kwargs)
                if graph.scopes.overrides:
                    result = overridden(operation, graph.scopes.overrides, (args, kwargs), result)
                result = operation if result is None else mapped(functools.partial(self._given, operation), result)
        if trace is self:
            self._note_constants(operation)
            graph.operations[operation.name] = operation
            result = frame.assignments.separate(operation, result, by_result=kind in ("cond", "case"))
        elif frame.body is not None:
            operation.nodes = trace.nodes[start:]
            frame.body.add(operation)
            # What is in a traced function, or gives a thing such as a TensorArray, cannot be followed by symbols.
            if trace is not frame.body.trace or not (operation.outputs or result is operation):
                frame.body.roots.append(operation)
        return result

    def prune(self, body: Body, result: Any) -> None:
        """Finish a body. What it needs of an enclosing one, the operation that holds it needs too."""
        frame = _frame()
        needed = frame.assignments.prune(body, result, self.owner.get_collection("update_ops"))
        if frame.innermost is frame.outermost:
            frame.assignments.note_results(body, result)
        self._wait_for([x for x in needed - body.operations if isinstance(x, Operation) and x.holder])

    def _is_outermost(self, operation: Operation) -> bool:
        return self.owner.operations.get(operation.name) is operation

    def _wait_for(self, controls: Sequence[Operation]) -> None:
        frame = _frame()
        for control in controls:
            if control.holder is frame.outermost:
                frame.innermost.control_inputs += [control] * (frame.innermost is not frame.outermost)
            elif control.is_dropped:
                raise ValueError(
                    f"{control!r} was made in a branch or a loop body whose results do not need it, so nothing "
                    "outside can wait for it. Return it, or wait for it there."
                )
            elif self._is_outermost(awaited := control.holder or control):
                frame.outermost.control_inputs.append(awaited)
                frame.outermost.is_late = True

    def _taken(self, x: Any) -> Any:
        """An argument, as the engine takes it."""
        if registered and not isinstance(x, Operand):
            x = by_registered(x)
        if isinstance(x, InGraph):
            frame = _frame()
            self.owner.as_graph_element(x)
            if self._is_outermost(x.op):
                frame.outermost.inputs.append(x)
                frame.outermost.is_late |= x.op.is_late
                if thread.hides_constants and isinstance(x, Symbol) and frame.trace is not self:
                    return hidden(x.tensor)
            elif frame.innermost is not frame.outermost:
                frame.innermost.inputs.append(x)
            return x.tensor if isinstance(x, Symbol) else x
        if isinstance(x, Tensor):
            return self.own(x)
        if inspect.isroutine(x) or isinstance(x, functools.partial):
            return callback(x)
        return x.value if isinstance(x, Dimension) else x

    def _given(self, operation: Operation, y: Any) -> Any:
        """A result, as the program sees it. It is a tensor of its own, so that it can be fed and waited for."""
        if not isinstance(y, Operand) or isinstance(y, ops.Rows | variable.Variable):
            return y
        tensor = y.as_tensor()
        if context.trace is not self:
            return Symbol(operation, tensor)
        if tensor in self.symbols or isinstance(tensor, Literal):
            tensor = ops.identity(tensor)
        return self.symbols.setdefault(tensor, Symbol(operation, tensor))

    def shown(self, x: Any) -> Any:
        """An argument of a callback."""
        if not isinstance(x, Tensor):
            return x
        if x in self.symbols:
            return self.symbols[x]
        return Symbol(Operation(self.owner, self.owner.unique_name("Identity"), "Identity"), x)

    def returned(self, y: Any) -> Any:
        """A result of a callback. An operation counts as True, once it has run."""
        if isinstance(y, Operation):
            self._wait_for([y])
            return convert(True)
        return self._taken(y).as_tensor() if isinstance(y, InGraph) else y

    def _note_constants(self, operation: Operation) -> None:
        """An integer that no node takes was read at once, as a shape or an axis, so a feed would be ignored."""
        used = {x for node in operation.nodes for x in node.inputs}
        read = [x.tensor for x in operation.inputs if isinstance(x, Symbol) and x.tensor not in used]
        waiting = [x for x in read if x.array is not None and not x.dtype.is_floating]
        while waiting:
            if (x := waiting.pop()) not in self.unfeedable:
                self.unfeedable.add(x)
                waiting += self.folded[x].inputs if x in self.folded else ()
