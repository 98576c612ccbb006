"""LMDB databases of Datum messages, each an image and its label."""

import errno
import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from levada.core.errors import LevadaError
from levada.core.extras import how_to_add
from levada.formats import atomic
from levada.formats.caffe.schema import messages
from levada.formats.errors import DataLossError, NotFoundError

_RECORDS_A_TRANSACTION = 1000

_open: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()
"""LMDB lets a process open each database only once."""


def _lmdb() -> Any:
    try:
        import lmdb
    except ModuleNotFoundError:
        raise LevadaError("LMDB needs the lmdb package.", remedy=how_to_add("lmdb")) from None
    return lmdb


def _environment(path: str) -> Any:
    file = Path(path, "data.mdb")
    if not file.is_file():
        raise NotFoundError(f"{path} is not an LMDB: there is no {file}.")
    status = file.stat()
    if (environment := _open.get((status.st_dev, status.st_ino))) is None:
        environment = _open[status.st_dev, status.st_ino] = _lmdb().open(path, readonly=True, lock=False)
    # The file is mapped into memory, where reading past its end would kill the process.
    with environment.begin() as transaction:
        needed = (environment.info()["last_pgno"] + 1) * transaction.stat()["psize"]
    if status.st_size < needed:
        raise DataLossError(f"{file} is cut short: it has {status.st_size:,} of {needed:,} bytes.")
    return environment


def read(path: str, repeat: bool = False) -> Iterator[tuple[bytes, Any]]:
    """Each key and its Datum, in the order of the keys; if `repeat`, over and over."""
    from google.protobuf.message import DecodeError

    parse, key = messages.Datum.FromString, None
    try:
        with _environment(path).begin() as transaction:
            while key is None or repeat:
                for key, value in transaction.cursor():
                    yield key, parse(value)
                if key is None:
                    raise DataLossError(f"{path} holds no records.")
    except DecodeError:
        raise DataLossError(f"Record {key!r} of {path} is not a Datum.") from None
    except _lmdb().Error as error:
        remedy = "Close it before the net is built." if "already open" in str(error) else ""
        raise DataLossError(f"Cannot read {path}: {str(error).rstrip('.')}.", remedy=remedy) from error


@contextmanager
def _as_os_errors(folder: Path) -> Iterator[None]:
    """LMDB gives only the text of the system's error."""
    try:
        yield
    except _lmdb().Error as error:
        codes = (code for code in errno.errorcode if str(error).endswith(os.strerror(code)))
        if (code := next(codes, None)) is None:
            raise
        cause = os.strerror(code) + ", which is also how LMDB reports a full disk" * (code == errno.EIO)
        raise OSError(code, cause, os.fspath(folder)) from error


def write(path: str | os.PathLike[str], records: Iterable[tuple[str, Any]]) -> int:
    """Make a new database, which appears only once it is whole. Returns the number of records."""
    target, lmdb, count = Path(path), _lmdb(), 0
    if target.exists():
        raise FileExistsError(f"{path} exists already. Remove it, or choose another name.")
    with (
        atomic.replacing_folder(target) as draft,
        _as_os_errors(draft),
        lmdb.open(str(draft), map_size=1 << 24) as environment,
    ):
        waiting = iter(records)
        while chunk := [
            (os.fsencode(key), datum.SerializeToString())
            for _, (key, datum) in zip(range(_RECORDS_A_TRANSACTION), waiting, strict=False)
        ]:
            page = environment.stat()["psize"]
            room = sum(2 * (len(key) + len(value)) + 2 * page for key, value in chunk) + (1 << 24)
            environment.set_mapsize(environment.info()["last_pgno"] * page + room)
            with environment.begin(write=True) as transaction:
                transaction.cursor().putmulti(chunk)
            count += len(chunk)
    return count


def datum_of(image: np.ndarray, label: int | None = None) -> Any:
    """From (channels, height, width). Bytes stay bytes, and all else becomes floats."""
    if image.ndim != 3:
        raise ValueError(f"A Datum holds an array of (channels, height, width), not one of shape {image.shape}.")
    values = {"data": image.tobytes()} if image.dtype == np.uint8 else {"float_data": image.ravel().tolist()}
    channels, height, width = image.shape
    return messages.Datum(channels=channels, height=height, width=width, label=label, **values)


def pixels_of(datum: Any, what: str = "A Datum") -> np.ndarray:
    """The (channels, height, width) array of a Datum that is not encoded."""
    shape, content = (datum.channels, datum.height, datum.width), datum.data
    values = np.frombuffer(content, np.uint8) if content else np.array(datum.float_data, np.float32)
    if values.size != shape[0] * shape[1] * shape[2] or min(shape) < 1:
        raise DataLossError(f"{what} has the shape {shape}, but {values.size} values.")
    return values.reshape(shape)
