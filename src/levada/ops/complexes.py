"""The parts of complex numbers.

As in TensorFlow, the gradient by a complex tensor is `d/d(real) + 1j * d/d(imag)`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert, convert_together
from levada.core.dtypes import as_dtype
from levada.core.shapes import TensorType, broadcast
from levada.core.tensor import Tensor
from levada.ops.creation import zeros_like
from levada.ops.elementwise import FLOATING, atan2, cast, common_dtype
from levada.ops.host import Routine


def _part(function: Callable[..., Any], direction: Callable[[Tensor], Any]) -> Routine:
    """`direction` is that in which the part grows fastest."""

    def rule(upstream: Tensor, result: Tensor, z: Tensor) -> list[Tensor]:
        return [cast(upstream, z.dtype) * direction(z)]

    return Routine(function.__name__, function, lambda z: TensorType(z.dtype.real_dtype, z.shape), rule)


def _joined(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The complex array with these parts. `real + 1j * imag` would turn an infinite part into NaN."""
    pairs = np.stack(np.broadcast_arrays(x, y), -1, dtype=np.float64)
    return pairs.view(np.complex128)[..., 0]


def _joined_type(x: TensorType, y: TensorType) -> TensorType:
    bits = 16 * max(common_dtype("complex", FLOATING, x, y).size, 4)
    return TensorType(as_dtype(f"complex{bits}"), broadcast("complex", x.shape, y.shape))


def _joined_rule(upstream: Tensor, z: Tensor, x: Tensor, y: Tensor) -> list[Tensor]:
    return [ops.sum_to(cast(part(upstream), of.dtype), of.dims) for part, of in ((real, x), (imag, y))]


modulus: Routine = _part(np.abs, lambda z: ops.divide_no_nan(z, cast(modulus(z), z.dtype)))
_real, _imag = _part(np.real, lambda z: 1), _part(np.imag, lambda z: 1j)
_conj = Routine("conj", np.conj, lambda z: z, lambda upstream, result, z: [conj(upstream)])
_complex = Routine("complex", _joined, _joined_type, _joined_rule)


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
