"""Ops that decode the contents of image and sound files."""

from functools import partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data.files import origin
from levada.formats import images, jpeg, png, wav

# glibc hands freed memory back to the system once it exceeds twice the largest block freed so far. Faulting it in
# again for each image takes as long as decoding does. So free one large block, whose pages are never touched.
np.empty(24 << 20, np.uint8)


def _one_string(contents: Any) -> Tensor:
    contents = convert(contents, dtypes.string)
    if contents.type.shape:
        raise ShapeError(f"The contents of a file are one string, but these have shape {contents.shape}.")
    return contents


def decode_image(
    contents: Any,
    channels: int,
    dtype: DType = dtypes.uint8,
    frames: bool = False,
    fast: bool = True,
    smooth: bool = True,
) -> Tensor:
    """As uint8, uint16 or float32. `fast` and `smooth` are those of `jpeg.decode`.

    With `frames`, a GIF or a WebP has a further first axis, and so the rank is not known beforehand.
    """
    if channels not in (0, *images.MODES):
        raise InvalidArgumentError(f"An image has 1 to 4 channels, not {channels}.")
    decode = partial(_decode_pixels, int(channels), dtype, frames, fast, smooth)
    result = TensorType(dtype, None if frames else (None, None, channels or None))
    return ops.host_call(decode, [_one_string(contents)], [result], pure=True)[0]


def _decode_pixels(channels: int, dtype: DType, frames: bool, fast: bool, smooth: bool, string: np.ndarray) -> Any:
    name = origin(content := string.item())
    if is_png := content.startswith(png.SIGNATURE):
        pixels = png.decode(content, channels, name)
    elif content.startswith(jpeg.SIGNATURE):
        pixels = jpeg.decode(content, channels, name, fast, smooth)
    else:
        pixels = _other_pixels(content, channels, name, frames)
    if dtype.is_floating:
        return pixels * np.float32(1 / np.iinfo(pixels.dtype).max)
    if pixels.dtype == dtype.numpy:
        return pixels
    return (pixels >> 8).astype(np.uint8) if dtype is dtypes.uint8 else pixels * np.uint16(257 if is_png else 256)


def _other_pixels(content: bytes, channels: int, name: str, frames: bool) -> np.ndarray:
    from PIL import ImageSequence

    with images.opened(content, name) as image:
        if image.format == "GIF":
            each = images.frames_of(image, channels)
        elif image.format == "WEBP":
            each = (images.pixels_of(frame, channels) for frame in ImageSequence.Iterator(image))
        else:
            return images.pixels_of(images.as_stored(image, content) if image.format == "BMP" else image, channels)
        return np.stack(list(each)) if frames else next(each)


def _decode_image(channels: int, is_deep: bool, frames: bool, string: np.ndarray) -> np.ndarray:
    """What the graph files of the first release hold: Pillow's own conversions."""
    return images.decode(content := string.item(), channels, origin(content), is_deep, frames)


def jpeg_shape(contents: Any, dtype: DType) -> Tensor:
    return ops.host_call(_jpeg_shape, [_one_string(contents)], [TensorType(dtype, (3,))], pure=True)[0]


def _jpeg_shape(string: np.ndarray) -> np.ndarray:
    return np.array(jpeg.shape(content := string.item(), origin(content)))


def decode_wav(contents: Any, channels: int | None = None, samples: int | None = None) -> tuple[Tensor, ...]:
    """The sound and its rate. Missing samples are zeros, and missing channels repeat the last."""
    results = [TensorType(dtypes.float32, (samples, channels)), TensorType(dtypes.int32, ())]
    return ops.host_call(partial(_decode_wav, channels, samples), [_one_string(contents)], results, pure=True)


def _decode_wav(channels: int | None, samples: int | None, string: np.ndarray) -> tuple[np.ndarray, int]:
    sound, rate = wav.decode(string.item(), origin(string.item()))
    if samples is not None:
        sound = np.pad(sound[:samples], [(0, max(0, samples - len(sound))), (0, 0)])
    return sound if channels is None else sound.take(range(channels), 1, mode="clip"), rate
