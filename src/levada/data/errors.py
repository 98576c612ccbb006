"""What iterating can raise."""

from levada.core.errors import OpError


class OutOfRangeError(OpError):
    """An iterator was asked for an element after its last."""
