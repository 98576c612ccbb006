"""The bases of the built-in layers."""

from typing import Any

from levada import ops
from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import constraints, initializers, regularizers
from levada.keras.dialects import differences
from levada.keras.engine.input_spec import InputSpec
from levada.keras.engine.layer import Layer
from levada.keras.engine.seeds import numpy_seed, unseeded_key
from levada.keras.engine.serialization import is_builtin
from levada.keras.engine.settings import settings
from levada.keras.engine.tracking import replaceable
from levada.keras.engine.weights import Variable
from levada.keras.layers._arguments import data_format_of
from levada.keras.layers._old_keywords import taking_old_keywords
from levada.nn.convolution import in_layout


class BuiltinLayer(Layer):
    """Its constructor also takes the keywords of Keras's older releases.

    Its config lists the constructor's parameters, each with the value of the attribute of that name.
    """

    _omitted_when_off: tuple[str, ...] = ()
    """Arguments that some releases of Keras 3 refuse, and that a config therefore holds only when they are used."""
    _unused: tuple[str, ...] = ()
    """Keywords that Keras 2 takes for this layer and writes in its config, but that change no result."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)  # First, so that the config records today's keywords.
        if is_builtin(cls) and "__init__" in vars(cls):
            setattr(cls, "__init__", taking_old_keywords(cls.__init__))  # noqa: B010

    @taking_old_keywords
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)

    def _set_kernel_options(self, initializer: Any, regularizer: Any, constraint: Any) -> None:
        self.kernel_initializer = initializers.get(initializer)
        self.kernel_regularizer = regularizers.get(regularizer)
        self.kernel_constraint = constraints.get(constraint)

    def _set_bias_options(self, initializer: Any, regularizer: Any, constraint: Any) -> None:
        self.bias_initializer = initializers.get(initializer)
        self.bias_regularizer = regularizers.get(regularizer)
        self.bias_constraint = constraints.get(constraint)

    def _weight(self, name: str, *shape: Any, role: str = "", **overrides: Any) -> Variable:
        """A weight with the initializer, regularizer and constraint whose names begin with its own, or `role`."""
        parts = ("initializer", "regularizer", "constraint")
        given: dict[str, Any] = {part: getattr(self, f"{role or name}_{part}", None) for part in parts}
        return self.add_weight(name=name, shape=shape, **given | overrides)

    def _fix_size(self, shape: Any, axis: int, **requirements: Any) -> int:
        """The size of an axis that weights depend on. From now on inputs must have it."""
        shape = tuple(shape)
        if not -len(shape) <= axis < len(shape) or shape[axis] is None:
            raise ShapeError(f"Layer '{self.name}' needs the size of axis {axis}, but its input has shape {shape}.")
        self.input_spec = InputSpec(axes={axis: shape[axis]}, **requirements)
        return int(shape[axis])

    def get_config(self) -> dict[str, Any]:
        return {
            key: value for key, value in super().get_config().items() if value or key not in self._omitted_when_off
        }


class Seeded(BuiltinLayer):
    """A layer that draws random numbers: from a generator of its own, or without one, from the shared one."""

    def _set_seed(self, seed: int | None) -> None:
        self.seed = seed
        if seed is None and self._may_draw() and differences.UNSEEDED_LAYERS_HAVE_STREAMS.value_in(self._dialect):
            seed = int(unseeded_key(self._dialect).numpy().flat[0])
        self.seed_generator = None if seed is None else ops.random.Generator(seed)

    def _may_draw(self) -> bool:
        return True

    def _key(self) -> Tensor:
        if self.seed_generator is None and differences.SOURCE_OF_SEEDS.value_in(self._dialect) == "numpy":
            self.seed_generator = ops.random.Generator(numpy_seed())
        return (self.seed_generator or ops.random.generator()).next_key()


class OverSequences(BuiltinLayer):
    """A recurrent layer, or a wrapper that runs over time. Setting `supports_masking` overrides its dialect."""

    @replaceable
    def supports_masking(self) -> bool:
        return differences.SEQUENCE_LAYERS_PASS_MASKS(self._dialect)

    def _passed_on(self, mask: Any) -> Any:
        """The mask of the first input, if this layer passes masks on."""
        first = nest.flatten(mask)[0]
        return first if first is not None and self.supports_masking else None

    def _results(self, *results: Any) -> Any:
        return differences.RESULTS_OF_A_RECURRENT_LAYER.value_in(self._dialect)(results)


class Spatial(BuiltinLayer):
    """A layer on inputs with a batch axis, `rank` spatial axes, and channels where `data_format` says."""

    rank = 0
    data_format = "channels_last"
    _follows_image_format = differences.SEQUENCES_FOLLOW_THE_IMAGE_FORMAT

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def _set_data_format(self, data_format: str | None) -> None:
        is_in_doubt = data_format is None and self.rank == 1 and settings.image_data_format != "channels_last"
        if is_in_doubt and not self._follows_image_format(self._dialect):
            data_format = "channels_last"
        self.data_format = data_format_of(data_format)

    @property
    def _channels_first(self) -> bool:
        return self.data_format == "channels_first"

    def _channels(self, shape: Any) -> int:
        return self._fix_size(shape, 1 if self._channels_first else -1, ndim=self.rank + 2)

    def _on_images(self, images: Tensor) -> Tensor:
        """The layer's computation, with channels last."""
        raise NotImplementedError

    def _in_layout(self, inputs: Tensor) -> Tensor:
        return in_layout(self._channels_first, self._on_images, inputs)

    def call(self, inputs: Tensor) -> Tensor:
        outputs = self._in_layout(inputs)
        if 0 in outputs.dims[1:] and 0 not in inputs.dims:
            raise ShapeError(f"Layer '{self.name}' leaves nothing of an input of shape {inputs.dims}.")
        return outputs
