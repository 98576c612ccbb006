"""The `.keras` file: a zip of a config, an HDF5 file of weights, and assets."""

import io
import json
import os
import time
import zipfile
import zlib
from typing import Any, NamedTuple

from levada.formats import atomic, hdf5
from levada.formats.errors import DataLossError
from levada.keras import __version__
from levada.keras.saving.by_path import Assets

_CONFIG, _METADATA, _WEIGHTS, _ASSETS = "config.json", "metadata.json", "model.weights.h5", "assets/"


class Archive(NamedTuple):
    config: dict[str, Any]
    weights: hdf5.Contents
    assets: Assets


def write(path: str, archive: Archive) -> None:
    hdf5.write(weights := io.BytesIO(), archive.weights)
    metadata = {"keras_version": __version__, "date_saved": time.strftime("%Y-%m-%d@%H:%M:%S")}
    with atomic.replacing(path) as draft, zipfile.ZipFile(draft, "w") as file:
        file.writestr(_METADATA, json.dumps(metadata))
        file.writestr(_CONFIG, json.dumps(archive.config))
        file.writestr(_WEIGHTS, weights.getbuffer())
        for name, data in archive.assets.items():
            file.writestr(_ASSETS + name, data)


def read(path: str) -> Archive:
    try:
        with zipfile.ZipFile(path) as file:
            if (size := sum(x.file_size for x in file.infolist())) > hdf5.expansion_limit(os.path.getsize(path)):
                raise ValueError(f"it unpacks to {size:,} bytes, too many for a file of this size")
            members = {x.filename: _member(file, x) for x in file.infolist() if not x.is_dir()}
        config = {**json.loads(members[_CONFIG]), "keras_version": json.loads(members[_METADATA])["keras_version"]}
        weights = io.BytesIO(members[_WEIGHTS])
    except KeyError as error:
        raise DataLossError(f"{path} is not a .keras file: it lacks {error}.") from None
    except (EOFError, OSError, RuntimeError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise DataLossError(f"{path} is cut short, damaged or not a .keras file: {error}.") from error
    assets = {name.removeprefix(_ASSETS): data for name, data in members.items() if name.startswith(_ASSETS)}
    return Archive(config, hdf5.read(weights, path), assets)


def _member(file: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Unpacks no more than the declared size, which zipfile can promise for these two methods only."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{member.filename} is compressed in a way that Keras does not use")
    with file.open(member) as stream:
        return stream.read(member.file_size + 1)
