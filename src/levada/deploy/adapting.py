"""Models made of functions, and of other models with fewer outputs, fewer inputs or other shapes."""

import difflib
import functools
import inspect
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from levada.autograph import converted
from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.errors import InvalidArgumentError, LevadaError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.core.variable import variables_of
from levada.deploy.model import Model
from levada.runtime import Function, Traced

Forward = Callable[..., Sequence[Tensor]]
Shapes = Mapping[str, Sequence[int | None]]

STAND_INS = (2, 32, 320)
"""Sizes to try in place of open ones, to learn what a function returns."""

MOST_LISTED = 12
"""How many names an error lists."""


class OptionError(InvalidArgumentError, ValueError):
    """An option does not apply to a model, or names something that the model lacks."""


def listed(names: Collection[Any]) -> str:
    shown = ", ".join(repr(str(name)) for name in list(names)[:MOST_LISTED]) or "none"
    return shown + (f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else "")


def check_names(asked: Iterable[str], known: Collection[str], owner: object, noun: str) -> None:
    for name in asked:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, 3) if len(known) > MOST_LISTED else []
            advice = f"The nearest are {listed(close)}" if close else f"It has {listed(known)}"
            raise OptionError(f"{owner} has no {noun} {name!r}. {advice}.")


def names_of(values: Any, stem: str) -> list[str]:
    """One for each leaf of a nest: its path of keys and positions, after `stem` unless it starts with a key."""

    def paths(value: Any, path: str) -> list[str]:
        if isinstance(value, dict):
            return [name for key in sorted(value) for name in paths(value[key], f"{path}_{key}")]
        if nest.is_nested(value):
            keys = getattr(value, "_fields", range(len(value)))
            return [name for key, item in zip(keys, value, strict=True) for name in paths(item, f"{path}_{key}")]
        return [path]

    has_keys = isinstance(values, dict) or hasattr(values, "_fields")
    return [name[1:] for name in paths(values, "")] if has_keys else paths(values, stem)


def _type_of(value: Any) -> TensorType:
    """Of a spec, or of an example. NumPy's doubles stand for float32, as they do in every front end's models."""
    declared = value if isinstance(value, TensorType) else getattr(value, "type", None)
    if isinstance(declared, TensorType):
        return declared
    if not hasattr(value, "__array__"):
        raise OptionError(f"`inputs` must be made of example arrays or TensorSpecs, not of {value!r}.")
    found = convert(np.asarray(value)).type
    return TensorType(dtypes.float32, found.shape) if found.dtype is dtypes.float64 else found


def _argument_names(function: Callable[..., Any], arguments: Sequence[Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    stems = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    stems += [f"input_{at}" if len(arguments) > 1 else "input" for at in range(len(stems), len(arguments))]
    paths = [name for value, stem in zip(arguments, stems, strict=False) for name in names_of(value, stem)]
    own = [None if isinstance(x, Operand) else getattr(x, "name", None) for x in nest.flatten(arguments)]
    names = [name or path for name, path in zip(own, paths, strict=True)]
    if len(set(names)) < len(names):
        raise OptionError(f"The inputs need different names, but have {listed(names)}.")
    return names


def _traced_statically(function: Function, types: Collection[TensorType]) -> Traced:
    """With the first of the stand-in sizes that fits."""

    def attempt(size: int) -> Traced:
        return function.trace(*(x.with_shape(size if n is None else n for n in x.dims) for x in types))

    for size in STAND_INS[:-1]:
        with suppress(ShapeError):
            return attempt(size)
    return attempt(STAND_INS[-1])


def from_function(
    function: Callable[..., Any], inputs: Any, name: str, origin: str = "", needs_sizes: bool = False
) -> Model:
    """`inputs` has an example or a spec for each argument, or for the only one. Each may be a nest of them.

    A function that `needs_sizes` cannot be traced with any left open.
    """
    arguments = list(inputs) if type(inputs) in (list, tuple) else [inputs]
    leaves = nest.flatten(arguments)
    types = dict(zip(_argument_names(function, arguments), map(_type_of, leaves), strict=True))

    def nested(*tensors: Tensor) -> Any:
        return converted(function, as_python=True)(*nest.pack_like(arguments, tensors))

    def flat(*tensors: Tensor) -> list[Tensor]:
        return [convert(y) for y in nest.flatten(nested(*tensors)) if y is not None]

    nested.__name__ = name
    with eagerly():
        compiled = Function(nested)
        traced = _traced_statically(compiled, types.values()) if needs_sizes else compiled.trace(*types.values())
    paths = names_of(nest.unflatten(traced.outline, traced.template), "output")
    outputs = [path for path, leaf in zip(paths, traced.template, strict=True) if leaf is not None]
    if not outputs or len(outputs) != len(traced.graph.outputs):
        raise OptionError(f"{name} must return tensors, or a list or a dict of them.")
    model = Model(flat, types, outputs, name, weights=variables_of(traced.graph), origin=origin)
    return with_free_batch(model) if all(hasattr(x, "__array__") for x in leaves) else model


def with_free_batch(model: Model) -> Model:
    """Leave open the first size of the first input, and of those like it, if the outputs then follow that size."""
    first = next(iter(model.inputs.values()), None)
    if first is None or not all(type.is_static for type in model.inputs.values()):
        return model
    if first.rank < (1 if first.dtype is dtypes.string else 2):
        return model
    inputs = {
        name: type.with_shape((None, *type.dims[1:])) if type.dims[:1] == first.dims[:1] else type
        for name, type in model.inputs.items()
    }
    freed = replace(model, inputs=inputs)
    try:
        outputs = freed.graph(freed.types(other := first.dims[0] + 1)).outputs
    except LevadaError:  # The batch size is written into the model.
        return model
    return freed if any((y.type.shape or ())[:1] == (other,) for y in outputs) else model


def with_shapes(model: Model, sizes: Shapes) -> Model:
    """Fix sizes that the model leaves open. A free batch stays free."""
    check_names(sizes, model.inputs, model.name, "input")
    inputs = dict(model.inputs)
    for name, shape in sizes.items():
        declared, shape = inputs[name].shape, tuple(shape)
        if not shapes.compatible(declared, shape):
            raise ShapeError(f"The input {name!r} of {model.name} is {inputs[name]}, not of shape {shape}.")
        merged = [b if a is None else a for a, b in zip(declared or shape, shape, strict=True)]
        batch = merged[:1] if not shape or (declared and declared[0] is not None) else [None]
        inputs[name] = inputs[name].with_shape((*batch, *merged[1:]))
    return replace(model, inputs=inputs)


def with_outputs(model: Model, names: Sequence[str]) -> Model:
    check_names(names, model.outputs, model.name, "output")
    places = [model.outputs.index(name) for name in names]

    def chosen(function: Forward, *inputs: Tensor) -> list[Tensor]:
        outputs = function(*inputs)
        return [outputs[place] for place in places]

    return _around(model, chosen, outputs=list(names), labels=model.labels if places[0] == 0 else ())


def _around(model: Model, wrapper: Forward, **changes: Any) -> Model:
    """`wrapper` takes the model's function, in either mode, before the inputs."""
    inference = model.inference and functools.partial(wrapper, model.inference)
    return replace(model, function=functools.partial(wrapper, model.function), inference=inference, **changes)


def with_feeds(model: Model, feeds: Mapping[str, Any]) -> Model:
    """The inputs that `feeds` names become those constants, such as a dropout's rate."""
    check_names(feeds, model.inputs, model.name, "input")
    if model.step is not None:
        raise OptionError(f"`feeds` does not apply to the training step of {model.name}.")
    values = {}
    for name, value in feeds.items():
        dtype = model.inputs[name].dtype
        try:
            is_spelled = isinstance(value, str) and dtype is not dtypes.string
            read = json.loads(value.lower()) if is_spelled else value
            with eagerly():
                values[name] = model._fitted(
                    name, read if dtype is dtypes.string else np.asarray(read, dtype.numpy)
                )
        except (TypeError, ValueError, OverflowError) as error:
            raise OptionError(f"The input {name!r} is {model.inputs[name]}, and cannot be {value!r}.") from error
    inputs = {name: type for name, type in model.inputs.items() if name not in values}

    def fed(function: Forward, *tensors: Tensor) -> Sequence[Tensor]:
        known = values | dict(zip(inputs, tensors, strict=True))
        return function(*(known[name] for name in model.inputs))

    return _around(model, fed, inputs=inputs)
