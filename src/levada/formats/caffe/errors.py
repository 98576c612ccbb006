"""What a wrong net or solver raises."""

from levada.core.errors import InvalidArgumentError


class DefinitionError(InvalidArgumentError, ValueError, RuntimeError):
    """A net or a solver is not defined rightly. pycaffe raises RuntimeError, where it does not abort."""
