# Written by `make stubs`. Do not edit.
"""The exceptions that ops raise."""
from levada.core.errors import InvalidArgumentError as InvalidArgumentError
from levada.core.errors import OpError as OpError
from levada.core.errors import OpError as _OpError
from levada.core.errors import ResourceExhaustedError as ResourceExhaustedError
from levada.core.errors import SymbolicValueError as _SymbolicValueError
from levada.data.errors import OutOfRangeError as OutOfRangeError
from levada.formats.errors import DataLossError as DataLossError
from levada.formats.errors import NotFoundError as NotFoundError
from levada.formats.errors import UnimplementedError as UnimplementedError
from typing import Any as _Any
class AlreadyExistsError(_OpError):
    """Something that was to be made exists already."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
class CancelledError(_OpError):
    """An op was stopped before it finished."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
class FailedPreconditionError(_OpError):
    """Something that an op needs has not been done yet."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
class InternalError(_OpError):
    """The system broke one of its own rules."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
class PermissionDeniedError(_OpError):
    """The caller may not do this."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
class UnknownError(_OpError):
    """An error of no other kind."""
    def __init__(self, *args, node_def=None, op=None, **kwargs) -> None: ...
OperatorNotAllowedInGraphError = _SymbolicValueError
