"""The layers. Each family is imported when one of its names is first used."""

import sys
from collections.abc import Mapping
from typing import Any

from levada.keras.engine import serialization
from levada.keras.engine.lazy import lazy_names
from levada.keras.engine.serialization import serialize as serialize


def _ranks(pattern: str, highest: int = 3) -> str:
    return " ".join(pattern.format(rank) for rank in range(1, highest + 1))


_FAMILIES = {
    "engine.layer": "Layer",
    "engine.input_layer": "Input InputLayer",
    "engine.input_spec": "InputSpec",
    "layers._activation": "Activation ELU LeakyReLU PReLU ReLU Softmax ThresholdedReLU",
    "layers._attention": "AdditiveAttention Attention GroupQueryAttention GroupedQueryAttention MultiHeadAttention",
    "layers._cells": "AbstractRNNCell GRUCell LSTMCell SimpleRNNCell StackedRNNCells",
    "layers._convolution": _ranks("Conv{0}D Convolution{0}D Conv{0}DTranspose Convolution{0}DTranspose ")
    + _ranks("DepthwiseConv{0}D SeparableConv{0}D SeparableConvolution{0}D", 2),
    "layers._core": "ActivityRegularization Dense EinsumDense Embedding Identity Lambda Masking",
    "layers._dropout": "AlphaDropout Dropout GaussianDropout GaussianNoise " + _ranks("SpatialDropout{0}D"),
    "layers._features": "DenseFeatures",
    "layers._merging": "Add Average Concatenate Dot Maximum Minimum Multiply Subtract "
    "add average concatenate dot maximum minimum multiply subtract",
    "layers._normalization": "BatchNormalization GroupNormalization LayerNormalization RMSNormalization "
    "UnitNormalization",
    "layers._pooling": _ranks("AveragePooling{0}D AvgPool{0}D MaxPooling{0}D MaxPool{0}D ")
    + _ranks("GlobalAveragePooling{0}D GlobalAvgPool{0}D GlobalMaxPooling{0}D GlobalMaxPool{0}D"),
    "layers._recurrent": "GRU LSTM RNN SimpleRNN " + _ranks("ConvLSTM{0}D"),
    "layers._reshaping": "Flatten Permute RepeatVector Reshape "
    + _ranks("Cropping{0}D UpSampling{0}D ZeroPadding{0}D"),
    "layers._wrappers": "Bidirectional SpectralNormalization TimeDistributed Wrapper",
    "saving.saved_models": "TFSMLayer",
}
# Keras 2 had a module for each family. Here every one of them is this package.
_OLD_MODULES = (
    "advanced_activations convolutional convolutional_recurrent core embeddings experimental merge noise "
    "normalization pooling recurrent wrappers"
)

_find = lazy_names(__name__, _FAMILIES)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "layers")


def __dir__() -> list[str]:
    return sorted({*globals(), *__getattr__("__all__")})


def __getattr__(name: str) -> Any:
    if name in _OLD_MODULES.split():
        return sys.modules[__name__]
    own = " ".join(_FAMILIES.values()).split()
    if name == "__all__":
        return [*own, *_find("preprocessing").__all__, "serialize", "deserialize"]
    if name[:1].isupper() and name not in own and name in _find("preprocessing").__all__:
        return getattr(_find("preprocessing"), name)
    return _find(name)
