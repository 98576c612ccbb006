"""The dialect of a model's file.

Levada writes Keras 3's format whatever the dialect, and names that in the config. Other files say which Keras
wrote them.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any

from levada.keras import dialects
from levada.keras.dialects import Dialect, Library, differences
from levada.keras.engine.serialization import DIALECT, serialize
from levada.keras.engine.settings import snake_case
from levada.keras.saving.upgrading import Entry, entries, keras2_hard_sigmoid

FORMAT_VERSION = "3.16.0"
"""The `keras_version` of what Levada writes."""

_MERGING = ("Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract")


def config_for_file(model: Any) -> Entry:
    """Keras 3 ignores the dialect, so the old hard sigmoid gets a name that it refuses rather than misreads."""
    with dialects.speaking(model._dialect):
        config = serialize(model) | {DIALECT: model._dialect.name}
    slope = differences.DEFAULTS["hard_sigmoid"]["slope"]
    for settings, dialect in _with_dialects(config, model._dialect):
        if slope.value_in(dialect) != slope.value_in(dialects.KERAS_3):
            old = [name for name, x in settings.items() if name.endswith("activation") and x == "hard_sigmoid"]
            settings.update(dict.fromkeys(old, keras2_hard_sigmoid.__name__))
    return config


def _with_dialects(value: Any, dialect: Dialect) -> Iterator[tuple[dict[str, Any], Dialect]]:
    if isinstance(value, dict):
        dialect = Dialect.parse(value[DIALECT]) if DIALECT in value else dialect
        yield value, dialect
    if isinstance(value, dict | list | tuple):
        for item in list(value.values() if isinstance(value, dict) else value):
            yield from _with_dialects(item, dialect)


def mark_dialect(config: Entry, may_be_levadas: bool) -> None:
    """Name the dialect in a stored config that does not, unless nothing tells it and the program's is to hold."""
    if DIALECT in config:
        return
    version = config.get("keras_version")
    has_policies = any(entry["class_name"].endswith("DTypePolicy") for _, entry in entries(config))
    if may_be_levadas and version in (None, FORMAT_VERSION) and "module" in config and not has_policies:
        _migrate_unmarked(config)
    elif version is not None:
        config[DIALECT] = writer_of(str(version), config).name
    elif has_policies and dialects.current().library is not Library.KERAS_3:
        config[DIALECT] = dialects.KERAS_3.name


def writer_of(version: str, config: Any = None) -> Dialect:
    """From a file's `keras_version`."""
    found = re.match(r"(\d+)(?:\.(\d+))?", version)
    release = (int(found[1]), int(found[2] or 0)) if found else dialects.KERAS_2.release
    if release >= (3, 0):
        return Dialect(Library.KERAS_3, (3, release[1]) if release < (4, 0) else dialects.KERAS_3.release)
    if release >= (2, 4):
        return Dialect(Library.TF_KERAS_2, release)
    if not version.endswith("-tf"):
        return Dialect(Library.KERAS_2, max(release, (1, 0)))
    if release == (2, 3):
        return Dialect(Library.TF_KERAS_2, (2, 2))
    # TensorFlow 1.13 to 2.1 all say 2.2.4-tf. Only the initializers of version 1 have a dtype.
    initializers = [entry for key, entry in entries(config) if key.endswith("_initializer")]
    if initializers and not any("dtype" in entry["config"] for entry in initializers):
        return Dialect(Library.TF_KERAS_2, (2, 1))
    return dialects.TF_KERAS_1


def name_in_keras_3(layer: Any) -> str:
    """What Keras 3 calls this layer of the program, as Levada 0.1 did in every dialect."""
    if not layer._is_auto_named:
        return str(layer.name)
    suffix = layer.name.removeprefix(snake_case(layer._kind_in_names())).lstrip("_")
    number = int(suffix or 0) - differences.FIRST_NAME_HAS_A_NUMBER.value_in(layer._dialect)
    return snake_case(type(layer).__name__) + (f"_{number}" if number else "")


def _migrate_unmarked(config: Entry) -> None:
    """Levada 0.1 had one dialect, but merged masks as Keras 2 does in a program for TensorFlow 1 or `tf_keras`."""
    config[DIALECT] = dialects.UNMARKED.name
    is_version_1 = getattr(sys.modules.get("tensorflow"), "__version__", "2") < "2"
    if is_version_1 or "tf_keras" in sys.modules or dialects.is_legacy_keras_asked_for():
        for _, entry in entries(config):
            if entry["class_name"] in _MERGING and "trainable" in entry["config"]:
                entry[DIALECT] = dialects.TF_KERAS_2.name
