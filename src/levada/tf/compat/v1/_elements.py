"""What a program holds of a graph: its operations, and the symbols that stand for their results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from levada.core.errors import SymbolicValueError
from levada.core.graph import Node
from levada.core.places import Place
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.tf.compat.v1._defaults import session_or_default
from levada.tf.compat.v1._shapes import TensorShape

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph


class Operation:
    """One call of a TensorFlow function, and the engine's nodes that it made."""

    place: Place | None = None
    holder: Operation | None = None
    """For one in a branch or a loop body, the operation of the graph that it is a part of."""
    is_dropped = False
    """Whether it was left out of its branch or loop body, whose results do not need it."""
    redraws: Any = None
    """The Keras weight that it initializes."""
    takes_initial_values = False
    """Whether a variable that is not initialized reads as its initial value, here and in all that it needs."""

    def __init__(self, graph: Graph, name: str, type: str) -> None:
        self.graph, self.name, self.type = graph, name, type
        self.inputs: list[Any] = []
        self.outputs: list[Symbol] = []
        self.control_inputs: list[Operation] = []
        self.nodes: list[Node] = []
        self.effects: list[Node] = []
        """The nodes that run whenever any part of the operation does."""
        self.is_late = False
        """Whether it assigns, or waits for something that may. If not, it sees variables as a run finds them."""

    @property
    def device(self) -> str:
        return str(self.place or "")

    @property
    def node_def(self) -> Any:
        """As much of it as a function that chooses devices looks at."""
        return SimpleNamespace(name=self.name, op=self.type, device=self.device)

    def values(self) -> tuple[Symbol, ...]:
        return tuple(self.outputs)

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        session_or_default(session, self).run(self, feed_dict)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


class _NoLength(TypeError, AttributeError):
    """Both `len(x)` and `hasattr(x, "__len__")` then behave as if there were no such method."""


class InGraph(Operand):
    """An operand that belongs to a graph, and has a value only in a session. It is equal only to itself."""

    __slots__ = ()
    __hash__ = object.__hash__

    op: Operation

    @property
    def graph(self) -> Graph:
        return self.op.graph

    @property
    def _op(self) -> Operation:
        return self.op

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.type.shape)

    @property
    def place(self) -> Place | None:  # type: ignore[override]
        return self.op.place

    @property
    def device(self) -> str:
        return self.op.device

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        return session_or_default(session, self).run(self, feed_dict)

    def values_for(self, purpose: str) -> np.ndarray:
        raise SymbolicValueError(
            f"{purpose} needs the value of {self!r}, which has one only while a session runs.",
            remedy="Fetch it with `Session.run`, or use ops such as `tf.cond` and `tf.where`.",
        )

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    @property
    def __len__(self) -> NoReturn:
        raise _NoLength(f"{self!r} has no `len`. Use its `shape`, or `tf.shape`.")

    def __iter__(self) -> Iterator[Tensor]:
        raise TypeError(f"Python cannot loop over {self!r}. Use `tf.unstack` or `tf.map_fn`.")

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)


def _operator(method: str, kind: str) -> Callable[..., Any]:
    function = getattr(Operand, method)
    return lambda self, *others: self.graph.apply(kind, function, (self, *others))


for _name in "add sub mul truediv floordiv mod pow matmul and or xor".split():
    for _method in f"__{_name}__", f"__r{_name}__":
        setattr(InGraph, _method, _operator(_method, f"__{_name}__"))
for _name in "lt le gt ge neg abs invert getitem".split():
    setattr(InGraph, f"__{_name}__", _operator(f"__{_name}__", f"__{_name}__"))


class Symbol(InGraph):
    """A named result of an operation: `tf.Tensor` in a graph. The engine sees only `tensor`."""

    def __new__(cls, *args: Any) -> Symbol:
        return super().__new__(AnyTensor)  # Programs ask whether `type(x) is tf.Tensor`.

    def __init__(self, op: Operation, tensor: Tensor) -> None:
        self.op, self.tensor, self.value_index = op, tensor, len(op.outputs)
        op.outputs.append(self)

    @property
    def type(self) -> TensorType:  # type: ignore[override]
        return self.tensor.type

    @property
    def name(self) -> str:
        return f"{self.op.name}:{self.value_index}"

    def as_tensor(self) -> Tensor:
        return self.tensor

    def set_shape(self, shape: Any) -> None:
        self.tensor.set_shape(TensorShape(shape))

    def _shape_as_list(self) -> list[int | None] | None:
        return None if self.type.shape is None else self.shape.as_list()

    def consumers(self) -> list[Operation]:
        return [operation for operation in self.graph.get_operations() if self in operation.inputs]

    def __str__(self) -> str:
        shape = "" if self.type.shape is None else f", shape={self.shape}"
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class _AnyTensor(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Symbol | Tensor)


class AnyTensor(Symbol, metaclass=_AnyTensor):
    """`tf.Tensor`, of which both a graph's symbols and eager tensors are instances."""
