"""Which arguments a method of a layer takes, so that Keras passes it those alone."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple


class Signature(NamedTuple):
    """The parameters of a `call` or a `build`, without `self`."""

    defaults: dict[str, Any]
    """Of the named parameters, in order. One that is required has `inspect.Parameter.empty`."""
    positions: dict[str, int]
    takes_any_keyword: bool

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def of(method: Callable[..., Any]) -> "Signature":
        parameters = list(inspect.signature(method).parameters.values())[1:]
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        positions = {p.name: at for at, p in enumerate(named) if p.kind is not p.KEYWORD_ONLY}
        any_keyword = any(p.kind is p.VAR_KEYWORD for p in parameters)
        return Signature({p.name: p.default for p in named}, positions, any_keyword)

    def by_name(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.positions, args, strict=False)) | kwargs

    def fill(self, name: str, value: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """Pass `value` for a parameter that the caller left out or gave as None. Returns what it then is."""
        if name not in self.defaults and name not in kwargs:
            return value
        at = self.positions.get(name, len(args))
        given = args[at] if at < len(args) else kwargs.get(name)
        value = value if given is None else given
        if at < len(args):
            args[at] = value
        elif name not in self.defaults:
            if not self.takes_any_keyword:
                kwargs.pop(name, None)
        elif value is not None or self.defaults[name] is inspect.Parameter.empty:
            kwargs[name] = value
        else:
            kwargs.pop(name, None)
            value = self.defaults[name]
        return value
