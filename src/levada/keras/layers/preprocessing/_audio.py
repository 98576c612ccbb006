"""Spectrograms."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.layers._arguments import count
from levada.keras.layers._base import BuiltinLayer
from levada.keras.ops._signal import stft
from levada.nn import spectra


class MelSpectrogram(BuiltinLayer):
    """From (..., samples) to (..., bands, frames). `top_db` counts down from the loudest value of the batch."""

    def __init__(
        self,
        fft_length: int = 2048,
        sequence_stride: int = 512,
        sequence_length: int | None = None,
        window: Any = "hann",
        sampling_rate: int = 16000,
        num_mel_bins: int = 128,
        min_freq: float = 20.0,
        max_freq: float | None = None,
        power_to_db: bool = True,
        top_db: float = 80.0,
        mag_exp: float = 2.0,
        min_power: float = 1e-10,
        ref_power: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sequence_length, self.sequence_stride = sequence_length or fft_length, sequence_stride
        self.fft_length, self.window = count("fft_length", fft_length, self.sequence_length), window
        self.sampling_rate, self.num_mel_bins = sampling_rate, num_mel_bins
        self.min_freq, self.max_freq = min_freq, max_freq or sampling_rate // 2
        self.power_to_db, self.top_db, self.mag_exp = power_to_db, top_db, mag_exp
        self.min_power, self.ref_power = min_power, ref_power

    def _decibels(self, power: Any) -> Tensor:
        return 10 * ops.log10(ops.maximum(ops.cast(power, self.compute_dtype), self.min_power))

    def call(self, inputs: Tensor) -> Tensor:
        signal = ops.cast(inputs, self.compute_dtype)
        real, imaginary = stft(signal, self.sequence_length, self.sequence_stride, self.fft_length, self.window)
        bands = spectra.mel_matrix(
            self.num_mel_bins, real.dims[-1], self.sampling_rate, self.min_freq, self.max_freq
        )
        power = ops.tensordot((real**2 + imaginary**2) ** (self.mag_exp / 2), ops.cast(bands, real.dtype), 1)
        if self.power_to_db:
            power = self._decibels(power) - self._decibels(abs(self.ref_power))
            power = ops.maximum(power, ops.reduce_max(power) - self.top_db)
        return ops.move_axis(power, -1, -2)
