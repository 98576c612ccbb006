"""The nodes of a GraphDef that TensorFlow wrote, as the engine's ops, branches and loops included."""

import functools
import inspect
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, Protocol

import numpy as np

from levada import ops
from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly, using
from levada.core.errors import LayerName, LevadaError
from levada.core.shapes import TensorType
from levada.formats import guard, tensors
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.graph_vocabulary import Failing
from levada.tf.compat.v1._op_types import OP_TYPES
from levada.tf.compat.v1._wiring import CONTROL, Output, Wiring

_READERS: dict[str, Any] = {
    "s": lambda text: text.decode(errors="replace"),
    "type": tensors.dtype_of,
    "shape": tensors.sizes_of,
    "tensor": tensors.array_of,
}
_ARITHMETIC = "AddV2 Cast Ceil Floor Maximum Minimum Mul RealDiv Round Sub".split()
_MOST_SIZES = 8


def attribute(node: Any, name: str, default: Any = None) -> Any:
    if name not in node.attr or (kind := node.attr[name].WhichOneof("value")) is None:
        return default
    value = getattr(node.attr[name], kind)
    if kind != "list":
        return _READERS[kind](value) if kind in _READERS else value
    return [
        _READERS[x.name](item) if x.name in _READERS else item for x, items in value.ListFields() for item in items
    ]


def claimed(node: Any) -> np.ndarray:
    """A node's `value` in memory of its own, which counts towards the file's limit."""
    value = attribute(node, "value")
    guard.claim(value.nbytes, f"the value of node '{node.name}'")
    return np.array(value)


def _declared(node: Any, number: int) -> TensorType:
    """What a node's attributes say of one of its results."""
    shapes = attribute(node, "_output_shapes", [])
    key = next((key for key in ("output_types", "component_types", "Tout", "dtype", "T") if key in node.attr), "")
    try:
        kinds = nest.flatten(attribute(node, key) or dtypes.float32)
    except DataLossError:
        kinds = [dtypes.float32]
    return TensorType(kinds[min(number, len(kinds) - 1)], shapes[number] if number < len(shapes) else None)


def lacks(node: Any) -> str:
    return f"Levada lacks the op type {node.op}, which node '{node.name}' has."


@functools.cache
def _attributes_of(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).kwonlyargs


def _is_on_sizes(node: Any, inputs: Sequence[Any]) -> bool:
    """Sizes are often scaled as floats, which a trace does not fold. What follows needs them to be known."""
    are_known = all(getattr(x, "array", None) is not None and x.array.size <= _MOST_SIZES for x in inputs)
    return node.op in _ARITHMETIC and are_known and not context.tapes


class Calls(Protocol):
    """A graph's functions."""

    def is_call(self, node: Any) -> bool: ...

    def call(self, node: Any, inputs: Sequence[Any]) -> list[Any]: ...


class Translation:
    """The values of nodes, at the top of a graph or in one function, branch or loop body."""

    def __init__(
        self, wiring: Wiring, values: dict[Output, Any], calls: Calls, reasons: dict[str, str] | None = None
    ) -> None:
        self._wiring, self.values, self._calls = wiring, values, calls
        self._reasons = reasons
        """Why each node that cannot run cannot. In a function, which builds only what it needs, it is None."""

    def results(self, name: str) -> list[Any]:
        """Build a node whose inputs have values. If that fails in a graph, its results raise once needed."""
        node, wiring = self._wiring.nodes[name], self._wiring
        try:
            with using(layer=LayerName(name.rpartition("/")[0] or name, "scope")):
                results = [y for y in nest.flatten(self._built(name)) if y is not None]
        except (LevadaError, AttributeError, LookupError, TypeError, ValueError) as error:
            cause = getattr(error, "message", error)
            reason = f"Levada cannot run node '{name}', of type {node.op}: {cause}"
            if self._reasons is None:
                if not isinstance(error, LevadaError):
                    raise UnimplementedError(reason) from error
                if not self._calls.is_call(node):
                    error.message += f" In node '{name}', of type {node.op}."
                raise
            inherited = (self._reasons[x] for x, _ in wiring.data(name) if x in self._reasons)
            self._reasons[name] = next(inherited, reason)
            return self._failing(name, self._reasons[name], 0, pure=False)
        if results and len(results) < wiring.counts[name]:
            reason = f"Levada's {node.op} lacks the results that serve its gradient, in node '{name}'."
            results += self._failing(name, reason, len(results), pure=True)
        return results

    def _failing(self, name: str, reason: str, first: int, pure: bool) -> list[Any]:
        node = self._wiring.nodes[name]
        types = [_declared(node, number) for number in range(first, self._wiring.counts[name])]
        return list(ops.host_call(Failing(node.op, reason), [], types, pure=pure))

    def _built(self, name: str) -> Any:
        node, kind = self._wiring.nodes[name], self._wiring.kinds[name]
        if kind == "Merge":
            return self._branch(name)
        if kind == "Exit":
            return self._loop(name)
        inputs = [self.values[x] for x in self._wiring.data(name)]
        if kind in ("Switch", "Enter", "NextIteration"):
            return [inputs[0]] * self._wiring.counts[name]
        if self._calls.is_call(node):
            return self._calls.call(node, inputs)
        if self._reasons is None and kind in ("Identity", "IdentityN"):  # A variable or a table stays itself.
            return inputs
        if node.op not in OP_TYPES:
            if self._reasons is None:
                raise UnimplementedError(lacks(node))
            self._reasons[name] = lacks(node)
            return self._failing(name, lacks(node), 0, pure=False)
        function = OP_TYPES[node.op]
        given = {key: attribute(node, key) for key in _attributes_of(function) if key in node.attr}
        with eagerly() if self._reasons is None and _is_on_sizes(node, inputs) else nullcontext():
            result = function(*inputs, **given)
        if node.op == "TensorArrayGatherV3":  # A loop has forgotten the shape that the file still knows.
            element = attribute(node, "element_shape")
            return result if element is None else ops.ensure_shape(result, (None, *element))
        return result

    def value(self, output: Output) -> Any:
        """Build what `output` needs. A Merge or an Exit builds the inside of its own branch or loop."""
        waiting, begun = [output], set[str]()
        while waiting:
            name, number = waiting[-1]
            if (name, number) in self.values:
                waiting.pop()
            elif needed := [x for x in self._wiring.outside(name) if x not in self.values]:
                if name in begun:
                    raise ValueError(f"node '{name}' needs its own result.")
                begun.add(name)
                waiting += needed
            else:
                self.values |= {(name, n): y for n, y in enumerate(self.results(name))} | {(name, CONTROL): None}
                if (name, number) not in self.values:
                    raise ValueError(f"node '{name}' has no result {number}.")
        return self.values[output]

    def _inner(self, values: dict[Output, Any]) -> "Translation":
        return Translation(self._wiring, self.values | values, self._calls, self._reasons)

    def _branch(self, name: str) -> Any:
        wiring = self._wiring
        first, second = sources = wiring.data(name)
        condition, side = next(
            (x, side) for x, side in wiring.around(first) if (x, 1 - side) in wiring.around(second)
        )
        if_true, if_false = sources if side else sources[::-1]
        return ops.cond(
            self.value(condition),
            lambda: convert(self._inner({}).value(if_true)),
            lambda: convert(self._inner({}).value(if_false)),
        )

    def _loop(self, name: str) -> Any:
        """The loop carries only what this result needs, and so leaves out what serves a gradient."""
        wiring = self._wiring
        switch = wiring.inputs[name][0][0]
        own, going = wiring.data(switch)
        if (f"{own[0]}/last", CONTROL) not in self.values:
            merges = wiring.carried(name)

            def inside(carried: Sequence[Any], wanted: Sequence[Output]) -> list[Any]:
                inner = self._inner({(x, 0): value for x, value in zip(merges, carried, strict=True)})
                return [convert(inner.value(y)) for y in wanted]

            starts, steps = zip(*map(wiring.data, merges), strict=True)
            results = ops.while_loop(
                lambda carried: inside(carried, [going])[0],
                lambda carried: inside(carried, steps),
                [convert(self._inner({}).value(x)) for x in starts],
                [None] * len(merges),
            )
            self.values |= {(f"{x}/last", CONTROL): y for x, y in zip(merges, results, strict=True)}
        return self.values[f"{own[0]}/last", CONTROL]
