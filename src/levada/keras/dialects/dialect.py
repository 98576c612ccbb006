"""A dialect: one of the four libraries that are called Keras, at one release."""

import enum
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

Release = tuple[int, int]


class Library(enum.Enum):
    KERAS_2 = "Keras"
    """Keras 1 and 2, standing alone on TensorFlow 1."""
    TF_KERAS_1 = "tf.keras of TensorFlow 1"
    TF_KERAS_2 = "tf.keras of TensorFlow 2"
    """Up to TensorFlow 2.15, and the package `tf_keras` since."""
    KERAS_3 = "Keras 3"


@dataclass(frozen=True)
class Dialect:
    library: Library
    release: Release
    """Keras's own, or for `tf.keras`, TensorFlow's."""
    variant: str = ""
    """The name of one of Levada's own, which depart from their release in a few rows."""
    rivals: tuple["Dialect", ...] = field(default=(), compare=False)
    """If it is a guess, the others that the evidence allows."""

    @staticmethod
    def parse(name: str) -> "Dialect":
        """From a name such as `3`, `2.2`, `tf1` or `tf2.10`. A major release alone stands for its last."""
        if name in (NATIVE.name, UNMARKED.name):
            return NATIVE if name == NATIVE.name else UNMARKED
        found = re.fullmatch(r"(tf)?(\d)(?:\.(\d{1,2})(?:\.\d+)?)?", name)
        last = found and _LAST.get(f"{found[1] or ''}{found[2]}")
        if not found or not last:
            raise ValueError(
                f"{name!r} is not a dialect of Keras. Give 1, 2 or 3 for Keras standing alone, or tf1 or tf2 for "
                "tf.keras, with or without a minor release, as in 2.2 or tf2.10."
            )
        return last if found[3] is None else Dialect(last.library, (last.release[0], int(found[3])))

    @property
    def is_tf_keras(self) -> bool:
        return self.library in (Library.TF_KERAS_1, Library.TF_KERAS_2)

    @property
    def name(self) -> str:
        """What `parse` takes."""
        return self.variant or f"{'tf' * self.is_tf_keras}{self.release[0]}.{self.release[1]}"

    @property
    def version(self) -> str:
        """Its `keras.__version__`."""
        if self.is_tf_keras and self.release < (2, 3):
            return "2.3.0-tf" if self.release == (2, 2) else "2.2.4-tf"
        major, minor = (2, 4) if self.is_tf_keras and self.release == (2, 3) else self.release
        patch = {(1, 2): 2, (2, 2): 4, (2, 3): 1}.get((major, minor), 0)
        return f"{major}.{minor}.{patch}"

    def __str__(self) -> str:
        if self.variant:
            return "Levada's Keras"
        return f"{'tf.keras of TensorFlow' if self.is_tf_keras else 'Keras'} {self.release[0]}.{self.release[1]}"


KERAS_2 = Dialect(Library.KERAS_2, (2, 3))
TF_KERAS_1 = Dialect(Library.TF_KERAS_1, (1, 14))
TF_KERAS_2 = Dialect(Library.TF_KERAS_2, (2, 15))
KERAS_3 = Dialect(Library.KERAS_3, (3, 16))
NATIVE = Dialect(Library.KERAS_3, (3, 16), "levada")
"""That of `from levada import keras`. It keeps the masks, and the `decay`, that Keras 3.16 drops."""
UNMARKED = Dialect(Library.KERAS_3, (3, 16), "levada-0.1")
"""That of the files which Levada wrote before they named a dialect."""

_LAST = {"1": Dialect(Library.KERAS_2, (1, 2)), "2": KERAS_2, "3": KERAS_3, "tf1": TF_KERAS_1, "tf2": TF_KERAS_2}


class Scope(threading.local):
    dialect: Dialect | None = None
    """That of the object which is being made, loaded or called in this thread."""


def is_legacy_keras_asked_for() -> bool:
    """By TensorFlow's own variable of the environment."""
    return os.environ.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True")


scope = Scope()
_default = TF_KERAS_2 if is_legacy_keras_asked_for() else NATIVE
_beside: dict[Library, Dialect] = {}


def current() -> Dialect:
    return scope.dialect or _default


def set_default(dialect: Dialect) -> None:
    """Choose the program's dialect."""
    global _default
    _default = dialect


def add_library(dialect: Dialect) -> None:
    """Note a library that the program has beside its main one."""
    _beside[dialect.library] = dialect


def host_of(dialect: Dialect) -> Dialect:
    """That of the program's library to which a model of this dialect belongs."""
    return scope.dialect or _beside.get(dialect.library, _default)


@contextmanager
def speaking(dialect: Dialect) -> Iterator[None]:
    """Make objects, and run functions, in another dialect than the program's."""
    outer, scope.dialect = scope.dialect, dialect
    try:
        yield
    finally:
        scope.dialect = outer
