"""What a model is made of, and what it costs to run."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from levada.core.composite import Composite
from levada.core.deferred import Deferred
from levada.core.dispatch import eagerly
from levada.core.errors import LayerName
from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Read, Variable
from levada.deploy.inference import simplify
from levada.deploy.model import Model
from levada.ops.branches import Cond
from levada.ops.convolution import Conv, ConvFilter, ConvTranspose
from levada.ops.loops import Scan
from levada.ops.products import MatMul
from levada.ops.subgraphs import HigherOrder
from levada.runtime.footprint import Footprint, footprint

Weight = Variable | Tensor
"""A frozen graph's weights are constants."""


@dataclass(eq=False)
class Layer:
    """Neighbouring nodes of one layer. A weight counts towards the first layer that uses it."""

    name: LayerName
    sources: list["Layer | str"] = field(default_factory=list)
    """The layers, and by name the model's inputs, that it takes from."""
    outputs: list[TensorType] = field(default_factory=list)
    parameters: int = 0
    flops: int | None = 0
    """None if they depend on the input's values."""


@dataclass(frozen=True)
class Report:
    inputs: Mapping[str, TensorType]
    outputs: Mapping[str, TensorType]
    makers: Mapping[str, Layer | str]
    """Where each output comes from, unless it is a constant."""
    layers: Sequence[Layer]
    weights: Sequence[Weight]
    footprint: Footprint

    @property
    def parameters(self) -> int:
        return sum(weight.type.size for weight in self.weights)

    @property
    def flops(self) -> int:
        return sum(layer.flops or 0 for layer in self.layers)


def _total(counts: Iterable[int | None]) -> int | None:
    found = list(counts)
    return None if None in found else sum(filter(None, found))


def flops_of(node: Node) -> int | None:
    """Two for each multiply-add of a product or a convolution. All other work is a small part of a model's."""
    op, types = node.primitive, [x.type for x in node.inputs]
    if isinstance(op, MatMul | Conv | ConvTranspose | ConvFilter):
        if not all(type.is_static for type in types):
            return None
        a, b, result = *types, node.outputs[0].type
        if isinstance(op, MatMul):
            return 2 * result.size * a.dims[-1]
        images, filters = (
            (result, b) if isinstance(op, Conv) else (a, b) if isinstance(op, ConvTranspose) else (b, result)
        )
        return 2 * images.size * math.prod(filters.dims[:-1])
    if isinstance(op, Composite) and all(type.is_static for type in types):
        return _total(map(flops_of, op.graph(types).nodes))
    if isinstance(op, HigherOrder):
        counts = [_total(map(flops_of, graph.nodes)) for graph in op.graphs]
        if (once := _total(counts)) in (None, 0):
            return once
        if isinstance(op, Cond):
            return max(filter(None, counts))
        steps = (types[op.carries].shape or [None])[0] if isinstance(op, Scan) else None
        return None if steps is None else steps * once
    is_waiting = isinstance(op, Deferred | Composite) and any(type.dtype.is_floating for type in types)
    return None if is_waiting else 0


def _layers(graph: Graph, names: Sequence[str]) -> tuple[list[Layer], dict[Tensor, Layer | str], list[Weight]]:
    """The layers, where each tensor that depends on an input is made, and the weights."""
    reads = [node.primitive.variable for node in graph.nodes if isinstance(node.primitive, Read)]
    is_frozen = not any(variable.dtype.is_floating for variable in reads)
    behind: dict[Tensor, list[Weight]] = {
        x: [x] for x in graph.free_tensors() if is_frozen and x.dtype.is_floating and x.type.shape
    }
    makers: dict[Tensor, Layer | str] = dict(zip(graph.inputs, names, strict=True))
    layers: list[Layer] = []
    counted: dict[int, Weight] = {}
    leaving = set(graph.outputs)
    for node in graph.nodes:
        op = node.primitive
        weights = {id(weight): weight for x in node.inputs for weight in behind.get(x, ())}
        if makers.keys().isdisjoint(node.inputs):
            own = [op.variable] if isinstance(op, Read) and op.variable.dtype.is_floating else []
            behind |= {y: [*weights.values(), *own] for y in node.outputs}
            continue
        name = (node.location and node.location.layer) or LayerName("", op.name)
        if not layers or layers[-1].name != name or not name.name:
            layers.append(Layer(name))
        layer, taken = layers[-1], [x for x in node.inputs if makers.get(x, layers[-1]) is not layers[-1]]
        leaving.update(taken)
        layer.sources = list(dict.fromkeys([*layer.sources, *(makers[x] for x in taken)]))
        layer.parameters += sum(weight.type.size for key, weight in weights.items() if key not in counted)
        layer.flops = _total([layer.flops, flops_of(node)])
        counted |= weights
        makers.update(dict.fromkeys(node.outputs, layer))
    for y, maker in makers.items():
        if y in leaving and isinstance(maker, Layer):
            maker.outputs.append(y.type)
    return layers, makers, list(counted.values())


def report(model: Model, types: Sequence[TensorType]) -> Report:
    """For inputs of these static types."""
    graph = model.graph(types)
    with eagerly():
        layers, makers, weights = _layers(graph, list(model.inputs))
        outputs = dict(zip(model.outputs, graph.outputs, strict=True))
        return Report(
            dict(zip(model.inputs, types, strict=True)),
            {name: y.type for name, y in outputs.items()},
            {name: makers[y] for name, y in outputs.items() if y in makers},
            layers,
            weights,
            footprint(simplify(graph)),
        )
