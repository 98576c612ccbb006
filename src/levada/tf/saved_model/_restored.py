"""What loading a SavedModel gives: objects, functions and signatures."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from levada import runtime
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.errors import LevadaError
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable
from levada.data import TensorSpec
from levada.deploy.model import Model
from levada.formats.errors import UnimplementedError
from levada.tf.saved_model._structures import Foreign

Body = tuple[Callable[..., Sequence[Tensor]], Sequence[Variable]]
"""A function from tensors to tensors, and the variables that it uses."""


class ArgumentError(LevadaError, ValueError, TypeError):
    """A saved function has no graph for these arguments. TensorFlow raises either class."""


def specs_of(structure: Any) -> list[TensorSpec]:
    return [leaf for leaf in nest.flatten(structure) if isinstance(leaf, TensorSpec)]


def _fitted(expected: Any, given: Any) -> list[Tensor] | None:
    """The tensors among the arguments, or None if the arguments are not as expected."""
    if isinstance(expected, TensorSpec):
        if isinstance(given, np.ndarray) and np.can_cast(given.dtype, expected.dtype.numpy, "same_kind"):
            given = given.astype(expected.dtype.numpy, copy=False)
        try:
            tensor = convert(given, expected.dtype)
        except (TypeError, ValueError):
            return None
        return [tensor] if expected.is_compatible_with(tensor) else None
    if not nest.is_nested(expected):
        return [] if not isinstance(given, Operand) and np.array_equal(expected, given) else None
    if isinstance(expected, dict):
        if not isinstance(given, Mapping) or given.keys() != expected.keys():
            return None
        expected, given = ([side[key] for key in sorted(expected)] for side in (expected, given))
    if not isinstance(given, list | tuple) or len(given) != len(expected):
        return None
    parts = list(map(_fitted, expected, given))
    return None if any(part is None for part in parts) else nest.flatten(parts)


def _shown(args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    def brief(leaf: Any) -> Any:
        return TensorSpec.from_tensor(convert(leaf)) if hasattr(leaf, "__array__") else leaf

    args, kwargs = nest.map_structure(brief, (list(args), dict(kwargs)))
    return f"({', '.join([*map(repr, args), *(f'{key}={x!r}' for key, x in kwargs.items())])})"


class ConcreteFunction:
    """One graph. It is built, and its variables are read, when it is first needed."""

    def __init__(self, name: str, inputs: Any, outputs: Any, build: Callable[[], Body]) -> None:
        self.name, self._build = name, build
        self.structured_input_signature, self.structured_outputs = inputs, outputs
        self._compiled = runtime.Function(self.flat)

    @property
    def foreign(self) -> list[str]:
        """The kinds of what it takes or gives, other than tensors and plain values."""
        leaves = nest.flatten((self.structured_input_signature, self.structured_outputs))
        return [leaf.kind for leaf in leaves if isinstance(leaf, Foreign)]

    @functools.cached_property
    def _body(self) -> Body:
        if self.foreign:
            raise UnimplementedError(f"'{self.name}' takes or gives a {self.foreign[0]}, which Levada cannot load.")
        return self._build()

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._body[1])

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(x for x in self.variables if x.trainable)

    @property
    def inputs(self) -> list[TensorSpec]:
        return specs_of(self.structured_input_signature)

    @property
    def outputs(self) -> list[TensorSpec]:
        return specs_of(self.structured_outputs)

    def flat(self, *tensors: Tensor) -> list[Tensor]:
        with using(graph=None):
            return list(map(convert, self._body[0](*tensors)))[: len(self.outputs)]

    def run(self, tensors: Sequence[Tensor]) -> Any:
        results = iter(self._compiled(*tensors))
        return nest.map_structure(
            lambda x: next(results) if isinstance(x, TensorSpec) else x, self.structured_outputs
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return RestoredFunction(self.name, None, [self])(*args, **kwargs)

    def __repr__(self) -> str:
        return (
            f"<ConcreteFunction {self.name}{_shown(*self.structured_input_signature)} -> {self.structured_outputs}>"
        )


class Signature(ConcreteFunction):
    """It takes tensors by the names of their specs, and gives a dict."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        names = [str(spec.name) for spec in self.inputs]
        given = dict(zip(names, args, strict=False)) | kwargs
        is_whole = len(args) + len(kwargs) == len(names) and given.keys() == set(names)
        tensors = _fitted(self.inputs, [given[name] for name in names]) if is_whole else None
        if tensors is None:
            expected = _shown((), dict(zip(names, self.inputs, strict=True)))
            raise ArgumentError(f"The signature '{self.name}' takes {expected}, but got {_shown(args, kwargs)}.")
        return self.run(tensors)

    def model(self, name: str) -> Model:
        inputs = {str(spec.name): spec.type for spec in self.inputs}
        outputs = sorted(self.structured_outputs)
        return Model(self.flat, inputs, outputs, name, weights=self.variables, origin="SavedModel")


class RestoredFunction:
    """The graphs that a `tf.function` had when it was saved. It cannot trace more."""

    def __init__(self, name: str, parameters: inspect.Signature | None, graphs: Sequence[ConcreteFunction]) -> None:
        self.__name__, self.parameters, self.concrete_functions = name, parameters, list(graphs)

    def _canonical(self, args: Any, kwargs: Any) -> tuple[Any, Any]:
        if self.parameters is None:
            return args, kwargs
        bound = self.parameters.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.args, bound.kwargs

    def _choose(self, args: Any, kwargs: Any) -> tuple[ConcreteFunction, list[Tensor]]:
        call = self._canonical(args, kwargs)
        for graph in self.concrete_functions:
            if (tensors := _fitted(graph.structured_input_signature, call)) is not None:
                return graph, tensors
        options = "".join(f"\n    {_shown(*x.structured_input_signature)}" for x in self.concrete_functions)
        raise ArgumentError(
            f"The saved function '{self.__name__}' has no graph for {_shown(*call)}.",
            remedy=f"It was saved for:{options}" if options else "It was never called before it was saved.",
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        graph, tensors = self._choose(args, kwargs)
        return graph.run(tensors)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        if not args and not kwargs and len(self.concrete_functions) == 1:
            return self.concrete_functions[0]
        symbols = nest.map_structure(lambda x: Tensor(x.type) if isinstance(x, TensorSpec) else x, (args, kwargs))
        return self._choose(*symbols)[0]


class Restored:
    """An object, whose attributes are the variables, functions and objects that it held."""

    @functools.cached_property
    def variables(self) -> list[Variable]:
        """Unless the object listed them itself: all that its parts hold, or its signatures use."""
        seen, found = {id(self)}, list[Any]([self])
        for holder in found:
            if isinstance(holder, Restored):
                parts = list(vars(holder).values())
            elif isinstance(holder, Signature):
                parts = list(holder.variables)
            else:
                parts = nest.flatten(holder)
            found += {id(part): part for part in parts if id(part) not in seen}.values()
            seen.update(map(id, parts))
        return [x for x in found if isinstance(x, Variable)]

    @functools.cached_property
    def trainable_variables(self) -> list[Variable]:
        return [x for x in self.variables if x.trainable]


class RestoredCallable(Restored):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)
