"""Ops on byte strings, in tensors that may be ragged."""

import builtins
import codecs
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError
from levada.core.tensor import Tensor
from levada.data import hashing, patterns, ragged
from levada.data import strings as _strings
from levada.data.files import STRING
from levada.data.ragged import RaggedTensor
from levada.data.strings import combined, decoded, each, encoded, expanded, per_row
from levada.tf._conventions import lacking, op, refuse

__getattr__ = lacking(__name__)


def _constant(text: Any) -> bytes:
    return encoded(text) if isinstance(text, str | bytes) else bytes(text.numpy())


def _in_units(unit: str) -> Callable[[bytes], Any]:
    if unit not in ("BYTE", "UTF8_CHAR"):
        raise ValueError(f"unit must be 'BYTE' or 'UTF8_CHAR', not {unit!r}.")
    return bytes if unit == "BYTE" else decoded


@op
def lower(input: Any, encoding: str = "") -> Any:
    return each(lambda text: encoded(decoded(text).lower()) if encoding else text.lower(), input)


@op
def upper(input: Any, encoding: str = "") -> Any:
    return each(lambda text: encoded(decoded(text).upper()) if encoding else text.upper(), input)


@op
def strip(input: Any) -> Any:
    return each(bytes.strip, input)


@op
def length(input: Any, unit: str = "BYTE") -> Any:
    units = _in_units(unit)
    return each(lambda text: len(units(text)), input, dtypes.int32)


@op
def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE") -> Any:
    units = _in_units(unit)

    def part(text: bytes, start: int, count: int) -> bytes:
        whole = units(text)
        if abs(start) > builtins.len(whole):
            raise InvalidArgumentError(f"substr: position {start} is outside {text!r}.")
        return encoded(whole[start:][: None if count < 0 else count])

    return ragged.map_flat(lambda flat: combined(part, dtypes.string, flat, pos, len), input)


@op
def regex_replace(input: Any, pattern: Any, rewrite: Any, replace_global: bool = True) -> Any:
    regex, template = patterns.compiled(decoded(_constant(pattern))), patterns.template(decoded(_constant(rewrite)))
    return each(lambda text: encoded(regex.sub(template, decoded(text), int(not replace_global))), input)


@op
def regex_full_match(input: Any, pattern: Any) -> Any:
    regex = patterns.compiled(decoded(_constant(pattern)))
    return each(lambda text: regex.fullmatch(decoded(text)) is not None, input, dtypes.bool_)


@op
def split(input: Any, sep: Any = None, maxsplit: int = -1) -> Any:
    separator = None if sep is None else _constant(sep) or None
    return expanded(lambda text: text.split(separator, maxsplit or -1), input)


@op
def _split_sparsely(source: Any, delimiter: Any = " ", skip_empty: bool = True, sep: Any = None) -> Any:
    """The old `tf.string_split`. Each byte of the delimiter separates, and an empty one gives single bytes."""
    separators = _constant(delimiter if sep is None else sep)
    if not separators:
        return bytes_split(source).to_sparse()
    unified = bytes.maketrans(separators, separators[:1] * len(separators))

    def pieces(text: bytes) -> list[bytes]:
        return [
            piece for piece in text.translate(unified).split(separators[:1]) if piece or (text and not skip_empty)
        ]

    return expanded(pieces, source).to_sparse()


@op
def bytes_split(input: Any) -> Any:
    return expanded(lambda text: [bytes([byte]) for byte in text], input)


@op
def join(inputs: Sequence[Any], separator: str = "") -> Tensor:
    return combined(lambda *parts: encoded(separator).join(parts), dtypes.string, *inputs)


@op
def reduce_join(inputs: Any, axis: Any = None, keepdims: bool = False, separator: str = "") -> Any:
    joined = encoded(separator).join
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
def ngrams(data: Any, ngram_width: int | Sequence[int], separator: str = " ") -> Any:
    widths = ops.integers(ngram_width) or ()
    return _strings.regrouped(lambda tokens: _strings.ngrams(tokens, widths, encoded(separator)), data)


@op
def to_number(input: Any, out_type: Any = dtypes.float32) -> Any:
    return each(lambda text: _strings.to_number(decoded(text), as_dtype(out_type)), input, as_dtype(out_type))


@op
def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
) -> Any:
    def formatted(flat: Tensor) -> Tensor:
        kind = ("e" if scientific else "g" if shortest else "f") if flat.dtype.is_floating else "d"
        form = f"%{fill}{width if width > 0 else ''}{f'.{precision}' if precision >= 0 else ''}{kind}".encode()
        if flat.dtype.is_bool:
            return combined(lambda value: b"true" if value else b"false", dtypes.string, flat)
        return combined(form.__mod__, dtypes.string, flat) if flat.dtype.is_numeric else flat

    return ragged.map_flat(formatted, input)


@op
def format(template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3) -> Tensor:
    from levada.tf._printing import summarized

    inputs, (first, *pieces) = inputs if isinstance(inputs, list | tuple) else [inputs], template.split(placeholder)
    if len(pieces) != len(inputs):
        raise ValueError(f"The template has {len(pieces)} placeholders, but there are {len(inputs)} inputs.")

    def format(*arrays: np.ndarray) -> str:
        return first + "".join(summarized(x, summarize) + piece for x, piece in zip(arrays, pieces, strict=True))

    return ops.host_call(format, inputs, [STRING], pure=True)[0]


@op
def to_hash_bucket_fast(input: Any, num_buckets: int) -> Any:
    return each(lambda text: hashing.bucket(text, num_buckets), input, dtypes.int64)


@op
def to_hash_bucket_strong(input: Any, num_buckets: int, key: Sequence[int]) -> Any:
    return each(lambda text: hashing.bucket(text, num_buckets, key), input, dtypes.int64)


def _codec(encoding: str, errors: str, replacement: int) -> tuple[str, str]:
    """Python's names for an encoding and a way of handling errors."""
    if errors == "replace":
        errors = f"levada.replace.{replacement}"
        codecs.register_error(errors, lambda error: (chr(replacement), error.end))
    return encoding, errors


def _characters(text: bytes, codec: tuple[str, str]) -> str:
    try:
        return text.decode(*codec)
    except UnicodeDecodeError as error:
        raise InvalidArgumentError(f"{text[:40]!r} is not {codec[0]} text.") from error


@op
def unicode_decode(input: Any, input_encoding: str, errors: str = "replace", replacement_char: int = 0xFFFD) -> Any:
    codec = _codec(input_encoding, errors, replacement_char)
    return expanded(lambda text: list(map(ord, _characters(text, codec))), input, dtypes.int32)


@op
def unicode_split(input: Any, input_encoding: str, errors: str = "replace", replacement_char: int = 0xFFFD) -> Any:
    codec = _codec(input_encoding, errors, replacement_char)
    return expanded(lambda text: [character.encode(codec[0]) for character in _characters(text, codec)], input)


@op
def unicode_encode(
    input: Any, output_encoding: str, errors: str = "replace", replacement_char: int = 0xFFFD
) -> Any:
    codec = _codec("UTF-32-LE", errors, replacement_char)
    return per_row(
        lambda codes: _characters(np.array(codes, "<i4").tobytes(), codec).encode(output_encoding), input
    )


@op
def unicode_transcode(
    input: Any, input_encoding: str, output_encoding: str, errors: str = "replace", replacement_char: int = 0xFFFD
) -> Any:
    codec = _codec(input_encoding, errors, replacement_char)
    return each(lambda text: _characters(text, codec).encode(output_encoding), input)
