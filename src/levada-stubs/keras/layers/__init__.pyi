# Written by `make stubs`. Do not edit.
"""The layers. Each family is imported when one of its names is first used."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras import Input as Input
from levada.keras import layers as _layers
from levada.keras.engine.input_layer import InputLayer as InputLayer
from levada.keras.engine.input_spec import InputSpec as InputSpec
from levada.keras.engine.layer import Layer as Layer
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.layers import preprocessing as preprocessing
from levada.keras.layers._activation import Activation as _Activation
from levada.keras.layers._activation import ELU as _ELU
from levada.keras.layers._activation import LeakyReLU as _LeakyReLU
from levada.keras.layers._activation import PReLU as _PReLU
from levada.keras.layers._activation import ReLU as _ReLU
from levada.keras.layers._activation import Softmax as _Softmax
from levada.keras.layers._activation import ThresholdedReLU as _ThresholdedReLU
from levada.keras.layers._attention import AdditiveAttention as _AdditiveAttention
from levada.keras.layers._attention import Attention as Attention
from levada.keras.layers._attention import GroupedQueryAttention as _GroupedQueryAttention
from levada.keras.layers._attention import MultiHeadAttention as _MultiHeadAttention
from levada.keras.layers._cells import AbstractRNNCell as AbstractRNNCell
from levada.keras.layers._cells import GRUCell as _GRUCell
from levada.keras.layers._cells import LSTMCell as _LSTMCell
from levada.keras.layers._cells import SimpleRNNCell as _SimpleRNNCell
from levada.keras.layers._cells import StackedRNNCells as _StackedRNNCells
from levada.keras.layers._convolution import Conv1D as _Conv1D
from levada.keras.layers._convolution import Conv1DTranspose as _Conv1DTranspose
from levada.keras.layers._convolution import Conv2D as _Conv2D
from levada.keras.layers._convolution import Conv2DTranspose as _Conv2DTranspose
from levada.keras.layers._convolution import Conv3D as _Conv3D
from levada.keras.layers._convolution import Conv3DTranspose as _Conv3DTranspose
from levada.keras.layers._convolution import DepthwiseConv1D as _DepthwiseConv1D
from levada.keras.layers._convolution import DepthwiseConv2D as _DepthwiseConv2D
from levada.keras.layers._convolution import SeparableConv1D as _SeparableConv1D
from levada.keras.layers._convolution import SeparableConv2D as _SeparableConv2D
from levada.keras.layers._core import ActivityRegularization as _ActivityRegularization
from levada.keras.layers._core import Dense as _Dense
from levada.keras.layers._core import EinsumDense as _EinsumDense
from levada.keras.layers._core import Embedding as _Embedding
from levada.keras.layers._core import Identity as Identity
from levada.keras.layers._core import Lambda as _Lambda
from levada.keras.layers._core import Masking as _Masking
from levada.keras.layers._dropout import AlphaDropout as _AlphaDropout
from levada.keras.layers._dropout import Dropout as Dropout
from levada.keras.layers._dropout import GaussianDropout as _GaussianDropout
from levada.keras.layers._dropout import GaussianNoise as _GaussianNoise
from levada.keras.layers._dropout import SpatialDropout1D as SpatialDropout1D
from levada.keras.layers._dropout import SpatialDropout2D as SpatialDropout2D
from levada.keras.layers._dropout import SpatialDropout3D as _SpatialDropout3D
from levada.keras.layers._features import DenseFeatures as DenseFeatures
from levada.keras.layers._merging import Add as _Add
from levada.keras.layers._merging import Average as _Average
from levada.keras.layers._merging import Concatenate as _Concatenate
from levada.keras.layers._merging import Dot as _Dot
from levada.keras.layers._merging import Maximum as _Maximum
from levada.keras.layers._merging import Minimum as _Minimum
from levada.keras.layers._merging import Multiply as _Multiply
from levada.keras.layers._merging import Subtract as _Subtract
from levada.keras.layers._normalization import BatchNormalization as _BatchNormalization
from levada.keras.layers._normalization import GroupNormalization as _GroupNormalization
from levada.keras.layers._normalization import LayerNormalization as _LayerNormalization
from levada.keras.layers._normalization import RMSNormalization as _RMSNormalization
from levada.keras.layers._normalization import UnitNormalization as _UnitNormalization
from levada.keras.layers._pooling import AveragePooling1D as _AveragePooling1D
from levada.keras.layers._pooling import AveragePooling2D as _AveragePooling2D
from levada.keras.layers._pooling import AveragePooling3D as _AveragePooling3D
from levada.keras.layers._pooling import GlobalAveragePooling1D as _GlobalAveragePooling1D
from levada.keras.layers._pooling import GlobalAveragePooling2D as _GlobalAveragePooling2D
from levada.keras.layers._pooling import GlobalAveragePooling3D as _GlobalAveragePooling3D
from levada.keras.layers._pooling import GlobalMaxPooling1D as _GlobalMaxPooling1D
from levada.keras.layers._pooling import GlobalMaxPooling2D as _GlobalMaxPooling2D
from levada.keras.layers._pooling import GlobalMaxPooling3D as _GlobalMaxPooling3D
from levada.keras.layers._pooling import MaxPooling1D as _MaxPooling1D
from levada.keras.layers._pooling import MaxPooling2D as _MaxPooling2D
from levada.keras.layers._pooling import MaxPooling3D as _MaxPooling3D
from levada.keras.layers._recurrent import ConvLSTM1D as _ConvLSTM1D
from levada.keras.layers._recurrent import ConvLSTM2D as _ConvLSTM2D
from levada.keras.layers._recurrent import ConvLSTM3D as _ConvLSTM3D
from levada.keras.layers._recurrent import GRU as _GRU
from levada.keras.layers._recurrent import LSTM as _LSTM
from levada.keras.layers._recurrent import RNN as RNN
from levada.keras.layers._recurrent import SimpleRNN as _SimpleRNN
from levada.keras.layers._reshaping import Cropping1D as _Cropping1D
from levada.keras.layers._reshaping import Cropping2D as _Cropping2D
from levada.keras.layers._reshaping import Cropping3D as _Cropping3D
from levada.keras.layers._reshaping import Flatten as _Flatten
from levada.keras.layers._reshaping import Permute as _Permute
from levada.keras.layers._reshaping import RepeatVector as _RepeatVector
from levada.keras.layers._reshaping import Reshape as _Reshape
from levada.keras.layers._reshaping import UpSampling1D as _UpSampling1D
from levada.keras.layers._reshaping import UpSampling2D as _UpSampling2D
from levada.keras.layers._reshaping import UpSampling3D as _UpSampling3D
from levada.keras.layers._reshaping import ZeroPadding1D as _ZeroPadding1D
from levada.keras.layers._reshaping import ZeroPadding2D as _ZeroPadding2D
from levada.keras.layers._reshaping import ZeroPadding3D as _ZeroPadding3D
from levada.keras.layers._wrappers import Bidirectional as _Bidirectional
from levada.keras.layers._wrappers import SpectralNormalization as _SpectralNormalization
from levada.keras.layers._wrappers import TimeDistributed as _TimeDistributed
from levada.keras.layers._wrappers import Wrapper as Wrapper
from levada.keras.layers.preprocessing._categories import CategoryEncoding as _CategoryEncoding
from levada.keras.layers.preprocessing._categories import Discretization as _Discretization
from levada.keras.layers.preprocessing._categories import Hashing as _Hashing
from levada.keras.layers.preprocessing._images import CenterCrop as _CenterCrop
from levada.keras.layers.preprocessing._images import RandomBrightness as _RandomBrightness
from levada.keras.layers.preprocessing._images import RandomContrast as _RandomContrast
from levada.keras.layers.preprocessing._images import RandomCrop as _RandomCrop
from levada.keras.layers.preprocessing._images import RandomFlip as _RandomFlip
from levada.keras.layers.preprocessing._images import RandomRotation as _RandomRotation
from levada.keras.layers.preprocessing._images import RandomTranslation as _RandomTranslation
from levada.keras.layers.preprocessing._images import RandomZoom as _RandomZoom
from levada.keras.layers.preprocessing._images import Resizing as _Resizing
from levada.keras.layers.preprocessing._lookup import IntegerLookup as _IntegerLookup
from levada.keras.layers.preprocessing._lookup import StringLookup as _StringLookup
from levada.keras.layers.preprocessing._numbers import Normalization as Normalization
from levada.keras.layers.preprocessing._numbers import Rescaling as _Rescaling
from levada.keras.layers.preprocessing._text import TextVectorization as _TextVectorization
from levada.keras.saving.saved_models import TFSMLayer as TFSMLayer
from typing import Any as _Any
class Activation(_Activation):
    """An activation function as a layer."""
    def __init__(self, activation, **kwargs) -> None: ...
class ActivityRegularization(_ActivityRegularization):
    def __init__(self, l1=0.0, l2=0.0, **kwargs) -> None: ...
class Add(_Add):
    """The sum of a list of inputs."""
    def __init__(self, **kwargs) -> None: ...
class AdditiveAttention(_AdditiveAttention):
    """Bahdanau's attention."""
    def __init__(self, use_scale=True, dropout=0.0, seed=None, *, causal=False, **kwargs) -> None: ...
class AlphaDropout(_AlphaDropout):
    def __init__(self, rate, noise_shape=None, seed=None, **kwargs) -> None: ...
class Average(_Average):
    def __init__(self, **kwargs) -> None: ...
class AveragePooling1D(_AveragePooling1D):
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class AveragePooling2D(_AveragePooling2D):
    """The mean of each window of an image."""
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class AveragePooling3D(_AveragePooling3D):
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class BatchNormalization(_BatchNormalization):
    """Since TensorFlow 2, a layer that is not trainable uses its moving statistics, even in training."""
    def __init__(self, axis=-1, momentum=0.99, epsilon=0.001, center=True, scale=True, *, moving_mean_initializer='zeros', moving_variance_initializer='ones', synchronized=False, fused=None, beta_initializer='zeros', gamma_initializer='ones', beta_regularizer=None, gamma_regularizer=None, beta_constraint=None, gamma_constraint=None, **kwargs) -> None: ...
class Bidirectional(_Bidirectional):
    """Runs a recurrent layer forwards and a copy of it backwards, and merges their outputs."""
    def __init__(self, layer, merge_mode='concat', *, backward_layer=None, **kwargs) -> None: ...
class CategoryEncoding(_CategoryEncoding):
    def __init__(self, num_tokens=None, output_mode='multi_hot', sparse=False, **kwargs) -> None: ...
class CenterCrop(_CenterCrop):
    def __init__(self, height, width, *, data_format=None, **kwargs) -> None: ...
class Concatenate(_Concatenate):
    """Joins a list of inputs along `axis`."""
    def __init__(self, axis=-1, **kwargs) -> None: ...
class Conv1D(_Conv1D):
    """A convolution along one axis, such as time."""
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, groups=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Conv1DTranspose(_Conv1DTranspose):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', output_padding=None, data_format=None, dilation_rate=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Conv2D(_Conv2D):
    """A convolution over height and width."""
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, groups=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Conv2DTranspose(_Conv2DTranspose):
    """The transpose of a convolution, which enlarges an image by its strides."""
    def __init__(self, filters, kernel_size, strides=1, padding='valid', output_padding=None, data_format=None, dilation_rate=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Conv3D(_Conv3D):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, groups=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Conv3DTranspose(_Conv3DTranspose):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', output_padding=None, data_format=None, dilation_rate=1, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class ConvLSTM1D(_ConvLSTM1D):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, unit_forget_bias=True, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class ConvLSTM2D(_ConvLSTM2D):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, unit_forget_bias=True, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class ConvLSTM3D(_ConvLSTM3D):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, unit_forget_bias=True, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class Cropping1D(_Cropping1D):
    def __init__(self, cropping=1, **kwargs) -> None: ...
class Cropping2D(_Cropping2D):
    def __init__(self, cropping=0, data_format=None, **kwargs) -> None: ...
class Cropping3D(_Cropping3D):
    def __init__(self, cropping=1, data_format=None, **kwargs) -> None: ...
class Dense(_Dense):
    """`activation(inputs @ kernel + bias)`, over the last axis."""
    def __init__(self, units, activation=None, use_bias=True, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class DepthwiseConv1D(_DepthwiseConv1D):
    def __init__(self, kernel_size, strides=1, padding='valid', depth_multiplier=1, data_format=None, dilation_rate=1, activation=None, use_bias=True, depthwise_initializer='glorot_uniform', bias_initializer='zeros', depthwise_regularizer=None, bias_regularizer=None, activity_regularizer=None, depthwise_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class DepthwiseConv2D(_DepthwiseConv2D):
    def __init__(self, kernel_size, strides=1, padding='valid', depth_multiplier=1, data_format=None, dilation_rate=1, activation=None, use_bias=True, depthwise_initializer='glorot_uniform', bias_initializer='zeros', depthwise_regularizer=None, bias_regularizer=None, activity_regularizer=None, depthwise_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Discretization(_Discretization):
    """Each bin holds its lower boundary. `adapt` estimates quantiles, to within a share of about `epsilon`."""
    def __init__(self, bin_boundaries=None, num_bins=None, epsilon=0.01, output_mode='int', sparse=False, **kwargs) -> None: ...
class Dot(_Dot):
    def __init__(self, axes, normalize=False, **kwargs) -> None: ...
class ELU(_ELU):
    def __init__(self, alpha=1.0, **kwargs) -> None: ...
class EinsumDense(_EinsumDense):
    """`output_shape` leaves out the batch, and the axes of an ellipsis."""
    def __init__(self, equation, output_shape=None, activation=None, bias_axes=None, *, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class Embedding(_Embedding):
    """Looks each integer up in a learned table of `input_dim` rows and `output_dim` columns."""
    def __init__(self, input_dim, output_dim, embeddings_initializer='uniform', embeddings_regularizer=None, embeddings_constraint=None, mask_zero=False, **kwargs) -> None: ...
class Flatten(_Flatten):
    """Lays each sample out as one row."""
    def __init__(self, data_format=None, **kwargs) -> None: ...
class GRU(_GRU):
    """Gated recurrent units over inputs of shape (batch, steps, features)."""
    def __init__(self, units, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, reset_after=True, implementation=None, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class GRUCell(_GRUCell):
    """With `reset_after`, the bias has a row for the input and one for the state."""
    def __init__(self, units, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, reset_after=True, implementation=None, **kwargs) -> None: ...
class GaussianDropout(_GaussianDropout):
    def __init__(self, rate, seed=None, **kwargs) -> None: ...
class GaussianNoise(_GaussianNoise):
    def __init__(self, stddev, seed=None, **kwargs) -> None: ...
class GlobalAveragePooling1D(_GlobalAveragePooling1D):
    """Each channel's mean over the steps that are not masked."""
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GlobalAveragePooling2D(_GlobalAveragePooling2D):
    """Each channel's mean over height and width."""
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GlobalAveragePooling3D(_GlobalAveragePooling3D):
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GlobalMaxPooling1D(_GlobalMaxPooling1D):
    """Each channel's largest value over the steps."""
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GlobalMaxPooling2D(_GlobalMaxPooling2D):
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GlobalMaxPooling3D(_GlobalMaxPooling3D):
    def __init__(self, data_format=None, keepdims=False, **kwargs) -> None: ...
class GroupNormalization(_GroupNormalization):
    def __init__(self, groups=32, axis=-1, epsilon=0.001, center=True, scale=True, beta_initializer='zeros', gamma_initializer='ones', *, beta_regularizer=None, gamma_regularizer=None, beta_constraint=None, gamma_constraint=None, **kwargs) -> None: ...
class GroupedQueryAttention(_GroupedQueryAttention):
    """Several query heads share each head of the keys and values."""
    def __init__(self, head_dim, num_query_heads, num_key_value_heads, dropout=0.0, use_bias=True, *, sliding_window=None, use_gate=False, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, seed=None, **kwargs) -> None: ...
class Hashing(_Hashing):
    def __init__(self, num_bins, mask_value=None, salt=None, output_mode='int', sparse=False, **kwargs) -> None: ...
class IntegerLookup(_IntegerLookup):
    def __init__(self, max_tokens=None, num_oov_indices=1, mask_token=None, oov_token=-1, vocabulary=None, idf_weights=None, invert=False, output_mode='int', pad_to_max_tokens=False, sparse=False, *, salt=None, vocabulary_size=None, has_input_vocabulary=None, encoding='utf-8', vocabulary_dtype='int64', oov_method='floormod', **kwargs) -> None: ...
class LSTM(_LSTM):
    """Long short-term memory over inputs of shape (batch, steps, features)."""
    def __init__(self, units, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, unit_forget_bias=True, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class LSTMCell(_LSTMCell):
    def __init__(self, units, activation='tanh', recurrent_activation='sigmoid', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, unit_forget_bias=True, **kwargs) -> None: ...
class Lambda(_Lambda):
    """`output_shape`, a shape without the batch or a function of the input's, fills in sizes that are unknown."""
    def __init__(self, function, output_shape=None, mask=None, arguments=None, **kwargs) -> None: ...
class LayerNormalization(_LayerNormalization):
    """Normalizes each sample over `axis`, and then scales and shifts it."""
    def __init__(self, axis=-1, epsilon=0.001, center=True, scale=True, beta_initializer='zeros', gamma_initializer='ones', *, beta_regularizer=None, gamma_regularizer=None, beta_constraint=None, gamma_constraint=None, **kwargs) -> None: ...
class LeakyReLU(_LeakyReLU):
    """`x` above 0, and `negative_slope * x` below."""
    def __init__(self, negative_slope=0.3, **kwargs) -> None: ...
class Masking(_Masking):
    def __init__(self, mask_value=0.0, **kwargs) -> None: ...
class MaxPooling1D(_MaxPooling1D):
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class MaxPooling2D(_MaxPooling2D):
    """The largest value in each window of an image."""
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class MaxPooling3D(_MaxPooling3D):
    def __init__(self, pool_size=2, strides=None, padding='valid', data_format=None, **kwargs) -> None: ...
class Maximum(_Maximum):
    def __init__(self, **kwargs) -> None: ...
class Minimum(_Minimum):
    def __init__(self, **kwargs) -> None: ...
class MultiHeadAttention(_MultiHeadAttention):
    """Scaled dot-product attention in `num_heads` heads. Call it with a query and a value."""
    def __init__(self, num_heads, key_dim, value_dim=None, dropout=0.0, use_bias=True, output_shape=None, attention_axes=None, *, sliding_window=None, use_gate=False, kernel_initializer='glorot_uniform', bias_initializer='zeros', kernel_regularizer=None, bias_regularizer=None, activity_regularizer=None, kernel_constraint=None, bias_constraint=None, seed=None, **kwargs) -> None: ...
class Multiply(_Multiply):
    def __init__(self, **kwargs) -> None: ...
class PReLU(_PReLU):
    def __init__(self, alpha_initializer='zeros', alpha_regularizer=None, alpha_constraint=None, shared_axes=None, **kwargs) -> None: ...
class Permute(_Permute):
    def __init__(self, dims, **kwargs) -> None: ...
class RMSNormalization(_RMSNormalization):
    def __init__(self, axis=-1, epsilon=1e-06, **kwargs) -> None: ...
class RandomBrightness(_RandomBrightness):
    def __init__(self, factor, value_range=(0, 255), seed=None, *, data_format=None, **kwargs) -> None: ...
class RandomContrast(_RandomContrast):
    """A pair of factors says how far below 1 and how far above it the contrast is scaled.

    One factor says both in `tf.keras`. Keras 3 takes it for the pair (0, factor), and sorts a pair."""
    def __init__(self, factor, value_range=(0, 255), seed=None, *, data_format=None, **kwargs) -> None: ...
class RandomCrop(_RandomCrop):
    """In training, crops a batch at one random place. Otherwise Keras 3 leaves it, and `tf.keras` resizes it."""
    def __init__(self, height, width, seed=None, *, data_format=None, **kwargs) -> None: ...
class RandomFlip(_RandomFlip):
    """In training, mirrors each image at random."""
    def __init__(self, mode='horizontal_and_vertical', seed=None, *, data_format=None, **kwargs) -> None: ...
class RandomRotation(_RandomRotation):
    """The factor is a share of a whole turn."""
    def __init__(self, factor, fill_mode='reflect', interpolation='bilinear', seed=None, fill_value=0.0, *, data_format=None, **kwargs) -> None: ...
class RandomTranslation(_RandomTranslation):
    def __init__(self, height_factor, width_factor, fill_mode='reflect', interpolation='bilinear', seed=None, fill_value=0.0, *, data_format=None, **kwargs) -> None: ...
class RandomZoom(_RandomZoom):
    """A positive factor zooms out. Without a `width_factor`, the aspect ratio is kept."""
    def __init__(self, height_factor, width_factor=None, fill_mode='reflect', interpolation='bilinear', seed=None, fill_value=0.0, *, data_format=None, **kwargs) -> None: ...
class ReLU(_ReLU):
    """`max(x, 0)`, with an optional ceiling, threshold and slope below it."""
    def __init__(self, max_value=None, negative_slope=0.0, threshold=0.0, **kwargs) -> None: ...
class RepeatVector(_RepeatVector):
    def __init__(self, n, **kwargs) -> None: ...
class Rescaling(_Rescaling):
    """`inputs * scale + offset`."""
    def __init__(self, scale, offset=0.0, **kwargs) -> None: ...
class Reshape(_Reshape):
    """Gives each sample the shape `target_shape`, in which one size may be -1."""
    def __init__(self, target_shape, **kwargs) -> None: ...
class Resizing(_Resizing):
    """Resizes images to one height and width."""
    def __init__(self, height, width, interpolation='bilinear', crop_to_aspect_ratio=False, pad_to_aspect_ratio=False, fill_mode='constant', fill_value=0.0, antialias=False, *, data_format=None, **kwargs) -> None: ...
class SeparableConv1D(_SeparableConv1D):
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, depth_multiplier=1, activation=None, use_bias=True, depthwise_initializer='glorot_uniform', pointwise_initializer='glorot_uniform', bias_initializer='zeros', depthwise_regularizer=None, pointwise_regularizer=None, bias_regularizer=None, activity_regularizer=None, depthwise_constraint=None, pointwise_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class SeparableConv2D(_SeparableConv2D):
    """A convolution of each channel alone, and then a 1x1 one that mixes them."""
    def __init__(self, filters, kernel_size, strides=1, padding='valid', data_format=None, dilation_rate=1, depth_multiplier=1, activation=None, use_bias=True, depthwise_initializer='glorot_uniform', pointwise_initializer='glorot_uniform', bias_initializer='zeros', depthwise_regularizer=None, pointwise_regularizer=None, bias_regularizer=None, activity_regularizer=None, depthwise_constraint=None, pointwise_constraint=None, bias_constraint=None, **kwargs) -> None: ...
class SimpleRNN(_SimpleRNN):
    """A recurrent layer whose output is its next state."""
    def __init__(self, units, activation='tanh', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, return_sequences=False, return_state=False, go_backwards=False, stateful=False, unroll=False, zero_output_for_mask=False, time_major=False, **kwargs) -> None: ...
class SimpleRNNCell(_SimpleRNNCell):
    def __init__(self, units, activation='tanh', use_bias=True, kernel_initializer='glorot_uniform', recurrent_initializer='orthogonal', bias_initializer='zeros', *, kernel_regularizer=None, recurrent_regularizer=None, bias_regularizer=None, kernel_constraint=None, recurrent_constraint=None, bias_constraint=None, dropout=0.0, recurrent_dropout=0.0, seed=None, **kwargs) -> None: ...
class Softmax(_Softmax):
    def __init__(self, axis=-1, **kwargs) -> None: ...
class SpatialDropout3D(_SpatialDropout3D):
    def __init__(self, rate, data_format=None, seed=None, **kwargs) -> None: ...
class SpectralNormalization(_SpectralNormalization):
    """In training, first divides its layer's kernel by an estimate of its largest singular value."""
    def __init__(self, layer, power_iterations=1, **kwargs) -> None: ...
class StackedRNNCells(_StackedRNNCells):
    def __init__(self, cells, **kwargs) -> None: ...
class StringLookup(_StringLookup):
    """Maps strings to their places in a vocabulary, which is given or learned by `adapt`."""
    def __init__(self, max_tokens=None, num_oov_indices=1, mask_token=None, oov_token='[UNK]', vocabulary=None, idf_weights=None, invert=False, output_mode='int', pad_to_max_tokens=False, sparse=False, *, salt=None, vocabulary_size=None, has_input_vocabulary=None, encoding='utf-8', vocabulary_dtype='int64', oov_method='floormod', **kwargs) -> None: ...
class Subtract(_Subtract):
    def __init__(self, **kwargs) -> None: ...
class TextVectorization(_TextVectorization):
    """`standardize` and `split` may be functions of tensors."""
    def __init__(self, max_tokens=None, standardize='lower_and_strip_punctuation', split='whitespace', ngrams=None, output_mode='int', output_sequence_length=None, pad_to_max_tokens=False, vocabulary=None, idf_weights=None, sparse=False, ragged=False, encoding='utf-8', *, vocabulary_size=None, **kwargs) -> None: ...
class ThresholdedReLU(_ThresholdedReLU):
    def __init__(self, theta=1.0, **kwargs) -> None: ...
class TimeDistributed(_TimeDistributed):
    """Runs its layer once, on the steps of all sequences as one batch.

    Where the original takes one step at a time and a batch's statistics would show it, so does this."""
    def __init__(self, layer, **kwargs) -> None: ...
class UnitNormalization(_UnitNormalization):
    def __init__(self, axis=-1, **kwargs) -> None: ...
class UpSampling1D(_UpSampling1D):
    def __init__(self, size=2, **kwargs) -> None: ...
class UpSampling2D(_UpSampling2D):
    """Enlarges an image by whole factors."""
    def __init__(self, size=2, data_format=None, interpolation='nearest', **kwargs) -> None: ...
class UpSampling3D(_UpSampling3D):
    def __init__(self, size=2, data_format=None, **kwargs) -> None: ...
class ZeroPadding1D(_ZeroPadding1D):
    def __init__(self, padding=1, data_format=None, **kwargs) -> None: ...
class ZeroPadding2D(_ZeroPadding2D):
    """Puts rows and columns of zeros around an image."""
    def __init__(self, padding=1, data_format=None, **kwargs) -> None: ...
class ZeroPadding3D(_ZeroPadding3D):
    def __init__(self, padding=1, data_format=None, **kwargs) -> None: ...
AvgPool1D = AveragePooling1D
AvgPool2D = AveragePooling2D
AvgPool3D = AveragePooling3D
Convolution1D = Conv1D
Convolution1DTranspose = Conv1DTranspose
Convolution2D = Conv2D
Convolution2DTranspose = Conv2DTranspose
Convolution3D = Conv3D
Convolution3DTranspose = Conv3DTranspose
GlobalAvgPool1D = GlobalAveragePooling1D
GlobalAvgPool2D = GlobalAveragePooling2D
GlobalAvgPool3D = GlobalAveragePooling3D
GlobalMaxPool1D = GlobalMaxPooling1D
GlobalMaxPool2D = GlobalMaxPooling2D
GlobalMaxPool3D = GlobalMaxPooling3D
GroupQueryAttention = GroupedQueryAttention
MaxPool1D = MaxPooling1D
MaxPool2D = MaxPooling2D
MaxPool3D = MaxPooling3D
SeparableConvolution1D = SeparableConv1D
SeparableConvolution2D = SeparableConv2D
def add(inputs, *args, **kwargs) -> _Tensor:
    """Call a new `Add` layer on a list of inputs."""
advanced_activations = _layers
def average(inputs, *args, **kwargs) -> _Tensor: ...
def concatenate(inputs, *args, **kwargs) -> _Tensor:
    """Call a new `Concatenate` layer on a list of inputs."""
convolutional = _layers
convolutional_recurrent = _layers
core = _layers
def deserialize(config, custom_objects=None) -> _Any: ...
def dot(inputs, *args, **kwargs) -> _Tensor: ...
embeddings = _layers
experimental = _layers
def maximum(inputs, *args, **kwargs) -> _Tensor: ...
merge = _layers
def minimum(inputs, *args, **kwargs) -> _Tensor: ...
def multiply(inputs, *args, **kwargs) -> _Tensor: ...
noise = _layers
normalization = _layers
pooling = _layers
recurrent = _layers
def subtract(inputs, *args, **kwargs) -> _Tensor: ...
wrappers = _layers
