"""Strings that hold other things than text."""

from functools import partial
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import strings, texts
from levada.tf._conventions import op


@op
def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: int | None = None,
    name: str | None = None,
) -> Tensor:
    input_bytes, dtype = convert(input_bytes, dtypes.string), as_dtype(out_type)
    shape = input_bytes.shape.concatenate([fixed_length and fixed_length // dtype.size])
    decode = partial(_decode_raw, dtype, little_endian, fixed_length)
    return ops.host_call(decode, [input_bytes], [TensorType(dtype, shape.sizes)], pure=True)[0]


def _decode_raw(dtype: DType, little_endian: bool, fixed_length: int | None, array: np.ndarray) -> np.ndarray:
    rows = [row[:fixed_length].ljust(fixed_length or 0, b"\0") for row in array.flat]
    lengths = sorted(set(map(len, rows))) or [0]
    if len(lengths) > 1 or lengths[0] % dtype.size:
        raise ShapeError(f"decode_raw: strings of {lengths} bytes are not equal rows of {dtype.name}.")
    values = np.frombuffer(b"".join(rows), dtype.numpy).reshape(*array.shape, lengths[0] // dtype.size)
    return values if little_endian else values.byteswap()


@op
def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Tensor:
    return strings.each(partial(texts.to_base64, pad), input)


@op
def decode_base64(input: Any, name: str | None = None) -> Tensor:
    return strings.each(texts.from_base64, input)
