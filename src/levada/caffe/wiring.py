"""From a net's definition to its steps: which layers it has, which blobs join them, and where gradients go."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from levada.caffe import backward_rules
from levada.caffe.blob import Blob
from levada.caffe.steps import LayerStep, Value, blamed
from levada.core.errors import Location
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages


@dataclass(eq=False)
class Weight:
    """A blob that a solver updates. However many layers share it, it is listed once."""

    blob: Blob
    owner: LayerStep
    spec: Any


def _meets(state: Any, rule: Any) -> bool:
    return (
        (not rule.HasField("phase") or rule.phase == state.phase)
        and (not rule.HasField("min_level") or state.level >= rule.min_level)
        and (not rule.HasField("max_level") or state.level <= rule.max_level)
        and set(rule.stage) <= set(state.stage)
        and set(rule.not_stage).isdisjoint(state.stage)
    )


def _is_included(layer: Any, state: Any) -> bool:
    if layer.include and layer.exclude:
        raise DefinitionError("it has both include and exclude rules.", remedy="Use one kind.")
    if layer.include:
        return any(_meets(state, rule) for rule in layer.include)
    return not any(_meets(state, rule) for rule in layer.exclude)


def _with_splits(layers: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Each layer, then a Split for each of its tops that has several uses, with the layer that each stands for.

    Every top then has one gradient. Programs see these layers and their blobs, so they have Caffe's names.
    """
    latest: dict[str, tuple[int, int]] = {}
    sources, uses = [], Counter[tuple[int, int] | None]()
    for number, layer in enumerate(layers):
        sources.append([latest.get(name) for name in layer.bottom])
        uses.update(sources[-1])
        latest.update((name, (number, which)) for which, name in enumerate(layer.top))
    branches: dict[tuple[int, int] | None, Iterator[str]] = {}
    for number, layer in enumerate(layers):
        for which, source in enumerate(sources[number]):
            if source in branches:
                layer.bottom[which] = next(branches[source])
        splits = []
        for which, (top, weight) in enumerate(
            zip(layer.top, [*layer.loss_weight, *[0] * len(layer.top)], strict=False)
        ):
            if (count := uses[number, which] + bool(weight)) > 1:
                name = f"{top}_{layer.name}_{which}_split"
                tops = [f"{name}_{branch}" for branch in range(count)]
                splits.append(messages.LayerParameter(name=name, type="Split", bottom=[top], top=tops))
                branches[number, which] = iter(tops[bool(weight) :])
                if weight:
                    layer.loss_weight[which] = 0
                    splits[-1].loss_weight.extend([weight, *[0] * (count - 1)])
        for made in layer, *splits:
            yield made, layer


class Wiring:
    """The steps of a NetParameter in its own `state`. It changes the message."""

    def __init__(self, net: Any, places: Mapping[str, Location]) -> None:
        self.steps: list[LayerStep] = []
        self.blobs: dict[str, Blob] = {}
        self.weights: list[Weight] = []
        self._named: dict[str, Weight] = {}
        self._unused: set[str] = set()
        lines = {layer.name: Location("<net>", number) for number, layer in enumerate(net.layer, 1)} | dict(places)
        included = []
        for layer in net.layer:
            with blamed(layer, lines[layer.name]):
                included += [layer] * _is_included(layer, net.state)
        for layer, origin in _with_splits(included):
            if not layer.HasField("phase"):
                layer.phase = net.state.phase
            with blamed(layer, lines[origin.name]):
                self.steps.append(step := LayerStep(layer, lines[origin.name]))
                self._connect(step, shares_values=layer is not origin)
                step.set_up()
                self._list_weights(step)
        self.inputs = [name for step in self.steps if step.layer.type == "Input" for name in step.definition.top]
        self.outputs = sorted(self._unused)
        self._route_gradients(net.force_backward)
        for step in self.steps:
            _find_backward_rule(step)

    def _connect(self, step: LayerStep, shares_values: bool) -> None:
        layer = step.definition
        for name in layer.bottom:
            if name not in self.blobs:
                raise DefinitionError(
                    f'no layer before it has the top "{name}", which it takes as a bottom.',
                    remedy="Check the spelling, the order of the layers, and their phases and stages.",
                )
            step.bottoms.append(self.blobs[name])
            step.inputs.append(self.blobs[name]._data.holds)  # type: ignore[arg-type]
            self._unused.discard(name)
        for which, name in enumerate(layer.top):
            if name in self.blobs and name not in layer.bottom[which : which + 1]:
                raise DefinitionError(
                    f'its top "{name}" is also that of another layer.',
                    remedy="Rename it. A layer can work in place only on a blob that no other layer reads.",
                )
            step.tops.append(self.blobs.setdefault(name, Blob()))
            self._unused.add(name)
        if step.is_loss and not step.tops:
            step.tops.append(Blob())
        if layer.loss_weight and len(layer.loss_weight) != len(step.tops):
            raise DefinitionError(f"it has {len(step.tops)} tops, but {len(layer.loss_weight)} of loss_weight.")
        step.loss_weights = list(layer.loss_weight) or [
            float(step.is_loss and not n) for n in range(len(step.tops))
        ]
        for blob, weight in zip(step.tops, step.loss_weights, strict=True):
            if shares_values:
                blob._data = step.bottoms[0]._data
            step.outputs.append(step.inputs[0] if shares_values else Value(blob._data))
            blob._data.holds, blob._gradient.initial = step.outputs[-1], weight

    def _list_weights(self, step: LayerStep) -> None:
        specs, blobs = step.definition.param, step.layer.blobs
        if len(specs) > len(blobs):
            raise DefinitionError(f"it has {len(specs)} of param, but {len(blobs)} weights.")
        for number, blob in enumerate(blobs):
            spec = messages.ParamSpec()
            if number < len(specs):
                spec.CopyFrom(specs[number])
            if number in step.statistics:
                spec.lr_mult = spec.decay_mult = 0
            step.learns.append(spec.lr_mult != 0)
            if spec.name in self._named:
                blobs[number] = _shared(self._named[spec.name], blob, spec)
            else:
                self.weights.append(Weight(blob, step, spec))
                if spec.name:
                    self._named[spec.name] = self.weights[-1]

    def _route_gradients(self, everywhere: bool) -> None:
        """A gradient is computed only between a weight that learns and a loss, unless it is wanted `everywhere`."""
        after_weights: set[Blob] = set()
        for step in self.steps:
            allowed = step.definition.propagate_down
            if allowed and len(allowed) != len(step.bottoms):
                with step.blamed():
                    raise DefinitionError(f"it has {len(step.bottoms)} bottoms, but {len(allowed)} propagate_down.")
            step.propagates = list(allowed) or [blob in after_weights for blob in step.bottoms]
            step.runs_backward = any(step.learns) or not after_weights.isdisjoint(step.bottoms)
            if step.runs_backward:
                after_weights.update(step.tops)
        before_losses: set[Blob] = set()
        for step in reversed(self.steps):
            step.runs_backward &= any(step.loss_weights) or not before_losses.isdisjoint(step.tops)
            step.propagates = [step.runs_backward and wanted for wanted in step.propagates]
            before_losses.update(blob for blob, wanted in zip(step.bottoms, step.propagates, strict=True) if wanted)
        if everywhere:
            for step in self.steps:
                step.runs_backward = bool(step.bottoms or step.learns)
                step.propagates, step.learns = [True] * len(step.bottoms), [True] * len(step.learns)


def _find_backward_rule(step: LayerStep) -> None:
    """It is called when each blob holds its last value."""
    last: list[Any] = [blob._data.holds for blob in (*step.bottoms, *step.tops)]
    step.backward_rule = backward_rules.rule_for(step.definition, last != [*step.inputs, *step.outputs])
    step.reread = last if step.backward_rule else []


def _shared(weight: Weight, own: Blob, spec: Any) -> Blob:
    is_permissive = spec.share_mode == spec.PERMISSIVE and math.prod(own.shape) == weight.blob.count
    if own.shape != weight.blob.shape and not is_permissive:
        raise DefinitionError(
            f'it shares "{spec.name}" with layer "{weight.owner.name}", where it has the shape '
            f"{weight.blob.shape}, but needs {own.shape}."
        )
    for name in filter(spec.HasField, ("lr_mult", "decay_mult")):
        if weight.spec.HasField(name) and getattr(weight.spec, name) != getattr(spec, name):
            raise DefinitionError(f'it shares "{spec.name}" with layer "{weight.owner.name}", but not its {name}.')
        setattr(weight.spec, name, getattr(spec, name))
    return weight.blob
