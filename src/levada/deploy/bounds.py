"""The sizes that a library takes at run time, their bounds, and where in the inputs' shapes they stand."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada.core.shapes import TensorType
from levada.core.sizes import LEAST, Extent, Family
from levada.deploy.adapting import OptionError, listed
from levada.deploy.model import Model

Bounds = Mapping[str, int | tuple[int, int]]
"""For each size's name, its greatest value, or its least and its greatest."""

NamedShapes = Mapping[str, Sequence[int | str]]

MOST_COMBINATIONS = 2**25
"""Every set of sizes is checked to have a plan."""


class FreeShapes(NamedTuple):
    ranges: dict[str, range]
    types: dict[str, TensorType]
    """Those of the inputs, at the greatest sizes."""
    axes: dict[tuple[str, int], str]
    """For an input and one of its axes, the size that it has."""

    @property
    def greatest(self) -> list[int]:
        return [values[-1] for values in self.ranges.values()]

    def at(self, sizes: Sequence[Extent]) -> dict[str, TensorType]:
        values = dict(zip(self.ranges, sizes, strict=True))
        free = {place: values[name] for place, name in self.axes.items()}
        return {
            name: x.with_shape(free.get((name, axis), size) for axis, size in enumerate(x.dims))
            for name, x in self.types.items()
        }

    def symbolic(self) -> list[TensorType]:
        """With a symbol for each size, in the order of `ranges`."""
        family = Family(shows_examples=False)
        return list(self.at([family.symbol(max(size, LEAST)) for size in self.greatest]).values())


def ranges_of(bounds: Bounds, shapes: NamedShapes) -> dict[str, range]:
    """The batch comes first."""
    ranges = {}
    for name, bound in sorted(bounds.items(), key=lambda item: item[0] != "batch"):
        if not re.fullmatch("[a-z][a-z0-9_]*", str(name)):
            raise OptionError(f"A size's name must be a word in lower case, not {name!r}.")
        least, most = bound if isinstance(bound, Sequence) and len(bound) == 2 else (1, bound)
        if not all(isinstance(end, int | np.integer) for end in (least, most)) or not 1 <= least <= most < 2**31:
            raise OptionError(f"The bound of {name!r} must be a size, or a least and a greatest one, not {bound}.")
        ranges[name] = range(least, most + 1)
    if unbounded := {size for shape in shapes.values() for size in shape if isinstance(size, str)} - set(ranges):
        remedy = f"Give a library one with `--bound {min(unbounded)}=N`, or with `bounds=` in Python."
        raise OptionError(f"The size {min(unbounded)!r} has no bound.", remedy=remedy)
    if math.prod(map(len, ranges.values())) > MOST_COMBINATIONS:
        raise OptionError(f"The bounds of {listed(ranges)} allow over {MOST_COMBINATIONS:,} sets of sizes.")
    return ranges


def unnamed(shapes: NamedShapes, ranges: Mapping[str, range]) -> dict[str, Any]:
    """The shapes for a loader, with None for a name. It leaves a first size open whatever that is."""

    def plain(axis: int, size: int | str) -> int | None:
        return (None if axis else ranges[size][-1]) if isinstance(size, str) else size

    return {name: [plain(*pair) for pair in enumerate(shape)] for name, shape in shapes.items()}


def free_shapes(model: Model, batch: int, shapes: NamedShapes, ranges: dict[str, range]) -> FreeShapes:
    """In an input that `shapes` lacks, an open first size is "batch" and any other "length", if that is bounded."""
    axes: dict[tuple[str, int], str] = {}
    greatest: dict[str, Any] = {}
    for name, declared in model.inputs.items():
        if (given := shapes.get(name, declared.shape)) is None:
            continue
        shape = greatest[name] = list(given)
        for axis, size in enumerate(shape):
            if (own := ("length" if axis else "batch") if size is None else size) in ranges:
                if any(size is not None for size in (declared.shape or ())[axis : axis + 1]):
                    raise OptionError(f"The input {name!r} of {model.name} is {declared}, so {own!r} cannot vary.")
                axes[name, axis], shape[axis] = own, ranges[own][-1]
    if unused := set(ranges) - set(axes.values()):
        remedy = f"Name one that the model leaves open, as in `--shape NAME=1,{min(unused)}`."
        raise OptionError(f"{model} has no free size {min(unused)!r}.", remedy=remedy)
    return FreeShapes(ranges, dict(zip(model.inputs, model.types(batch, greatest), strict=True)), axes)
