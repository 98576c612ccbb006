"""Weights as `.keras` and `.weights.h5` files hold them: by the path of attributes that leads to their layer."""

import functools
import posixpath
import tempfile
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from levada import keras
from levada.formats import atomic
from levada.formats.hdf5 import Contents
from levada.keras.engine.layer import Layer
from levada.keras.engine.model import Model
from levada.keras.engine.sequential import Sequential
from levada.keras.engine.settings import snake_case
from levada.keras.engine.tracking import Tracker
from levada.keras.layers._lora import Adaptable
from levada.keras.optimizers import Optimizer
from levada.keras.saving.assignment import Assignments

Assets = Mapping[str, bytes]
"""The files that layers keep beside their weights, such as vocabularies, by path."""

_PROJECTIONS = ("query_dense", "key_dense", "value_dense", "output_dense")


def _items(container: Any, skipped: Container[Any]) -> Iterator[tuple[str, Any]]:
    """They go by their class and their number among those of that class."""
    counts: Counter[str] = Counter()
    for item in container.values() if isinstance(container, dict) else container:
        if isinstance(item, list | tuple | dict) or (isinstance(item, Tracker) and item not in skipped):
            name = snake_case(type(item).__name__) if isinstance(item, Tracker) else "container"
            yield f"{name}_{counts[name]}" if counts[name] else name, item
            counts[name] += 1


def _attributes(holder: Tracker, is_keras2: bool) -> Iterator[tuple[str, Any]]:
    """In Keras 3's order, and then again under the names that other releases use."""
    parts = {_public_name(holder, name): part for name, part in holder._tracked.items()}
    if isinstance(holder, Model) and not is_keras2:
        parts["layers"] = holder.layers
        if isinstance(holder, Sequential) or holder._graph_network is not None:
            yield "layers", holder.layers
    yield from sorted(parts.items(), key=lambda item: (item[0].startswith("_"), item[0]))
    yield from holder._tracked.items()
    if isinstance(holder, Model):
        yield from ((name, holder.layers) for name in ("layers", "_layer_checkpoint_dependencies", "_layers"))


def _public_name(holder: Any, name: str) -> str:
    """Keras reaches a private attribute through its property, if it has one, as it has for these projections."""
    public = name.lstrip("_")
    is_projection = public in _PROJECTIONS and isinstance(holder, keras.layers.MultiHeadAttention)
    return public if is_projection or isinstance(getattr(type(holder), public, None), property) else name


def locate(
    model: Layer, exists: Callable[[str], bool] = lambda path: True, is_keras2: bool = False
) -> dict[Any, str]:
    """For each layer, optimizer and metric, the first of its paths that exists.

    When it numbers the items of a list, Keras 2 passes over those that it has met before, and Keras 3 does not.
    """
    paths: dict[Any, str] = {}

    def visit(holder: Any, path: str) -> None:
        if isinstance(holder, Tracker):
            if holder in paths:
                return
            paths[holder], parts = path, _attributes(holder, is_keras2)
        else:
            parts = _items(holder, paths if is_keras2 else ())
        for name, part in parts:
            if isinstance(part, Tracker | list | tuple | dict) and exists(inner := posixpath.join(path, name)):
                visit(part, inner)

    visit(model, "")
    return paths


def gather(model: Layer, include_optimizer: bool = True) -> tuple[Contents, Assets]:
    contents, assets = Contents(), {}
    for holder, path in locate(model).items():
        if isinstance(holder, Optimizer) and not include_optimizer:
            continue
        store: dict[str, Any] = {}
        if hasattr(holder, "save_own_variables"):
            holder.save_own_variables(store)
        else:
            store = {str(number): state for number, state in enumerate(holder.variables)}
        contents.groups[group := posixpath.join(path, "vars")] = {"name": holder.name}
        contents.arrays |= {f"{group}/{key}": np.asarray(value) for key, value in store.items()}
        if hasattr(holder, "save_assets"):
            with atomic.scratch() as folder:
                holder.save_assets(str(folder))
                for file in filter(Path.is_file, folder.rglob("*")):
                    assets[posixpath.join(path, file.relative_to(folder).as_posix())] = file.read_bytes()
    return contents, assets


def plan(model: Layer, contents: Contents, assets: Assets, assignments: Assignments) -> None:
    stores: dict[str, dict[str, np.ndarray]] = {}
    for path, array in contents.arrays.items():
        owner, _, key = f"/{path}".rpartition("/vars/")
        stores.setdefault(owner.lstrip("/"), {})[key] = array
    paths = max((locate(model, contents.groups.__contains__, is_keras2) for is_keras2 in (False, True)), key=len)
    for layer in model._flatten_layers():
        if layer not in paths and layer._own_weights():
            assignments.mismatch(f"it has no weights for layer '{layer.name}'")
    for holder, path in paths.items():
        store = stores.get(path, {})
        arrays = [store[key] for key in sorted(store, key=lambda key: (len(key), key))]
        if isinstance(holder, Optimizer):
            assignments.add_optimizer(holder, arrays)
        elif not isinstance(holder, Layer):
            assignments.add_if_fitting(holder.variables, arrays)
        elif _loads_plainly(holder):
            assignments.add_layer(holder, holder._own_weights(), arrays)
        else:
            assignments.actions.append(functools.partial(holder.load_own_variables, store))
        if hasattr(holder, "load_assets") and any(name.startswith(path) for name in assets):
            assignments.actions.append(functools.partial(_load_assets, holder, path, assets))


def _loads_plainly(layer: Any) -> bool:
    load = type(layer).load_own_variables
    return load is Layer.load_own_variables or (load is Adaptable.load_own_variables and not layer.lora_enabled)


def _load_assets(layer: Any, path: str, assets: Assets) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in assets.items():
            file = Path(folder, name).resolve()
            if file.is_relative_to(Path(folder, path).resolve()):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        layer.load_assets(str(Path(folder, path)))
