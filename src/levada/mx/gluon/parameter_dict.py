"""Parameters by name, and loading them from a file."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from levada.core.errors import DTypeError
from levada.formats.errors import DataLossError
from levada.mx import _files
from levada.mx.base import ArgumentError, choose
from levada.mx.gluon.parameter import Constant, Parameter

Path = str | os.PathLike[str]


def read_named(filename: Path) -> dict[str, Any]:
    """Without the marks that a checkpoint puts before its names."""
    saved = _files.load(filename) or {}
    if not isinstance(saved, dict):
        raise DataLossError(
            f"{filename} holds arrays without names, not parameters.", remedy="Read it with nd.load."
        )
    return {re.sub("^(arg|aux):", "", name): x for name, x in saved.items()}


def _listed(names: Any) -> str:
    names = list(names)
    return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def assign(
    parameters: Mapping[str, Parameter],
    saved: Mapping[str, Any],
    source: Any,
    ctx: Any = None,
    allow_missing: bool = False,
    ignore_extra: bool = False,
    cast_dtype: bool = False,
    dtype_source: str = "current",
) -> None:
    """Everything is checked before any parameter changes. One that has several names needs only one of them."""
    found = {parameters[name]: np.array(x) for name, x in saved.items() if name in parameters}
    if (
        missing := [name for name, parameter in parameters.items() if parameter not in found]
    ) and not allow_missing:
        raise ArgumentError(
            f"{source} has no value for parameter {_listed(missing)}. It has {_listed(saved) or 'nothing'}.",
            remedy="Build the network that it was saved from, or pass allow_missing=True.",
        )
    if (extra := [name for name in saved if name not in parameters]) and not ignore_extra:
        raise ArgumentError(
            f"{source} has {_listed(extra)}, which the network lacks.",
            remedy="Build the network that it was saved from, or pass ignore_extra=True.",
        )
    keeps_saved = choose("dtype_source", dtype_source, {"current": False, "saved": True}) and cast_dtype
    for parameter, values in found.items():
        parameter._merged(values.shape, f" by {source}")
        if values.dtype != np.dtype(parameter.dtype) and not cast_dtype:
            raise DTypeError(
                f"Parameter '{parameter.name}' is of {np.dtype(parameter.dtype)}, but {source} has {values.dtype}.",
                remedy="Pass cast_dtype=True.",
            )
    for parameter, values in found.items():
        if keeps_saved:
            parameter.dtype = values.dtype
        parameter._load(values.astype(parameter.dtype, copy=False), ctx)


def save(filename: Path, parameters: Mapping[str, Parameter]) -> None:
    _files.save(filename, {name: parameter._reduce() for name, parameter in parameters.items()})


class ParameterDict:
    """`get` looks in `shared` before it makes a parameter."""

    def __init__(self, prefix: str = "", shared: ParameterDict | None = None) -> None:
        self.prefix, self._shared = prefix, shared
        self._params: dict[str, Parameter] = {}

    def __repr__(self) -> str:
        lines = textwrap.indent("\n".join(map(repr, self.values())), "  ")
        return f"{self.prefix and self.prefix + ' '}(\n{lines}\n)"

    def __getitem__(self, key: str) -> Parameter:
        return self._params[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._params)

    def __len__(self) -> int:
        return len(self._params)

    def keys(self) -> Any:
        return self._params.keys()

    def values(self) -> Any:
        return self._params.values()

    def items(self) -> Any:
        return self._params.items()

    def _find(self, name: str) -> Parameter | None:
        if name not in self._params and self._shared is not None and name in self._shared._params:
            self._params[name] = self._shared[name]
        return self._params.get(name)

    def get(self, name: str, **kwargs: Any) -> Parameter:
        asked = Parameter(self.prefix + name, **kwargs)
        if (found := self._find(asked.name)) is None:
            found = self._params[asked.name] = asked
        elif asked.shape is not None:
            found.shape = asked.shape
        if "dtype" in kwargs and np.dtype(found.dtype) != np.dtype(asked.dtype):
            raise DTypeError(
                f"Parameter '{found.name}' is of {found.dtype}, and cannot be shared as {asked.dtype}."
            )
        return found

    def get_constant(self, name: str, value: Any = None) -> Parameter:
        if (found := self._find(name := self.prefix + name)) is None:
            if value is None:
                raise KeyError(f"There is no constant named '{name}'. Give a `value` to make it.")
            found = self._params[name] = Constant(name, value)
        return found

    def update(self, other: Any) -> None:
        for name, parameter in other.items():
            if self._params.setdefault(name, parameter) is not parameter:
                raise ArgumentError(
                    f"Two parameters are named '{name}'.", remedy="Give their blocks other prefixes."
                )

    def initialize(
        self, init: Any = None, ctx: Any = None, verbose: bool = False, force_reinit: bool = False
    ) -> None:
        for parameter in self.values():
            parameter.initialize(None, ctx, init, force_reinit)

    def zero_grad(self) -> None:
        for parameter in self.values():
            parameter.zero_grad()

    def reset_ctx(self, ctx: Any) -> None:
        for parameter in self.values():
            parameter.reset_ctx(ctx)

    def list_ctx(self) -> list[Any]:
        return list(dict.fromkeys(ctx for parameter in self.values() for ctx in parameter.list_ctx()))

    def setattr(self, name: str, value: Any) -> None:
        for parameter in self.values():
            setattr(parameter, name, value)

    def save(self, filename: Path, strip_prefix: str = "") -> None:
        if strangers := [name for name in self if not name.startswith(strip_prefix)]:
            raise ArgumentError(
                f"Cannot strip '{strip_prefix}' from {_listed(strangers)}.", remedy="Use save_parameters."
            )
        save(filename, {name.removeprefix(strip_prefix): parameter for name, parameter in self.items()})

    def load(
        self,
        filename: Path,
        ctx: Any = None,
        allow_missing: bool = False,
        ignore_extra: bool = False,
        restore_prefix: str = "",
        cast_dtype: bool = False,
        dtype_source: str = "current",
    ) -> None:
        saved = {restore_prefix + name: x for name, x in read_named(filename).items()}
        assign(self._params, saved, filename, ctx, allow_missing, ignore_extra, cast_dtype, dtype_source)
