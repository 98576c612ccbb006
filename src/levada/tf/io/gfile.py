"""The local file system, under TensorFlow's names."""

import os
import shutil
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from levada.core import lazy
from levada.data import files, sources
from levada.formats.errors import UnreadableError
from levada.tf._conventions import UnsupportedError
from levada.tf.errors import AlreadyExistsError

lazy.attach(__name__)


def _local(path: Any) -> str:
    path = os.fsdecode(path).removeprefix("file://")
    if "://" in path:
        raise UnsupportedError(f"Levada reads and writes only local files, not {path}.")
    return path


def _found(path: Any) -> str:
    return files.existing(_local(path))


def _free(path: Any, overwrite: bool) -> str:
    if not overwrite and exists(path):
        raise AlreadyExistsError(f"{_local(path)} exists already.", remedy="Pass overwrite=True to replace it.")
    return _local(path)


class GFile:
    """An open file. Sizes count bytes, text is UTF-8, and a line is read without its carriage returns."""

    def __init__(self, name: Any, mode: str = "r") -> None:
        path = _found(name) if mode.startswith("r") else _local(name)
        self._file, self.mode = open(path, mode.replace("b", "") + "b"), mode  # noqa: SIM115

    def _given(self, content: bytes) -> Any:
        try:
            return content if "b" in self.mode else content.decode()
        except UnicodeDecodeError as error:
            raise UnreadableError(f"{self.name} is not UTF-8 text.", remedy="Open it with mode 'rb'.") from error

    def read(self, n: int = -1) -> Any:
        return self._given(self._file.read(n))

    def readline(self) -> Any:
        return self._given(self._file.readline().replace(b"\r", b""))

    def readlines(self) -> list[Any]:
        return list(self)

    def write(self, file_content: str | bytes) -> None:
        """Either kind of string can be written in either mode."""
        self._file.write(file_content.encode() if isinstance(file_content, str) else file_content)

    def size(self) -> int:
        return os.path.getsize(self.name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def __next__(self) -> Any:
        if not (line := self.readline()):
            raise StopIteration
        return line

    def __iter__(self) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._file.close()


class _Statistics(NamedTuple):
    length: int
    mtime_nsec: int
    is_directory: bool


def stat(path: Any) -> _Statistics:
    found = os.stat(_found(path))
    return _Statistics(found.st_size, found.st_mtime_ns, isdir(path))


def exists(path: Any) -> bool:
    return os.path.exists(_local(path))


def isdir(path: Any) -> bool:
    return os.path.isdir(_local(path))


def join(path: Any, *paths: Any) -> str:
    return os.path.join(*map(os.fsdecode, (path, *paths)))


def glob(pattern: Any) -> list[str]:
    return [path for each in sources.paths(pattern) for path in sources.matching(_local(each))]


def listdir(path: Any) -> list[str]:
    return os.listdir(_found(path))


def walk(top: Any, topdown: bool = True, onerror: Any = None) -> Iterator[tuple[str, list[str], list[str]]]:
    return os.walk(_local(top), topdown, onerror)


def mkdir(path: Any) -> None:
    if not isdir(path):
        os.mkdir(_local(path))


def makedirs(path: Any) -> None:
    os.makedirs(_local(path), exist_ok=True)


def remove(path: Any) -> None:
    os.remove(_found(path))


def rmtree(path: Any) -> None:
    shutil.rmtree(_found(path))


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    shutil.copyfile(_found(src), _free(dst, overwrite))


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    os.replace(_found(src), _free(dst, overwrite))
