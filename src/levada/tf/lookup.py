"""Tables from keys to values."""

import os
from typing import Any

import numpy as np

from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.tensor import Tensor
from levada.data import files, ragged, strings
from levada.data.lookups import Lookup
from levada.formats import text

lazy.attach(__name__)


class KeyValueTensorInitializer:
    def __init__(
        self, keys: Any, values: Any, key_dtype: Any = None, value_dtype: Any = None, name: Any = None
    ) -> None:
        keys, values = convert(keys, key_dtype), convert(values, value_dtype)
        if keys.rank != 1 or keys.dims != values.dims:
            raise ShapeError(
                f"Keys and values must be vectors of one length, not of {keys.dims} and {values.dims}."
            )
        self.key_dtype, self.value_dtype = keys.dtype, values.dtype
        self.entries: dict[Any, Any] = {}
        for key, value in zip(keys.numpy().tolist(), values.numpy().tolist(), strict=True):
            if self.entries.setdefault(key, value) != value:
                raise InvalidArgumentError(f"The key {key!r} has two values: {self.entries[key]!r} and {value!r}.")


class TextFileIndex:
    WHOLE_LINE = -2
    LINE_NUMBER = -1


class TextFileInitializer(KeyValueTensorInitializer):
    """Each line gives a key and a value: one of its fields, all of it, or its number."""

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
        value_index_offset: int = 0,
    ) -> None:
        lines = text.entries(files.existing(os.fspath(filename)))[:vocab_size]
        if not lines:
            raise InvalidArgumentError(f"{filename} is empty.")
        if len(lines) != (vocab_size or len(lines)):
            raise InvalidArgumentError(f"{filename} has {len(lines)} lines, but vocab_size is {vocab_size}.")

        def field(line: str, index: int, dtype: Any) -> Any:
            try:
                found = line if index == TextFileIndex.WHOLE_LINE else line.split(delimiter)[index]
                return strings.encoded(found) if dtype is dtypes.string else strings.to_number(found, dtype)
            except (IndexError, InvalidArgumentError) as error:
                raise InvalidArgumentError(f"{filename}: {line!r} has no {dtype.name} in field {index}.") from error

        def column(index: int, dtype: Any) -> Any:
            if index == TextFileIndex.LINE_NUMBER:
                return np.arange(len(lines)) + value_index_offset
            return [field(line, index, as_dtype(dtype)) for line in lines]

        super().__init__(column(key_index, key_dtype), column(value_index, value_dtype), key_dtype, value_dtype)


class StaticHashTable:
    def __init__(self, initializer: KeyValueTensorInitializer, default_value: Any, name: Any = None) -> None:
        self.key_dtype, self.value_dtype = initializer.key_dtype, initializer.value_dtype
        self.default_value = convert(default_value, self.value_dtype)
        self._table = initializer.entries
        self._find = Lookup(self._table, np.asarray(self.default_value).item())

    def lookup(self, keys: Any, name: Any = None) -> Any:
        def find(flat: Tensor) -> Tensor:
            return strings.combined(self._find, self.value_dtype, convert(flat, self.key_dtype))

        return ragged.map_flat(find, convert(keys, self.key_dtype) if isinstance(keys, int | list) else keys)

    __getitem__ = lookup

    def size(self, name: Any = None) -> Tensor:
        return convert(len(self._table), dtypes.int64)

    def export(self, name: Any = None) -> tuple[Tensor, Tensor]:
        return convert(list(self._table), self.key_dtype), convert(list(self._table.values()), self.value_dtype)


class StaticVocabularyTable(StaticHashTable):
    """A key that is not in the table is hashed to one of the numbers after the table's."""

    def __init__(
        self,
        initializer: KeyValueTensorInitializer | None,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: Any = None,
    ) -> None:
        if num_oov_buckets < 1:
            raise ValueError(f"num_oov_buckets must be at least 1, but is {num_oov_buckets}.")
        super().__init__(initializer or KeyValueTensorInitializer([], [], dtypes.string, dtypes.int64), -1)
        self.key_dtype, self._buckets = as_dtype(lookup_key_dtype or self.key_dtype), num_oov_buckets
        self._find = Lookup(self._table, len(self._table), num_oov_buckets)

    def size(self, name: Any = None) -> Tensor:
        return super().size() + self._buckets
