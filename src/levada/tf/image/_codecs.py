"""Image files. As in TensorFlow, each decoder reads every format."""

from functools import partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.tensor import Tensor
from levada.data import decoding, strings
from levada.data.files import STRING
from levada.formats import images, jpeg, png
from levada.tf._conventions import op, refuse
from levada.tf.image._colors import convert_image_dtype


@op
def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: Any = None,
    expand_animations: bool = True,
) -> Tensor:
    stored = as_dtype(dtype) if as_dtype(dtype) in (dtypes.uint8, dtypes.float32) else dtypes.uint16
    return convert_image_dtype(decoding.decode_image(contents, channels or 0, stored, expand_animations), dtype)


@op
def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    if dct_method not in ("", "INTEGER_FAST", "INTEGER_ACCURATE"):
        raise ValueError(f"dct_method must be 'INTEGER_FAST' or 'INTEGER_ACCURATE', not {dct_method!r}.")
    fast = dct_method != "INTEGER_ACCURATE"
    refuse(
        "io.decode_jpeg",
        ratio=ratio != 1,
        fancy_upscaling=not (fancy_upscaling or fast),
        try_recover_truncated=try_recover_truncated,
    )
    return decoding.decode_image(contents, channels, fast=fast, smooth=fancy_upscaling)


@op
def extract_jpeg_shape(contents: Any, output_type: Any = dtypes.int32, name: str | None = None) -> Tensor:
    """The height, the width and the channels, from the file's header alone."""
    return decoding.jpeg_shape(contents, as_dtype(output_type))


@op
def decode_png(contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None) -> Tensor:
    return decode_image(contents, channels, dtype, expand_animations=False)


@op
def decode_bmp(contents: Any, channels: int = 0, name: str | None = None) -> Tensor:
    return decoding.decode_image(contents, channels)


@op
def decode_gif(contents: Any, name: str | None = None) -> Tensor:
    return ops.ensure_shape(decoding.decode_image(contents, 3, frames=True), (None, None, None, 3))


@op
def is_jpeg(contents: Any, name: str | None = None) -> Tensor:
    return strings.each(lambda content: content.startswith(jpeg.SIGNATURE), contents, dtypes.bool_)


@op
def encode_jpeg(
    image: Any,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    name: str | None = None,
) -> Tensor:
    image = convert(image, dtypes.uint8)
    image = ops.ensure_shape(image, (None, None, {"": None, "grayscale": 1, "rgb": 3}[format]))
    sampling = "4:2:0" if chroma_downsampling else "4:4:4"
    options: dict[str, Any] = {
        "quality": quality,
        "progressive": progressive,
        "optimize": optimize_size,
        "dpi": (300, 300),
    }
    encode = partial(images.encode, format="JPEG", subsampling=sampling, **options)
    return ops.host_call(encode, [image], [STRING], pure=True)[0]


@op
def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """A string for an image, or for each of a batch."""

    def encode(pixels: np.ndarray) -> np.ndarray:
        files = (png.encode(pixels[at], compression) for at in np.ndindex(pixels.shape[:-3]))
        return np.fromiter(files, object).reshape(pixels.shape[:-3])

    image = convert(image, dtypes.uint16 if getattr(image, "dtype", None) == dtypes.uint16 else dtypes.uint8)
    result = STRING.with_shape((image.type.shape or ())[:-3])
    return ops.host_call(encode, [image], [result], pure=True)[0]
