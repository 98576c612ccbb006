"""A picture of a net's layers."""

from typing import Any

from levada.formats.caffe.upgrading import upgraded_net
from levada.formats.caffe.weights import File

_SHOWN = ("num_output", "pool", "kernel_size", "kernel_h", "kernel_w", "stride", "pad", "dilation", "group")


def _lines(layer: Any) -> list[str]:
    settings = []
    for message in layer.convolution_param, layer.pooling_param, layer.inner_product_param:
        for field, value in message.ListFields():
            if field.name in _SHOWN:
                value = field.enum_type.values_by_number[value].name if field.enum_type else value
                settings.append(f"{field.name} {str(value).strip('[]')}")
    tops = [] if list(layer.top) in ([], [layer.name], list(layer.bottom)) else [f"to {', '.join(layer.top)}"]
    return [f"{layer.name} ({layer.type})", *([", ".join(settings)] if settings else []), *tops]


def draw_net_to_file(caffe_net: Any, filename: File, rankdir: str = "LR", phase: int | None = None) -> None:
    """Draw a NetParameter, or its layers of one phase, to the right (LR) or downwards (TB)."""
    from levada.formats import diagram

    if rankdir not in ("LR", "TB"):
        raise ValueError(f"rankdir must be LR or TB, not {rankdir}.")
    boxes, makers = [], dict[str, list[diagram.Box]]()
    for layer in upgraded_net(caffe_net).layer:
        included, excluded = (
            {rule.phase for rule in rules if rule.HasField("phase")} for rules in (layer.include, layer.exclude)
        )
        if phase is None or (phase not in excluded and phase in (included or {phase})):
            sources = [box for bottom in layer.bottom for box in makers.get(bottom, ())]
            boxes.append(diagram.Box(_lines(layer), list(dict.fromkeys(sources))))
            for top in layer.top:  # With both phases drawn, a blob can have a maker in each.
                makers[top] = [boxes[-1], *([] if top in layer.bottom else makers.get(top, ()))]
    if not boxes:
        raise ValueError("The net has no layers to draw.")
    diagram.draw(boxes, filename, rankdir == "LR", 96)
