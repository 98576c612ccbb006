"""Text as bytes or as `str`, whichever it comes as."""

from levada import tf as v2  # noqa: F401
from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def as_bytes(bytes_or_text: bytes | str, encoding: str = "utf-8") -> bytes:
    return bytes_or_text.encode(encoding) if isinstance(bytes_or_text, str) else bytes(memoryview(bytes_or_text))


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    return bytes_or_text if isinstance(bytes_or_text, str) else str(bytes_or_text, encoding)


as_str = as_text
