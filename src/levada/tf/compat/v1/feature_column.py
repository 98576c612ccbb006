"""`tf.feature_column`. Vocabularies are read when a column is made, so no table needs initializing."""

import dataclasses
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops, tf
from levada.core import dtypes, lazy
from levada.core.conversion import as_array
from levada.core.dtypes import as_dtype
from levada.data import columns, files
from levada.data.columns import Categorical, Dense, EmbeddingColumn, Features
from levada.data.lookups import Lookup
from levada.formats import text
from levada.tf._conventions import op
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._graph import GraphKeys
from levada.tf.compat.v1._recording import callback
from levada.tf.compat.v1._scopes import get_variable, variable_scope

lazy.attach(__name__, "tf.feature_column")


def _positive(name: str, value: Any) -> int:
    if value is None or value < 1:
        raise ValueError(f"{name} must be at least 1, but is {value}.")
    return int(value)


def _categorical(column: Any) -> Categorical:
    if not isinstance(column, Categorical):
        raise ValueError(f"A categorical column is needed, not {column!r}.")
    return column


def numeric_column(
    key: str, shape: Any = (1,), default_value: Any = None, dtype: Any = dtypes.float32, normalizer_fn: Any = None
) -> columns.NumericColumn:
    sizes = tuple(_positive(f"Each size of {key!r}", size) for size in np.ravel(shape))
    default = None if default_value is None else tuple(np.broadcast_to(default_value, sizes).ravel().tolist())
    return columns.NumericColumn(key, sizes, default, as_dtype(dtype), normalizer_fn and callback(normalizer_fn))


def bucketized_column(source_column: Any, boundaries: Sequence[float]) -> columns.BucketizedColumn:
    if not isinstance(source_column, columns.NumericColumn) or len(source_column.shape) > 1:
        raise ValueError(f"source_column must be a numeric column of one axis, not {source_column!r}.")
    if not len(boundaries) or list(boundaries) != sorted(set(boundaries)):
        raise ValueError(f"boundaries must be a list that rises, but is {boundaries}.")
    return columns.BucketizedColumn(source_column, tuple(boundaries))


def categorical_column_with_hash_bucket(key: str, hash_bucket_size: int, dtype: Any = dtypes.string) -> Categorical:
    size = _positive("hash_bucket_size", hash_bucket_size)
    return columns.KeyedColumn(key, as_dtype(dtype), size, Lookup({}, 0, size))


def categorical_column_with_identity(key: str, num_buckets: int, default_value: int | None = None) -> Categorical:
    if default_value is not None and not 0 <= default_value < num_buckets:
        raise ValueError(f"The default_value of {key!r}, {default_value}, is not in [0, {num_buckets}).")
    return columns.identity(key, _positive("num_buckets", num_buckets), default_value)


def categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Any, dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> Categorical:
    words = as_array(list(vocabulary_list))
    dtype = as_dtype(dtype or (dtypes.string if words.dtype == object else dtypes.int64))
    return columns.vocabulary(key, words.tolist(), dtype, default_value, num_oov_buckets)


def categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = dtypes.string,
) -> Categorical:
    lines = text.entries(files.existing(os.fspath(vocabulary_file)))[:vocabulary_size]
    if len(lines) != (vocabulary_size or len(lines)):
        raise ValueError(f"{vocabulary_file} has {len(lines)} lines, but vocabulary_size is {vocabulary_size}.")
    words = lines if as_dtype(dtype) is dtypes.string else list(map(int, lines))
    default = -1 if default_value is None else default_value
    return categorical_column_with_vocabulary_list(key, words, dtype, default, num_oov_buckets)


def weighted_categorical_column(
    categorical_column: Categorical, weight_feature_key: str, dtype: Any = dtypes.float32
) -> Categorical:
    return columns.WeightedCategoricalColumn(_categorical(categorical_column), weight_feature_key, as_dtype(dtype))


def crossed_column(keys: Sequence[Any], hash_bucket_size: int, hash_key: int | None = None) -> Categorical:
    if len(keys) < 2:
        raise ValueError(f"A crossed column needs at least two keys, but has {keys}.")
    leaves = [x for key in keys for x in getattr(key, "keys", [key])]
    checked = tuple(x if isinstance(x, str) else _categorical(x) for x in leaves)
    return columns.CrossedColumn(checked, _positive("hash_bucket_size", hash_bucket_size), hash_key or 0xDECAFCAFFE)


def indicator_column(categorical_column: Categorical) -> Dense:
    return columns.IndicatorColumn(_categorical(categorical_column))


def _combiner(combiner: str) -> str:
    if combiner not in columns.COMBINERS:
        raise ValueError(f"The combiner must be one of {columns.COMBINERS}, not {combiner!r}.")
    return combiner


def embedding_column(
    categorical_column: Categorical,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> EmbeddingColumn:
    if (ckpt_to_load_from is None) != (tensor_name_in_ckpt is None):
        raise ValueError("Give both `ckpt_to_load_from` and `tensor_name_in_ckpt`, or neither.")
    dimension = _positive("dimension", dimension)
    initializer = initializer or initializers.truncated_normal(0.0, 1 / math.sqrt(dimension))
    checkpoint = (ckpt_to_load_from, tensor_name_in_ckpt) if tensor_name_in_ckpt else None
    options = dimension, _combiner(combiner), initializer, max_norm, trainable, checkpoint
    return EmbeddingColumn(_categorical(categorical_column), *options)


def shared_embedding_columns(
    categorical_columns: Sequence[Categorical],
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    shared_embedding_collection_name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> list[EmbeddingColumn]:
    if len({_categorical(x).num_buckets for x in categorical_columns}) != 1:
        raise ValueError("Columns that share an embedding must have one number of buckets.")
    default = "_".join([*sorted(x.name for x in categorical_columns), "shared_embedding"])
    own = (embedding_column(x, dimension, combiner, initializer, *args, **kwargs) for x in categorical_columns)
    return [dataclasses.replace(x, shared_name=shared_embedding_collection_name or default) for x in own]


shared_embeddings = shared_embedding_columns


def make_parse_example_spec(feature_columns: Any) -> dict[str, Any]:
    return {key: spec for column in feature_columns for key, spec in column.parse_example_spec.items()}


def _maker(weight_collections: Any, trainable: bool) -> Callable[..., Any]:
    keys = [*(weight_collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]

    def make(name: str, shape: Any, initializer: Any = initializers.zeros, learns: bool = True) -> Any:
        return get_variable(name, shape, dtypes.float32, initializer, None, trainable and learns, keys)

    return make


def _scope_name(column: Any) -> str:
    return getattr(column, "shared_name", None) or column.name


def _table(column: EmbeddingColumn, make: Callable[..., Any]) -> Any:
    shared = get_default_graph().stash.setdefault(_table, {}) if column.shared_name else {}
    if column.shared_name not in shared:
        shared[column.shared_name] = make(
            "embedding_weights", column.table_shape, column.initializer, column.trainable
        )
        if column.checkpoint:
            from levada.tf.compat.v1.train._checkpoints import init_from_checkpoint

            init_from_checkpoint(column.checkpoint[0], {column.checkpoint[1]: shared[column.shared_name]})
    return shared[column.shared_name]


@op
def _dense(column: Dense, features: Features, table: Any = None, name: str | None = None) -> Any:
    return column.dense(features, table)


def input_layer(
    features: Features,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
    cols_to_output_tensors: Any = None,
) -> Any:
    make, outputs, variables = _maker(weight_collections, trainable), {}, {}
    with variable_scope(None, "input_layer"):
        for column in columns.in_order(feature_columns, Dense):
            with variable_scope(None, _scope_name(column)):
                variables[column] = [_table(column, make)] if column.table_shape else []
                outputs[column] = _dense(column, columns.features_for(column, features), *variables[column])
        for given, found in (cols_to_vars, variables), (cols_to_output_tensors, outputs):
            if given is not None:
                given.update(found)
        return tf.concat(list(outputs.values()), 1)


@op
def _weighted_sum(
    column: Any, features: Features, combiner: str, weights: Any, table: Any = None, name: str | None = None
) -> Any:
    if isinstance(column, Categorical):
        return column.combined(features, weights, combiner)
    return ops.matmul(column.dense(features, table), weights)


def linear_model(
    features: Features,
    feature_columns: Any,
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
) -> Any:
    make, terms, variables = _maker(weight_collections, trainable), [], {} if cols_to_vars is None else cols_to_vars
    names = {}
    for column in columns.in_order(feature_columns):  # TensorFlow numbers them in the enclosing scope.
        with variable_scope(None, _scope_name(column)) as scope:
            names[column] = scope.name.rpartition("/")[2]
    with variable_scope(None, "linear_model"):
        for column, name in names.items():
            with variable_scope(name):
                size = column.num_buckets if isinstance(column, Categorical) else column.width
                tables = [_table(column, make)] if isinstance(column, EmbeddingColumn) else []
                variables[column] = [*tables, weights := make("weights", (size, units))]
                own = columns.features_for(column, features)
                terms.append(_weighted_sum(column, own, _combiner(sparse_combiner), weights, *tables))
        variables["bias"] = [bias := make("bias_weights", (units,))]
        return tf.add(tf.add_n(terms), bias, name="weighted_sum")
