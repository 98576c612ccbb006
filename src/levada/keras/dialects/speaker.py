"""The base of the objects that keep a dialect."""

from typing import Any, Self

from levada.keras.dialects.defaults import with_defaults
from levada.keras.dialects.dialect import UNMARKED, Dialect, current
from levada.keras.dialects.differences import DEFAULTS


class Speaker:
    """Remembers the dialect in which it was made. A class that `DEFAULTS` lists reads its arguments by that."""

    _dialect: Dialect

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        made = super().__new__(cls)
        vars(made)["_dialect"] = current()
        return made

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of release 0.1 names no dialect. What else it lacks, the classes have defaults for."""
        vars(self).update({"_dialect": UNMARKED} | state)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__module__.startswith("levada.keras."):
            for name in {cls.__name__, f"{cls.__module__.split('.')[2]}.{cls.__name__}"} & DEFAULTS.keys():
                setattr(cls, "__init__", with_defaults(cls.__init__, name))  # noqa: B010
