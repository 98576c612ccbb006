"""Finding the layers, variables and metrics that an object holds in its attributes."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from levada.core.variable import Variable
from levada.keras.engine.serialization import Configurable
from levada.ops.random import Generator

T = TypeVar("T")


class Tracker(Configurable):
    """Keeps the attributes that may hold state, in the order in which they were set.

    Lists and dicts stay the user's own objects, and are looked into whenever someone asks.
    """

    _tracked: dict[str, Any]

    _untracked: tuple[str, ...] = ()
    """Names of attributes whose contents this object does not own."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        tracked = vars(self).setdefault("_tracked", {})
        if _may_hold_state(value) and name in vars(self) and name not in self._untracked:
            tracked[name] = value
            self._state_grew()
        else:
            tracked.pop(name, None)

    def _state_grew(self) -> None:
        """A checkpoint that was restored before its variables existed waits for this."""
        if (resume := vars(self).get("_resume_restore")) is not None:
            resume()

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        self._tracked.pop(name, None)

    def _held(self, kind: type[T]) -> list[T]:
        """What is of this kind among the attributes, each once."""
        if not self._tracked:
            return []
        found: dict[T, None] = {}
        _collect(self._tracked.values(), kind, found)
        return list(found)


def _is_module(value: Any) -> bool:
    """Such as a tf.Module, whose variables count as its holder's."""
    return hasattr(type(value), "trainable_variables") and not isinstance(value, Tracker)


def _may_hold_state(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_may_hold_state, value))
    return isinstance(value, Tracker | Variable | Generator | list | dict) or _is_module(value)


def _collect(values: Iterable[Any], kind: type, found: dict[Any, None]) -> None:
    for value in values:
        if isinstance(value, kind):
            found[value] = None
        elif isinstance(value, (list, tuple, dict)):
            _collect(value.values() if isinstance(value, dict) else value, kind, found)
        elif kind is Variable and _is_module(value):
            _collect(value.variables, kind, found)


class replaceable:
    """A property whose name a subclass may take for an attribute of its own."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else self._compute(instance)


def unique(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
