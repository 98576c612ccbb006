"""Text files: Levada's own, which are UTF-8, and those of TensorFlow's readers, which are any bytes."""

import csv
import io
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any, AnyStr, NamedTuple

from levada.formats.compression import open_compressed
from levada.formats.errors import LimitError, UnreadableError
from levada.formats.limits import expansion_limit

csv.field_size_limit(2**31 - 1)  # A cell may hold a whole document.


def lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """The lines of a UTF-8 file, without a byte-order mark. Every line break becomes a line feed."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            yield from file
        except UnicodeDecodeError as error:
            found = error.object[max(0, error.start - 20) : error.end + 4]
            raise UnreadableError(
                f"{path} is not UTF-8 text: it holds {found!r}.", remedy="Save it again as UTF-8."
            ) from error


def byte_lines(path: str | os.PathLike[str], compression: str = "") -> Iterator[bytes]:
    """As TensorFlow reads lines: only a line feed ends one, and carriage returns are dropped wherever they are."""
    with open_compressed(path, "rb", compression) as file:
        for ended in _bounded(file, path) if compression else file:
            if line := ended.replace(b"\r", b""):
                yield line.removesuffix(b"\n")


def entries(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a vocabulary, blank ones too. Bytes that are not UTF-8 are kept as surrogate escapes."""
    with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as file:
        found = [line.removesuffix("\n").removesuffix("\r") for line in file]
    if padded := [entry for entry in found if entry.endswith(" ") and entry != " "]:
        warnings.warn(f"{path} has lines that end in a space, which is kept: {padded[:3]}.", stacklevel=2)
    return found


def _bounded(file: IO[AnyStr], path: str | os.PathLike[str]) -> Iterator[AnyStr]:
    """A small compressed file can hold a line that is longer than memory."""
    longest = expansion_limit(os.path.getsize(path))
    while line := file.readline(longest + 1):
        if len(line) > longest:
            raise LimitError(f"{path} has a line of over {longest:,} characters, too many for a file of this size.")
        yield line


class Dialect(NamedTuple):
    delimiter: str = ","
    quoted: bool = True

    def reader(self, lines: Iterable[str]) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, strict=True)


def _placed_rows(path: str, lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[str, list[str]]]:
    reader = dialect.reader(lines)
    try:
        for cells in reader:
            yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise UnreadableError(f"{path}, line {reader.line_num} is not valid CSV: {error}.") from error


def rows(path: str, dialect: Dialect) -> Iterator[tuple[str, list[str]]]:
    """The cells of each row of a UTF-8 file that is not blank, after the file and the line that it ends on."""
    return (row for row in _placed_rows(path, lines(path), dialect) if any(map(str.strip, row[1])))


def records(
    path: str, dialect: Dialect, compression: str = "", encoding: str = "utf-8"
) -> Iterator[tuple[str, list[str]]]:
    """As `rows`, but as TensorFlow reads them: a blank line is one empty cell, and cells keep all their bytes."""
    with io.TextIOWrapper(open_compressed(path, "rb", compression), encoding, "surrogateescape", "") as file:
        for place, cells in _placed_rows(path, _bounded(file, path) if compression else file, dialect):
            yield place, cells or [""]
