"""One body that chooses among several by the sizes of its inputs."""

import functools
import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from levada.core import dtypes
from levada.core.sizes import Guard, Size, same
from levada.deploy.onnx.writing.builder import Builder
from levada.deploy.onnx.writing.formulas import compute_sizes
from levada.deploy.onnx.writing.steps import NO_NODE, Body, Step, Value, integers


class Region(NamedTuple):
    """The sizes that pass the guards of a trace, whose inputs these are."""

    inputs: list[Value]
    symbols: Sequence[Size]
    guards: Sequence[Guard]


def branched(usual: Body, others: Sequence[tuple[Body, Sequence[Region]]]) -> Body:
    """Each of the other bodies runs in its regions, and the usual one elsewhere. They share their weights."""
    inputs, weights = usual.inputs, dict[Any, Value]()
    result = _as_branch(usual, inputs, weights)
    for body, regions in others:
        b = Builder()
        holds = functools.reduce(functools.partial(b.add, "Or"), [_is_inside(b, x, inputs) for x in regions])
        outputs = [_either(*pair) for pair in zip(result.outputs, body.outputs, strict=True)]
        branches = {"then_branch": _as_branch(body, inputs, weights), "else_branch": result}
        result = Body([], [*b.steps, Step("If", [holds], outputs, branches, NO_NODE)], outputs)
    return Body(inputs, result.steps, result.outputs)


def _as_branch(body: Body, inputs: Sequence[Value], weights: dict[Any, Value]) -> Body:
    """With these inputs from outside, and with any constant that an earlier branch has too."""
    values = dict(zip(body.inputs, inputs, strict=True))
    for x in set(body.uses()):
        if x.array is not None and x.dtype is not dtypes.string:
            values[x] = weights.setdefault((x.dtype, x.shape, hashlib.sha256(x.array.tobytes()).digest()), x)
    body.replace(values)
    return Body([], body.steps, body.outputs)


def _is_inside(b: Builder, region: Region, inputs: Sequence[Value]) -> Value:
    own, tests = Builder(), []
    for guard in region.guards:
        op = "GreaterOrEqual" if guard.relation == ">=" else "Equal"
        holds = own.add(op, integers(guard.size), integers(0), dtype=dtypes.bool_)
        tests.append(own.add("Not", holds) if guard.relation == "!=" else holds)
    body = Body(region.inputs, own.steps, [functools.reduce(functools.partial(own.add, "And"), tests)])
    compute_sizes(body, region.symbols)
    body.replace(dict(zip(region.inputs, inputs, strict=True)))
    b.steps += body.steps
    return body.outputs[0]


def _either(a: Value, b: Value) -> Value:
    """The first has the symbols of the inputs."""

    def agree(m: Any, n: Any) -> bool:
        are_symbols = all(isinstance(size, Size) and size.is_symbol for size in (m, n))
        return bool(m.terms == n.terms) if are_symbols else same(m, n)

    return Value(a.dtype, tuple(m if agree(m, n) else None for m, n in zip(a.dims, b.dims, strict=True)))
