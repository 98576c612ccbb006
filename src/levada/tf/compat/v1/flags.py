"""`tf.flags`: Abseil's, parsed when one is first read."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from absl import flags as _absl

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _ParsingWhenRead:
    def __getattr__(self, name: str) -> Any:
        if not _absl.FLAGS.is_parsed() and name in _absl.FLAGS:
            _absl.FLAGS(sys.argv, known_only=True)
        return _absl.FLAGS._flags() if name == "__flags" else getattr(_absl.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name, None)  # Parsing later would undo the assignment.
        setattr(_absl.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_absl.FLAGS, name)

    def __call__(self, argv: Any, known_only: bool = False) -> list[str]:
        return _absl.FLAGS(argv, known_only)

    def __getitem__(self, name: str) -> Any:
        return _absl.FLAGS[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_absl.FLAGS)

    def __len__(self) -> int:
        return len(_absl.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(_absl.FLAGS)

    def __str__(self) -> str:
        return str(_absl.FLAGS)


FLAGS = _ParsingWhenRead()


def _define(define: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The flag belongs to the module that called the caller."""
    caller = sys._getframe(2).f_globals.get("__name__")
    module = {"module_name": sys.argv[0] if caller == "__main__" else caller}
    return define(*args, **module | {_OLD_KEYWORDS.get(key, key): x for key, x in kwargs.items()})


def DEFINE_string(*args: Any, **kwargs: Any) -> Any:
    return _define(_absl.DEFINE_string, args, kwargs)


def DEFINE_boolean(*args: Any, **kwargs: Any) -> Any:
    return _define(_absl.DEFINE_boolean, args, kwargs)


def DEFINE_float(*args: Any, **kwargs: Any) -> Any:
    return _define(_absl.DEFINE_float, args, kwargs)


def DEFINE_integer(*args: Any, **kwargs: Any) -> Any:
    return _define(_absl.DEFINE_integer, args, kwargs)


DEFINE_bool = DEFINE_boolean


def __getattr__(name: str) -> Any:
    """Every other name is Abseil's own."""
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(_absl, name)
