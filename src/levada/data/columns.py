"""Feature columns: how each named feature of a batch becomes a model's input.

Categories are a matrix of ids with a row for each example, padded with -1. Its shape is as static as the
feature's, so what follows compiles, as it would not for a sparse tensor.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import hashing
from levada.data.examples import FixedLenFeature, VarLenFeature
from levada.data.lookups import Lookup
from levada.data.sparse import SparseTensor

Features = Mapping[str, Any]
COMBINERS = "mean", "sqrtn", "sum"


def _feature(features: Features, key: str) -> Tensor:
    """What a sparse feature lacks is -1, the empty string or 0.0."""
    if isinstance(x := features[key], SparseTensor):
        return x.to_dense(-1 if x.dtype.kind == "i" else None)
    if (x := convert(x)).type.shape == ():
        raise ShapeError(f"The feature {key!r} is a scalar, but needs an axis for the batch.")
    return x


def _matrix_shape(x: Tensor) -> tuple[Any, Any]:
    sizes = x.type.shape or (None, None)
    return sizes[0], None if None in sizes[1:] else math.prod(sizes[1:])


def _ids(function: Callable[..., Any], shape: Sequence[Any], *inputs: Tensor) -> Tensor:
    """`function` of the inputs as matrices."""
    result = TensorType(dtypes.int64, tuple(shape))
    return ops.host_call(partial(_category_ids, function), inputs, [result], pure=True)[0]


def _category_ids(function: Callable[..., Any], *arrays: np.ndarray) -> Any:
    return function(*(x.reshape(len(x), math.prod(x.shape[1:])) for x in arrays))


def _found(find: Callable[[Any], int], values: np.ndarray) -> np.ndarray:
    ids = [-1 if value in (b"", -1) else find(value) for value in values.ravel().tolist()]
    return np.array(ids, np.int64).reshape(values.shape)


def _own_id(key: str, num_buckets: int, default_value: int | None, value: int) -> int:
    if 0 <= value < num_buckets:
        return value
    if default_value is None:
        raise InvalidArgumentError(f"The feature {key!r} has {value}, which is not in [0, {num_buckets}).")
    return default_value


def _crossed(hash_key: int, num_buckets: int, wholes: Sequence[bool], *matrices: np.ndarray) -> np.ndarray:
    rows = len(matrices[0])
    hashes, present = np.full((rows, 1), hash_key, np.uint64), np.ones((rows, 1), bool)
    for x, whole in zip(matrices, wholes, strict=True):
        is_text = x.dtype == object
        words = np.vectorize(hashing.fingerprint, [np.uint64])(x) if is_text else x.astype(np.uint64)
        hashes = hashing.chained(hashes[:, :, None], words[:, None]).reshape(rows, -1)
        present = (present[:, :, None] & (whole | (x != (b"" if is_text else -1)))[:, None]).reshape(rows, -1)
    return np.where(present, (hashes % np.uint64(num_buckets)).astype(np.int64), -1)


def hashed_cross(values: Sequence[Tensor], num_buckets: int) -> Tensor:
    """A column of the bucket of each combination of corresponding values, with TensorFlow's default key."""
    crossed = partial(_crossed, 0xDECAFCAFFE, num_buckets, [True] * len(values))
    matrices = [ops.reshape(x, [-1, 1]) for x in values]
    return ops.host_call(crossed, matrices, [TensorType(dtypes.int64, (None, 1))], pure=True)[0]


class Column:
    name: str

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """The features that it reads, and how each is stored."""
        raise NotImplementedError


class Dense(Column):
    width: int
    table_shape: tuple[int, int] | None = None

    def dense(self, features: Features, table: Any = None) -> Tensor:
        """A matrix of floats. `table` is the variable that it learns, if it has a `table_shape`."""
        raise NotImplementedError


class Categorical(Column):
    num_buckets: int

    def ids(self, features: Features) -> Tensor:
        raise NotImplementedError

    def weights(self, features: Features, ids: Tensor) -> Tensor:
        return ops.cast(ids >= 0, dtypes.float32)

    def combined(self, features: Features, table: Any, combiner: str, max_norm: Any = None) -> Tensor:
        """For each example, the rows of `table` for its ids, as one."""
        ids = self.ids(features)
        weights = self.weights(features, ids)
        weights = weights if combiner == "sum" else ops.relu(weights)
        rows = ops.gather(table, ops.maximum(ids, 0))
        rows = rows if max_norm is None else ops.clip_by_norm(rows, max_norm, [2])
        total = ops.reduce_sum(rows * ops.expand_dims(weights, 2), 1)
        if combiner == "sum":
            return total
        norm = ops.reduce_sum(weights if combiner == "mean" else weights * weights, 1, keepdims=True)
        return ops.divide_no_nan(total, norm if combiner == "mean" else ops.sqrt(norm))


@dataclass(frozen=True)
class NumericColumn(Dense):
    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: DType
    normalizer_fn: Callable[[Tensor], Any] | None

    name = property(lambda self: self.key)
    width = property(lambda self: math.prod(self.shape))
    parse_example_spec = property(
        lambda self: {self.key: FixedLenFeature(self.shape, self.dtype, self.default_value)}
    )

    def dense(self, features: Features, table: Any = None) -> Tensor:
        if isinstance(features[self.key], SparseTensor):
            raise ValueError(f"The feature {self.key!r} is sparse, which a numeric column's cannot be.")
        x = _feature(features, self.key)
        x = ops.expand_dims(x, 1) if x.shape.rank == 1 else x
        x = convert(self.normalizer_fn(x)) if self.normalizer_fn else x
        if (width := _matrix_shape(x)[1]) not in (None, self.width):
            raise ShapeError(f"The feature {self.key!r} has {width} numbers for each example, not {self.width}.")
        return ops.reshape(ops.cast(x, dtypes.float32), [ops.shape(x)[0], self.width])


@dataclass(frozen=True)
class BucketizedColumn(Dense, Categorical):
    source_column: NumericColumn
    boundaries: tuple[float, ...]

    name = property(lambda self: f"{self.source_column.name}_bucketized")
    width = num_buckets = property(lambda self: (len(self.boundaries) + 1) * self.source_column.width)
    parse_example_spec = property(lambda self: self.source_column.parse_example_spec)

    def ids(self, features: Features) -> Tensor:
        is_below = ops.expand_dims(self.source_column.dense(features), 2) < np.array(self.boundaries, np.float32)
        starts = np.arange(0, self.num_buckets, len(self.boundaries) + 1)
        return ops.reduce_sum(ops.cast(~is_below, dtypes.int64), 2) + starts  # NaN is in the last bucket.

    def dense(self, features: Features, table: Any = None) -> Tensor:
        return IndicatorColumn(self).dense(features)


@dataclass(frozen=True)
class KeyedColumn(Categorical):
    """Gives each string or integer of one feature the id that `find` does."""

    key: str
    dtype: DType
    num_buckets: int
    find: Callable[[Any], int]

    name = property(lambda self: self.key)
    parse_example_spec = property(lambda self: {self.key: VarLenFeature(self.dtype)})

    def ids(self, features: Features) -> Tensor:
        x = _feature(features, self.key)
        if x.dtype.kind not in ("S" if self.dtype is dtypes.string else "iu"):
            raise ValueError(f"The column {self.key!r} is of {self.dtype.name}, but its feature is {x.type}.")
        return _ids(partial(_found, self.find), _matrix_shape(x), x)


def identity(key: str, num_buckets: int, default_value: int | None) -> KeyedColumn:
    return KeyedColumn(key, dtypes.int64, num_buckets, partial(_own_id, key, num_buckets, default_value))


def vocabulary(key: str, words: Sequence[Any], dtype: DType, default_value: int, buckets: int) -> KeyedColumn:
    """Other words are hashed to the `buckets` ids after the vocabulary's, if there are any."""
    known = {word: number for number, word in enumerate(words)}
    if not known or len(known) < len(words):
        raise ValueError(f"The vocabulary of {key!r} must have at least one word, and none twice.")
    if buckets < 0 or (buckets and default_value != -1):
        raise ValueError(f"For {key!r}, give either a positive num_oov_buckets or a default_value.")
    find = Lookup(known, len(known) if buckets else default_value, buckets)
    return KeyedColumn(key, dtype, len(known) + buckets, find)


@dataclass(frozen=True)
class WeightedCategoricalColumn(Categorical):
    categorical_column: Categorical
    weight_feature_key: str
    dtype: DType

    name = property(lambda self: f"{self.categorical_column.name}_weighted_by_{self.weight_feature_key}")
    num_buckets = property(lambda self: self.categorical_column.num_buckets)

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.categorical_column.parse_example_spec | {self.weight_feature_key: VarLenFeature(self.dtype)}

    def ids(self, features: Features) -> Tensor:
        return self.categorical_column.ids(features)

    def weights(self, features: Features, ids: Tensor) -> Tensor:
        given = ops.cast(_feature(features, self.weight_feature_key), dtypes.float32)
        return super().weights(features, ids) * ops.reshape(given, ops.shape(ids))


@dataclass(frozen=True)
class CrossedColumn(Categorical):
    """An id for each way of choosing one value from each key, which is a feature's name or a column."""

    keys: tuple[str | Categorical, ...]
    num_buckets: int
    hash_key: int

    name = property(lambda self: "_X_".join(sorted(getattr(key, "name", key) for key in self.keys)))

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        parts = (
            {x: VarLenFeature(dtypes.string)} if isinstance(x, str) else x.parse_example_spec for x in self.keys
        )
        return {name: spec for part in parts for name, spec in part.items()}

    def ids(self, features: Features) -> Tensor:
        def is_whole(key: Any) -> bool:
            return isinstance(key, str) and not isinstance(features[key], SparseTensor)

        keys = sorted(self.keys, key=is_whole)  # TensorFlow hashes the sparse ones first.
        parts = [_feature(features, key) if isinstance(key, str) else key.ids(features) for key in keys]
        crossed = partial(_crossed, self.hash_key, self.num_buckets, list(map(is_whole, keys)))
        widths = [_matrix_shape(x)[1] for x in parts]
        return _ids(crossed, (_matrix_shape(parts[0])[0], None if None in widths else math.prod(widths)), *parts)


@dataclass(frozen=True)
class IndicatorColumn(Dense):
    categorical_column: Categorical

    name = property(lambda self: f"{self.categorical_column.name}_indicator")
    width = property(lambda self: self.categorical_column.num_buckets)
    parse_example_spec = property(lambda self: self.categorical_column.parse_example_spec)

    def dense(self, features: Features, table: Any = None) -> Tensor:
        ids = self.categorical_column.ids(features)
        weights = ops.expand_dims(self.categorical_column.weights(features, ids), 2)
        return ops.reduce_sum(ops.one_hot(ids, self.width) * weights, 1)


@dataclass(frozen=True)
class EmbeddingColumn(Dense):
    categorical_column: Categorical
    dimension: int
    combiner: str
    initializer: Any
    max_norm: float | None
    trainable: bool
    checkpoint: tuple[Any, str] | None = None
    """A checkpoint, and the key in it of the table's first value."""
    shared_name: str | None = None

    name = property(lambda self: f"{self.categorical_column.name}_{'shared_' * bool(self.shared_name)}embedding")
    width = property(lambda self: self.dimension)
    table_shape = property(lambda self: (self.categorical_column.num_buckets, self.dimension))
    parse_example_spec = property(lambda self: self.categorical_column.parse_example_spec)

    def dense(self, features: Features, table: Any = None) -> Tensor:
        return self.categorical_column.combined(features, table, self.combiner, self.max_norm)


def in_order(columns: Any, kind: type = Column) -> list[Any]:
    """One column or several, sorted by name, which is the order of a model's inputs."""
    listed = [columns] if isinstance(columns, Column) else list(columns)
    if others := [x for x in listed if not isinstance(x, kind)]:
        raise ValueError(
            f"{others[0]!r} is not a {kind.__name__.lower()} feature column. "
            "Wrap a categorical column in `embedding_column` or `indicator_column`."
        )
    names = sorted(x.name for x in listed)
    if not names or len(set(names)) < len(names):
        raise ValueError(f"There must be at least one feature column, and no name twice, but they are {names}.")
    return sorted(listed, key=lambda x: x.name)


def features_for(column: Column, features: Features) -> dict[str, Any]:
    if missing := column.parse_example_spec.keys() - features.keys():
        raise ValueError(f"Feature {min(missing)} is not in features dictionary, which has {list(features)}.")
    return {key: features[key] for key in column.parse_example_spec}
