"""Python's `if`, `while` and `for` on tensors as a graph's own, by rewriting the source of the user's functions."""

from levada.autograph.conversion import converted as converted
from levada.autograph.conversion import converting as converting
from levada.autograph.conversion import unconverted as unconverted
from levada.autograph.errors import ControlFlowError as ControlFlowError
