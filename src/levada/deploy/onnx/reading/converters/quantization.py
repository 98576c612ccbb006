"""Ops on integers that stand for floats. They give the quantized model's numbers, but are no faster than floats."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.converters import products, windows
from levada.deploy.onnx.reading.registry import Ints, Statistic, converts
from levada.nn.convolution import add_bias
from levada.nn.normalization import with_rank


def _spread(parameter: Statistic, x: Tensor, axis: int, block_size: int = 0) -> Tensor:
    """A scale or a zero point, ready to broadcast. It is for all of `x`, or each place or block along an axis."""
    if parameter.type.size == 1:
        return ops.reshape(parameter, ())
    if block_size:
        return ops.slice_axis(ops.repeat_each(parameter, block_size, axis), axis, 0, x.dims[axis])
    return with_rank(parameter, x.rank - axis % x.rank) if parameter.rank == 1 else parameter.as_tensor()


def _centred(
    x: Tensor, zero: Tensor | None, axis: int, dtype: DType = dtypes.float64, block_size: int = 0
) -> Tensor:
    """Sums of products of bytes are exact in float64, for which there are kernels."""
    y = ops.cast(x, dtype)
    return y if zero is None else y - ops.cast(_spread(zero, x, axis, block_size), dtype)


def _rounded(steps: Tensor, zero: Any, dtype: DType) -> Tensor:
    return ops.saturate_cast(ops.cast(ops.rint(steps), dtypes.float32) + ops.cast(zero, dtypes.float32), dtype)


@converts("QuantizeLinear")
def quantize(
    x: Tensor,
    scale: Statistic,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: DType | None = None,
    precision: DType | None = None,
    saturate: int = 1,
) -> Tensor:
    """`saturate` concerns only floats of 8 bits, which are refused."""
    precision = precision or scale.dtype
    steps = ops.cast(x, precision) / ops.cast(_spread(scale, x, axis, block_size), precision)
    if zero is None:
        return _rounded(steps, 0, output_dtype or dtypes.uint8)
    return _rounded(steps, _spread(zero, x, axis, block_size), zero.dtype)


@converts("DequantizeLinear")
def dequantize(
    x: Tensor,
    scale: Statistic,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: DType | None = None,
) -> Tensor:
    factor = ops.cast(_spread(scale, x, axis, block_size), dtypes.float32)
    return ops.cast(_centred(x, zero, axis, dtypes.float32, block_size) * factor, output_dtype or scale.dtype)


@converts("MatMulInteger")
def integer_matmul(a: Tensor, b: Tensor, a_zero: Tensor | None = None, b_zero: Tensor | None = None) -> Tensor:
    return ops.cast(products.matmul(_centred(a, a_zero, -2), _centred(b, b_zero, -1)), dtypes.int32)


@converts("QLinearMatMul")
def quantized_matmul(
    a: Tensor,
    a_scale: Statistic,
    a_zero: Tensor,
    b: Tensor,
    b_scale: Statistic,
    b_zero: Tensor,
    scale: Statistic,
    zero: Tensor,
) -> Tensor:
    y = integer_matmul(a, b, a_zero, b_zero)
    factor = _spread(a_scale, a, -2) * _spread(b_scale, b, -1) / _spread(scale, y, -2)
    return _rounded(
        ops.cast(y, dtypes.float32) * ops.cast(factor, dtypes.float32), _spread(zero, y, -2), zero.dtype
    )


@converts("ConvInteger")
def integer_conv(
    x: Tensor,
    w: Tensor,
    x_zero: Tensor | None = None,
    w_zero: Tensor | None = None,
    *,
    auto_pad: windows.AutoPad = "NOTSET",
    dilations: Ints = (),
    group: int = 1,
    kernel_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    x, w = _centred(x, x_zero, 1), _centred(w, w_zero, 0)
    y = windows.conv(
        x,
        w,
        auto_pad=auto_pad,
        dilations=dilations,
        group=group,
        kernel_shape=kernel_shape,
        pads=pads,
        strides=strides,
    )
    return ops.cast(y, dtypes.int32)


@converts("QLinearConv")
def quantized_conv(
    x: Tensor,
    x_scale: Statistic,
    x_zero: Tensor,
    w: Tensor,
    w_scale: Statistic,
    w_zero: Tensor,
    scale: Statistic,
    zero: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: windows.AutoPad = "NOTSET",
    dilations: Ints = (),
    group: int = 1,
    kernel_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    moves: dict[str, Any] = {"dilations": dilations, "kernel_shape": kernel_shape, "pads": pads, "strides": strides}
    y = add_bias(integer_conv(x, w, x_zero, w_zero, auto_pad=auto_pad, group=group, **moves), bias, True)
    factor = _spread(x_scale, x, 1) * _spread(w_scale, y, 1) / _spread(scale, y, 1)
    return _rounded(ops.cast(y, dtypes.float32) * factor, _spread(zero, y, 1), zero.dtype)
