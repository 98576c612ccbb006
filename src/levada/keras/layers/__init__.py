"""The layers. Each family is imported when one of its names is first used."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.keras.engine import serialization
from levada.keras.engine.serialization import serialize as serialize

if TYPE_CHECKING:
    # Keras 2 had a module for each family. Here every one of them is this package.
    from levada.keras import (
        layers as advanced_activations,
        layers as convolutional,
        layers as convolutional_recurrent,
        layers as core,
        layers as embeddings,
        layers as experimental,
        layers as local,
        layers as merge,
        layers as noise,
        layers as normalization,
        layers as pooling,
        layers as recurrent,
        layers as wrappers,
    )
    from levada.keras.engine.input_layer import Input as Input, InputLayer as InputLayer
    from levada.keras.engine.input_spec import InputSpec as InputSpec
    from levada.keras.engine.layer import Layer as Layer
    from levada.keras.layers import preprocessing
    from levada.keras.layers._activation import (
        ELU as ELU,
        Activation as Activation,
        LeakyReLU as LeakyReLU,
        PReLU as PReLU,
        ReLU as ReLU,
        Softmax as Softmax,
        ThresholdedReLU as ThresholdedReLU,
    )
    from levada.keras.layers._attention import (
        AdditiveAttention as AdditiveAttention,
        Attention as Attention,
        GroupedQueryAttention as GroupedQueryAttention,
        GroupQueryAttention as GroupQueryAttention,
        MultiHeadAttention as MultiHeadAttention,
    )
    from levada.keras.layers._cells import (
        AbstractRNNCell as AbstractRNNCell,
        GRUCell as GRUCell,
        LSTMCell as LSTMCell,
        SimpleRNNCell as SimpleRNNCell,
        StackedRNNCells as StackedRNNCells,
    )
    from levada.keras.layers._convolution import (
        Conv1D as Conv1D,
        Conv1DTranspose as Conv1DTranspose,
        Conv2D as Conv2D,
        Conv2DTranspose as Conv2DTranspose,
        Conv3D as Conv3D,
        Conv3DTranspose as Conv3DTranspose,
        Convolution1D as Convolution1D,
        Convolution1DTranspose as Convolution1DTranspose,
        Convolution2D as Convolution2D,
        Convolution2DTranspose as Convolution2DTranspose,
        Convolution3D as Convolution3D,
        Convolution3DTranspose as Convolution3DTranspose,
        DepthwiseConv1D as DepthwiseConv1D,
        DepthwiseConv2D as DepthwiseConv2D,
        SeparableConv1D as SeparableConv1D,
        SeparableConv2D as SeparableConv2D,
        SeparableConvolution1D as SeparableConvolution1D,
        SeparableConvolution2D as SeparableConvolution2D,
    )
    from levada.keras.layers._core import (
        ActivityRegularization as ActivityRegularization,
        Dense as Dense,
        EinsumDense as EinsumDense,
        Embedding as Embedding,
        Identity as Identity,
        Lambda as Lambda,
        Masking as Masking,
        ReversibleEmbedding as ReversibleEmbedding,
    )
    from levada.keras.layers._dropout import (
        AlphaDropout as AlphaDropout,
        Dropout as Dropout,
        GaussianDropout as GaussianDropout,
        GaussianNoise as GaussianNoise,
        SpatialDropout1D as SpatialDropout1D,
        SpatialDropout2D as SpatialDropout2D,
        SpatialDropout3D as SpatialDropout3D,
    )
    from levada.keras.layers._features import DenseFeatures as DenseFeatures
    from levada.keras.layers._local import (
        LocallyConnected1D as LocallyConnected1D,
        LocallyConnected2D as LocallyConnected2D,
    )
    from levada.keras.layers._merging import (
        Add as Add,
        Average as Average,
        Concatenate as Concatenate,
        Dot as Dot,
        Maximum as Maximum,
        Minimum as Minimum,
        Multiply as Multiply,
        Subtract as Subtract,
        add as add,
        average as average,
        concatenate as concatenate,
        dot as dot,
        maximum as maximum,
        minimum as minimum,
        multiply as multiply,
        subtract as subtract,
    )
    from levada.keras.layers._normalization import (
        BatchNormalization as BatchNormalization,
        GroupNormalization as GroupNormalization,
        LayerNormalization as LayerNormalization,
        RMSNormalization as RMSNormalization,
        UnitNormalization as UnitNormalization,
    )
    from levada.keras.layers._pooling import (
        AdaptiveAveragePooling1D as AdaptiveAveragePooling1D,
        AdaptiveAveragePooling2D as AdaptiveAveragePooling2D,
        AdaptiveAveragePooling3D as AdaptiveAveragePooling3D,
        AdaptiveMaxPooling1D as AdaptiveMaxPooling1D,
        AdaptiveMaxPooling2D as AdaptiveMaxPooling2D,
        AdaptiveMaxPooling3D as AdaptiveMaxPooling3D,
        AveragePooling1D as AveragePooling1D,
        AveragePooling2D as AveragePooling2D,
        AveragePooling3D as AveragePooling3D,
        AvgPool1D as AvgPool1D,
        AvgPool2D as AvgPool2D,
        AvgPool3D as AvgPool3D,
        GlobalAveragePooling1D as GlobalAveragePooling1D,
        GlobalAveragePooling2D as GlobalAveragePooling2D,
        GlobalAveragePooling3D as GlobalAveragePooling3D,
        GlobalAvgPool1D as GlobalAvgPool1D,
        GlobalAvgPool2D as GlobalAvgPool2D,
        GlobalAvgPool3D as GlobalAvgPool3D,
        GlobalMaxPool1D as GlobalMaxPool1D,
        GlobalMaxPool2D as GlobalMaxPool2D,
        GlobalMaxPool3D as GlobalMaxPool3D,
        GlobalMaxPooling1D as GlobalMaxPooling1D,
        GlobalMaxPooling2D as GlobalMaxPooling2D,
        GlobalMaxPooling3D as GlobalMaxPooling3D,
        MaxPool1D as MaxPool1D,
        MaxPool2D as MaxPool2D,
        MaxPool3D as MaxPool3D,
        MaxPooling1D as MaxPooling1D,
        MaxPooling2D as MaxPooling2D,
        MaxPooling3D as MaxPooling3D,
    )
    from levada.keras.layers._recurrent import (
        GRU as GRU,
        LSTM as LSTM,
        RNN as RNN,
        ConvLSTM1D as ConvLSTM1D,
        ConvLSTM2D as ConvLSTM2D,
        ConvLSTM3D as ConvLSTM3D,
        SimpleRNN as SimpleRNN,
    )
    from levada.keras.layers._reshaping import (
        Cropping1D as Cropping1D,
        Cropping2D as Cropping2D,
        Cropping3D as Cropping3D,
        Flatten as Flatten,
        Permute as Permute,
        RepeatVector as RepeatVector,
        Reshape as Reshape,
        UpSampling1D as UpSampling1D,
        UpSampling2D as UpSampling2D,
        UpSampling3D as UpSampling3D,
        ZeroPadding1D as ZeroPadding1D,
        ZeroPadding2D as ZeroPadding2D,
        ZeroPadding3D as ZeroPadding3D,
    )
    from levada.keras.layers._wrappers import (
        Bidirectional as Bidirectional,
        SpectralNormalization as SpectralNormalization,
        TimeDistributed as TimeDistributed,
        Wrapper as Wrapper,
    )
    from levada.keras.layers.preprocessing import *
    from levada.keras.saving.saved_models import TFSMLayer as TFSMLayer

    Deconv2D = Conv2DTranspose
    Deconv3D = Conv3DTranspose
    Deconvolution2D = Conv2DTranspose
    Deconvolution3D = Conv3DTranspose


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "layers")


lazy.attach(__name__)
