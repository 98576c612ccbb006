"""PNG files with all of their bits, converted between kinds of pixel as libpng converts them."""

import io
import struct
import zlib
from typing import Any

import numpy as np

from levada.formats import images

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _COLOUR, _GREY_ALPHA, _COLOUR_ALPHA = 0, 2, 4, 6
_LUMA = np.array([9797, 19234, 3737])
"""The shares of red, green and blue in grey, out of 2**15."""


def decode(content: bytes, channels: int, name: str) -> np.ndarray:
    """Of uint16 if the file has 16 bits, and else of uint8. With 0 `channels`, a colour key adds none."""
    with images.opened(content, name) as image:
        depth, kind = content[24:26]
        pixels = _wide_samples(image, content, kind) if depth == 16 else _samples(image)
    channels = channels or pixels.shape[2]
    colours = 3 if pixels.shape[2] > 2 else 1
    if channels == pixels.shape[2]:
        return pixels
    colour, alpha = pixels[..., :colours], pixels[..., colours:]
    if channels % 2 == 0 and not alpha.size:
        alpha = _keyed_alpha(colour, depth, image.info.get("transparency"))
    if colours == 3 and channels < 3:
        colour = _grey(colour, 0.45455 if "srgb" in image.info else image.info.get("gamma", 1))
    elif colours == 1 and channels > 2:
        colour = colour.repeat(3, -1)
    return np.ascontiguousarray(colour) if channels % 2 else np.dstack([colour, alpha])


def _samples(image: Any) -> np.ndarray:
    if image.mode == "P":
        image = image.convert("RGBA" if "transparency" in image.info else "RGB")
    return np.atleast_3d(image.convert("L") if image.mode == "1" else image)


def _wide_samples(image: Any, content: bytes, kind: int) -> np.ndarray:
    """Pillow's colour images hold 8 bits, so it is asked for the high bytes and for the low ones."""
    from PIL import Image

    def unpacked(source: Any, layout: str) -> np.ndarray:
        source.tile = [(*tile[:3], layout) for tile in source.tile]
        return np.asarray(source)

    if kind == _GREY:
        return np.asarray(image, np.uint16)[..., None]
    if kind == _GREY_ALPHA:
        return unpacked(image, "RGBA").view(">u2").astype(np.uint16)
    low = unpacked(Image.open(io.BytesIO(content)), f"{image.mode};16L")
    return np.asarray(image, np.uint16) << 8 | low


def _keyed_alpha(colour: np.ndarray, depth: int, key: Any) -> np.ndarray:
    """Without a key, TensorFlow fills in the largest value of the file's depth, even if that is below 8 bits."""
    if key is None:
        return np.full((*colour.shape[:2], 1), 2**depth - 1, colour.dtype)
    opaque = np.iinfo(colour.dtype).max
    if depth < 8:
        key = (key & 2**depth - 1) * (opaque // (2**depth - 1))
    return (colour != key).any(-1, keepdims=True) * colour.dtype.type(opaque)


def _grey(colour: np.ndarray, gamma: float) -> np.ndarray:
    """The channels are mixed in linear light, if the file says that they are not."""
    top = np.iinfo(colour.dtype).max
    if abs(gamma - 1) <= 0.05:
        grey = colour @ _LUMA + (2**14 if top > 255 else 0) >> 15
    else:
        linear, encoded = (np.rint(top * np.linspace(0, 1, top + 1) ** x).astype(int) for x in (1 / gamma, gamma))
        grey = np.where(np.ptp(colour, axis=-1), encoded[linear[colour] @ _LUMA + 2**14 >> 15], colour[..., 0])
    return grey.astype(colour.dtype)[..., None]


def encode(pixels: np.ndarray, compression: int = -1) -> bytes:
    if pixels.dtype != np.uint16:
        return images.encode(pixels, "PNG", compress_level=compression)
    height, width, channels = images.checked(pixels).shape
    kind = (_GREY, _GREY_ALPHA, _COLOUR, _COLOUR_ALPHA)[channels - 1]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    header = struct.pack(">2I5B", width, height, 16, kind, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows, compression), b"IEND"
    return SIGNATURE + b"".join((len(x) - 4).to_bytes(4) + x + zlib.crc32(x).to_bytes(4) for x in chunks)
