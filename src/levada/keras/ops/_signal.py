"""Windows of signals, and Fourier transforms. A complex tensor is a pair of its real and imaginary parts."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.ops._promotion import floating
from levada.nn import spectra


def extract_sequences(x: Any, sequence_length: int, sequence_stride: int) -> Tensor:
    return spectra.frame(x, sequence_length, sequence_stride)


def rfft(x: Any, fft_length: int | None = None) -> tuple[Tensor, ...]:
    x = floating(x)
    return tuple(spectra.real_fourier(x, fft_length or x.dims[-1]))


def stft(
    x: Any, sequence_length: int, sequence_stride: int, fft_length: int, window: Any = "hann", center: bool = True
) -> tuple[Tensor, ...]:
    x, lack = floating(x), fft_length - sequence_length
    if center:
        x = ops.pad(x, [*[(0, 0)] * (x.rank - 1), (fft_length // 2,) * 2], mode="reflect")
    frames = spectra.frame(x, fft_length, sequence_stride)
    if window is None:
        return rfft(frames)
    if isinstance(window, str):
        window = spectra.cosine_window(sequence_length, True, {"hann": 0.0, "hamming": 0.08}[window])
    return rfft(frames * ops.pad(ops.cast(window, x.dtype), [(lack // 2, lack - lack // 2)]))
