"""Fetching files, and unpacking them."""

import gzip
import hashlib
import http.client
import tarfile
import urllib.request
import zipfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from levada.formats import atomic
from levada.formats.errors import DataLossError

TIMEOUT = 30
"""The seconds for which a server may stay silent."""

Progress = Callable[[int | None], AbstractContextManager[Callable[[int], Any]]]
"""Takes the size of a file, if that is known, and gives in a block a function to be told how much has arrived."""


def has_hash(path: Path, expected: str | None, algorithm: str) -> bool:
    if expected is None:
        return True
    if algorithm == "auto":
        algorithm = "sha256" if len(expected) == 64 else "md5"
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected.lower()


def _receive(origin: str, path: Path, progress: Progress | None, decode: bool) -> None:
    with urllib.request.urlopen(origin, timeout=TIMEOUT) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        is_encoded = decode and response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        body = gzip.GzipFile(fileobj=response) if is_encoded else response
        with progress(size or None) if progress else nullcontext(None) as report:
            while block := body.read(1 << 18):
                file.write(block)
                if report:
                    report(file.tell())
            if file.tell() < size and not is_encoded:  # The gzip format has its own check.
                raise ConnectionError(f"only {file.tell()} of {size} bytes arrived")


def download(
    origin: str,
    target: Path,
    file_hash: str | None,
    algorithm: str,
    progress: Progress | None = None,
    attempts: int = 1,
    decode: bool = False,
) -> None:
    """`target` changes only if the whole file arrives, with the hash if one is given.

    With `decode`, a body whose Content-Encoding is gzip is unpacked, as MXNet does and Keras does not.
    """
    print(f"Downloading data from {origin}")
    with atomic.replacing(target) as draft:
        for left in reversed(range(max(attempts, 1))):
            try:
                _receive(origin, draft, progress, decode)
            except (OSError, EOFError, zlib.error, http.client.HTTPException) as error:
                if not left:
                    raise ConnectionError(
                        f"Cannot download {origin}: {getattr(error, 'reason', error)}.\n"
                        f"  Fetch it some other way, and put it at {target}"
                    ) from error
            else:
                if has_hash(draft, file_hash, algorithm):
                    return
        raise DataLossError(f"What {origin} sent does not have the hash {file_hash}, and was thrown away.")


def extract_archive(archive: Path, folder: Path, archive_format: Any = "auto") -> Path:
    """Returns `folder`."""
    try:
        if archive_format != "tar" and zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)
            return folder
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        return folder
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DataLossError(f"Cannot extract {archive}: {error}") from error
