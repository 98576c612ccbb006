"""Image files as arrays of (height, width, channels). Other threads run while Pillow decodes."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from levada.core.errors import InvalidArgumentError
from levada.formats.errors import UnreadableError

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "PPM", "TIFF")
MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
"""Pillow's name for each number of channels."""


@contextmanager
def opened(source: bytes | str | os.PathLike[str] | io.IOBase, name: str) -> Iterator[Any]:
    """A Pillow image. Whatever goes wrong in decoding it, within the block, is reported as a fault of `name`."""
    from PIL import Image

    if not isinstance(source, bytes):
        with open(source, "rb") if isinstance(source, str | os.PathLike) else io.BytesIO(source.read()) as file:
            source = file.read()
    try:
        yield Image.open(io.BytesIO(source), formats=FORMATS)
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        unknown = isinstance(error, Image.UnidentifiedImageError)
        cause = f"its {len(source)} bytes are in none of {', '.join(FORMATS)}" if unknown else error
        raise UnreadableError(f"Cannot read {name} as an image: {cause}.") from error


def converted(image: Any, mode: str) -> Any:
    """The image, decoded, in one of MODES."""
    from PIL import Image

    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8 rather than scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode == "P" and image.has_transparency_data:
        image = image.convert("RGBA")
    image.load()
    return image if image.mode == mode else image.convert(mode)


def pixels_of(image: Any, channels: int) -> np.ndarray:
    """With 0 `channels`, as many as the image has."""
    channels = channels or (1 if image.mode[0] in "1LI" else 3) + image.has_transparency_data
    return np.asarray(converted(image, MODES[channels])).reshape(image.height, image.width, channels)


def decode(content: bytes, channels: int, name: str, wide: bool = False, frames: bool = False) -> np.ndarray:
    """With 0 `channels`, as many as the file has. The values are uint16 if `wide`, and else uint8.

    With `frames`, a GIF gives all of its frames, along a further first axis.
    """
    from PIL import ImageSequence

    if channels not in (0, *MODES):
        raise InvalidArgumentError(f"An image has 1 to 4 channels, not {channels}.")
    with opened(content, name) as image:
        if wide and image.mode.startswith("I") and channels < 2:
            return np.asarray(image, np.uint16)[..., None]
        if image.format == "GIF":
            channels = channels or 3
        elif channels == 1:
            image.draft("L", None)  # A JPEG holds its own grey values.
        if frames and image.format == "GIF":
            pixels = np.stack([pixels_of(frame, channels) for frame in ImageSequence.Iterator(image)])
        else:
            pixels = pixels_of(image, channels)
    return pixels * np.uint16(257) if wide else pixels


def frames_of(image: Any, channels: int) -> Iterator[np.ndarray]:
    """Each frame of a GIF, drawn over those before it on black. As in TensorFlow, none is ever disposed of."""
    from PIL import ImageSequence

    canvas = np.zeros((image.height, image.width, 4), np.uint8)
    canvas[..., 3] = 255
    frame: Any
    for frame in ImageSequence.Iterator(image):
        left, top, right, bottom = frame.dispose_extent
        drawn = pixels_of(frame, 4)[top:bottom, left:right]
        np.copyto(canvas[top:bottom, left:right], drawn, where=drawn[..., 3:] > 0)
        frame.dispose = None
        yield pixels_of(to_pillow(canvas), channels or 3).copy()


def as_stored(bitmap: Any, content: bytes) -> Any:
    """A BMP as TensorFlow reads it: with indices in place of a palette's colours, and a fourth byte as alpha."""
    from PIL import Image

    if bitmap.mode == "P":
        return Image.fromarray(np.asarray(bitmap))
    _, _, offset, (layout, *order) = bitmap.tile[0]
    return (
        Image.frombytes("RGBA", bitmap.size, content[offset:], "raw", "BGRA", *order)
        if layout == "BGRX"
        else bitmap
    )


def checked(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim != 3 or pixels.shape[2] not in MODES:
        raise InvalidArgumentError(f"An image has shape (height, width, 1 to 4 channels), not {pixels.shape}.")
    return pixels


def to_pillow(pixels: np.ndarray) -> Any:
    from PIL import Image

    return Image.fromarray(pixels[..., 0] if checked(pixels).shape[2] == 1 else pixels)


def encode(pixels: np.ndarray, format: str, **options: Any) -> bytes:
    """`format` and `options` are Pillow's."""
    file = io.BytesIO()
    to_pillow(pixels).save(file, format, **options)
    return file.getvalue()
