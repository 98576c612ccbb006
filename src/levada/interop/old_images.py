"""The image functions that `scipy.misc` had until SciPy 1.2. What is not bytes is stretched over 0 to 255."""

from typing import Any

import numpy as np
from PIL import Image

_FILTERS = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: Any = 255, low: Any = 0) -> Any:
    """Map `cmin` to `low` and `cmax` to `high`. They default to the data's own range."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"bytescale needs 0 <= low <= high <= 255, not low={low} and high={high}.")
    cmin, cmax = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
    if cmax < cmin:
        raise ValueError(f"`cmax`, {cmax}, is less than `cmin`, {cmin}.")
    scaled = (data - cmin) * (float(high - low) / float(cmax - cmin or 1)) + low
    return (scaled.clip(low, high) + 0.5).astype(np.uint8)


def fromimage(im: Image.Image, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    im = im.convert(mode) if mode not in (None, im.mode) else im
    return np.array(im.convert("F") if flatten else im.convert("L") if im.mode == "1" else im)


def toimage(
    arr: Any,
    high: Any = 255,
    low: Any = 0,
    cmin: Any = None,
    cmax: Any = None,
    *,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Image.Image:
    """The channels are the first axis of length 3, or else the first of length 4."""
    data = np.asarray(arr)
    if data.ndim == 2:
        if mode == "F":
            return Image.fromarray(data.astype(np.float32))
        if mode not in (None, "L"):
            raise NotImplementedError(f"Levada's `scipy.misc.toimage` lacks mode={mode!r} for one channel.")
        return Image.fromarray(bytescale(data, cmin, cmax, high, low))
    if data.ndim != 3 or not {3, 4} & set(data.shape):
        raise ValueError(f"An image has two axes, or a third of 3 or 4 channels, and not shape {data.shape}.")
    axis = data.shape.index(3 if 3 in data.shape else 4) if channel_axis is None else channel_axis
    pixels = np.moveaxis(bytescale(data, cmin, cmax, high, low), axis, -1)
    height, width, channels = pixels.shape
    mode = mode or "RGBA"[:channels]
    if channels not in (3, 4) or Image.getmodebands(mode) != channels:
        raise ValueError(f"{channels} channels do not make an image of mode {mode!r}.")
    return Image.frombytes(mode, (width, height), pixels.tobytes())


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> np.ndarray:
    """`size` is a percentage if it is an int, a fraction if it is a float, and otherwise a height and a width."""
    image = toimage(arr, mode=mode)
    if isinstance(size, int | float | np.number):
        fraction = size / 100 if isinstance(size, int | np.integer) else size
        size = int(image.height * fraction), int(image.width * fraction)
    return fromimage(image.resize((int(size[1]), int(size[0])), _FILTERS[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> np.ndarray:
    return fromimage(toimage(arr).rotate(angle, Image.Resampling(_FILTERS[interp])))
