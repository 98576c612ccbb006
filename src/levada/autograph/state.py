"""The variables, attributes and items that a branch or a loop assigns, read and set from outside it."""

import contextlib
import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from levada.autograph.syntax import PREFIX, RESULT
from levada.core.errors import Location

UNDEFINED: Any = type("Undefined", (), {"__repr__": lambda self: "undefined"})()


class Use(enum.Enum):
    """What may read a value that a block has assigned."""

    AFTER = "after"
    NEXT_TURN = "next turn"
    CLOSURE = "closure"
    NONE = "none"


class Slot:
    """A place that holds a value. `lines` assign it: one before the statement, and one in each block; or 0."""

    def __init__(self, name: str, file: str = "", lines: Sequence[int] = (), use: Use = Use.AFTER) -> None:
        self.name, self.use, self._file, self._lines = name, use, file, lines
        self._value = UNDEFINED

    @property
    def is_flag(self) -> bool:
        """Whether it stands for a `break`, a `continue` or a `return`."""
        return self.name.startswith(PREFIX) and self.name != RESULT

    def __str__(self) -> str:
        return "The return value" if self.name == RESULT else f"'{self.name}'"

    def assignments(self, *labels: str) -> str:
        """For an error: the lines that assign it, under the labels of their blocks."""
        pairs = zip(labels, self._lines, strict=False)
        return "".join(f"\n  {label} {Location(self._file, line)}" for label, line in pairs if line and label)

    def get(self) -> Any:
        try:
            return self._read()
        except (NameError, AttributeError, LookupError):
            return UNDEFINED

    def set(self, value: Any) -> None:
        if value is not self.get():
            self._delete() if value is UNDEFINED else self._write(value)

    def _read(self) -> Any:
        return self._value

    def _write(self, value: Any) -> None:
        self._value = value

    def _delete(self) -> None:
        self._value = UNDEFINED


class Name(Slot):
    """A variable. `reader` is `lambda: variable`, whose closure or globals hold it."""

    def __init__(self, name: str, lines: Sequence[int], reader: Callable[[], Any], use: str) -> None:
        super().__init__(name, reader.__code__.co_filename, lines, Use(use))
        self._reader = reader

    def _read(self) -> Any:
        return self._reader()

    def _write(self, value: Any) -> None:
        if cells := self._reader.__closure__:
            cells[0].cell_contents = value
        else:
            self._reader.__globals__[self._reader.__code__.co_names[0]] = value

    def _delete(self) -> None:
        if cells := self._reader.__closure__:
            del cells[0].cell_contents
        else:
            self._reader.__globals__.pop(self._reader.__code__.co_names[0], None)


class Attribute(Slot):
    def __init__(self, name: str, lines: Sequence[int], owner: Callable[[], Any], attribute: str) -> None:
        super().__init__(name, owner.__code__.co_filename, lines)
        self._owner, self._attribute = owner, attribute

    def _read(self) -> Any:
        return getattr(self._owner(), self._attribute)

    def _write(self, value: Any) -> None:
        setattr(self._owner(), self._attribute, value)

    def _delete(self) -> None:
        with contextlib.suppress(AttributeError):
            delattr(self._owner(), self._attribute)


class Item(Slot):
    def __init__(self, name: str, lines: Sequence[int], owner: Callable[[], Any], key: Callable[[], Any]) -> None:
        super().__init__(name, owner.__code__.co_filename, lines)
        self._owner, self._key = owner, key

    def _read(self) -> Any:
        return self._owner()[self._key()]

    def _write(self, value: Any) -> None:
        self._owner()[self._key()] = value

    def _delete(self) -> None:
        del self._owner()[self._key()]


@contextlib.contextmanager
def restored_on_error(slots: Sequence[Slot]) -> Iterator[Sequence[Slot]]:
    """A trace that fails must leave none of its tensors behind, since the program may go on without it."""
    before = [slot.get() for slot in slots]
    try:
        yield slots
    except BaseException:
        restore(slots, before)
        raise


def restore(slots: Sequence[Slot], values: Sequence[Any]) -> None:
    for slot, value in zip(slots, values, strict=True):
        slot.set(value)
