"""Rearranging axes by a pattern, as einops does."""

import math
import re
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor


def _groups(side: str) -> list[list[str]]:
    """For each axis, the names of those that it joins."""
    return [(inner or name).split() for inner, name in re.findall(r"\(([^)]*)\)|([^\s()]+)", side)]


def rearrange(tensor: Any, pattern: str, **axes_lengths: Any) -> Tensor:
    """For example, `"b (h w) c -> b c h w"` with `h=4` splits the second axis, and moves the last."""
    x, (before, after) = convert(tensor), map(_groups, pattern.split("->"))
    old, new = ([name for group in side for name in group] for side in (before, after))
    if len(before) != x.rank or sorted(old) != sorted(new) or len(set(old)) < len(old):
        raise ShapeError(f"rearrange: {pattern!r} must name each axis of shape {x.dims} once on each side.")
    sizes = dict(axes_lengths)
    for group, size in zip(before, ops.dims_of(x), strict=True):
        match [name for name in group if name not in sizes]:
            case [unknown]:
                sizes[unknown] = size // math.prod(sizes[name] for name in group if name != unknown)
            case [_, _, *_] as several:
                raise ShapeError(f"rearrange: {pattern!r} needs the lengths of all but one of {several}.")
    moved = ops.transpose(ops.reshape(x, [sizes[name] for name in old]), list(map(old.index, new)))
    return ops.reshape(moved, [math.prod(sizes[name] for name in group) for group in after])
