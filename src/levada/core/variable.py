"""Variables, and the ordered nodes through which graphs read and assign them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from levada.core import shapes
from levada.core.cell import Cell
from levada.core.composite import StraightThrough
from levada.core.conversion import convert
from levada.core.dispatch import add_node, context, eagerly, using
from levada.core.errors import LevadaError, ShapeError
from levada.core.graph import Graph, Node
from levada.core.locks import holding, state_lock
from levada.core.primitive import Primitive
from levada.core.rewriting import evaluate, rewrite
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor, printed

before_use: list[Callable[[], None]] = []
"""Each is called before any variable is read, or assigned eagerly. A checkpoint that waits for variables to appear
in plain lists and dicts, which cannot announce them, listens here. It is empty at all other times."""


def _announce_use() -> None:
    for listener in tuple(before_use):
        listener()


class Variable(Operand):
    """A tensor whose value can be replaced, and that tapes watch if it is trainable.

    `shape` declares a looser shape than the initial value's, to allow values of other sizes.
    """

    place = None
    aggregation: Literal["mean", "sum", "first", "own", "stream"] = "mean"
    """How the replicas' values are combined. "stream" is for a random generator's state."""

    def __init__(
        self,
        initial_value: Any,
        trainable: bool = True,
        name: str = "Variable",
        dtype: Any = None,
        shape: Any = None,
    ) -> None:
        if (trace := context.trace) is not None:
            for enclosing in trace.lineage():
                enclosing.made_variables = True
        if callable(initial_value):
            with eagerly():
                initial_value = initial_value()
        value = _value_now(convert(initial_value, dtype))
        sizes = shapes.TensorShape(value.type.shape if shape is None else shape).sizes
        self.type = value.type.with_shape(sizes and (size if size is None else int(size) for size in sizes))
        self.trainable = trainable
        self.name, self.place = name, context.place
        self.cell = Cell(self._fitted(value).values_for("A variable"))

    @staticmethod
    def blank(type: TensorType, name: str) -> Variable:
        """A variable of zeros that takes no memory until it is assigned."""
        zeros = np.broadcast_to(np.zeros((), type.dtype.numpy), [size or 0 for size in type.shape or ()])
        with eagerly():
            made = Variable(Tensor.of(zeros), trainable=False, name=name)
        made.type, made.place = type, None
        return made

    def aggregate_by(self, how: Any) -> None:
        """Set `aggregation` from TensorFlow's or Keras's name for it. None leaves it unchanged."""
        name = str(getattr(how, "name", how)).lower()
        if name not in ("none", "mean", "sum", "only_first_replica"):
            raise ValueError(f"`aggregation` must be 'none', 'mean', 'sum' or 'only_first_replica', not {how!r}.")
        if name != "none":
            self.aggregation = "sum" if name == "sum" else "mean" if name == "mean" else "first"

    def as_tensor(self) -> Tensor:
        if before_use:
            _announce_use()
        if context.trace is None:
            array = self.cell.read()
            value = Tensor(
                self.type if self.type.shape == array.shape else self.type.with_shape(array.shape), array
            )
            value.source = self
        else:
            (value,) = add_node(Read(self), (), [self.type]).outputs
        for tape in context.tapes:
            tape.record_read(self, value)
        return value

    def read_value(self) -> Tensor:
        return self.as_tensor()

    def numpy(self) -> Any:
        with using(tapes=()):
            return super().numpy()

    def assign(self, value: Any) -> Variable:
        Assign(self).rebuild([convert(value, self.type.dtype)])
        return self

    def modify(self, function: Callable[[Variable], Any]) -> Variable:
        """Assign `function(self)`, as one atomic read-modify-write."""
        with exclusively(self), using(tapes=()):
            return self.assign(function(self))

    def assign_add(self, delta: Any) -> Variable:
        return self.modify(lambda value: value + self._fitted(convert(delta, self.dtype)))

    def assign_sub(self, delta: Any) -> Variable:
        return self.modify(lambda value: value - self._fitted(convert(delta, self.dtype)))

    def _fitted(self, value: Tensor) -> Tensor:
        if not shapes.compatible(self.type.shape, value.type.shape):
            raise ShapeError(
                f"Cannot assign a value of shape {value.shape} to variable '{self.name}' of shape {self.shape}."
            )
        return value

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "type": self.type, "cell": self.cell.read()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.type = state.pop("type")
        vars(self).update(state, cell=Cell(state["cell"]))

    def __repr__(self) -> str:
        values = "" if context.trace else f", numpy={printed(self.cell.read(), repr)}"
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}{values}>"


def exclusively(variable: object) -> AbstractContextManager[None]:
    """A block in which no other thread uses the variable. In a trace, there is no value to guard."""
    return holding([variable.cell]) if context.trace is None and isinstance(variable, Variable) else nullcontext()


def overwrite(variable: Variable, value: Tensor) -> None:
    """An eager assignment that takes no lock but the cell's, since it tells no listener."""
    variable.cell.replace(variable._fitted(value).values_for("An assignment outside a graph"))


def _value_now(tensor: Tensor) -> Tensor:
    """Evaluate a variable's initial value now, even if it is a tensor of the graph that is being traced."""
    trace = context.trace
    if tensor.array is not None or trace is None:
        return tensor
    needed = Graph(tuple(trace.examples), tuple(trace.nodes), (tensor,)).pruned(effects=False)
    if any(x.array is None for x in needed.free_tensors()):
        raise VariableCreationError(
            "The initial value of a variable depends on a tensor that has no value yet.",
            remedy="Make the variable outside the function, or give it a function that returns its value.",
        )
    return evaluate(needed, list(trace.examples.values()))[0]


class VariableCreationError(LevadaError, ValueError):
    """A variable cannot be made here."""


@dataclass(frozen=True, eq=False)
class Stateful(Primitive):
    """An op on a variable, defined by the pure function `step`."""

    variable: Variable

    effectful = True
    cacheable = False

    def step(self, current: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, Sequence[Tensor]]:
        """The variable's next value, and the op's results."""
        raise NotImplementedError

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        if context.trace is not None:
            return add_node(self, inputs, self.infer(*[x.type for x in inputs])).outputs
        with state_lock, self.variable.cell.lock, eagerly():
            following, results = self.step(self.variable.as_tensor(), inputs)
            overwrite(self.variable, following)
        return results


class Read(Stateful):
    def infer(self) -> list[TensorType]:
        return [self.variable.type]

    def step(self, current: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, Sequence[Tensor]]:
        return current, [current]

    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return [self.variable.as_tensor()]


class Assign(Stateful):
    def infer(self, value: TensorType) -> list[TensorType]:
        return []

    def step(self, current: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, Sequence[Tensor]]:
        return inputs[0], []

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        if context.trace is not None:
            return super().rebuild([self.variable._fitted(inputs[0])])
        with state_lock:
            if before_use:
                with eagerly():
                    _announce_use()
            overwrite(self.variable, inputs[0])
        return []


def variables_of(graph: Graph) -> list[Variable]:
    """The variables and random states that a graph uses, in the order of first use, in which files bind them."""
    ops = (node.primitive for node in graph.nodes)
    return list(dict.fromkeys(op.variable for op in ops if isinstance(op, Stateful)))


def assigned_variables(graph: Graph) -> set[Variable]:
    ops = (node.primitive for node in graph.nodes)
    return {op.variable for op in ops if isinstance(op, Stateful) and not isinstance(op, Read)}


class Lifted(NamedTuple):
    """A graph without stateful nodes.

    After its own inputs it takes the values of `used`, and after its own outputs it gives those of `assigned`.
    """

    graph: Graph
    used: list[Variable]
    assigned: list[Variable]


def lift_state(graph: Graph, assigned: Sequence[Variable] | None = None, *, for_gradients: bool = False) -> Lifted:
    """Turn a graph's variables into inputs and outputs. `assigned` overrides whose last values it gives.

    `for_gradients` keeps the gradients of the graph as a tape finds them: that of every read goes to the variable,
    and none to a value that was assigned to it.
    """
    first: dict[Variable, Tensor] = {variable: Tensor(variable.type) for variable in assigned or ()}
    current = dict(first)

    def thread(node: Node) -> Sequence[Tensor] | None:
        if not isinstance(node.primitive, Stateful):
            return None
        variable = node.primitive.variable
        if variable not in first:
            first[variable] = current[variable] = Tensor(variable.type)
        following, results = node.primitive.step(current[variable], node.inputs)
        if for_gradients and variable.dtype.is_inexact and following is not current[variable]:
            following = StraightThrough()(following, first[variable])
        current[variable] = following
        return results

    pure = rewrite(graph, thread)
    if assigned is None:
        assigned = [variable for variable in first if current[variable] is not first[variable]]
    outputs = (*pure.outputs, *(current[variable] for variable in assigned))
    return Lifted(Graph((*pure.inputs, *first.values()), pure.nodes, outputs), list(first), list(assigned))
