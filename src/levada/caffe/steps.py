"""A layer in its place in a net, and what a layer's function is handed."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from levada import ops
from levada.caffe import fillers
from levada.caffe.blob import Blob, Buffer, Shape
from levada.caffe.layer import TRAIN, Layer, type_of
from levada.core import dtypes, nest
from levada.core.dispatch import tracing, using
from levada.core.errors import LayerName, LevadaError, Location, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages
from levada.formats.caffe.upgrading import settings_field
from levada.formats.limits import BLOB_ELEMENTS


class Value:
    """What one layer puts in a blob. In-place layers put several in the same one, each in its turn."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self.saved: Tensor | None = None
        """What it was when a pass that could not compute it again overwrote it."""

    @property
    def is_stored(self) -> bool:
        return self.saved is not None or (self.buffer.holds is self and self.buffer.missing is None)

    def tensor(self) -> Tensor:
        return self.buffer.tensor() if self.saved is None or self.buffer.holds is self else self.saved


def symbol(shape: Shape) -> Tensor:
    return Tensor(TensorType(dtypes.float32, shape))


@contextmanager
def blamed(definition: Any, place: Location) -> Iterator[None]:
    """Charge the ops and the errors of a block to this layer."""
    try:
        with using(location=place, layer=LayerName(definition.name, definition.type)):
            yield
    except Exception as error:
        blame(error, definition, place)
        raise


def blame(error: Exception, definition: Any, place: Location) -> None:
    label = f'Layer "{definition.name}" ({definition.type})'
    if not isinstance(error, LevadaError):
        error.add_note(f"{label}, at {place.file}:{place.line}")
    elif not error.message.startswith(label):
        error.message = f"{label}: {error.message}"
        error.locate(place)


class LayerStep:
    """One layer of a net. Its `function` is traced; if it has none, Python calls the methods of `layer`."""

    def __init__(self, definition: Any, place: Location) -> None:
        self.definition, self.place = definition, place
        self.name: str = definition.name
        maker, settings, self.is_loss = type_of(definition)
        self.function: Callable[..., Any] | None = None if isinstance(maker, type) else maker
        self.layer: Layer = (Layer if self.function else maker)(definition)
        self.param = getattr(definition, field) if (field := settings or settings_field(definition.type)) else None
        self.bottoms: list[Blob] = []
        self.tops: list[Blob] = []
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []
        """Those of a Split that the net inserted are its input, since its tops share that blob's values."""
        self.loss_weights: list[float] = []
        self.weight_shapes: list[Shape] = []
        """As the layer sees them, which for a weight that is shared permissively is not as its owner does."""
        self.statistics: set[int] = set()
        """The weights that the layer updates itself, and a solver never does."""
        self.carried: dict[tuple[int, Shape], Buffer] = {}
        self.memo: Sequence[Tensor] = ()
        """The random keys and the carried state that the last forward pass used, for the backward pass."""
        self.runs_backward = False
        self.backward_rule: Callable[..., Tensor] | None = None
        """Caffe's own formula for the gradient, where that is not the derivative of `function`."""
        self.reread: list[Value] = []
        """What the bottom and the top hold after a whole forward pass, if the rule reads that."""
        self.propagates: list[bool] = []
        self.learns: list[bool] = []
        self._inferred: tuple[list[Shape] | None, list[Tensor], list[Tensor]] = (None, [], [])
        """The bottoms' shapes at the last `reshape`, and the symbolic tops and memo that they gave."""

    @property
    def made(self) -> list[Value]:
        return [value for value in self.outputs if value not in self.inputs]

    def blamed(self) -> Any:
        return blamed(self.definition, self.place)

    def weights(self) -> list[Tensor]:
        return [blob._data.tensor() for blob in self.layer.blobs]

    def apply(
        self, bottoms: Sequence[Tensor], weights: Sequence[Tensor] | None, memo: Sequence[Tensor] | None = None
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The tops, and the memo with which the call can be repeated. A repetition changes no state."""
        call = Call(self, weights, memo)
        return self.compute(call, bottoms), call._memo

    def compute(self, call: Call, bottoms: Sequence[Tensor]) -> list[Tensor]:
        assert self.function is not None
        with self.blamed():
            result = self.function(call, *bottoms)
            tops = [] if result is None else [ops.cast(y, dtypes.float32) for y in nest.flatten(result)]
            if len(tops) != len(self.tops):
                raise DefinitionError(f"it has {len(self.tops)} tops, but makes {len(tops)}.")
            if not all(y.type.is_static for y in tops):
                raise DefinitionError("the shape of a top depends on values.", remedy="Subclass caffe.Layer.")
        return tops

    def set_up(self) -> None:
        with self.blamed():
            if self.function is None:
                self.layer.setup(self.bottoms, self.tops)
            else:
                try:
                    inspect.signature(self.function).bind(self, *self.bottoms)
                except TypeError as error:
                    raise DefinitionError(f"it cannot take {len(self.bottoms)} bottoms: {error}.") from None
        self.reshape()
        if self.function is None:
            self.weight_shapes = [blob.shape for blob in self.layer.blobs]
        for blob in self.layer.blobs:
            blob._data.is_fixed = blob._diff.is_fixed = True

    def reshape(self) -> None:
        if self.function is None:
            with self.blamed():
                self.layer.reshape(self.bottoms, self.tops)
            return
        if (shapes := [blob.shape for blob in self.bottoms]) != self._inferred[0]:
            with tracing():
                self._inferred = (shapes, *self.apply(list(map(symbol, shapes)), None))
        _, tops, memo = self._inferred
        for blob, y in zip(self.tops, tops, strict=True):
            blob.reshape(*y.dims)
        if [x.type for x in memo] != [x.type for x in self.memo]:
            self.memo = [Tensor.of(np.zeros(x.dims, x.dtype.numpy)) for x in memo]

    def forward(self) -> float:
        """Run a layer that has no function, and return its part of the loss."""
        try:
            self.layer.reshape(self.bottoms, self.tops)
            self.layer.forward(self.bottoms, self.tops)
        except Exception as error:
            blame(error, self.definition, self.place)
            raise
        loss = 0.0
        for value, weight in zip(self.outputs, self.loss_weights, strict=True):
            value.buffer.holds, value.saved = value, None
            loss += weight and weight * float(value.buffer.array().sum())
        return loss

    def backward(self) -> None:
        with self.blamed():
            self.layer.backward(self.tops, self.propagates, self.bottoms)


class Call:
    """What a layer's function gets before its bottoms: its settings, its weights and its state."""

    def __init__(self, step: LayerStep, weights: Sequence[Tensor] | None, memo: Sequence[Tensor] | None) -> None:
        self.definition = step.definition
        """The whole LayerParameter."""
        self.param: Any = step.param
        """The settings of this type of layer, such as its `convolution_param`."""
        self.training: bool = step.definition.phase == TRAIN
        self.tops = len(step.tops)
        self._step, self._weights, self._weights_taken = step, weights, 0
        self._earlier = memo
        self._memo: list[Tensor] = []
        self._carried: list[Buffer] = []

    def weight(self, shape: Sequence[int], filler: Any = None, default: float = 0.0) -> Tensor:
        """The layer's next weight. It starts as `filler` says, or as `default` if the net gives no filler."""
        step, number, shape = self._step, self._weights_taken, tuple(shape)
        self._weights_taken += 1
        if number == len(step.weight_shapes):
            if 0 in shape:
                raise DefinitionError(f"a weight cannot have the shape {shape}.", remedy="Is num_output set?")
            if math.prod(shape) > BLOB_ELEMENTS:
                raise DefinitionError(f"a weight of shape {shape} has more than {BLOB_ELEMENTS:,} elements.")
            has_filler = filler is not None and filler.ByteSize()
            fill = fillers.planned(filler if has_filler else messages.FillerParameter(value=default), shape)
            step.layer.blobs.add_blob(*shape)
            step.weight_shapes.append(shape)
            buffer = step.layer.blobs[number]._data
            buffer.drop(shape, lambda: buffer.put(fill()))  # Most are loaded from a file before they are used.
        if shape != step.weight_shapes[number]:
            raise ShapeError(
                f"its weight {number} has the shape {step.weight_shapes[number]}, but these bottoms need {shape}.",
                remedy="Give the net inputs of the sizes that it was built for.",
            )
        return symbol(shape) if self._weights is None else ops.reshape(self._weights[number], shape)

    def statistic(self, shape: Sequence[int]) -> Tensor:
        """The layer's next weight, which starts at 0 and which only `update` changes."""
        self._step.statistics.add(self._weights_taken)
        return ops.stop_gradient(self.weight(shape))

    def update(self, number: int, value: Tensor) -> None:
        """Replace the weight of this number, when the forward pass runs."""
        if self._earlier is None:
            self._step.layer.blobs[number]._data.variable.assign(value)

    def key(self) -> Tensor:
        """A key for `ops.random`. It is new in every forward pass, and the same in the backward pass after it."""
        return self._remembered(ops.random.next_key)

    def carried(self, shape: Sequence[int]) -> Tensor:
        """The layer's next state: what the last forward pass gave to `carry`, or zeros."""
        slot = (len(self._carried), tuple(shape))
        if slot not in self._step.carried:
            self._step.carried[slot] = Buffer(slot[1])
        self._carried.append(self._step.carried[slot])
        return self._remembered(self._carried[-1].tensor)

    def carry(self, states: Sequence[Tensor]) -> None:
        if self._earlier is None:
            for buffer, state in zip(self._carried, states, strict=True):
                buffer.variable.assign(state)

    def _remembered(self, fresh: Callable[[], Tensor]) -> Tensor:
        self._memo.append(fresh() if self._earlier is None else self._earlier[len(self._memo)])
        return self._memo[-1]
