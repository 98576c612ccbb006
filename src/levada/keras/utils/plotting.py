"""`plot_model`."""

import os
from collections.abc import Sequence
from typing import Any

from levada.core.tensor import Tensor
from levada.keras import dialects
from levada.keras.saving.outline import OutlineNode, outline


@dialects.with_defaults
def plot_model(
    model: Any,
    to_file: str | os.PathLike[str] = "model.png",
    show_shapes: bool = False,
    show_dtype: bool = False,
    show_layer_names: bool = False,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: float = 200,
    show_layer_activations: bool = False,
    show_trainable: bool = False,
) -> Any:
    """Draw a box for each call of a layer. Returns the picture, which a notebook shows."""
    from levada.formats import diagram

    if rankdir not in ("TB", "LR"):
        raise ValueError(f"`rankdir` must be 'TB' or 'LR', not {rankdir!r}.")
    if not model.built:
        raise ValueError(f"Model '{model.name}' cannot be drawn yet. Call it, or its build method.")

    def lines(step: OutlineNode) -> list[str]:
        activation = getattr(step.layer, "activation", None)
        facts = [
            (True, f"{step.path} ({step.kind})" if show_layer_names else step.kind),
            (show_layer_activations and activation, f"activation: {getattr(activation, '__name__', activation)}"),
            (show_shapes and step.inputs, f"input: {_shapes(step.inputs)}"),
            (show_shapes and step.outputs, f"output: {_shapes(step.outputs)}"),
            (show_dtype and step.outputs, ", ".join(y.dtype.name for y in step.outputs)),
            (
                show_trainable and step.layer and step.layer.weights,
                "trainable" if step.layer and step.layer.trainable else "frozen",
            ),
        ]
        return [" ".join(text.split()) for wanted, text in facts if wanted]

    boxes: dict[str, diagram.Box] = {}
    for step in outline(model, expand_nested):
        boxes[step.path] = diagram.Box(lines(step), [boxes[source] for source in dict.fromkeys(step.sources)])
    return diagram.draw(list(boxes.values()), to_file, sideways=rankdir == "LR", dpi=dpi)


def _shapes(tensors: Sequence[Tensor]) -> str:
    return ", ".join(str(x.shape) for x in tensors)
