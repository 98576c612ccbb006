"""Strings that hold other things than text."""

import base64
import binascii
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import strings
from levada.tf._conventions import op


@op
def decode_raw(
    input_bytes: Any, out_type: Any, little_endian: bool = True, fixed_length: int | None = None
) -> Tensor:
    input_bytes, dtype = convert(input_bytes, dtypes.string), as_dtype(out_type)

    def decode_raw(array: np.ndarray) -> np.ndarray:
        rows = [row[:fixed_length].ljust(fixed_length or 0, b"\0") for row in array.flat]
        lengths = sorted(set(map(len, rows))) or [0]
        if len(lengths) > 1 or lengths[0] % dtype.size:
            raise ShapeError(f"decode_raw: strings of {lengths} bytes are not equal rows of {dtype.name}.")
        values = np.frombuffer(b"".join(rows), dtype.numpy).reshape(*array.shape, lengths[0] // dtype.size)
        return values if little_endian else values.byteswap()

    shape = input_bytes.shape.concatenate([fixed_length and fixed_length // dtype.size])
    return ops.host_call(decode_raw, [input_bytes], [TensorType(dtype, shape.sizes)], pure=True)[0]


@op
def encode_base64(input: Any, pad: bool = False) -> Tensor:
    return strings.each(lambda text: base64.urlsafe_b64encode(text).rstrip(b"" if pad else b"="), input)


@op
def decode_base64(input: Any) -> Tensor:
    def decode(text: bytes) -> bytes:
        try:
            return base64.b64decode(text + b"=" * (-len(text) % 4), b"-_", validate=True)
        except binascii.Error as error:
            raise InvalidArgumentError(f"{text[:24]!r} is not base64: {error}.") from error

    return strings.each(decode, input)
