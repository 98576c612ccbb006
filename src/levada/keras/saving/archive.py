"""The `.keras` file: a zip of a config, an HDF5 file of weights, and assets."""

import io
import json
import time
import zipfile
from typing import Any, NamedTuple

from levada.formats import atomic, hdf5, limits, zips
from levada.formats.errors import DataLossError
from levada.keras.saving.by_path import Assets
from levada.keras.saving.origin import FORMAT_VERSION

_CONFIG, _METADATA, _WEIGHTS, _ASSETS = "config.json", "metadata.json", "model.weights.h5", "assets/"


class Archive(NamedTuple):
    config: dict[str, Any]
    weights: hdf5.Contents
    assets: Assets
    may_be_levadas: bool = True
    """Levada's files date their members, and those of Keras do not."""


def write(path: str, archive: Archive) -> None:
    hdf5.write(weights := io.BytesIO(), archive.weights)
    metadata = {"keras_version": FORMAT_VERSION, "date_saved": time.strftime("%Y-%m-%d@%H:%M:%S")}
    with atomic.replacing(path) as draft, zipfile.ZipFile(draft, "w") as file:
        file.writestr(_METADATA, json.dumps(metadata))
        file.writestr(_CONFIG, json.dumps(archive.config))
        file.writestr(_WEIGHTS, weights.getbuffer())
        for name, data in archive.assets.items():
            file.writestr(_ASSETS + name, data)


def read(path: str) -> Archive:
    members = zips.read(path, "a .keras file")
    if missing := [name for name in (_CONFIG, _METADATA, _WEIGHTS) if name not in members]:
        raise DataLossError(f"{path} is not a .keras file: it lacks {missing[0]!r}.")
    try:
        config, metadata = (limits.parse_json(members[name]) for name in (_CONFIG, _METADATA))
        config = {**config, "keras_version": metadata["keras_version"]}
    except (json.JSONDecodeError, KeyError, TypeError, UnicodeError) as error:
        raise DataLossError(f"{path} is cut short, damaged or not a .keras file: {error}.") from error
    assets = {name.removeprefix(_ASSETS): data for name, data in members.items() if name.startswith(_ASSETS)}
    with zipfile.ZipFile(path) as file:
        is_dated = file.getinfo(_CONFIG).date_time != zipfile.ZipInfo().date_time
    return Archive(config, hdf5.read(io.BytesIO(members[_WEIGHTS]), path), assets, is_dated)
