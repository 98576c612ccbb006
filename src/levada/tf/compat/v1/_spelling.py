"""TensorFlow 1's modules and signatures, made of TensorFlow 2's."""

import functools
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from levada.tf._conventions import op

ROOT = __name__.rpartition(".")[0]


def respelled(function: Callable[..., Any], parameters: str) -> Callable[..., Any]:
    """An op under its old signature, whose parameters are given in order.

    `old=new` is passed on under the new name, and `-moot` is one that can change no result.
    """
    entries = [entry.partition("=") for entry in parameters.split()]
    order = [old.lstrip("-") for old, _, _ in entries]
    renamed = {old: new for old, _, new in entries if new}
    moot = {old[1:] for old, _, _ in entries if old[0] == "-"}

    @functools.wraps(function)
    def old_spelling(*args: Any, **kwargs: Any) -> Any:
        if len(args) > len(order) or not kwargs.keys().isdisjoint(order[: len(args)]):
            raise TypeError(f"{function.__name__}() takes ({', '.join(order)}), each at most once.")
        given = {key: x for key, x in (dict(zip(order, args, strict=False)) | kwargs).items() if key not in moot}
        for old in renamed.keys() & given.keys():
            if (value := given.pop(old)) is not None:
                if given.get(renamed[old]) is not None:
                    raise ValueError(f"Cannot specify both '{old}' and '{renamed[old]}'.")
                given[renamed[old]] = value
        return function(**given)

    vars(old_spelling)["__signature__"] = _old_signature(function, order, renamed)
    return old_spelling


def _old_signature(function: Callable[..., Any], order: list[str], renamed: Mapping[str, str]) -> inspect.Signature:
    """For `help`. As in TensorFlow, a required parameter that follows an optional one shows None."""
    current, made = inspect.signature(function).parameters, list[inspect.Parameter]()
    for name in order:
        found = current.get(renamed.get(name, name))
        has_no_default = found and found.default is found.empty and name not in renamed
        is_required = has_no_default and all(x.default is x.empty for x in made)
        default = found.default if found and (is_required or found.default is not found.empty) else None
        made.append(inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    for name, found in current.items():
        if name not in order:
            default = None if found.default is found.empty else found.default
            is_variadic = found.kind in (found.VAR_POSITIONAL, found.VAR_KEYWORD)
            made.append(found if is_variadic else inspect.Parameter(name, found.KEYWORD_ONLY, default=default))
    return inspect.Signature(made)


def graph_op(kind: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`op`, for a function whose operations are named after `kind` rather than after itself."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        made = op(function)
        made.__name__ = kind
        return made

    return decorate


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
