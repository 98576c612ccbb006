"""Arrays to and from files."""

import os
import tempfile
from pathlib import Path
from typing import Any

from levada.formats import journal, params
from levada.mx._arrays import Array
from levada.mx.base import ArgumentError, as_list, modes


def array_kind() -> type[Array]:
    """What Gluon makes: it depends on `npx.set_np`."""
    from levada.mx import nd, np

    return np.ndarray if modes.numpy else nd.NDArray


def save(fname: str | os.PathLike[str], data: Any) -> None:
    """An array, a list of them, or a dict of them by name."""
    names, arrays = (list(data), list(data.values())) if isinstance(data, dict) else ([], as_list(data))
    if not all(isinstance(x, Array) for x in arrays) or not all(isinstance(name, str) for name in names):
        raise ArgumentError(f"Cannot save to {fname}: give an array, a list of arrays or a dict of them by name.")
    params.write(fname, [x._values("Saving") for x in arrays], names, any(x.has_scalars for x in arrays))


def load_as(kind: type[Array], fname: str | os.PathLike[str]) -> Any:
    journal.settle(fname)
    values, names = params.read(fname)
    arrays = [kind._of(x) for x in values]
    return dict(zip(names, arrays, strict=True)) if names else arrays


def load(fname: str | os.PathLike[str]) -> Any:
    """A dict if the arrays were saved by name, and else a list."""
    from levada.mx.nd import NDArray

    return load_as(NDArray, fname)


def load_frombuffer(buf: bytes) -> Any:
    """As `load`, from the bytes of a file."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "buffer")).write_bytes(buf)
        return load(path)


def waitall() -> None:
    """Every op has finished when it returns."""
