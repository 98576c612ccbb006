"""Packages whose contents are imported when they are first used."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Mapping
from typing import Any


def lazy_names(package: str, exports: Mapping[str, str]) -> Callable[[str], Any]:
    """A module `__getattr__` that finds the package's submodules, and `exports`.

    `exports` gives, for modules under `levada.keras`, the names to take from each, separated by spaces.
    """
    homes = {name: module for module, names in exports.items() for name in names.split()}

    def find(name: str) -> Any:
        if name in homes:
            value = getattr(importlib.import_module(f"levada.keras.{homes[name]}"), name)
        elif name.isidentifier() and not name.startswith("_") and importlib.util.find_spec(f"{package}.{name}"):
            value = importlib.import_module(f"{package}.{name}")
        else:
            raise AttributeError(f"Levada lacks `{package.removeprefix('levada.')}.{name}`.")
        setattr(sys.modules[package], name, value)
        return value

    return find
