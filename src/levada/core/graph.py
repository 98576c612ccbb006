"""The graph IR: a list of nodes in topological order, in SSA form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from levada.core.errors import Location
from levada.core.places import Place
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor

if TYPE_CHECKING:
    from levada.core.primitive import Primitive


class Node:
    """One application of a primitive, in a graph or on a tape."""

    __slots__ = ("inputs", "location", "outputs", "place", "primitive")
    __match_args__ = ("primitive", "inputs")

    def __init__(
        self,
        primitive: Primitive,
        inputs: tuple[Tensor, ...],
        outputs: tuple[Tensor, ...],
        location: Location | None,
        place: Place | None = None,
    ) -> None:
        self.primitive = primitive
        self.inputs = inputs
        self.outputs = outputs
        self.location = location
        self.place = place


class Trace:
    """A graph that is being built."""

    def __init__(self, fold_floats: bool = False) -> None:
        self.nodes: list[Node] = []
        self.inputs: list[Tensor] = []
        self.examples: dict[Tensor, Tensor] = {}
        """The example inputs of the call that is being traced, from which variables take their initial values."""
        self.fold_floats = fold_floats
        """Whether float constants fold too, as small integers always do. They may once no gradient needs them."""
        self.made_variables = False
        self.is_open = True
        self.enclosing: Trace | None = None
        """The trace around it, if it is that of a branch or a loop which was written in Python."""

    def lineage(self) -> Iterator[Trace]:
        """This trace, and each that encloses it."""
        yield self
        if self.enclosing is not None:
            yield from self.enclosing.lineage()

    def input(self, type: TensorType) -> Tensor:
        self.inputs.append(Tensor(type, trace=self))
        return self.inputs[-1]

    def add(self, node: Node) -> None:
        self.nodes.append(node)

    def add_folded(self, primitive: Primitive, inputs: Sequence[Tensor], outputs: tuple[Tensor, ...]) -> None:
        """Called for each op that is constant-folded. It matters only where constants can be replaced later."""

    def graph(self, outputs: Iterable[Tensor]) -> Graph:
        return Graph(tuple(self.inputs), tuple(self.nodes), tuple(outputs))


class DefaultGraph(Protocol):
    """A graph that outlives any trace, and that a front end's ops join even when no trace is open."""

    stash: dict[Any, Any]
    """Storage for what other modules keep per graph."""

    def apply(
        self,
        kind: str,
        function: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Any = None,
        name: Any = None,
    ) -> Any:
        """Call a function of tensors as one operation of the graph."""

    def is_active(self) -> bool:
        """Whether ops join this graph now. They do not while a function is traced on its own."""

    def next_key(self, seed: Any) -> Tensor | None:
        """The key for a random op, if the graph has a stream for it."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable function from tensors to tensors. Effects happen in the order of `nodes`."""

    inputs: tuple[Tensor, ...]
    nodes: tuple[Node, ...]
    outputs: tuple[Tensor, ...]
    derived: dict[Any, Any] = field(default_factory=dict, init=False)
    """A cache of what is made from this graph and should live as long as it does, such as compiled programs."""

    @property
    def effectful(self) -> bool:
        return any(node.primitive.effectful for node in self.nodes)

    @property
    def is_static(self) -> bool:
        made = (tensor for node in self.nodes for tensor in node.outputs)
        return all(tensor.type.is_static for tensor in (*self.inputs, *made))

    def free_tensors(self) -> list[Tensor]:
        """The free variables, which the graph uses but does not define: constants, and an outer graph's tensors."""
        defined = {*self.inputs, *(tensor for node in self.nodes for tensor in node.outputs)}
        used = (*(tensor for node in self.nodes for tensor in node.inputs), *self.outputs)
        return [tensor for tensor in dict.fromkeys(used) if tensor not in defined]

    def pruned(self, outputs: Sequence[Tensor] | None = None, *, effects: bool = True) -> Graph:
        """Dead code elimination (DCE): keep what `outputs` need and, if `effects`, what the side effects need."""
        outputs = self.outputs if outputs is None else tuple(outputs)
        needed, kept = set(outputs), []
        for node in reversed(self.nodes):
            if (effects and node.primitive.effectful) or not needed.isdisjoint(node.outputs):
                needed.update(node.inputs)
                kept.append(node)
        return Graph(self.inputs, tuple(reversed(kept)), outputs)

    def __repr__(self) -> str:
        return self.listing()

    def listing(self, details: Callable[[Node], str] = lambda node: "") -> str:
        """Print the graph with one line for each node, which ends with its `details`."""
        names = _Names()
        lines = [f"graph({', '.join(f'{names[x]}: {x.type}' for x in self.inputs)})"]
        for node in self.nodes:
            arguments = ", ".join(names[x] for x in node.inputs)
            results = ", ".join(f"{names[y]}: {y.type}" for y in node.outputs)
            lines.append(f"  {results} = {node.primitive.name}({arguments}){details(node)}")
        return "\n".join([*lines, f"  return {', '.join(names[y] for y in self.outputs)}"])


class _Names(dict[Tensor, str]):
    def __missing__(self, tensor: Tensor) -> str:
        if tensor.array is not None:
            return str(tensor.type if tensor.array.ndim else tensor.array)
        return self.setdefault(tensor, f"%{len(self)}")


class Closure(NamedTuple):
    """A graph whose last inputs stand for `captured`, the tensors that it uses from outside."""

    graph: Graph
    captured: tuple[Tensor, ...]
