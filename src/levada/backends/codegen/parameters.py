"""The symbolic sizes that a kernel takes as run-time parameters."""

from typing import TypeVar

from levada.backends.codegen.ir import Value
from levada.core.formulas import Parameter
from levada.core.substitution import SizeMap

Kernel = TypeVar("Kernel")


def with_parameters(kernel: Kernel, table: Value) -> Kernel:
    """Emit a load of each parameter, and return the kernel's description with those values in their place."""
    registers: dict[Parameter, Value] = {}

    def load(parameter: Parameter) -> Value:
        if parameter not in registers:
            registers[parameter] = table.offset(parameter.number).load()
        return registers[parameter]

    loaded: Kernel = SizeMap(load, Parameter)(kernel)
    return loaded
