"""What a stored graph calls an op and its attributes, apart from what Python calls them."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from levada.formats.errors import DataLossError


class Term:
    """A name in files, and the class, function or single object that it means.

    `attributes` are the written names of a class's fields or of a function's parameters, all of them. One that
    Python spells otherwise is a pair: `("written", "in_python")`. One that a file lacks has its default.

    Where a class's attributes are not its fields, `write` gives them for an instance, and `read` takes them.
    """

    def __init__(
        self,
        name: str,
        meaning: Any,
        *attributes: str | tuple[str, str],
        write: Callable[[Any], dict[str, Any]] | None = None,
        read: Callable[..., Any] | None = None,
    ) -> None:
        self.name, self.meaning, self._write, self._read = name, meaning, write, read or meaning
        self.attributes = dict(x if isinstance(x, tuple) else (x, x) for x in attributes)
        """The name in Python of each written one."""

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        is_single = not inspect.isclass(self.meaning) and not inspect.isfunction(self.meaning)
        signature = inspect.Signature() if is_single else inspect.signature(self._read)
        if set(signature.parameters) != set(self.attributes.values()):
            raise TypeError(
                f"The graph vocabulary lists {list(self.attributes.values())} for {self.name!r}, "
                f"which takes {list(signature.parameters)}."
            )
        return signature

    def attributes_of(self, value: Any) -> dict[str, Any]:
        """Those of an instance of the class, or the arguments of a partial application of the function."""
        if isinstance(value, functools.partial):
            given = self.signature.bind_partial(*value.args, **value.keywords).arguments
        elif value is self.meaning or inspect.isfunction(value):
            given = {}
        elif self._write:
            given = self._write(value)
        else:
            given = {name: getattr(value, name) for name in self.signature.parameters}
        return {written: given[name] for written, name in self.attributes.items() if name in given}

    def make(self, attributes: Mapping[str, Any]) -> Any:
        """The inverse of `attributes_of`."""
        if unknown := [name for name in attributes if name not in self.attributes]:
            raise _lacking(f"the attribute {unknown[0]!r} of {self.name!r}")
        bound = self.signature.bind_partial()
        bound.arguments.update({self.attributes[name]: value for name, value in attributes.items()})
        if not inspect.isclass(self.meaning):
            return functools.partial(self.meaning, *bound.args, **bound.kwargs) if attributes else self.meaning
        for written, name in self.attributes.items():
            if written not in attributes and self.signature.parameters[name].default is inspect.Parameter.empty:
                raise ValueError(f"its {self.name!r} lacks the attribute {written!r}")
        return self._read(*bound.args, **bound.kwargs)


class Vocabulary:
    """All that a file can name. Nothing else is ever called on its behalf."""

    def __init__(self, *terms: Term) -> None:
        self._by_name = {term.name: term for term in terms}
        self._by_meaning = {_identity(term.meaning): term for term in terms}
        if not len(terms) == len(self._by_name) == len(self._by_meaning):
            raise ValueError("A name or a meaning stands twice in the graph vocabulary.")

    def __iter__(self) -> Iterator[Term]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Term:
        if name not in self._by_name:
            raise _lacking(repr(name))
        return self._by_name[name]

    def term_for(self, value: Any) -> Term | None:
        """That of a single object, of an instance's class, or of a function with or without some arguments."""
        if isinstance(value, functools.partial):
            return self.term_for(value.func) if inspect.isfunction(value.func) else None
        return self._by_meaning.get(_identity(value)) or self._by_meaning.get(id(type(value)))


def _identity(meaning: Any) -> int:
    """A function counts as the same under any of its decorators."""
    return id(inspect.unwrap(meaning) if inspect.isfunction(meaning) else meaning)


def _lacking(what: str) -> DataLossError:
    return DataLossError(
        f"The graph uses {what}, which this release of Levada does not have.",
        remedy="Upgrade Levada, if a later release wrote the file.",
    )
