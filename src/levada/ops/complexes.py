"""The parts of complex numbers. No gradient flows through a complex tensor."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada.core.conversion import convert, convert_together
from levada.core.dtypes import as_dtype
from levada.core.shapes import TensorType, broadcast
from levada.core.tensor import Tensor
from levada.ops.creation import zeros_like
from levada.ops.elementwise import FLOATING, atan2, cast, common_dtype
from levada.ops.host import Routine


def _part(function: Callable[..., Any]) -> Routine:
    return Routine(function.__name__, function, lambda z: TensorType(z.dtype.real_dtype, z.shape))


def _joined(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Multiplying by the imaginary unit would turn an infinite part into NaN."""
    pairs = np.stack(np.broadcast_arrays(x, y), -1, dtype=np.float64)
    return pairs.view(np.complex128)[..., 0]


def _joined_type(x: TensorType, y: TensorType) -> TensorType:
    bits = 16 * max(common_dtype("complex", FLOATING, x, y).size, 4)
    return TensorType(as_dtype(f"complex{bits}"), broadcast("complex", x.shape, y.shape))


modulus, _real, _imag = _part(np.abs), _part(np.real), _part(np.imag)
_conj = Routine("conj", np.conj, lambda z: z)
_complex = Routine("complex", _joined, _joined_type)


def make_complex(x: Any, y: Any) -> Tensor:
    return _complex(*convert_together(x, y))


def real(z: Any) -> Tensor:
    z = convert(z)
    return _real(z) if z.dtype.is_complex else z


def imag(z: Any) -> Tensor:
    z = convert(z)
    return _imag(z) if z.dtype.is_complex else zeros_like(z)


def conj(z: Any) -> Tensor:
    z = convert(z)
    return _conj(z) if z.dtype.is_complex else z


def angle(z: Any) -> Tensor:
    z = convert(z)
    return atan2(imag(z), real(z)) if z.dtype.is_complex else cast(z < 0, z.dtype) * math.pi
