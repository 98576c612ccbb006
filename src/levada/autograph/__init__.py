"""Python's `if`, `while` and `for` on tensors as a graph's own, by rewriting the source of the user's functions."""

from levada.autograph.conversion import converted, converting, unconverted
from levada.autograph.discarding import discarded
from levada.autograph.errors import ControlFlowError

__all__ = ["ControlFlowError", "converted", "converting", "discarded", "unconverted"]
