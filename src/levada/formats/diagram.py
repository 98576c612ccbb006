"""Pictures of boxes joined by arrows, as SVG or in any format that Pillow writes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from levada.formats import atomic

_FONT, _LINE, _PADDING, _GAP = 13, 18, 8, 28
"""In pixels, at 96 to the inch."""
_WIDE_FONTS = ("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "PingFang.ttc", "msyh.ttc", "DejaVuSans.ttf")
_INK, _PAPER = "#24292f", "#eef3f8"


@dataclass(eq=False)
class Box:
    """Lines of text, and the boxes whose arrows come in. One with no text is a bend of a long arrow."""

    lines: Sequence[str]
    sources: list["Box"]
    size: np.ndarray = field(default_factory=lambda: np.zeros(2))
    centre: np.ndarray = field(default_factory=lambda: np.zeros(2))


def draw(boxes: Sequence[Box], target: str | os.PathLike[str], sideways: bool, dpi: float) -> Image.Image:
    """Lay out `boxes`, each of which comes after its sources, downwards or to the right, and write the picture."""
    suffix, scale = Path(target).suffix.lower(), dpi / 96
    kind = Image.registered_extensions().get(suffix)
    if suffix != ".svg" and kind not in Image.SAVE:
        raise ValueError(f"Cannot draw {target}. End its name in .png, .svg, .pdf or .jpg.")
    font = _font("".join(line for box in boxes for line in box.lines), _FONT * scale)
    for box in boxes:
        box.size = np.array([max(map(font.getlength, box.lines)) / scale, len(box.lines) * _LINE]) + 2 * _PADDING
    along = 0 if sideways else 1
    boxes, extent = _lay_out(boxes, along)
    arrows = [line for box in boxes for source in box.sources for line in _arrow(source, box, along)]
    frames = [np.array([box.centre - box.size / 2, box.centre + box.size / 2]) for box in boxes if box.lines]
    texts = [
        (box.centre + np.array([0, (number - (len(box.lines) - 1) / 2) * _LINE]), line)
        for box in boxes
        for number, line in enumerate(box.lines)
    ]

    image = Image.new("RGB", tuple(np.ceil(extent * scale).astype(int).tolist()), "white")
    pen, width = ImageDraw.Draw(image), max(1, round(scale))
    for points in arrows:
        pen.line((points * scale).ravel().tolist(), _INK, width)
    for corners in frames:
        pen.rounded_rectangle((corners * scale).ravel().tolist(), 4 * scale, _PAPER, _INK, width)
    for centre, text in texts:
        pen.text(tuple(centre * scale), text, _INK, font, anchor="mm")
    with atomic.replacing(target) as draft:
        if suffix == ".svg":
            draft.write_text(_svg(extent, arrows, frames, texts), encoding="utf-8")
        else:
            image.save(draft, kind)
    return image


def _font(text: str, size: float) -> Any:
    """Pillow's own font has Latin letters only."""
    for name in () if text.isascii() else _WIDE_FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


def _rows(boxes: Sequence[Box]) -> list[list[Box]]:
    """Each box in the row after its last source's, with bends so that every arrow joins two neighbouring rows."""
    depth: dict[Box, int] = {}
    for box in boxes:
        depth[box] = max((depth[source] + 1 for source in box.sources), default=0)
        for which, source in enumerate(box.sources):
            for row in range(depth[source] + 1, depth[box]):
                box.sources[which] = Box((), [box.sources[which]])
                depth[box.sources[which]] = row
    rows: list[list[Box]] = [[] for _ in range(max(depth.values()) + 1)]
    for box, row in depth.items():
        rows[row].append(box)
    return rows


def _lay_out(boxes: Sequence[Box], along: int) -> tuple[list[Box], np.ndarray]:
    """Put each box as near below its sources as its neighbours allow. Returns them and the bends, and the size."""
    rows, across, front = _rows(boxes), 1 - along, 0.0
    for row in rows:
        wanted = {box: fmean([source.centre[across] for source in box.sources] or [0]) for box in row}
        thickness, edge = max(box.size[along] for box in row), -np.inf
        for box in sorted(row, key=wanted.__getitem__):
            box.centre[along] = front + thickness / 2
            box.centre[across] = max(wanted[box], edge + box.size[across] / 2)
            edge = box.centre[across] + box.size[across] / 2 + _GAP
            if not box.lines:
                box.size[along] = thickness
        pushed = fmean(box.centre[across] - wanted[box] for box in row)
        for box in row:
            box.centre[across] -= pushed
        front += thickness + _GAP
    placed = [box for row in rows for box in row]
    corner = np.min([box.centre - box.size / 2 for box in placed], axis=0) - _GAP
    for box in placed:
        box.centre -= corner
    return placed, np.max([box.centre + box.size / 2 for box in placed], axis=0) + _GAP


def _arrow(source: Box, target: Box, along: int) -> list[np.ndarray]:
    """Lines, as rows of points: a shaft, and then a head or the way through a bend."""
    half = np.eye(2)[along] / 2
    start, end = source.centre + source.size * half, target.centre - target.size * half
    if not target.lines:
        return [np.array([start, end, target.centre + target.size * half])]
    back = (start - end) * 8 / np.linalg.norm(start - end)
    side = np.array([back[1], -back[0]]) / 2
    return [np.array([start, end]), np.array([end + back + side, end, end + back - side])]


def _svg(
    extent: np.ndarray, arrows: list[np.ndarray], frames: list[np.ndarray], texts: list[tuple[np.ndarray, str]]
) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{extent[0]:g}" height="{extent[1]:g}" stroke="{_INK}" '
        f'font-family="sans-serif" font-size="{_FONT}" text-anchor="middle" dominant-baseline="central">',
        *(f'<polyline points="{" ".join(f"{x:g},{y:g}" for x, y in line)}" fill="none"/>' for line in arrows),
        *(
            f'<rect x="{x:g}" y="{y:g}" width="{right - x:g}" height="{bottom - y:g}" rx="4" fill="{_PAPER}"/>'
            for (x, y), (right, bottom) in frames
        ),
        *(f'<text x="{x:g}" y="{y:g}" stroke="none">{escape(text)}</text>' for (x, y), text in texts),
    ]
    return "\n".join([*parts, "</svg>\n"])
