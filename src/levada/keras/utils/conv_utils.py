"""Keras 2's arithmetic of convolutions, for layers that users write."""

from typing import Any

import numpy as np

from levada.keras.layers._arguments import choice, data_format_of, per_axis


def normalize_tuple(value: Any, n: int, name: str, allow_zero: bool = True) -> tuple[int, ...]:
    return per_axis(name, value, n, least=0 if allow_zero else 1)


def normalize_data_format(value: str | None) -> str:
    return data_format_of(value)


def normalize_padding(value: str) -> str:
    return choice("padding", value.lower(), ("valid", "same", "causal"))


def convert_kernel(kernel: Any) -> np.ndarray:
    """A kernel of Theano's as one of TensorFlow's, and back."""
    choice("the kernel's rank", np.ndim(kernel), (3, 4, 5))
    return np.flip(kernel, tuple(range(np.ndim(kernel) - 2))).copy()


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    if input_length is None:
        return None
    growth = {"same": 0, "causal": 0, "valid": -1, "full": 1}[padding] * (filter_size - 1) * dilation
    return (input_length + growth + stride - 1) // stride


def conv_input_length(output_length: int | None, filter_size: int, padding: str, stride: int) -> int | None:
    if output_length is None:
        return None
    pad = {"same": filter_size // 2, "valid": 0, "full": filter_size - 1}[padding]
    return (output_length - 1) * stride - 2 * pad + filter_size


def deconv_length(
    dim_size: int | None,
    stride_size: int,
    kernel_size: int,
    padding: str,
    output_padding: int | None = None,
    dilation: int = 1,
) -> int | None:
    if dim_size is None:
        return None
    reach = (kernel_size - 1) * dilation + 1
    if output_padding is not None:
        return (conv_input_length(dim_size, reach, padding, stride_size) or 0) + output_padding
    growth = {"same": 0, "valid": max(reach - stride_size, 0), "full": 2 - stride_size - reach}[padding]
    return dim_size * stride_size + growth


def deconv_output_length(
    input_length: int | None,
    filter_size: int,
    padding: str,
    output_padding: int | None = None,
    stride: int = 0,
    dilation: int = 1,
) -> int | None:
    """`deconv_length`, as `tf.keras` spells it."""
    return deconv_length(input_length, stride, filter_size, padding, output_padding, dilation)


def convert_data_format(data_format: str, ndim: int) -> str:
    """TensorFlow's spelling, such as NHWC."""
    axes = "DHW"[5 - ndim :]
    return f"N{axes}C" if data_format_of(data_format) == "channels_last" else f"NC{axes}"
