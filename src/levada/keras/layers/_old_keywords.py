"""The keywords of other releases of Keras that the built-in layers rename, ignore or refuse."""

import functools
from collections.abc import Callable
from typing import Any

from levada.keras.engine.signatures import Signature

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


def taking_old_keywords(construct: Callable[..., None]) -> Callable[..., None]:
    """A layer's `__init__`, which first translates the keywords that it has no parameter for."""

    @functools.wraps(construct)
    def translating(self: Any, /, *args: Any, **kwargs: Any) -> None:
        parameters = Signature.of(construct).defaults
        for name in kwargs.keys() - parameters.keys():
            if _OLD_NAMES.get(name) in parameters:
                kwargs[_OLD_NAMES[name]] = kwargs.pop(name)
            elif name in _LACKING and kwargs[name]:
                raise NotImplementedError(f"Levada lacks `{name}` for {type(self).__name__}.")
            elif name in {*_HINTS, *_LACKING, *_OPTIONS_OF_LACKING, *self._unused}:
                del kwargs[name]
        construct(self, *args, **kwargs)

    return translating
