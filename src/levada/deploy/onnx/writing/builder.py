"""Turning a graph into ONNX steps.

A transpose makes no step. It changes only how a tensor is seen, and most ops work on their operand as it is stored.
So images stay channels-first from one convolution to the next, whichever way the front end holds them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from levada.core import dtypes, nest
from levada.core.composite import Composite
from levada.core.dtypes import DType
from levada.core.graph import Graph, Node
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.core.variable import Stateful
from levada.deploy.model import ExportError
from levada.deploy.onnx.writing.steps import NO_NODE, Body, Step, Value, integers
from levada.ops.host import HostCall
from levada.ops.random import NextKey

Order = tuple[int, ...]


class View(NamedTuple):
    """Axis i of the value is axis `order[i]` of the tensor."""

    value: Value
    order: Order


Rule = TypeVar("Rule", bound=Callable[..., Any])

_RULES: dict[type, list[Callable[..., Any]]] = {}


def lowers(*kinds: type, first: bool = False) -> Callable[[Rule], Rule]:
    """Register a rule, which takes a builder, a primitive of one of these classes and its input tensors.

    It gives a view or a value for each result, or None to leave the op to the next rule. A composite that no rule
    takes is inlined. A rule that recognizes a pattern of several nodes goes `first`.
    """

    def register(rule: Rule) -> Rule:
        for kind in kinds:
            rules = _RULES.setdefault(kind, [])
            rules.insert(0 if first else len(rules), rule)
        return rule

    return register


def plain(rank: int) -> Order:
    return tuple(range(rank))


class Builder:
    def __init__(self, node: Node = NO_NODE) -> None:
        self.steps: list[Step] = []
        self.node = node
        """The node that is being lowered."""
        self._origin: Node | None = None
        self._views: dict[Tensor, View] = {}
        self._turned: dict[tuple[Value, Order], Value] = {}

    @property
    def origin(self) -> Node:
        """The model's own node, of which `node` may be a part."""
        return self._origin or self.node

    @property
    def result(self) -> Tensor:
        return self.node.outputs[0]

    def body(self, graph: Graph, outer: Sequence[View] = ()) -> Body:
        """Lower a whole graph, whose last inputs are the values `outer` of an enclosing one."""
        own = graph.inputs[: len(graph.inputs) - len(outer)]
        inputs = [Value(x.dtype, x.dims) for x in own]
        self._lower(graph, [*(View(x, plain(len(x.dims))) for x in inputs), *outer])
        return Body(inputs, self.steps, [self.get(y) for y in graph.outputs]).pruned()

    def view(self, x: Tensor) -> View:
        if x not in self._views:
            self._views[x] = View(Value.of(x.array, x.dtype), plain(x.rank))
        return self._views[x]

    def constant(self, x: Tensor) -> np.ndarray | None:
        """Its elements, if they are known. A loop's body knows those of the constants that it is handed."""
        return None if self.view(x).value.array is None else self.get(x).array

    def tensor(self, value: Value, type: TensorType) -> Tensor:
        """A tensor that stands for a value, for `inline`."""
        x, value.shape = Tensor(type), type.dims
        self._views[x] = View(value, plain(type.rank))
        return x

    def get(self, x: Tensor, order: Order | None = None) -> Value:
        """The tensor with its axes in this order, or in their own. A longer order broadcasts it."""
        value, stored = self.view(x)
        if order is None or order == plain(len(order)) or not x.rank:
            order = plain(x.rank)
        if added := len(order) - x.rank:
            stored = (*range(added), *(axis + added for axis in stored))
            if value.array is not None:
                value = Value.of(value.array[(None,) * added], x.dtype)
            else:
                shape = (1,) * added + value.dims
                value = self.add("Unsqueeze", value, integers(range(added)))
                value.shape = shape
        return self._transposed(value, tuple(stored.index(axis) for axis in order))

    def ordered(self, view: View) -> Value:
        """The value with its axes in the tensor's own order."""
        return self._transposed(view.value, tuple(map(view.order.index, range(len(view.order)))))

    def common_order(self, operands: Sequence[Tensor]) -> Order:
        """The order in which to combine tensors that broadcast to the result, so that few of them move."""
        rank = self.result.rank
        moving = [x for x in operands if x.rank == rank and self.view(x).value.array is None]
        orders = [self.view(x).order for x in [x for x in moving if same(x.dims, self.result.dims)] or moving]
        return next((order for order in orders if order != plain(rank)), plain(rank))

    def add(self, op: str, *inputs: Value | None, dtype: DType | None = None, **attributes: Any) -> Value:
        """A step with one result, which by default has the element type of the first input."""
        assert inputs[0] is not None
        return self.add_all(op, inputs, [dtype or inputs[0].dtype], **attributes)[0]

    def add_all(
        self, op: str, inputs: Iterable[Value | None], results: Iterable[DType], **attributes: Any
    ) -> list[Value]:
        self.steps.append(Step(op, list(inputs), [Value(dtype) for dtype in results], attributes, self.origin))
        return self.steps[-1].outputs

    def cast(self, x: Value, dtype: DType) -> Value:
        return x if x.dtype is dtype else self.add("Cast", x, dtype=dtype, to=dtype)

    def as_number(self, x: Value) -> Value:
        """Booleans and narrow integers as int32, which more ops take."""
        return self.cast(x, dtypes.int32) if x.dtype.kind in "biu" and x.dtype.size < 4 else x

    def inline(self, function: Callable[..., Any], *inputs: Tensor) -> list[View]:
        """Lower a function that is written in ops, in place of the current node."""
        graph = trace(lambda *xs: nest.flatten(function(*xs)), [x.type for x in inputs]).pruned()
        node, origin = self.node, self._origin
        self._origin = self.origin
        self._lower(graph, [self.view(x) for x in inputs])
        self.node, self._origin = node, origin
        return [self.view(y) for y in graph.outputs]

    def refusal(self, reason: str) -> ExportError:
        return ExportError.of(self.origin, "ONNX", reason)

    def _transposed(self, value: Value, axes: Order) -> Value:
        if axes == plain(len(axes)):
            return value
        if (value, axes) not in self._turned:
            if value.array is not None:
                turned = Value.of(value.array.transpose(axes), value.dtype)
            else:
                turned = self.add("Transpose", value, perm=axes)
                turned.shape = tuple(value.dims[axis] for axis in axes)
            self._turned[value, axes] = turned
        return self._turned[value, axes]

    def _lower(self, graph: Graph, inputs: Sequence[View]) -> None:
        self._views.update(zip(graph.inputs, inputs, strict=True))
        for node in graph.nodes:
            self.node = node
            if any(x.type.shape is None for x in node.outputs):
                raise self.refusal("its rank depends on the values of a tensor")
            results = self._apply(node)
            for y, result in zip(node.outputs, results if isinstance(results, list) else [results], strict=True):
                view = self._views[y] = result if isinstance(result, View) else View(result, plain(y.rank))
                view.value.shape = tuple(y.dims[axis] for axis in view.order)

    def _apply(self, node: Node) -> Any:
        op = node.primitive
        for rule in (rule for kind in type(op).__mro__ for rule in _RULES.get(kind, ())):
            if (results := rule(self, op, *node.inputs)) is not None:
                return results
        match op:
            case Composite():
                return self.inline(lambda *inputs: op.expand(inputs), *node.inputs)
            case NextKey():
                raise self.refusal("it draws random numbers even in inference")
            case Stateful():
                raise self.refusal("the model changes a variable as it runs, and an ONNX graph has no state")
            case HostCall():
                raise self.refusal("it runs in Python")
        raise self.refusal("ONNX has no such op")
