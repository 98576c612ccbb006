"""The idx files of MNIST and its relatives."""

import gzip
import math
import os
import struct
import zlib
from pathlib import Path

import numpy as np

from levada.formats.errors import DataLossError

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read(path: str | os.PathLike[str]) -> np.ndarray:
    """The array in an idx file, which may be gzipped whatever its name says."""
    content = Path(path).read_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.decompress(content)
        except (EOFError, OSError, zlib.error) as error:
            raise DataLossError(f"{path} is cut short or damaged: {error}.") from error
    if len(content) < 4 or content[:2] != b"\0\0" or content[2] not in _TYPES:
        raise DataLossError(f"{path} is not an idx file: it starts with {content[:8]!r}.")
    dtype, rank = np.dtype(_TYPES[content[2]]), content[3]
    start = 4 + 4 * rank
    if len(content) < start:
        raise DataLossError(f"{path} is cut short, inside its header.")
    shape = struct.unpack_from(f">{rank}I", content, 4)
    expected, found = math.prod(shape) * dtype.itemsize, len(content) - start
    if found != expected:
        fault = "is cut short" if found < expected else "is too long"
        raise DataLossError(f"{path} {fault}: shape {shape} takes {expected} bytes, but it holds {found}.")
    return np.frombuffer(content, dtype, offset=start).reshape(shape).astype(dtype.newbyteorder("="))
