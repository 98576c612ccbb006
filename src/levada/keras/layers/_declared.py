"""The base of the built-in layers, which declare their arguments as a dataclass declares its fields."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import activations, constraints, initializers, regularizers
from levada.keras.dialects import differences
from levada.keras.engine.input_spec import InputSpec
from levada.keras.engine.layer import Layer
from levada.keras.engine.seeds import numpy_seed, unseeded_key
from levada.keras.engine.serialization import is_builtin
from levada.keras.engine.settings import settings
from levada.keras.engine.tracking import replaceable
from levada.keras.engine.weights import Variable
from levada.keras.layers._arguments import count, data_format_of, fraction
from levada.nn.convolution import in_layout

# By the last word of an argument's name, what its value becomes.
_READERS: dict[str, Callable[[Any], Any]] = {
    "activation": activations.get,
    "initializer": initializers.get,
    "regularizer": regularizers.get,
    "constraint": constraints.get,
    "format": data_format_of,
    **{name: functools.partial(count, name) for name in ("units", "filters")},
    **{name: functools.partial(fraction, name) for name in ("dropout", "momentum")},
}
_OLD_NAMES = {
    "W_constraint": "kernel_constraint",
    "W_regularizer": "kernel_regularizer",
    "alpha": "negative_slope",
    "b_regularizer": "bias_regularizer",
    "border_mode": "padding",
    "dropout_U": "recurrent_dropout",
    "dropout_W": "dropout",
    "filter_length": "kernel_size",
    "init": "kernel_initializer",
    "inner_activation": "recurrent_activation",
    "inner_init": "recurrent_initializer",
    "nb_filter": "filters",
    "output_dim": "units",
    "p": "rate",
    "pool_length": "pool_size",
    "subsample": "strides",
}
_HINTS = {"flash_attention", "fused", "implementation", "use_cudnn"}
"""Arguments that choose among Keras's kernels, and change no result."""
_LACKING = {"lora_rank", "quantization_config", "renorm", "rms_scaling", "virtual_batch_size", "adjustment"}
_OPTIONS_OF_LACKING = {"lora_alpha", "renorm_clipping", "renorm_momentum"}


class Declared(Layer):
    """Its constructor takes the class's annotated names and then its bases', and keeps each as an attribute."""

    _omitted_when_off: tuple[str, ...] = ()
    """Arguments that some releases of Keras 3 refuse, and that a config therefore holds only when they are used."""
    _derived: tuple[str, ...] = ()
    """Arguments of a base that this class makes for itself."""
    _unused: tuple[str, ...] = ()
    """Keywords that Keras 2 takes for this layer and writes in its config, but that change no result."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        if not is_builtin(cls):
            return super().__init_subclass__(**kwargs)
        signature = _signature(cls)

        def __init__(self: Declared, *args: Any, **kwargs: Any) -> None:
            try:
                bound = signature.bind(self, *args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{cls.__name__}: {error}.") from None
            bound.apply_defaults()
            _, *arguments, (_, common) = bound.arguments.items()
            Layer.__init__(self, **common)
            for name, value in arguments:
                value = self._default_format() if name == "data_format" and value is None else value
                setattr(self, name, _READERS.get(name.rpartition("_")[2], activations.linear)(value))
            self._prepare()

        __init__.__signature__ = signature  # type: ignore[attr-defined]
        cls.__init__ = __init__  # type: ignore[method-assign]
        super().__init_subclass__(**kwargs)  # It records the arguments for the config, in today's spelling.
        cls.__init__ = _taking_old_keywords(cls.__init__, signature.parameters)  # type: ignore[method-assign]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def _default_format(self) -> str:
        return settings.image_data_format

    def _prepare(self) -> None:
        """Check the arguments, and set what follows from them."""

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


def _signature(cls: type[Declared]) -> inspect.Signature:
    Parameter = inspect.Parameter
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    parameters = {"self": Parameter("self", kind)}
    for base in (base for base in cls.__mro__ if base not in Declared.__mro__):
        for name, annotation in inspect.get_annotations(base).items():
            if annotation is KW_ONLY:
                kind = Parameter.KEYWORD_ONLY
            elif name[0] != "_" and name not in (*parameters, *cls._derived):
                parameters[name] = Parameter(name, kind, default=vars(base).get(name, Parameter.empty))
    return inspect.Signature([*parameters.values(), Parameter("kwargs", Parameter.VAR_KEYWORD)])


def _taking_old_keywords(construct: Callable[..., None], parameters: Mapping[str, Any]) -> Callable[..., None]:
    @functools.wraps(construct)
    def translating(self: Declared, *args: Any, **kwargs: Any) -> None:
        for name in kwargs.keys() - parameters.keys():
            if _OLD_NAMES.get(name) in parameters:
                kwargs[_OLD_NAMES[name]] = kwargs.pop(name)
            elif name in _LACKING and kwargs[name]:
                raise NotImplementedError(f"Levada lacks `{name}` for {type(self).__name__}.")
            elif name in {*_HINTS, *_LACKING, *_OPTIONS_OF_LACKING, *self._unused}:
                del kwargs[name]
        construct(self, *args, **kwargs)

    return translating


class Seeded(Declared):
    """A layer that draws random numbers: from a generator of its own, or without one, from the shared one."""

    seed: int | None = None

    def _prepare(self) -> None:
        super()._prepare()
        seed = self.seed
        if seed is None and self._may_draw() and differences.UNSEEDED_LAYERS_HAVE_STREAMS.value_in(self._dialect):
            seed = int(unseeded_key(self._dialect).numpy().flat[0])
        self.seed_generator = None if seed is None else ops.random.Generator(seed)

    def _may_draw(self) -> bool:
        return True

    def _key(self) -> Tensor:
        if self.seed_generator is None and differences.SOURCE_OF_SEEDS.value_in(self._dialect) == "numpy":
            self.seed_generator = ops.random.Generator(numpy_seed())
        return (self.seed_generator or ops.random.generator()).next_key()


class OverSequences(Declared):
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


class Spatial(Declared):
    """A layer on inputs with a batch axis, `rank` spatial axes, and channels where `data_format` says."""

    rank = 0
    data_format = "channels_last"
    _follows_image_format = differences.SEQUENCES_FOLLOW_THE_IMAGE_FORMAT

    def _prepare(self) -> None:
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def _default_format(self) -> str:
        wanted = settings.image_data_format
        is_refused = self.rank == 1 and wanted != "channels_last" and not self._follows_image_format(self._dialect)
        return "channels_last" if is_refused else wanted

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
