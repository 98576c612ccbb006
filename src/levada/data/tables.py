"""The cells of CSV rows as typed values."""

import csv
import functools
import itertools
import re
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import sources
from levada.data.dataset import Dataset
from levada.data.files import FileDataset, existing
from levada.data.specs import Element, TensorSpec
from levada.data.strings import decoded, encoded, to_number
from levada.formats import compression, text
from levada.formats.text import Dialect

_NUMBER_WITH_COMMA = re.compile(r"[-+]?\d[\d.\s]*,[\d.,]*\d")


class Column(NamedTuple):
    dtype: DType
    default: Any
    """The value of an empty cell, or None if there must be no such cell."""

    @staticmethod
    def of(default: Any) -> "Column":
        """From one of `record_defaults`: an element type, a tensor of no element or one of one element."""
        if isinstance(default, DType):
            return Column(default, None)
        values = convert(default).values_for("record_defaults")
        if values.size > 1:
            raise ShapeError(f"Each of record_defaults must have at most one element, but one is {values}.")
        return Column(dtypes.as_dtype(values.dtype), values.item() if values.size else None)


class Layout(NamedTuple):
    columns: Sequence[Column]
    missing: str = ""
    selected: Sequence[int] | None = None

    def values(self, place: str, cells: Sequence[str]) -> list[Any]:
        numbers = self.selected or range(len(self.columns))
        if len(cells) <= numbers[-1] or (not self.selected and len(cells) != len(numbers)):
            raise InvalidArgumentError(
                f"{place} has {len(cells)} fields, where {numbers[-1] + 1} are expected: {cells}.",
                remedy="Remove the blank line, or leave it out with `ignore_errors`."
                if cells == [""]
                else "Check the delimiter, and that any field that holds it is in quotes.",
            )
        values = []
        for number, (dtype, default) in zip(numbers, self.columns, strict=True):
            cell = cells[number]
            try:
                if cell not in ("", self.missing):
                    values.append(encoded(cell) if dtype is dtypes.string else to_number(cell, dtype))
                elif default is None:
                    raise InvalidArgumentError("It is empty, and has no default.")
                else:
                    values.append(default)
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"{place}, field {number + 1}: {error.message}") from None
        return values


def _layout(record_defaults: Iterable[Any], missing: str, selected: Sequence[int] | None) -> Layout:
    columns = list(map(Column.of, record_defaults))
    if selected is not None and (list(selected) != sorted(set(selected)) or len(selected) != len(columns)):
        raise ValueError(f"select_cols must rise, and have one number for each default, but is {selected}.")
    return Layout(columns, missing, selected)


def decode_csv(
    records: Any,
    record_defaults: Iterable[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[Tensor]:
    records, layout = convert(records, dtypes.string), _layout(record_defaults, na_value, select_cols)
    decode = functools.partial(_decode_csv, layout, Dialect(field_delim, use_quote_delim))
    types = [TensorType(column.dtype, records.type.shape) for column in layout.columns]
    return list(ops.host_call(decode, [records], types, pure=True))


def _decode_csv(layout: Layout, dialect: Dialect, records: np.ndarray) -> tuple[np.ndarray, ...]:
    def values(record: bytes) -> list[Any]:
        line = decoded(record)
        try:
            return layout.values(f"The record {line!r}", next(dialect.reader([line])) or [""])
        except csv.Error as error:
            raise InvalidArgumentError(f"The record {line!r} is not valid CSV: {error}.") from error

    table = np.array(list(map(values, records.flat)), object).reshape(*records.shape, len(layout.columns))
    return tuple(table[..., at].astype(column.dtype.numpy) for at, column in enumerate(layout.columns))


class CsvDataset(FileDataset):
    """Each row as a tuple of scalars."""

    def __init__(
        self,
        filenames: Any,
        record_defaults: Iterable[Any],
        compression_type: str | None = None,
        buffer_size: Any = None,
        header: bool = False,
        field_delim: str = ",",
        use_quote_delim: bool = True,
        na_value: str = "",
        select_cols: Sequence[int] | None = None,
        exclude_cols: Sequence[int] | None = None,
    ) -> None:
        record_defaults = list(record_defaults)
        if exclude_cols:
            if select_cols:
                raise ValueError("Give only one of select_cols and exclude_cols.")
            select_cols = [at for at in range(len(record_defaults) + len(exclude_cols)) if at not in exclude_cols]
        layout, dialect = _layout(record_defaults, na_value, select_cols), Dialect(field_delim, use_quote_delim)
        packing, types = compression.checked(compression_type), [column.dtype for column in layout.columns]

        def element(row: tuple[str, list[str]]) -> Element:
            return [np.array(value, type.numpy) for value, type in zip(layout.values(*row), types, strict=True)]

        def read(path: str) -> Iterator[Any]:
            records = text.records(path, dialect, packing)
            if header and next(records, None) is None:
                raise InvalidArgumentError(f"{path} is empty, and so lacks its header.")
            return records

        super().__init__(filenames, read, element, tuple(TensorSpec((), type) for type in types))


def _is_number(cell: str, dtype: DType) -> bool:
    """As in TensorFlow, NaN and infinity do not count, nor does a number that is too great for the type."""
    try:
        number = to_number(cell, dtype)
    except InvalidArgumentError:
        return False
    return number <= float(dtype.max) if dtype.is_floating else True


def _inferred_default(column: str, cells: Sequence[str]) -> Tensor:
    """The zero of the narrowest type that holds all of a column's cells."""
    for dtype in (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64) if cells else ():
        if not (others := [cell for cell in cells if not _is_number(cell, dtype)]):
            return ops.zeros((), dtype)
    if cells and all(_NUMBER_WITH_COMMA.fullmatch(cell.strip()) for cell in others):
        warnings.warn(
            f"Column {column!r} is read as text, since its numbers have commas, as {others[0]!r} has. "
            "Save them with a decimal point, and nothing between the thousands.",
            stacklevel=3,
        )
    elif cells and 2 * len(others) < len(cells):
        warnings.warn(
            f"Column {column!r} is read as text: most of it is numbers, but {others[0]!r} is not. "
            "Correct that, or give na_value or column_defaults.",
            stacklevel=3,
        )
    return convert("")


def _header(files: Sequence[str], read: Callable[[str], Iterator[tuple[str, list[str]]]]) -> list[str]:
    headers = [next(read(existing(path)), (path, [])) for path in files]
    for place, names in headers:
        if not names or names != headers[0][1] or len(set(names)) < len(names):
            raise ValueError(
                f"{place} has {names}. The first row of every file must be the same header, which names each "
                "column once."
            )
        if len(names) == 1 and (likely := re.search("[,;\t]", names[0])):
            warnings.warn(
                f"{place} has the one column {names[0]!r}. Give field_delim={likely[0]!r} to split it.",
                stacklevel=3,
            )
    return headers[0][1]


def make_csv_dataset(
    file_pattern: Any,
    batch_size: int,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[str | int] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int | None = None,
    num_parallel_reads: int | None = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """Batches of a dict of columns, with the labels if there are any. Types that are not given are inferred.

    `encoding` is that of the columns' names. Cells of text keep their bytes.
    """
    if column_names is None and not header:
        raise ValueError("Without a header, give column_names.")
    paths = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    files, dialect, packing = (
        sources.matching(file_pattern),
        Dialect(field_delim, use_quote_delim),
        compression_type,
    )
    records = functools.partial(text.records, dialect=dialect, compression=packing or "", encoding=encoding)
    names = list(_header(files, records) if column_names is None else column_names)
    for wanted in [*(select_columns or ()), *filter(None, [label_name])]:
        if wanted not in names and wanted not in range(len(names)):
            raise ValueError(
                f"{files[0]} has no column {wanted!r}: with {field_delim!r} between them, it has {names}."
            )
    selected = sorted(names.index(x) if isinstance(x, str) else x for x in select_columns or ())
    numbers = selected or range(len(names))
    if column_defaults is None:
        rows = (row for path in files for row in itertools.islice(records(path), header, None))
        sample = [cells for _, cells in itertools.islice(rows, num_rows_for_inference) if len(cells) == len(names)]
        columns = ([row[at] for row in sample if row[at] not in ("", na_value)] for at in numbers)
        column_defaults = list(map(_inferred_default, [names[at] for at in numbers], columns))

    def read(path: Tensor) -> Dataset:
        return CsvDataset(
            path, column_defaults, packing, None, header, field_delim, use_quote_delim, na_value, selected or None
        )

    def labelled(*columns: Tensor) -> Any:
        features = OrderedDict(zip((names[at] for at in numbers), columns, strict=True))
        return features if label_name is None else (features, features.pop(label_name))

    dataset = paths.interleave(read, num_parallel_reads or 1)
    dataset = dataset.ignore_errors() if ignore_errors else dataset
    dataset = dataset.shuffle(shuffle_buffer_size, shuffle_seed) if shuffle else dataset
    dataset = dataset.repeat(num_epochs).batch(batch_size, drop_remainder=num_epochs is None)
    return dataset.map(labelled).prefetch(2 if prefetch_buffer_size is None else prefetch_buffer_size)
