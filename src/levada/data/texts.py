"""Functions of single strings. Each takes its options first, so that a graph file can hold it with them."""

import base64
import binascii
import codecs
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core.dtypes import DType
from levada.core.errors import InvalidArgumentError
from levada.data import hashing, patterns
from levada.data.strings import decoded, encoded, to_number

Codec = tuple[str, str, int]
"""An encoding, what to do about errors, and the character that replaces what cannot be decoded."""

_PUNCTUATION = string.punctuation.encode()
_CONTINUATIONS = bytes(range(0x80, 0xC0))
"""The bytes that start no character of UTF-8."""


def lower(is_unicode: bool, text: bytes) -> bytes:
    return encoded(decoded(text).lower()) if is_unicode else text.lower()


def upper(is_unicode: bool, text: bytes) -> bytes:
    return encoded(decoded(text).upper()) if is_unicode else text.upper()


def strip(text: bytes) -> bytes:
    return text.strip()


def standardize(lowers: bool, strips_punctuation: bool, text: bytes) -> bytes:
    return (text.lower() if lowers else text).translate(None, _PUNCTUATION if strips_punctuation else b"")


def length(is_unicode: bool, text: bytes) -> int:
    return len(text.translate(None, _CONTINUATIONS) if is_unicode else text)


def substring(is_unicode: bool, text: bytes, start: int, count: int) -> bytes:
    whole = decoded(text) if is_unicode else text
    if abs(start) > len(whole):
        raise InvalidArgumentError(f"substr: position {start} is outside {text!r}.")
    return encoded(whole[start:][: None if count < 0 else count])


def replace(pattern: str, template: str, count: int, text: bytes) -> bytes:
    return encoded(patterns.replace(pattern, template, count, decoded(text)))


def matches(pattern: str, text: bytes) -> bool:
    return patterns.compiled(pattern).fullmatch(decoded(text)) is not None


def split(separator: bytes | None, most: int, text: bytes) -> list[bytes]:
    return text.split(separator, most)


def split_at_any(separators: bytes, skips_empty: bool, text: bytes) -> list[bytes]:
    pieces = text.translate(bytes.maketrans(separators, separators[:1] * len(separators))).split(separators[:1])
    return [piece for piece in pieces if piece or (text and not skips_empty)]


def single_bytes(text: bytes) -> list[bytes]:
    return [bytes([byte]) for byte in text]


def join(separator: bytes, *parts: bytes) -> bytes:
    return separator.join(parts)


def join_row(separator: bytes, parts: Sequence[bytes]) -> bytes:
    return separator.join(parts)


def ngrams(widths: Sequence[int], separator: bytes, tokens: Sequence[bytes]) -> list[bytes]:
    return [separator.join(tokens[at : at + width]) for width in widths for at in range(len(tokens) - width + 1)]


def number(dtype: DType, text: bytes) -> int | float:
    return to_number(decoded(text), dtype)


def formatted(form: bytes, value: Any) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return bytes(form % value)


def bucket(count: int, key: Sequence[int] | None, value: bytes | int) -> int:
    return hashing.bucket(value, count, key)


def to_base64(pads: bool, text: bytes) -> bytes:
    return base64.urlsafe_b64encode(text).rstrip(b"" if pads else b"=")


def from_base64(text: bytes) -> bytes:
    try:
        return base64.b64decode(text + b"=" * (-len(text) % 4), b"-_", validate=True)
    except binascii.Error as error:
        raise InvalidArgumentError(f"{text[:24]!r} is not base64: {error}.") from error


def _characters(codec: Codec, text: bytes) -> str:
    encoding, errors, replacement = codec
    if errors == "replace" and replacement != 0xFFFD:
        errors = f"levada.replace.{replacement}"
        codecs.register_error(errors, lambda error: (chr(replacement), error.end))
    if codecs.lookup(encoding).name == "utf-16" and not text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16-be"
    try:
        return text.decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise InvalidArgumentError(f"{text[:40]!r} is not {encoding} text.") from error


def code_points(codec: Codec, text: bytes) -> list[int]:
    return list(map(ord, _characters(codec, text)))


def characters(codec: Codec, text: bytes) -> list[bytes]:
    return [character.encode(codec[0]) for character in _characters(codec, text)]


def transcode(codec: Codec, encoding: str, text: bytes) -> bytes:
    return _characters(codec, text).encode(encoding)


def from_code_points(errors: str, replacement: int, encoding: str, codes: Sequence[int]) -> bytes:
    return transcode(("UTF-32-LE", errors, replacement), encoding, np.array(codes, "<i4").tobytes())
