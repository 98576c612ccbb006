"""Resizing as pycaffe does it: with scikit-image for one or three channels, and otherwise with SciPy's zoom."""

from collections.abc import Sequence

import numpy as np

from levada.nn import resizing


def _mirrored(pixels: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """A matrix of (new, size) from taps of (taps, new). Those outside are mirrored in the last pixel."""
    period = max(2 * (size - 1), 1)
    inside = np.minimum(pixels % period, -pixels % period).astype(int)
    matrix = np.zeros((pixels.shape[1], size))
    np.add.at(matrix, (np.arange(pixels.shape[1]), inside), weights)
    return matrix


def _matrix(old: int, new: int, order: int, deviation: float) -> np.ndarray:
    """The weight of each old pixel in each new one. It smooths first, with a Gaussian of this deviation."""
    positions = (np.arange(new) + 0.5) * old / new - 0.5
    radius = (order + 1) // 2
    if order:
        pixels = np.floor(positions) + np.arange(1 - radius, 1 + radius)[:, None]
        distances = abs(pixels - positions)
        weights = 1 - distances if order == 1 else resizing.cubic(0, 1 / 2, distances)
    else:
        pixels, weights = np.floor(positions + 0.5)[None], np.ones((1, new))
    if deviation <= 0:
        return _mirrored(pixels, weights, old)
    offsets = np.arange(-(reach := int(4 * deviation + 0.5)), reach + 1)[:, None, None]
    bell = np.exp(-0.5 * (offsets / deviation) ** 2)
    return _mirrored((pixels + offsets).reshape(-1, new), (weights * bell / bell.sum()).reshape(-1, new), old)


def resize(image: np.ndarray, height: int, width: int, order: int) -> np.ndarray:
    """From (height, width, channels) of float32, by polynomials of this order."""
    is_picture = image.shape[-1] in (1, 3)
    if order not in (orders := (0, 1, 3) if is_picture else (0, 1)):
        raise ValueError(f"For {image.shape[-1]} channels, interp_order must be one of {orders}, not {order}.")
    if not is_picture:
        return resizing.resize(image, (height, width), "bilinear" if order else "nearest", grid="corners").numpy()
    deviations = [(old / new - 1) / 2 for old, new in zip(image.shape, (height, width), strict=False)]

    def resampled(sizes: Sequence[int], order: int) -> np.ndarray:
        down, across = (_matrix(image.shape[n], sizes[n], order, deviations[n]).astype(np.float32) for n in (0, 1))
        return np.asarray(across @ np.tensordot(down, image, 1))

    bounds = resampled(image.shape, 0) if order == 3 else image  # A cubic may not overshoot the smoothed image.
    return np.clip(resampled((height, width), order), bounds.min(), bounds.max())
