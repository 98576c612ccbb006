"""The sizes that a kernel is told at run time."""

from typing import TypeVar

from levada.backends.codegen.ir import Value
from levada.core.formulas import Parameter
from levada.core.substitution import SizeMap

Kernel = TypeVar("Kernel")


def with_parameters(kernel: Kernel, table: Value) -> Kernel:
    """The description with a register for each of its parameters, which is loaded here."""
    registers: dict[Parameter, Value] = {}

    def load(parameter: Parameter) -> Value:
        if parameter not in registers:
            registers[parameter] = table.offset(parameter.number).load()
        return registers[parameter]

    loaded: Kernel = SizeMap(load, Parameter)(kernel)
    return loaded
