"""The tensors that describe a functional model, the calls of layers between them, and masks.

Such a tensor has neither a value nor a graph: its node floats free. Plain ops make nodes of their own, so a
model's description is simply all the nodes that its outputs lead back to.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import add_node, eagerly
from levada.core.dtypes import as_dtype
from levada.core.primitive import Primitive
from levada.core.shapes import TensorShape, TensorType, relax
from levada.core.tensor import Operand, Tensor
from levada.keras.engine.closures import is_symbolic, note
from levada.keras.engine.serialization import is_builtin
from levada.keras.engine.settings import call_state, fixed_phase
from levada.keras.engine.signatures import Signature

if TYPE_CHECKING:
    from levada.keras.engine.layer import Layer


is_keras_tensor = is_symbolic


class _Symbolic(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return is_symbolic(value)

    def __call__(cls, shape: Any, dtype: Any = "float32", name: str | None = None) -> Tensor:
        return Tensor(TensorType(as_dtype(dtype), TensorShape(shape).sizes))


class KerasTensor(metaclass=_Symbolic):
    """A tensor that stands for a model's input, or for what is computed from one."""


class Shape(tuple[Any, ...]):
    """A tuple, as Keras 3 gives to `build`, that also answers as Keras 2's TensorShape does."""

    def as_list(self) -> list[Any]:
        return list(self)

    def concatenate(self, other: Any) -> Shape:
        return Shape((*self, *TensorShape(other)))

    @property
    def rank(self) -> int:
        return len(self)

    ndims = rank


def shapes_of(values: Any) -> Any:
    """The shape of each tensor in a nest, and None for all else."""

    def shape(x: Any) -> Shape | None:
        sizes = x.type.shape if isinstance(x, Operand) else getattr(x, "shape", None)
        return None if sizes is None else Shape(sizes)

    return nest.map_structure(shape, values)


def map_shapes(function: Callable[[Shape], Any], shapes: Any) -> Any:
    """Apply a function to each shape in a nest of shapes, which are themselves lists or tuples."""
    if shapes is None:
        return None
    if isinstance(shapes, dict):
        return {key: map_shapes(function, value) for key, value in shapes.items()}
    if any(isinstance(item, list | tuple | dict | TensorShape) for item in shapes):
        return [map_shapes(function, item) for item in shapes]
    return function(Shape(shapes))


class _Attached(dict[int, tuple[Any, Any]]):
    """Values that travel with tensors, by the tensor's id and for as long as it lives."""

    def attach(self, x: Operand, value: Any) -> None:
        key = id(x)
        self[key] = weakref.ref(x, lambda _: self.pop(key, None)), value

    def of(self, x: Any) -> Any:
        return self.get(id(x), (None, None))[1]


masks = _Attached()
"""For a symbolic tensor it holds only the mask's type, since the mask would keep the tensor alive."""

_logits = _Attached()
logits_of = _logits.of


def with_logits(probabilities: Tensor, logits: Any) -> Tensor:
    """Remember what a softmax or a sigmoid was applied to, for a cross-entropy to use instead."""
    if isinstance(logits, Tensor) and not is_symbolic(logits):
        _logits.attach(probabilities, logits)
    return probabilities


def set_mask(x: Any, mask: Any) -> None:
    if mask is None:
        masks.pop(id(x), None)
    elif isinstance(x, Operand):
        masks.attach(x, mask.type if is_symbolic(mask) else mask)


def mask_of(x: Any) -> Any:
    """The mask that travels with a tensor, or None."""
    mask = masks.of(x)
    return floating(MaskOf(), [x], [mask])[0] if isinstance(mask, TensorType) else mask


def masks_of(values: Any) -> Any:
    """The masks of a nest of tensors; None if none of them has one."""
    if not masks or all(id(x) not in masks for x in nest.flatten(values)):
        return None
    return nest.map_structure(mask_of, values)


def stand_in(x: Any, make: Callable[[TensorType], Tensor]) -> Any:
    """For a symbolic tensor, another of its type, with a mask if it has one."""
    if not is_symbolic(x):
        return x
    twin, mask = make(x.type), mask_of(x)
    set_mask(twin, None if mask is None else make(mask.type))
    return twin


def from_examples(call_on: Callable[[Callable[[TensorType], Tensor]], Any]) -> Any:
    """Symbols for what a call returns, found by making it on ones, with two choices for the unknown sizes."""

    def example(size: int) -> Any:
        return call_on(lambda type: ops.ones([size if x is None else x for x in type.dims], type.dtype))

    def common(a: Any, b: Any) -> Tensor | None:
        if a is None:
            return None
        return Tensor(convert(a).type.with_shape(relax(convert(a).dims, convert(b).dims)))

    with eagerly():
        return nest.map_structure(common, example(16), example(32))


def floating(primitive: Primitive, inputs: Sequence[Tensor], types: Sequence[TensorType]) -> tuple[Tensor, ...]:
    """The results of a node that belongs to no graph, even if one is being built."""
    with eagerly():
        return add_node(primitive, inputs, types).outputs


@dataclass(frozen=True)
class MaskOf(Primitive):
    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return [mask_of(inputs[0])]


@dataclass(eq=False)
class LayerCall(Primitive):
    """A call of a layer on symbolic tensors, with its arguments and its results as they were nested."""

    layer: Layer
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    output_tensors: Any = None
    symbols: Sequence[Tensor] = ()
    """The results, flat."""
    phase: Any = None
    """The learning phase that was set when the call was made, if its dialect builds that in."""

    @property
    def name(self) -> str:
        return self.layer.name

    @property
    def input_tensors(self) -> Any:
        return self.args[0] if self.args else self.output_tensors

    @property
    def outbound_layer(self) -> Layer:
        return self.layer

    operation = outbound_layer

    @property
    def inbound_layers(self) -> Any:
        """In `tf.keras` they are nested as the inputs are."""
        layers = nest.map_structure(lambda x: history_of(x).layer, self.args[0]) if self.args else []
        return layers if self.layer._dialect.is_tf_keras else nest.flatten(layers)

    @property
    def input_shapes(self) -> Any:
        return shapes_of(self.input_tensors)

    @property
    def output_shapes(self) -> Any:
        return shapes_of(self.output_tensors)

    def arguments(self, inputs: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
        """The arguments, with `inputs` in place of the symbolic tensors."""
        if len(self.args) == 1 and not self.kwargs and isinstance(self.args[0], Tensor):
            return inputs, {}
        remaining = iter(inputs)
        return nest.map_structure(lambda x: next(remaining) if is_symbolic(x) else x, (self.args, self.kwargs))

    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        args, kwargs = self.arguments(inputs)
        if self.phase is None or call_state.is_phase_fixed:
            outputs = self.layer(*args, **kwargs)
        else:
            with fixed_phase(self.phase):
                outputs = self.layer(*args, **kwargs)
        results = [outputs] if type(outputs) is Tensor else [y for y in nest.flatten(outputs) if y is not None]
        for symbol, y in zip(self.symbols, results, strict=False):
            if type(y) is Tensor and not y.type.is_static:
                _keep_declared_sizes(symbol, y)
        note(self.symbols, results)
        return results


def _keep_declared_sizes(symbol: Tensor, y: Tensor) -> None:
    """A size that depends on data is known only to the symbol, from `compute_output_shape`."""
    declared, found = symbol.type.shape, y.type.shape
    if declared and found and len(declared) == len(found) and None in found[1:]:
        y.set_shape([found[0], *(a if b is None else b for a, b in zip(declared[1:], found[1:], strict=True))])


class History(NamedTuple):
    layer: Layer
    node_index: int
    tensor_index: int


def history_of(x: Tensor) -> History:
    """The call of a layer that gave a tensor."""
    call = x.node.primitive if is_symbolic(x) and x.node is not None else None
    if not isinstance(call, LayerCall):
        raise AttributeError("Only the results of layers, on a model's inputs, have a `_keras_history`.")
    return History(
        call.layer, call.layer._inbound_nodes.index(call), [y is x for y in call.symbols or [x]].index(True)
    )


def _keras_shape(x: Tensor) -> Shape:
    if x.array is not None or x.type.shape is None:
        raise AttributeError("Only a symbolic tensor of known rank has a `_keras_shape`.")
    return Shape(x.shape)


def depends_on_phase(layer: Any) -> bool:
    """Whether training and inference may differ: a part of it takes `training`, and has no rate of zero."""

    def differs(part: Any) -> bool:
        rates = [vars(part)[name] for name in ("rate", "dropout", "recurrent_dropout") if name in vars(part)]
        is_holder = is_builtin(type(part).call) and len(list(part._flatten_layers())) > 1
        return "training" in Signature.of(type(part).call).defaults and not is_holder and any(rates or [True])

    return any(map(differs, layer._flatten_layers()))


_phase_marks = _Attached()


def _uses_learning_phase(x: Tensor) -> bool:
    seen, waiting = set(), [x]
    while waiting:
        if _phase_marks.of(x := waiting.pop()):
            return True
        if is_symbolic(x) and x.node is not None and x.node not in seen:
            if isinstance(x.node.primitive, LayerCall) and depends_on_phase(x.node.primitive.layer):
                return True
            seen.add(x.node)
            waiting += x.node.inputs
    return False


setattr(Tensor, "_keras_history", property(history_of))  # noqa: B010
setattr(Tensor, "_keras_shape", property(_keras_shape, Tensor.set_shape))  # noqa: B010
setattr(Tensor, "_uses_learning_phase", property(_uses_learning_phase, _phase_marks.attach))  # noqa: B010
setattr(Tensor, "_keras_mask", property(mask_of, set_mask))  # noqa: B010
