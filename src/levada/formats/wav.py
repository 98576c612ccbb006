"""WAV files of 16-bit samples."""

import io
import wave

import numpy as np

from levada.formats.errors import UnreadableError

_FULL_SCALE = 32768


def decode(content: bytes, name: str) -> tuple[np.ndarray, int]:
    """Samples in [-1, 1) of shape (time, channels), and how many there are in a second."""
    try:
        with wave.open(io.BytesIO(content)) as file:
            form, frames = file.getparams(), file.readframes(file.getnframes())
    except (wave.Error, EOFError, RuntimeError) as error:
        raise UnreadableError(f"Cannot read {name} as a WAV file: {str(error) or 'it is cut short'}.") from error
    if form.sampwidth != 2:
        raise UnreadableError(f"{name} has samples of {8 * form.sampwidth} bits, but only 16 can be read.")
    if len(frames) != 2 * form.nchannels * form.nframes:
        raise UnreadableError(f"{name} is cut short: it lacks some of its {form.nframes} samples.")
    return np.frombuffer(frames, np.int16).reshape(-1, form.nchannels) / np.float32(_FULL_SCALE), form.framerate


def encode(samples: np.ndarray, rate: int) -> bytes:
    scaled = samples.astype(np.float64) * _FULL_SCALE
    whole = np.trunc(scaled + np.copysign(0.5, scaled)).clip(-_FULL_SCALE, _FULL_SCALE - 1)
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((samples.shape[1], 2, rate, len(samples), "NONE", ""))
        file.writeframes(whole.astype(np.int16).tobytes())
    return buffer.getvalue()
