"""Objects as JSON configs in Keras 3's format, and back.

A name in a config is looked up among the caller's objects, the registered ones and Keras's own. Nothing is
imported or run because a config says so.
"""

import functools
import importlib
import inspect
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import numpy as np

from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import LevadaError
from levada.core.shapes import TensorShape
from levada.core.tensor import Operand
from levada.keras import dialects

T = TypeVar("T")

FAMILIES = (
    "layers",
    "models",
    "initializers",
    "regularizers",
    "constraints",
    "optimizers.schedules",
    "optimizers",
    "losses",
    "metrics",
    "activations",
    "utils",
)
"""The modules of `keras` whose names a config may use."""

UNSAFE = "If you trust the model, load it with safe_mode=False."
"""The remedy for a config that names a file outside its own."""

DIALECT = "levada_dialect"
"""The key that names an object's dialect, beside its `config`, if that is not the dialect of what holds it."""

_MODULES = {"Sequential": "keras", "DTypePolicy": "keras", "Functional": "keras.src.models.functional"}
_registered: dict[str, Any] = {}


class _Scope(threading.local):
    objects: Mapping[str, Any] = {}


_scope = _Scope()


class UnknownObjectError(LevadaError, ValueError, TypeError):
    """A config names a class or a function that is neither Keras's nor supplied."""

    def __init__(self, name: str, family: str | None = None) -> None:
        super().__init__(
            f"'{name}' is not a name in keras{f'.{family}' if family else ''}.",
            remedy=f"If it is your own, pass custom_objects={{{name!r}: {name.rpartition('>')[2]}}}.",
        )
        self.name = name


def is_builtin(value: Any) -> bool:
    """Whether a class or a function is Levada's own."""
    return str(getattr(value, "__module__", "")).startswith("levada.")


class Configurable(dialects.Speaker):
    """Remembers its constructor's arguments, which are its config.

    A built-in class reports the attribute of an argument's name in its place, if it has one.
    """

    _arguments: dict[type, tuple[tuple[Any, ...], dict[str, Any]]]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        if (construct := vars(cls).get("__init__")) is not None:

            @functools.wraps(construct)
            def recording(self: Configurable, /, *args: Any, **kwargs: Any) -> None:
                vars(self).setdefault("_arguments", {})[cls] = args, kwargs
                construct(self, *args, **kwargs)

            # An editor would take an assignment for the signature of every subclass.
            setattr(cls, "__init__", recording)  # noqa: B010
        super().__init_subclass__(**kwargs)  # Last, so that the dialect's defaults are recorded too.

    def get_config(self) -> dict[str, Any]:
        return {name: serialize(value) for name, value in self._constructor_arguments().items()}

    def _config_owner(self) -> Any:
        """The class whose constructor ran first, leaving out users' classes that write their own config."""
        classes = type(self).__mro__
        writers = [at for at, cls in enumerate(classes) if "get_config" in vars(cls) and not is_builtin(cls)]
        recorded = vars(self).get("_arguments", {})
        return next((cls for cls in classes[max(writers, default=-1) + 1 :] if cls in recorded), None)

    def _constructor_arguments(self) -> dict[str, Any]:
        if (owner := self._config_owner()) is None:
            return {}
        args, kwargs = self._arguments[owner]
        signature = inspect.signature(owner.__init__)
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        arguments: dict[str, Any] = {}
        for name, value in list(bound.arguments.items())[1:]:
            if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                arguments.update(value)
            elif signature.parameters[name].kind is not inspect.Parameter.VAR_POSITIONAL:
                arguments[name] = value
        if is_builtin(owner):
            return {name: vars(self).get(name, value) for name, value in arguments.items()}
        return arguments

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        if not is_builtin(cls.get_config) and not is_builtin(cls.__init__):
            return cls(**config)
        return cls(**{name: deserialize_value(value) for name, value in config.items()})


@contextmanager
def custom_object_scope(*objects: Mapping[str, Any] | None) -> Iterator[None]:
    """Let configs name these classes and functions, for a block."""
    before = _scope.objects
    _scope.objects = {name: value for table in (before, *objects) for name, value in (table or {}).items()}
    try:
        yield
    finally:
        _scope.objects = before


def get_custom_objects() -> dict[str, Any]:
    return _registered


def register_keras_serializable(package: str = "Custom", name: str | None = None) -> Callable[[T], T]:
    def register(value: Any) -> Any:
        _registered[f"{package}>{name or value.__name__}"] = value
        return value

    return register


def get_registered_name(obj: Any) -> str:
    return next((name for name, value in _registered.items() if value is obj), obj.__name__)


def get_registered_object(
    name: str, custom_objects: Mapping[str, Any] | None = None, module_objects: Mapping[str, Any] | None = None
) -> Any:
    """The user's class or function of this name, or None."""
    tables = (custom_objects or {}, _scope.objects, _registered, module_objects or {})
    return next((table[name] for table in tables if name in table), None)


def _family_of(module: str) -> str | None:
    return next((family for family in FAMILIES if f".{family}." in f"{module}.".replace("._", ".")), None)


def find(name: str, family: str | None = None) -> Any:
    """The class or function that a config calls `name`; Keras's own are looked for in `family`, if given."""
    for spelling in (name, name.rpartition(">")[2]):
        if (found := get_registered_object(spelling)) is not None:
            return found
    for candidate in {None: FAMILIES, "layers": ("layers", "models", "utils")}.get(family, (family,)):
        found = getattr(importlib.import_module(f"levada.keras.{candidate}"), name, None)
        if _belongs(found, name, str(candidate)):
            return found
    raise UnknownObjectError(name, family)


def _belongs(value: Any, name: str, family: str) -> bool:
    """A module also holds helpers and what it imports, which a file must not reach."""
    if isinstance(value, type):
        return issubclass(value, Configurable)
    is_formula = family in ("activations", "losses", "metrics") and name not in ("get", "serialize", "deserialize")
    homes = ("levada.keras.activations", "levada.keras.losses", "levada.keras.metrics", "levada.nn", "levada.ops")
    return is_formula and inspect.isfunction(value) and value.__module__.startswith(homes) and name[0] != "_"


def serialize(obj: Any) -> Any:
    """A value that JSON can hold. Keras's own functions become their names."""
    if obj is None or type(obj) in (bool, int, float, str):
        return obj
    if isinstance(obj, list | tuple | TensorShape):
        return (list if isinstance(obj, list) else tuple)(map(serialize, obj))
    if isinstance(obj, dict):
        return {key: serialize(value) for key, value in obj.items()}
    if isinstance(obj, np.generic):
        return serialize(obj.item())
    if isinstance(obj, np.ndarray | Operand):
        array = np.asarray(obj)
        config = {"value": serialize(array.tolist()), "dtype": convert(obj).dtype.name}
        return {"class_name": "__numpy__" if obj is array else "__tensor__", "config": config}
    if isinstance(obj, bytes):
        return {"class_name": "__bytes__", "config": {"value": obj.decode()}}
    if isinstance(obj, slice):
        return {"class_name": "__slice__", "config": {"start": obj.start, "stop": obj.stop, "step": obj.step}}
    if obj is Ellipsis:
        return {"class_name": "__ellipsis__", "config": {}}
    if isinstance(obj, DType | np.dtype):
        return obj.name
    if hasattr(obj, "get_config") and not isinstance(obj, type):
        if (dialect := getattr(obj, "_dialect", None)) in (None, dialects.current()):
            return _serialize_instance(obj)
        with dialects.speaking(dialect):
            return _serialize_instance(obj) | {DIALECT: dialect.name}
    if not hasattr(obj, "__name__"):
        raise TypeError(f"Cannot put {obj!r} in a config. Give its class a get_config method.")
    if is_builtin(obj):
        return obj.__name__
    name = get_registered_name(obj)
    return {"module": "builtins", "class_name": "function", "config": name, "registered_name": "function"}


def _serialize_instance(obj: Any) -> dict[str, Any]:
    cls = type(obj)
    module, registered = cls.__module__, get_registered_name(cls)
    if is_builtin(cls):
        module = _MODULES.get(cls.__name__, f"keras.{_family_of(module) or 'layers'}")
    result = {
        "module": module,
        "class_name": cls.__name__,
        "config": serialize(obj.get_config()),
        "registered_name": None if is_builtin(cls) and ".src." not in module else registered,
    }
    for part in ("build_config", "compile_config"):
        if hasattr(obj, f"get_{part}") and (config := getattr(obj, f"get_{part}")()):
            result[part] = serialize(config)
    return result


_PLAIN: dict[str, Callable[[Any], Any]] = {
    "__tuple__": lambda config: tuple(map(deserialize_value, config["value"])),
    "__numpy__": lambda config: np.array(
        deserialize_value(config["value"]), None if config["dtype"] == "string" else config["dtype"]
    ),
    "__tensor__": lambda config: convert(deserialize_value(config["value"]), config["dtype"]),
    "__bytes__": lambda config: config["value"].encode(),
    "__slice__": lambda config: slice(config["start"], config["stop"], config["step"]),
    "__ellipsis__": lambda config: ...,
}


def _is_object(value: Any) -> bool:
    return isinstance(value, dict) and "class_name" in value and "config" in value


def deserialize_value(value: Any, objects: bool = True) -> Any:
    """A part of a config as the value that it was. Without `objects`, only tuples, arrays and the like are."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(deserialize_value(item, objects) for item in value)
    if not isinstance(value, dict):
        return value
    if value.get("class_name") == "__tuple__" and "items" in value:
        return tuple(deserialize_value(value["items"], objects))
    if not _is_object(value):
        return {key: deserialize_value(item, objects) for key, item in value.items()}
    if value["class_name"] in _PLAIN:
        return _PLAIN[value["class_name"]](value["config"])
    if value["class_name"] in ("DTypePolicy", "FloatDTypePolicy", "Policy"):
        return value["config"]["name"]
    return deserialize(value) if objects else value


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None, family: str | None = None) -> Any:
    """The object that a config of any dialect describes. With a `family`, a bare name is looked up too."""
    is_marked = isinstance(config, dict) and DIALECT in config
    dialect = dialects.Dialect.parse(str(config[DIALECT])) if is_marked else dialects.current()
    with custom_object_scope(custom_objects), dialects.speaking(dialect):
        if isinstance(config, str) and family:
            return find(config, family)
        if not _is_object(config) or config["class_name"] in (*_PLAIN, "DTypePolicy"):
            return deserialize_value(config)
        name, family = config["class_name"], _family_of(config.get("module") or "") or family
        if name == "function":
            return find(config["config"], family)
        cls = get_registered_object(config.get("registered_name") or name) or find(name, family)
        if not isinstance(cls, type):
            return cls
        options = deserialize_value(config["config"], objects=False)
        instance = cls.from_config(options) if hasattr(cls, "from_config") else cls(**options)
        if config.get("build_config") and not instance.built:
            instance.build_from_config(deserialize_value(config["build_config"]))
        if config.get("compile_config"):
            instance.compile_from_config(config["compile_config"])
        return instance


CustomObjectScope, serialize_keras_object = custom_object_scope, serialize


@dialects.with_defaults
def deserialize_keras_object(
    config: Any,
    custom_objects: Mapping[str, Any] | None = None,
    safe_mode: bool = True,
    module_objects: Any = None,
    printable_module_name: str = "object",
) -> Any:
    """Code in a config is never run, whatever `safe_mode` says."""
    known = {**(module_objects or {}), **(custom_objects or {})}
    return known.get(config, config) if isinstance(config, str) else deserialize(config, known)


def identify(identifier: Any, family: str) -> Any:
    """An instance or a function of a family, for a name, a config, a class or itself. None stays None."""
    found = deserialize(identifier, family=family) if isinstance(identifier, str | dict) else identifier
    found = found() if isinstance(found, type) else found
    if found is not None and not callable(found) and not isinstance(found, Configurable):
        raise ValueError(f"{identifier!r} does not identify one of keras.{family}.")
    return found
