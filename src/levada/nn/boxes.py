"""Boxes for detection, in NumPy. A box is its lowest corner and then its highest, along the last axis."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1)


def overlaps(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    return areas(np.hstack([np.maximum(box[:2], others[:, :2]), np.minimum(box[2:], others[:, 2:])]))


def ranked(scores: np.ndarray, least: Any) -> np.ndarray:
    """The positions of the scores above `least`, best first."""
    above = np.flatnonzero(scores > least)
    return above[np.argsort(-scores[above], kind="stable")]


def unsuppressed(boxes: np.ndarray, waiting: np.ndarray, limit: Any, decay: float = 1) -> Iterator[int]:
    """Those of the positions `waiting` whose box has an intersection over union of at most `limit` with each one
    before it that was kept. After each, a limit above a half is multiplied by `decay`."""
    sizes, worst = areas(boxes), np.zeros(len(boxes))
    while len(waiting):
        best, waiting = waiting[0], waiting[1:]
        yield best
        shared = overlaps(boxes[best], boxes[waiting])
        union = sizes[best] + sizes[waiting] - shared
        worst[waiting] = np.maximum(worst[waiting], shared / np.where(union > 0, union, 1))
        limit = limit * decay if limit > 0.5 else limit
        waiting = waiting[worst[waiting] <= limit]


def anchors(xs: np.ndarray, ys: np.ndarray, sizes: Sequence[tuple[float, float]]) -> np.ndarray:
    """A box of each width and height around each point of a grid, row by row, with x before y."""
    centres, halves = np.stack(np.meshgrid(xs, ys), -1)[:, :, None], np.array(sizes) / 2
    return np.concatenate([centres - halves, centres + halves], -1).reshape(-1, 4)


def decoded(offsets: np.ndarray, anchors: np.ndarray, coding: str) -> np.ndarray:
    """Anchors moved by offsets: of the `corner`s, of those in units of the size (`corner_size`), or of the centre
    in those units and of the size's logarithm (`center_size`)."""
    sizes = anchors[..., 2:] - anchors[..., :2]
    if coding == "center_size":
        centres, halves = anchors[..., :2] + (0.5 + offsets[..., :2]) * sizes, np.exp(offsets[..., 2:]) * sizes / 2
        return np.concatenate([centres - halves, centres + halves], -1)
    return anchors + (offsets if coding == "corner" else offsets * np.tile(sizes, 2))
