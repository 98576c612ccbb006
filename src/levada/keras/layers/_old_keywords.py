"""The keywords of other releases of Keras that the built-in layers rename, ignore or refuse."""

import functools
from collections.abc import Callable
from typing import Any

from levada.core.errors import warn_user
from levada.keras.dialects import differences
from levada.keras.engine.signatures import Signature
from levada.keras.layers._arguments import choice

_OLD_NAMES = {
    "U_regularizer": "recurrent_regularizer",
    "W_constraint": "kernel_constraint embeddings_constraint",
    "W_regularizer": "kernel_regularizer embeddings_regularizer",
    "alpha": "negative_slope",
    "atrous_rate": "dilation_rate",
    "b_constraint": "bias_constraint",
    "b_regularizer": "bias_regularizer",
    "beta_init": "beta_initializer",
    "bias": "use_bias",
    "border_mode": "padding",
    "dim_ordering": "data_format",
    "dropout_U": "recurrent_dropout",
    "dropout_W": "dropout",
    "filter_length": "kernel_size",
    "gamma_init": "gamma_initializer",
    "init": " ".join(f"{x}_initializer" for x in ("kernel", "embeddings", "alpha", "depthwise", "pointwise")),
    "inner_activation": "recurrent_activation",
    "inner_init": "recurrent_initializer",
    "length": "size",
    "nb_filter": "filters",
    "output_dim": "units",
    "p": "rate",
    "pool_length": "pool_size",
    "sigma": "stddev",
    "stride": "strides",
    "subsample": "strides",
    "subsample_length": "strides",
}
"""Each stands for those of these parameters that the layer has."""
_ORDERINGS = {"tf": "channels_last", "th": "channels_first", "default": None}
_KERNEL_SIZES = {2: ("nb_row", "nb_col"), 3: ("kernel_dim1", "kernel_dim2", "kernel_dim3")}
_HINTS = {"consume_less", "flash_attention", "fused", "implementation", "use_cudnn"}
"""Arguments that choose among Keras's kernels, and change no result."""
_LACKING = {"lora_rank", "quantization_config", "renorm", "rms_scaling", "virtual_batch_size", "adjustment"}
_OPTIONS_OF_LACKING = {"lora_alpha", "renorm_clipping", "renorm_momentum"}


def taking_old_keywords(construct: Callable[..., None]) -> Callable[..., None]:
    """A layer's `__init__`, which first translates the keywords that it has no parameter for."""

    @functools.wraps(construct)
    def translating(self: Any, /, *args: Any, **kwargs: Any) -> None:
        parameters = Signature.of(construct).defaults
        if list(parameters)[:2] == ["filters", "kernel_size"]:
            args = _with_one_kernel_size(self, args, kwargs)
        for name in kwargs.keys() - parameters.keys():
            if meant := [new for new in _OLD_NAMES.get(name, "").split() if new in parameters]:
                if both := kwargs.keys() & meant:
                    raise TypeError(f"{type(self).__name__} was given `{name}` and its new name, `{both.pop()}`.")
                value = kwargs.pop(name)
                kwargs |= dict.fromkeys(meant, _ORDERINGS.get(value, value) if name == "dim_ordering" else value)
            elif name == "forget_bias_init" and "unit_forget_bias" in parameters:
                choice(name, kwargs.pop(name), ["one"])
            elif name == "mode" and "momentum" in parameters:
                choice(name, kwargs.pop(name), [0])
            elif name == "dropout" and "embeddings_initializer" in parameters:
                if kwargs.pop(name):
                    warn_user("As in Keras 2, an Embedding ignores `dropout`. Put a SpatialDropout1D after it.")
            elif name in ("lora_rank", "lora_alpha") and hasattr(type(self), name):
                vars(self)[name] = kwargs.pop(name)
            elif name in _LACKING and kwargs[name]:
                raise NotImplementedError(f"Levada lacks `{name}` for {type(self).__name__}.")
            elif name in {*_HINTS, *_LACKING, *_OPTIONS_OF_LACKING, *self._unused}:
                del kwargs[name]
        construct(self, *args, **kwargs)

    return translating


def _with_one_kernel_size(layer: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """Keras 1 takes an argument for each side of a kernel: `Convolution2D(32, 3, 3)` has no stride."""
    names = _KERNEL_SIZES.get(getattr(layer, "rank", 0), ())
    sides = args[1:]
    if any(name in kwargs for name in names):
        kwargs["kernel_size"] = (*sides, *(kwargs.pop(name) for name in names[len(sides) :]))
        return args[:1]
    if not names or len(sides) != len(names) or not all(type(side) is int for side in sides):
        return args
    if kwargs.keys() & {"padding", "strides", "data_format"}:
        return args
    if kwargs.keys() & _OLD_NAMES.keys() or differences.KERNEL_HAS_AN_ARGUMENT_FOR_EACH_SIDE(layer._dialect):
        return args[0], sides
    return args
