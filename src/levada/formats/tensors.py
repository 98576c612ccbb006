"""One array as TensorFlow's TensorProto message."""

import math

import numpy as np

from levada.core import dtypes
from levada.core.dtypes import as_dtype
from levada.formats.bundle import DTYPE_CODES
from levada.formats.errors import DataLossError
from levada.formats.protos import Schema

_SCHEMA = Schema(
    "tensorflow",
    {
        "Tensor": "int32 dtype = 1; Shape shape = 2; bytes content = 4; repeated bytes strings = 8",
        "Shape": "repeated Dim dim = 2",
        "Shape.Dim": "int64 size = 1",
    },
)


def serialize(array: np.ndarray) -> bytes:
    dtype = as_dtype(array.dtype)
    values = {"strings": array.ravel().tolist()} if dtype is dtypes.string else {"content": array.tobytes()}
    shape = {"dim": [{"size": size} for size in array.shape]}
    return bytes(_SCHEMA.Tensor(dtype=DTYPE_CODES[dtype], shape=shape, **values).SerializeToString())


def parse(content: bytes) -> np.ndarray:
    from google.protobuf.message import DecodeError

    try:
        message = _SCHEMA.Tensor.FromString(content)
    except DecodeError as error:
        raise DataLossError(f"The bytes {content[:16]!r}... are not a serialized tensor.") from error
    shape = [dim.size for dim in message.shape.dim]
    for dtype, code in DTYPE_CODES.items():
        if code == message.dtype and dtype is dtypes.string and len(message.strings) == math.prod(shape):
            return np.array(list(message.strings), object).reshape(shape)
        if code == message.dtype and len(message.content) == math.prod(shape) * dtype.size:
            return np.frombuffer(message.content, dtype.numpy).reshape(shape)
    raise DataLossError(f"A serialized tensor of type {message.dtype} lacks the values for its shape {shape}.")
