"""Replacing a file all at once, so that a save that fails or is killed leaves the previous file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[Path]:
    """A path beside `target` for the block to write. It becomes `target` if the block ends normally.

    Missing folders are made. A symbolic link is written through, and a replaced file's permissions are kept.
    """
    target = Path(target).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield draft
        with draft.open("rb+") as file:  # The contents must reach the disk before the new name does.
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write(target: str | os.PathLike[str], contents: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(contents)
