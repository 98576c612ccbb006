"""Imports that happen when their name is first used.

A module writes them as ordinary imports under `if TYPE_CHECKING:`, where editors and linters read them, and calls
`attach`, which reads the same lines:

    if TYPE_CHECKING:
        from levada.tf import linalg as linalg      # A submodule
        from levada.tf.math import add as add       # A name
        from levada.tf.strings import *             # All that another module exports

        matrix_inverse = linalg.inv                 # Another name for something

    lazy.attach(__name__)

These become attributes of the module (PEP 562), not its globals, so its own code cannot use them.

What a module exports follows the rule of type checkers: the public names that it defines, assigns, or imports
with `*` or as `x as x`. They are its `__all__`, unless it has one.
"""

from __future__ import annotations

import ast
import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from levada.core.collector import collector_paused

_BLOCK = re.compile(r"^if TYPE_CHECKING:.*\n(?:(?: .*)?\n)+", re.MULTILINE)


def attach(module: str, title: str | None = None, fallback: Callable[[str], Any] | None = None) -> None:
    """Give a module its lazy names, and an error that says plainly when Levada lacks a name.

    `title` is what that error calls the module. `fallback` is asked for any other name, and may raise
    AttributeError. Type checkers do not see the `__getattr__` that this sets, so they report a wrong name.
    """
    names = _LazyNames(sys.modules[module], title or module.removeprefix("levada."), fallback)
    vars(names.module).update(__getattr__=names.find, __dir__=names.listing)


class _LazyNames:
    """The lazy names of one module. Its source is not read until one is asked for."""

    def __init__(self, module: ModuleType, title: str, fallback: Callable[[str], Any] | None) -> None:
        self.module, self.title, self.fallback = module, title, fallback
        self._declared: tuple[dict[str, Callable[[], Any]], list[str]] | None = None

    def find(self, name: str) -> Any:
        if name == "__all__":
            return self._exports()
        # Each `from module import x` asks for `__path__`, which is no reason to read the source.
        if name != "__path__" and (load := self._loader(name)):
            with collector_paused():
                return vars(self.module).setdefault(name, load())
        if self.fallback and name != "__path__":
            try:
                return self.fallback(name)
            except AttributeError:
                pass
        raise AttributeError(f"Levada lacks `{self.title}.{name}`.", name=name)

    def listing(self) -> list[str]:
        return sorted({*vars(self.module), *self.module.__all__})

    def _loader(self, name: str) -> Callable[[], Any] | None:
        # No lock: threads that race here get equal tables, and a lock held across an import could deadlock.
        loaders, starred = self._declared = self._declared or self._read()
        if name in loaders or name.startswith("_"):
            return loaders.get(name)
        homes = (home for home in map(importlib.import_module, starred) if name in _star_names(home))
        return next((functools.partial(getattr, home, name) for home in homes), None)

    def _read(self) -> tuple[dict[str, Callable[[], Any]], list[str]]:
        """How to load each name, and the modules that are imported with `*`. Only the blocks are parsed."""
        loaders: dict[str, Callable[[], Any]] = {}
        starred = []
        for statement in _statements("".join(_BLOCK.findall(self._source()))):
            match statement:
                case ast.ImportFrom(str(home), [ast.alias("*")]):
                    starred.append(home)
                case ast.ImportFrom(str(home), names):
                    loaders |= {x.asname or x.name: functools.partial(self._import, home, x.name) for x in names}
                case ast.Assign(targets, ast.Name() | ast.Attribute() as value):
                    load = functools.partial(self._evaluate, value)
                    loaders |= {target.id: load for target in targets if isinstance(target, ast.Name)}
        return loaders, starred

    def _import(self, home: str, name: str) -> Any:
        """What `from home import name` gives."""
        owner = importlib.import_module(home)
        if owner is self.module or ("__path__" in vars(owner) and not hasattr(owner, name)):
            return importlib.import_module(f"{home}.{name}")
        return getattr(owner, name)

    def _evaluate(self, dotted: ast.Name | ast.Attribute) -> Any:
        return functools.reduce(getattr, ast.unparse(dotted).split("."), self.module)

    def _exports(self) -> list[str]:
        names: list[str] = []
        for statement in _statements(self._source()):
            match statement:
                case ast.ImportFrom(str(home), [ast.alias("*")]):
                    names += _star_names(importlib.import_module(home))
                case ast.ImportFrom(names=imported):
                    names += [x.name for x in imported if x.asname == x.name]
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name), _, ast.expr()):
                    names.append(name)
                case ast.Assign(targets):
                    parts = (part for target in targets for part in ast.walk(target))
                    names += [x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)]
        return vars(self.module).setdefault("__all__", sorted({name for name in names if name[0] != "_"}))

    def _source(self) -> str:
        source = vars(self.module)["__spec__"].loader.get_source(self.module.__name__)
        if source is None:
            raise ImportError(f"The source of {self.module.__name__} is missing. Levada needs its .py files.")
        return source


def _statements(source: str) -> Iterator[ast.stmt]:
    """Those at the top level, and those under `if TYPE_CHECKING:`."""
    for statement in ast.parse(source).body:
        match statement:
            case ast.If(ast.Name("TYPE_CHECKING"), body):
                yield from body
            case _:
                yield statement


def _star_names(module: ModuleType) -> list[str]:
    """What `from module import *` binds."""
    return getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]
