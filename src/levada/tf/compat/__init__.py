"""Both versions of TensorFlow, and text as bytes or as `str`, whichever it comes as."""

from typing import TYPE_CHECKING

from levada import tf
from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1 as v1

v2 = tf

lazy.attach(__name__)


def as_bytes(bytes_or_text: bytes | str, encoding: str = "utf-8") -> bytes:
    return bytes_or_text.encode(encoding) if isinstance(bytes_or_text, str) else bytes(memoryview(bytes_or_text))


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    return bytes_or_text if isinstance(bytes_or_text, str) else str(bytes_or_text, encoding)


as_str = as_text


def as_str_any(value: object, encoding: str = "utf-8") -> str:
    return as_text(value, encoding) if isinstance(value, bytes) else str(value)
