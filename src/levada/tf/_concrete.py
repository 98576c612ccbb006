"""A function's graph for one kind of arguments."""

import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from levada import ops, runtime
from levada.core import nest
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.data import TensorSpec
from levada.data.pipeline import DatasetSpec
from levada.runtime.function import Resource


def type_spec_from_value(value: Any) -> TensorSpec:
    return TensorSpec.from_tensor(convert(value))


def _described(value: Any) -> Any:
    if isinstance(value, DatasetSpec):
        return value.resource
    return type_spec_from_value(value) if hasattr(value, "__array__") and not isinstance(value, Variable) else value


def stand_in(leaf: Any) -> Any:
    """A tensor in place of its spec."""
    return Tensor(leaf.type) if isinstance(leaf, TensorSpec) else leaf


def key_of(args: Sequence[Any], kwargs: dict[str, Any]) -> Hashable:
    """Equal for arguments that one concrete function serves. Objects count by identity: it keeps them alive."""

    def key(leaf: Any) -> Hashable:
        if isinstance(leaf, TensorSpec):
            return leaf.type, leaf.name
        if isinstance(leaf, Resource):
            return leaf.kind()
        return repr(leaf) if isinstance(leaf, int | float | str | bytes) else id(leaf)

    arguments = tuple(args), kwargs
    return nest.structure(arguments), *(key(_described(leaf)) for leaf in nest.flatten(arguments))


class ConcreteFunction:
    """It takes the arguments that were tensors or specs when it was made. The others are fixed.

    `traced` is its graph, if a call has made that already.
    """

    def __init__(
        self,
        python_function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        traced: runtime.Traced | None = None,
    ) -> None:
        self.structured_input_signature = args, kwargs = nest.map_structure(_described, (tuple(args), kwargs))
        self._parameters = inspect.signature(python_function)
        self._declared = self._parameters.bind(*args, **kwargs).arguments
        leaves = nest.flatten(list(self._declared.values()))

        def concrete(*tensors: Tensor) -> Any:
            remaining = iter(tensors)
            filled = [next(remaining) if isinstance(leaf, TensorSpec | Resource) else leaf for leaf in leaves]
            call = self._parameters.bind_partial()
            call.arguments.update(
                zip(self._declared, nest.pack_like([*self._declared.values()], filled), strict=True)
            )
            return python_function(*call.args, **call.kwargs)

        with ops.random.function_body():
            self._traced = traced or runtime.Function(concrete).trace(
                *(
                    x.type if isinstance(x, TensorSpec) else x
                    for x in leaves
                    if isinstance(x, TensorSpec | Resource)
                )
            )
        self.graph = self._traced.graph
        self.inputs, self.outputs = list(self.graph.inputs), list(self.graph.outputs)
        outputs = iter(self.outputs)
        results = [next(outputs) if leaf is Tensor else leaf for leaf in self._traced.template]
        self.structured_outputs = nest.unflatten(self._traced.outline, results)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given, tensors = self._declared | self._parameters.bind_partial(*args, **kwargs).arguments, []
        for name, value in given.items():
            declared = self._declared.get(name, self._parameters.parameters[name].default)
            values = [value] if isinstance(declared, TensorSpec) else nest.flatten(value)
            for expected, leaf in zip(nest.flatten(declared), values, strict=True):
                if isinstance(expected, TensorSpec):
                    tensors.append(convert(leaf, expected.dtype))
                    fits = expected.is_compatible_with(tensors[-1])
                elif isinstance(expected, Resource):
                    fits = expected.accepts(leaf)
                    tensors += [leaf.handle()] if fits else []
                else:
                    fits = leaf is expected or (leaf == expected) is True
                if not fits:
                    raise TypeError(f"This concrete function takes `{name}` as {expected!r}, not {leaf!r}.")
        return self._traced(tensors)
