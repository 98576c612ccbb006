"""MXNet's text files of rows: a RecordIO file's index, lists of images, and numbers between commas."""

import csv
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from levada.formats import text
from levada.formats.errors import DataLossError

T = TypeVar("T")


def rows(path: str | os.PathLike[str], delimiter: str, parse: Callable[[list[str]], T], form: str) -> Iterator[T]:
    """`parse` of each row's cells, less any empty ones at its end. Empty rows are passed over."""
    reader = csv.reader(text.lines(path), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        try:
            yield from [parse(cells)] if cells else []
        except (ValueError, OverflowError) as error:
            shown = delimiter.join(row)[:80]
            raise DataLossError(f"{path}, line {reader.line_num}: {shown!r} is not {form} ({error}).") from error


def image_list(path: str | os.PathLike[str]) -> dict[int, tuple[list[float], str]]:
    """The labels and the file of each image, by its number."""

    def parse(cells: list[str]) -> Any:
        number, first, *others, name = cells
        return int(number), ([float(label) for label in (first, *others)], name)

    return dict(rows(path, "\t", parse, "a number, labels and a path, with tabs between them"))
