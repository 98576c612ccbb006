"""Reading, resizing and cropping images of shape (height, width, channels). A `size` is (width, height)."""

import math
import os
import random
from pathlib import Path
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.formats import images
from levada.mx import nd
from levada.mx._arrays import invoke
from levada.mx._files import array_kind
from levada.mx.base import ArgumentError, choose
from levada.nn import opencv


def _decoded(content: bytes, name: str, flag: int, to_rgb: bool) -> Any:
    pixels = images.decode(content, 3 if flag else 1, name)
    return array_kind()._of(pixels if to_rgb else np.ascontiguousarray(pixels[..., ::-1]))


def imdecode(buf: Any, flag: int = 1, to_rgb: bool = True) -> Any:
    """A `flag` of 0 gives one grey channel."""
    return _decoded(
        bytes(buf if isinstance(buf, bytes | bytearray) else np.asarray(buf, np.uint8)), "these bytes", flag, to_rgb
    )


def imread(filename: str | os.PathLike[str], flag: int = 1, to_rgb: bool = True) -> Any:
    """Read an image file as an array of bytes, with its channels last."""
    return _decoded(Path(filename).read_bytes(), str(filename), flag, to_rgb)


def _get_interp_method(interp: int, sizes: Any = ()) -> int:
    """`sizes` are the old height and width, and then the new."""
    if choose("interp", interp, (0, 1, 2, 3, 4, 9, 10)) == 9:
        changes = np.subtract(sizes[2:], sizes[:2])
        return 2 if (changes > 0).all() else 3 if (changes < 0).all() else 1
    return random.randrange(5) if interp == 10 else interp


def imresize(src: Any, w: int, h: int, interp: int = 1) -> Any:
    """`interp` is OpenCV's number for the method; 9 chooses by the sizes, and 10 at random."""
    method = _get_interp_method(interp, (*src.shape[-3:-1], h, w))
    return invoke(opencv.resize, (src, h, w, opencv.METHODS[method]))


def resize_short(src: Any, size: int, interp: int = 2) -> Any:
    height, width = src.shape[-3:-1]
    short = min(height, width)
    return imresize(src, size * width // short, size * height // short, interp)


def scale_down(src_size: tuple[int, int], size: tuple[int, int]) -> tuple[int, int]:
    """The largest size of the same proportions that fits."""
    width, height = map(float, size)
    if src_size[1] < height:
        width, height = width * src_size[1] / height, src_size[1]
    if src_size[0] < width:
        width, height = src_size[0], height * src_size[0] / width
    return int(width), int(height)


def fixed_crop(src: Any, x0: int, y0: int, w: int, h: int, size: Any = None, interp: int = 2) -> Any:
    if min(x0, y0) < 0 or y0 + h > src.shape[-3] or x0 + w > src.shape[-2]:
        raise ShapeError(f"A crop of {w}x{h} at ({x0}, {y0}) does not lie in an image of shape {src.shape}.")
    part = src[..., y0 : y0 + h, x0 : x0 + w, :]
    return part if size is None or tuple(size) == (w, h) else imresize(part, size[0], size[1], interp)


def _crop(src: Any, size: Any, interp: int, place: Any, extent: Any = None) -> tuple[Any, tuple[int, ...]]:
    height, width = src.shape[-3:-1]
    w, h = extent or scale_down((width, height), size)
    x0, y0 = place(width - w), place(height - h)
    return fixed_crop(src, x0, y0, w, h, size, interp), (x0, y0, w, h)


def _anywhere(room: int) -> int:
    return random.randint(0, room)


def center_crop(src: Any, size: Any, interp: int = 2) -> tuple[Any, tuple[int, ...]]:
    return _crop(src, size, interp, lambda room: room // 2)


def random_crop(src: Any, size: Any, interp: int = 2) -> tuple[Any, tuple[int, ...]]:
    return _crop(src, size, interp, _anywhere)


def random_size_crop(src: Any, size: Any, area: Any, ratio: Any, interp: int = 2) -> tuple[Any, tuple[int, ...]]:
    """A crop with a share of the area and an aspect ratio from these ranges; after ten misses, the middle."""
    height, width = src.shape[-3:-1]
    for _ in range(10):
        pixels = random.uniform(*((area, 1.0) if np.isscalar(area) else area)) * height * width
        aspect = math.exp(random.uniform(*map(math.log, ratio)))
        w, h = round(math.sqrt(pixels * aspect)), round(math.sqrt(pixels / aspect))
        if 0 < w <= width and 0 < h <= height:
            return _crop(src, size, interp, _anywhere, (w, h))
    return center_crop(src, size, interp)


def color_normalize(src: Any, mean: Any, std: Any = None) -> Any:
    """It changes `src` itself."""
    if mean is not None:
        src -= mean
    if std is not None:
        src /= std
    return src


def copyMakeBorder(
    src: Any, top: int, bot: int, left: int, right: int, type: int = 0, value: float = 0, values: Any = None
) -> Any:
    """`type` is OpenCV's number for what fills the border: 0 for `value`, or for `values` by channel."""
    mode = choose("type", type, dict(enumerate(["constant", "edge", "symmetric", "wrap", "reflect"])))
    pixels, (height, width) = np.pad(src.asnumpy(), [(top, bot), (left, right), (0, 0)], mode), src.shape[:2]
    if mode == "constant":
        pixels[:] = value if values is None else values
        pixels[top : top + height, left : left + width] = src.asnumpy()
    return src._of(pixels, src.context)


def imrotate(src: Any, rotation_degrees: Any, zoom_in: bool = False, zoom_out: bool = False) -> Any:
    """Turns images of float32 with their channels first. Zooming in leaves no corner empty."""
    if zoom_in and zoom_out:
        raise ArgumentError("imrotate cannot both `zoom_in` and `zoom_out`.")
    if src.dtype != np.float32 or src.ndim not in (3, 4):
        raise ShapeError(f"imrotate takes images of float32, not {np.dtype(src.dtype)} of shape {src.shape}.")
    batch, (height, width) = src.reshape((-1, *src.shape[-3:])), src.shape[-2:]
    angles = np.radians(np.asarray(rotation_degrees))
    if angles.shape not in ((), src.shape[:-3]):
        raise ShapeError(f"imrotate: angles of shape {angles.shape} do not fit images of shape {src.shape}.")
    cos, sin = (function(np.broadcast_to(angles, len(batch))) for function in (np.cos, np.sin))
    spread = abs(cos) + abs(sin) * max(height / width, width / height)
    aspect = (height - 1) / (width - 1)
    matrices = np.array([cos, -sin * aspect, 0 * cos, sin / aspect, cos, 0 * cos]) * spread ** (zoom_out - zoom_in)
    return nd.SpatialTransformer(batch, nd.array(matrices.T), (height, width)).reshape(src.shape)


def random_rotate(src: Any, angle_limits: Any, zoom_in: bool = False, zoom_out: bool = False) -> Any:
    return imrotate(src, np.random.uniform(angle_limits[0], angle_limits[1], src.shape[:-3]), zoom_in, zoom_out)
