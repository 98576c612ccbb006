"""What Python allows in a branch or a loop and a graph cannot hold, in the classes that TensorFlow raises."""

from levada.core.errors import LevadaError


class ControlFlowError(LevadaError):
    """A branch or a loop on a tensor cannot become part of a graph."""


class ControlFlowValueError(ControlFlowError, ValueError):
    """A variable is undefined or None on one path, a shape changes, or a condition is no boolean scalar."""


class ControlFlowTypeError(ControlFlowError, TypeError):
    """A variable has another dtype or structure on each path."""


class MixedLoopError(ControlFlowError, NotImplementedError):
    """A loop began in Python, and then came to depend on a tensor."""
