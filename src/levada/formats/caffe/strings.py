"""Caffe's strings are any bytes, but protobuf's in Python must be Unicode.

So a byte that is not UTF-8 has a character of the last private use plane as its stand-in.
"""

import os

_STAND_INS = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_ESCAPES = {stand_in: escape for escape, stand_in in _STAND_INS.items()}


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape").translate(_STAND_INS)


def encoded(text: str) -> bytes:
    return text.translate(_ESCAPES).encode(errors="surrogateescape")


def as_path(text: str) -> str:
    """The name of the file that a string of a message means."""
    return os.fsdecode(encoded(text))
