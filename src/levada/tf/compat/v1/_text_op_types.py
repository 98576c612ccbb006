"""TensorFlow's op types for what comes before a model's numbers: strings, tables, examples, and uneven tensors.

A ragged or a sparse tensor goes between nodes as its parts.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops, tf
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data import RaggedTensor, SparseTensor, examples, strings
from levada.data.lookups import Table
from levada.formats import guard
from levada.tf._conventions import refuse
from levada.tf.compat.v1 import sparse

TABLES = "HashTable", "HashTableV2", "MutableHashTable", "MutableHashTableV2"


def _parts(x: SparseTensor) -> list[Tensor]:
    return [x.indices, x.values, x.dense_shape]


def _within_reach(path: Any) -> Tensor:
    """`levada.load` lets a graph read only its own assets."""
    name = convert(path, dtypes.string)
    remedy = "If you trust the model, load it with `tf.saved_model.load` or `tf.import_graph_def`."
    guard.check_reach(None if name.array is None else os.fsdecode(name.array.item()), remedy)
    return name


def _fill_from_file(
    table: Table,
    path: Any,
    *,
    key_index: int,
    value_index: int,
    vocab_size: int = -1,
    delimiter: str = "\t",
    offset: int = 0,
) -> None:
    def fill_table(name: np.ndarray) -> None:
        columns = table.key_dtype, key_index, table.value_dtype, value_index
        size = None if vocab_size < 0 else vocab_size
        read = tf.lookup.TextFileInitializer(os.fsdecode(name.item()), *columns, size, delimiter, None, offset)
        table.entries = read.entries

    ops.host_call(fill_table, [_within_reach(path)], [])


def _ngrams(
    tokens: Any, splits: Any, *, separator: str, ngram_widths: Any, pad_width: int, preserve_short_sequences: bool
) -> Any:
    refuse("strings.ngrams", padding_width=pad_width or None, preserve_short_sequences=preserve_short_sequences)
    result = tf.strings.ngrams(RaggedTensor(tokens, splits), ngram_widths, separator)
    return result.values, ops.cast(result.row_splits, splits.dtype)


def _unicode_decode(
    texts: Any,
    *,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 0xFFFD,
    replace_control_characters: bool = False,
    Tsplits: Any = dtypes.int64,
) -> Any:
    refuse("strings.unicode_decode", replace_control_characters=replace_control_characters)
    result = tf.strings.unicode_decode(ops.reshape(texts, [-1]), input_encoding, errors, replacement_char)
    return ops.cast(result.row_splits, Tsplits), result.values


def _ragged_to_tensor(shape: Any, values: Any, default: Any, *partitions: Any, row_partition_types: Any) -> Tensor:
    kinds = list(zip(row_partition_types, partitions, strict=True))
    ragged = values
    for at, (kind, partition) in reversed(list(enumerate(kinds))):
        if kind == "ROW_SPLITS":
            ragged = RaggedTensor(ragged, partition)
        elif kind == "VALUE_ROWIDS":
            outer_kind, outer = kinds[at - 1]
            count = {"FIRST_DIM_SIZE": lambda x: x, "ROW_SPLITS": lambda x: x[-1]}.get(outer_kind, ops.size)(outer)
            ragged = RaggedTensor.from_value_rowids(ragged, partition, count)
    if not shape.type.shape:
        return ragged.to_tensor(default)
    if shape.array is not None:
        return ragged.to_tensor(default, shape=[None if size < 0 else size for size in shape.array.tolist()])
    dense = ragged.to_tensor(default)
    sizes = ops.where(shape < 0, ops.shape(dense, shape.dtype), shape)
    return ragged.to_tensor(default, shape=ops.unstack(ops.cast(sizes, dtypes.int32)))


def _ragged_range(starts: Any, limits: Any, deltas: Any, *, Tsplits: Any = dtypes.int64) -> Any:
    counts = ops.reshape(ops.cast(ops.maximum(-((starts - limits) // deltas), 0), dtypes.int64), [-1])
    rows = ops.repeat(ops.iota(ops.size(counts)), counts, 0)
    splits = ops.pad(ops.cumulative("sum", counts), [(1, 0)])
    columns = ops.cast(ops.iota(ops.size(rows), dtypes.int64) - ops.gather(splits, rows), starts.dtype)
    first, step = (ops.gather(ops.broadcast_to(x, ops.shape(counts)), rows) for x in (starts, deltas))
    return ops.cast(splits, Tsplits), first + columns * step


def _counted(rows: Any, count: Any, values: Any, size: Any, weights: Tensor, binary: bool) -> Tensor:
    """For each of `count` rows, how often each number below `size` is among its values. No weights are ones."""
    rows, count, values, size = (ops.cast(x, dtypes.int32) for x in (rows, count, values, size))
    cells = ops.where((values >= 0) & (values < size), values + rows * size, -1)
    is_weighted = not binary and 0 not in (weights.type.shape or ())
    totals = ops.bincount(cells, count * size, weights if is_weighted else ops.ones_like(cells, weights.dtype))
    return ops.reshape(ops.minimum(totals, 1) if binary else totals, [count, size])


def _dense_bincount(values: Tensor, size: Any, weights: Any, *, binary_output: bool = False) -> Tensor:
    if values.rank < 2:
        return _counted(0, 1, values, size, weights, binary_output)[0]
    count = ops.dims_of(values)[0]
    return _counted(ops.iota(count)[:, None], count, values, size, weights, binary_output)


def _ragged_bincount(splits: Any, values: Any, size: Any, weights: Any, *, binary_output: bool = False) -> Tensor:
    padded = RaggedTensor(values, splits).to_tensor(-1)
    weights = weights if 0 in (weights.type.shape or ()) else RaggedTensor(weights, splits).to_tensor()
    return _dense_bincount(padded, size, weights, binary_output=binary_output)


def _fill_empty_rows(indices: Tensor, values: Tensor, shape: Tensor, default: Tensor) -> Any:
    is_empty = ops.equal(ops.bincount(indices[:, 0], shape[0]), 0)
    added = ops.pad(ops.nonzero(is_empty), [(0, 0), (0, ops.size(shape) - 1)])
    indices, values = (
        ops.concat([indices, added], 0),
        ops.concat([values, ops.tile([default], ops.shape(added)[:1])], 0),
    )
    order = ops.argsort(indices[:, 0])
    return ops.gather(indices, order), ops.gather(values, order), is_empty


def _parse(serialized: Any, keys: Any, defaults: Any, sparse_types: Any, dense_shapes: Any) -> list[Tensor]:
    """`keys` are the sparse features' and then the dense ones'."""
    names = [strings.decoded(key) for x in keys for key in x.values_for("The name of a feature").flat]
    features: list[Any] = list(map(examples.VarLenFeature, sparse_types))
    for default, shape in zip(defaults, dense_shapes, strict=True):
        value = default.values_for("The default of a feature")
        if shape[:1] == (None,):
            features.append(examples.FixedLenSequenceFeature(shape[1:], default.dtype, True, value.reshape(())))
        else:
            features.append(examples.FixedLenFeature(shape, default.dtype, value if value.size else None))
    parsed = examples.parse_example(serialized, dict(zip(names, features, strict=True)))
    listed = [_parts(parsed[name]) for name in names[: len(sparse_types)]]
    return [*(x[part] for part in range(3) for x in listed), *(parsed[name] for name in names[len(listed) :])]


def _parse_example(serialized: Any, names: Any, *rest: Any, sparse_types: Any = (), dense_shapes: Any = ()) -> Any:
    count = len(sparse_types) + len(dense_shapes)
    return _parse(ops.ensure_shape(serialized, (None,)), rest[:count], rest[count:], sparse_types, dense_shapes)


def _parse_example_v2(
    serialized: Any,
    names: Any,
    *rest: Any,
    sparse_types: Any = (),
    dense_shapes: Any = (),
    ragged_value_types: Any = (),
) -> Any:
    refuse("raw_ops.ParseExampleV2", ragged_keys=ragged_value_types or None)
    return _parse(serialized, rest[:2], rest[3:], sparse_types, dense_shapes)


def _as_string(
    x: Any,
    *,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
) -> Any:
    return tf.strings.as_string(x, precision, scientific, shortest, width, fill)


def _read_file(path: Tensor) -> Any:
    return tf.io.read_file(_within_reach(path))


def _decode_image(
    x: Tensor, *, channels: int = 0, dtype: Any = dtypes.uint8, expand_animations: bool = True
) -> Any:
    return tf.image.decode_image(x, channels, dtype, expand_animations=expand_animations)


def _decode_csv(
    records: Any,
    *defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Any = None,
) -> Any:
    return tf.io.decode_csv(records, defaults, field_delim, use_quote_delim, na_value, select_cols or None)


def _vector(texts: Any) -> Tensor:
    return ops.ensure_shape(texts, (None,))


_ON_TABLES: dict[str, Callable[..., Any]] = {
    "HashTable": lambda *, key_dtype, value_dtype: Table(key_dtype, value_dtype),
    "InitializeTable": Table.fill,
    "InitializeTableFromTextFile": _fill_from_file,
    "LookupTableExport": Table.export,
    "LookupTableFind": Table.find,
    "LookupTableImport": Table.fill,
    "LookupTableInsert": Table.insert,
    "LookupTableSize": Table.size,
    "MutableHashTable": lambda *, key_dtype, value_dtype: Table(key_dtype, value_dtype, {}, is_mutable=True),
}

OP_TYPES: dict[str, Callable[..., Any]] = {
    "ReadFile": _read_file,
    **{kind + version: function for kind, function in _ON_TABLES.items() for version in ("", "V2")},
    "AsString": _as_string,
    "Bincount": lambda values, size, weights: _counted(0, 1, values, size, weights, False)[0],
    "Bucketize": lambda x, *, boundaries=(): ops.reduce_sum(
        ops.cast(ops.expand_dims(ops.cast(x, "float64"), -1) >= convert(boundaries, dtypes.float64), "int32"), -1
    ),
    "DecodeBase64": lambda x: tf.io.decode_base64(x),
    "DecodeCSV": _decode_csv,
    "DecodeImage": _decode_image,
    "DecodeRaw": lambda x, *, out_type, little_endian=True: tf.io.decode_raw(x, out_type, little_endian),
    "DenseBincount": _dense_bincount,
    "ParseExample": _parse_example,
    "ParseExampleV2": _parse_example_v2,
    "RaggedBincount": _ragged_bincount,
    "RaggedRange": _ragged_range,
    "RaggedTensorToSparse": lambda splits, values: _parts(RaggedTensor(values, splits).to_sparse()),
    "RaggedTensorToTensor": _ragged_to_tensor,
    "ReduceJoin": lambda x, axes, *, keep_dims=False, separator="": tf.strings.reduce_join(
        x, axes, keep_dims, separator
    ),
    "RegexFullMatch": lambda x, pattern: tf.strings.regex_full_match(x, pattern),
    "RegexReplace": lambda x, old, new, *, replace_global=True: tf.strings.regex_replace(
        x, old, new, replace_global
    ),
    "SparseFillEmptyRows": _fill_empty_rows,
    "SparseReshape": lambda indices, old, new: _parts(
        sparse.reshape(SparseTensor(indices, indices[:, 0], old), new)
    )[::2],
    "SparseSegmentMean": lambda *inputs: sparse.segment_mean(*inputs),
    "SparseSegmentSqrtN": lambda *inputs: sparse.segment_sqrt_n(*inputs),
    "SparseSegmentSum": lambda *inputs: sparse.segment_sum(*inputs),
    "SparseTensorDenseMatMul": lambda indices, values, shape, b, *, adjoint_a=False, adjoint_b=False: (
        tf.sparse.sparse_dense_matmul(SparseTensor(indices, values, shape), b, adjoint_a, adjoint_b)
    ),
    "SparseToDense": lambda *inputs: sparse.sparse_to_dense(*inputs),
    "StaticRegexFullMatch": lambda x, *, pattern: tf.strings.regex_full_match(x, pattern),
    "StaticRegexReplace": lambda x, *, pattern, rewrite, replace_global=True: tf.strings.regex_replace(
        x, pattern, rewrite, replace_global
    ),
    "StringFormat": lambda *inputs, template="%s", placeholder="%s", summarize=3: tf.strings.format(
        template, inputs, placeholder, summarize
    ),
    "StringJoin": lambda *parts, separator="": tf.strings.join(parts, separator),
    "StringLength": lambda x, *, unit="BYTE": tf.strings.length(x, unit),
    "StringLower": lambda x, *, encoding="": tf.strings.lower(x, encoding),
    "StringNGrams": _ngrams,
    "StringSplit": lambda x, delimiter, *, skip_empty=True: _parts(
        tf.string_split(_vector(x), delimiter, skip_empty)
    ),
    "StringSplitV2": lambda x, sep, *, maxsplit=-1: _parts(tf.strings.split(_vector(x), sep, maxsplit).to_sparse()),
    "StringStrip": lambda x: tf.strings.strip(x),
    "StringToHashBucketFast": lambda x, *, num_buckets: tf.strings.to_hash_bucket_fast(x, num_buckets),
    "StringToHashBucketStrong": lambda x, *, num_buckets, key: tf.strings.to_hash_bucket_strong(
        x, num_buckets, key
    ),
    "StringToNumber": lambda x, *, out_type=dtypes.float32: tf.strings.to_number(x, out_type),
    "StringUpper": lambda x, *, encoding="": tf.strings.upper(x, encoding),
    "Substr": lambda x, start, length, *, unit="BYTE": tf.strings.substr(x, start, length, unit),
    "UnicodeDecode": _unicode_decode,
    "UnicodeEncode": lambda codes, splits, *, output_encoding, errors="replace", replacement_char=0xFFFD: (
        tf.strings.unicode_encode(RaggedTensor(codes, splits), output_encoding, errors, replacement_char)
    ),
    "Unique": lambda x, *, out_idx=dtypes.int32: list(tf.unique(x, out_idx)),
}
