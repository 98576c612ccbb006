"""Between image files, Pillow's images and arrays."""

import os
from typing import Any

import numpy as np

from levada.formats import atomic, images
from levada.keras import dialects
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import choice, data_format_of
from levada.nn.resizing import largest_frame

CHANNELS = {"grayscale": 1, "rgb": 3, "rgba": 4}


@dialects.with_defaults
def load_img(
    path: Any,
    color_mode: str = "rgb",
    target_size: Any = None,
    interpolation: str = "nearest",
    keep_aspect_ratio: bool = False,
    *,
    grayscale: bool = False,
) -> Any:
    """Read an image file as a Pillow image, resized if `target_size` is given."""
    from PIL.Image import Resampling

    channels = 1 if grayscale else CHANNELS[choice("color_mode", color_mode, CHANNELS)]
    source = os.fsdecode(path) if isinstance(path, bytes) else path
    with images.opened(source, str(source)) as found:
        if found.mode.startswith("I"):  # As in Keras, grey keeps its 16 bits, and colours are clipped to 8.
            image = found.convert(found.mode if channels == 1 else images.MODES[channels])
        else:
            image = images.converted(found, images.MODES[channels])
    if target_size is None or image.size == (size := (target_size[1], target_size[0])):
        return image
    method = Resampling[choice("interpolation", interpolation, [way.name.lower() for way in Resampling]).upper()]
    whole = image.size
    width, height = largest_frame(whole, size) if keep_aspect_ratio else whole
    left, top = (whole[0] - width) // 2, (whole[1] - height) // 2
    return image.resize(size, method, (left, top, left + width, top + height))


def img_to_array(img: Any, data_format: str | None = None, dtype: Any = None) -> np.ndarray:
    """A Pillow image as an array of three axes."""
    array = np.array(img, dtype or settings.floatx)
    if array.ndim not in (2, 3):
        raise ValueError(f"An image has 2 or 3 axes, but this has shape {array.shape}.")
    array = np.atleast_3d(array)
    return np.moveaxis(array, -1, 0) if data_format_of(data_format) == "channels_first" else array


def array_to_img(x: Any, data_format: str | None = None, scale: bool = True, dtype: Any = None) -> Any:
    """With `scale`, the values are stretched to run from 0 to 255."""
    array = np.asarray(x, dtype or settings.floatx)
    if array.ndim != 3:
        raise ValueError(f"An image has 3 axes, but this has shape {array.shape}.")
    if data_format_of(data_format) == "channels_first":
        array = np.moveaxis(array, 0, -1)
    if scale:
        array = (array - array.min()) / (np.ptp(array) or 1) * 255
    return images.to_pillow(array.astype(np.int32 if array.shape[2] == 1 and array.max() > 255 else np.uint8))


def save_img(
    path: Any,
    x: Any,
    data_format: str | None = None,
    file_format: str | None = None,
    scale: bool = True,
    **kwargs: Any,
) -> None:
    """Write an array as an image file."""
    from PIL import Image

    image, is_path = array_to_img(x, data_format, scale), isinstance(path, str | os.PathLike)
    suffix = f".{file_format}" if file_format else os.path.splitext(path if is_path else "")[1]
    if (format := Image.registered_extensions().get(suffix.lower())) is None:
        raise ValueError(f"Cannot tell the image format of {path} from {suffix!r}. Give `file_format`.")
    if format == "JPEG" and image.mode == "RGBA":
        image = image.convert("RGB")
    if not is_path:
        return image.save(path, format, **kwargs)
    with atomic.replacing(path) as draft:
        image.save(draft, format, **kwargs)
