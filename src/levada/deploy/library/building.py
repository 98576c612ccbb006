"""A model as machine code, with all that a caller must know of it."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from levada.backends.cpu.standalone import Block, Case, Entry, Standalone
from levada.compiler.compilation import compile_graph
from levada.compiler.externals import External
from levada.compiler.passes.inlining import inline
from levada.compiler.passes.precomputing import precompute
from levada.compiler.primitives import Guard, is_native, is_native_type
from levada.core.dispatch import eagerly
from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.core.sizes import Extent, Family, Size
from levada.core.substitution import settle, substitution
from levada.core.variable import Variable, assigned_variables, variables_of
from levada.deploy.bounds import FreeShapes
from levada.deploy.inference import freeze
from levada.deploy.library.cases import cover
from levada.deploy.library.padding import with_fixed_room
from levada.deploy.library.platforms import Platform
from levada.deploy.model import ExportError, Model
from levada.ops.checks import Below, Divisor, InRange, NonEmpty
from levada.ops.custom import NativeCall
from levada.ops.host import Foreign
from levada.ops.native import Library as Extension
from levada.ops.subgraphs import HigherOrder
from levada.runtime import Function

MOST_BYTES = 2**31 - 2**24
"""Code reaches its weights by 32-bit offsets."""

PACKING_ROWS = 96
"""With free sizes, every plan packs its weights as for a product of so many rows, so that they share one copy."""

_FORM = "a library"


class Signature(NamedTuple):
    name: str
    inputs: Mapping[str, TensorType]
    outputs: Mapping[str, TensorType]
    """As the inputs, at the greatest sizes."""
    cases: Sequence[Case]
    most_elements: Sequence[int]
    """For each input and then each output, enough for any sizes."""
    padded: Mapping[str, int]
    """The outputs whose length depends on the data, each with that axis. Their lengths are the last outputs."""


class Library(NamedTuple):
    name: str
    """An identifier, with which every symbol starts."""
    model: Model
    platform: Platform
    sizes: Mapping[str, range]
    """Those that its functions take at run time."""
    functions: Sequence[Signature]
    code: Standalone
    state: Mapping[Variable, int]
    """Where in the state each variable that some function assigns is."""
    state_bytes: int

    @property
    def errors(self) -> list[str]:
        """What each status means, from 0."""
        ranges = ", ".join(f"{name} from {x[0]} to {x[-1]}" for name, x in self.sizes.items())
        refusals = [f"a size is out of bounds: {ranges}", "these sizes do not fit the model"] * bool(self.sizes)
        return ["success", *refusals, *map(_failure, self.code.guards)]

    @property
    def extensions(self) -> list[Extension]:
        """The code of its custom ops."""
        return list(dict.fromkeys(k.symbol.library for k in self.code.kernels if isinstance(k, External)))


def identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_").lower()[:48].rstrip("_")


def build(model: Model, platform: Platform, shapes: FreeShapes, train: bool) -> Library:
    name = identifier(model.name)
    name = name if name[:1].isalpha() else identifier(f"model_{name}")
    with eagerly():
        builder = _Builder(model, platform, shapes, ["run", "train"] if train else ["run"])
        signatures = list(map(builder.signature, builder.graphs))
    entries = [Entry(f"{name}_{function.name}", function.cases) for function in signatures]
    code = Standalone(platform.target, entries, list(shapes.ranges.values()), builder.state, f"{name}_reset")
    if (size := len(code.weights.content)) > MOST_BYTES:
        raise ExportError(f"{model.name} has {size / 2**30:.1f} GiB of weights, and a library holds under 2 GiB.")
    return Library(
        name, model, platform, shapes.ranges, signatures, code, builder.offsets, len(builder.state.content)
    )


class _Builder:
    """Compiles a library's functions, which share one state."""

    def __init__(self, model: Model, platform: Platform, shapes: FreeShapes, verbs: Sequence[str]) -> None:
        self.model, self.shapes = model, shapes
        self.machine = platform.target.machine._replace(packing_rows=PACKING_ROWS if shapes.ranges else 0)
        self.state, self.offsets = Block(), dict[Variable, int]()
        self.graphs = {verb: self._traced(verb, shapes.greatest) for verb in verbs}
        self._changing = set[Variable]().union(*map(assigned_variables, self.graphs.values()))
        self._frozen = set[Variable]().union(*map(variables_of, self.graphs.values())) - self._changing

    def _inputs(self, verb: str, sizes: Sequence[Extent]) -> dict[str, TensorType]:
        """A size that a target leaves open is that of the first input, along the same axis."""
        types = self.shapes.at(sizes)
        if verb == "train":
            assert self.model.step is not None
            first = next(iter(types.values())).dims
            for name, target in self.model.step.targets.items():
                dims = (
                    first[axis] if size is None else _rebound(size, sizes) for axis, size in enumerate(target.dims)
                )
                types[name] = target.with_shape(dims)
        return types

    def _traced(self, verb: str, sizes: Sequence[Extent]) -> Graph:
        model = self.model
        function = model.step.function if verb == "train" and model.step else model.inference or model.function
        return Function(function).trace(*self._inputs(verb, sizes).values()).graph

    def signature(self, verb: str) -> Signature:
        graph, padded = self._simplified(self.graphs[verb])
        names = ["loss"] if verb == "train" else list(self.model.outputs)
        axes = {names[number]: axis for number, axis in padded.items()}
        for name in axes:
            names.append(f"{name}_length")
            while names[-1] in names[:-1]:
                names[-1] += "_"
        inputs = self._inputs(verb, self.shapes.greatest)
        outputs = dict(zip(names, (y.type for y in graph.outputs), strict=True))
        _check(graph, inputs | outputs)
        if not self.shapes.ranges:
            counts = [x.size for x in (*inputs.values(), *outputs.values())]
            return Signature(verb, inputs, outputs, [self._case(graph, Family(), [])], counts, axes)
        cases, counts = [], [0] * (len(inputs) + len(outputs))
        ranges = list(self.shapes.ranges.values())
        for case, served in cover(self.model.name, ranges, functools.partial(self._free_case, verb)):
            if [y.rank for y in case.results] != [y.rank for y in outputs.values()]:
                raise ExportError(f"The ranks of the outputs of {self.model.name} depend on its sizes.")
            cases.append(case._replace(arena_size=served.greatest(case.arena_size)))
            counts = list(map(max, counts, (served.greatest(x.size) for x in (*case.inputs, *case.results))))
        return Signature(verb, inputs, outputs, cases, counts, axes)

    def _simplified(self, graph: Graph) -> tuple[Graph, dict[int, int]]:
        """The graph to compile, and the padded axis of each output that has one."""
        graph, padded = with_fixed_room(freeze(graph, self._changing))
        return precompute(inline(graph).pruned()), padded

    def _free_case(self, verb: str, family: Family, sizes: Sequence[Extent]) -> Case:
        graph = self._traced(verb, sizes)
        if not self._frozen.isdisjoint(assigned_variables(graph)):
            raise ExportError(f"Which variables {self.model.name} assigns depends on its sizes.")
        graph = settle(self._simplified(graph)[0])
        _check(graph, {})
        return self._case(graph, family, sizes)

    def _case(self, graph: Graph, family: Family, sizes: Sequence[Extent]) -> Case:
        lifted, plan, _ = compile_graph(graph, self.machine, is_frozen=True)
        for variable in lifted.used:
            if variable not in self.offsets:
                self.offsets[variable] = self.state.add(variable.cell.read())
        variables = [self.offsets[variable] for variable in lifted.used]
        inputs, results = ([x.type for x in side] for side in (graph.inputs, graph.outputs))
        return Case(sizes, list(family.guards.values()), plan, plan.arena_size, variables, inputs, results)


def _rebound(size: Extent, sizes: Sequence[Extent]) -> Extent:
    """A size in the symbols of `FreeShapes.symbolic`, for these values of them."""
    return (
        substitution(dict(zip(size.family.symbols, sizes, strict=True)))(size) if isinstance(size, Size) else size
    )


def _nodes(graph: Graph) -> Iterable[Node]:
    """Those inside a branch or a loop come before it, since they say more of what is wrong."""
    for node in graph.nodes:
        for body in node.primitive.graphs if isinstance(node.primitive, HigherOrder) else ():
            yield from _nodes(body)
        yield node


def _check(graph: Graph, arrays: Mapping[str, TensorType]) -> None:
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
    for name, type in arrays.items():
        if not is_native_type(type):
            raise ExportError(f"A library cannot take or give {name!r}, which is {type}.")


def _failure(guard: Node) -> str:
    assert isinstance(guard.primitive, Guard)
    match check := guard.primitive.check:
        case Below(_, _, what) | InRange(_, Size(), what):
            cause = f"some {what} is out of range"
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
