"""A model as a list of its steps, for pictures of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from levada.core import nest
from levada.core.graph import Node
from levada.core.tensor import Tensor
from levada.keras.engine.symbolic import LayerCall, is_symbolic


class OutlineNode(NamedTuple):
    """One call of a layer, or one op."""

    path: str
    """Unique: the names of enclosing models come before the name, and the number of a repeated call after it."""
    kind: str
    layer: Any
    sources: list[str]
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]


def outline(model: Any, expand_nested: bool) -> list[OutlineNode]:
    """The steps, each after its sources. A subclassed model, whose wiring is not known, is one step."""
    steps: dict[str, OutlineNode] = {}
    if _is_wired(model):
        _add_model(model, "", {}, steps, expand_nested)
    return list(steps.values()) or [OutlineNode(model.name, type(model).__name__, model, [], (), ())]


def _is_wired(layer: Any) -> bool:
    return bool(getattr(layer, "layers", None) and getattr(layer, "outputs", None))


def _add_model(
    model: Any, scope: str, makers: dict[Tensor, str], steps: dict[str, OutlineNode], expand: bool
) -> list[str]:
    """`makers` has the path of the step that gives each tensor. Returns those of the model's outputs."""
    outputs, own_inputs = nest.flatten(model.outputs), set(nest.flatten(model.inputs))
    waiting, calls = outputs[::-1], Counter[str]()
    while waiting:
        if waiting[-1] in makers:
            waiting.pop()
            continue
        node: Node = waiting[-1].node
        inputs = [] if waiting[-1] in own_inputs else [x for x in node.inputs if is_symbolic(x)]
        if unmade := [x for x in inputs if x not in makers]:
            waiting.extend(unmade[::-1])
            continue
        layer = node.primitive.layer if isinstance(node.primitive, LayerCall) else None
        sources = [makers[x] for x in inputs]
        name = node.primitive.name if layer is None else layer.name
        calls[name] += 1
        path = f"{scope}{name}({calls[name]})" if calls[name] > 1 else scope + name
        if expand and inputs and _is_wired(layer):
            given = dict(zip(nest.flatten(layer.inputs), sources, strict=False))  # type: ignore[union-attr]
            makers.update(zip(node.outputs, _add_model(layer, f"{path}/", given, steps, expand), strict=True))
        else:
            kind = node.primitive.name if layer is None else type(layer).__name__
            steps[path] = OutlineNode(path, kind, layer, sources, inputs, node.outputs)
            makers.update(dict.fromkeys(node.outputs, path))
    return [makers[y] for y in outputs]
