"""JPEG files as TensorFlow has libjpeg decode them: by default with the fast transform, and smooth colours.

Pillow offers the fast transform only together with blocky colours, so those are smoothed here, as libjpeg does it.
"""

from typing import Any

import numpy as np

from levada.formats import images

SIGNATURE = b"\xff\xd8\xff"

_RED, _GREEN_BY_BLUE, _GREEN_BY_RED, _BLUE = (x / 2**16 for x in (91881, -22554, -46802, 116130))
_TO_RGB = (
    *(1, 0, _RED, -128 * _RED),
    *(1, _GREEN_BY_BLUE, _GREEN_BY_RED, -128 * (_GREEN_BY_BLUE + _GREEN_BY_RED)),
    *(1, _BLUE, 0, -128 * _BLUE),
)


def decode(content: bytes, channels: int, name: str, fast: bool = True, smooth: bool = True) -> np.ndarray:
    """Only the fast transform can do without `smooth`."""
    with images.opened(content, name) as image:
        across, down = _subsampling(image) if fast and smooth and channels != 1 else (1, 1)
        if channels == 1 or across * down > 1:
            image.draft("L" if channels == 1 else "YCbCr", None)
        image.decoderconfig = (1, fast)  # The scale, and libjpeg's draft mode.
        if across * down > 1:
            image = _smoothed(image, across, down)
        elif image.mode == "CMYK":
            image = _without_black(image)
        return images.pixels_of(image, channels)


def _subsampling(image: Any) -> tuple[int, int]:
    """How many pixels across and down share a colour, if libjpeg interpolates between such colours."""
    (_, across, down, _), *colours = image.layer
    is_smoothed = len(colours) == 2 and all(x[1:3] == (1, 1) for x in colours) and max(across, down) == 2
    return (across, down) if is_smoothed and (across == 1 or image.width > 4) else (1, 1)


def _smoothed(image: Any, across: int, down: int) -> Any:
    from PIL import Image

    luma, *colours = image.split()
    planes = np.stack([np.asarray(plane)[::down, ::across] for plane in colours]).astype(np.uint16)
    if across == down:
        planes = _doubled(_doubled(planes, 1, (0, 0)), 2, (8, 7)) >> 4
    else:
        planes = _doubled(planes, 2 if across == 2 else 1, (1, 2)) >> 2
    colours = [Image.fromarray(plane) for plane in planes[:, : image.height, : image.width].astype(np.uint8)]
    return Image.merge("RGB", [luma, *colours]).convert("RGB", _TO_RGB)


def _doubled(planes: np.ndarray, axis: int, biases: tuple[int, int]) -> np.ndarray:
    """Two values for each along the axis: thrice itself and a bias, plus the one before it or the one after."""
    result = np.empty([size * (1 + (at == axis)) for at, size in enumerate(planes.shape)], planes.dtype)
    old, new, thrice = (x.swapaxes(0, axis) for x in (planes, result, 3 * planes))
    np.add(thrice[1:], old[:-1] + biases[0], out=new[2::2])
    np.add(thrice[:-1], old[1:] + biases[1], out=new[1:-1:2])
    new[0], new[-1] = 4 * old[0] + biases[0], 4 * old[-1] + biases[1]
    return result


def _without_black(image: Any) -> Any:
    """Adobe's files hold light where others hold ink, and Pillow inverts both."""
    light = np.asarray(image, np.uint16)
    light = 255 - light if "adobe" in image.info else light
    return images.to_pillow((light[..., :3] * light[..., 3:] // 255).astype(np.uint8))


def shape(content: bytes, name: str) -> tuple[int, int, int]:
    with images.opened(content, name) as image:
        return image.height, image.width, len(image.getbands())
