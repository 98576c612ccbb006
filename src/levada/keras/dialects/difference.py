"""A row of the table of differences: one value for each dialect."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from levada.core.errors import warn_user
from levada.keras.dialects.dialect import UNMARKED, Dialect, Library, Release, current

T = TypeVar("T")
U = TypeVar("U")


class DialectWarning(UserWarning):
    """The program's dialect is a guess, and a result depends on it."""


@dataclass(frozen=True)
class Since(Generic[T]):
    """A value that changed within one library."""

    release: Release
    value: T
    before: "T | Since[T]"


@dataclass(frozen=True)
class Difference(Generic[T]):
    """Call it for its value, but only where that decides something: under a guessed dialect, a call may warn."""

    subject: str
    """What differs, as the warning names it."""
    keras_2: T | Since[T]
    tf_keras_1: T | Since[T]
    tf_keras_2: T | Since[T]
    keras_3: T | Since[T]
    native: T | None = None
    """For `from levada import keras`, if that is not as in Keras 3."""
    unmarked: T | None = None
    """In a file that Levada wrote before it had dialects, if that predicted otherwise than `native`."""

    def __call__(self, dialect: Dialect | None = None) -> T:
        """The value in `dialect`, which by default is that of the running layer, or else the program's."""
        return self.decide(lambda value: value, dialect)

    def quietly(self, dialect: Dialect | None = None) -> T:
        """The same with no warning, for where it changes nothing, or shows only at extreme values."""
        return self.value_in(dialect or current())

    def decide(self, outcome: Callable[[T], U], dialect: Dialect | None = None) -> U:
        """What follows from the value. It warns only if another outcome would follow from a rival's."""
        dialect = dialect or current()
        result = outcome(self.value_in(dialect))
        for rival in () if _warned.locked() else dialect.rivals:
            if outcome(self.value_in(rival)) != result:
                _warn_once(self.subject, dialect, rival)
        return result

    def value_in(self, dialect: Dialect) -> T:
        if dialect.variant:
            if self.unmarked is not None and dialect == UNMARKED:
                return self.unmarked
            if self.native is not None:
                return self.native
        match dialect.library:
            case Library.KERAS_2:
                value = self.keras_2
            case Library.TF_KERAS_1:
                value = self.tf_keras_1
            case Library.TF_KERAS_2:
                value = self.tf_keras_2
            case Library.KERAS_3:
                value = self.keras_3
        while isinstance(value, Since):
            value = value.value if dialect.release >= value.release else value.before
        return value


Defaults = dict[str, dict[str, Difference[Any]]]

_warned = threading.Lock()
"""Taken by the first warning, and never released."""


def _warn_once(subject: str, guess: Dialect, rival: Dialect) -> None:
    if not _warned.acquire(blocking=False):
        return
    message = (
        f"This program may be for {guess} or for {rival}, which differ in {subject}. Levada follows {guess}. "
        f"To choose, pass --keras {guess.name} or --keras {rival.name} to `levada run`, or keras= to `install`."
    )
    warn_user(message, DialectWarning)
