"""MXNet's errors, and the modes that change what its ops do."""

import os
import threading
from typing import Any

import numpy as np

from levada.core.errors import LevadaError

MXNetError = LevadaError
"""Every error of the engine is one, so that a program's `except` clause catches what it did."""

numeric_types = (float, int, np.generic)
integer_types = (int, np.int32, np.int64)
string_types = (str,)
mx_real_t = np.float32


class StateError(LevadaError, RuntimeError):
    """Something is used before it is ready, or after it is gone."""


class ArgumentError(LevadaError, ValueError):
    """An argument has a value that means nothing, or that Levada cannot honour."""


class Modes(threading.local):
    recording = False
    training = False
    deploying = False
    """Whether a block runs as a model outside MXNet, where there may be no backward pass."""
    numpy = False
    """Whether Gluon makes `mx.np` arrays. It is set on the class, for all threads."""
    numpy_shape = False
    """Whether a size of 0 is a size, and not one to be inferred. It is set on the class too."""


modes = Modes()


class in_modes:
    """A block in other modes. None leaves a mode as it is."""

    def __init__(
        self, recording: bool | None = None, training: bool | None = None, deploying: bool = False
    ) -> None:
        self._wanted = recording, training, deploying

    def __enter__(self) -> None:
        recording, training, deploying = self._wanted
        self._before = before = modes.recording, modes.training, modes.deploying
        modes.recording = before[0] if recording is None else recording
        modes.training = before[1] if training is None else training
        modes.deploying = before[2] or deploying

    def __exit__(self, *exception: object) -> None:
        modes.recording, modes.training, modes.deploying = self._before


def choose(argument: str, value: Any, choices: Any) -> Any:
    """What `value` stands for in a dict of choices, or `value` itself if they are a tuple."""
    if value not in choices:
        raise ArgumentError(f"`{argument}` must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return choices[value] if isinstance(choices, dict) else value


def refuse(owner: str, **given: Any) -> None:
    """Each keyword says whether the argument of that name asks for something that Levada lacks."""
    if names := [f"`{name}`" for name, is_asked in given.items() if is_asked]:
        raise ArgumentError(f"{owner}: Levada lacks this use of {' and '.join(names)}.")


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (list, tuple)) else [value]


_as_list = as_list


def data_dir() -> str:
    """Where MXNet keeps datasets and trained weights."""
    return os.environ.get("MXNET_HOME", os.path.join(os.path.expanduser("~"), ".mxnet"))


class Registry(dict[str, Any]):
    """Classes by their names in lower case."""

    def __init__(self, noun: str) -> None:
        self.noun = noun

    def register(self, klass: Any, name: str | None = None) -> Any:
        self[(name or klass.__name__).lower()] = klass
        return klass

    def create(self, name: Any, *args: Any, **kwargs: Any) -> Any:
        """An object that is already made is returned as it is."""
        return choose(self.noun, name.lower(), self)(*args, **kwargs) if isinstance(name, str) else name
