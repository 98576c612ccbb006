"""A net as compiled stretches between the layers that Python runs, and which blobs each stretch stores."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from levada.caffe.blob import Blob, Buffer, NotKeptError
from levada.caffe.passes import Finish, Pass, Results, propagated, seeds_of
from levada.caffe.steps import LayerStep
from levada.core.tensor import Tensor


def not_kept() -> None:
    raise NotKeptError(
        "This blob was not kept: a solver stores only a net's outputs until the program shows that it wants more.",
        remedy="Read `net.blobs` once before the step, or `net.params` for the diff of a weight.",
    )


def accumulate(gradients: Mapping[Blob, Tensor]) -> None:
    for blob, gradient in gradients.items():
        blob._diff.variable.assign_add(gradient)


class Stretch:
    """Neighbouring layers that are functions of ops.

    Unless a call says to `keep` all, it stores only the buffers in `wanted`. `earlier` are all the net's steps up
    to its last, from which a backward pass computes again whatever was not stored.
    """

    def __init__(
        self, steps: Sequence[LayerStep], wanted: Collection[Buffer], earlier: Sequence[LayerStep]
    ) -> None:
        self.steps, self._earlier = steps, earlier
        self._differentiated = [step for step in steps if step.runs_backward]
        self.runs_backward = bool(self._differentiated)
        self._lasts = list({value.buffer: value for step in steps for value in step.made}.values())
        self._wanted = [value for value in self._lasts if value.buffer in wanted]
        self._unwanted = [value for value in self._lasts if value.buffer not in wanted]
        self._written = {value.buffer for value in self._lasts}
        self._seeds = seeds_of(self._differentiated)
        bottoms = dict.fromkeys(blob for step in self._differentiated for blob in propagated(step))
        self._diffs = [blob for blob in bottoms if not blob._gradient.initial]  # A loss weight must stay.
        handed = {top for step in earlier if step not in steps and step.runs_backward for top in step.tops}
        self._handed_diffs = [blob for blob in self._diffs if blob in handed or blob in self._seeds]
        self._inner_diffs = [blob for blob in self._diffs if blob not in self._seeds]
        self._passes: dict[Any, Pass] = {}

    def forward(self, keep: bool, recoverable: bool = False) -> float:
        """If `recoverable`, hold on to what it takes to compute the blobs that are not stored."""
        if (call := self._passes.get(keep)) is None:
            call = self._passes[keep] = Pass(self.steps, self._lasts if keep else self._wanted)
        inputs = [value.buffer.tensor() for value in call.given]
        if keep or not recoverable or not self._unwanted:
            return self._store(call, inputs, call(*inputs), not_kept)
        weights = [x for step in self.steps for x in step.weights()]
        results = call(*inputs)
        memos = [x for memo in results.memos for x in memo]
        return self._store(call, inputs, results, _Recovery(self._repetition, [*inputs, *memos, *weights]))

    @functools.cached_property
    def _repetition(self) -> Pass:
        return Pass(self.steps, self._unwanted, repeats=True, takes_weights=True)

    def backward(self, keep: bool) -> None:
        """Add to the weights' diffs."""
        needed, computed = (
            {x for step in self._differentiated for x in (*step.inputs, *step.reread)},
            list[LayerStep](),
        )
        for step in reversed(self._earlier):
            if step.function and any(value in needed and not value.is_stored for value in step.made):
                computed.insert(0, step)
                needed.update(step.inputs)
        seeded = self._seeded()
        if (call := self._passes.get(key := (keep, seeded, *computed, "backward"))) is None:
            diffs = self._diffs if keep else self._handed_diffs
            call = self._passes[key] = Pass(computed, (), self._differentiated, seeded, diffs, accumulate, True)
        inputs = [value.tensor() for value in call.given] + [blob._diff.tensor() for blob in seeded]
        self._store_diffs(call, call(*inputs, *(x for step in call.remembering for x in step.memo)))

    def train(self, keep: bool, finish: Finish, *further: Tensor) -> float:
        """Forward, backward and `finish` as one call."""
        seeded = self._seeded()
        if (call := self._passes.get(key := (keep, seeded, finish))) is None:
            values, diffs = (self._lasts, self._diffs) if keep else (self._wanted, [])
            call = self._passes[key] = Pass(self.steps, values, self._differentiated, seeded, diffs, finish)
        inputs = [value.buffer.tensor() for value in call.given]
        results = call(*inputs, *[blob._diff.tensor() for blob in seeded], *further)
        loss = self._store(call, inputs, results, not_kept)
        self._store_diffs(call, results)
        return loss

    def _seeded(self) -> tuple[Blob, ...]:
        return tuple([blob for blob in self._seeds if not blob._diff.is_blank])

    def _store(self, call: Pass, inputs: Sequence[Tensor], results: Results, missing: Callable[[], None]) -> float:
        for value, x in zip(call.given, inputs, strict=True):
            value.saved = x if value.buffer in self._written else None
        for value in call.made:
            value.saved, value.buffer.holds = None, value
        for value, y in zip(call.kept, results.values, strict=True):
            value.buffer.put(y.values_for("A blob"))
        if call.kept is self._wanted:
            shapes = dict(zip(call.made, results.shapes.made, strict=True))
            for value in self._unwanted:
                value.buffer.drop(shapes[value], missing)
        for step, memo in zip(call.remembering, results.memos, strict=True):
            step.memo = memo
        return float(results.loss)

    def _store_diffs(self, call: Pass, results: Results) -> None:
        if call.kept_diffs is not self._diffs:
            for blob in self._inner_diffs:
                blob._gradient.drop(blob._data.shape, not_kept)
        for blob, gradient in zip(call.kept_diffs, results.diffs, strict=True):
            blob._gradient.put(gradient.values_for("A blob"))


class _Recovery:
    """Repeats a forward pass on the tensors that it had, which no later change of an input or a weight touches."""

    def __init__(self, repetition: Pass, tensors: Sequence[Tensor]) -> None:
        self._repetition, self._tensors = repetition, tensors

    def __call__(self) -> None:
        for value, y in zip(self._repetition.kept, self._repetition(*self._tensors).values, strict=True):
            if value.buffer.missing is self:
                value.buffer.put(y.values_for("A blob"))


def stages_of(
    steps: Sequence[LayerStep], first: int, last: int, outputs: Collection[Blob]
) -> list[LayerStep | Stretch]:
    """The steps from `first` to `last`, in an order that has few stretches."""
    groups: list[LayerStep | list[LayerStep]] = []
    current: list[LayerStep] = []
    for step in steps[first : last + 1]:
        if step.function is not None:
            current.append(step)
        elif step.layer.type != "Input":
            if any(top in step.bottoms for other in current for top in other.tops):
                groups.append(current)
                current = []
            groups.append(step)
    stages: list[LayerStep | Stretch] = []
    for group in filter(None, (*groups, current)):
        if isinstance(group, LayerStep):
            stages.append(group)
        else:
            read = [blob for step in steps if step not in group for blob in step.bottoms]
            wanted = {blob._data for blob in (*read, *outputs, *steps[last].tops)}
            stages.append(Stretch(group, wanted, steps[: steps.index(group[-1]) + 1]))
    return stages
