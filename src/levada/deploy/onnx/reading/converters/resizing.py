"""Resize and Upsample. Each axis in turn becomes a weighted sum of a few gathers, whose places are constants."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.sizes import Extent, same
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.registry import Floats, Ints, converts
from levada.nn.normalization import with_rank
from levada.nn.resizing import cubic

Mode = Literal["nearest", "linear", "cubic"]
Grid = Literal[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "tf_half_pixel_for_nn",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
Rounding = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]

_ROUNDINGS: dict[Rounding, Callable[[np.ndarray], np.ndarray]] = {
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def _positions(grid: Grid, old: int, new: int, scale: float, region: Floats) -> np.ndarray:
    """Where each new element lies among the old ones."""
    steps, (start, end) = np.arange(new), region
    match grid:
        case "asymmetric":
            return steps / scale
        case "align_corners":
            return steps * (old - 1) / max(new - 1, 1)
        case "tf_crop_and_resize":
            return (start + (end - start) * (steps / (new - 1) if new > 1 else steps + 0.5)) * (old - 1)
        case "tf_half_pixel_for_nn":
            return (steps + 0.5) / scale
        case "half_pixel_symmetric":
            return (steps + 0.5 - new / 2) / scale + (old - 1) / 2
        case "pytorch_half_pixel" if new == 1:
            return np.zeros(1)
    return (steps + 0.5) / scale - 0.5


def _taps(positions: np.ndarray, mode: Mode, stretch: float, sharpness: float) -> tuple[np.ndarray, np.ndarray]:
    """The elements that a filter reaches from each position, and their weights. Both are (taps, positions)."""
    radius, weight = (2, cubic(0, -sharpness)) if mode == "cubic" else (1, lambda distance: 1 - distance)
    elements = np.floor(positions - radius * stretch) + 1 + np.arange(math.ceil(2 * radius * stretch))[:, None]
    distances = abs(elements - positions) / stretch
    return elements, np.where(distances < radius, weight(distances), 0)


def _picked(x: Tensor, axis: int, elements: np.ndarray) -> Tensor:
    length = x.dims[axis]
    elements, repeats = elements.clip(0, length - 1).astype(np.int32), len(elements) // length
    if repeats and np.array_equal(elements, np.arange(length).repeat(repeats)):
        return x if repeats == 1 else ops.repeat_each(x, repeats, axis)
    return ops.gather(x, elements, axis)


def _scaled(size: Extent, scale: float) -> Extent:
    """A whole scale leaves a symbolic size free."""
    return size * int(scale) if scale % 1 == 0 else int(np.float32(size) * np.float32(scale))


def _targets(old: Ints, scales: Floats, sizes: Ints, policy: str) -> list[tuple[int, float]]:
    """Each axis's new size and its scale, which need not be their exact ratio."""
    if bool(scales) == bool(sizes) or len(scales or sizes) != len(old) or any(n <= 0 for n in scales or sizes):
        raise ShapeError(f"sizes {old} need either a positive scale or size each, but got {scales} and {sizes}.")
    if scales:
        return [(_scaled(size, scale), scale) for size, scale in zip(old, scales, strict=True)]
    ratios = [1.0 if same(new, size) else new / size for new, size in zip(sizes, old, strict=True)]
    if policy == "stretch":
        return list(zip(sizes, ratios, strict=True))
    ratio = min(ratios) if policy == "not_larger" else max(ratios)
    return [(int(size * ratio + 0.5), ratio) for size in old]


@converts("Resize", since=11)
def resize(
    x: Tensor,
    roi: Floats = (),
    scales: Floats = (),
    sizes: Ints = (),
    *,
    antialias: int = 0,
    axes: Ints = (),
    coordinate_transformation_mode: Grid = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: Literal["stretch", "not_larger", "not_smaller"] = "stretch",
    mode: Mode = "nearest",
    nearest_mode: Rounding = "round_prefer_floor",
) -> Tensor:
    axes, grid, dtype = axes or tuple(range(x.rank)), coordinate_transformation_mode, x.dtype
    targets = _targets(tuple(x.dims[axis] for axis in axes), scales, sizes, keep_aspect_ratio_policy)
    is_cropping = grid == "tf_crop_and_resize"
    repeats = (mode, grid, nearest_mode) == ("nearest", "asymmetric", "floor")
    # With the channels last, the transposes cancel against those of the convolutions on either side.
    order = [0, *range(2, x.rank), 1][: x.rank]
    y = ops.transpose(x if mode == "nearest" or dtype.is_floating else ops.cast(x, "float32"), order)
    outside: list[Tensor] = []
    for which, (new, scale) in enumerate(targets):
        axis, region = order.index(range(x.rank)[axes[which]]), roi[which :: len(axes)] if is_cropping else (0, 1)
        if (old := y.dims[axis]) == new and scale == 1 and region == (0, 1):
            continue
        if repeats and scale % 1 == 0 and same(new, old * int(scale)):
            y = ops.repeat_each(y, int(scale), axis)
            continue
        positions = _positions(grid, int(old), int(new), scale, region)
        if is_cropping:
            outside.append(with_rank((positions < 0) | (positions > old - 1), x.rank - axis))
        if mode == "nearest":  # In float32, a position that should be a tie or a whole number is one.
            y = _picked(y, axis, _ROUNDINGS[nearest_mode](positions.astype(np.float32)))
            continue
        elements, weights = _taps(positions, mode, max(1 / scale, 1) if antialias else 1, cubic_coeff_a)
        weights = weights * ((elements >= 0) & (elements < old) | (not exclude_outside))
        totals = weights.sum(0)
        shares = (weights / np.where(totals, totals, 1)).astype(y.dtype.numpy)
        taps = zip(elements, shares, strict=True)
        y = ops.add_n([_picked(y, axis, tap) * with_rank(share, x.rank - axis) for tap, share in taps])
    for mask in outside:
        y = ops.where(mask, ops.cast(extrapolation_value, y.dtype), y)
    y = y if y.dtype is dtype else ops.saturate_cast(ops.rint(y), dtype)
    return ops.transpose(y, np.argsort(order).tolist())


@converts("Resize", "Upsample")
def upsample(
    x: Tensor,
    scales: Floats = (),
    *,
    mode: Literal["nearest", "linear", "bilinear"] = "nearest",
    height_scale: float = 1.0,
    width_scale: float = 1.0,
) -> Tensor:
    """Before opset 11, the first elements coincide. The nearest is rounded down to enlarge and up to shrink."""
    scales = scales or (1, 1, height_scale, width_scale)
    roundings: list[tuple[Rounding, Floats]] = [
        ("floor", tuple(max(scale, 1) for scale in scales)),
        ("ceil", tuple(min(scale, 1) for scale in scales)),
    ]
    for rounding, part in roundings:
        kind: Mode = "nearest" if mode == "nearest" else "linear"
        x = resize(x, scales=part, coordinate_transformation_mode="asymmetric", mode=kind, nearest_mode=rounding)
    return x
