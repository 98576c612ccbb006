"""Short-time spectra of signals along their last axis.

A Fourier transform is a product with a matrix here. For frames of up to a few thousand samples that is as fast as
an FFT on the matrix kernels, and it compiles and differentiates.
"""

import functools
from typing import Any

import numpy as np

from levada import ops
from levada.core import sizes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor

LONGEST = 8192
"""The most samples in one Fourier transform."""


def cosine_window(length: int, periodic: bool, floor: float) -> np.ndarray:
    """Hann's window if `floor` is 0, and Hamming's if it is 0.08. Only one of even length is periodic."""
    period = length - 1 + (periodic and length % 2 == 0)
    return 1 - (1 - floor) * (1 + np.cos(2 * np.pi * np.arange(length) / period)) / 2 if length > 1 else np.ones(1)


def frame(signal: Any, length: int, step: int, pad_end: bool = False, pad_value: Any = 0) -> Tensor:
    """Windows of the last axis, as (..., frames, length)."""
    signal = convert(signal)
    if (size := signal.dims[-1]) is None:
        result = signal.type.with_shape((*signal.dims[:-1], None, length))
        return defer(frame, (signal, length, step, pad_end, pad_value), result)
    count = sizes.maximum(sizes.ceil_div(size if pad_end else size - length + 1, step), 0)
    if pad_end:
        lack = sizes.maximum((count - 1) * step + length - size, 0)
        signal = ops.pad(signal, [*[(0, 0)] * (signal.rank - 1), (0, lack)], pad_value)
    return ops.gather(signal, ops.iota(count)[:, None] * step + ops.iota(length), -1)


@functools.lru_cache(maxsize=8)
def _fourier_matrix(samples: int, length: int, dtype: np.dtype) -> Tensor:
    angles = np.outer(np.arange(samples), np.arange(length // 2 + 1)) % length * (-2 * np.pi / length)
    return Tensor.of(np.concatenate([np.cos(angles), np.sin(angles)], 1).astype(dtype))


def real_fourier(x: Any, length: int) -> list[Tensor]:
    """The real and the imaginary parts of the first half of the transform of `x`, cut or padded to `length`."""
    if length > LONGEST:
        raise ShapeError(f"fft_length can be at most {LONGEST}, but is {length}.")
    x = ops.slice_axis(x, -1, 0, length)
    return ops.split(ops.tensordot(x, _fourier_matrix(x.dims[-1], length, x.dtype.numpy), 1), 2, -1)


def fourier(real: Tensor, imaginary: Tensor) -> list[Tensor]:
    """The whole transform of a complex signal. Swapping the parts before and after inverts it."""
    length = real.dims[-1]
    mirrored = np.minimum(np.arange(length), length - np.arange(length))
    signs = convert(np.where(np.arange(length) > length // 2, -1, 1), real.dtype)
    (a, b), (c, d) = (
        [ops.gather(x, mirrored, -1) for x in real_fourier(part, length)] for part in (real, imaginary)
    )
    return [a - d * signs, b * signs + c]


def inverse_real_fourier(real: Tensor, imaginary: Tensor, length: int) -> Tensor:
    """The signal of `length` samples whose transform begins so."""
    if length > LONGEST:
        raise ShapeError(f"fft_length can be at most {LONGEST}, but is {length}.")
    bins = np.arange(length // 2 + 1)
    weights = convert(np.where((bins == 0) | (2 * bins == length), 1, 2) / length, real.dtype)
    widths = [*[(0, 0)] * (real.rank - 1), (0, len(bins))]
    parts = [ops.pad(x, widths)[..., : len(bins)] * weights for x in (real, imaginary)]
    return ops.tensordot(ops.concat(parts, -1), _fourier_matrix(length, length, real.dtype.numpy), (-1, -1))


def overlap_add(frames: Tensor, step: int) -> Tensor:
    """The sum of frames of shape (..., count, length) that start `step` apart."""
    count, length = ops.dims_of(frames)[-2:]
    places = ops.flatten(ops.iota(count)[:, None] * step + ops.iota(length))
    samples = ops.move_axis(ops.flatten(frames, frames.rank - 2), -1, 0)
    return ops.move_axis(ops.segment_reduce("sum", samples, places, (count - 1) * step + length), 0, -1)


def mel_matrix(bands: int, bins: int, sample_rate: float, lowest: float, highest: float) -> np.ndarray:
    """The share of each spectrogram bin in each of the triangular bands, which are evenly spaced in mels."""
    if not 0 <= lowest < highest <= sample_rate / 2:
        raise ValueError(f"The bands must lie between 0 and {sample_rate / 2} Hz, not from {lowest} to {highest}.")
    mels = np.log1p(np.linspace(0, sample_rate / 2, bins) / 700)[:, None]
    edges, spacing = np.linspace(np.log1p(lowest / 700), np.log1p(highest / 700), bands + 2, retstep=True)
    return (1 - abs(mels - edges[1:-1]) / spacing).clip(0)


def cepstrum(log_mels: Any) -> Tensor:
    """The second kind of cosine transform, scaled as HTK does."""
    log_mels = convert(log_mels)
    count = log_mels.dims[-1]
    basis = np.cos(np.pi * np.outer(np.arange(count) + 0.5, np.arange(count)) / count) * (2 / count) ** 0.5
    return ops.tensordot(log_mels, convert(basis, log_mels.dtype), 1)
