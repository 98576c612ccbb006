"""Trace a function, specialize its graph to the shapes that it is called with, and run it."""

from levada import ops
from levada.core.dispatch import Context
from levada.runtime.device import Cpu
from levada.runtime.function import Function, Traced

Context.device = Cpu()
