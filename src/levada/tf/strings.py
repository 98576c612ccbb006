"""Ops on byte strings, in tensors that may be ragged."""

from collections.abc import Sequence
from functools import partial as _partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.tensor import Tensor
from levada.data import patterns, ragged, strings as _strings, texts as _texts
from levada.data.files import STRING
from levada.data.ragged import RaggedTensor
from levada.data.strings import combined, decoded, each, encoded, expanded, per_row
from levada.tf._conventions import op, refuse

lazy.attach(__name__)


def _constant(text: Any) -> bytes:
    return encoded(text) if isinstance(text, str | bytes) else bytes(text.numpy())


def _pattern(given: Any) -> str:
    """One that is not valid raises now."""
    patterns.compiled(pattern := decoded(_constant(given)))
    return pattern


def _is_unicode(unit: str) -> bool:
    if unit not in ("BYTE", "UTF8_CHAR"):
        raise ValueError(f"unit must be 'BYTE' or 'UTF8_CHAR', not {unit!r}.")
    return unit != "BYTE"


@op
def lower(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """The strings in lower case."""
    return each(_partial(_texts.lower, bool(encoding)), input)


@op
def upper(input: Any, encoding: str = "", name: str | None = None) -> Any:
    return each(_partial(_texts.upper, bool(encoding)), input)


@op
def strip(input: Any, name: str | None = None) -> Any:
    return each(_texts.strip, input)


@op
def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    return each(_partial(_texts.length, _is_unicode(unit)), input, dtypes.int32)


@op
def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    part = _partial(_texts.substring, _is_unicode(unit))
    return ragged.map_flat(lambda flat: combined(part, dtypes.string, flat, pos, len), input)


@op
def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    """The strings with the matches of a pattern rewritten."""
    template = patterns.template(decoded(_constant(rewrite)))
    return each(_partial(_texts.replace, _pattern(pattern), template, int(not replace_global)), input)


@op
def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    return each(_partial(_texts.matches, _pattern(pattern)), input, dtypes.bool_)


@op
def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    separator = None if sep is None else _constant(sep) or None
    return expanded(_partial(_texts.split, separator, maxsplit), input)


@op
def _split_sparsely(
    source: Any, delimiter: Any = " ", skip_empty: bool = True, sep: Any = None, name: str | None = None
) -> Any:
    """The old `tf.string_split`. Each byte of the delimiter separates, and an empty one gives single bytes."""
    separators = _constant(delimiter if sep is None else sep)
    if not separators:
        return bytes_split(source).to_sparse()
    return expanded(_partial(_texts.split_at_any, separators, skip_empty), source).to_sparse()


@op
def bytes_split(input: Any, name: str | None = None) -> Any:
    return expanded(_texts.single_bytes, input)


@op
def join(inputs: Sequence[Any], separator: str = "", name: str | None = None) -> Tensor:
    return combined(_partial(_texts.join, encoded(separator)), dtypes.string, *inputs)


@op
def reduce_join(
    inputs: Any, axis: Any = None, keepdims: bool = False, separator: str = "", name: str | None = None
) -> Any:
    joined = _partial(_texts.join_row, encoded(separator))
    if isinstance(inputs, RaggedTensor):
        is_last = axis in (-1, len(inputs.shape) - 1)
        refuse("strings.reduce_join of a ragged tensor", keepdims=keepdims, axis=axis is not None and not is_last)
        return per_row(joined, inputs if is_last else ops.reshape(inputs.flat_values, [-1]))
    inputs = convert(inputs, dtypes.string)
    axes = [a % inputs.rank for a in (range(inputs.rank)[::-1] if axis is None else ops.integers(axis) or ())]
    kept = [a for a in range(inputs.rank) if a not in axes]
    result = per_row(joined, ops.flatten(ops.transpose(inputs, [*kept, *axes[::-1]]), len(kept)))
    for reduced in sorted(axes) if keepdims else ():
        result = ops.expand_dims(result, reduced)
    return result


@op
def ngrams(data: Any, ngram_width: int | Sequence[int], separator: str = " ", name: str | None = None) -> Any:
    widths = ops.integers(ngram_width) or ()
    return _strings.regrouped(_partial(_texts.ngrams, widths, encoded(separator)), data)


@op
def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    return each(_partial(_texts.number, as_dtype(out_type)), input, as_dtype(out_type))


@op
def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    def formatted(flat: Tensor) -> Tensor:
        if flat.dtype is dtypes.string and width < 1:
            return flat
        kind = "s" if flat.dtype is dtypes.string else "d"
        kind = ("e" if scientific else "g" if shortest else "f") if flat.dtype.is_floating else kind
        form = f"%{fill}{width if width > 0 else ''}{f'.{precision}' if precision >= 0 else ''}{kind}".encode()
        return combined(_partial(_texts.formatted, form), dtypes.string, flat)

    return ragged.map_flat(formatted, input)


@op
def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    from levada.tf._printing import summarized

    inputs, (first, *pieces) = inputs if isinstance(inputs, list | tuple) else [inputs], template.split(placeholder)
    if len(pieces) != len(inputs):
        raise ValueError(f"The template has {len(pieces)} placeholders, but there are {len(inputs)} inputs.")

    def format(*arrays: np.ndarray) -> str:
        return first + "".join(summarized(x, summarize) + piece for x, piece in zip(arrays, pieces, strict=True))

    return ops.host_call(format, inputs, [STRING], pure=True)[0]


@op
def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Any:
    return each(_partial(_texts.bucket, num_buckets, None), input, dtypes.int64)


@op
def to_hash_bucket_strong(input: Any, num_buckets: int, key: Sequence[int], name: str | None = None) -> Any:
    return each(_partial(_texts.bucket, num_buckets, tuple(key)), input, dtypes.int64)


@op
def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 0xFFFD,
    name: str | None = None,
) -> Any:
    codec = input_encoding, errors, replacement_char
    return expanded(_partial(_texts.code_points, codec), input, dtypes.int32)


@op
def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 0xFFFD,
    name: str | None = None,
) -> Any:
    codec = input_encoding, errors, replacement_char
    return expanded(_partial(_texts.characters, codec), input)


@op
def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 0xFFFD,
    name: str | None = None,
) -> Any:
    return per_row(_partial(_texts.from_code_points, errors, replacement_char, output_encoding), input)


@op
def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 0xFFFD,
    name: str | None = None,
) -> Any:
    codec = input_encoding, errors, replacement_char
    return each(_partial(_texts.transcode, codec, output_encoding), input)
