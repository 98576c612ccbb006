"""A model as machine code, with all that a caller must know of it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from levada.backends.cpu.standalone import Block, Entry, Standalone
from levada.compiler.compilation import compile_graph
from levada.compiler.externals import External
from levada.compiler.machine import Machine
from levada.compiler.passes.inlining import inline
from levada.compiler.passes.precomputing import precompute
from levada.compiler.primitives import Guard, is_native, is_native_type
from levada.core.dispatch import eagerly
from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.core.variable import Variable, assigned_variables
from levada.deploy.inference import freeze
from levada.deploy.library.platforms import Platform
from levada.deploy.model import ExportError, Model
from levada.ops.checks import Divisor, InRange, NonEmpty
from levada.ops.custom import NativeCall
from levada.ops.host import Foreign
from levada.ops.native import Library as Extension
from levada.ops.subgraphs import HigherOrder
from levada.runtime import Function

MOST_BYTES = 2**31 - 2**24
"""Code reaches its weights by 32-bit offsets."""

_FORM = "a library"


class Signature(NamedTuple):
    name: str
    inputs: Mapping[str, TensorType]
    outputs: Mapping[str, TensorType]


class Library(NamedTuple):
    name: str
    """An identifier, with which every symbol starts."""
    model: Model
    platform: Platform
    functions: Sequence[Signature]
    code: Standalone
    state: Mapping[Variable, int]
    """Where in the state each variable that some function assigns is."""
    state_bytes: int

    @property
    def errors(self) -> list[str]:
        """What each status means, from 0."""
        return ["success", *map(_failure, self.code.guards)]

    @property
    def extensions(self) -> list[Extension]:
        """The code of its custom ops."""
        return list(dict.fromkeys(k.symbol.library for k in self.code.kernels if isinstance(k, External)))


def identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_").lower()[:48].rstrip("_")


def build(
    model: Model, platform: Platform, batch: int, shapes: Mapping[str, Sequence[int]] | None, train: bool
) -> Library:
    name = identifier(model.name)
    name = name if name[:1].isalpha() else identifier(f"model_{name}")
    types = dict(zip(model.inputs, model.types(batch, shapes), strict=True))
    functions = {"run": (types, model.outputs, model.inference or model.function)}
    if train:
        functions["train"] = _training(model, types)
    with eagerly():
        traced = [
            (verb, inputs, names, Function(function).trace(*inputs.values()).graph)
            for verb, (inputs, names, function) in functions.items()
        ]
    changing = set().union(*(assigned_variables(graph) for *_, graph in traced))
    state, offsets = Block(), dict[Variable, int]()

    def offset_of(variable: Variable) -> int:
        if variable not in offsets:
            offsets[variable] = state.add(variable.cell.read())
        return offsets[variable]

    signatures, entries = [], []
    for verb, inputs, names, graph in traced:
        with eagerly():
            graph = precompute(inline(freeze(graph, changing)).pruned())
            signatures.append(
                Signature(verb, inputs, dict(zip(names, (y.type for y in graph.outputs), strict=True)))
            )
            _check(graph, signatures[-1])
            entries.append(_entry(f"{name}_{verb}", graph, platform.target.machine, offset_of))
    code = Standalone(platform.target, entries, state, f"{name}_reset")
    if (size := len(code.weights.content)) > MOST_BYTES:
        raise ExportError(f"{model.name} has {size / 2**30:.1f} GiB of weights, and a library holds under 2 GiB.")
    return Library(name, model, platform, signatures, code, offsets, len(state.content))


def _training(model: Model, types: dict[str, TensorType]) -> tuple[dict[str, TensorType], list[str], Any]:
    """A size that a target leaves free is that of the first input, along the same axis."""
    assert model.step is not None
    first = next(iter(types.values())).dims
    targets = {
        name: type.with_shape([first[axis] if size is None else size for axis, size in enumerate(type.dims)])
        for name, type in model.step.targets.items()
    }
    return types | targets, ["loss"], model.step.function


def _entry(name: str, graph: Graph, machine: Machine, offset_of: Callable[[Variable], int]) -> Entry:
    lifted, plan, _ = compile_graph(graph, machine, is_frozen=True)
    return Entry(name, plan, len(graph.inputs), list(map(offset_of, lifted.used)), len(graph.outputs))


def _nodes(graph: Graph) -> Iterable[Node]:
    """Those inside a branch or a loop come before it, since they say more of what is wrong."""
    for node in graph.nodes:
        for body in node.primitive.graphs if isinstance(node.primitive, HigherOrder) else ():
            yield from _nodes(body)
        yield node


def _check(graph: Graph, function: Signature) -> None:
    for node in _nodes(graph):
        types = [x.type for x in (*node.inputs, *node.outputs)]
        if not all(x.is_static for x in types):
            raise ExportError.of(node, _FORM, "a shape depends on values")
        if rare := next((x.dtype for x in types if not is_native_type(x)), None):
            remedy = "Export the layers that work on other types, and do the rest in your own program."
            raise ExportError.of(node, _FORM, f"generated code has no type {rare.name}", remedy)
        if not is_native(node) or (
            isinstance(node.primitive, Foreign) and not isinstance(node.primitive, NativeCall)
        ):
            remedy = "Leave it out, or write it in C with `levada.custom_op`."
            raise ExportError.of(node, _FORM, "it needs Python to run", remedy)
    for name, type in (*function.inputs.items(), *function.outputs.items()):
        if not is_native_type(type):
            raise ExportError(f"A library cannot take or give {name!r}, which is {type}.")


def _failure(guard: Node) -> str:
    assert isinstance(guard.primitive, Guard)
    match check := guard.primitive.check:
        case InRange(_, limit, what):
            cause = f"some {what} is not in [0, {limit})"
        case NonEmpty():
            cause = "its range is empty"
        case Divisor():
            cause = "integer division by zero"
        case _:
            cause = "it failed"
    layer = guard.location and guard.location.layer
    return f"{check.op}{f' in {layer}' if layer else ''}: {cause}"
