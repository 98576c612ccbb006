"""`tf.data.Dataset`, each of whose methods is the engine's, as a step of a recipe."""

from __future__ import annotations

import collections
import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

from levada.core import nest
from levada.core.conversion import as_array
from levada.core.tensor import Operand, Tensor
from levada.data import dataset as engine, files
from levada.data.pipeline import DatasetSpec
from levada.data.ragged import RaggedTensor, RaggedTensorSpec
from levada.data.sparse import SparseTensor, SparseTensorSpec
from levada.tf.compat.v1._elements import AnyTensor
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1.data._recipes import Recipe

P = ParamSpec("P")

_READ_AT_ONCE = {"seed": None, "drop_remainder": False, "filename": "", "file_pattern": None, "record_bytes": 1}
"""Arguments whose values the engine takes straight away, and what stands for each while it is symbolic."""


def get_output_types(dataset_or_iterator: Any) -> Any:
    return nest.map_structure(lambda spec: getattr(spec, "dtype", spec), dataset_or_iterator.element_spec)


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    return nest.map_structure(
        lambda spec: TensorShape(spec.shape) if hasattr(spec, "shape") else spec, dataset_or_iterator.element_spec
    )


def get_output_classes(dataset_or_iterator: Any) -> Any:
    classes = {SparseTensorSpec: SparseTensor, RaggedTensorSpec: RaggedTensor, DatasetSpec: Dataset}
    return nest.map_structure(lambda spec: classes.get(type(spec), AnyTensor), dataset_or_iterator.element_spec)


class Described:
    """Something with an `element_spec`, as TensorFlow 1 shows it."""

    output_types = property(get_output_types)
    output_shapes = property(get_output_shapes)
    output_classes = property(get_output_classes)


def _with_arrays(value: Any) -> Any:
    """A list gets its element type here, by the rules of the graph, since a recipe is followed outside of it."""
    if isinstance(value, dict):
        return {key: _with_arrays(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return type(value)(*map(_with_arrays, value)) if hasattr(value, "_fields") else (*map(_with_arrays, value),)
    is_plain = isinstance(value, list) and not any(isinstance(x, Operand) for x in nest.flatten(value))
    return as_array(value) if is_plain else value


def step(make: Callable[P, Any]) -> Callable[P, Dataset]:
    """A function or a class that gives one of the engine's datasets, as one that gives a recipe."""
    signature = inspect.signature(make)

    def made(*args: Any, **kwargs: Any) -> Any:
        for name in _READ_AT_ONCE.keys() & kwargs.keys():
            if any(isinstance(x, Tensor) and x.array is None for x in nest.flatten(kwargs[name])):
                kwargs[name] = _READ_AT_ONCE[name]
        return make(*args, **kwargs)

    @functools.wraps(make, updated=())
    def recipe(*args: Any, **kwargs: Any) -> Dataset:
        if "args" in signature.parameters and "generator" not in signature.parameters:
            return Dataset(made, *args, **kwargs)
        arguments = signature.bind(*args, **kwargs).arguments
        if "tensors" in arguments:
            arguments["tensors"] = _with_arrays(arguments["tensors"])
        return Dataset(made, **arguments)

    return recipe


class _AnyDataset(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, engine.Dataset) if cls is Dataset else super().__instancecheck__(instance)


class Dataset(Recipe, Described, metaclass=_AnyDataset):
    choose_from_datasets = staticmethod(step(engine.Dataset.choose_from_datasets))
    counter = staticmethod(step(engine.Dataset.counter))
    from_generator = staticmethod(step(engine.Dataset.from_generator))
    from_tensor_slices = staticmethod(step(engine.Dataset.from_tensor_slices))
    from_tensors = staticmethod(step(engine.Dataset.from_tensors))
    range = staticmethod(step(engine.Dataset.range))
    sample_from_datasets = staticmethod(step(engine.Dataset.sample_from_datasets))
    zip = staticmethod(step(engine.Dataset.zip))

    batch = step(engine.Dataset.batch)
    bucket_by_sequence_length = step(engine.Dataset.bucket_by_sequence_length)
    cache = step(engine.Dataset.cache)
    concatenate = step(engine.Dataset.concatenate)
    enumerate = step(engine.Dataset.enumerate)
    filter = step(engine.Dataset.filter)
    flat_map = step(engine.Dataset.flat_map)
    group_by_window = step(engine.Dataset.group_by_window)
    ignore_errors = step(engine.Dataset.ignore_errors)
    interleave = step(engine.Dataset.interleave)
    map = step(engine.Dataset.map)
    padded_batch = step(engine.Dataset.padded_batch)
    prefetch = step(engine.Dataset.prefetch)
    ragged_batch = step(engine.Dataset.ragged_batch)
    rebatch = step(engine.Dataset.rebatch)
    repeat = step(engine.Dataset.repeat)
    scan = step(engine.Dataset.scan)
    shard = step(engine.Dataset.shard)
    shuffle = step(engine.Dataset.shuffle)
    skip = step(engine.Dataset.skip)
    take = step(engine.Dataset.take)
    take_while = step(engine.Dataset.take_while)
    unbatch = step(engine.Dataset.unbatch)
    unique = step(engine.Dataset.unique)
    window = step(engine.Dataset.window)
    with_options = step(engine.Dataset.with_options)

    @staticmethod
    def list_files(file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: Any = None) -> Dataset:
        return step(_list_files)(file_pattern, shuffle, seed)

    def reduce(self, initial_state: Any, reduce_func: Callable[..., Any], name: Any = None) -> Any:
        states = self.scan(initial_state, lambda state, element: (reduce_func(state, element),) * 2)
        return Dataset(_last, Dataset.from_tensors(initial_state).concatenate(states)).get_single_element()

    def get_single_element(self, name: Any = None) -> Any:
        from levada.tf.compat.v1.data._iterator import single_element

        return single_element(self)

    def make_one_shot_iterator(self) -> Any:
        from levada.tf.compat.v1.data._iterator import make_one_shot_iterator

        return make_one_shot_iterator(self)

    def make_initializable_iterator(self, shared_name: str | None = None) -> Any:
        from levada.tf.compat.v1.data._iterator import make_initializable_iterator

        return make_initializable_iterator(self, shared_name)

    def __repr__(self) -> str:
        return f"<DatasetV1Adapter shapes: {self.output_shapes}, types: {self.output_types}>"


def _list_files(file_pattern: Any, shuffle: bool | None, seed: Any) -> engine.Dataset:
    if file_pattern is None:
        return engine.Dataset.from_tensors("")
    return engine.Dataset.list_files(file_pattern, shuffle, seed)


def _last(dataset: engine.Dataset) -> engine.Dataset:
    def source(run: Any) -> Any:
        return iter(collections.deque(dataset.elements(run), maxlen=1))

    return engine.Dataset(dataset.element_spec, source, 1, dataset.streams)


TextLineDataset = step(files.TextLineDataset)
TFRecordDataset = step(files.TFRecordDataset)
FixedLengthRecordDataset = step(files.FixedLengthRecordDataset)
