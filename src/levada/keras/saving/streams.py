"""Saving to, and loading from, an open binary file or an `h5py.File`, by way of a temporary `.h5` file."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from levada.formats import atomic


def is_open(target: Any) -> bool:
    return not isinstance(target, str | os.PathLike) and (hasattr(target, "read") or _is_hdf5(target))


def _is_hdf5(target: Any) -> bool:
    return "h5py" in sys.modules and isinstance(target, sys.modules["h5py"].File)


@contextmanager
def path_to_read(source: Any) -> Iterator[str]:
    """A path is given as it is."""
    if not is_open(source):
        yield os.fspath(source)
        return
    with atomic.scratch() as folder:
        if _is_hdf5(source):
            source.flush()
        (folder / "model.h5").write_bytes(source.id.get_file_image() if _is_hdf5(source) else source.read())
        yield os.fspath(folder / "model.h5")


@contextmanager
def path_to_write(target: Any) -> Iterator[str]:
    """What is written at the path goes to `target` when the block ends."""
    with atomic.scratch() as folder:
        yield os.fspath(path := folder / "model.h5")
        if not _is_hdf5(target):
            with path.open("rb") as written:
                shutil.copyfileobj(written, target)
            return
        with sys.modules["h5py"].File(path, "r") as root:
            target.attrs.update(root.attrs)
            for name in root:
                root.copy(name, target)
