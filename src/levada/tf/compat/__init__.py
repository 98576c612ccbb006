"""Both versions of TensorFlow, and text as bytes or as `str`, whichever it comes as."""

import importlib
from typing import Any

from levada import tf as v2
from levada.tf._conventions import lacking


def __getattr__(name: str) -> Any:
    return importlib.import_module(f"{__name__}.v1") if name == "v1" else lacking(__name__)(name)


def as_bytes(bytes_or_text: bytes | str, encoding: str = "utf-8") -> bytes:
    return bytes_or_text.encode(encoding) if isinstance(bytes_or_text, str) else bytes(memoryview(bytes_or_text))


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    return bytes_or_text if isinstance(bytes_or_text, str) else str(bytes_or_text, encoding)


as_str = as_text


def as_str_any(value: object, encoding: str = "utf-8") -> str:
    return as_text(value, encoding) if isinstance(value, bytes) else str(value)
