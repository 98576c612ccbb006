"""Fixed filters on each channel of images of shape (batch, height, width, channels)."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.nn.convolution import depthwise_conv


def filtered(images: Tensor, kernel: Any, padding: str = "same") -> Tensor:
    """Each channel correlated with one matrix."""
    kernel = ops.cast(kernel, images.dtype)[:, :, None, None]
    return depthwise_conv(images, ops.tile(kernel, [1, 1, images.dims[-1], 1]), padding=padding)


def gaussian_blur(images: Tensor, size: Any, sigma: Any) -> Tensor:
    """`size` and `sigma` are each a pair, for the height and the width. The image is padded with zeros."""
    bells = []
    for axis in 0, 1:
        offsets = ops.cast(np.arange(size[axis]) - (size[axis] - 1) / 2, images.dtype)
        bells.append(ops.softmax(-ops.square(offsets / ops.cast(sigma[axis], images.dtype)) / 2))
    return filtered(filtered(images, bells[0][:, None]), bells[1][None])


def sobel_edges(images: Tensor) -> Tensor:
    """The slopes down and across, along a new last axis."""
    down = np.outer([-1, 0, 1], [1, 2, 1])
    padded = ops.pad(images, [(0, 0), (1, 1), (1, 1), (0, 0)], mode="reflect")
    return ops.stack([filtered(padded, kernel, "valid") for kernel in (down, down.T)], -1)
