"""Layers that change how another layer is run."""

import copy
from typing import Any

from levada import ops
from levada.core import nest, shapes
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import initializers
from levada.keras.dialects import differences
from levada.keras.engine.layer import Layer
from levada.keras.engine.serialization import is_builtin, serialize
from levada.keras.engine.signatures import Signature
from levada.keras.engine.symbolic import map_shapes
from levada.keras.engine.tracking import replaceable
from levada.keras.layers._arguments import choice, count
from levada.keras.layers._base import BuiltinLayer, OverSequences
from levada.keras.layers._core import Lambda, Masking
from levada.keras.layers._normalization import BatchNormalization
from levada.keras.layers._recurrent import RNN
from levada.nn.dense import over_time
from levada.nn.normalization import spectral_norm

_TAKE_SAMPLE_MASKS = (BatchNormalization, Lambda)


def _checked(layer: Any) -> Any:
    if not isinstance(layer, Layer):
        raise ValueError(f"A wrapper takes a layer, not {layer!r}.")
    return layer


class Wrapper(BuiltinLayer):
    def __init__(self, layer: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.layer = _checked(layer)

    def build(self, input_shape: Any = None) -> None:
        if not self.layer.built:
            self.layer.build(input_shape)


class TimeDistributed(Wrapper, OverSequences):
    """Runs its layer once, on the steps of all sequences as one batch.

    Where the original takes one step at a time and a batch's statistics would show it, so does this.
    """

    def __init__(self, layer: Any, **kwargs: Any) -> None:
        super().__init__(layer, **kwargs)
        self.layer._activity_scale = differences.ACTIVITY_PENALTY_OVER_TIME

    def build(self, input_shape: Any = None) -> None:
        self._has_fixed_batch = nest.flatten(map_shapes(lambda shape: shape[0], input_shape))[0] is not None
        super().build(map_shapes(lambda shape: (None, *shape[2:]), input_shape))

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        def run(steps: Any, inner: Any = None) -> Any:
            return self.layer(steps, training=training, **{} if inner is None else {"mask": inner})

        if (
            isinstance(mask, Tensor)
            and isinstance(inputs, Tensor)
            and not shapes.compatible(mask.dims[:2], inputs.dims[:2])
        ):
            raise ShapeError(f"A mask of shape {mask.dims} does not fit the steps of shape {inputs.dims}.")
        arguments = [inputs, mask] if isinstance(mask, Tensor) and self._takes(mask) else [inputs]
        if not (training and self._takes_steps()):
            return over_time(run, *arguments)
        _, outputs = ops.scan(lambda _, step: ((), run(*step)), (), _swap_time(arguments))
        return _swap_time(outputs)

    def _takes(self, mask: Tensor) -> bool:
        """A mask of the steps alone says nothing to a layer that expects one for the inside of a step."""
        if "mask" not in Signature.of(type(self.layer).call).defaults:
            return False
        return mask.rank > 2 or not is_builtin(type(self.layer).call) or isinstance(self.layer, _TAKE_SAMPLE_MASKS)

    def _takes_steps(self) -> bool:
        if not any(isinstance(x, BatchNormalization) and x.trainable for x in self.layer._flatten_layers()):
            return False
        applying = ("always", "of a fixed batch") if self._has_fixed_batch else ("always",)
        return differences.TIME_DISTRIBUTED_TAKES_STEPS.decide(applying.__contains__, self._dialect)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """The mask that the inner layer makes, or else that of the steps."""
        mask = self._passed_on(mask)
        makes_masks = type(self.layer).compute_mask is not Layer.compute_mask
        if mask is None and not (makes_masks and isinstance(inputs, Tensor)):
            return None
        if makes_masks and (mask is None or mask.rank > 2):
            inner = over_time(self.layer.compute_mask, inputs, *[mask] * (mask is not None))
            if inner is not None and differences.TIME_DISTRIBUTED_ASKS_FOR_MASKS.decide(self._asks, self._dialect):
                return inner
        if mask is None or mask.rank == 2 or (self.layer.supports_masking and not makes_masks):
            return mask
        kept = differences.MASK_OF_STEPS_OUTLIVES_THEIR_INSIDE(self._dialect)
        return ops.reduce_max(mask, list(range(2, mask.rank))) if kept else None

    def _asks(self, whom: str) -> bool:
        return whom == "any" or (whom == "all but Masking" and not isinstance(self.layer, Masking))


def _swap_time(sequences: Any) -> Any:
    return nest.map_structure(lambda x: ops.move_axis(x, 0, 1), sequences)


class SpectralNormalization(Wrapper):
    """In training, first divides its layer's kernel by an estimate of its largest singular value."""

    def __init__(self, layer: Any, power_iterations: int = 1, **kwargs: Any) -> None:
        super().__init__(layer, **kwargs)
        self.power_iterations = count("power_iterations", power_iterations)

    def build(self, input_shape: Any = None) -> None:
        super().build(input_shape)
        self.kernel = self.layer.embeddings if hasattr(self.layer, "embeddings") else self.layer.kernel
        initial = initializers.TruncatedNormal(stddev=0.02)
        self.vector_u = self._weight("vector_u", 1, self.kernel.dims[-1], initializer=initial, trainable=False)

    def call(self, inputs: Tensor, training: Any = False) -> Tensor:
        if training:
            norm, vector = spectral_norm(self.kernel, self.vector_u, self.power_iterations)
            self.vector_u.assign(ops.where(norm > 0, vector, self.vector_u))
            self.kernel.assign(ops.divide_no_nan(self.kernel, norm))
        return self.layer(inputs)


_MERGES: dict[str | None, Any] = {
    "concat": lambda x, y: (ops.concat([x, y], -1),),
    "sum": lambda x, y: (x + y,),
    "mul": lambda x, y: (x * y,),
    "ave": lambda x, y: ((x + y) / 2,),
    None: lambda x, y: (x, y),
}


def _copy(layer: Any, direction: str) -> Any:
    twin = copy.deepcopy(layer)
    twin.name = f"{direction}_{layer.name.removeprefix(f'{direction}_')}"
    return twin


class Bidirectional(OverSequences):
    """Runs a recurrent layer forwards and a copy of it backwards, and merges their outputs."""

    def __init__(
        self, layer: Any, merge_mode: str | None = "concat", *, backward_layer: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.merge_mode = choice("merge_mode", merge_mode, _MERGES)
        layer, backward = _checked(layer), backward_layer
        self._mirrored = backward is None
        if backward is None:
            backward = _copy(layer, "backward")
            backward.go_backwards = not layer.go_backwards
        if _checked(backward).go_backwards == layer.go_backwards:
            raise ValueError("The two layers of a Bidirectional must differ in `go_backwards`.")
        for name in "stateful", "return_sequences", "return_state":
            if getattr(layer, name) != getattr(backward, name):
                raise ValueError(f"The two layers of a Bidirectional must agree in `{name}`.")
        self.forward_layer, self.backward_layer = _copy(layer, "forward"), backward
        self.stateful, self.return_sequences, self.return_state = (
            layer.stateful,
            layer.return_sequences,
            layer.return_state,
        )
        zeroes = self.return_sequences and differences.BIDIRECTIONAL_ZEROES_MASKED_STEPS.value_in(self._dialect)
        keeps = not self.stateful or differences.BIDIRECTIONAL_KEEPS_STATE_IN_INFERENCE(self._dialect)
        for part in self.forward_layer, backward:
            part.zero_output_for_mask, part._keeps_state_in_inference = zeroes, keeps
            part._activity_scale = differences.ACTIVITY_PENALTY_IN_TWO_DIRECTIONS

    def _build_for(self, arguments: dict[str, Any], inputs: Any) -> None:
        if isinstance(self.forward_layer, RNN):
            inputs, _, constants = self.forward_layer._unpacked(inputs, None, arguments.get("constants"))
            for layer in (self.forward_layer, self.backward_layer) if constants is not None else ():
                layer._expect(constants)
        super()._build_for(arguments, inputs)

    def build(self, input_shape: Any) -> None:
        for layer in self.forward_layer, self.backward_layer:
            if not layer.built:
                layer.build(input_shape)

    def call(
        self,
        sequences: Any,
        initial_state: Any = None,
        mask: Any = None,
        training: Any = None,
        constants: Any = None,
    ) -> Any:
        if isinstance(self.forward_layer, RNN):
            sequences, initial_state, constants = self.forward_layer._unpacked(sequences, initial_state, constants)
        extras = {} if constants is None else {"constants": constants}
        sequences, *given = nest.flatten(sequences)
        given = given or list(initial_state or ())
        half = len(given) // 2
        if mask is not None and self.return_sequences:
            differences.BIDIRECTIONAL_ZEROES_MASKED_STEPS(self._dialect)  # Only now does a guess matter.
        outputs: list[Tensor] = []
        states: list[Tensor] = []
        for layer, start in (self.forward_layer, given[:half]), (self.backward_layer, given[half:]):
            result = layer(
                sequences, initial_state=start or None, mask=nest.flatten(mask)[0], training=training, **extras
            )
            output, *state = result if self.return_state else [result]
            outputs.append(output)
            states += state
        if self.return_sequences:
            outputs[1] = ops.reverse(outputs[1], int(not self.backward_layer.time_major))
        results = (*_MERGES[self.merge_mode](*outputs), *states)
        return self._results(*results) if len(results) > 1 else results[0]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        mask = self._passed_on(mask) if self.return_sequences else None
        return mask if self.merge_mode else [mask, mask]

    @replaceable
    def layer(self) -> Any:
        return self.forward_layer

    @property
    def states(self) -> Any:
        return (*self.forward_layer.states, *self.backward_layer.states) if self.stateful and self.built else None

    def reset_state(self) -> None:
        self.forward_layer.reset_state()
        self.backward_layer.reset_state()

    reset_states = reset_state

    def get_config(self) -> dict[str, Any]:
        config = super().get_config() | {"layer": serialize(self.forward_layer)}
        return config | {"backward_layer": None} if self._mirrored else config
