"""Numbers that describe or compare images."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.nn import similarity
from levada.tf._conventions import op
from levada.tf.image._colors import convert_image_dtype

_IMAGE = (-3, -2, -1)


def _differences(image: Any) -> tuple[Tensor, Tensor]:
    image = convert(image)
    return image[..., 1:, :, :] - image[..., :-1, :, :], image[..., 1:, :] - image[..., :-1, :]


@op
def image_gradients(image: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    down, across = _differences(image)
    return ops.pad(down, [(0, 0), (0, 1), (0, 0), (0, 0)]), ops.pad(across, [(0, 0), (0, 0), (0, 1), (0, 0)])


@op
def total_variation(images: Any, name: str | None = None) -> Tensor:
    return ops.add_n(ops.reduce_sum(abs(steps), _IMAGE) for steps in _differences(images))


def _floats(first: Any, second: Any, largest: Any) -> list[Tensor]:
    return [
        convert_image_dtype(x, dtypes.float32) for x in (first, second, ops.cast(largest, convert(first).dtype))
    ]


@op
def psnr(a: Any, b: Any, max_val: Any, name: str | None = None) -> Tensor:
    a, b, peak = _floats(a, b, max_val)
    return similarity.psnr(a, b, peak, _IMAGE)


@op
def ssim(
    img1: Any,
    img2: Any,
    max_val: Any,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    return_index_map: bool = False,
    name: str | None = None,
) -> Tensor:
    x, y, peak = _floats(img1, img2, max_val)
    local = similarity.ssim(x, y, peak, filter_size, filter_sigma, k1, k2)
    return ops.reduce_mean(local, -1 if return_index_map else _IMAGE)
