"""WAV files."""

from typing import Any, NamedTuple

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.data import decoding
from levada.data.files import STRING
from levada.formats import wav
from levada.tf._conventions import op

lazy.attach(__name__)


class DecodeWav(NamedTuple):
    audio: Tensor
    sample_rate: Tensor


@op
def decode_wav(
    contents: Any, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> DecodeWav:
    sizes = (None if size == -1 else size for size in (desired_channels, desired_samples))
    return DecodeWav(*decoding.decode_wav(contents, *sizes))


@op
def encode_wav(audio: Any, sample_rate: Any, name: str | None = None) -> Tensor:
    inputs = [ops.ensure_shape(audio, (None, None)), sample_rate]
    return ops.host_call(lambda sound, rate: wav.encode(sound, int(rate)), inputs, [STRING], pure=True)[0]
