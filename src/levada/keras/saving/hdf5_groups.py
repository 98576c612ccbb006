"""Keras 2's functions for the weights in an open HDF5 file, with which programs load only some of their layers."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from levada.formats import hdf5
from levada.keras.saving import by_layer
from levada.keras.saving.assignment import Assignments


def load_weights_from_hdf5_group(f: Any, layers: Sequence[Any]) -> None:
    _load(f, layers, by_name=False, skip_mismatch=False)


def load_weights_from_hdf5_group_by_name(f: Any, layers: Sequence[Any], skip_mismatch: bool = False) -> None:
    _load(f, layers, by_name=True, skip_mismatch=skip_mismatch)


def _load(group: Any, layers: Sequence[Any], by_name: bool, skip_mismatch: bool) -> None:
    path, assignments = group.file.filename, Assignments(group.file.filename, skip_mismatch)
    with open(path, "rb") as file:
        contents = hdf5.read(file, path)
    if by_layer.group_of(contents) != group.name.strip("/"):
        raise ValueError(f"The group {group.name!r} of {path} does not list the layers of a model.")
    owner = SimpleNamespace(layers=list(layers), built=True, name="layers", _own_weights=list)
    by_layer.plan(owner, contents, assignments, by_name)
    assignments.commit()
