"""Resize and Upsample. Each axis in turn becomes a weighted sum of a few gathers."""

import functools
import math
import operator
from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.sizes import Extent
from levada.core.substitution import sizes_in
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

_ROUNDINGS: dict[Rounding, Callable[[Tensor], Tensor]] = {
    "round_prefer_floor": lambda x: ops.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: ops.floor(x + 0.5),
    "floor": ops.floor,
    "ceil": ops.ceil,
}


def _positions(grid: Grid, old: Extent, new: Extent, scale: float | None, region: Floats) -> Tensor:
    """Where each new element lies among the old ones. Without a `scale`, that is the ratio of the sizes."""
    steps, (start, end) = ops.iota(new, "float64"), region
    before, after = convert(old, "float64"), convert(new, "float64")
    ratio = after / before if scale is None else scale
    match grid:
        case "asymmetric":
            return steps / ratio
        case "align_corners":
            return steps * (before - 1) / ops.maximum(after - 1, 1)
        case "tf_crop_and_resize":
            return (start + (end - start) * (steps / (after - 1) if new > 1 else steps + 0.5)) * (before - 1)
        case "tf_half_pixel_for_nn":
            return (steps + 0.5) / ratio
        case "half_pixel_symmetric":
            return (steps + 0.5 - after / 2) / ratio + (before - 1) / 2
        case "pytorch_half_pixel" if new == 1:
            return steps
    return (steps + 0.5) / ratio - 0.5


def _taps(positions: Tensor, mode: Mode, stretch: float, sharpness: float) -> tuple[Tensor, Tensor]:
    """The elements that a filter reaches from each position, and their weights. Both are (taps, positions)."""
    radius = 2 if mode == "cubic" else 1
    taps = ops.iota(math.ceil(2 * radius * stretch), "float64")
    elements = ops.floor(positions - radius * stretch) + 1 + taps[:, None]
    distances = abs(elements - positions) / stretch
    weights = cubic(0, -sharpness, distances) if mode == "cubic" else 1 - distances
    return elements, ops.where(distances < radius, weights, 0)


def _within(elements: Tensor, length: Extent) -> Tensor:
    return ops.minimum(ops.maximum(ops.cast(elements, "int32"), 0), length - 1)


def _picked(x: Tensor, axis: int, elements: Tensor) -> Tensor:
    if elements.array is not None:
        length = int(x.dims[axis])
        if (repeats := len(elements) // length) and np.array_equal(elements, np.arange(length).repeat(repeats)):
            return x if repeats == 1 else ops.repeat_each(x, repeats, axis)
    return ops.gather(x, elements, axis)


def _scaled(size: Extent, scale: float) -> Extent:
    """A scale whose products are exact leaves a symbolic size free."""
    numerator, denominator = float(scale).as_integer_ratio()
    return size * numerator // denominator if denominator <= 8 else int(np.float32(size) * np.float32(scale))


def _targets(old: Ints, scales: Floats, sizes: Ints, policy: str) -> list[tuple[Extent, float | None]]:
    """Each axis's new size, and its scale unless that is their exact ratio."""
    if bool(scales) == bool(sizes) or len(scales or sizes) != len(old) or any(n <= 0 for n in scales or sizes):
        raise ShapeError(f"sizes {old} need either a positive scale or size each, but got {scales} and {sizes}.")
    if scales:
        return [(_scaled(size, scale), scale) for size, scale in zip(old, scales, strict=True)]
    if policy == "stretch":
        return [(new, None) for new in sizes]
    ratio = (min if policy == "not_larger" else max)(new / size for new, size in zip(sizes, old, strict=True))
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
        old = y.dims[axis]
        if scale in (None, 1) and old == new and region == (0, 1):
            continue
        if repeats and scale and scale % 1 == 0:
            y = ops.repeat_each(y, int(scale), axis)
            continue
        # For fixed sizes, the elements and their shares are constants.
        with nullcontext() if sizes_in((old, new)) else eagerly():
            positions = _positions(grid, old, new, scale, region)
            if is_cropping:
                outside.append(with_rank((positions < 0) | (positions > old - 1), x.rank - axis))
            if mode == "nearest":  # In float32, a position that should be a tie or a whole number is one.
                taps, shares = [_within(_ROUNDINGS[nearest_mode](ops.cast(positions, "float32")), old)], []
            else:
                stretch = max(1 / (scale or new / old), 1) if antialias else 1
                elements, weights = _taps(positions, mode, stretch, cubic_coeff_a)
                weights = ops.where((elements >= 0) & (elements < old), weights, 0) if exclude_outside else weights
                totals = functools.reduce(operator.add, ops.unstack(weights))
                weights = ops.cast(weights / ops.where(ops.equal(totals, 0), 1, totals), y.dtype)
                taps = list(ops.unstack(_within(elements, old)))
                shares = [with_rank(share, x.rank - axis) for share in ops.unstack(weights)]
        parts = [_picked(y, axis, tap) for tap in taps]
        y = ops.add_n(list(map(operator.mul, parts, shares))) if shares else parts[0]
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
