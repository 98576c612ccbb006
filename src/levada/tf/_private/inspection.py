"""`inspect`, which looks through decorators, and still has `getargspec`."""

import functools
import inspect
from typing import Any, NamedTuple

from levada.core import lazy
from levada.tf._private.decorators import unwrap

lazy.attach(__name__, "tensorflow.python.util.tf_inspect", fallback=functools.partial(getattr, inspect))


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getfullargspec(obj: Any) -> Any:
    decorators, target = unwrap(obj)
    given = next((x.decorator_argspec for x in decorators if x.decorator_argspec is not None), None)
    if given is None:
        return inspect.getfullargspec(target if inspect.ismethod(target) else inspect.unwrap(target))
    return given if isinstance(given, inspect.FullArgSpec) else inspect.FullArgSpec._make((*given, [], None, {}))


def getargspec(obj: Any) -> ArgSpec:
    return ArgSpec(*getfullargspec(obj)[:4])


def fn_args(fn: Any) -> tuple[str, ...]:
    """The names of the positional parameters that are still to be given."""
    if isinstance(fn, functools.partial):
        return tuple(name for name in fn_args(fn.func)[len(fn.args) :] if name not in fn.keywords)
    parameters = inspect.signature(fn).parameters.values()
    return tuple(x.name for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD)
