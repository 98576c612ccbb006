"""Starting values for weights. Each draws from a random key."""

import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor

TRUNCATED_DEVIATION = 0.87962566103423978
"""The standard deviation of the standard normal, cut to [-2, 2]."""


def fans(shape: Dims, input_axes: Any = None, output_axes: Any = None) -> tuple[int, int]:
    """How many inputs and outputs meet at a unit. By default, a kernel's last axes are (inputs, outputs)."""
    if input_axes is not None and output_axes is not None:
        return math.prod(shape[axis] for axis in input_axes), math.prod(shape[axis] for axis in output_axes)
    if len(shape) < 2:
        return math.prod(shape), math.prod(shape)
    taps = math.prod(shape[:-2])
    return shape[-2] * taps, shape[-1] * taps


def with_variance(key: Tensor, shape: Dims, dtype: Any, variance: float, distribution: str) -> Tensor:
    """Values of mean 0. `distribution` is uniform, normal or truncated_normal."""
    if distribution == "uniform":
        return (ops.random.uniform(key, shape, dtype) * 2 - 1) * math.sqrt(3 * variance)
    if distribution == "normal":
        return ops.random.normal(key, shape, dtype) * math.sqrt(variance)
    return ops.random.truncated_normal(key, shape, dtype) * (math.sqrt(variance) / TRUNCATED_DEVIATION)


def bilinear(size: int) -> np.ndarray:
    """Caffe's and MXNet's filter, with which a transposed convolution of stride `ceil(size / 2)` interpolates."""
    stride = math.ceil(size / 2)
    centre = stride - (1 + stride % 2) / 2  # For some sizes, this is half a step from the middle.
    tent = 1 - abs(np.arange(size) - centre) / stride
    return np.outer(tent, tent)


def orthogonal(key: Tensor, shape: Dims, dtype: Any) -> Tensor:
    """As a matrix whose columns are the last axis, it is orthonormal along its shorter side."""
    if len(shape) < 2:
        raise ValueError(f"The orthogonal initializer needs two axes or more, not shape {shape}.")
    rows, columns = math.prod(shape[:-1]), shape[-1]

    def orthonormalize(matrix: np.ndarray) -> np.ndarray:
        q, r = np.linalg.qr(matrix)
        q = q * np.sign(np.diag(r))  # Without this, the signs that QR picks would bias the draw.
        return (q.T if rows < columns else q).reshape(shape)

    noise = ops.random.normal(key, (max(rows, columns), min(rows, columns)))
    return ops.cast(ops.host_call(orthonormalize, [noise], [TensorType(noise.dtype, shape)], pure=True)[0], dtype)
