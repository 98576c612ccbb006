"""Makes `import tensorflow.keras.layers`, and its like, give Levada's modules.

`FOLDERS` hold a two-line module for each framework. Putting them on `sys.path` is all that is needed, and
multiprocessing hands that path on to its children, however they are started.
"""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_ALIASES = os.path.join(os.path.dirname(__file__), "aliases")
_FRONT_ENDS = {
    "tensorflow": "levada.tf",
    "keras": "levada.keras",
    "mxnet": "levada.mx",
    "tf_keras": "levada.keras",
    "tensorflow_addons": "levada.keras._addons",
    "caffe": "levada.caffe",
}

# Both go by the version of TensorFlow.
FOLDERS = {1: [f"{_ALIASES}_of_version_1", _ALIASES], 2: [_ALIASES]}
FRONT_ENDS = {1: _FRONT_ENDS | {"tensorflow": "levada.tf.compat.v1"}, 2: _FRONT_ENDS}
_VIEWS: dict[str, ModuleType] = {}
_TOLD, _FOUND = "_LEVADA_KERAS_TOLD", "_LEVADA_KERAS_FOUND"


def lacks(name: str) -> str:
    return f"Levada lacks `{name}`."


def resolve(name: str, version: int = 2) -> Any:
    """What a dotted name, which starts with one of `FRONT_ENDS`, stands for. Raises ModuleNotFoundError."""
    outer, _, last = name.rpartition(".")
    if not outer:
        return _VIEWS.get(name) or importlib.import_module(FRONT_ENDS[version][name])
    parent = resolve(outer, version)
    if hasattr(parent, last):
        return getattr(parent, last)
    if getattr(parent, "__path__", None) and importlib.util.find_spec(submodule := f"{parent.__name__}.{last}"):
        return importlib.import_module(submodule)
    raise ModuleNotFoundError(lacks(name), name=name)


def exists(name: str, version: int) -> bool:
    try:
        resolve(name, version)
    except ModuleNotFoundError:
        return False
    return True


def start_version_1() -> None:
    """Stand in for a TensorFlow whose ops build a graph."""
    _FINDER.version = 1
    stand_in_for("tensorflow")
    sys.modules["tensorflow"].disable_eager_execution()


def add_finder() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def stand_in_for(name: str) -> None:
    """Make the module that is being imported as `name` Levada's own, so that no module is ever loaded twice."""
    add_finder()
    if name in ("keras", "tensorflow", "tf_keras"):
        choose_keras()
    module = sys.modules[name] = resolve(name, _FINDER.version)
    if name == "tensorflow" and _FINDER.version == 2:
        module.__version__ = module.version.VERSION = _version_of_tensorflow()
        module.compat.v1.__version__ = module.compat.v1.VERSION = module.__version__
    # Python looks below a name only if it seems to be a package.
    vars(module).setdefault("__path__", [])
    vars(module).setdefault("__spec__", None)


def choose_keras() -> None:
    """Set the program's dialect: the one chosen for it, or else the one that its imports so far suggest.

    A library that the program has beside its main one is a view in that library's own dialect.
    """
    from dataclasses import replace

    from levada.keras import dialects

    chosen, *rivals = map(dialects.Dialect.parse, _dialect_names())
    dialects.set_default(replace(chosen, rivals=tuple(rivals)))
    if os.environ.get(_TOLD):
        return
    if "tf_keras" in sys.modules and chosen.library is not dialects.Library.TF_KERAS_2:
        _VIEWS["tf_keras"] = _keras_in("tf2")
    if _is_version_1() and "tensorflow" in sys.modules and not chosen.is_tf_keras:
        vars(resolve("tensorflow", 1))["keras"] = _keras_in("tf1")


def _is_version_1() -> bool:
    return FOLDERS[1][0] in sys.path


def _dialect_names() -> list[str]:
    """The program's dialect, and then its rivals."""
    from levada.keras.dialects import is_legacy_keras_asked_for

    found = os.environ.get(_FOUND, "").split()
    if told := os.environ.get(_TOLD):
        return [told]
    if _is_version_1():
        return found or (["2", "2.2"] if "keras" in sys.modules else ["tf1"])
    if is_legacy_keras_asked_for() or (not found and "tf_keras" in sys.modules):
        return ["tf2"]
    return found or ["3", *["2"] * ("keras" in sys.modules), "tf2"]


def _version_of_tensorflow() -> str:
    """The release that has the program's `tf.keras`. The latest has Keras 2 only as the package `tf_keras`."""
    from levada.keras.dialects import Dialect, Library, is_legacy_keras_asked_for

    dialect = Dialect.parse(_dialect_names()[0])
    if _is_version_1() or dialect.library is not Library.TF_KERAS_2 or is_legacy_keras_asked_for():
        return str(importlib.import_module(FRONT_ENDS[2 - _is_version_1()]["tensorflow"]).__version__)
    return "{}.{}.0".format(*dialect.release)


def _version_of(framework: str) -> str | None:
    """Its `__version__`, found without importing it, which would be evidence of a dialect."""
    from levada.keras.dialects import Dialect

    if framework == "tensorflow":
        return _version_of_tensorflow()
    if framework in ("keras", "tf_keras"):
        own = _dialect_names()[0]
        dialect = Dialect.parse(own if framework == "keras" or own.startswith("tf2") else "tf2")
        return dialect.version.removesuffix("-tf")
    return getattr(importlib.import_module(_FRONT_ENDS[framework]), "__version__", None)


def hand_on_dialects(told: str | None, found: Sequence[str]) -> None:
    """Keep the user's dialect, or the one that was found and its rivals, where child processes see them too."""
    os.environ.update({_TOLD: told or "", _FOUND: " ".join(found)})


def _keras_in(name: str) -> ModuleType:
    from levada import keras
    from levada.keras.dialects.views import view

    keras.dialects.add_library(dialect := keras.dialects.Dialect.parse(name))
    return view(keras, dialect)


class _SubmoduleFinder(Loader):
    version = 2

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        framework, dot, _ = fullname.partition(".")
        if not dot or framework not in _FRONT_ENDS:
            return None
        if callable(found := resolve(fullname, self.version)) or not hasattr(found, "__dict__"):
            raise ModuleNotFoundError(f"{fullname} is not a module.", name=fullname)
        return ModuleSpec(fullname, self)

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """For `importlib.metadata`, by which libraries learn which release of a framework is installed."""
        name = (context.name or "").lower().replace("-", "_")
        if name in _FRONT_ENDS and _ALIASES in context.path:
            from levada.interop.distributions import StandIn

            if version := _version_of(name):
                yield StandIn(name, version, _ALIASES)

    def exec_module(self, module: ModuleType) -> None:
        stand_in_for(module.__name__)


_FINDER = _SubmoduleFinder()
