"""The exceptions that ops raise."""

from levada.core import lazy
from levada.core.errors import (
    InvalidArgumentError as InvalidArgumentError,
    OpError as OpError,
    ResourceExhaustedError as ResourceExhaustedError,
    SymbolicValueError,
)
from levada.data.errors import OutOfRangeError as OutOfRangeError
from levada.formats.errors import (
    DataLossError as DataLossError,
    NotFoundError as NotFoundError,
    UnimplementedError as UnimplementedError,
)

lazy.attach(__name__)

OperatorNotAllowedInGraphError = SymbolicValueError


class AlreadyExistsError(OpError):
    """Something that was to be made exists already."""


class CancelledError(OpError):
    """An op was stopped before it finished."""


class FailedPreconditionError(OpError):
    """Something that an op needs has not been done yet."""


class InternalError(OpError):
    """The system broke one of its own rules."""


class PermissionDeniedError(OpError):
    """The caller may not do this."""


class UnknownError(OpError):
    """An error of no other kind."""
