"""`mx.recordio`: files of records, and records that hold a label and an image."""

import os
import struct
import threading
from typing import Any, NamedTuple

import numpy as np

from levada.formats import images, recordio
from levada.formats.errors import DataLossError
from levada.mx import _tables
from levada.mx.base import StateError, choose, numeric_types

_HEADER = struct.Struct("<IfQQ")


class MXRecordIO:
    """`flag` is "r" or "w". A copy, or a forked process, reads with a handle of its own."""

    is_open = False

    def __init__(self, uri: str | os.PathLike[str], flag: str) -> None:
        self.uri, self.flag, self.writable = os.fspath(uri), flag, choose("flag", flag, {"r": False, "w": True})
        self.open()

    def open(self) -> None:
        self._file = open(self.uri, f"{self.flag}b")  # noqa: SIM115
        self._position, self._lock, self.pid, self.is_open = 0, threading.Lock(), os.getpid(), True

    def close(self) -> None:
        if self.is_open:
            self._file.close()
        self.is_open = False

    def __del__(self) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        if self.writable and self.is_open:
            raise StateError(f"Cannot copy the writer of {self.uri}, since the copy would empty the file.")
        return {name: value for name, value in vars(self).items() if name not in ("_file", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.is_open:
            self.open()

    def reset(self) -> None:
        """Start again. A writer empties its file."""
        self.close()
        self.open()

    def _require(self, flag: str) -> None:
        if not self.is_open or self.flag != flag:
            raise StateError(f"{self.uri} is not open for {'writing' if flag == 'w' else 'reading'}.")

    def write(self, buf: bytes) -> None:
        self._require("w")
        self._position += self._file.write(recordio.frame(bytes(buf)))

    def tell(self) -> int:
        return self._position

    def _read_at(self, start: int) -> bytes | None:
        self._require("r")
        if self.pid != os.getpid():
            self.reset()
        with self._lock:
            record, self._position = recordio.read(self._file, start)
        return record

    def read(self) -> bytes | None:
        """None at the end."""
        return self._read_at(self._position)


class MXIndexedRecordIO(MXRecordIO):
    """Beside the records, a text file has each one's key and offset."""

    def __init__(
        self, idx_path: str | os.PathLike[str], uri: str | os.PathLike[str], flag: str, key_type: Any = int
    ) -> None:
        self.idx_path, self.key_type = idx_path, key_type
        super().__init__(uri, flag)

    def _entry(self, cells: list[str]) -> tuple[Any, int]:
        key, offset = cells
        if int(offset) < 0:
            raise ValueError("the offset is negative")
        return self.key_type(key), int(offset)

    def open(self) -> None:
        form = "a key and an offset, with a tab between them"
        entries = [] if self.writable else list(_tables.rows(self.idx_path, "\t", self._entry, form))
        self.idx, self.keys = dict(entries), [key for key, _ in entries]
        super().open()
        self._index = open(self.idx_path, "w", encoding="utf-8") if self.writable else None  # noqa: SIM115

    def close(self) -> None:
        if (index := vars(self).pop("_index", None)) is not None:
            index.close()
        super().close()

    def seek(self, idx: Any) -> None:
        self._position = self.idx[idx]

    def read_idx(self, idx: Any) -> bytes | None:
        return self._read_at(self.idx[idx])

    def write_idx(self, idx: Any, buf: bytes) -> None:
        key, start = self.key_type(idx), self.tell()
        self.write(buf)
        print(key, start, sep="\t", file=self._index)
        self.idx[key] = start
        self.keys.append(key)


class IRHeader(NamedTuple):
    flag: int
    """0 for a label that is one number, and else how many it has."""
    label: Any
    id: int
    id2: int


def pack(header: Any, s: bytes) -> bytes:
    _, label, *ids = header
    if isinstance(label, numeric_types):
        return _HEADER.pack(0, label, *ids) + s
    labels = np.asarray(label, "<f4")
    return _HEADER.pack(labels.size, 0, *ids) + labels.tobytes() + s


def unpack(s: Any) -> tuple[IRHeader, bytes]:
    if len(s) < (end := _HEADER.size + 4 * int.from_bytes(s[:4], "little")):
        raise DataLossError(f"A record of {len(s)} bytes is too short for its header and labels, which take {end}.")
    header = IRHeader(*_HEADER.unpack_from(s))
    labels = np.frombuffer(s, "<f4", header.flag, _HEADER.size) if header.flag else header.label
    return header._replace(label=labels), s[end:]


def _swapped(pixels: np.ndarray) -> np.ndarray:
    """Between the order of OpenCV's colours, which is blue first, and that of files."""
    return pixels[..., [2, 1, 0, 3][: pixels.shape[-1]]] if pixels.shape[-1] >= 3 else pixels


def pack_img(header: Any, img: Any, quality: int = 95, img_fmt: str = ".jpg") -> bytes:
    """For a PNG, `quality` is the level of compression."""
    jpeg, png = ("JPEG", {"quality": quality}), ("PNG", {"compress_level": min(max(quality, 0), 9)})
    format, options = choose("img_fmt", img_fmt.lower(), {".jpg": jpeg, ".jpeg": jpeg, ".png": png})
    pixels = np.rint(np.atleast_3d(np.asarray(img))).clip(0, 255).astype(np.uint8)
    return pack(header, images.encode(_swapped(pixels), format, **options))


def unpack_img(s: bytes, iscolor: int = -1) -> tuple[IRHeader, np.ndarray]:
    """`iscolor` is 1 for three channels, 0 for grey, and -1 for what the file has."""
    header, content = unpack(s)
    pixels = images.decode(content, choose("iscolor", iscolor, {-1: 0, 0: 1, 1: 3}), f"record {header.id}")
    return header, pixels[..., 0] if pixels.shape[-1] == 1 else np.ascontiguousarray(_swapped(pixels))
