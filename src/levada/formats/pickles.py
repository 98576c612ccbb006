"""Pickles of arrays and plain containers, which is how some standard datasets are published.

No name in a file is imported. NumPy's own constructors are not handed to it either, since they can make an array
of objects out of raw bytes.
"""

import math
import os
import pickle
import re
import zipfile
import zlib
from typing import IO, Any

import numpy as np

from levada.formats.errors import DataLossError


class _DType:
    def __init__(self, code: str, align: Any = False, copy: Any = False) -> None:
        if not re.fullmatch(r"[biufOSU]\d+", code):
            raise pickle.UnpicklingError(f"it holds an array of type {code!r}")
        self.dtype = np.dtype("O" if code[0] == "O" else code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        version, shape, kind, is_fortran, values = state
        if kind.dtype.hasobject and (type(values) is not list or len(values) != math.prod(shape)):
            raise pickle.UnpicklingError("an array of objects lacks some of them")
        super().__setstate__((version, shape, kind.dtype, is_fortran, values))


_STAND_INS: dict[tuple[str, str], Any] = {
    ("numpy", "dtype"): _DType,
    ("numpy", "ndarray"): None,
    ("numpy", "_reconstruct"): lambda *ignored: _Array(0),
    ("numpy", "_frombuffer"): lambda data, kind, shape, order: np.frombuffer(data, kind.dtype).reshape(
        shape, order=order
    ),
    ("numpy", "scalar"): lambda kind, data: np.frombuffer(data, kind.dtype)[0],
    ("_codecs", "encode"): lambda text, encoding: text.encode("latin-1"),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.partition(".")[0], name)) not in _STAND_INS:
            raise pickle.UnpicklingError(f"it names {module}.{name}, and only arrays and containers are loaded")
        return _STAND_INS[key]


def load(file: IO[bytes], name: Any) -> Any:
    try:
        return _Unpickler(file, encoding="latin-1").load()
    except (pickle.UnpicklingError, EOFError, ValueError, TypeError, AttributeError, LookupError) as error:
        raise DataLossError(f"Cannot read {name}: {error}.") from error


def load_npz(path: str | os.PathLike[str], *names: str) -> list[np.ndarray]:
    """Some of the arrays of a .npz file. They may hold lists, which NumPy pickles."""

    def read(file: IO[bytes]) -> np.ndarray:
        major, _ = np.lib.format.read_magic(file)
        header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        if header(file)[2].hasobject:
            return np.asarray(load(file, path))
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)

    try:
        with zipfile.ZipFile(path) as archive:
            return [read(archive.open(f"{name}.npy")) for name in names]
    except DataLossError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise DataLossError(f"{path} is cut short, or is not the expected .npz file: {error}.") from error
