"""Modules that only give other names to public objects, as the private paths of a framework do here.

A table has a row for each group of such modules:

    ops.{array_ops,math_ops}: compat.v1 math where_v2=where

Before the colon are their paths. After it are their homes, the modules in which a name is looked up in turn, and
the names that are spelled otherwise there. Both are dotted paths from one root, which is itself written `.`.
A line that is indented further continues the row.
"""

import functools
import re
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@dataclass
class _Row:
    homes: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    children: dict[str, "_Row"] = field(default_factory=dict)

    def below(self, path: str) -> "_Row":
        parts = filter(None, path.split("."))
        return functools.reduce(lambda row, part: row.children.setdefault(part, _Row()), parts, self)


class AliasModule(ModuleType):
    """Each name is looked up when it is used, so nothing is imported before that."""

    def __init__(self, name: str, root: ModuleType, row: _Row) -> None:
        super().__init__(name)
        self.__root, self.__row = root, row
        self.__spec__, self.__path__ = ModuleSpec(name, None, is_package=True), []

    @staticmethod
    def from_table(name: str, root: ModuleType, table: str) -> "AliasModule":
        top = _Row()
        for line in re.sub(r"\n {5,}", " ", table).strip().splitlines():
            paths, _, entries = line.partition(":")
            prefix, _, choices = paths.strip().rstrip("}").partition("{")
            for row in (top.below(prefix + choice.strip()) for choice in choices.split(",")):
                row.homes += [entry for entry in entries.split() if "=" not in entry]
                row.renamed.update(re.findall(r"(\w+)=(\S+)", entries))
        return AliasModule(name, root, top)

    def __getattr__(self, name: str) -> Any:
        row = self.__row
        if name in row.children:
            child = AliasModule(f"{self.__name__}.{name}", self.__root, row.children[name])
            return vars(self).setdefault(name, child)
        if name == "__all__":
            return sorted({*row.renamed, *(x for home in row.homes for x in _exports(self.__follow(home)))})
        paths = [row.renamed[name]] if name in row.renamed else [f"{home}.{name}" for home in row.homes]
        for path in paths if name == "__version__" or not name.startswith("__") else ():
            try:
                return self.__follow(path)
            except AttributeError:
                continue
        raise AttributeError(f"Levada lacks `{self.__name__}.{name}`.", name=name)

    def __dir__(self) -> list[str]:
        return sorted({*self.__row.children, *self.__all__})

    def __follow(self, path: str) -> Any:
        return functools.reduce(getattr, filter(None, path.split(".")), self.__root)


def _exports(module: Any) -> list[str]:
    return getattr(module, "__all__", None) or [name for name in dir(module) if name[0] != "_"]
