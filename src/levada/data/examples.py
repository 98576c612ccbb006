"""Serialized Example messages as tensors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import as_array, convert
from levada.core.dtypes import as_dtype
from levada.core.errors import DTypeError, InvalidArgumentError
from levada.core.shapes import TensorShape
from levada.data import stages
from levada.data.pipeline import parts_of
from levada.data.ragged import RaggedTensorSpec
from levada.data.sparse import SparseTensor, SparseTensorSpec, filling
from levada.data.specs import Spec, TensorSpec, components_of, values_of
from levada.formats import example

_KINDS = {dtypes.string: "bytes_list", dtypes.float32: "float_list", dtypes.int64: "int64_list"}


class FixedLenFeature(NamedTuple):
    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of steps of one shape. `default_value` pads those of a batch to the longest."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class VarLenFeature(NamedTuple):
    dtype: Any


class RaggedFeature(NamedTuple):
    dtype: Any
    value_key: str | None = None


@dataclass
class _Reader:
    """Makes one component of a result from one feature of each of several messages, any of which may lack it."""

    key: str
    description: Any

    def __post_init__(self) -> None:
        self.dtype, key = as_dtype(self.description.dtype), self.key
        self.key = getattr(self.description, "value_key", None) or key
        if (default := getattr(self.description, "default_value", None)) is not None:
            self.description = self.description._replace(default_value=as_array(default, self.dtype))
        if self.dtype not in _KINDS:
            raise DTypeError(f"Feature {key!r} must be of string, float32 or int64, not {self.dtype.name}.")
        self.sizes = tuple(TensorShape(getattr(self.description, "shape", ())))

    def values(self, feature: Any) -> np.ndarray | None:
        if feature is None or not (kind := feature.WhichOneof("kind")):
            return None
        if kind != _KINDS[self.dtype]:
            raise InvalidArgumentError(f"Feature {self.key!r} holds a {kind}, but was declared {self.dtype.name}.")
        return np.array(getattr(feature, kind).value[:], self.dtype.numpy)

    def shaped(self, values: np.ndarray, shape: Sequence[int]) -> np.ndarray:
        try:
            return values.reshape(shape)
        except ValueError:
            raise InvalidArgumentError(
                f"Feature {self.key!r} has {values.size} values, which do not fit its shape {self.sizes}."
            ) from None

    def spec(self, steps: bool = False) -> Spec:
        """Of one message's feature; with `steps`, of one step of a feature list."""
        match self.description:
            case VarLenFeature():
                return SparseTensorSpec([None], self.dtype)
            case RaggedFeature():
                return RaggedTensorSpec([None], self.dtype, ragged_rank=0)
            case FixedLenSequenceFeature() if not steps:
                return TensorSpec([None, *self.sizes], self.dtype)
        return TensorSpec(self.sizes, self.dtype)

    def row(self, feature: Any, spec: Any) -> Any:
        values = self.values(feature)
        if isinstance(spec, TensorSpec) and spec.type.is_static:
            if values is None and self.description.default_value is None:
                raise InvalidArgumentError(f"A record lacks feature {self.key!r}, which has no default_value.")
            found = as_array(self.description.default_value, self.dtype) if values is None else values
            return self.shaped(found, self.sizes)
        rows = self.shaped(np.empty(0, self.dtype.numpy) if values is None else values, (-1, *self.sizes))
        if isinstance(spec, SparseTensorSpec):
            return SparseTensor(np.arange(len(rows))[:, None], convert(rows, self.dtype), [len(rows)])
        return rows

    def batch(self, features: Sequence[Any], spec: Any) -> Any:
        if isinstance(spec, TensorSpec):
            if not features:
                return np.empty((0, *[size or 0 for size in spec.shape]), self.dtype.numpy)
            if not spec.type.is_static:
                fill = np.asarray(filling(self.dtype, self.description.default_value))
                return stages.padded([self.row(feature, spec) for feature in features], spec.type.dims, fill)
        elif not features:  # An empty row, which is then taken away, gives the parts their types.
            one = spec.stack([self.row(None, spec)])
            return SparseTensor(one.indices, one.values, [0, 0]) if isinstance(one, SparseTensor) else one[:0]
        return spec.stack([self.row(feature, spec) for feature in features])


def _message(kind: Any, content: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return kind.FromString(content)
    except DecodeError as error:
        raise InvalidArgumentError(f"The record {content[:24]!r}... is not a valid {kind.__name__}.") from error


def _on_host(parse: Callable[..., Any], serialized: Any, specs: Sequence[Spec]) -> Iterator[Any]:
    parts = iter(ops.host_call(parse, [serialized], [t for spec in specs for t in spec.types()], pure=True))
    return (spec.assemble(parts) for spec in specs)


def _as_arrays(specs: Sequence[Spec], values: list[Any]) -> tuple[Any, ...]:
    return tuple(components_of(parts_of(specs, values_of(values))))


def _parse_example(readers: Sequence[_Reader], records: np.ndarray) -> tuple[Any, ...]:
    tables = [_message(example.Example, record).features.feature for record in records.flat]
    rows, found = [reader.spec() for reader in readers], [[x.get(r.key) for x in tables] for r in readers]
    triples = zip(readers, found, rows, strict=True)
    values = [r.batch(fs, spec) if records.ndim else r.row(fs[0], spec) for r, fs, spec in triples]
    return _as_arrays([row.batched(None) for row in rows] if records.ndim else rows, values)


def parse_example(serialized: Any, features: Mapping[str, Any]) -> Any:
    """The features of one record, or of a vector of them."""
    serialized = convert(serialized, dtypes.string)
    if serialized.type.shape is None:
        serialized = ops.reshape(serialized, ())
    readers = [_Reader(key, features[key]) for key in sorted(features)]
    rows = [reader.spec() for reader in readers]
    specs = [row.batched(serialized.dims[0]) for row in rows] if serialized.rank else rows
    return dict(zip(sorted(features), _on_host(partial(_parse_example, readers), serialized, specs), strict=True))


def parse_single_example(serialized: Any, features: Any) -> Any:
    return parse_example(ops.reshape(serialized, ()), features)


def parse_single_sequence_example(
    serialized: Any,
    context_features: Mapping[str, Any] | None = None,
    sequence_features: Mapping[str, Any] | None = None,
) -> tuple[Any, Any]:
    """The context, which is laid out as an Example's features are, and the feature lists."""
    serialized, lists = ops.reshape(serialized, ()), sequence_features or {}
    readers = [_Reader(key, lists[key]) for key in sorted(lists)]

    def steps(reader: _Reader, table: Any) -> Any:
        if reader.key not in table and not getattr(reader.description, "allow_missing", True):
            raise InvalidArgumentError(f"A record lacks feature list {reader.key!r}, and allow_missing is False.")
        return reader.batch(table[reader.key].feature, reader.spec(steps=True))

    def parse_sequence_example(record: np.ndarray) -> tuple[Any, ...]:
        table = _message(example.SequenceExample, record.item()).feature_lists.feature_list
        return _as_arrays(specs, [steps(reader, table) for reader in readers])

    specs = [reader.spec(steps=True).batched(None) for reader in readers]
    found = _on_host(parse_sequence_example, serialized, specs)
    return parse_example(serialized, context_features or {}), dict(zip(sorted(lists), found, strict=True))
