"""Nets written in Python: `n.conv = L.Convolution(n.data, kernel_size=3, num_output=8)`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from levada.formats.caffe.schema import messages
from levada.formats.caffe.upgrading import settings_field


def assign_proto(message: Any, name: str, value: Any) -> None:
    """Set a field. A dict stands for a message, and a list, or one item, for a repeated field."""
    held = getattr(message, name)
    if hasattr(held, "extend"):
        for item in value if isinstance(value, list | tuple) else [value]:
            _fill(held.add(), item) if hasattr(held, "add") else held.append(item)
    elif hasattr(held, "MergeFrom"):
        _fill(held, value)
    else:
        setattr(message, name, value)


def _fill(message: Any, value: Any) -> None:
    if not isinstance(value, Mapping):
        message.MergeFrom(value)
        return
    for name, inner in value.items():
        assign_proto(message, name, inner)


class Top:
    """Top number `n` of the layer `fn`."""

    def __init__(self, fn: Function, n: int) -> None:
        self.fn, self.n = fn, n

    def to_proto(self) -> Any:
        return to_proto(self)


class Function:
    """A layer, with the tops that it takes and its settings."""

    def __init__(self, type_name: str, inputs: tuple[Top, ...], params: dict[str, Any]) -> None:
        for number, bottom in enumerate(inputs):
            if not isinstance(bottom, Top):
                raise TypeError(f"Input {number} of {type_name} must be a top, but is a {type(bottom).__name__}.")
        self.type_name, self.inputs, self.params = type_name, inputs, params
        self.ntop: int = params.pop("ntop", 1)
        self.in_place: bool = params.pop("in_place", False)
        self.tops = tuple(Top(self, n) for n in range(self.ntop))

    def _definition(self, name: str, bottoms: list[str], tops: list[str]) -> Any:
        layer = messages.LayerParameter(name=name, type=self.type_name, bottom=bottoms, top=tops)
        own = settings_field(self.type_name)
        for field, value in self.params.items():
            homes = [layer] if own is None else [getattr(layer, own), layer]
            if (home := next((m for m in homes if field in m.DESCRIPTOR.fields_by_name), None)) is None:
                raise AttributeError(f'Layer "{name}" ({self.type_name}) has no setting {field}.')
            assign_proto(home, field, value)
        return layer


def _in_order(ends: Iterable[Top | Function]) -> list[Function]:
    """Each layer after those that it reads. Nets can be deeper than Python's stack."""
    order: dict[Function, None] = {}
    waiting = [end.fn if isinstance(end, Top) else end for end in ends][::-1]
    while waiting:
        if unlisted := [bottom.fn for bottom in waiting[-1].inputs if bottom.fn not in order]:
            waiting.append(unlisted[0])
        else:
            order[waiting.pop()] = None
    return list(order)


def _net(ends: Iterable[Top | Function], given: Mapping[Top | Function, str]) -> Any:
    net, names, counts = messages.NetParameter(), dict(given), Counter[str]()

    def name_of(part: Top | Function, layer: Function) -> str:
        if part not in names:
            counts[layer.type_name] += 1
            names[part] = f"{layer.type_name}{counts[layer.type_name]}"
        return names[part]

    blobs: dict[Top, str] = {}
    for layer in _in_order(ends):
        bottoms = [blobs[bottom] for bottom in layer.inputs]
        tops = bottoms if layer.in_place else [name_of(top, layer) for top in layer.tops]
        blobs.update(zip(layer.tops, tops, strict=False))
        name = names.get(layer) or name_of(layer.tops[0] if layer.tops else layer, layer)
        net.layer.append(layer._definition(name, bottoms, tops))
    return net


def to_proto(*tops: Top | Function) -> Any:
    """The NetParameter of all the layers that these tops need, named after their types."""
    return _net(tops, {})


class NetSpec:
    """Tops by name, as attributes or items."""

    tops: dict[str, Top | Function]

    def __init__(self) -> None:
        vars(self)["tops"] = {}

    def __setitem__(self, name: str, top: Top | Function) -> None:
        self.tops[name] = top

    def __getitem__(self, name: str) -> Top | Function:
        return self.tops[name]

    def __delitem__(self, name: str) -> None:
        del self.tops[name]

    __setattr__ = __setitem__
    __delattr__ = __delitem__

    def __getattr__(self, name: str) -> Top | Function:
        if name not in vars(self).get("tops", ()):
            raise AttributeError(f'The net has no top "{name}".')
        return self.tops[name]

    def __contains__(self, name: str) -> bool:
        return name in self.tops

    def keys(self) -> list[str]:
        return list(self.tops)

    def vals(self) -> list[Top | Function]:
        return list(self.tops.values())

    def to_proto(self) -> Any:
        for name, top in self.tops.items():
            if not isinstance(top, Top | Function):
                raise TypeError(f'"{name}" must be one top, but is a {type(top).__name__}.')
        return _net(self.tops.values(), {top: name for name, top in self.tops.items()})


class Layers:
    """Any attribute is a function that makes a layer of that type, and returns its tops."""

    def __getattr__(self, type_name: str) -> Callable[..., Any]:
        if type_name.startswith("__"):
            raise AttributeError(type_name)

        def make(*bottoms: Top, **params: Any) -> Any:
            layer = Function(type_name, bottoms, params)
            return layer.tops[0] if layer.ntop == 1 else layer.tops or layer

        return make


class Parameters:
    """The enums of each type of layer, as in `params.Pooling.MAX`."""

    def __getattr__(self, type_name: str) -> Any:
        return getattr(messages, f"{type_name}Parameter")


layers, params = Layers(), Parameters()
