"""Where elements come from. Each function gives the arguments of a Pipeline."""

import glob
import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.data import stages
from levada.data.pipeline import Run
from levada.data.specs import Element, Spec, TensorSpec, components_of, flatten_like, normalized, spec_of

Recipe = tuple[Any, ...]


def single(value: Any) -> Recipe:
    value = normalized(value)
    return spec_of(value), lambda run: iter([components_of(nest.flatten(value))]), 1


def slices(value: Any) -> Recipe:
    value = normalized(value)
    leaves = nest.flatten(value)
    spec = nest.map_structure(lambda spec: spec.unbatched(), spec_of(value))
    lengths = {leaf.shape[0] for leaf in leaves if leaf is not None}
    if len(lengths - {None}) > 1 or not lengths:
        found = nest.map_structure(lambda leaf: None if leaf is None else leaf.shape, value)
        raise ShapeError(f"All parts of a dataset must have one number of rows, but their shapes are {found}.")
    length = lengths.pop()
    if all(isinstance(leaf, Tensor) for leaf in leaves):
        return spec, lambda run: iter(range(len(leaves[0]))), length, (), leaves
    return spec, lambda run: stages.rows(components_of(leaves)), length


def numbers(numbers: Callable[[Run], Iterable[int]], dtype: Any, length: Any) -> Recipe:
    dtype = as_dtype(dtype)
    return TensorSpec((), dtype), lambda run: ([np.array(n, dtype.numpy)] for n in numbers(run)), length


def span(bounds: Sequence[Any], dtype: Any) -> Recipe:
    known = [ops.integer(int(bound) if isinstance(bound, float) else bound) for bound in bounds]
    values: Any = None if None in known else range(*known)
    return numbers(lambda run: values, dtype, None if values is None else len(values))


def counter(start: Any, step: Any, dtype: Any) -> Recipe:
    return numbers(lambda run: itertools.count(int(start), int(step)), dtype, math.inf)


def generated(generator: Callable[..., Iterable[Any]], args: Sequence[Any], signature: Any) -> Recipe:
    if not callable(generator):
        raise TypeError("from_generator takes a function that returns an iterator, such as `lambda: items`.")
    specs, arguments = nest.flatten(signature), [convert(argument) for argument in args]

    def checked(spec: Spec, value: Any) -> Any:
        if not isinstance(spec, TensorSpec):
            return value
        # As in NumPy, any number may become any other.
        tensor = convert(value if spec.dtype is dtypes.string else np.asarray(value), spec.dtype)
        if not shapes.compatible(spec.type.shape, tensor.type.shape):
            raise ShapeError(f"The generator gave shape {tensor.shape}, where {spec.shape} was declared.")
        return tensor.array

    def source(run: Run) -> Iterator[Element]:
        for value in generator(*[argument.numpy() for argument in arguments]):
            yield list(map(checked, specs, flatten_like(signature, value)))

    return signature, source


def signature_from(types: Any, shapes: Any) -> Any:
    """The specs for from_generator's older pair of arguments."""
    if types is None:
        raise TypeError("from_generator needs an output_signature.")
    dtypes = nest.flatten(types)
    sizes = [None] * len(dtypes) if shapes is None else flatten_like(types, shapes)
    return nest.pack_like(types, map(TensorSpec, sizes, dtypes))


def paths(value: Any) -> list[str]:
    """One file name or several, as strings, path objects or a tensor."""
    names = np.asarray(value.numpy() if hasattr(value, "numpy") else value, object).ravel()
    return [os.fsdecode(name.numpy() if isinstance(name, Tensor) else name) for name in names]


def matching(patterns: Any) -> list[str]:
    return sorted(path for pattern in paths(patterns) for path in glob.glob(pattern, include_hidden=True))
