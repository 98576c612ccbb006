"""RecordIO files. A record is cut wherever it holds the magic number, and each part is padded to four bytes."""

import os
import struct
from typing import IO

from levada.formats.errors import DataLossError, LimitError

_MAGIC = struct.pack("<I", 0xCED7230A)
_LENGTH_BITS = 29
_WHOLE, _FIRST, _MIDDLE, _LAST = range(4)


def frame(record: bytes) -> bytes:
    """A record as it stands in a file."""
    if len(record) >> _LENGTH_BITS:
        raise LimitError(f"A record must be shorter than 512 MB, but this one has {len(record)} bytes.")
    parts, start, found = [], 0, -1
    while (found := record.find(_MAGIC, found + 1)) >= 0:
        if found % 4 == 0:
            parts.append(record[start:found])
            start = found + 4
    kinds = [_FIRST, *[_MIDDLE] * (len(parts) - 1), _LAST] if parts else [_WHOLE]
    return b"".join(
        _MAGIC + struct.pack("<I", kind << _LENGTH_BITS | len(part)) + part + bytes(-len(part) % 4)
        for kind, part in zip(kinds, [*parts, record[start:]], strict=True)
    )


def _parts(file: IO[bytes], start: int) -> tuple[list[tuple[int, int]], int]:
    """The offset and the length of each part of the record at `start`, and where the next record starts."""
    parts, size = [], os.fstat(file.fileno()).st_size
    while True:
        file.seek(start)
        header = file.read(8)
        kind, length = divmod(int.from_bytes(header[4:], "little"), 1 << _LENGTH_BITS)
        if header[:4] != _MAGIC or start + 8 + length > size:
            raise DataLossError(
                f"{file.name} has no whole record at byte {start}.",
                remedy="Check that it is a RecordIO file, that it is not cut short, and that the index is its own.",
            )
        parts.append((start + 8, length))
        start += 8 + length + -length % 4
        if kind in (_WHOLE, _LAST):
            return parts, start


def read(file: IO[bytes], start: int) -> tuple[bytes | None, int]:
    """The record at `start`, or None at the end, and where the next starts."""
    if start == os.fstat(file.fileno()).st_size:
        return None, start
    parts, end = _parts(file, start)
    file.seek(start)
    framed = file.read(end - start)
    return _MAGIC.join(framed[offset - start : offset - start + length] for offset, length in parts), end


def offsets(file: IO[bytes]) -> list[int]:
    """Where each record starts."""
    found, size = [0], os.fstat(file.fileno()).st_size
    while found[-1] < size:
        found.append(_parts(file, found[-1])[1])
    return found[:-1]
