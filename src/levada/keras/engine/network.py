"""The graph of a functional model: all the nodes between its symbolic inputs and outputs."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import dtypes, nest, shapes
from levada.core.composite import Block
from levada.core.deferred import Deferred
from levada.core.errors import ShapeError
from levada.core.graph import Graph, Node
from levada.core.rewriting import replay
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.keras.engine.closures import note
from levada.keras.engine.input_layer import InputLayer
from levada.keras.engine.layer import Layer
from levada.keras.engine.symbolic import LayerCall, is_symbolic, mask_of, set_mask
from levada.keras.engine.tracking import unique


def layer_of(x: Tensor) -> Layer | None:
    """The layer whose result a symbolic tensor is, if it is not an op's."""
    return x.node.primitive.layer if x.node is not None and isinstance(x.node.primitive, LayerCall) else None


def operation_of(node: Node) -> Any:
    """A layer is one operation however often it is called. An op's node stands for itself."""
    return node.primitive.layer if isinstance(node.primitive, LayerCall) else node


class Network:
    """`extras` are further tensors to compute in each run: the losses and metrics that were added."""

    def __init__(self, inputs: Any, outputs: Any, extras: Sequence[Tensor] = ()) -> None:
        self.input_nest, self.output_nest = inputs, outputs
        self.inputs: list[Tensor] = nest.flatten(inputs)
        self.outputs: list[Tensor] = nest.flatten(outputs)
        for role, tensors in {"inputs": self.inputs, "outputs": self.outputs}.items():
            for x in tensors:
                if not is_symbolic(x):
                    raise ValueError(f"A model's {role} must be a keras.Input or computed from one, not {x!r}.")
        self.input_layers = [
            layer if isinstance(layer := layer_of(x), InputLayer) else InputLayer(input_tensor=x)
            for x in self.inputs
        ]
        self._sources = {x: layer.output for x, layer in zip(self.inputs, self.input_layers, strict=True)}
        everything, first_met = self._sorted([*self.outputs, *extras])
        self.operations = self._by_depth(everything, first_met)
        self.layers = [operation for operation in self.operations if isinstance(operation, Layer)]
        self.nodes = [node for node in everything if node.inputs]
        self._keys = [x for node in self.nodes for x in node.inputs if is_key_of(node, x)]
        operands = (x for node in self.nodes for x in node.inputs)
        self._reads = {x: variable for x in operands if (variable := getattr(x, "source", None)) is not None}
        """A variable that an op was given is read anew in each run."""
        self._graph = Graph((*self.inputs, *self._keys, *self._reads), tuple(self.nodes), (*self.outputs, *extras))
        self.listed_layers: list[Any] | None = None
        """The list that its model hands out, where users may change that."""
        names = [layer.name for layer in self.layers]
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise ValueError(
                f'The name "{repeated}" is used {names.count(repeated)} times in the model. Names must be unique.'
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_reads": {}, "listed_layers": None} | state)  # A pickle of release 0.1 lacks these.

    def _makers(self, tensors: Sequence[Tensor]) -> list[Node]:
        makers = [self._sources.get(x, x).node for x in tensors if x.array is None]
        for node in makers:
            if node is None or (not node.inputs and operation_of(node) not in self.input_layers):
                needed = "a tensor" if node is None else f"'{operation_of(node).name}'"
                raise ValueError(
                    f"Graph disconnected: the outputs depend on {needed}, which is not among the inputs."
                )
        return makers

    def _sorted(self, outputs: Sequence[Tensor]) -> tuple[list[Node], list[Any]]:
        """The nodes, each after those that it needs, and the operations as a search from the outputs meets them."""
        order, met = [], {}
        waiting = [(node, False) for node in reversed(self._makers(outputs))]
        while waiting:
            node, is_done = waiting.pop()
            if is_done:
                order.append(node)
            elif node not in met:
                met[node] = operation_of(node)
                waiting += [(node, True), *((maker, False) for maker in reversed(self._makers(node.inputs)))]
        return order, unique(met.values())

    def _by_depth(self, nodes: Sequence[Node], first_met: Sequence[Any]) -> list[Any]:
        """Keras's order, on which its files rely: farthest from the outputs first, and ties as they were met."""
        depths: dict[Any, int] = {}
        for node in reversed(nodes):
            operation = operation_of(node)
            depths[operation] = depth = max(depths.get(node, 0), depths.get(operation, 0))
            for maker in self._makers(node.inputs):
                depths[maker] = max(depths.get(maker, 0), depth + 1)
        unused = [layer for layer in self.input_layers if layer not in depths]
        return sorted([*unused, *first_met], key=lambda operation: -depths.get(operation, 0))

    def run(self, inputs: Sequence[Tensor]) -> tuple[Any, list[Tensor]]:
        """The outputs as they are nested, and the extras."""
        note(self.inputs, inputs)
        if self._keys or self._reads:
            keys = [ops.random.next_key() for _ in self._keys]
            inputs = [*inputs, *keys, *[x.as_tensor() for x in self._reads.values()]]
        results = replay(self._graph, inputs, shaped=False)
        return nest.pack_like(self.output_nest, results), results[len(self.outputs) :]

    @property
    def _input_names(self) -> list[str]:
        return sorted(self.input_nest) if isinstance(self.input_nest, dict) else [x.name for x in self.input_layers]

    def conform(self, given: Any, owner: str) -> list[Any]:
        """What a caller gave, as one tensor of the right type for each input."""
        if isinstance(given, dict) and (len(given) > 1 or len(self.inputs) > 1 or self._input_names[0] in given):
            names = self._input_names
            optional = {layer.name for layer in self.input_layers if layer.optional}
            if missing := [name for name in names if name not in given and name not in optional]:
                raise ValueError(f'Model "{owner}" is missing the inputs {missing}. It was given {list(given)}.')
            given = [given.get(name) for name in names]
        if len(values := nest.flatten(given)) != len(self.inputs):
            raise ValueError(f'Model "{owner}" expects {len(self.inputs)} input(s), but it received {len(values)}.')
        return [_fitted(x, layer, owner) for x, layer in zip(values, self.input_layers, strict=True)]


def is_key_of(node: Node, x: Tensor) -> bool:
    """A random op on a symbolic tensor drew its key when the model was described, and needs a new one each run."""
    may_draw = isinstance(node.primitive, Deferred | Block)
    return may_draw and x.array is not None and x.type == TensorType(dtypes.uint64, ())


def _fitted(given: Any, layer: InputLayer, owner: str) -> Any:
    if given is None and layer.optional:
        return None
    expected, x = layer.batch_shape, ops.cast(given, layer._compute_type)
    if x.type.shape is not None and not (x.type.shape and expected and x.type.shape[1:] == expected[1:]):
        if x.rank == len(expected) + 1 and x.dims[-1] == 1:
            x = ops.squeeze(x, -1)
        elif x.rank == len(expected) - 1 and expected[-1] == 1:
            x = ops.expand_dims(x, -1)
        if x.rank != len(expected) or not shapes.compatible(x.dims[1:], expected[1:]):
            raise ShapeError(
                f'Input "{layer.name}" of model "{owner}" is incompatible: expected shape={expected}, '
                f"found shape={x.shape}."
            )
    if x is not given:
        set_mask(x, mask_of(given))
    return x


def get_source_inputs(tensor: Tensor) -> list[Tensor]:
    """The results of keras.Input that a symbolic tensor is computed from."""
    seen, waiting = {}, [tensor]
    while waiting:
        if is_symbolic(x := waiting.pop()) and x not in seen:
            seen[x] = x.node is None or not x.node.inputs
            waiting.extend(reversed(x.node.inputs) if x.node else ())
    return [x for x, is_source in seen.items() if is_source]
