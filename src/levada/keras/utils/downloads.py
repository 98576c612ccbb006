"""Files that are fetched once and then kept in Keras's cache folder."""

import contextlib
import os
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from levada.data.downloads import download, extract_archive, has_hash
from levada.keras.dialects import differences
from levada.keras.utils.progbar import DownloadBar


def cache_folder(subfolder: str = "datasets", home: Any = None) -> Path:
    return Path(home or os.environ.get("KERAS_HOME") or "~/.keras").expanduser() / subfolder


def _places(cache: Path, name: str, was_named: bool) -> tuple[Path, Path]:
    """Where Keras 3 has an archive, unless Keras 2 left it elsewhere, and the folder for its contents."""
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
    """The path of the file, or in Keras 3, of the folder that it was extracted to.

    Keras 2 extracts an archive beside it, and with `untar` gives the path of what that holds under the same name.
    """
    if origin is None:
        raise ValueError("get_file needs the `origin` to download from.")
    name = os.fspath(fname or os.path.basename(urllib.parse.urlsplit(origin).path))
    if name in ("", ".", ".."):
        raise ValueError(f"{origin} does not end in a file's name, so give `fname`.")
    cache, file_hash = cache_folder(cache_subdir, cache_dir), file_hash or md5_hash
    if (extract or untar) and differences.EXTRACTS_INTO_A_FOLDER():
        target, folder = _places(cache, name, bool(fname))
        result = folder
    else:
        folder, result = cache, cache / (name.removesuffix(".tar.gz") if untar else name)
        target = Path(f"{result}.tar.gz") if untar else result
    if force_download or not target.exists() or not has_hash(target, file_hash, hash_algorithm):
        download(origin, target, file_hash, hash_algorithm, DownloadBar)
    is_kept = (
        untar and folder == cache and result.exists()
    )  # Keras 2 leaves a folder that the user may have edited.
    if (extract or untar) and not is_kept:
        extract_archive(target, folder, archive_format)
    if folder != cache:
        for entry in folder.iterdir():  # Programs for Keras 2 look for the contents beside the path that they get.
            with contextlib.suppress(OSError):
                (folder.parent / entry.name).symlink_to(Path(folder.name, entry.name))
    return str(result)
