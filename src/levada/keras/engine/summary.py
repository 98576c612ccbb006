"""A model's layers as a table."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from levada.keras.engine.layer import Layer
from levada.keras.engine.network import layer_of, operation_of
from levada.keras.engine.symbolic import map_shapes, shapes_of
from levada.keras.engine.tracking import unique


def summary_lines(
    model: Any, line_length: int | None, positions: Any, expand_nested: bool, show_trainable: bool, layer_range: Any
) -> list[str]:
    """Columns are as wide as their text needs, and at least as wide as `line_length` and `positions` ask."""
    network = model._graph_network
    has_branches = network is not None and (
        len(network.inputs) > 1 or any(sum(x.array is None for x in node.inputs) > 1 for node in network.nodes)
    )
    header = [
        "Layer (type)",
        "Output Shape",
        "Param #",
        *["Connected to"] * has_branches,
        *["Trainable"] * show_trainable,
    ]
    rows = list(_rows(model, _in_range(model.layers, layer_range), "", has_branches, expand_nested, show_trainable))
    widths = [max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)]
    length = line_length or 65
    ends = [int(x * length if x <= 1 else x) for x in positions or (0.45, 0.85, 1)]
    for at, (start, end) in enumerate(zip([0, *ends], ends[: len(widths)], strict=False)):
        widths[at] = max(widths[at], end - start)
    table = ["".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows)]
    thin, thick = "_" * sum(widths), "=" * sum(widths)
    groups = {
        "Total": model.weights,
        "Trainable": model.trainable_weights,
        "Non-trainable": model.non_trainable_weights,
    }
    totals = [f"{name} params: {_count(weights):,}" for name, weights in groups.items()]
    return [f'Model: "{model.name}"', thin, table[0], thick, *table[1:], thick, *totals, thin]


def _count(weights: Sequence[Any]) -> int:
    return sum(math.prod(weight.dims) for weight in weights)


def _in_range(layers: Sequence[Layer], patterns: Any) -> Sequence[Layer]:
    if patterns is None:
        return layers
    matches = [[at for at, layer in enumerate(layers) if re.match(pattern, layer.name)] for pattern in patterns]
    if len(matches) != 2 or not all(matches):
        raise ValueError(f"`layer_range` must be two patterns that match names of layers, not {patterns}.")
    return layers[min(map(min, matches)) : max(map(max, matches)) + 1]


def _rows(
    model: Any, layers: Sequence[Layer], indent: str, has_branches: bool, expand_nested: bool, show_trainable: bool
) -> Iterator[list[str]]:
    calls: dict[Any, list[Any]] = {}
    for node in getattr(model._graph_network, "nodes", ()):
        calls.setdefault(operation_of(node), []).append(node)
    for layer in layers:
        nodes = calls.get(layer, [])
        shapes = unique(str(shapes_of(node.primitive.output_tensors)) for node in nodes) or [_output_shape(layer)]
        sources = (x for node in nodes for x in node.inputs)
        yield [
            f"{indent}{layer.name} ({type(layer).__name__})",
            shapes[0] if len(shapes) == 1 else "multiple",
            f"{_count(layer.weights):,}" if layer.built else "0 (unbuilt)",
            *[", ".join(unique((layer_of(x) or x.node.primitive).name for x in sources))] * has_branches,
            *["Y" if layer.trainable else "N"] * show_trainable,
        ]
        if expand_nested and hasattr(layer, "_graph_network"):
            yield from _rows(layer, layer._sublayers(), f"{indent}  ", has_branches, expand_nested, show_trainable)


def _output_shape(layer: Layer) -> str:
    """For a layer outside any graph, it follows from the shapes that it was built for, if those are enough."""
    if layer._inbound_nodes:
        return str(layer.output_shape)
    try:
        shapes = [map_shapes(lambda shape: shape, shape) for shape in layer._build_shapes.values()]
        return str(layer.compute_output_shape(*shapes)) if shapes else "?"
    except Exception:
        return "?"
