"""Lookup tables in graphs. Each session fills its own, when `tf.tables_initializer()` runs."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops, tf
from levada.core import dtypes, lazy, nest
from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import LevadaError
from levada.core.graph import Graph
from levada.core.rewriting import evaluate
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.data import SparseTensor, ragged
from levada.data.lookups import Lookup
from levada.data.strings import combined
from levada.formats.graphs import WithEquivalent
from levada.tf import lookup as eager
from levada.tf._conventions import active_graph, graph_op, refuse
from levada.tf.compat.v1._graph import GraphKeys
from levada.tf.compat.v1._planning import needed_nodes
from levada.tf.compat.v1._resources import Resource, state_behind
from levada.tf.errors import FailedPreconditionError
from levada.tf.lookup import TextFileIndex as TextFileIndex

lazy.attach(__name__, "tf.lookup")


class KeyValueTensorInitializer:
    def __init__(
        self, keys: Any, values: Any, key_dtype: Any = None, value_dtype: Any = None, name: Any = None
    ) -> None:
        self.inputs = [tf.convert_to_tensor(keys, key_dtype), tf.convert_to_tensor(values, value_dtype)]
        self.key_dtype, self.value_dtype = (x.dtype for x in self.inputs)

    def loaded(self, *arrays: np.ndarray) -> eager.KeyValueTensorInitializer:
        return eager.KeyValueTensorInitializer(*map(Tensor.of, arrays))


class TextFileInitializer(KeyValueTensorInitializer):
    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: Any = None,
    ) -> None:
        self.inputs = [tf.convert_to_tensor(filename if isinstance(filename, Operand) else os.fsencode(filename))]
        self.key_dtype, self.value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        self._layout = key_dtype, key_index, value_dtype, value_index, vocab_size, delimiter

    def loaded(self, *arrays: np.ndarray) -> eager.KeyValueTensorInitializer:
        return eager.TextFileInitializer(os.fsdecode(arrays[0].item()), *self._layout)


class _Contents:
    """Holds an eager table, once it has been filled."""

    table: Any = None

    def filled(self) -> Any:
        if self.table is None:
            raise FailedPreconditionError("Table not initialized.", remedy="Run `tf.tables_initializer()` first.")
        return self.table


def _no_handle(*arrays: np.ndarray) -> bytes:
    """In a graph file each lookup holds its table, so there is none to make or to fill."""
    return b""


def _answer(question: str, find: Lookup, dtype: DType, *arrays: np.ndarray) -> Any:
    """A question to a table, as a graph file has it."""
    if question == "lookup":
        return combined(find, dtype, Tensor.of(arrays[-1])).array
    return (
        len(find.entries) + find.buckets
        if question == "size"
        else (list(find.entries), list(find.entries.values()))
    )


class _Table(Resource):
    """`make` gives the eager table for what the initializer has loaded."""

    def __init__(self, source: Any, make: Callable[[Any], Any], name: str, shared_name: str | None = None) -> None:
        super().__init__(name, _Contents, shared_name)
        self.key_dtype, self.value_dtype = source.key_dtype, source.value_dtype
        self._source, self._make_table = source, make

        def fill(contents: _Contents, *arrays: np.ndarray) -> None:
            contents.table = make(source.loaded(*arrays))

        if active_graph() is None:
            self._contents, self._handles, self.initializer = _Contents(), [], None
            fill(self._contents, *(x.values_for("A table") for x in source.inputs))
        else:
            self._handles = [self._handle("HashTableV2", f"{self.name}/", lambda: _no_handle)]
            with self.graph.outermost():
                self.initializer = self._call(
                    "LookupTableImportV2", fill, source.inputs, written=lambda: _no_handle
                )
            self.graph.add_to_collection(GraphKeys.TABLE_INITIALIZERS, self.initializer)
        self.init = self.initializer

    @functools.cached_property
    def _constant(self) -> Any:
        """The eager table, if what fills it depends on nothing but constants and files."""
        wanted = tuple(getattr(x, "tensor", x) for x in self._source.inputs)
        graph = Graph((), tuple(needed_nodes(self.graph.recording, wanted, ())), wanted)
        if graph.effectful or any(x.array is None for x in graph.free_tensors()):
            return None
        with eagerly():
            return self._make_table(self._source.loaded(*(x.array for x in evaluate(graph, ()))))

    def _ask(self, question: str, handles: Any, inputs: Any, *results: TensorType) -> Any:
        """By the handle, so that a dataset's function can ask on a thread of its own."""

        def table_lookup(*arrays: np.ndarray) -> Any:
            table = (state_behind(arrays[0]) if handles else self._contents).filled()
            answer = getattr(table, question)(*map(Tensor.of, arrays[len(handles) :]))
            return nest.map_structure(lambda x: x.array, answer)

        def written() -> Any:
            try:
                table = self._constant if handles else self._contents.table
            except LevadaError:  # Its file may not exist yet. Running the initializer reports that.
                return None
            return table and functools.partial(_answer, question, table._find, self.value_dtype)

        return ops.host_call(WithEquivalent(table_lookup, written), [*handles, *inputs], results)

    def _op(self, kind: str, function: Callable[..., Any], *args: Any, name: str | None) -> Any:
        if not self._handles:
            return graph_op(kind)(function)([], *args)
        return self.graph.apply(kind, function, [self._handles, *args], name=name)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        def find(handles: Any, keys: Any) -> Any:
            if isinstance(keys, SparseTensor | ragged.RaggedTensor):
                return keys.with_values(find(handles, keys.values))
            is_narrow = getattr(keys, "dtype", None) is dtypes.int32 and self.key_dtype is dtypes.int64
            keys = ops.cast(keys, dtypes.int64) if is_narrow else convert(keys, self.key_dtype)
            result = TensorType(self.value_dtype, keys.type.shape)
            return self._ask("lookup", handles, [keys], result)[0]

        return self._op("LookupTableFindV2", find, keys, name=name or f"{self.name.rpartition('/')[2]}_Lookup")

    __getitem__ = lookup

    def size(self, name: str | None = None) -> Any:
        def size(handles: Any) -> Tensor:
            return self._ask("size", handles, [], TensorType(dtypes.int64, ()))[0]

        return self._op("LookupTableSizeV2", size, name=name)

    def export(self, name: str | None = None) -> Any:
        def export(handles: Any) -> Any:
            types = (TensorType(dtype, (None,)) for dtype in (self.key_dtype, self.value_dtype))
            return self._ask("export", handles, [], *types)

        return self._op("LookupTableExportV2", export, name=name)


class HashTable(_Table):
    def __init__(self, initializer: Any, default_value: Any, shared_name: Any = None, name: Any = None) -> None:
        self.default_value, self.source = default_value, initializer
        super().__init__(
            initializer, lambda x: eager.StaticHashTable(x, default_value), name or "hash_table", shared_name
        )


class StaticHashTable(HashTable):
    def __init__(self, initializer: Any, default_value: Any, name: str | None = None) -> None:
        super().__init__(initializer, default_value, name=name)


class StaticVocabularyTable(_Table):
    def __init__(
        self, initializer: Any, num_oov_buckets: int, lookup_key_dtype: Any = None, name: str | None = None
    ) -> None:
        if num_oov_buckets < 1:
            raise ValueError(f"num_oov_buckets must be at least 1, but is {num_oov_buckets}.")
        source = initializer or KeyValueTensorInitializer([], [], lookup_key_dtype or dtypes.string, dtypes.int64)
        super().__init__(source, lambda x: eager.StaticVocabularyTable(x, num_oov_buckets), name or "hash_table")


def _indexing(source: Any, buckets: int, default: int, hasher_spec: Any, name: str | None) -> _Table:
    refuse("contrib.lookup", hasher_spec=hasher_spec)
    return StaticVocabularyTable(source, buckets, name=name) if buckets else HashTable(source, default, name=name)


@graph_op("positions")
def _positions(items: Any) -> Tensor:
    return ops.cast(ops.arange(0, ops.size(items), 1), dtypes.int64)


def index_table_from_tensor(
    mapping: Any = None,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: Any = None,
    dtype: Any = dtypes.string,
    name: str | None = None,
    vocabulary_list: Any = None,
) -> _Table:
    keys = tf.convert_to_tensor(vocabulary_list if mapping is None else mapping, dtype)
    keys = tf.cast(keys, dtypes.int64) if keys.dtype is dtypes.int32 else keys
    source = KeyValueTensorInitializer(keys, _positions(keys))
    return _indexing(source, num_oov_buckets, default_value, hasher_spec, name)


def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: Any = None,
    key_dtype: Any = dtypes.string,
    name: str | None = None,
    key_column_index: int = TextFileIndex.WHOLE_LINE,
    value_column_index: int = TextFileIndex.LINE_NUMBER,
    delimiter: str = "\t",
) -> _Table:
    columns = key_dtype, key_column_index, dtypes.int64, value_column_index
    source = TextFileInitializer(vocabulary_file, *columns, vocab_size, delimiter)
    return _indexing(source, num_oov_buckets, default_value, hasher_spec, name)


def index_to_string_table_from_tensor(
    mapping: Any = None, default_value: str = "UNK", name: str | None = None, vocabulary_list: Any = None
) -> _Table:
    words = tf.convert_to_tensor(vocabulary_list if mapping is None else mapping, dtypes.string)
    return HashTable(KeyValueTensorInitializer(_positions(words), words), default_value, name=name)


def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: int | None = None,
    default_value: str = "UNK",
    name: str | None = None,
    key_column_index: int = TextFileIndex.LINE_NUMBER,
    value_column_index: int = TextFileIndex.WHOLE_LINE,
    delimiter: str = "\t",
) -> _Table:
    columns = dtypes.int64, key_column_index, dtypes.string, value_column_index
    return HashTable(
        TextFileInitializer(vocabulary_file, *columns, vocab_size, delimiter), default_value, name=name
    )
