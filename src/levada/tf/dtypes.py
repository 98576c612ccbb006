"""Element types, and changes of type."""

# ruff: noqa: F401

from typing import Any

from levada import ops
from levada.core.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    bool_ as bool,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from levada.core.tensor import Tensor
from levada.tf._conventions import lacking, op

__getattr__ = lacking(__name__)

half, double = float16, float64


@op
def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """The tensor in another element type."""
    if hasattr(x, "with_values"):  # Ragged or sparse.
        return x.with_values(cast(x.values, dtype))
    return ops.cast(x, dtype)


@op
def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    return ops.saturate_cast(value, dtype)
