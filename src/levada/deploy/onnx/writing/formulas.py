"""Steps that compute the symbolic sizes which other steps use, from the shapes of the inputs."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.formulas import Formulas
from levada.core.sizes import Size
from levada.deploy.onnx.writing.steps import NO_NODE, Body, Step, Value, integers

_OPS = {"add": "Add", "multiply": "Mul", "maximum": "Max", "minimum": "Min"}


def compute_sizes(body: Body, symbols: Sequence[Size]) -> None:
    """They come first in the body, where its loops and branches see them too."""
    values = [x for x in dict.fromkeys(body.uses()) if x.sizes is not None]
    sizes = list(dict.fromkeys(size for x in values for size in _elements(x) if isinstance(size, Size)))
    writer = _Writer()
    operations = {name: functools.partial(writer.add, op) for name, op in _OPS.items()}
    extents = [writer.extent(body.inputs, symbol) for symbol in symbols]
    results = Formulas.of(sizes)(extents, operations | {"floor_divide": writer.floor_divide})
    computed = dict(zip(sizes, results, strict=True))
    body.replace({x: writer.tensor(x, [computed.get(size, size) for size in _elements(x)]) for x in values})
    body.steps = Body(body.inputs, writer.steps + body.steps, body.outputs).pruned().steps


def _elements(x: Value) -> list[Any]:
    return [] if x.sizes is None else list(x.sizes.flat)


class _Writer:
    """A number is an int, or a vector of one int64. Equal steps are written once."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._made: dict[Any, Value] = {}

    def add(
        self, op: str, *inputs: Value | int | tuple[int, ...], dtype: DType = dtypes.int64, **attributes: Any
    ) -> Value:
        if (key := (op, inputs, *attributes.items())) not in self._made:
            operands = [x if isinstance(x, Value) else integers([x] if isinstance(x, int) else x) for x in inputs]
            self._made[key] = Value(dtype)
            self.steps.append(Step(op, [*operands], [self._made[key]], attributes, NO_NODE))
        return self._made[key]

    def extent(self, inputs: Sequence[Value], symbol: Size) -> Value:
        x, axis = next((x, axis) for x in inputs for axis, size in enumerate(x.dims) if size is symbol)
        return self.add("Shape", x, start=axis, end=axis + 1)

    def floor_divide(self, a: Value | int, b: Value | int) -> Value:
        """ONNX rounds a quotient towards zero. A divisor can be 0 only where the result is of no use."""
        b = self.add("Max", b, 1) if isinstance(b, Value) else b
        return self.add("Div", self.add("Sub", a, self.add("Mod", a, b)), b)

    def tensor(self, like: Value, numbers: Sequence[Value | int]) -> Value:
        parts: list[Any] = []
        for is_fixed, items in itertools.groupby(numbers, lambda number: not isinstance(number, Value)):
            run = tuple(items)
            parts += [run] if is_fixed else run
        result = self.add("Concat", *parts, axis=0) if len(parts) > 1 else parts[0]
        if len(like.dims) != 1:
            result = self.add("Reshape", result, like.dims) if like.dims else self.add("Squeeze", result)
        if like.dtype is not dtypes.int64:
            result = self.add("Cast", result, dtype=like.dtype, to=like.dtype)
        result.shape = like.shape
        return result
