"""How a public function or class is called, and what it says of itself."""

import functools
import inspect
import typing
from inspect import Parameter, Signature
from typing import Any

from tests.surface.signatures import spelled


def is_own(value: Any) -> bool:
    """What comes from Python or from a library changes with its release."""
    module = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return str(module).startswith("levada")


def constructor(cls: type) -> Any:
    return cls.__init__ if inspect.isfunction(cls.__init__) else None


def calling(function: Any) -> Signature:
    """The signature, with `**options: Unpack[Options]` written out as keywords."""
    signature = inspect.signature(function)
    for x in signature.parameters.values():
        if x.kind is x.VAR_KEYWORD and (options := _options(function, x.name)):
            kept = [y for y in signature.parameters.values() if y is not x]
            added = [Parameter(name, Parameter.KEYWORD_ONLY, default=...) for name in options]
            return signature.replace(parameters=kept + added)
    return signature


def _options(function: Any, name: str) -> list[str]:
    """The keywords of `**name: Unpack[Options]`."""
    text = str(inspect.get_annotations(function).get(name, ""))
    if not text.startswith("Unpack["):
        return []
    return list(typing.cast(Any, function.__globals__[text[len("Unpack[") : -1]]).__annotations__)


def parameters(signature: Signature) -> str:
    """As Python writes them, without annotations. A default that is no literal is `...`."""

    class Spelled(str):
        __repr__ = str.__str__

    def bare(x: Parameter) -> Parameter:
        text = spelled(x.default)
        is_literal = not text.lstrip("-").isidentifier() or text in ("None", "True", "False")
        default = x.empty if x.default is x.empty else Spelled(text if is_literal else "...")
        return x.replace(annotation=x.empty, default=default)

    return str(Signature(list(map(bare, signature.parameters.values()))))[1:-1]


def description(value: Any) -> str:
    """Its own docstring: neither a base's, nor one that Python makes up for a dataclass or a tuple."""
    if isinstance(value, property | functools.cached_property):
        value = value.fget if isinstance(value, property) else value.func
    if not is_own(value):
        return ""
    text = vars(value).get("__doc__") if inspect.isclass(value) else value.__doc__
    return "" if not text or text.startswith(f"{getattr(value, '__name__', '')}(") else inspect.cleandoc(text)
