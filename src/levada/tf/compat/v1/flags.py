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


def _defining(define: Callable[..., Any]) -> Callable[..., Any]:
    def with_old_keywords(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__")
        module = {"module_name": sys.argv[0] if caller == "__main__" else caller}
        return define(*args, **module | {_OLD_KEYWORDS.get(key, key): x for key, x in kwargs.items()})

    return with_old_keywords


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    is_old = name.removeprefix("DEFINE_") in ("string", "boolean", "bool", "float", "integer")
    return _defining(getattr(_absl, name)) if is_old else getattr(_absl, name)
