"""Arguments that TensorFlow 1 takes under two names, because a release renamed them."""

from typing import Any


def one_of(**spellings: Any) -> Any:
    """The value that was given under one of these names, or None."""
    given = {name: value for name, value in spellings.items() if value is not None}
    if len(given) > 1:
        raise ValueError(f"Cannot specify both {' and '.join(map(repr, given))}.")
    return next(iter(given.values()), None)


def required(**spellings: Any) -> Any:
    """`one_of`, for an argument that must be given. Its default is None only because an earlier one's is."""
    if (value := one_of(**spellings)) is None:
        raise TypeError(f"The argument {' or '.join(map(repr, spellings))} is required.")
    return value
