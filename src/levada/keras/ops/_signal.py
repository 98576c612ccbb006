"""Windows of signals, and Fourier transforms. A complex tensor is a pair of its real and imaginary parts."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import choice, count
from levada.keras.ops._promotion import cast, floating, promoted
from levada.nn import spectra


def extract_sequences(x: Any, sequence_length: int, sequence_stride: int) -> Tensor:
    return spectra.frame(x, sequence_length, sequence_stride)


def rfft(x: Any, fft_length: int | None = None) -> tuple[Tensor, ...]:
    x = floating(x)
    return tuple(spectra.real_fourier(x, fft_length or x.dims[-1]))


def _parts(x: Any) -> list[Tensor]:
    if not isinstance(x, list | tuple) or len(x) != 2:
        raise ValueError(f"A complex signal is a pair of its real and its imaginary parts, not {x!r}.")
    real, imaginary = promoted(*x, at_least=float)
    if not real.shape.is_compatible_with(imaginary.shape):
        raise ShapeError(f"The real part has shape {real.dims}, but the imaginary part {imaginary.dims}.")
    return [real, imaginary]


def irfft(x: Any, fft_length: int | None = None) -> Tensor:
    real, imaginary = _parts(x)
    return spectra.inverse_real_fourier(real, imaginary, fft_length or 2 * (real.dims[-1] - 1))


def fft(x: Any) -> tuple[Tensor, ...]:
    return tuple(spectra.fourier(*_parts(x)))


def fft2(x: Any) -> tuple[Tensor, ...]:
    for _ in range(2):
        x = tuple(ops.move_axis(part, -1, -2) for part in fft(x))
    return tuple(x)


def ifft2(x: Any) -> tuple[Tensor, ...]:
    imaginary, real = fft2(_parts(x)[::-1])
    size = real.dims[-1] * real.dims[-2]
    return real / size, imaginary / size


def _window(window: Any, length: int, fft_length: int, dtype: Any) -> Tensor:
    """In the middle of `fft_length` samples."""
    if isinstance(window, str):
        window = spectra.cosine_window(
            length, True, 0.0 if choice("window", window, ("hann", "hamming")) == "hann" else 0.08
        )
    lack = fft_length - length
    return ops.pad(ops.cast(window, dtype), [(lack // 2, lack - lack // 2)])


def stft(
    x: Any, sequence_length: int, sequence_stride: int, fft_length: int, window: Any = "hann", center: bool = True
) -> tuple[Tensor, ...]:
    x, sequence_stride = floating(x), count("sequence_stride", sequence_stride)
    if center:
        x = ops.pad(x, [*[(0, 0)] * (x.rank - 1), (fft_length // 2,) * 2], mode="reflect")
    frames = spectra.frame(x, fft_length, sequence_stride)
    return rfft(frames if window is None else frames * _window(window, sequence_length, fft_length, x.dtype))


def istft(
    x: Any,
    sequence_length: int,
    sequence_stride: int,
    fft_length: int,
    length: int | None = None,
    window: Any = "hann",
    center: bool = True,
) -> Tensor:
    frames = irfft(x, fft_length)
    if window is not None:
        weights = _window(window, sequence_length, fft_length, frames.dtype)
        phases = np.arange(fft_length) % sequence_stride
        frames = frames * weights / ops.gather(ops.bincount(phases, sequence_stride, weights**2), phases)
    start = fft_length // 2 if center else 0
    return spectra.overlap_add(frames, sequence_stride)[
        ..., start : (-start or None) if length is None else start + length
    ]


def correlate(x1: Any, x2: Any, mode: str = "valid") -> Tensor:
    """Of two vectors."""
    a, b = promoted(x1, x2, at_least=float)
    n, m = ops.dims_of(a)[0], b.dims[0]
    if choice("mode", mode, ("valid", "same", "full")) != "valid":
        a = ops.pad(a, [(m - 1, m - 1)])
    full = ops.flatten(ops.conv(a[None, :, None], b[:, None, None]))
    if mode != "same":
        return full
    start = (ops.minimum(n, m) - 1) // 2
    return ops.gather(full, start + ops.iota(ops.maximum(n, m)))


def _of_length(window: Any, length: Any, *args: Any) -> Tensor:
    return cast(window(int(length), *args), settings.floatx)


def bartlett(x: Any) -> Tensor:
    return _of_length(np.bartlett, x)


def blackman(x: Any) -> Tensor:
    return _of_length(np.blackman, x)


def hamming(x: Any) -> Tensor:
    return _of_length(np.hamming, x)


def hanning(x: Any) -> Tensor:
    return _of_length(np.hanning, x)


def kaiser(x: Any, beta: float) -> Tensor:
    return _of_length(np.kaiser, x, float(beta))
