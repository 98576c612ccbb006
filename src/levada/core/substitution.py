"""Find and substitute the symbolic sizes in types, primitives and graphs."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.core.sizes import OPERATIONS, Extent, Size, largest_divisor, maximum, minimum
from levada.core.tensor import Tensor

SYMBOLIC_OPERATIONS = OPERATIONS | {"maximum": maximum, "minimum": minimum, "largest_divisor": largest_divisor}


class SizeMap:
    """A tree map that applies `function` to each size in a value. A value without sizes is returned as it is.

    It looks into tuples, dataclasses and graphs. `kind` is the class of what stands for a size.
    """

    def __init__(self, function: Callable[[Any], Any], kind: type = Size) -> None:
        self._function, self._kind = function, kind
        self._done: dict[int, tuple[Any, Any]] = {}

    def __call__(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float | str):
            return value
        if id(value) not in self._done:
            self._done[id(value)] = value, self._mapped(value)
        return self._done[id(value)][1]

    def _mapped(self, value: Any) -> Any:
        if isinstance(value, self._kind):
            return self._function(value)
        if isinstance(value, Graph):
            return self._graph(value)
        if isinstance(value, tuple | list):
            items = list(map(self, value))
            return value if _are(items, value) else getattr(value, "_make", type(value))(items)
        if names := _fields(value.__class__):
            fields = [getattr(value, name) for name in names]
            if not _are(items := list(map(self, fields)), fields):
                return dataclasses.replace(value, **dict(zip(names, items, strict=True)))
        return value

    def _graph(self, graph: Graph) -> Graph:
        made = (*graph.inputs, *(y for node in graph.nodes for y in node.outputs))
        parts = [*(x.type for x in made), *(node.primitive for node in graph.nodes)]
        if _are(map(self, parts), parts):
            return graph
        twins = {x: Tensor(self(x.type)) for x in made}

        def twins_of(tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
            return tuple([twins.get(x, x) for x in tensors])

        nodes = [
            Node(self(old.primitive), twins_of(old.inputs), twins_of(old.outputs), old.location, old.place)
            for old in graph.nodes
        ]
        for node in nodes:
            for y in node.outputs:
                y.node = node
        return Graph(twins_of(graph.inputs), tuple(nodes), twins_of(graph.outputs))


def _are(new: Iterable[Any], old: Iterable[Any]) -> bool:
    return all(a is b for a, b in zip(new, old, strict=True))


@functools.cache
def _fields(kind: type) -> list[str]:
    return (
        [field.name for field in dataclasses.fields(kind) if field.init] if dataclasses.is_dataclass(kind) else []
    )


def sizes_in(value: Any) -> list[Size]:
    found: list[Size] = []
    SizeMap(lambda size: found.append(size) or size)(value)  # type: ignore[func-returns-value]
    return found


def substitution(values: Mapping[Size, Extent]) -> SizeMap:
    """Return a map that replaces each symbol in `values`, by an int or any size, and pinned sizes by their ints."""

    @functools.cache
    def atom(size: Size, number: int) -> Extent:
        (name, first, second), (low, high) = size.family.atoms[number], size.family.range_of(number)
        if low == high:
            return low
        if name == "symbol":
            return values.get(size.family.symbols[first], size.family.symbols[first])
        return SYMBOLIC_OPERATIONS[name](replace(first), replace(second))

    def replaced(size: Size) -> Extent:
        if size.low == size.high:
            return size.low
        total = 0
        for monomial, term in size.terms:
            for number in monomial:
                term *= atom(size, number)
            total += term
        return total

    return (replace := SizeMap(replaced))


def settle(graph: Graph) -> Graph:
    """0/1 specialization: guard on whether each size is 0 or 1, and replace each that is by its int.

    The compiler can then take any symbolic size of this graph to be at least 2, as it does any other int.
    """
    for size in dict.fromkeys(size for x in _tensors(graph) for size in x.type.shape or ()):
        if isinstance(size, Size) and size < 2:
            size.family.require(size - size.example, "==")
    settled: Graph = substitution({})(graph)
    return settled


def _tensors(graph: Graph) -> Iterator[Tensor]:
    yield from graph.inputs
    for node in graph.nodes:
        yield from node.outputs
        for body in getattr(node.primitive, "graphs", ()):
            yield from _tensors(body)


def symbols_of(types: Sequence[TensorType]) -> dict[Size, tuple[int, int]]:
    """Map each symbol that is itself a size of these types to the number of such a type, and the axis."""
    return {
        size: (number, axis)
        for number, type in enumerate(types)
        for axis, size in enumerate(type.shape or ())
        if isinstance(size, Size) and size.is_symbol
    }


def bound_to(graph: Graph, inputs: Sequence[Tensor]) -> Graph:
    """Substitute, for the graph's symbols, the sizes that these inputs give them."""
    if symbols_of not in graph.derived:
        graph.derived[symbols_of] = symbols_of([x.type for x in graph.inputs])
    if not graph.derived[symbols_of]:
        return graph
    values = {symbol: inputs[number].dims[axis] for symbol, (number, axis) in graph.derived[symbols_of].items()}
    # A loop's body and a gradient's graph are replayed among the sizes of their own family, which stay as they are.
    values = {
        old: new for old, new in values.items() if new is not None and getattr(new, "family", 0) is not old.family
    }
    bound: Graph = substitution(values)(graph) if values else graph
    return bound
