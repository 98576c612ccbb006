"""Those of Keras 2's operations whose arguments differ from the ones of `keras.ops`."""

import functools
from collections.abc import Callable
from typing import Any

from levada import keras, ops
from levada.core import dtypes, nest
from levada.core.conversion import convert, convert_together
from levada.core.tensor import Tensor

# A `Lambda` that release 0.1 pickled looks for these functions here.
from levada.keras.backend._arithmetic import batch_dot, clip, cumprod, cumsum, sqrt  # noqa: F401
from levada.keras.backend._random import dropout  # noqa: F401
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.engine.symbolic import logits_of, with_logits
from levada.keras.layers._arguments import choice, data_format_of
from levada.keras.ops import nn
from levada.keras.ops._promotion import cast, floating
from levada.nn import activations, convolution, losses, normalization, recurrent
from levada.ops.host import Report

argmax, argmin, l2_normalize = ops.argmax, ops.argmin, normalization.l2_normalize
conv1d = conv2d = conv3d = nn.conv
depthwise_conv2d = nn.depthwise_conv
separable_conv1d = separable_conv2d = nn.separable_conv


def shape(x: Any, dtype: Any = dtypes.int32) -> Tensor:
    """The sizes, as a tensor."""
    return ops.shape(x, dtype)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = "int32") -> Tensor:
    """With the default `dtype`, the result has the type of the bounds. A negative length counts as 0."""
    values = keras.ops.arange(ops.maximum(start, 0) if stop is None else start, stop, step)
    return values if dtype == "int32" else cast(values, dtype)


def _type_like(x: Tensor, dtype: Any) -> Any:
    if dtype is None and x.dtype != settings.floatx and differences.ZEROS_LIKE_IS_FLOATX():
        return settings.floatx
    return dtype


def zeros_like(x: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    return ops.zeros_like(x, _type_like(convert(x), dtype))


def ones_like(x: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    return ops.ones_like(x, _type_like(convert(x), dtype))


def identity(x: Any, name: str | None = None) -> Tensor:
    return ops.identity(x)


def reshape(x: Any, shape: Any) -> Tensor:
    return ops.reshape(x, shape)


def expand_dims(x: Any, axis: int = -1) -> Tensor:
    """The tensor with a new axis of size 1."""
    return ops.expand_dims(x, axis)


def flatten(x: Any) -> Tensor:
    return ops.flatten(x)


def batch_flatten(x: Any) -> Tensor:
    return ops.flatten(x, 1)


def concatenate(tensors: Any, axis: int = -1) -> Tensor:
    return ops.concat(tensors, axis)


def permute_dimensions(x: Any, pattern: Any) -> Tensor:
    return ops.transpose(x, pattern)


def reverse(x: Any, axes: Any) -> Tensor:
    return ops.reverse(x, axes)


def tile(x: Any, n: Any) -> Tensor:
    return keras.ops.tile(x, n)


def repeat(x: Any, n: Any) -> Tensor:
    return ops.tile(ops.expand_dims(x, 1), [1, n, 1])


def repeat_elements(x: Any, rep: int, axis: int) -> Tensor:
    return ops.repeat_each(x, rep, axis)


def size(x: Any, name: str | None = None) -> Tensor:
    return ops.size(x)


def slice(x: Any, start: Any, size: Any) -> Tensor:
    """A size of -1 takes all that is left."""
    return keras.ops.slice(x, start, size)


def to_dense(tensor: Any) -> Any:
    return tensor.to_dense() if keras.backend.is_sparse(tensor) else tensor


def _show(message: str, value: Any) -> tuple[()]:
    print(message, value)
    return ()


def print_tensor(x: Any, message: str = "") -> Tensor:
    """Print the value each time that it is computed."""
    ops.host_call(Report(functools.partial(_show, message)), [x], [])
    return ops.identity(x)


def gather(reference: Any, indices: Any) -> Tensor:
    return ops.gather(reference, indices)


def one_hot(indices: Any, num_classes: Any) -> Tensor:
    return nn.one_hot(indices, num_classes, dtype="float32")


def in_top_k(predictions: Any, targets: Any, k: Any) -> Tensor:
    return ops.in_top_k(targets, predictions, k)


def stop_gradient(variables: Any) -> Any:
    return nest.map_structure(ops.stop_gradient, variables)


def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """A scalar chooses one expression. Otherwise the condition's axes are the first ones of both."""
    condition = cast(condition, bool)
    first, second = (x if callable(x) else lambda x=x: x for x in (then_expression, else_expression))
    if not condition.rank and (callable(then_expression) or callable(else_expression)):
        return ops.cond(condition, first, second)
    chosen = convert(first())
    return ops.where(normalization.with_rank(condition, chosen.rank), chosen, second())


def map_fn(fn: Callable[..., Any], elems: Any, name: str | None = None, dtype: Any = None) -> Any:
    """The results' element types need no declaring."""
    return keras.ops.map(fn, elems)


def foldl(fn: Callable[..., Any], elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    elems = convert(elems)
    start, rest = (elems[0], elems[1:]) if initializer is None else (initializer, elems)
    return ops.scan(lambda total, item: (fn(total, item), None), start, rest)[0]


def foldr(fn: Callable[..., Any], elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    return foldl(fn, ops.reverse(elems, 0), initializer)


def rnn(
    step_function: Callable[..., Any],
    inputs: Any,
    initial_states: Any,
    go_backwards: bool = False,
    mask: Any = None,
    constants: Any = None,
    unroll: bool = False,
    input_length: Any = None,
    time_major: bool = False,
    zero_output_for_mask: bool = False,
) -> tuple[Any, Any, Any]:
    """The last output, all outputs, and the last states."""

    def swapped(x: Any) -> Tensor:
        return convert(x) if time_major else ops.move_axis(x, 0, 1)

    def ordered(x: Any) -> Tensor:
        return ops.reverse(swapped(x), 0) if go_backwards else swapped(x)

    def step(x: Any, states: Any) -> Any:
        output, following = step_function(x, (*states, *(constants or ())))
        return output, list(following)

    mask = None if mask is None else ordered(cast(mask, bool))
    inputs = nest.map_structure(ordered, inputs)
    outputs, states = recurrent.recur(step, inputs, list(initial_states), mask, zero_output_for_mask)
    return nest.map_structure(lambda y: y[-1], outputs), nest.map_structure(swapped, outputs), states


def relu(x: Any, alpha: float = 0.0, max_value: Any = None, threshold: float = 0.0) -> Tensor:
    return activations.clipped_relu(x, alpha, max_value, threshold)


def hard_sigmoid(x: Any) -> Tensor:
    return activations.hard_sigmoid(floating(x), 0.2)


def bias_add(x: Any, bias: Any, data_format: str | None = None) -> Tensor:
    """`bias` is a vector, or has the shape of one sample with its channels last."""
    channels_first, (x, bias) = data_format_of(data_format) == "channels_first", convert_together(x, bias)
    if channels_first and bias.rank > 1:
        return x + ops.reshape(bias, [bias.dims[-1], *bias.dims[:-1]])
    return convolution.add_bias(x, bias, channels_first)


def softmax(x: Any, axis: Any = -1) -> Tensor:
    """Unlike the activation of Keras 2, it treats all ranks alike."""
    x = floating(x)
    probabilities = activations.softmax(x, -1 if axis is None else axis)
    return with_logits(probabilities, x) if differences.ACTIVATIONS_KEEP_LOGITS.quietly() else probabilities


def _traceable(output: Any) -> Any:
    """`output`, or where this Keras does not look for the logits that it came from, a tensor that has none."""
    return output if logits_of(output) is None or differences.BACKEND_TRACES_LOGITS() else ops.identity(output)


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Tensor:
    """Of each element. Unlike that of `keras.ops`, it adds `epsilon()` inside the logarithms."""
    output = floating(_traceable(output))
    if from_logits or logits_of(output) is not None:
        return nn.binary_crossentropy(target, output, from_logits)
    kept = ops.clip(output, settings.epsilon, 1 - settings.epsilon)
    return losses.log_loss(cast(target, output.dtype), kept, settings.epsilon)


def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Tensor:
    return nn.categorical_crossentropy(target, _traceable(output), from_logits, axis)


def sparse_categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1, ignore_class: int | None = None
) -> Tensor:
    return keras.losses.sparse_categorical_crossentropy(
        target, _traceable(output), from_logits=from_logits, ignore_class=ignore_class, axis=axis
    )


def batch_normalization(
    x: Any, mean: Any, var: Any, beta: Any, gamma: Any, axis: int = -1, epsilon: float = 1e-3
) -> Tensor:
    """The statistics broadcast against `x`; vectors for a batch of images lie along `axis`."""
    if convert(x).rank == 4 and convert(mean).rank == 1:
        return normalization.frozen_batch_norm(x, axis, mean, var, gamma, beta, epsilon)
    return normalization.standardize(x, mean, var, gamma, beta, epsilon)


def normalize_batch_in_training(
    x: Any, gamma: Any, beta: Any, reduction_axes: Any, epsilon: float = 1e-3
) -> tuple[Tensor, Tensor, Tensor]:
    """The normalized batch, its mean and its variance. As in Keras, that of images is unbiased."""
    x, axes = convert(x), list(reduction_axes)
    mean, variance = ops.moments(x, axes, True)
    scale, offset = (None if part is None else ops.reshape(part, ops.shape(mean)) for part in (gamma, beta))
    normalized = normalization.standardize(x, mean, variance, scale, offset, epsilon)
    if x.rank == 4 and axes == [0, 1, 2]:
        count = ops.cast(ops.size(x) // ops.size(mean), x.dtype)
        variance = variance * count / ops.maximum(count - 1, 1)
    return normalized, ops.squeeze(mean, axes), ops.squeeze(variance, axes)


def conv2d_transpose(
    x: Any,
    kernel: Any,
    output_shape: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Tensor:
    extents = output_shape[2:] if data_format_of(data_format) == "channels_first" else output_shape[1:-1]
    return nn._on_images(ops.conv_transpose, data_format, x, kernel, extents, strides, padding, dilation_rate)


conv3d_transpose = conv2d_transpose


def pool2d(
    x: Any,
    pool_size: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    pool_mode: str = "max",
) -> Tensor:
    pool = nn.max_pool if choice("pool_mode", pool_mode, ("max", "avg")) == "max" else nn.average_pool
    return pool(x, pool_size, strides, padding, data_format)


pool3d = pool2d


def temporal_padding(x: Any, padding: Any = (1, 1)) -> Tensor:
    return keras.layers.ZeroPadding1D(padding, "channels_last").call(convert(x))


def spatial_2d_padding(x: Any, padding: Any = 1, data_format: str | None = None) -> Tensor:
    return keras.layers.ZeroPadding2D(padding, data_format).call(convert(x))


def spatial_3d_padding(x: Any, padding: Any = 1, data_format: str | None = None) -> Tensor:
    return keras.layers.ZeroPadding3D(padding, data_format).call(convert(x))


def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Tensor:
    return keras.layers.UpSampling2D((height_factor, width_factor), data_format, interpolation).call(convert(x))


def resize_volumes(x: Any, depth_factor: int, height_factor: int, width_factor: int, data_format: str) -> Tensor:
    return keras.layers.UpSampling3D((depth_factor, height_factor, width_factor), data_format).call(convert(x))
