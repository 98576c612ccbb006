"""Files that are plain, or compressed in one of the two ways that TensorFlow knows."""

import io
import os
import zlib
from typing import IO, Any

from levada.formats.errors import DataLossError

_WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS | 16}


def checked(compression: str | None) -> str:
    if compression and compression not in _WINDOW_BITS:
        raise ValueError(f"compression_type must be '', 'ZLIB' or 'GZIP', not {compression!r}.")
    return compression or ""


def open_compressed(path: str | os.PathLike[str], mode: str, compression: str = "", level: int = -1) -> Any:
    """A buffered binary file. `mode` is "rb" or "wb"."""
    if not checked(compression):
        return open(path, mode)
    if mode == "rb":
        return io.BufferedReader(_Inflating(open(path, mode), compression))
    return io.BufferedWriter(_Deflating(open(path, mode), compression, level))


class _Inflating(io.RawIOBase):
    def __init__(self, file: IO[bytes], compression: str) -> None:
        self._file, self._compression = file, compression
        self._stream = zlib.decompressobj(_WINDOW_BITS[compression])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            stream = self._stream
            pending = (stream.unused_data if stream.eof else stream.unconsumed_tail) or self._file.read(1 << 16)
            if stream.eof:  # Files that were joined end to end hold several streams.
                if not pending:
                    return 0
                stream = self._stream = zlib.decompressobj(_WINDOW_BITS[self._compression])
            try:
                content = stream.decompress(pending, len(buffer))
            except zlib.error as error:
                raise DataLossError(
                    f"{self._file.name} is damaged, or not {self._compression}: {error}."
                ) from error
            if content:
                buffer[: len(content)] = content
                return len(content)
            if not pending:
                raise DataLossError(f"{self._file.name} is cut short.")

    def close(self) -> None:
        self._file.close()
        super().close()


class _Deflating(io.RawIOBase):
    def __init__(self, file: IO[bytes], compression: str, level: int) -> None:
        self._file = file
        self._stream = zlib.compressobj(level, wbits=_WINDOW_BITS[compression])

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._file.write(self._stream.compress(content))
        return len(content)

    def close(self) -> None:
        if not self.closed:
            with self._file:
                self._file.write(self._stream.flush())
        super().close()
