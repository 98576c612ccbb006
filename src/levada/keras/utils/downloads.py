"""Files that are fetched once and then kept in Keras's cache folder."""

import contextlib
import hashlib
import http.client
import os
import tarfile
import urllib.parse
import urllib.request
import zipfile
import zlib
from pathlib import Path
from typing import Any

from levada.formats import atomic
from levada.formats.errors import DataLossError

TIMEOUT = 30
"""The seconds for which a server may stay silent."""


def cache_folder(subfolder: str = "datasets", home: Any = None) -> Path:
    return Path(home or os.environ.get("KERAS_HOME") or "~/.keras").expanduser() / subfolder


def _matches(path: Path, expected: str | None, algorithm: str) -> bool:
    if expected is None:
        return True
    if algorithm == "auto":
        algorithm = "sha256" if len(expected) == 64 else "md5"
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected.lower()


def _download(origin: str, target: Path, file_hash: str | None, algorithm: str) -> None:
    from levada.keras.utils import Progbar

    print(f"Downloading data from {origin}")
    with atomic.replacing(target) as draft:
        try:
            with urllib.request.urlopen(origin, timeout=TIMEOUT) as response, draft.open("wb") as file:
                size = int(response.headers.get("Content-Length", 0))
                progress = Progbar(size or None)
                while block := response.read(1 << 18):
                    file.write(block)
                    progress.update(file.tell())
                if file.tell() < size:
                    raise ConnectionError(f"only {file.tell()} of {size} bytes arrived")
        except (OSError, http.client.HTTPException) as error:
            raise ConnectionError(
                f"Cannot download {origin}: {getattr(error, 'reason', error)}.\n"
                f"  Fetch it some other way, and put it at {target}"
            ) from error
        if not _matches(draft, file_hash, algorithm):
            raise DataLossError(f"What {origin} sent does not have the hash {file_hash}, and was thrown away.")


def extract_archive(archive: Path, folder: Path, archive_format: Any = "auto", unwrap: bool = False) -> Path:
    """Returns where to: `folder`, or with `unwrap` its parent, if the archive holds just such a folder."""
    try:
        if archive_format != "tar" and zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)
            return folder
        with tarfile.open(archive) as tar:
            if unwrap and all(Path(name).parts[:1] in ((folder.name,), ()) for name in tar.getnames()):
                folder = folder.parent
            tar.extractall(folder, filter="data")
        return folder
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DataLossError(f"Cannot extract {archive}: {error}") from error


def _places(cache: Path, name: str, was_named: bool) -> tuple[Path, Path]:
    """Where an archive is, and the folder for its contents: as in Keras 3, unless Keras 2 left the archive."""
    if (was_named and "." in name) or (cache / name).is_file():
        return cache / name, cache / f"{name.partition('.')[0]}_extracted"
    older = cache / f"{name}.tar.gz"
    return older if older.is_file() else cache / f"{name}_archive", cache / name


def get_file(
    fname: Any = None,
    origin: str | None = None,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: str = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: Any = "auto",
    cache_dir: Any = None,
    force_download: bool = False,
) -> str:
    """The path of the file, or of the folder that it was extracted to."""
    if origin is None:
        raise ValueError("get_file needs the `origin` to download from.")
    name = os.fspath(fname or os.path.basename(urllib.parse.urlsplit(origin).path))
    if name in ("", ".", ".."):
        raise ValueError(f"{origin} does not end in a file's name, so give `fname`.")
    cache, file_hash = cache_folder(cache_subdir, cache_dir), file_hash or md5_hash
    target, folder = _places(cache, name, bool(fname)) if extract or untar else (cache / name, None)
    if force_download or not target.exists() or not _matches(target, file_hash, hash_algorithm):
        _download(origin, target, file_hash, hash_algorithm)
    if folder is None:
        return str(target)
    if extract_archive(target, folder, archive_format, unwrap=untar) == folder:
        for entry in folder.iterdir():  # Programs for Keras 2 look for the contents beside the path that they get.
            with contextlib.suppress(OSError):
                (folder.parent / entry.name).symlink_to(Path(folder.name, entry.name))
    return str(folder)
