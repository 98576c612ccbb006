"""Spectra of sound."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.nn import spectra
from levada.tf._conventions import op

lazy.attach(__name__)


@op
def hann_window(
    window_length: Any, periodic: bool = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    return convert(spectra.cosine_window(int(window_length), periodic, 0), dtype)


@op
def hamming_window(
    window_length: Any, periodic: bool = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    return convert(spectra.cosine_window(int(window_length), periodic, 0.08), dtype)


@op
def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    frames = spectra.frame(ops.move_axis(signal, axis, -1), int(frame_length), int(frame_step), pad_end, pad_value)
    axis %= frames.rank - 1
    return ops.move_axis(ops.move_axis(frames, -1, axis), -1, axis)


@op
def rfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    x = convert(input_tensor, None if isinstance(input_tensor, Operand) else dtypes.float32)
    (length,) = x.dims[-1:] if fft_length is None else ops.integers(fft_length) or ()
    return ops.make_complex(*spectra.real_fourier(x, length))


@op
def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Callable[..., Any] | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    frames = frame(signals, frame_length, frame_step, pad_end)
    if window_fn is not None:
        frames = frames * window_fn(frame_length, dtype=frames.dtype)
    return rfft(frames, 1 << (int(frame_length) - 1).bit_length() if fft_length is None else fft_length)


@op
def linear_to_mel_weight_matrix(
    num_mel_bins: Any = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    bands, bins = int(num_mel_bins), ops.integer(num_spectrogram_bins) or int(num_spectrogram_bins)
    return convert(spectra.mel_matrix(bands, bins, float(sample_rate), lower_edge_hertz, upper_edge_hertz), dtype)


@op
def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: Any, name: str | None = None) -> Tensor:
    return spectra.cepstrum(log_mel_spectrograms)
