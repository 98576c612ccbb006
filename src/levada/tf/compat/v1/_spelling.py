"""TensorFlow 1's modules and signatures, made of TensorFlow 2's."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

ROOT = __name__.rpartition(".")[0]


def namespace(module: str, exports: Mapping[str, str], inherits: str | None = None) -> Callable[[str], Any]:
    """The `__getattr__` of a module, which imports each name when it is first used.

    `exports` lists, for each module that is named from `tf.compat.v1` down or in full, the names to take from it;
    `old=new` takes `new` as `old`. Other names are submodules, or else those of the module `inherits`.
    """
    homes = {
        old: (home if home.startswith("levada.") else f"{ROOT}.{home}", new or old)
        for home, names in exports.items()
        for old, _, new in (entry.partition("=") for entry in names.split())
    }

    def find(name: str) -> Any:
        if name in homes:
            home, spelling = homes[name]
            value = getattr(importlib.import_module(home), spelling)
        elif _has_submodule(module, name):
            value = importlib.import_module(f"{module}.{name}")
        elif inherits and not name.startswith("_") and hasattr(importlib.import_module(inherits), name):
            value = getattr(importlib.import_module(inherits), name)
        else:
            raise AttributeError(f"Levada lacks `tf{module.removeprefix(ROOT)}.{name}`.", name=name)
        setattr(sys.modules[module], name, value)
        return value

    def listing() -> list[str]:
        """For completion in notebooks and shells."""
        import pkgutil

        held = vars(sys.modules[module])
        inherited = dir(importlib.import_module(inherits)) if inherits else []
        submodules = [x.name for x in pkgutil.iter_modules(held.get("__path__", []))]
        return sorted({*held, *homes, *submodules, *(name for name in inherited if name[0] != "_")})

    vars(sys.modules[module])["__dir__"] = listing
    return find


def _has_submodule(module: str, name: str) -> bool:
    is_package = bool(vars(sys.modules[module]).get("__path__"))
    return (
        is_package and name.isidentifier() and name[0] != "_" and bool(importlib.util.find_spec(f"{module}.{name}"))
    )


def borrowed(name: str, exports: Mapping[str, str] | None = None) -> ModuleType:
    """A module of TensorFlow 1 that is that of TensorFlow 2, but for `exports`."""
    return gathered(name, exports or {}, f"levada.tf.{name}")


def gathered(name: str, exports: Mapping[str, str], inherits: str | None = None) -> Any:
    """A module that has no code of its own, only the names of a `namespace`."""
    module = sys.modules[f"{ROOT}.{name}"] = ModuleType(f"{ROOT}.{name}")
    vars(module)["__getattr__"] = namespace(module.__name__, exports, inherits)
    return module
