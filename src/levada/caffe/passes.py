"""One compiled call over some layers: forward, backward, or both and a solver's update."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from levada import ops
from levada.caffe.backward_rules import Blobs
from levada.caffe.blob import Blob, Shape
from levada.caffe.steps import LayerStep, Value, blame
from levada.core.errors import LevadaError
from levada.core.reverse import gradients_through
from levada.core.tensor import Tensor
from levada.runtime import Function

Finish = Callable[..., None]
"""Takes the gradient of each weight that has one, and then the call's further tensors. It is traced."""


@dataclass(frozen=True)
class _Shapes:
    """Those of the values that a pass makes. It is a result of the call, and no output of the graph."""

    made: Sequence[Shape]


class Results(NamedTuple):
    values: list[Tensor]
    diffs: list[Tensor]
    memos: list[list[Tensor]]
    loss: Tensor
    shapes: _Shapes


def _leaving(x: Tensor) -> Tensor:
    """Images are computed with their channels last, and are stored so until the user asks for them."""
    return ops.move_axis(x, 1, -1) if x.rank == 4 else x


def _arrived(x: Tensor) -> Tensor:
    return Tensor.of(x.array.transpose(0, 3, 1, 2)) if x.rank == 4 and x.array is not None else x


def _is_channels_last(x: Tensor) -> bool:
    array: Any = x.array
    return array.ndim == 4 and not array.flags.c_contiguous and array.transpose(0, 2, 3, 1).flags.c_contiguous


def seeds_of(steps: Sequence[LayerStep]) -> list[Blob]:
    """The blobs whose gradients the backward pass of these steps reads, and does not compute."""
    seeds, written = [], set[Blob]()
    for step in reversed(steps):
        seeds += [top for top in step.tops if top not in written]
        written.update(step.tops, propagated(step))
    return seeds


def propagated(step: LayerStep) -> list[Blob]:
    return [blob for blob, wanted in zip(step.bottoms, step.propagates, strict=True) if wanted]


class Pass:
    """Computes the steps `computed`, and then the gradients of the steps `differentiated`.

    It returns the values `kept` and the gradients of `kept_diffs`. Of the seeds, those in `seeded` are inputs and
    the others constants. If it `repeats` an earlier pass, it takes that one's memos, and changes no state; with
    `takes_weights`, it takes the weights as they were, too.
    """

    def __init__(
        self,
        computed: Sequence[LayerStep],
        kept: Sequence[Value] = (),
        differentiated: Sequence[LayerStep] = (),
        seeded: Sequence[Blob] = (),
        kept_diffs: Sequence[Blob] = (),
        finish: Finish | None = None,
        repeats: bool = False,
        takes_weights: bool = False,
    ) -> None:
        self.computed, self.kept, self.differentiated = computed, kept, differentiated
        self.seeded, self.kept_diffs, self._finish = seeded, kept_diffs, finish
        self._repeats, self._takes_weights = repeats, takes_weights
        self._steps = list(dict.fromkeys((*computed, *differentiated)))
        self.made = [value for step in computed for value in step.made]
        read = [value for step in self._steps for value in step.inputs]
        self.given = _others([*read, *(value for step in differentiated for value in step.reread)], set(self.made))
        self.remembering = [step for step in self._steps if step.memo]
        self._functions: dict[tuple[bool, ...], Function] = {}

    def __call__(self, *tensors: Tensor) -> Results:
        """Takes the values `given`, the gradients `seeded`, any memos, any weights, and what `finish` takes."""
        turned = tuple(map(_is_channels_last, tensors))
        if (function := self._functions.get(turned)) is None:
            function = self._functions[turned] = Function(functools.partial(self._trace, turned))
        if True in turned:
            tensors = tuple(
                Tensor.of(x.values_for("A pass").transpose(0, 2, 3, 1)) if is_turned else x
                for x, is_turned in zip(tensors, turned, strict=True)
            )
        try:
            values, diffs, *rest = function(*tensors)
        except LevadaError as error:
            line = error.location and error.location._replace(layer=None)
            for step in [step for step in self._steps if step.place == line][:1]:
                blame(error, step.definition, step.place)
            raise
        return Results(list(map(_arrived, values)), list(map(_arrived, diffs)), *rest)

    def _trace(self, turned: Sequence[bool], *tensors: Tensor) -> tuple[Any, ...]:
        inputs = (ops.move_axis(x, -1, 1) if is_turned else x for x, is_turned in zip(tensors, turned, strict=True))
        values = {value: next(inputs) for value in self.given}
        diffs: dict[Blob, Tensor | None] = {blob: next(inputs) for blob in self.seeded}
        memos = {step: [next(inputs) for _ in step.memo] for step in self._steps if self._repeats}
        weights: dict[LayerStep, list[Tensor]] = {}
        losses = [ops.zeros(())]
        for step in self._steps:
            weights[step] = [next(inputs) for _ in step.layer.blobs] if self._takes_weights else step.weights()
            if step in self.computed:
                tops, memos[step] = step.apply([values[x] for x in step.inputs], weights[step], memos.get(step))
                values.update(zip(step.outputs, tops, strict=True))
                losses += [w * ops.reduce_sum(y) for y, w in zip(tops, step.loss_weights, strict=True) if w]
        gradients: dict[Blob, Tensor] = {}
        for step in reversed(self.differentiated):
            if step.backward_rule is not None:
                _apply_rule(step, values, diffs)
            else:
                _differentiate(step, [values[x] for x in step.inputs], weights[step], memos[step], diffs, gradients)
        if self._finish is not None:
            self._finish(gradients, *inputs)
        sizes = {blob: values[x].dims for s in self._steps for blob, x in zip(s.bottoms, s.inputs, strict=True)}
        return (
            [_leaving(values[value]) for value in self.kept],
            [_leaving(ops.zeros(sizes[blob]) if (g := diffs[blob]) is None else g) for blob in self.kept_diffs],
            [] if self._repeats else [memos[step] for step in self.remembering],
            ops.add_n(losses),
            _Shapes([values[value].dims for value in self.made]),
        )


def _others(values: Sequence[Value], excluded: Collection[Value]) -> list[Value]:
    return [value for value in dict.fromkeys(values) if value not in excluded]


def _apply_rule(step: LayerStep, values: Mapping[Value, Tensor], diffs: dict[Blob, Tensor | None]) -> None:
    """As `_differentiate`, for a layer that has a rule of its own, and so one bottom, one top and no weights."""
    assert step.backward_rule is not None
    (bottom,), (top,), (weight,) = step.bottoms, step.tops, step.loss_weights
    x, y = (values[value] for value in step.reread)
    with step.blamed():
        upstream = ops.ones_like(y) * weight if weight and top not in diffs else diffs.get(top)
        if step.propagates[0]:
            blobs = None if upstream is None else Blobs(upstream, x, y, values[step.inputs[0]], top is bottom)
            diffs[bottom] = blobs and step.backward_rule(step.definition, blobs)


def _differentiate(
    step: LayerStep,
    bottoms: Sequence[Tensor],
    weights: Sequence[Tensor],
    memo: Sequence[Tensor],
    diffs: dict[Blob, Tensor | None],
    gradients: dict[Blob, Tensor],
) -> None:
    """Turn the `diffs` of a layer's tops into those of its bottoms, and add to the `gradients` of its weights."""
    upstreams = [diffs.get(top) for top in step.tops]

    def forward(inputs: Sequence[Tensor]) -> list[Tensor]:
        tops = step.apply(inputs[: len(bottoms)], inputs[len(bottoms) :], memo)[0]
        for which, (top, y, weight) in enumerate(zip(step.tops, tops, step.loss_weights, strict=True)):
            if weight and top not in diffs:
                upstreams[which] = ops.ones_like(y) * weight
        return tops

    with step.blamed():
        found = gradients_through(forward, [*bottoms, *weights], [*step.propagates, *step.learns], upstreams)
        dense = [None if gradient is None else gradient.as_tensor() for gradient in found]
        diffs.update((b, g) for b, g, wanted in zip(step.bottoms, dense, step.propagates, strict=False) if wanted)
        for blob, gradient in zip(step.layer.blobs, dense[len(bottoms) :], strict=True):
            if gradient is not None:
                gradients[blob] = gradients[blob] + gradient if blob in gradients else gradient
