"""The exceptions that ops raise."""

# ruff: noqa: F401

from levada.core.errors import (
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
    SymbolicValueError as OperatorNotAllowedInGraphError,
)
from levada.data.errors import OutOfRangeError
from levada.formats.errors import DataLossError, NotFoundError, UnimplementedError
from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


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
