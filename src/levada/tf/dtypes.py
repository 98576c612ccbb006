"""Element types, and changes of type."""

import builtins
from typing import Any, NamedTuple

from levada import ops
from levada.core import lazy
from levada.core.dtypes import (
    DType as DType,
    as_dtype as as_dtype,
    bfloat16 as bfloat16,
    bool_,
    complex64 as complex64,
    complex128 as complex128,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    string as string,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from levada.core.tensor import Tensor
from levada.tf._conventions import op

lazy.attach(__name__)

bool, half, double = bool_, float16, float64


class QuantizedType(NamedTuple):
    """Describes integers that stand for a range of floats. No tensor has such a type in Levada."""

    name: str
    size: int
    min: int
    max: int
    is_quantized: builtins.bool = True


qint8, quint8 = QuantizedType("qint8", 1, -(2**7), 2**7 - 1), QuantizedType("quint8", 1, 0, 2**8 - 1)
qint16, quint16 = QuantizedType("qint16", 2, -(2**15), 2**15 - 1), QuantizedType("quint16", 2, 0, 2**16 - 1)
qint32 = QuantizedType("qint32", 4, -(2**31), 2**31 - 1)


@op
def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """The tensor in another element type."""
    if hasattr(x, "with_values"):  # Ragged or sparse.
        return x.with_values(cast(x.values, dtype))
    return ops.cast(x, dtype)


@op
def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    return ops.saturate_cast(value, dtype)
