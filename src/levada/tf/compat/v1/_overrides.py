"""Gradients that a program registers by name, and gives to ops with `Graph.gradient_override_map`."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.tf._conventions import UnsupportedError
from levada.tf.compat.v1._elements import Operation

_gradients: dict[str, Callable[..., Any]] = {"Identity": lambda op, upstream: upstream}


class RegisterGradient:
    """A decorator for a function of an op and of its results' gradients, which gives those of its inputs."""

    def __init__(self, op_type: str) -> None:
        self._name = op_type

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        if self._name in _gradients:
            raise KeyError(f"A gradient is registered as {self._name!r} already.")
        _gradients[self._name] = f
        return f


def overridden(operation: Operation, overrides: Mapping[str, str], arguments: Any, result: Any) -> Any:
    """The result of an operation, with the gradient that `overrides` names for its type, if any."""
    if (name := overrides.get(operation.type)) is None:
        inside = {node.primitive.name.lower() for node in operation.nodes}
        if hidden := [type for type in overrides if type.lower() in inside - {"identity"}]:
            raise unreachable(f"the {hidden[0]} inside {operation.name!r}")
        return result
    if name not in _gradients:
        raise LookupError(f"No gradient is registered as {name!r}. Define it first, with `tf.RegisterGradient`.")
    inputs = [convert(x) for x in nest.flatten(arguments) if isinstance(x, Operand)]
    outputs = [convert(y) for y in nest.flatten(result)]
    op = SimpleNamespace(name=operation.name, type=operation.type, inputs=inputs, outputs=outputs)

    def rule(*upstreams: Tensor) -> list[Any]:
        return nest.flatten(_gradients[name](op, *upstreams))

    return nest.pack_like(result, ops.with_gradient(outputs, inputs, rule))


def unreachable(what: str) -> UnsupportedError:
    return UnsupportedError(
        f"`gradient_override_map` cannot reach {what}.",
        remedy="Call that op by itself, or give it its gradient with `tf.custom_gradient`.",
    )
